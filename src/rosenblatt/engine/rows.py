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

BYTES_AHEAD, MAX_ROWS_AHEAD = 16384, 64  # a prefetched row arrives in time, and stays in the cache
SPARSE_ROWS_AHEAD = 8
WEIGHTS_AHEAD = 2  # rows; the columns of a sparse row must have arrived before its weights can
CACHED_WEIGHTS = 1 << 18  # so few weights stay in the cache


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


def prefetch_extent(rows: Rows, i: int) -> None:
    """Prefetch where sparse row `i` starts, which `row_at` needs. Dense rows need nothing."""
    raise TypeError("prefetch_extent is for compiled code")


@overload(prefetch_extent, jit_options=INLINE_OPTIONS, strict=False)
def _prefetch_extent(rows: Any, i: Any) -> Any:
    if isinstance(rows, types.Array):
        return lambda rows, i: None
    return lambda rows, i: prefetch(rows[2], i)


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
def prefetch_weights(columns: Any, w: Array) -> None:
    """Prefetch the weights that a sparse row will use, if they are too many for the cache."""
    if columns is not None and len(w) > CACHED_WEIGHTS:
        for k in range(len(columns)):
            prefetch(w, columns[k])


def plain_dots(row: RowView, weights: Array, dots: Array, later: Any) -> None:
    """Compute `plain_dot` for every vector, and prefetch the weights of the `later` columns.

    Only sparse rows have such columns, and only they may have weights in Fortran order. Then each
    vector gets one SIMD lane, so its sum is still the plain one.
    """
    raise TypeError("plain_dots is for compiled code")


@overload(plain_dots, jit_options=INLINE_OPTIONS, strict=False)
def _plain_dots(row: Any, weights: Any, dots: Any, later: Any) -> Any:
    def one_by_one(row: RowView, weights: Array, dots: Array, later: Any) -> None:
        if len(dots) == 1:
            prefetch_weights(later, weights[0])
        for c in range(len(dots)):
            dots[c] = plain_dot(row, weights[c])

    def in_lanes(row: RowView, weights: Array, dots: Array, later: Any) -> None:
        values, columns = row
        n_vectors, count = len(dots), min(len(dots), LANES)
        # Three groups of lanes at a time. The last groups overlap, to end at the last vector.
        for start in range(0, n_vectors, 3 * LANES):
            last = n_vectors - count
            a, b, c = min(start, last), min(start + LANES, last), min(start + 2 * LANES, last)
            sums_a = sums_b = sums_c = simd.zeros()
            for k in range(len(values)):
                here, value = np.intp(columns[k]) * n_vectors, values[k]
                # Prefetches that are spread among the sums are faster than a burst of them.
                ahead = np.intp(later[k]) * n_vectors if k < len(later) else here
                prefetch(weights, ahead + a)
                prefetch(weights, ahead + c + LANES - 1)
                sums_a = simd.add_product(sums_a, simd.load_first(weights, here + a, count), value)
                if b > a:
                    prefetch(weights, ahead + b)
                    prefetch(weights, ahead + c)
                    sums_b = simd.add_product(sums_b, load(weights, here + b), value)
                    sums_c = simd.add_product(sums_c, load(weights, here + c), value)
            simd.store_first(dots, a, count, sums_a)
            if b > a:
                simd.store(dots, b, sums_b)
                simd.store(dots, c, sums_c)

    return in_lanes if weights.layout == "F" else one_by_one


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
            simd.store(w, k, simd.add_product(load(w, k), load(values, k), step))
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
    return SPARSE_ROWS_AHEAD


@inlined
def prefetch_sparse(values: Array, columns: Array) -> None:
    for k in range(0, len(values), 2 * LANES):
        prefetch(values, k)
        prefetch(values, min(k + LANES, len(values) - 1))
        prefetch(columns, k)
    prefetch(values, len(values) - 1)
    prefetch(columns, len(values) - 1)
