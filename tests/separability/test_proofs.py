"""The proofs must refuse what is false, however nearly true."""

import math
from fractions import Fraction

import numpy as np
import pytest
from separability import oracle

from rosenblatt.separability.budget import Budget
from rosenblatt.separability.separator import prove_separator
from rosenblatt.separability.system import System
from rosenblatt.separability.witness import enclose_positive_weights, prove_witness

FREE = Budget(math.inf)


def test_a_separator_is_judged_by_true_margins_not_rounded_ones():
    rng = np.random.default_rng(0)
    fooled = 0
    for _ in range(200):
        x, w = rng.normal(size=(2, 30))
        plane = np.append(w, -math.fsum(x * w))
        truth = oracle.dot(oracle.signed([x], [1])[0], map(Fraction, plane))
        proof = prove_separator(System(x[None], np.array([1])), plane, FREE)
        assert (proof is not None) == (truth > 0)
        assert proof is None or proof.least <= truth
        fooled += (x @ w + plane[-1] > 0) != (truth > 0)
    assert fooled > 20


@pytest.mark.parametrize("is_compiled", [False, True])
def test_an_enclosure_never_vouches_for_a_weight_of_the_wrong_sign(is_compiled):
    rng = np.random.default_rng(0)
    for _ in range(100):
        vectors = rng.uniform(-1, 1, size=(10, 9))
        vectors[0] = -vectors[2:].mean(axis=0)  # row 1 is needed only to cancel this rounding
        assert enclose_positive_weights(vectors, is_compiled) is None
    vectors[0] = -vectors[1:].mean(axis=0)
    assert enclose_positive_weights(vectors, is_compiled) == pytest.approx([1 / 2] + [1 / 18] * 9)


@pytest.mark.parametrize("d", [2, 12])
@pytest.mark.parametrize("height", [-1e-30, 0, 1e-30, 1 / 64])
def test_a_point_at_the_face_of_a_simplex(d, height):
    X = np.vstack([np.zeros(d), np.eye(d), [height] + [1 / 64] * (d - 1)])
    system = System(X, np.arange(d + 2) == d + 1)
    proof = prove_witness(system, np.arange(d + 2), FREE)
    assert (proof is not None) == (height >= 0)
    assert proof is None or (1 in proof.ids) == (height > 0)


@pytest.mark.parametrize("is_compiled", [False, True])
@pytest.mark.parametrize("unit", [1, 0.1, 2**20, 2**48])
@pytest.mark.parametrize("n_values", [2, 5])
def test_a_column_is_dropped_only_if_it_is_exactly_dependent(n_values, unit, is_compiled):
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(60):
        X, y = rng.integers(n_values, size=(5, 3)) * float(unit), np.arange(5) % 2
        X = np.c_[X, X[:, 0] + rng.integers(2) * X[:, 1]]
        if rng.random() < 0.5:
            X[4, 3] = X[4, 3] + 1 if unit > 1 else np.nextafter(X[4, 3], 9)
        proof = prove_witness(System(X, y, is_compiled=is_compiled), np.arange(5), FREE)
        outcomes.add(proof is None)
        assert proof is None or not oracle.solvable(oracle.signed(X[proof.ids], y[proof.ids]))
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    "X",
    [[[0, 0], [59_999, 59_998], [60_000, 59_999]], [[1, 0], [2**59, 2**59], [2**60, 2**60]]],
    ids=["thin triangle", "rounded differences"],
)
def test_whole_numbers_that_are_only_nearly_on_a_line(X):
    assert (
        prove_witness(System(np.array(X, float), np.array([0, 1, 0])), np.arange(3), FREE) is None
    )


@pytest.mark.parametrize("d", [2, 12])
def test_rows_that_only_nearly_cancel(d):
    X = np.random.default_rng(0).normal(size=(d, d))
    X = np.vstack([X, X.mean(axis=0) + 1e-15])
    assert prove_witness(System(X, np.arange(d + 1) == d), np.arange(d + 1), FREE) is None
