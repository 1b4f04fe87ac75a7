"""Quick dot products of a few dense rows with many weight vectors.

Many weight vectors do not fit in the L1 cache, so each is loaded once for a block of rows. The
results go in an array of shape (BLOCK_ROWS, n_vectors), with a line for each row of the block.
"""

from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array, quick_dot, rest_of_dot
from rosenblatt.engine.simd import LANES, load, multiply_add, prefetch, total, zeros
from rosenblatt.jit import inlined

BLOCK_ROWS = 4
PANEL = 256  # columns at a time, so that this part of the rows stays in the L1 cache


def new_block(dense: bool, n_vectors: int) -> Array | None:
    """Return an empty block, or None for data on which blocks are no faster."""
    return np.empty((BLOCK_ROWS, n_vectors)) if dense and n_vectors > 1 else None


@inlined
def fill_block(X: Array, visits: Any, start: int, weights: Array, block: Array) -> None:
    """Compute the dot products of the rows from position `start` on, and prefetch the next block.

    `visits` is None if the rows are taken in their stored order.
    """
    x0, x1 = X[_visited(X, visits, start)], X[_visited(X, visits, start + 1)]
    x2, x3 = X[_visited(X, visits, start + 2)], X[_visited(X, visits, start + 3)]
    pairs = (len(weights) + 1) // 2
    whole = weights.shape[1] & -LANES
    for c in range(len(weights)):
        w = weights[c]
        block[0, c], block[1, c] = rest_of_dot(x0, w), rest_of_dot(x1, w)
        block[2, c], block[3, c] = rest_of_dot(x2, w), rest_of_dot(x3, w)
    for left in range(0, whole, PANEL):
        for pair in range(pairs):
            c, d = 2 * pair, min(2 * pair + 1, len(weights) - 1)
            u, v = weights[c], weights[d]
            # The prefetches are shared among the pairs, so that memory gets a steady load.
            first = min(pair, BLOCK_ROWS - 1)
            second = first + pairs if first + pairs < BLOCK_ROWS else first
            upcoming = X[_visited(X, visits, start + BLOCK_ROWS + first)]
            further = X[_visited(X, visits, start + BLOCK_ROWS + second)]
            s0 = s1 = s2 = s3 = (zeros(), zeros())
            for k in range(left, min(left + PANEL, whole), LANES):
                prefetch(upcoming, k)
                prefetch(further, k)
                both = load(u, k), load(v, k)
                s0, s1 = _added(s0, load(x0, k), both), _added(s1, load(x1, k), both)
                s2, s3 = _added(s2, load(x2, k), both), _added(s3, load(x3, k), both)
            _add_totals(block, c, s0[0], s1[0], s2[0], s3[0])
            if d != c:
                _add_totals(block, d, s0[1], s1[1], s2[1], s3[1])
    for place in range(BLOCK_ROWS):
        prefetch(X[_visited(X, visits, start + BLOCK_ROWS + place)], weights.shape[1] - 1)


@inlined
def refresh_block(X: Array, visits: Array, start: int, used: int, w: Array, dots: Array) -> None:
    """After `w` has changed, recompute its `dots` with the block's remaining rows."""
    for place in range(used, BLOCK_ROWS):
        x = X[_visited(X, visits, start + place)]
        dots[place] = quick_dot(x, w, x)


@inlined
def _visited(X: Array, visits: Any, position: int) -> Any:
    """Return the number of the row at this position. Past the end, return the last row's."""
    if visits is None:
        return np.uintp(min(position, len(X) - 1))
    return np.uintp(visits[np.uintp(min(position, len(visits) - 1))])


@inlined
def _added(sums: Any, x: Any, both: Any) -> Any:
    return multiply_add(x, both[0], sums[0]), multiply_add(x, both[1], sums[1])


@inlined
def _add_totals(block: Array, c: int, s0: Any, s1: Any, s2: Any, s3: Any) -> None:
    for place, sums in enumerate((s0, s1, s2, s3)):
        block[place, np.uintp(c)] += total(sums)
