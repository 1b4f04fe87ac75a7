"""Why a fit stalls: a verdict on a budget, without the widest hyperplane."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.separability.budget import Budget, OutOfBudget
from rosenblatt.separability.decide import decide
from rosenblatt.separability.result import NOT_SEPARABLE, SEPARABLE, UNDECIDED
from rosenblatt.separability.search import least_work
from rosenblatt.separability.separator import mistake_bound, squared_radius
from rosenblatt.separability.system import BLOCK_CELLS, System
from rosenblatt.separability.witness import Cancellation

# What setting up one problem costs, however small, so that many classes cannot add up unseen.
SETUP_WORK = 100_000
SORTING_WORK, SAMPLED_ROWS = 100, 500


@dataclass(frozen=True)
class Finding:
    verdict: str
    rows: tuple[int, ...] = ()  # of the witness, from 0
    mistake_bound: int | None = None  # on all the updates of the plain rule, from zero


def diagnose(
    X: Any, codes: np.ndarray, n_classes: int, *, joint: bool, fit_intercept: bool, budget: float
) -> Finding:
    """Prove whether a perceptron can get every row right, within `budget` multiply-adds.

    X is a finite float array or canonical CSR, and is never copied whole. With more than two
    classes, `joint` asks about one argmax of scores, and otherwise about each against the rest.
    """
    whole = System(X, codes, n_classes if joint else 2, fit_intercept)
    if least_work(System(X, codes, 2, fit_intercept)) > budget:
        return Finding(UNDECIDED)
    work = Budget(budget)
    try:
        if n_classes == 2:
            return _examine([whole], work)
        if not joint:
            sides = (System(X, codes == code, 2, fit_intercept) for code in range(n_classes))
            return _examine(sides, work)
        # A pair of classes is a far smaller problem, and one that overlaps settles the matter.
        reserve = budget / 2 if least_work(whole) < budget / 2 else 0
        work.left -= reserve
        with suppress(OutOfBudget):
            for pair in _pairs(whole, work):
                proof, _ = decide(pair, work)
                if isinstance(proof, Cancellation):
                    return _refuted(pair, proof)
        work.left += reserve
        return _examine([whole], work)
    except OutOfBudget:
        return Finding(UNDECIDED)


def _examine(systems: Iterable[System], budget: Budget) -> Finding:
    """All the systems have the same rows, and all must have a separator."""
    bound, radius = 0, None
    for system in systems:
        budget.spend(SETUP_WORK)
        proof, _ = decide(system, budget)
        if isinstance(proof, Cancellation):
            return _refuted(system, proof)
        radius = radius or squared_radius(system)
        bound += mistake_bound(system, proof, radius)
    return Finding(SEPARABLE, mistake_bound=bound)


def _pairs(whole: System, budget: Budget) -> Iterable[System]:
    """The nearest classes first, judged by a sample, since they are the likeliest to overlap."""
    budget.spend(whole.n_classes**2 * (whole.X.shape[1] + SORTING_WORK))
    ids = whole.spread(min(SAMPLED_ROWS, BLOCK_CELLS // whole.X.shape[1] + 1))
    belongs = whole.codes[whole.rows(ids)] == np.arange(whole.n_classes)[:, None]
    with np.errstate(all="ignore"):
        centres = belongs @ whole.floats(ids) / belongs.sum(axis=1, keepdims=True)
        products = centres @ centres.T
        apart = products.diagonal() + products.diagonal()[:, None] - 2 * products
    pairs = np.column_stack(np.triu_indices(whole.n_classes, 1))
    for first, second in pairs[np.argsort(apart[*pairs.T], kind="stable")]:
        budget.spend(SETUP_WORK + len(whole.codes))
        members = np.flatnonzero((whole.codes == first) | (whole.codes == second))
        if len(members):
            sides = whole.codes[members] == second
            yield System(whole.X, sides, 2, whole.intercept, members=members)


def _refuted(system: System, proof: Cancellation) -> Finding:
    return Finding(NOT_SEPARABLE, tuple(np.unique(system.rows(proof.ids)).tolist()))
