"""With three classes or more, the verdict is for the joint rule."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from sklearn.datasets import load_digits

from rosenblatt import InputError, Perceptron, check_separable
from rosenblatt.views.verdict import as_json
from rosenblatt.views.verdict_plot import plot_verdict

pytestmark = pytest.mark.filterwarnings("error")


def differences(X, rows, own, rivals, k):
    """For each row, the coefficients of (its own class's score - its rival's)."""
    points, signs = np.c_[X, np.ones(len(X))][rows], np.eye(k)[own] - np.eye(k)[rivals]
    return (signs[:, :, None] * points[:, None, :]).reshape(len(points), -1)


def feasible(X, y, k):
    rows, rivals = np.nonzero(np.arange(k) != y[:, None])
    A = differences(X, rows, y[rows], rivals, k)
    return linprog(np.zeros(A.shape[1]), -A, -np.ones(len(A)), bounds=(None, None)).status == 0


def assert_proven(result, X, y):
    if result:
        scores = X @ result.w.T + result.b
        assert (scores.argmax(axis=1) == y).all() and result.fits_floats
        return
    witness = result.witness
    assert witness.labels == y[witness.rows].tolist() and min(witness.weights) > 0
    assert all(map(int.__ne__, witness.labels, witness.rivals))
    A = differences(X, witness.rows, witness.labels, witness.rivals, y.max() + 1)
    assert witness.weights @ A == pytest.approx(0, abs=1e-9)


def test_three_classes_on_a_line():
    X, y = np.array([[1], [2], [3]]), np.arange(3)
    result = check_separable(X, y)
    assert result and result.per_class is None
    assert_proven(result, X, y)
    each = check_separable(X, y, multiclass="ovr").per_class
    assert [bool(part) for part in each] == [True, False, True]
    with pytest.raises(InputError, match="'joint' or 'ovr'"):
        check_separable(X, y, multiclass="ovo")


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("k", [3, 4])
def test_verdicts_agree_with_linear_programming_and_bounds_hold(k, layout):
    rng, verdicts = np.random.default_rng(k), set()
    for _ in range(60):
        X, y = rng.integers(-3, 4, (k + 3, 2)).astype(float), rng.permutation(k + 3) % k
        result = check_separable(layout(X), y)
        verdicts.add(result.verdict)
        assert bool(result) == feasible(X, y, k)
        assert_proven(result, X, y)
        if result:
            model = Perceptron(max_iter=10**6, tol=None).fit(X, y)
            assert model.converged_ and model.n_updates_ <= result.mistake_bound
    assert len(verdicts) == 2


def test_a_pinwheel_has_no_overlapping_pair_and_no_joint_model(tmp_path):
    X = np.array([[3, 4], [-1, 2], [4, 1], [-4, -1], [-2, -3], [-1, 3], [1, -3], [3, 1], [-3, -4]])
    y = np.repeat(np.arange(3), 3)
    assert all(feasible(X[y != left], y[y != left], 3) for left in range(3))
    assert not feasible(X, y, 3)
    result = check_separable(X, y)
    assert_proven(result, X, y)
    assert "must beat" in str(result) and as_json(result)["witness"]["point"] is None
    plot_verdict(tmp_path / "hulls.svg", result, X, y, ["a", "b"])
    assert "witness rows" in (tmp_path / "hulls.svg").read_text(encoding="utf-8")


def test_an_overlap_is_judged_on_the_exact_values():
    X = [[Fraction(a, 10), Fraction(a + 6, 10)] for a in (1, 2, 3)] + [[5, 0]]
    witness = check_separable(X, ["b", "c", "b", "a"]).witness
    assert (witness.rows, witness.weights) == ([0, 1, 2], [0.5, 1, 0.5])
    assert (witness.positive, witness.rivals) == ([False, True, False], ["c", "b", "c"])


def test_digits_are_jointly_separable_though_two_are_not_against_the_rest():
    X, y = load_digits(return_X_y=True)
    result = check_separable(X, y)
    assert result
    assert_proven(result, X, y)


def test_wide_sparse_data_is_decided_class_by_class():
    rng = np.random.default_rng(0)
    X = sparse.random_array((600, 50_000), density=15 / 50_000, rng=rng, format="csr")
    y = np.arange(600) % 3
    result = check_separable(X, y)
    assert result
    assert_proven(result, X, y)
    midpoint = sparse.vstack([X, (X[[1]] + X[[4]]) / 2], "csr")
    assert check_separable(midpoint, np.r_[y, 2]).witness.rows == [1, 4, 600]
    twice = sparse.vstack([X, X[[2]]], "csr")
    assert check_separable(twice, np.r_[y, 0]).witness.rivals == [0, 2]
