"""Real Chromium for the tests of both pages, and a check of a page's layout."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

SCREENS = [(390, 844), (1024, 768), (1920, 1080)]
_LAYOUT_FAULTS = r"""() => {
  const faults = [], all = (query) => [...document.querySelectorAll(query)].filter(
    (e) => e.checkVisibility() && e.getBoundingClientRect().width);
  const box = (e) => e.getBoundingClientRect(), width = document.documentElement.clientWidth;
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  scrollTo(0, 0); // or the controls, which stay at the top, would cover something
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  const things = all(`#names span, #x-ticks span, #y-ticks span, #x-name, #y-name, figcaption > *,
    nav > *, #tools label, #undo, summary, details :is(input, select, button), #verdict, .scroll,
    #working, #answer, #exercise, #gram`);
  things.forEach((a, i) => {
    if (box(a).left < 0 || box(a).right > width) faults.push(`off the page: ${a.outerHTML}`);
    for (const b of things.slice(0, i)) {
      if (overlap(box(a), box(b))) faults.push(`${a.outerHTML} overlaps ${b.outerHTML}`);
    }
  });
  for (const e of all(".scroll, #working, #answer, #gram, #verdict, #count, #note, nav button")) {
    if (e.scrollWidth > e.clientWidth + 1) faults.push(`cut: ${e.id || e.parentNode.id}`);
  }
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const found of walker.currentNode.data.matchAll(/−?\d[\d.]*/g)) {
      const range = new Range();
      range.setStart(walker.currentNode, found.index);
      range.setEnd(walker.currentNode, found.index + found[0].length);
      const lines = new Set([...range.getClientRects()].map((part) => Math.round(part.bottom)));
      if (lines.size > 1 && found[0].length < 20) faults.push(`broken number: ${found[0]}`);
    }
  }
  for (const row of all(".now")) {
    const [inner, outer] = [box(row), box(row.closest(".scroll"))];
    if (inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1) faults.push("row hidden");
  }
  return faults;
}"""


@contextmanager
def launched():
    chromium = shutil.which("chromium")
    if chromium is None and "CI" not in os.environ:
        pytest.skip("Chromium is not installed")
    assert chromium, "Chromium must be installed in CI"
    with sync_playwright() as playwright:
        # Scroll bars take room, as they do on Windows.
        yield playwright.chromium.launch(
            executable_path=chromium, ignore_default_args=["--hide-scrollbars"]
        )


def layout_faults(page):
    """Describe everything that overlaps, is cut, or is off the page."""
    return page.evaluate(_LAYOUT_FAULTS)


def current(page, form):
    """The cells of the current row of a table."""
    return page.locator(f"#{form} .now td").all_inner_texts()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
