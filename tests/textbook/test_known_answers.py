"""Published traces: Li Hang's examples 2.1 and 2.2, the gates, and iris."""

from fractions import Fraction

import pytest
from sklearn.datasets import load_iris

from rosenblatt import InputError, trace
from rosenblatt.textbook import orders, rules

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]
both_forms = pytest.mark.parametrize("form", ["primal", "dual"])


@both_forms
def test_table_2_1(form):
    result = trace(*BOOK, form=form)
    assert [(step.row + 1, step.w, step.b) for step in result.steps] == [
        (1, [3, 3], 1),
        (3, [2, 2], 0),
        (3, [1, 1], -1),
        (3, [0, 0], -2),
        (1, [3, 3], -1),
        (3, [2, 2], -2),
        (3, [1, 1], -3),
    ]
    assert (result.converged, result.n_updates, result.w, result.b) == (True, 7, [1, 1], -3)


def test_table_2_2():
    result = trace(*BOOK, form="dual")
    assert result.gram == [[18, 21, 6], [21, 25, 7], [6, 7, 2]]
    assert [step.alpha for step in result.steps] == [
        [1, 0, 0],
        [1, 0, 1],
        [1, 0, 2],
        [1, 0, 3],
        [2, 0, 3],
        [2, 0, 4],
        [2, 0, 5],
    ]
    assert result.alpha == [2, 0, 5]


@both_forms
def test_the_books_other_order(form):
    result = trace(*BOOK, form=form, order=[0, 2, 2, 2, 1, 2, 2, 2, 0, 2, 2])
    assert (result.converged, result.w, result.b) == (True, [2, 1], -5)


@both_forms
@pytest.mark.parametrize(
    ("X", "y", "eta", "w", "b", "n_updates"),
    [
        (GATE, [0, 0, 0, 1], 1, [3, 2], -4, 18),
        (GATE, [0, 0, 0, 1], 0.1, [Fraction("0.3"), Fraction("0.2")], Fraction("-0.4"), 18),
        (GATE, [1, 1, 1, 0], 1, [-3, -2], 4, 18),
        ([[3], [4]], [-1, 1], 1, [2], -7, 53),
        ([[10], [11]], [-1, 1], 1, [2], -21, 445),
    ],
)
@pytest.mark.parametrize("order", ["first", "cyclic"])
def test_small_cases(X, y, eta, w, b, n_updates, form, order):
    result = trace(X, y, form, order, eta)
    assert (result.converged, result.w, result.b, result.n_updates) == (True, w, b, n_updates)


@both_forms
def test_iris_takes_fewer_updates_exactly_than_in_floats(form):
    X, y = (part[:100] for part in load_iris(return_X_y=True))
    result = trace(X[:, :2], y, form, "cyclic")
    assert (result.converged, result.n_updates) == (True, 1518)
    signs = (2 * y - 1).tolist()
    floats = rules.primal(X[:, :2].tolist(), signs, orders.cyclic(100), 1.0, [0.0, 0.0], 0.0)
    assert len(list(floats)) == 1562


def test_the_dual_rule_learns_xor_from_a_kernels_gram_matrix():
    gram = [[(rules.dot(x, z) + 1) ** 2 for z in GATE] for x in GATE]
    *_, (_, alpha, b) = rules.dual(gram, [-1, 1, 1, -1], orders.cyclic(4), 1, [0] * 4, 0)
    assert (alpha, b) == ([8, 6, 6, 5], -1)


@both_forms
@pytest.mark.parametrize(("order", "start", "end"), [("cyclic", 0, 4), ("first", 7, 11)])
def test_xor_loops(form, order, start, end):
    result = trace(GATE, [0, 1, 1, 0], form, order)
    assert (result.stop_reason, result.loop_start, result.n_updates) == ("loop", start, end)
    assert not result.converged
    assert result.separability.verdict == "not separable"


@both_forms
def test_a_pick_that_is_no_mistake_is_refused_with_its_score(form):
    with pytest.raises(InputError, match=r"Pick 2 is row 1, .* score is 2\.2,.* row: 2\."):
        trace(*BOOK, form=form, order=[0, 1], eta=0.1)
