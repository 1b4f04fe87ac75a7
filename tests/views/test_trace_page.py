"""The page, in real Chromium."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from rosenblatt import InputError, trace
from rosenblatt.views.trace import page as page_module

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None and "CI" not in os.environ:
        pytest.skip("Chromium is not installed")
    assert chromium, "Chromium must be installed in CI"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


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


def current(page, form):
    return page.locator(f"#{form} .now td").all_inner_texts()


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
    expect(page.locator("#count")).to_have_text("8 / 8")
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
    assert page.locator("*").count() < 600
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
