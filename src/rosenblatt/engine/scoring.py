"""Scores of a linear model on many rows."""

from typing import Any

import numpy as np

from rosenblatt.engine import decisions
from rosenblatt.engine.blocks import BLOCK_ROWS, fill_block, new_block
from rosenblatt.engine.layout import in_order
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import (
    WEIGHTS_AHEAD,
    Array,
    Rows,
    add_row,
    plain_dot,
    prefetch_weights,
    row_at,
    rows_ahead,
    squared_norm,
)
from rosenblatt.engine.simd import LANES
from rosenblatt.engine.threads import in_parts
from rosenblatt.errors import InputError
from rosenblatt.jit import compiled
from rosenblatt.language import tr

SCORES_AT_ONCE = 2**20  # the most that a caller should hold, where it needs only a result
ROW_WORK = 10  # the fixed cost of a row, in multiply-adds
ROWS_BY_COLUMN = 1024
SHORT_ROWS_AHEAD = 8


def overflow() -> InputError:
    return InputError(
        tr(
            "Floating-point overflow: the scores or weights are too large to hold. Scale the "
            "features down, or lower the learning rate."
        )
    )


def linear_scores(matrix: Matrix, weights: Array, bias: Array, n_jobs: int | None = None) -> Array:
    """Return w·x + b for each row and vector. Signs and winners are those of the plain sums."""
    scores = np.empty((matrix.n_rows, len(bias)))
    _score(matrix, weights, bias, n_jobs, scores, np.empty(matrix.n_rows, np.intp))
    return scores


def linear_winners(matrix: Matrix, weights: Array, bias: Array, n_jobs: int | None = None) -> Array:
    """Return `winners(linear_scores(...))`, without storing the scores."""
    best = np.empty(matrix.n_rows, np.intp)
    _score(matrix, weights, bias, n_jobs, None, best)
    return best


def _score(
    matrix: Matrix,
    weights: Array,
    bias: Array,
    n_jobs: int | None,
    scores: Array | None,
    best: Array,
) -> None:
    matrix.require_shape(weights, bias)
    k, several = len(bias), True if len(bias) > 1 else None
    # For a few sparse rows, a change of order costs more than it saves.
    is_worth_it = len(matrix.values) > matrix.n_features or weights.flags.f_contiguous
    weights = in_order(weights, "F" if is_worth_it and not matrix.dense else "C")

    def fill(start: int, stop: int) -> bool:
        out = np.empty((1, k)) if scores is None else scores
        if matrix.by_column:
            sums = np.empty((k, min(stop - start, ROWS_BY_COLUMN)))
            return _fill_by_column(
                matrix.rows, start, stop, weights, bias, several, sums, out, best
            )
        block, is_short = new_block(matrix.dense, k), matrix.row_length <= LANES
        return _fill_by_row(
            matrix.rows, start, stop, weights, bias, several, block, is_short, out, best
        )

    if not all(in_parts(fill, matrix.n_rows, k * matrix.row_length + ROW_WORK, n_jobs)):
        matrix.refuse_non_finite()
        raise overflow()


def winners(scores: Array) -> Array:
    """Return each row's predicted class. A score of 0 is positive, and a tie goes to the first."""
    return (scores[:, 0] >= 0).view(np.uint8) if scores.shape[1] == 1 else scores.argmax(axis=1)


def functional_margins(scores: Array, codes: Array, goal: decisions.Goal) -> Array:
    """Return each row's functional margin minus the required one. A mistake has 0 or less."""
    out = np.empty(len(codes))
    _fill_margins(scores, codes, goal, out)
    return out


@compiled
def _fill_margins(scores: Array, codes: Array, goal: decisions.Goal, out: Array) -> None:
    for i in range(len(out)):
        out[i] = decisions.judge(goal, codes[i], scores[i])[0]


@compiled
def _fill_by_row(
    rows: Rows, start: int, stop: int, weights: Array, bias: Array, several: Any, block: Any,
    is_short: bool, out: Array, best: Array,
) -> bool:  # fmt: skip
    """Score the rows, and return whether all is finite. `out` may have one line that is reused."""
    if start == stop:
        return True
    if several is None and is_short:  # Such a row gets the plain sum anyway, so keep it simple.
        finite, w, b = True, weights[0], bias[0]
        for i in range(start, stop):
            prefetch_weights(row_at(rows, min(i + SHORT_ROWS_AHEAD, stop - 1))[1], w)
            score = plain_dot(row_at(rows, i), w) + b
            out[np.uintp(min(i, len(out) - 1)), 0], best[np.uintp(i)] = score, score >= 0
            finite &= abs(score) < np.inf
        return finite
    max_weight = decisions.largest_weight(row_at(rows, start)[1], weights, bias, 1.0)
    finite, ahead = True, rows_ahead(rows)
    for i in range(start, stop):
        row, scores = row_at(rows, i), decisions.sized(out[np.uintp(min(i, len(out) - 1))], several)
        if block is None:
            upcoming = row_at(rows, min(i + ahead, stop - 1))
            soon = row_at(rows, min(i + WEIGHTS_AHEAD, stop - 1))
            decisions.score_quickly(row, weights, bias, 1.0, scores, upcoming, soon)
        else:
            place = (i - start) % BLOCK_ROWS
            if place == 0:
                fill_block(rows, None, i, weights, block)
            decisions.add_bias(block[place], bias, scores)
        # A loose bound that needs no square root: the sum of |x_j| is at most (count + |x|^2) / 2.
        magnitude = max_weight * (len(row[0]) + squared_norm(row[0]) + 1.0)
        best[np.uintp(i)] = decisions.exact_winner(row, weights, bias, magnitude, scores)
        finite &= decisions.all_finite(scores)
    return finite


@compiled
def _fill_by_column(
    columns: Array, start: int, stop: int, weights: Array, bias: Array, several: Any, sums: Array,
    out: Array, best: Array,
) -> bool:  # fmt: skip
    """Do as `_fill_by_row` does, for data that is stored column by column."""
    finite = True
    for first in range(start, stop, ROWS_BY_COLUMN):
        last = min(first + ROWS_BY_COLUMN, stop)
        sums[:] = 0.0
        for j in range(len(columns)):
            for c in range(len(bias)):
                add_row((columns[j, first:last], None), weights[c, j], sums[c])
        for i in range(first, last):
            scores = decisions.sized(out[np.uintp(min(i, len(out) - 1))], several)
            decisions.add_bias(sums[:, np.uintp(i - first)], bias, scores)
            best[np.uintp(i)] = decisions.winner(scores)[0]
            finite &= decisions.all_finite(scores)
    return finite
