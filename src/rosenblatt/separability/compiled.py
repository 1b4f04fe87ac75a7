"""The loops of `loops.py`, compiled for floats. Importing this imports Numba.

A sum has eight lanes on every processor, which are added in a fixed order, and no product is
fused with a sum. So the bits of a result are the same everywhere.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from rosenblatt.jit import compiled, inlined
from rosenblatt.separability import loops
from rosenblatt.separability.loops import Array

LANES = 8
_DOUBLE = ir.DoubleType()
_VECTOR = ir.VectorType(_DOUBLE, LANES)
_intrinsic: Any = intrinsic  # its first argument is not passed, which mypy cannot follow


def _for_each(
    context: Any, builder: Any, arrays: list[tuple[Any, Any]], n: Any, body: Callable[..., None]
) -> None:
    """Emit loops over n entries of the (type, value) arrays: by vectors, and then one by one.

    `body` gets the type of a step and a pointer into each array.
    """
    starts = [context.make_array(kind)(context, builder, array).data for kind, array in arrays]
    middle = builder.and_(n, n.type(-LANES))
    for kind, start, stop, step in ((_VECTOR, n.type(0), middle, LANES), (_DOUBLE, middle, n, 1)):
        with cgutils.for_range_slice(builder, start, stop, n.type(step)) as (place, _):
            pointers = (builder.gep(data, [place]) for data in starts)
            body(kind, *(builder.bitcast(pointer, kind.as_pointer()) for pointer in pointers))
            last_block = builder.block
        _keep_as_written(builder.module, last_block.terminator)


def _keep_as_written(module: Any, jump_back: Any) -> None:
    """Tell LLVM not to unroll or vectorise a loop. That would only lengthen the compilation."""
    hint = module.add_metadata(["llvm.loop.disable_nonforced"])
    loop = ir.MDValue(module, [], str(len(module.metadata)))
    loop.operands = (loop, hint)  # LLVM identifies a loop by a node that refers to itself
    jump_back.set_metadata("llvm.loop", loop)


@_intrinsic
def dot(_: Any, a: Any, b: Any, n: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = {kind: cgutils.alloca_once_value(builder, kind(None)) for kind in (_VECTOR, _DOUBLE)}

        def add_product(kind: Any, *pointers: Any) -> None:
            product = builder.fmul(*(builder.load(pointer, align=1) for pointer in pointers))
            builder.store(builder.fadd(builder.load(sums[kind]), product), sums[kind])

        _for_each(context, builder, [(a, args[0]), (b, args[1])], args[2], add_product)
        lanes = builder.load(sums[_VECTOR])
        for half in (4, 2, 1):
            order = ir.VectorType(cgutils.int32_t, LANES)([lane ^ half for lane in range(LANES)])
            lanes = builder.fadd(lanes, builder.shuffle_vector(lanes, lanes, order))
        total = builder.extract_element(lanes, cgutils.int32_t(0))
        return builder.fadd(total, builder.load(sums[_DOUBLE]))

    return types.float64(a, b, types.intp), generate


@_intrinsic
def combine(_: Any, out: Any, p: Any, a: Any, q: Any, b: Any, n: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def scaled(kind: Any, factor: Any, pointer: Any) -> Any:
            if kind is _VECTOR:
                first = builder.insert_element(_VECTOR(None), factor, cgutils.int32_t(0))
                order = ir.VectorType(cgutils.int32_t, LANES)(None)
                factor = builder.shuffle_vector(first, first, order)
            return builder.fmul(factor, builder.load(pointer, align=1))

        def store_sum(kind: Any, target: Any, left: Any, right: Any) -> None:
            total = builder.fadd(scaled(kind, args[1], left), scaled(kind, args[3], right))
            builder.store(total, target, align=1)

        arrays = [(out, args[0]), (a, args[2]), (b, args[4])]
        _for_each(context, builder, arrays, args[5], store_sum)

    return types.none(out, types.float64, a, types.float64, b, types.intp), generate


@inlined
def score(matrix: Array, rows: Array, n_rows: int, vector: Array, out: Array) -> None:
    for i in range(n_rows):
        out[i] = dot(matrix[rows[i]], vector, matrix.shape[1])


@inlined
def orthogonalise(basis: Array, lengths: Array, k: int, d: int) -> None:
    row = basis[k]
    for i in range(k):  # modified Gram-Schmidt, which reads each row from memory only once
        combine(row, 1.0, row, -dot(basis[i], row, d) / lengths[i], basis[i], d + k)


@compiled
def multiply(rows: Array, vectors: Array, out: Array) -> None:
    for i in range(rows.shape[0]):
        for j in range(vectors.shape[0]):
            out[i, j] = dot(rows[i], vectors[j], rows.shape[1])


@compiled
def expand(
    points: Array, centre: Array, scale: Array, one: float, signs: Array, out: Array
) -> None:
    for i in range(signs.shape[0]):
        for rival in range(signs.shape[1]):
            sign, row = signs[i, rival], out[i, rival]
            row[len(row) - 1] = sign * one  # without a bias, the loop overwrites this
            for j in range(len(centre)):
                row[j] = sign * ((points[i, j] - centre[j]) / scale[j])


def _on_our_primitives(function: Any) -> Any:
    """Return a copy of a function of `loops` that uses this module's names where it has them."""
    return FunctionType(function.__code__, vars(loops) | globals())


drop = inlined(_on_our_primitives(loops.drop))
satisfy = compiled(_on_our_primitives(loops.satisfy))
exchange = compiled(_on_our_primitives(loops.exchange))
