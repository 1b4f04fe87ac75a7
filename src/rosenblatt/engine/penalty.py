"""L2 decay and L1 truncation, in time proportional to a row's non-zeros.

L2 shrinks a common scale instead of each weight. L1 is the cumulative penalty of Tsuruoka, Tsujii
and Ananiadou (2009): a weight pays what it owes just before a row next uses it.

For a mean of the weights, each step counts by its scale. So where the lags of AveragedLearner use
the number of steps, they use the sum of the steps' scales here. The "deficit" is the number of
steps minus that sum.
"""

import math
from typing import Any, NamedTuple

from rosenblatt.engine.rows import Array, RowView, column
from rosenblatt.jit import compiled, inlined

# A scale below this is multiplied into the weights. A mean loses digits to a small scale.
MIN_SCALE, MIN_AVERAGED_SCALE = 1e-9, 1e-3


class Penalty(NamedTuple):
    decay: float  # what each step multiplies the weights by
    charge: float  # what each step adds to the L1 penalty owed
    paid: Array  # the L1 penalty that each weight has received, with its sign
    totals: Array  # the scale, the L1 penalty owed since the start and, for a mean, the deficit


@inlined
def _truncated(weight: float, paid: float, scale: float, owed: float) -> float:
    sign = math.copysign(1.0, weight)  # the processor could not predict a branch on the sign
    return sign * max(0.0, abs(weight) - max(0.0, owed + sign * paid) / scale) + 0.0


@inlined
def truncate(
    row: RowView, weights: Array, penalty: Penalty, scale: float, owed: float, lags: Any, now: float
) -> None:
    """Apply the L1 penalty to the weights that this row uses. `lags` is None without a mean."""
    values, columns = row
    for c in range(len(weights)):
        w, paid = weights[c], penalty.paid[c]
        for k in range(len(values)):
            j = column(columns, k)
            old = w[j]
            # Zeros are skipped, so that dense and sparse rows give the same bits.
            new = _truncated(old, paid[j], scale, owed) if values[k] != 0 else old
            w[j] = new
            paid[j] += scale * (new - old)
            if lags is not None:
                lags[c, j] += now * (new - old)


@inlined
def fold_scale(
    weights: Array, scale: float, averaged: bool, lags: Array, lag_factor: float
) -> None:
    """Multiply the scale into the weights, and adjust the lags so that the mean stays the same."""
    for c in range(len(weights)):
        for j in range(weights.shape[1]):
            if averaged:
                lags[c, j] += lag_factor * weights[c, j]
            weights[c, j] *= scale


@compiled
def settle(weights: Array, penalty: Penalty, out: Array) -> None:
    """Write to `out` the weights with the scale and all the owed L1 penalty applied."""
    scale, owed = penalty.totals[0], penalty.totals[1]
    for c in range(len(weights)):
        for j in range(weights.shape[1]):
            weight = weights[c, j]
            if penalty.charge > 0:
                weight = _truncated(weight, penalty.paid[c, j], scale, owed)
            out[c, j] = weight * scale
