"""`rosenblatt play`, in real Chromium."""

import json
import re

import pytest
from chromium import SCREENS, current, launched, layout_faults, middle
from playwright.sync_api import expect

PICKS = [1, 3, 3, 3, 2, 3, 3, 3, 1, 3, 3]
BOOK = ["3, 3", "4, 3", "1, 1"]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with launched() as chromium:
        yield chromium


@pytest.fixture(scope="module")
def book(serve):
    return serve()


@pytest.fixture
def visit(browser):
    contexts, faults = [], []

    def open_page(served, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(served.address)
        return settled(page)

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def settled(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page


def point(page, number):
    return page.locator("#handles button").nth(number - 1)


def coordinates(page):
    labels = [button.get_attribute("title") for button in settled(page).locator("#handles *").all()]
    return [re.search(r"\((.*?)\)", label)[1] for label in labels]


def at(page, x, y):
    """Where (x, y) is on the screen, read from the ticks as a user would."""

    def along(axis, j, value):
        ticks = page.locator(f"#{axis}-ticks span:visible")
        first, last = (
            (float(tick.inner_text().replace("−", "-")), middle(tick)[j])
            for tick in (ticks.first, ticks.last)
        )
        return first[1] + (value - first[0]) * (last[1] - first[1]) / (last[0] - first[0])

    return along("x", 0, x), along("y", 1, y)


def drag(page, number, target, *, release=True):
    page.mouse.move(*middle(point(page, number)))
    page.mouse.down()
    page.mouse.move(*target, steps=6)
    if release:
        page.mouse.up()
    settled(page)


def downloaded(page, button, folder):
    if not page.is_visible(button):
        page.click("#save-drawer summary")
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def type_setting(page, field, text):
    if not page.is_visible("#settings"):
        page.click("#settings-drawer summary")
    field.fill(text)
    field.press("Enter")
    settled(page)


@pytest.mark.parametrize("overlap", [(3.5, 3), (3, 3)])
def test_drag_to_overlap_and_back_and_pick_the_books_other_order(visit, book, tmp_path, overlap):
    page = visit(book)
    assert "1.414" in page.inner_text("#verdict") and page.locator("#overlay .margin").count() == 2
    drag(page, 3, at(page, *overlap))
    assert "not separable" in page.inner_text("#verdict")
    assert middle(page.locator("#shared")) == pytest.approx(at(page, *overlap), abs=4)
    drag(page, 3, at(page, 1.1, 0.9))
    assert coordinates(page) == BOOK and "not separable" not in page.inner_text("#verdict")

    places = {number: middle(point(page, number)) for number in (1, 2, 3)}
    for number in PICKS:  # with no wait for the server
        page.mouse.click(*places[number])
    expect(page.locator("#count")).to_have_text("11 / 11")
    assert current(settled(page), "primal")[:4] == ["11", "x3", "(2, 1)", "−5"]
    expect(page.locator("#answer")).to_be_visible()
    assert "w = (2, 1), b = −5" in page.inner_text("#answer")

    offline = downloaded(page, "#save-steps", tmp_path)
    page.select_option("#format", "steps.json")
    steps = json.loads(downloaded(page, "#save-steps", tmp_path).read_text())["steps"]
    assert [step["row"] for step in steps] == PICKS
    page.goto(offline.as_uri())
    page.keyboard.press("End")
    assert current(page, "primal")[2:4] == ["(2, 1)", "−5"]


def test_the_mouse_adds_switches_deletes_and_undoes(visit, book):
    page = visit(book)
    page.check("[name=sign][value='-1']")
    page.mouse.click(*at(page, 2.1, -0.1))
    assert coordinates(page) == [*BOOK, "2, 0"]
    assert point(page, 4).get_attribute("title").endswith("-1")
    page.check("[value=flip]")
    point(page, 4).click()
    expect(point(page, 4)).to_have_attribute("title", re.compile(r"\+1$"))
    page.check("[value=remove]")
    point(page, 1).click()
    assert coordinates(page) == ["4, 3", "1, 1", "2, 0"]
    drag(page, 2, at(page, 3, 1))
    page.reload()
    assert coordinates(page) == ["4, 3", "3, 1", "2, 0"]
    drag(page, 2, at(page, 0, 2))
    page.click("#undo")  # the whole drag
    assert coordinates(page) == ["4, 3", "3, 1", "2, 0"]
    page.keyboard.press("Control+z")  # the drag before the reload
    assert coordinates(page) == ["4, 3", "1, 1", "2, 0"]


def test_enter_moves_the_point_whose_place_is_in_the_fields(visit, book):
    page = visit(book)
    page.click("#typed-drawer summary")
    field = page.locator("[name=x]").first
    for text in ("5", "6"):  # With no point chosen, each Enter adds one.
        field.fill(text)
        page.locator("[name=x]").last.fill("0")
        field.press("Enter")
    assert coordinates(page) == [*BOOK, "5, 0", "6, 0"]
    point(page, 1).focus()
    field.fill("2")
    field.press("Enter")
    assert coordinates(page) == ["2, 3", *BOOK[1:], "5, 0", "6, 0"]
    page.click("#undo")
    expect(field).to_have_value("3")


def test_a_point_that_is_right_is_not_corrected(visit, book):
    page = visit(book)
    point(page, 1).click()
    point(page, 2).click()
    expect(page.locator("#message")).to_contain_text("Point 2 is classified correctly")
    assert current(page, "primal")[:3] == ["1", "x1", "(3, 3)"]


def test_the_axes_hold_still_until_a_drag_ends(visit, book):
    page = visit(book)
    ticks, frame = page.inner_html("#x-ticks"), page.locator("#frame").bounding_box()
    drag(page, 2, (frame["x"] + frame["width"] + 50, at(page, 4, 3)[1]), release=False)
    assert coordinates(page)[1] == "5, 3"
    assert (page.inner_html("#x-ticks"), page.locator("#frame").bounding_box()) == (ticks, frame)
    page.mouse.up()
    assert settled(page).inner_html("#x-ticks") != ticks  # there is room to go on


def test_only_the_newest_edit_waits(visit, book):
    page, held = visit(book), []
    page.route("**/*", lambda route: route.continue_() if held else held.append(route))
    sent = []
    page.on("request", lambda request: sent.append(request.post_data_json["points"][2]["x"]))
    page.mouse.move(*middle(point(page, 3)))
    page.mouse.down()
    for x in (1.5, 2, 2.5, 3):
        page.mouse.move(*at(page, x, 1))
    held[0].continue_()
    settled(page)
    assert sent == [["1.5", "1"], ["3", "1"]]


def test_touch(visit, book):
    page = visit(book, has_touch=True, is_mobile=True, viewport={"width": 390, "height": 844})
    point(page, 2).tap()
    assert current(settled(page), "primal")[:3] == ["1", "x2", "(4, 3)"]
    page.touchscreen.tap(*at(page, 4, 0))
    assert coordinates(page) == [*BOOK, "4, 0"]
    assert point(page, 4).bounding_box()["width"] >= 44

    touch = page.context.new_cdp_session(page)
    path = [("touchStart", (4, 0)), ("touchMove", (4, 1)), ("touchMove", (2.5, 2))]
    for kind, (x, y) in [(kind, at(page, *place)) for kind, place in path]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(point(page, 4)).to_have_attribute("title", re.compile(r"\(2.5, 2\)"))
    assert settled(page).evaluate("scrollY") == 0

    page.check("[value=remove]")
    point(page, 1).tap()
    assert coordinates(page) == ["4, 3", "1, 1", "2.5, 2"]


def test_the_keyboard_alone(visit, book):
    page = visit(book)

    def tab_to(target):
        for _ in range(40):
            if target.evaluate("e => e === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail("Tab does not reach it")

    tab_to(page.get_by_role("button", name="Point 2 at (4, 3), class +1, a mistake"))
    assert point(page, 2).evaluate("e => getComputedStyle(e).outlineStyle") != "none"
    page.keyboard.press("Enter")
    assert current(settled(page), "primal")[:3] == ["1", "x2", "(4, 3)"]
    for key in ("ArrowLeft", "ArrowDown", "ArrowDown", "c"):
        page.keyboard.press(key)
    expect(point(page, 2)).to_have_attribute("title", "Point 2 at (3.5, 2), class -1")
    page.keyboard.press("Delete")
    assert coordinates(page) == ["3, 3", "1, 1"]
    expect(point(page, 2)).to_be_focused()

    tab_to(page.locator("#typed-drawer summary"))
    page.keyboard.press(" ")
    for text in ("－２０", "0。25"):  # as a Chinese input method types them
        page.keyboard.press("Tab")
        page.keyboard.insert_text(text)
    page.keyboard.press("Enter")
    assert coordinates(page) == ["3, 3", "1, 1", "-20, 0.25"]
    assert middle(point(page, 3)) == pytest.approx(at(page, -20, 0.25), abs=2)


def test_settings_and_a_bad_rate(visit, book):
    page = visit(book)
    page.keyboard.press("End")
    rate = page.get_by_label("Rate η")
    type_setting(page, rate, "1/2")
    assert current(page, "primal")[2:4] == ["(0.5, 0.5)", "−1.5"]
    for text in ("0", "abc", "1e999999999", ""):
        type_setting(page, rate, text)
        assert "above 0" in page.inner_text("#message") and rate.input_value() == text
        assert current(page, "primal")[2] == "(0.5, 0.5)"
    page.select_option("[name=form]", "dual")
    expect(page).to_have_title("The perceptron in dual form")
    assert current(page, "dual")[2] == "(1, 0, 2.5)"
    for field, text in zip(page.locator("[name=init]").all(), ["1", "0", "-2"], strict=True):
        type_setting(page, field, text)
    assert page.inner_text("#count") == "0 / 0 ✓"


def test_one_class_and_no_points(visit, book):
    page = visit(book)
    page.check("[value=remove]")
    for number, verdict in ((3, "of one class"), (2, "of one class"), (1, "no points")):
        point(page, number).click()
        assert verdict in settled(page).inner_text("#verdict")
    page.click("#play")
    page.click("#save-drawer summary")
    page.click("#save-points")
    expect(page.locator("#message")).to_contain_text("nothing to save")
    page.mouse.click(*at(page, 2, 2))
    assert coordinates(page) == ["2, 2"]


def test_a_long_run_goes_on_when_asked(visit, serve, tmp_path):
    (path := tmp_path / "close.csv").write_text("x,y\n10,-1\n11,1\n")
    page = visit(serve(path))
    page.keyboard.press("End")
    assert page.inner_text("#count") == "60 / 60"
    page.click("#next")
    expect(page.locator("#count")).to_have_text("61 / 445")
    page.keyboard.press("End")
    assert current(page, "primal")[2:4] == ["2", "−21"]
    drag(page, 2, (middle(point(page, 1))[0] - 40, 300))
    assert float(coordinates(page)[1]) < 10


def test_names_stay_text_and_the_saved_points_read_back(visit, serve, tmp_path, cli):
    names = ["<img src=x onerror=alert(1)>", "</script>$title"]
    rows = "1.723,68.51,<u>男\n1.807,75.27,<u>男\n1.581,48.63,<!--女\n1.629,52.39,<!--女\n"
    (path := tmp_path / "people.csv").write_text(f"{','.join(names)},类别\n{rows}", "utf-8")
    page = visit(serve(path))
    assert page.locator("img, u").count() == 0
    assert all(text in page.inner_text("figure") for text in [*names, "<u>男", "<!--女"])
    home = middle(point(page, 1))
    drag(page, 1, at(page, 1.6, 70))
    assert coordinates(page)[0] == "1.6, 70"
    drag(page, 1, (home[0] + 2, home[1] - 2))  # back to a place that is off the grid
    saved = downloaded(page, "#save-points", tmp_path)
    options = "--max-updates", 50, "--explain"
    assert cli("trace", saved, *options).out == cli("trace", path, *options).out


def test_a_stopped_server_loses_nothing(visit, serve, tmp_path, cli):
    page = visit(served := serve("--lang", "zh"))
    drag(page, 2, at(page, 4, 1))
    assert "Traceback" not in served.stop()
    drag(page, 2, at(page, 4, 2))
    assert "服务已停止" in page.inner_text("#message")
    assert coordinates(page) == ["3, 3", "4, 1", "1, 1"]
    saved = downloaded(page, "#save-points", tmp_path)
    assert "x2 = (4, 1)" in cli("trace", saved).out


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_nothing_overlaps_or_is_cut(visit, serve, lang):
    served = serve("example:iris", "--features", "1,2", "--positive", "setosa", "--lang", lang)
    for width, height in SCREENS:
        page = visit(served, viewport={"width": width, "height": height})
        page.keyboard.press("End")
        for drawer in page.locator("summary").all():
            drawer.click()
            assert layout_faults(page) == [], width


def test_the_chinese_page_has_no_english(visit, serve):
    page = visit(serve("--lang", "zh"))
    drag(page, 3, at(page, 3.5, 3))
    assert "线性不可分" in page.inner_text("#verdict")
    text = page.evaluate("""() => {
      document.querySelectorAll("script, noscript, #format").forEach((e) => e.remove());
      document.querySelectorAll("th").forEach((e) => e.append(" "));
      return document.body.textContent + [...document.querySelectorAll("[aria-label]")]
        .map((e) => e.getAttribute("aria-label"));
    }""")
    assert set(re.findall(r"[A-Za-z]{3,}", text)) == {"Tab", "Enter", "Delete", "Home", "End"}
