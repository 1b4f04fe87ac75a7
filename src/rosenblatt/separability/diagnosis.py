"""Explains a stalled fit: a quick verdict on separability, without the widest hyperplane."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rosenblatt.exact import nearest_floats
from rosenblatt.layouts import as_dense
from rosenblatt.separability.budget import Budget, OutOfBudget
from rosenblatt.separability.decide import decide
from rosenblatt.separability.duplicates import find_duplicates, fingerprints
from rosenblatt.separability.joint import SETUP_WORK, overlapping_pair
from rosenblatt.separability.result import NOT_SEPARABLE, SEPARABLE, UNDECIDED
from rosenblatt.separability.rounding import only_by_rounding
from rosenblatt.separability.search import LONG_SEARCH, min_work
from rosenblatt.separability.separator import mistake_bound, squared_radius
from rosenblatt.separability.system import BLOCK_CELLS, System
from rosenblatt.separability.witness import Cancellation

TOY_CELLS = 200  # An exercise of up to so many numbers does not wait for the compiler.


@dataclass(frozen=True)
class Finding:
    """A verdict on the training rows, with the rows that prove it or a bound on the updates."""

    verdict: str
    rows: tuple[int, ...] = ()  # of the witness, from 0
    mistake_bound: int | None = None  # on all the updates of the plain rule, from zero
    # The weights and biases that prove "separable", as a learner holds them, rounded to floats.
    separator: tuple[np.ndarray, np.ndarray] | None = field(default=None, compare=False, repr=False)
    by_rounding: bool = False  # separable, but only by rounding errors; there is then no bound


def diagnose(
    X: Any,
    codes: np.ndarray,
    n_classes: int,
    *,
    joint: bool,
    fit_intercept: bool,
    budget: float,
    n_pairs: int | None = None,
) -> Finding:
    """Prove whether a perceptron can get every row right, within `budget` multiply-adds.

    X is a finite float array or canonical CSR, and is copied whole only if it is small. With more
    than two classes, `joint` asks about the joint rule; otherwise each is set against the rest.
    For the joint rule, at most `n_pairs` of classes are first searched for an overlap.
    """
    search_work, n_cells = min_work(System(X, codes, 2, fit_intercept)), X.shape[0] * X.shape[1]
    if search_work > budget:
        return Finding(UNDECIDED)
    if search_work > LONG_SEARCH:
        labelled = System(X, codes, n_classes)
        if proof := find_duplicates(labelled, fingerprints(labelled)):
            return _refuted(labelled, proof)
    if n_cells <= BLOCK_CELLS:
        X = as_dense(X)  # picking rows out of a sparse matrix is slow
    is_compiled = n_cells > TOY_CELLS
    whole = System(X, codes, n_classes if joint else 2, fit_intercept, is_compiled=is_compiled)
    work = Budget(budget)
    try:
        if n_classes > 2 and not joint:
            sides = (replace(whole, codes=codes == code) for code in range(n_classes))
            return _examine(sides, work)
        if n_classes > 2 and (proof := overlapping_pair(whole, work, n_pairs)):
            return _refuted(whole, proof)
        return _examine([whole], work)
    except OutOfBudget:
        return Finding(UNDECIDED)


def _examine(systems: Iterable[System], budget: Budget) -> Finding:
    """Decide systems on the same rows. The data is separable only if all of them are."""
    bound, radius, planes = 0, None, []
    by_rounding = False
    for system in systems:
        budget.spend(SETUP_WORK)
        proof, pool = decide(system, budget)
        if isinstance(proof, Cancellation):
            return _refuted(system, proof)
        by_rounding = by_rounding or only_by_rounding(system, proof, pool, budget, system.X.dtype)
        radius = radius or squared_radius(system)
        bound += mistake_bound(system, proof, radius)
        planes.append(system.split(nearest_floats(proof.plane)))
    if by_rounding:
        return Finding(SEPARABLE, by_rounding=True)
    weights, bias = (np.concatenate(part) for part in zip(*planes, strict=True))
    if len(planes) == 1 < len(bias):  # The joint rule's first class has the score 0.
        weights, bias = np.pad(weights, [(1, 0), (0, 0)]), np.pad(bias, (1, 0))
    is_finite = np.isfinite(weights).all() and np.isfinite(bias).all()
    return Finding(SEPARABLE, (), bound, (weights, bias) if is_finite else None)


def _refuted(system: System, proof: Cancellation) -> Finding:
    return Finding(NOT_SEPARABLE, tuple(sorted(set(system.rows(proof.ids).tolist()))))
