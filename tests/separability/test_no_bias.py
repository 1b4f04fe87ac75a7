"""Separability through the origin, against exact elimination and linear programming."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import linprog
from separability import oracle

from rosenblatt import check_separable, trace
from rosenblatt.separability import check

pytestmark = pytest.mark.filterwarnings("error")


@st.composite
def grids(draw, n_classes=2):
    d, n = draw(st.integers(1, 3)), draw(st.integers(n_classes, 6))
    X = draw(st.lists(st.lists(st.integers(-3, 3), min_size=d, max_size=d), min_size=n, max_size=n))
    y = draw(st.lists(st.integers(0, n_classes - 1), min_size=n, max_size=n))
    assume(len(set(y)) == n_classes)
    return np.array(X), np.array(y)


def is_feasible(rows):
    """Whether some v has a·v ≥ 1 for every row a."""
    rows = np.array(rows, float)
    return linprog(0 * rows[0], -rows, -np.ones(len(rows)), bounds=(None, None)).status == 0


@settings(max_examples=300)
@given(grids(), st.booleans())
def test_two_classes(data, as_sparse):
    X, y = data
    result = check_separable(sparse.csr_array(X) if as_sparse else X, y, fit_intercept=False)
    rows = oracle.signed(X.tolist(), y, bias=False)
    assert bool(result) == oracle.solvable(rows) and "through the origin" in str(result)
    if witness := result.witness:
        assert min(witness.weights) > 0 and sum(witness.weights) == pytest.approx(1)
        assert witness.weights @ np.array(rows, float)[witness.rows] == pytest.approx(0)
        is_pair = len(witness.rows) == 2 and np.array_equal(*X[witness.rows])
        assert witness.identical == is_pair and witness.point is None
        return
    w = oracle.shortest(rows, free_bias=False)
    assert result.w == pytest.approx([float(w_j) for w_j in w]) and result.b == 0
    assert result.margin == result.gamma == pytest.approx(1 / math.hypot(*w))
    assert result.support == [i for i, a in enumerate(rows) if oracle.dot(a, w) == 1]
    bound = math.floor(max(oracle.dot(a, a) for a in rows) * oracle.dot(w, w))
    assert result.mistake_bound == bound == math.floor((result.radius / result.gamma) ** 2)
    assert trace(X, y, fit_intercept=False).n_updates <= bound


@settings(max_examples=150)
@given(grids(3))
def test_three_classes(data):
    X, y = data
    classes = np.eye(3)

    def inequality(row, rival):
        return np.outer(classes[y[row]] - classes[rival], X[row]).ravel()

    rows = [inequality(i, k) for i in range(len(y)) for k in range(3) if k != y[i]]
    result = check_separable(X, y, fit_intercept=False)
    assert bool(result) == is_feasible(rows) and "through the origin" in str(result)
    if witness := result.witness:
        used = list(map(inequality, witness.rows, witness.rivals))
        assert witness.weights @ np.array(used) == pytest.approx(0)
    else:
        assert ((X @ result.w.T).argmax(axis=1) == y).all() and not result.b.any()
        assert min(rows @ result.w_hat.ravel()) == pytest.approx(result.gamma)
        assert np.linalg.norm(result.w_hat) == pytest.approx(1)
        assert result.radius == pytest.approx(np.linalg.norm(rows, axis=1).max())
    each = check_separable(X, y, multiclass="ovr", fit_intercept=False)
    expected = [is_feasible(np.where(y == k, 1, -1)[:, None] * X) for k in range(3)]
    assert list(map(bool, each.per_class)) == expected and "origin" in str(each)


@pytest.mark.parametrize("by_descent", [False, True])
@pytest.mark.parametrize("shift", [0, 3])
def test_many_rows_and_columns(monkeypatch, by_descent, shift):
    """A hyperplane separates both data sets, but only the first through the origin."""
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(150, 12)), np.eye(12)[0]
    X = X[abs(X @ w) > 0.2]
    y, X = X @ w > 0, X + shift * w
    rows = np.where(y, 1, -1)[:, None] * X
    monkeypatch.setattr(check, "_is_wide", lambda system: by_descent)
    result = check_separable(X, y, fit_intercept=False)
    assert bool(result) == is_feasible(rows) == (shift == 0)
    if witness := result.witness:
        assert witness.weights @ rows[witness.rows] == pytest.approx(0, abs=1e-9)
    else:
        exact = [list(map(Fraction, row)) for row in rows]
        best = oracle.optimum_on([exact[i] for i in result.support], exact, free_bias=False)
        assert result.widest and result.margin == pytest.approx(1 / math.hypot(*best), rel=1e-7)
