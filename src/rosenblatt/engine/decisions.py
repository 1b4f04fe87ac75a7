"""From a row to its scores, and from scores to a decision that rounding cannot change.

Scores are first summed in whichever order is fastest. Two orders differ by at most the `slack`,
so a decision that is clear by more than that is also the plain sum's. Others are summed again.
"""

from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine.rows import (
    Array,
    Row,
    plain_dot,
    plain_dots,
    prefetch_sparse,
    quick_dot,
)
from rosenblatt.engine.simd import LANES, assume
from rosenblatt.jit import inlined

EPSILON = float(np.finfo(np.float64).eps)
UNDERFLOW = 1e-300


class Goal(NamedTuple):
    """What the scores of a row must do for it to count as right."""

    joint: bool  # beat every other class; if not, have the right sign for each weight vector
    first_class: int  # the class of weight vector 0: with two classes, the positive one
    negative_margin: float
    positive_margin: float


@inlined
def sized(scores: Array, several: Any) -> Array:
    """`several` is None for one weight vector. The length is then a constant, so loops go."""
    if several is None:
        assume(len(scores) == 1)
    return scores


@inlined
def slack(columns: Any, width: int, magnitude: float) -> float:
    """A bound on what the order of summing does to a difference of two scores.

    `magnitude` is at least the sum of |w_j x_j| and |b|. Any order errs by at most about
    width * EPSILON / 2 of that (Higham, Accuracy and Stability of Numerical Algorithms, 3.1).
    """
    if columns is not None or width < LANES:
        return -1.0  # such a row is always summed plainly
    return (4.0 * magnitude) * ((width + 2) * EPSILON) + UNDERFLOW


@inlined
def score_quickly(
    row: Row, weights: Array, bias: Array, scale: float, scores: Array, upcoming: Row
) -> None:
    """Sum in whichever order is fastest, and ask memory for the `upcoming` row."""
    _score_quickly(row[0], row[1], weights, bias, scale, scores, upcoming)


@inlined
def _score_quickly(
    values: Array, columns: Any, weights: Array, bias: Array, scale: float, scores: Array,
    upcoming: Row,
) -> None:  # fmt: skip
    if columns is None:
        for c in range(len(scores)):
            scores[c] = quick_dot(values, weights[c], upcoming[0]) * scale + bias[c]
    else:  # a sparse row's own sum gains nothing from SIMD
        prefetch_sparse(*upcoming)
        score_plainly((values, columns), weights, bias, scale, scores)


@inlined
def add_bias(dots: Array, bias: Array, scores: Array) -> None:
    for c in range(len(scores)):
        scores[c] = dots[c] + bias[c]


@inlined
def score_plainly(row: Row, weights: Array, bias: Array, scale: float, scores: Array) -> None:
    if len(scores) == 1:
        scores[0] = plain_dot(row, weights[0])
    else:
        plain_dots(row, weights, scores)
    for c in range(len(scores)):
        scores[c] = scores[c] * scale + bias[c]


@inlined
def all_finite(scores: Array) -> bool:
    finite = True
    for c in range(len(scores)):
        finite &= abs(scores[c]) < np.inf
    return finite


@inlined
def sign_for(goal: Goal, label: int, vector: int) -> float:
    return 2.0 * (label == goal.first_class + vector) - 1.0


@inlined
def excess(goal: Goal, sign: float, score: float) -> float:
    """By how much y·score passes its margin."""
    return sign * score - (goal.positive_margin if sign > 0 else goal.negative_margin)


@inlined
def judge(goal: Goal, label: int, scores: Array) -> tuple[float, float, int]:
    """The row's lead, how clear the decision is, and its best rival class (joint only).

    The row is a mistake if its lead is not above zero.
    """
    if len(scores) > 1 and goal.joint:
        rival, best, second = 0, -np.inf, -np.inf
        for c in range(len(scores)):
            score = -np.inf if c == label else scores[c]
            second = max(second, min(best, score))
            rival = c if score > best else rival
            best = max(best, score)
        lead = excess(goal, 1.0, scores[label] - best)
        return lead, lead if lead > 0 else min(-lead, best - second), rival
    lead = excess(goal, sign_for(goal, label, 0), scores[0])
    clearness = abs(lead)
    for c in range(1, len(scores)):
        own = excess(goal, sign_for(goal, label, c), scores[c])
        lead, clearness = min(lead, own), min(clearness, abs(own))
    return lead, clearness, 0


@inlined
def winner(scores: Array) -> tuple[int, float]:
    """The predicted class, and how clear that is. A score of 0 predicts the positive class."""
    if len(scores) == 1:
        return int(scores[0] >= 0), abs(scores[0])
    _, _, best = judge(Goal(True, 0, 0.0, 0.0), -1, scores)
    return best, judge(Goal(True, 0, 0.0, 0.0), best, scores)[0]


@inlined
def settled_winner(row: Row, weights: Array, bias: Array, magnitude: float, scores: Array) -> int:
    """The class that the plain sums predict. Quick `scores` that cannot tell are redone."""
    best, clearness = winner(scores)
    if clearness > slack(row[1], len(row[0]), magnitude):
        return best
    score_plainly(row, weights, bias, 1.0, scores)
    return winner(scores)[0]


@inlined
def largest_weight(columns: Any, weights: Array, bias: Array, scale: float) -> float:
    """A bound on |w_j| and |b| for `slack`, which needs none for sparse rows."""
    largest = 0.0
    if columns is None:
        for c in range(len(bias)):
            for j in range(weights.shape[1]):
                largest = max(largest, abs(weights[c, j]) * scale)
            largest = max(largest, abs(bias[c]))
    return largest
