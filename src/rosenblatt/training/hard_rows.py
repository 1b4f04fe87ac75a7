"""Deciding separability from the hard rows of data that is too large to look at whole.

Rows that prove the data not separable are nearly always among those with the least margin. If
those can be separated, the separator is tried on all rows, and its own hard rows are added. The
choice depends only on the weights and the rows, so every source of rows and every processor gets
the same verdict.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.engine.decisions import Goal
from rosenblatt.engine.learner import Learner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import SCORES_AT_ONCE, functional_margins, linear_scores, overflow
from rosenblatt.layouts import is_sparse
from rosenblatt.training.rows import RowBlock, TrainingRows, scattered

if TYPE_CHECKING:
    from rosenblatt.separability import Finding

WHOLE_VALUES = 2**19  # Data of up to so many values is looked at whole.
HARD_VALUES = 2**16  # The hard rows of one round hold about so many, unless rows are wide.
ROWS_PER_FEATURE = 4  # Fewer rows than twice the features can nearly always be separated.
MAX_ROUNDS = 6
ROWS_AT_ONCE = 2**17
CELLS_AT_ONCE = 2**18  # Dense rows are copied as float64, so many values at a time.
_FLOAT = np.finfo(float)


@dataclass(frozen=True)
class HardRows:
    """The `size` rows with the least margin, and as many that are drawn by their numbers."""

    block: RowBlock
    margins: Array
    size: int
    are_all_right: bool = False  # whether every row that was seen has a margin beyond rounding

    def __add__(self, other: "HardRows") -> "HardRows":
        block = RowBlock.join([self.block, other.block])
        kept = _kept(block, np.append(self.margins, other.margins), self.size)
        return replace(kept, are_all_right=self.are_all_right and other.are_all_right)


def can_decide(learner: Learner, rows: TrainingRows) -> bool:
    """Whether there is a choice of rows to make, and enough of them fit in memory."""
    n_wanted = ROWS_PER_FEATURE * learner.n_features
    return rows.n_values > WHOLE_VALUES >= n_wanted * rows.n_values // rows.n_rows


def diagnose_hard_rows(
    learner: Learner, rows: TrainingRows, diagnose: Callable[[RowBlock], "Finding"]
) -> "Finding":
    """`diagnose` judges some rows. The learner must be linear."""
    row_length = rows.n_values // rows.n_rows + 1
    size = max(HARD_VALUES // row_length, ROWS_PER_FEATURE * learner.n_features)
    size = (
        rows.n_rows if rows.n_values <= WHOLE_VALUES else min(size, WHOLE_VALUES // row_length + 1)
    )
    goal = Goal(learner.goal.joint, learner.goal.first_class, 0.0, 0.0)
    planes: Any = learner.hyperplanes()
    held = rows.total(partial(_hard_rows, planes, goal, size)).block
    finding = diagnose(held)
    for _ in range(MAX_ROUNDS if can_decide(learner, rows) else 0):
        if finding.separator is None:
            break
        hard = rows.total(partial(_hard_rows, finding.separator, goal, size))
        if hard.are_all_right:
            return replace(finding, mistake_bound=None)
        held = RowBlock.join([held, hard.block])
        finding = diagnose(held := held.select(np.unique(held.numbers, return_index=True)[1]))
    if finding.verdict == "separable" and len(held.codes) < rows.n_rows:
        return replace(finding, verdict="undecided", mistake_bound=None, by_rounding=False)
    return finding


def _hard_rows(planes: tuple[Array, Array], goal: Goal, size: int, block: RowBlock) -> HardRows:
    weights, bias = planes
    if len(block.codes) > ROWS_AT_ONCE:
        starts = range(0, len(block.codes), ROWS_AT_ONCE)
        parts = (block.select(slice(start, start + ROWS_AT_ONCE)) for start in starts)
        return reduce(add, (_hard_rows(planes, goal, size, part) for part in parts))
    block = block.counted()
    margins, step = np.empty(len(block.codes)), SCORES_AT_ONCE // len(bias) + 1
    if not is_sparse(block.X):
        step = min(step, CELLS_AT_ONCE // weights.shape[1] + 1)
    reach, terms = np.abs(weights).sum(axis=1).max(), weights.shape[1] + 4
    for start in range(0, len(margins), step):
        part = slice(start, start + step)
        scores = _portable_scores(block.X if step >= len(margins) else block.X[part], weights, bias)
        margins[part] = functional_margins(scores, block.codes[part], goal)
    # No difference of two scores in this block is off by more than this.
    largest = Matrix(block.X).largest(1) if len(margins) else 0.0
    error = 2 * terms * (_FLOAT.eps * (reach * largest + np.abs(bias).max()) + _FLOAT.tiny)
    return replace(_kept(block, margins, size), are_all_right=margins.min(initial=np.inf) > error)


def _portable_scores(X: Any, weights: Array, bias: Array) -> Array:
    """Return scores with the same bits on every processor, so that rows rank the same there.

    The engine's scores are such only for sparse rows. It sums dense rows in the fastest order.
    """
    from rosenblatt.separability.algebra import products  # slow to import

    if is_sparse(X):
        return linear_scores(Matrix(X), weights, bias, 1)
    with np.errstate(all="ignore"):
        scores = products(X, weights, is_compiled=True) + bias
    if not np.isfinite(scores).all():
        raise overflow()
    return scores


def _kept(block: RowBlock, margins: Array, size: int) -> HardRows:
    keys = scattered(block.numbers)
    chosen = np.union1d(_least(margins, block.numbers, size), _least(keys, block.numbers, size))
    chosen = chosen[np.argsort(block.numbers[chosen])]
    return HardRows(block.select(chosen), margins[chosen], size)


def _least(keys: Array, numbers: Array, size: int) -> Array:
    """The places of the least keys. Ties go to the lower row number."""
    if len(keys) <= size:
        return np.arange(len(keys))
    near = np.flatnonzero(keys <= np.partition(keys, size)[size])
    return near[np.lexsort((numbers[near], keys[near]))[:size]]
