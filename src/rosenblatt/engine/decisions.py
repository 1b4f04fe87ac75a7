"""The scores of a row, and decisions on them that rounding cannot change.

A score is defined by the plain sum, which adds the products from left to right. It is first
summed in a faster order. The two sums differ by at most `rounding_bound`. If the decision has a
"safety gap" larger than that, the plain sum would decide the same. If not, the plain sum is used.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.core import types
from numba.extending import overload

from rosenblatt.engine import rows
from rosenblatt.engine.rows import Array, RowView
from rosenblatt.engine.simd import LANES, assume
from rosenblatt.jit import INLINE_OPTIONS, inlined

EPSILON = float(np.finfo(np.float64).eps)
UNDERFLOW = 1e-300


class Goal(NamedTuple):
    """The condition that a row's scores must meet for the row to be right."""

    joint: bool  # True: its class must beat all others. False: each score needs the right sign.
    first_class: int  # the class of weight vector 0: with two classes, the positive one
    negative_margin: float
    positive_margin: float


@inlined
def sized(scores: Array, several: Any) -> Array:
    """Return `scores`. If `several` is None, tell the compiler that their length is 1."""
    if several is None:
        assume(len(scores) == 1)
    return scores


@inlined
def rounding_bound(columns: Any, n_features: int, magnitude: float) -> float:
    """Return how much the order of summing can change a difference of two scores.

    `magnitude` is at least the sum of |w_j x_j| and |b|. The error of any order is at most about
    n_features * EPSILON / 2 of that (Higham, Accuracy and Stability of Numerical Algorithms, 3.1).
    """
    if columns is not None or n_features < LANES:
        return -1.0  # sparse and short rows always get the plain sum
    return (4.0 * magnitude) * ((n_features + 2) * EPSILON) + UNDERFLOW


def score_quickly(
    row: RowView, weights: Array, bias: Array, scale: float, scores: Array, upcoming: RowView,
    soon: RowView,
) -> None:  # fmt: skip
    """Fill `scores`, summing in the fastest order.

    Meanwhile, prefetch the `upcoming` row, and the weights for a sparse row that comes `soon`.
    """
    raise TypeError("score_quickly is for compiled code")


@overload(score_quickly, jit_options=INLINE_OPTIONS, strict=False)
def _score_quickly(
    row: Any, weights: Any, bias: Any, scale: Any, scores: Any, upcoming: Any, soon: Any
) -> Any:
    def dense(
        row: Any, weights: Any, bias: Any, scale: Any, scores: Any, upcoming: Any, soon: Any
    ) -> None:
        for c in range(len(scores)):
            scores[c] = rows.quick_dot(row[0], weights[c], upcoming[0]) * scale + bias[c]

    def sparse(
        row: Any, weights: Any, bias: Any, scale: Any, scores: Any, upcoming: Any, soon: Any
    ) -> None:
        rows.prefetch_sparse(*upcoming)
        score_plainly(row, weights, bias, scale, scores, soon[1])  # No other order is faster.

    return dense if row[1] == types.none else sparse


@inlined
def add_bias(dots: Array, bias: Array, scores: Array) -> None:
    for c in range(len(scores)):
        scores[c] = dots[c] + bias[c]


@inlined
def score_plainly(
    row: RowView, weights: Array, bias: Array, scale: float, scores: Array, later: Any
) -> None:
    rows.plain_dots(row, weights, scores, later)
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
    """Return y·score minus the margin that the goal requires."""
    return sign * score - (goal.positive_margin if sign > 0 else goal.negative_margin)


@inlined
def _two_best(scores: Array, left_out: int) -> tuple[int, float, float]:
    """Return the first class with the best score, that score, and the second best score."""
    place, best, second = 0, -np.inf, -np.inf
    for c in range(len(scores)):
        score = -np.inf if c == left_out else scores[c]
        second = max(second, min(best, score))
        place = c if score > best else place
        best = max(best, score)
    return place, best, second


@inlined
def judge(goal: Goal, label: int, scores: Array) -> tuple[float, float, int]:
    """Return the row's functional margin, the safety gap, and the best rival class (joint only).

    In this layer a functional margin is y·score minus the required margin, so the row is a mistake
    unless it is above zero.
    """
    if len(scores) > 1 and goal.joint:
        rival, best, second = _two_best(scores, label)
        margin = excess(goal, 1.0, scores[label] - best)
        return margin, margin if margin > 0 else min(-margin, best - second), rival
    margin = excess(goal, sign_for(goal, label, 0), scores[0])
    safety_gap = abs(margin)
    for c in range(1, len(scores)):
        own = excess(goal, sign_for(goal, label, c), scores[c])
        margin, safety_gap = min(margin, own), min(safety_gap, abs(own))
    return margin, safety_gap, 0


@inlined
def winner(scores: Array) -> tuple[int, float]:
    """Return the predicted class and the safety gap. A score of 0 predicts the positive class."""
    if len(scores) == 1:
        return int(scores[0] >= 0), abs(scores[0])
    place, best, second = _two_best(scores, -1)
    return place, best - second


@inlined
def exact_winner(row: RowView, weights: Array, bias: Array, magnitude: float, scores: Array) -> int:
    """Return the class that the plain sums predict. Recompute `scores` if they are too close."""
    best, safety_gap = winner(scores)
    if safety_gap > rounding_bound(row[1], len(row[0]), magnitude):
        return best
    score_plainly(row, weights, bias, 1.0, scores, row[1])
    return winner(scores)[0]


@inlined
def largest_weight(columns: Any, weights: Array, bias: Array, scale: float) -> float:
    """Return the largest |w_j| or |b|, for `rounding_bound`. Sparse rows need none, and get 0."""
    largest = 0.0
    if columns is None:
        for c in range(len(bias)):
            for j in range(weights.shape[1]):
                largest = max(largest, abs(weights[c, j]) * scale)
            largest = max(largest, abs(bias[c]))
    return largest
