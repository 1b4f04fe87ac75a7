"""L2 decay and L1 truncation, in time proportional to a row's non-zeros.

L2 shrinks a common scale instead of each weight. L1 is the cumulative penalty of Tsuruoka, Tsujii
and Ananiadou (2009): a weight pays what it owes just before a row next uses it.
"""

import math
from typing import NamedTuple

from rosenblatt.engine.rows import Array, Row, column
from rosenblatt.jit import compiled, inlined

SMALLEST_SCALE = 1e-9


class Penalty(NamedTuple):
    decay: float  # what each step multiplies the weights by
    charge: float  # what each step adds to the L1 penalty owed
    paid: Array  # the L1 penalty that each weight has received, with its sign
    totals: Array  # the common scale, and the L1 penalty owed since the start


@inlined
def _truncated(weight: float, paid: float, scale: float, owed: float) -> float:
    sign = math.copysign(1.0, weight)  # a branch on it would be a coin toss
    return sign * max(0.0, abs(weight) - max(0.0, owed + sign * paid) / scale) + 0.0


@inlined
def truncate(row: Row, weights: Array, penalty: Penalty, scale: float, owed: float) -> None:
    """Bring up to date the weights that this row uses."""
    values, columns = row
    for c in range(len(weights)):
        w, paid = weights[c], penalty.paid[c]
        for k in range(len(values)):
            j = column(columns, k)
            old = w[j]
            # Zeros are passed over so that dense and sparse rows round alike.
            new = _truncated(old, paid[j], scale, owed) if values[k] != 0 else old
            w[j] = new
            paid[j] += scale * (new - old)


@inlined
def shrink(weights: Array, penalty: Penalty, scale: float) -> float:
    """Decay all weights by one step, and return their new scale."""
    scale *= penalty.decay
    if scale >= SMALLEST_SCALE:
        return scale
    for c in range(len(weights)):
        for j in range(weights.shape[1]):
            weights[c, j] *= scale
    return 1.0


@compiled
def settle(weights: Array, penalty: Penalty, out: Array) -> None:
    """Write the weights as they stand with every penalty paid."""
    scale, owed = penalty.totals[0], penalty.totals[1]
    for c in range(len(weights)):
        for j in range(weights.shape[1]):
            weight = weights[c, j]
            if penalty.charge > 0:
                weight = _truncated(weight, penalty.paid[c, j], scale, owed)
            out[c, j] = weight * scale
