"""`rosenblatt play`: the time from a pointer event to the redrawn page, in Chromium."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from timing import duration, heading, line

# From the event's own time stamp to the first task after the new frame is painted.
STOPWATCH = """() => {
  let start;
  window.times = [];
  addEventListener("pointermove", (event) => (start = event.timeStamp), true);
  document.addEventListener("answered", () => requestAnimationFrame(() => {
    setTimeout(() => times.push((performance.now() - start) / 1000));
  }));
}"""


def cases(n_rows):
    """The first row is dragged. It is far from the boundary, so the margin stays as it is."""
    rng = np.random.default_rng(0)
    X = np.vstack([[8, 2], rng.uniform(0, 10, (n_rows - 1, 2)).round(2)])
    y = np.where(X[:, 0] > X[:, 1], 1, -1)
    yield "separable", X + np.outer(y, [1, -1]), y
    thin = X.copy()
    thin[1:5] = [[1 + 1e-9, 1], [9 + 1e-9, 9], [3, 3 + 1e-9], [7, 7 + 1e-9]]
    yield "margin under 10⁻⁹", thin, np.where(thin[:, 0] > thin[:, 1], 1, -1)
    yield "not separable", X, rng.choice([-1, 1], n_rows)


@contextmanager
def served(X, y, form):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "points.csv")
        np.savetxt(path, np.column_stack([X, y]), "%.12g", ",")
        command = [sys.executable, "-m", "rosenblatt", "play", path, "--no-browser", "--form", form]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                yield server.stdout.readline().decode().strip()
            finally:
                server.terminate()


def drag(page, n_edits):
    """Drag the first point to and fro, with the end of the run on show. Return each edit's time."""
    page.keyboard.press("End")
    box = page.locator("#handles button").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.wait_for_timeout(300)  # or the first edit would include the drawing of the last step
    page.evaluate(STOPWATCH)
    for edit in range(1, n_edits + 1):
        page.mouse.move(x - 25 * (edit % 2), y)
        page.wait_for_function("(n) => times.length === n", arg=edit, polling=20)
    return page.evaluate("times")


def main(sizes=(50, 200), n_edits=40):
    title = "Dragging a point, from the pointer event to the painted page (1920 × 1080)"
    heading(title, "points", "data", "form", "updates shown", "median", "slowest")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for n_rows in sizes:
            for name, X, y in cases(n_rows):
                for form in ("primal", "dual"):
                    with served(X, y, form) as address, browser.new_page() as page:
                        page.set_viewport_size({"width": 1920, "height": 1080})
                        page.goto(address)
                        times = drag(page, n_edits)
                        shown = page.evaluate("replay.updates")
                    line(n_rows, name, form, shown, *map(duration, (np.median(times), max(times))))


if __name__ == "__main__":
    main()
