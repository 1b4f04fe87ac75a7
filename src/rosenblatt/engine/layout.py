"""How weights of shape (n_vectors, n_features) lie in memory.

A dense row reads whole vectors, so it needs C order. A sparse row reads a few columns of every
vector, and Fortran order puts those side by side.
"""

from typing import Literal

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.engine.simd import CACHE_LINE, LANES

Order = Literal["C", "F"]
COPIED_AT_ONCE = 2**15  # A change of order is faster in parts that fit in the cache.


def order_of(weights: Array) -> Order:
    return "F" if weights.flags.fnc else "C"


def aligned_zeros(shape: tuple[int, ...], order: Order = "C") -> Array:
    """Return zeros that start on a cache line, so that SIMD loads cross fewer lines."""
    size = shape[0] * shape[1]
    room = np.zeros(size + LANES)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    return room[start : start + size].reshape(shape, order=order)


def aligned_copy(weights: Array, order: Order | None = None) -> Array:
    """Return a copy that starts on a cache line. By default it keeps the order."""
    copy = aligned_zeros(weights.shape, order or order_of(weights))
    step = COPIED_AT_ONCE // len(weights) + 1
    for start in range(0, weights.shape[1], step):
        copy[:, start : start + step] = weights[:, start : start + step]
    return copy


def in_order(weights: Array, order: Order) -> Array:
    """Return the weights in this order, and copy them only if they are not."""
    is_ready = weights.flags.c_contiguous if order == "C" else weights.flags.f_contiguous
    return weights if is_ready else aligned_copy(weights, order)
