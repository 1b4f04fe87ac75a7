"""Row primitives, written once for dense and CSR data.

Compiled code takes a matrix as `rows`: a C-ordered array, or the tuple (data, indices, indptr).
A `RowView` is the pair (values, columns), where `columns` is None for a dense row. Numba removes
the unused branch of `columns is None` only if `columns` is an argument, so some helpers unpack
the pair and call a second function.
"""

from typing import Any

import numpy as np
from numba.core import types
from numba.extending import overload

from rosenblatt.engine import simd
from rosenblatt.engine.simd import LANES, load, multiply_add, prefetch
from rosenblatt.jit import INLINE_OPTIONS, inlined, inlined_sum

Array = np.ndarray[Any, Any]
Rows = Array | tuple[Array, Array, Array]
RowView = tuple[Array, Any]

BYTES_AHEAD, MAX_ROWS_AHEAD = 8192, 32  # a prefetched row arrives in time, and stays in the cache
CACHED_WEIGHTS = 1 << 17


def row_at(rows: Rows, i: int) -> RowView:
    """Return row `i`. Only compiled code calls this, and gets one of the two forms below."""
    raise TypeError("row_at is for compiled code")


@overload(row_at, jit_options=INLINE_OPTIONS, strict=False)
def _row_at(rows: Any, i: Any) -> Any:
    def dense(rows: Any, i: int) -> RowView:
        return rows[np.uintp(i)], None

    def sparse(rows: Any, i: int) -> RowView:
        data, indices, indptr = rows
        start, stop = indptr[np.uintp(i)], indptr[np.uintp(i + 1)]
        # Matrix has checked all this, so the slices need not.
        simd.assume((np.intp(start) >= 0) & (np.intp(start) <= np.intp(stop)))
        simd.assume((np.intp(stop) <= len(data)) & (np.intp(stop) <= len(indices)))
        return data[start:stop], indices[start:stop]

    return dense if isinstance(rows, types.Array) else sparse


@inlined
def column(columns: Any, k: int) -> Any:
    """Return the column of a row's k-th value. It is unsigned, so Numba adds no sign test."""
    if columns is None:
        return np.uintp(k)
    return np.uintp(columns[np.uintp(k)])


@inlined
def plain_dot(row: RowView, w: Array) -> float:
    """The sum that defines a score: left to right, in float64, with no fused multiply-add."""
    values, columns = row
    dot = 0.0
    for k in range(len(values)):
        dot += w[column(columns, k)] * values[k]
    return dot


@inlined
def plain_dots(row: RowView, weights: Array, dots: Array) -> None:
    """The same sums for several vectors side by side; fastest if `weights` is in Fortran order."""
    values, columns = row
    for c in range(len(dots)):
        dots[c] = 0.0
    for k in range(len(values)):
        j, value = column(columns, k), values[k]
        for c in range(len(dots)):
            dots[c] += weights[c, j] * value


@inlined
def quick_dot(values: Array, w: Array, upcoming: Array) -> float:
    """Return a dense row's dot product in SIMD order, and prefetch the `upcoming` row."""
    count, k, dot = len(values), 0, 0.0
    if count >= LANES:
        first = second = simd.zeros()
        while k + 2 * LANES <= count:
            prefetch(upcoming, k)
            prefetch(upcoming, k + LANES)
            first = multiply_add(load(values, k), load(w, k), first)
            second = multiply_add(load(values, k + LANES), load(w, k + LANES), second)
            k += 2 * LANES
        if count & LANES:
            prefetch(upcoming, k)
            first = multiply_add(load(values, k), load(w, k), first)
            k += LANES
        dot = simd.total(first, second)
    prefetch(upcoming, min(k, count - 1))
    prefetch(upcoming, count - 1)
    return dot + rest_of_dot(values, w)


@inlined
def rest_of_dot(values: Array, w: Array) -> float:
    """Sum the last few products one by one. A masked load would wait for memory past the row."""
    start, dot = len(values) & -LANES, -0.0  # adding to -0.0 compiles to nothing
    for k in range(len(values) & (LANES - 1)):
        dot += w[np.uintp(start + k)] * values[np.uintp(start + k)]
    return dot


@inlined
def add_row(row: RowView, step: float, w: Array) -> None:
    _add_row(row[0], row[1], step, w)


@inlined
def _add_row(values: Array, columns: Any, step: float, w: Array) -> None:
    start, rest = 0, len(values)
    if columns is None:  # store whole vectors, which `quick_dot` can then load without a stall
        start, rest = len(values) & -LANES, len(values) & (LANES - 1)
        for k in range(0, start, LANES):
            simd.add_scaled(w, k, step, load(values, k))
    for k in range(rest):
        w[column(columns, start + k)] += step * values[np.uintp(start + k)]


@inlined_sum
def squared_norm(values: Array) -> float:
    square = 0.0
    for k in range(len(values)):
        square += np.float64(values[k]) * values[k]
    return square


@inlined
def rows_ahead(rows: Rows) -> int:
    """Return how many visits in advance a row should be prefetched."""
    values, columns = row_at(rows, 0)
    return _rows_ahead(values, columns)


@inlined
def _rows_ahead(values: Array, columns: Any) -> int:
    if columns is None:
        return min(BYTES_AHEAD // max(values.nbytes, 1) + 1, MAX_ROWS_AHEAD)
    return MAX_ROWS_AHEAD // 4


@inlined
def prefetch_sparse(values: Array, columns: Any) -> None:
    """Prefetch a sparse row. Do nothing for a dense row, which `quick_dot` prefetches."""
    if columns is not None:
        for k in range(0, len(values), 2 * LANES):
            prefetch(values, k)
            prefetch(values, min(k + LANES, len(values) - 1))
            prefetch(columns, k)
        prefetch(values, len(values) - 1)
        prefetch(columns, len(values) - 1)


@inlined
def prefetch_weights(row: RowView, weights: Array) -> None:
    """Prefetch the weights that a sparse row will use, if they are too many for the cache."""
    _prefetch_weights(row[1], weights)


@inlined
def _prefetch_weights(columns: Any, weights: Array) -> None:
    if columns is not None and weights.size > CACHED_WEIGHTS:
        step = weights.strides[1] // weights.itemsize
        for first in range(0, step, LANES):
            for k in range(len(columns)):
                prefetch(weights, np.intp(columns[k]) * step + first)
