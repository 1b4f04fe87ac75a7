from fractions import Fraction
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.path import Path
from PIL import Image
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier

from rosenblatt import InputError, check_separable, plot, trace, train
from rosenblatt.views import figure, training_plot, verdict_plot
from rosenblatt.views.plane import cut

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
BOX = (0, 4), (0, 2)
HISTORY = [{"mistakes": 3, "loss": 2.5}, {"mistakes": 0, "loss": 0.0}]


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize(
    ("w", "b", "line", "corners"),
    [
        ([2, 0], -7, [(3.5, 0), (3.5, 2)], [4, 4]),
        ([2], -7, [(3.5, 0), (3.5, 2)], [4, 4]),
        ([0, Fraction(1, 10**400)], Fraction(-1, 10**400), [(0, 1), (4, 1)], [4, 4]),
        ([1, -2], 0, [(0, 0), (4, 2)], [3, 3]),
        ([1, 1], 9, [], [4, 0]),
        ([0, 0], -2, [], [0, 4]),
        ([0, 0], 0, [], [4, 0]),
    ],
)
def test_the_boundary_cuts_the_box(w, b, line, corners):
    ends, *sides = cut(w, b, *BOX)
    assert (sorted(ends), list(map(len, sides))) == (line, corners)


@given(st.lists(st.integers(-5, 5), min_size=3, max_size=3))
def test_each_side_holds_the_places_that_score_so(weights):
    *w, b = weights
    places = np.random.default_rng(0).uniform(0, (4, 2), (50, 2))
    _, positive, negative = cut(w, b, *BOX)
    for side, expected in ((positive, places @ w + b >= 0), (negative, places @ w + b < 0)):
        inside = Path(side).contains_points(places) if side else np.zeros(50, bool)
        assert (inside == expected).all()


def test_a_step_shows_its_row_and_both_boundaries(ax):
    assert plot.plot_trace(trace(*BOOK), 7, ax=ax) is ax
    now, ring, before = (line.get_xydata() for line in ax.lines)
    assert now.sum(axis=1) == pytest.approx([3, 3])
    assert before.sum(axis=1) == pytest.approx([1, 1])
    assert ring.tolist() == [[1, 1]]
    assert ax.get_title() == "Update 7: x₃\nx⁽¹⁾+x⁽²⁾−3"


def test_beyond_two_features_the_scores_are_shown(ax):
    plot.plot_trace(trace([[3, 3, 0], [4, 3, 0], [1, 1, 0]], BOOK[1]), ax=ax)
    negative, positive = (points.get_offsets().tolist() for points in ax.collections)
    assert (positive, negative) == ([[1, 3], [2, 4]], [[3, -1]])


def test_learning_curves(ax):
    plot.plot_learning_curve(trace(*BOOK), ax=ax)
    plot.plot_learning_curve(trace(*BOOK), "loss", ax=ax)
    plot.plot_learning_curve(type("Fitted", (), {"history_": HISTORY}), "loss", ax=ax)
    curves = [list(line.get_ydata()) for line in ax.lines]
    assert curves == [[3, 1, 1, 1, 2, 1, 1, 0], [0, 7, 4, 1, 4, 5, 2, 0], [2.5, 0]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, pd.DataFrame])
def test_regions_follow_any_classifier(ax, kind):
    X, y = kind([[0.0, 0], [0, 1], [1, 0], [1, 1]]), ["a", "b", "c", "a"]
    plot.plot_regions(KNeighborsClassifier(1).fit(X, y), X, y, ax=ax)
    corners = ax.images[0].get_array()[[0, -1, 0, -1], [0, 0, -1, -1]]  # from the bottom left
    tints = [0.8 + 0.2 * np.array(to_rgb(figure.COLOURS[code])) for code in (0, 1, 2, 0)]
    assert np.allclose(corners, tints)


def test_the_confusion_matrix_has_true_classes_in_rows(ax):
    fitted = KNeighborsClassifier(1).fit([[0], [1]], ["a", "b"])
    plot.plot_confusion(fitted, [[0], [0], [0], [1]], ["a", "b", "b", "new"], ax=ax)
    assert "".join(text.get_text() for text in ax.texts) == "100" + "200" + "010"
    assert [label.get_text() for label in ax.get_yticklabels()] == ["a", "b", "new"]


@pytest.mark.parametrize("width", [1, 2, 5])
def test_training_pictures_of_large_incomplete_data(tmp_path, width):
    X = np.random.default_rng(0).normal(size=(20_000, width))
    X[::7, 0] = np.nan
    frame = pd.DataFrame(X, columns=[f"$x^${j}" for j in range(width)])
    frame["label"] = np.where(X[:, 0] > 0, r"$\bad{$", "_b")
    train(frame, split=0.8, plot=(path := tmp_path / "t.svg"))
    text = path.read_text("utf-8")
    assert ("of 16,000 training rows" in text) and ("Decision regions" in text) == (width <= 2)
    assert "Confusion matrix of 4,000 test rows" in text and "ROC curve of 4,000 test rows" in text


@pytest.mark.filterwarnings("error")
def test_users_words_stay_text_and_settings_stay_put(tmp_path, ax):
    X = pd.DataFrame(BOOK[0], columns=[r"$\nosuch{$", "a\x00--><b>"])
    result = trace(X, ["_yes", "_yes", "$^$"], max_updates=1)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 31}):
        before = dict(matplotlib.rcParams)
        plot.save_plot(result, tmp_path / "t.svg")
        assert dict(matplotlib.rcParams) == before
    assert ElementTree.parse(tmp_path / "t.svg").getroot().tag.endswith("svg")
    plot.plot_trace(result, ax=ax).figure.savefig(tmp_path / "own.png")
    assert [text.get_text() for text in ax.get_legend().get_texts()][:2] == ["_yes", "$^$"]


def test_a_run_shorter_than_a_pass_has_a_point_for_each_update(monkeypatch, tmp_path):
    drawn = []
    monkeypatch.setattr(training_plot, "_draw_errors", lambda ax, *curves: drawn.extend(curves))
    options = {"algorithm": "pocket", "order": "random", "classes": ["versicolor", "virginica"]}
    train("example:iris", max_updates=50, plot=tmp_path / "t.png", **options)
    unit, places, errors = drawn
    assert (unit, places) == ("update", tuple(range(1, 51)))
    for cap in (1, 5, 50):
        accuracy = train("example:iris", max_updates=cap, **options).report["train_accuracy"]
        assert next(iter(errors.values()))[cap - 1] == pytest.approx(1 - accuracy)


def test_an_animation_has_a_frame_for_each_state_and_fills_it(tmp_path):
    plot.save_plot(trace(*BOOK), tmp_path / "t.gif")
    with Image.open(tmp_path / "t.gif") as image:
        assert image.n_frames == 8
        image.seek(4)  # w = 0 and b = -2, so the whole plane has the negative tint
        red, _, blue = np.asarray(image.convert("RGB"), int).T
    assert (red - blue > 15).mean() > 0.25


def test_what_cannot_be_drawn_is_refused(tmp_path, ax):
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf\."):
        figure.check_picture_path("t.gif")
    with pytest.raises(InputError, match="from 0 to 7"):
        plot.plot_trace(trace(*BOOK), 8, ax=ax)
    with pytest.raises(InputError, match="one or two features"):
        plot.plot_regions(None, np.eye(3), [0, 1, 2], ax=ax)
    with pytest.raises(InputError, match="too large to draw"):
        plot.save_plot(trace(np.eye(3) * 1e200, [0, 1, 1]), tmp_path / "t.png")
    assert list(tmp_path.iterdir()) == []


def test_plots_say_what_is_wrong(ax):
    fitted = KNeighborsClassifier(1).fit(*BOOK)
    for draw, message in [
        (lambda: plot.plot_trace(trace(*BOOK), 1.0, ax=ax), "no step 1.0"),
        (lambda: plot.plot_trace(trace([[10**350], [-1]], [1, 0]), ax=ax), "too large"),
        (lambda: plot.plot_regions(KNeighborsClassifier(), *BOOK, ax=ax), "Fit it first"),
        (lambda: plot.plot_confusion(fitted, BOOK[0], [1, 1], ax=ax), "one label each"),
    ]:
        with pytest.raises(InputError, match=message):
            draw()


def test_a_verdict_on_many_rows_draws_a_sample_and_the_whole_hulls(ax):
    X = np.random.default_rng(0).normal(size=(40_000, 2))
    positive = X[:, 0] * X[:, 1] > 0
    verdict_plot._draw(ax, check_separable(X, positive), X, positive, [])
    assert 5000 <= sum(len(dots.get_offsets()) for dots in ax.collections) < 5100
    for hull, rows in zip(ax.patches, (X[~positive], X[positive]), strict=True):
        assert (np.ptp(hull.get_xy(), axis=0) == np.ptp(rows, axis=0)).all()


def test_a_verdict_is_projected_on_the_columns_in_use():
    X = sparse.csr_array(([1.0, 2, 3], ([0, 1, 2], [5, 70, 900])), (3, 1000))
    result = check_separable(X, [0, 1, 1])
    axes, _ = verdict_plot._two_directions(X, result.w)
    assert np.allclose(axes[:, 0], result.w / np.linalg.norm(result.w))
    assert np.allclose(axes.T @ axes, np.eye(2))
