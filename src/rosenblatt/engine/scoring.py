"""Scores of a linear model on many rows."""

from typing import Any

import numpy as np

from rosenblatt.engine.blocks import BLOCK_ROWS, fill_block, new_block
from rosenblatt.engine.decisions import (
    Goal,
    add_bias,
    all_finite,
    judge,
    largest_weight,
    score_quickly,
    settled_winner,
    sized,
)
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array, Rows, row_at, rows_ahead, squared_norm
from rosenblatt.engine.threads import in_parts
from rosenblatt.errors import InputError
from rosenblatt.jit import compiled


def overflow() -> InputError:
    return InputError(
        "Floating-point overflow: the scores or weights are too large to hold. "
        "Scale the features down, or lower the learning rate."
    )


def linear_scores(matrix: Matrix, weights: Array, bias: Array, n_jobs: int | None = None) -> Array:
    """w·x + b for each row and weight vector. Signs and winners are those of the plain sums."""
    matrix.require_shape(weights, bias)
    scores = np.empty((matrix.n_rows, len(bias)))
    several = True if len(bias) > 1 else None

    def fill(start: int, stop: int) -> bool:
        block = new_block(matrix.dense, len(bias))
        return _fill_scores(matrix.rows, start, stop, weights, bias, several, block, scores)

    if not all(in_parts(fill, matrix.n_rows, len(bias) * matrix.row_length, n_jobs)):
        matrix.refuse_non_finite()
        raise overflow()
    return scores


def winners(scores: Array) -> Array:
    """The predicted class of each row: positive at a score of 0, the first of tied classes."""
    return (scores[:, 0] >= 0).view(np.uint8) if scores.shape[1] == 1 else scores.argmax(axis=1)


def leads(scores: Array, codes: Array, goal: Goal) -> Array:
    """By how much each row's scores pass the goal; a mistake has 0 or less."""
    out = np.empty(len(codes))
    _fill_leads(scores, codes, goal, out)
    return out


@compiled
def _fill_leads(scores: Array, codes: Array, goal: Goal, out: Array) -> None:
    for i in range(len(out)):
        out[i] = judge(goal, codes[i], scores[i])[0]


@compiled
def _fill_scores(
    rows: Rows,
    start: int,
    stop: int,
    weights: Array,
    bias: Array,
    several: Any,
    block: Any,
    out: Array,
) -> bool:
    if start == stop:
        return True
    reach = largest_weight(row_at(rows, start)[1], weights, bias, 1.0)
    finite, ahead = True, rows_ahead(rows)
    for i in range(start, stop):
        row, scores = row_at(rows, i), sized(out[i], several)
        if block is None:
            score_quickly(row, weights, bias, 1.0, scores, row_at(rows, min(i + ahead, stop - 1)))
        else:
            place = (i - start) % BLOCK_ROWS
            if place == 0:
                fill_block(rows, None, i, weights, block)
            add_bias(block[place], bias, scores)
        # Generous, but needs no root: the sum of |x_j| is at most (count + |x|^2) / 2.
        magnitude = reach * (len(row[0]) + squared_norm(row[0]) + 1.0)
        settled_winner(row, weights, bias, magnitude, scores)
        finite &= all_finite(scores)
    return finite
