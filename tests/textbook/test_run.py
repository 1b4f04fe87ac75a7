from collections import Counter
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from rosenblatt import InputError, trace
from rosenblatt.exact import spell
from rosenblatt.textbook import run

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
# The large ones overflow machine integers.
NUMBERS = st.fractions(-3, 3, max_denominator=10) | st.sampled_from([0, 1, 3 * 10**9, -(10**30)])


@st.composite
def exercises(draw):
    width = draw(st.integers(1, 3))
    row = st.lists(NUMBERS, min_size=width, max_size=width)
    X = draw(st.lists(row, min_size=1, max_size=5))
    y = [draw(st.sampled_from([-1, 1])) for _ in X]
    init = draw(st.just([0] * (width + 1)) | row.map(lambda w: [*w, Fraction(1, 7)]))
    return X, y, draw(st.sampled_from([1, Fraction(1, 10), Fraction(7, 3)])), init


def by_hand(X, y, eta, init, order, count):
    """The rule on fractions, sharing nothing with the product."""
    X, y = np.array(X, object), np.array(y, object)
    w, b, row, steps = np.array(init[:-1], object), init[-1], -1, []
    while len(steps) < count and len(wrong := np.flatnonzero(y * (X @ w + b) <= 0)):
        row = wrong[0] if order == "first" else [*wrong[wrong > row], *wrong][0]
        w, b = w + eta * y[row] * X[row], b + eta * y[row]
        steps.append((row, list(w), b, -sum(np.minimum(y * (X @ w + b), 0))))
    return steps


@given(exercises(), st.sampled_from(["primal", "dual"]), st.sampled_from(["first", "cyclic"]))
def test_whole_numbers_give_what_fractions_give(exercise, form, order):
    X, y, eta, init = exercise
    result = trace(X, y, form, order, eta, init=init, max_updates=30)
    expected = by_hand(X, y, eta, init, order, 60)
    assert [(s.row, s.w, s.b, s.loss) for s in result.steps] == expected[: result.n_updates]
    assert result.converged == (len(expected) <= 30)
    if result.stop_reason == "loop":
        period = result.n_updates - result.loop_start
        assert expected[result.loop_start : -period] == expected[result.n_updates :]
    if form == "dual":
        rows = np.array(X, object)
        assert result.gram == (rows @ rows.T).tolist()
        assert list(np.array(result.alpha, object) * y @ rows + init[:-1]) == result.w


@given(exercises(), st.integers(0, 99))
def test_both_forms_draw_the_same_random_mistakes(exercise, seed):
    X, y, eta, init = exercise
    primal, dual = (
        trace(X, y, form, "random", eta, init=init, seed=seed, max_updates=20)
        for form in ("primal", "dual")
    )
    assert [(s.row, s.w, s.b) for s in primal.steps] == [(s.row, s.w, s.b) for s in dual.steps]
    for before, step in zip(primal.states, primal.steps, strict=False):
        assert y[step.row] * (np.dot(before.w, np.array(X[step.row], object)) + before.b) <= 0


def test_random_draws_every_mistake_equally_often():
    X, y = [[1], [2], [3], [4], [5], [6]], [-1, -1, 1, 1, 1, -1]
    runs = (trace(X, y, order="random", init=[1, 0], seed=s, max_updates=1) for s in range(900))
    counts = Counter(result.steps[0].row for result in runs)
    assert sorted(counts) == [0, 1, 5]
    assert all(250 < count < 350 for count in counts.values())


@pytest.mark.parametrize(
    ("options", "reason", "n_updates"),
    [
        ({"max_updates": 7}, "converged", 7),
        ({"max_updates": 6}, "cap", 6),
        ({"max_updates": 0}, "cap", 0),
        ({"init": [1, 1, -3]}, "converged", 0),
        ({"order": np.array([0, 2])}, "picks", 2),
    ],
)
def test_why_it_stops(options, reason, n_updates):
    result = trace(*BOOK, **options)
    assert (result.stop_reason, result.n_updates) == (reason, n_updates)


def test_a_random_run_ends_at_the_cap_and_no_cap_outgrows_memory(monkeypatch):
    assert trace(*XOR, order="random").n_updates == 10_000
    monkeypatch.setattr(run, "MAX_WEIGHTS", 30)
    result = trace(*XOR, order="random", max_updates=10**30)
    assert (result.stop_reason, result.n_updates) == ("size", 10)
    assert "the most that a trace of this data holds" in str(result)


ROWS = [[0.1, 0.7], [0.3, -0.2]]


@pytest.mark.parametrize(
    "X",
    [
        ROWS,
        np.array(ROWS, np.float32),
        list(np.array(ROWS, np.float32)),
        sparse.csr_array(ROWS),
        pd.DataFrame(ROWS).astype({0: np.float32}),
        [["0.1", "7/10"], [Decimal("0.3"), Fraction(-1, 5)]],
    ],
)
def test_numbers_count_as_they_print(X):
    assert trace(X, pd.Series(["yes", "no"])).steps[0].w == [Fraction("0.1"), Fraction("0.7")]


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([3, 4], [0, 1], {}, "For one feature"),
        ([[3, 4], [1]], [0, 1], {}, "rows of equal length"),
        ([], [], {}, "rows of equal length"),
        (None, [], {}, "rows of equal length"),
        ([[1], [np.nan]], [0, 1], {}, r"X\[1, 0\] is 'nan'"),
        ([[1], [np.inf]], [0, 1], {}, "not a finite number"),
        ([[1], [2]], [0], {}, "X has 2 rows, but y"),
        ([[1], [2]], [0, np.nan], {}, "missing label"),
        ([[1], [2]], ["a", None], {}, "missing label"),
        ([[1], [2], [3]], [0, 1, 2], {}, "two classes, but y has 3"),
        (*BOOK, {"eta": 0}, "above 0"),
        (*BOOK, {"eta": "1/0"}, "not a finite number"),
        (*BOOK, {"eta": "1e-999999999"}, "more than 400 digits"),
        (*BOOK, {"init": [1, 2]}, "needs 3 numbers"),
        (*BOOK, {"init": "123"}, "needs 3 numbers"),
        (*BOOK, {"init": 0}, "needs 3 numbers"),
        (*BOOK, {"form": "both"}, "primal or dual"),
        (*BOOK, {"order": "last"}, "first, cyclic or random"),
        (*BOOK, {"order": [3]}, "numbered 0 to 2"),
        (*BOOK, {"order": [-1]}, "numbered 0 to 2"),
        (*BOOK, {"order": [0], "init": [1, 1, -3]}, "No mistake is left"),
        (*BOOK, {"max_updates": -1}, "0 or more"),
        (np.ones((2001, 1)), np.arange(2001) % 2, {"form": "dual"}, "limit is 2,000 rows"),
        (sparse.eye_array(10**5), [], {}, "too many to trace"),
        ([[Fraction(1, n)] for n in range(1, 1200)], [1] * 1199, {}, "no common denominator"),
    ],
)
def test_bad_input(X, y, options, message):
    with pytest.raises(InputError, match=message):
        trace(X, y, **options)


@given(st.fractions() | st.decimals(-1000, 1000, places=12).map(Fraction))
def test_a_spelled_number_reads_back(number):
    assert Fraction(spell(number)) == number


def test_json_holds_numbers_that_no_float_can():
    result = trace([[1e200, 0.5], [-1e200, 0]], [1, -1], "dual").to_json()
    assert result["gram"][0] == [10**400, -(10**400)]
    assert result["steps"] == [{"row": 0, "w": [10**200, 0.5], "b": 1, "alpha": [1, 0]}]


def test_column_names_may_repeat():
    assert trace(pd.DataFrame(BOOK[0], columns=["a", "a"]), BOOK[1]).w == [1, 1]
