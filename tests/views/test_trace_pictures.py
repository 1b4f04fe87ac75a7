"""The drawings inside handouts, the slides, and what keeps a crowded plot readable."""

import base64
import re
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from rosenblatt import plot, trace

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
HEIGHTS = [1.72, 1.80, 1.68, 1.75, 1.83, 1.70, 1.58, 1.62, 1.55, 1.66, 1.60, 1.64]
WEIGHTS = [68.5, 75.2, 66.3, 72.8, 80.1, 70.4, 48.6, 52.3, 45.9, 55.7, 50.2, 53.8]
CLOSE = np.column_stack([HEIGHTS, WEIGHTS]), [1] * 6 + [0] * 6


@pytest.fixture
def ax():
    return Figure((5, 4), layout="constrained").subplots()


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_a_handout_draws_the_points_and_the_last_line_on_its_own_scale():
    image = re.search("base64,(.*)", trace(*BOOK).render("markdown"))[1]
    shapes = list(ElementTree.fromstring(base64.b64decode(image)))

    def scale(axis, anchor):
        ticks = [s for s in shapes if s.get("text-anchor") == anchor and s.text.isdigit()]
        places, values = [float(s.get(axis)) for s in ticks], [int(s.text) for s in ticks]
        return np.polynomial.Polynomial.fit(places, values, 1)

    across, up = scale("x", "middle"), scale("y", "end")

    def read(shape, name):
        return across(float(shape.get(name.format("x")))), up(float(shape.get(name.format("y"))))

    *rings, _legend = (read(s, "c{}") for s in shapes if s.tag.endswith("circle"))
    (line,) = (s for s in shapes if s.get("stroke") == "#000000")
    assert np.allclose(rings, [[3, 3], [4, 3]], atol=0.01)
    assert [sum(read(line, end)) for end in ("{}1", "{}2")] == pytest.approx([3, 3], abs=0.01)


def test_a_handout_has_no_picture_of_what_cannot_be_drawn():
    for X in (np.eye(3), [[10**350], [1], [-1]]):
        assert "tikz" not in trace(X, BOOK[1], max_updates=2).render("latex")
    for X in ([[5, 5]] * 3, [[1e-320], [0], [3e-320]], [[1e300, 1], [-1e300, 1 + 2**-52], [0, 1]]):
        assert "tikz" in trace(X, BOOK[1], max_updates=2).render("latex")


def test_handouts_do_not_load_matplotlib(tmp_path):
    script = (
        "import sys; from rosenblatt.cli.main import main; main(['exercises']);"
        "main(['trace', 'example:book', '-o', 't.tex']); sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True, capture_output=True)
    assert "tikzpicture" in (tmp_path / "t.tex").read_text()


@pytest.mark.parametrize(
    ("result", "note"),
    [
        (trace(*BOOK, max_updates=4), "no line"),
        (trace([[2019, 36], [2022, 39]], [0, 1], max_updates=1), "outside the picture"),
    ],
)
def test_a_missing_line_is_explained(ax, result, note):
    assert note in "".join(texts(plot.plot_trace(result, result.n_updates, ax=ax)))
    assert note in result.render("markdown")


def test_close_points_and_their_names_stay_apart(ax):
    plot.plot_trace(trace(*CLOSE, max_updates=9), 9, ax=ax).figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts if text.get_text()[0] == "x"]
    assert len(boxes) == 12 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(box.count_contains(ax.transData.transform(CLOSE[0])) for box in boxes)
    assert ax.get_xlim()[0] > 1.4


def test_points_at_one_place_are_all_seen(ax):
    plot.plot_trace(trace([[1], [2], [2], [3]], [0, 0, 1, 1]), 2, ax=ax)
    (alone, behind), (in_front, _) = (dots.get_sizes() for dots in ax.collections)
    assert behind > 2 * in_front == 2 * alone and "x₂, x₃" in texts(ax)


def test_the_dual_form_shows_alpha(ax):
    plot.plot_trace(trace(*BOOK, form="dual"), 4, ax=ax)
    assert "α = (1, 0, 3)" in ax.get_title() and {"α₁=1", "x₂", "α₃=3"} <= set(texts(ax))
    first, third = ax.collections[-1].get_sizes()
    assert third == pytest.approx(3 * first)


@pytest.mark.parametrize(
    ("result", "step", "shown", "least_size"),
    [
        (trace(*BOOK), 2, "w·x₃+b = 3×1 + 3×1 + 1 = 7", 12),
        (trace(*BOOK, fit_intercept=False), 0, "w = (0, 0)", 12),
        (trace(*BOOK, form="dual"), 7, "α₃ ← α₃ + η = 4 + 1 = 5", 12),
        (trace(*CLOSE, "dual", "cyclic", eta=0.1, max_updates=40), 40, "gradient", 8),
    ],
)
def test_a_slide_holds_its_working(tmp_path, monkeypatch, result, step, shown, least_size):
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k)))
    plot.save_plot(result, tmp_path / "s.png", step=step)
    with Image.open(tmp_path / "s.png") as image:
        assert image.size == (1920, 1080)
        pixels = np.asarray(image.convert("L"))
    assert (pixels[:, -3:] == 255).all() and (pixels[-3:] == 255).all()  # nothing is cut off
    assert [
        text.get_size() >= least_size for text in figures[0].texts if text.get_text() == shown
    ] == [True]
