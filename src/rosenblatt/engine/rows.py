"""Row primitives, written once for dense and CSR data.

Compiled code takes a matrix as `rows`: a C-ordered array, or the tuple (data, indices, indptr).
A row is the pair (values, columns), where `columns` is None if it is dense.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

from rosenblatt.jit import INLINE_OPTIONS, inlined, inlined_sum

Array = np.ndarray[Any, Any]
Rows = Array | tuple[Array, Array, Array]
Row = tuple[Array, Any]

CACHE_LINE = 64
PREFETCHED_BYTES = 1024  # the processor follows a longer row by itself


def row_at(rows: Rows, i: int) -> Row:
    """Row `i`. Only compiled code calls this, and gets one of the two forms below."""
    raise TypeError("row_at is for compiled code")


@overload(row_at, jit_options=INLINE_OPTIONS, strict=False)
def _row_at(rows: Any, i: Any) -> Any:
    def dense(rows: Any, i: int) -> Row:
        return rows[np.uintp(i)], None

    def sparse(rows: Any, i: int) -> Row:
        data, indices, indptr = rows
        start, stop = indptr[np.uintp(i)], indptr[np.uintp(i + 1)]
        return data[start:stop], indices[start:stop]

    return dense if isinstance(rows, types.Array) else sparse


@inlined
def column(columns: Any, k: int) -> Any:
    """The column of a row's k-th value; unsigned, which spares the test for a negative index."""
    if columns is None:
        return np.uintp(k)
    return np.uintp(columns[k])


@inlined
def plain_dot(row: Row, w: Array) -> float:
    """The sum that defines a score: left to right, in float64, with no fused multiply-add."""
    values, columns = row
    total = 0.0
    for k in range(len(values)):
        total += w[column(columns, k)] * values[k]
    return total


@inlined_sum
def _reordered_dot(values: Array, w: Array) -> float:
    total = 0.0
    for k in range(len(values)):
        total += w[k] * values[k]
    return total


@inlined
def quick_dot(values: Array, columns: Any, w: Array) -> float:
    """The dot product in whichever order is fastest. A sparse row gains nothing from SIMD."""
    if columns is None:
        return _reordered_dot(values, w)
    return plain_dot((values, columns), w)


@inlined
def add_row(row: Row, step: float, w: Array) -> None:
    values, columns = row
    for k in range(len(values)):
        w[column(columns, k)] += step * values[k]


@inlined_sum
def squared_norm(values: Array) -> float:
    total = 0.0
    for k in range(len(values)):
        total += np.float64(values[k]) * values[k]
    return total


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for `array[index]` ahead of its use. An index out of range does no harm."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        offset = context.cast(builder, args[1], signature.args[1], types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])  # read, keep, data

    return types.none(array, index), generate


prefetch: Any = intrinsic(_prefetch)


@inlined
def prefetch_start(array: Any) -> None:
    if array is not None:
        stride = CACHE_LINE // array.itemsize
        count = min(len(array), PREFETCHED_BYTES // array.itemsize)
        for k in range(0, count, stride):
            prefetch(array, k)
        prefetch(array, count - 1)
