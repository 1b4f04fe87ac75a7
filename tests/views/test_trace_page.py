"""The page, in real Chromium."""

import re

import numpy as np
import pandas as pd
import pytest
from chromium import SCREENS, current, launched, layout_faults, middle
from playwright.sync_api import expect

from rosenblatt import InputError, trace
from rosenblatt.views.trace import page as page_module

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
PEOPLE = pd.DataFrame(
    {
        "身高（米）": [1.71, 1.81, 1.69, 1.76, 1.84, 1.70, 1.57, 1.63, 1.54, 1.67, 1.61, 1.65],
        "体重（千克）": [67.5, 76.1, 65.3, 73.8, 81.2, 71.4, 47.6, 51.3, 46.9, 56.7, 49.2, 54.8],
    }
), ["男"] * 6 + ["女"] * 6  # fmt: skip
LARGE = [[1.5, 2_600_000], [2.5, 1_700_000], [-1.2, -1_400_000], [0.3, -2_300_000]], [1, 1, 0, 0]
YEARS = [[2018, 36.4], [2019, 36.9], [2021, 38.3], [2023, 39.2]], [0, 0, 1, 1]
SAME_PLACE = [[1], [2], [2], [3], [3]], [-1, -1, 1, 1, 1]
WIDE = np.random.default_rng(0).uniform(-1, 1, (60, 4)).round(7), np.arange(60) % 2
TRACES = {
    "close": lambda: trace(*PEOPLE, eta=0.1, max_updates=120),
    "close dual": lambda: trace(*PEOPLE, form="dual", eta=0.1, max_updates=120),
    "large": lambda: trace(*LARGE, form="dual"),
    "years": lambda: trace(*YEARS, eta=0.1, max_updates=40),
    "same place": lambda: trace(*SAME_PLACE),
    "wide": lambda: trace(*WIDE, form="dual", max_updates=60),
    "long answer": lambda: trace(
        [[0.12345678, 1.23456789, 2.34567891, 3.45678912], [0] * 4], [1, -1]
    ),
    "far": lambda: trace([[10**12 + 1, 1e-9], [10**12 + 4, 3e-9]], [1, -1], max_updates=4),
    "xor": lambda: trace(*XOR),
}
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    with launched() as chromium:
        yield chromium


@pytest.fixture
def show(browser, tmp_path):
    """Open a trace's page offline. It must fetch nothing, and raise no error."""
    context = browser.new_context(offline=True)
    page, path, faults = context.new_page(), tmp_path / "steps.html", []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def open_page(result, **options):
        result.save(path, **options)
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert faults == []


def marks(page, kind):
    """How far down the picture each marker of this kind begins."""
    moves = page.locator(f"#{kind}").get_attribute("d").split("M")[1:]
    return [float(move.replace("a", " ").replace("h", " ").split()[1]) for move in moves]


def test_the_plot_the_tables_and_the_arithmetic_move_together(show):
    page = show(trace(*BOOK))
    assert current(page, "primal") == ["0", "", "(0, 0)", "0", "0"]
    assert len(marks(page, "positive-wrong")) == 2

    page.keyboard.press("ArrowRight")
    page.click("#next")
    assert current(page, "primal") == ["2", "x3", "(2, 2)", "0", "2x(1)+2x(2)"]
    assert current(page, "dual") == ["2", "x3", "(1, 0, 1)", "0"]
    assert "3×1 + 3×1 + 1 = 7" in page.inner_text("#working")
    ring, wrong = (page.locator(name).bounding_box() for name in ("#ring", "#negative-wrong"))
    for start, size in (("x", "width"), ("y", "height")):
        middle = wrong[start] + wrong[size] / 2
        assert ring[start] + ring[size] / 2 == pytest.approx(middle, abs=1)

    page.locator("#slider").fill("4")  # w = 0, b = -2: no line, and all is negative
    shapes = [page.get_attribute(name, "points") for name in ("#line", "#positive", "#negative")]
    assert [len(shape.split()) for shape in shapes] == [0, 0, 4]
    page.keyboard.press("ArrowLeft")  # once, although the slider has the focus
    assert current(page, "primal")[0] == "3"
    page.click("#dual tr[data-step='6']")
    assert page.input_value("#slider") == "6"
    page.keyboard.press("End")
    assert current(page, "dual") == ["8", "none", "(2, 0, 5)", "−3"]
    assert marks(page, "positive-wrong") == marks(page, "negative-wrong") == []


def test_play_runs_to_the_end_and_can_be_paused(show):
    page = show(trace(*BOOK, form="dual"), lang="zh")
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_text("暂停")
    page.click("#play")
    expect(page.locator("#play")).to_have_text("播放")
    page.select_option("#speed", "60")
    page.click("#play")
    expect(page.locator("#count")).to_have_text("7 / 7 ✓")
    expect(page.locator("#play")).to_have_text("播放")


def test_one_feature_gives_a_vertical_line(show):
    page = show(trace([[3], [4]], [-1, 1]))
    page.keyboard.press("End")
    line, left, right = (
        page.locator(name).bounding_box()
        for name in ("#line", "#negative-right", "#positive-right")
    )
    assert left["x"] < line["x"] < right["x"] and line["width"] < 10 < 200 < line["height"]


def test_a_long_wide_trace_keeps_the_page_small_and_fits_a_phone(show):
    X = np.random.default_rng(0).normal(size=(400, 8)).round(4)
    result = trace(X, np.arange(400) % 2, order="random", max_updates=2000)
    page = show(result)
    page.set_viewport_size(PHONE)
    page.locator("#slider").fill("1234")
    step = result.steps[1233]
    assert current(page, "dual")[:2] == ["1234", f"x{step.row + 1}"]
    assert len(marks(page, "positive-wrong") + marks(page, "negative-wrong")) == len(step.mistakes)
    zero = float(page.get_attribute("#line", "points").split(",")[-1])
    assert max(marks(page, "positive-right")) <= zero <= min(marks(page, "positive-wrong"))
    assert page.locator("*").count() < 1200
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_names_and_labels_stay_text(show):
    names = ["</script><script>throw 1</script>", "<img src=x onerror='throw 2'> $title"]
    labels = ["</svg><u>yes", "</svg><u>yes", "&amp;" + "no" * 60]
    page = show(trace(pd.DataFrame(BOOK[0], columns=names), labels))
    page.set_viewport_size(PHONE)
    assert page.locator("img, u").count() == 0
    assert all(text in page.inner_text("#exercise") for text in names + labels)
    assert all(name in page.text_content("#plot") for name in names)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_trace_too_long_for_a_page_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(page_module, "MAX_UPDATES", 5)
    with pytest.raises(InputError, match="holds 5 updates"):
        trace(*BOOK).save(tmp_path / "steps.html")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("name", TRACES)
def test_nothing_overlaps_or_is_cut(show, name, lang):
    result = TRACES[name]()
    page = show(result, lang=lang)
    for width, height in SCREENS:
        page.set_viewport_size({"width": width, "height": height})
        page.reload()
        for step in (0, result.n_updates // 2, result.n_updates):
            page.locator("#slider").fill(str(step))
            assert layout_faults(page) == [], (width, step)
            expect(page.locator(f"#{result.form} .now")).to_be_in_viewport()


def test_close_points_fill_the_picture_and_most_have_names(show):
    page = show(TRACES["close"]())
    page.set_viewport_size(PHONE)
    page.reload()
    frame, men, women = (
        page.locator(name).bounding_box()
        for name in ("#frame", "#positive-wrong", "#negative-wrong")
    )
    boxes = sorted([men, women], key=lambda box: box["x"])
    assert boxes[1]["x"] + boxes[1]["width"] - boxes[0]["x"] > 0.7 * frame["width"]
    assert boxes[0]["y"] + boxes[0]["height"] - boxes[1]["y"] > 0.7 * frame["height"]
    assert page.locator("#names span").count() >= 10


def test_both_classes_show_at_a_shared_place(show):
    result = TRACES["same place"]()
    page = show(result)
    expect(page.locator("#both-key")).to_be_visible()
    updates = [(k, step.row) for k, step in enumerate(result.steps, 1) if step.row in (1, 2)]
    assert {row for _, row in updates} == {1, 2}
    for k, row in updates:
        page.locator("#slider").fill(str(k))
        x, y = middle(page.locator("#ring"))
        seen = "([x, y]) => document.elementFromPoint(x, y).classList[0]"
        assert [page.evaluate(seen, [x + dx, y]) for dx in (-5, 5)] == ["positive", "negative"]
        assert page.get_attribute("#corrected", "class").startswith("neg" if row == 1 else "pos")


def test_a_missing_line_is_explained(show):
    page = show(trace(*BOOK))
    notes = []
    for step in "345":
        page.locator("#slider").fill(step)
        notes.append(page.inner_text("#note"))
    assert notes == ["", "w = 0, so the perceptron has no line.", ""]
    page = show(TRACES["years"]())
    page.click("#next")  # the line crosses the years' axis near 0
    assert page.inner_text("#note") == "The line is outside the picture ←"


def test_the_dual_form_draws_alpha(show):
    page = show(trace(*BOOK, form="dual"))
    page.locator("#slider").fill("4")
    assert sorted(page.locator("#names span").all_inner_texts()) == ["x2", "α1 = 1", "α3 = 3"]
    first, third = (halo.bounding_box() for halo in page.locator("#halos circle").all())
    assert first["width"] < third["width"]


def test_a_loop_is_marked_and_the_ending_waits(show):
    result = trace(*XOR)
    page = show(result)
    marked = page.locator("#primal .loop td:first-child").all_inner_texts()
    assert marked == [str(k) for k in range(result.loop_start + 1, result.n_updates + 1)]
    expect(page.locator("#answer")).to_be_hidden()
    page.keyboard.press("End")
    assert "repeats for ever" in page.inner_text("#answer")
    expect(page.locator("#answer")).to_be_visible()


def test_every_row_can_be_reached_and_is_printed(show):
    result = TRACES["close"]()
    page = show(result)
    for _ in range(6):
        page.locator("#primal .more", has_text="Later").click()
    page.click("#primal [data-step='120']")
    assert page.inner_text("#count") == "120 / 120"
    page.keyboard.press("Home")
    page.evaluate("addEventListener('beforeprint', () => printed = byId('primal').rows.length)")
    page.pdf()
    assert page.evaluate("printed") == 121 > page.locator("#primal tr").count()
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    expect(page.locator("#dual tr")).to_have_count(121)
    assert page.evaluate("[...document.querySelectorAll('.scroll')].every(e => !e.scrollTop)")
    expect(page.locator("#answer")).to_be_visible()
    assert layout_faults(page) == []


def test_after_the_browsers_back_the_slider_and_the_page_agree(show):
    page = show(trace(*BOOK))
    page.locator("#slider").fill("5")
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("#slider") == current(page, "primal")[0]


def test_space_plays_after_a_click_and_presses_a_button_after_tab(show):
    page = show(trace(*BOOK))
    page.click("#next")
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_text("Pause")
    page.keyboard.press("End")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.press(" ")
    assert (page.inner_text("#count"), page.inner_text("#play")) == ("7 / 7", "Play")


def test_controls_suit_a_finger_and_later_rows_can_be_read(show):
    page = show(trace(*BOOK))
    for control in page.locator("nav :is(button, select, input)").all():
        assert control.bounding_box()["height"] >= 44
    colour = page.locator("#primal tr").last.evaluate("row => getComputedStyle(row).color")
    linear = ((np.array(re.findall(r"\d+", colour), float) / 255 + 0.055) / 1.055) ** 2.4
    assert 1.05 / (linear @ [0.2126, 0.7152, 0.0722] + 0.05) >= 4.5  # WCAG's contrast on white
