"""The verdict for the joint rule, which predicts the class with the highest score."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from rosenblatt.separability.algebra import products
from rosenblatt.separability.budget import Budget, OutOfBudget
from rosenblatt.separability.decide import refute
from rosenblatt.separability.search import min_work
from rosenblatt.separability.system import BLOCK_CELLS, System
from rosenblatt.separability.witness import Cancellation

SETUP_WORK = 100_000  # the fixed cost of one problem, which adds up when there are many classes
SORTING_WORK, SAMPLED_ROWS = 100, 500


def overlapping_pair(whole: System, budget: Budget, limit: int | None) -> Cancellation | None:
    """Look for two classes that overlap, among the `limit` nearest pairs. Return their witness.

    A pair is a far smaller problem than all the classes together, and one overlap decides the
    verdict. Half of the budget is kept back if that is enough for the whole problem.
    """
    reserve = budget.left / 2 if min_work(whole) < budget.left / 2 else 0
    budget.left = reserve or budget.left
    with suppress(OutOfBudget):
        for pair in _nearest_pairs(whole, budget)[:limit].tolist():
            budget.spend(SETUP_WORK + len(whole.codes))
            rows = np.flatnonzero((whole.codes == pair[0]) | (whole.codes == pair[1]))
            two = replace(whole, codes=whole.codes[rows] == pair[1], n_classes=2, members=rows)
            if len(rows) and (proof := refute(two, budget)):
                return replace(proof, ids=whole.between_two(rows[proof.ids], pair))
    budget.left += reserve
    return None


def _nearest_pairs(whole: System, budget: Budget) -> np.ndarray:
    """Return pairs of classes. Those with the nearest means, which may overlap, are first."""
    ids = whole.spread(min(SAMPLED_ROWS, BLOCK_CELLS // whole.X.shape[1] + 1))
    codes = whole.codes[whole.rows(ids)]
    # Of very many classes, only the sampled ones: all pairs would fill the memory.
    classes = np.arange(whole.n_classes) if whole.n_classes <= SAMPLED_ROWS else np.unique(codes)
    budget.spend(len(classes) ** 2 * (whole.X.shape[1] + SORTING_WORK))
    belongs = codes == classes[:, None]
    with np.errstate(all="ignore"):
        centres = products(belongs, whole.floats(ids).T, whole.is_compiled) / belongs.sum(
            axis=1, keepdims=True
        )
        gram = products(centres, centres, whole.is_compiled)
        apart = gram.diagonal() + gram.diagonal()[:, None] - 2 * gram
    pairs = (classes[:, None] < classes).nonzero()
    return classes[np.array(pairs).T[apart[pairs].argsort(kind="stable")]]
