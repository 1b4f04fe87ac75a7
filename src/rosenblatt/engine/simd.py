"""Vectors of eight float64 for compiled code, and hints to the optimiser and the cache.

LLVM vectorises a loop only if it does nothing else, but our loops also prefetch a later row. So
they use these vectors, which LLVM splits into the vectors that the processor has.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model

LANES = 8
CACHE_LINE = 64
_DOUBLE = ir.DoubleType()
_IR_VECTOR = ir.VectorType(_DOUBLE, LANES)
_intrinsic: Any = intrinsic  # its first argument is not passed, which mypy cannot follow


class _Vector(types.Type):
    pass


_VECTOR = _Vector("rosenblatt vector")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _IR_VECTOR)


def _call(builder: Any, name: str, result: Any, *args: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, **options)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(
        context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]]
    )


def _repeated(builder: Any, number: Any) -> Any:
    vector = ir.Constant(ir.VectorType(number.type, LANES), None)
    for lane in range(LANES):
        vector = builder.insert_element(vector, number, cgutils.int32_t(lane))
    return vector


@_intrinsic
def zeros(_: Any) -> Any:
    return _VECTOR(), lambda *_: ir.Constant(_IR_VECTOR, None)


@_intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """`array[start : start + LANES]`, as float64."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        kind = ir.VectorType(context.get_data_type(array.dtype), LANES)
        address = builder.bitcast(_address(context, builder, *call), kind.as_pointer())
        widen = builder.fpext
        if isinstance(array.dtype, types.Integer):
            widen = builder.sitofp if array.dtype in types.signed_domain else builder.uitofp
        values = builder.load(address, align=1)
        return values if kind == _IR_VECTOR else widen(values, _IR_VECTOR)

    return _VECTOR(array, types.intp), generate


@_intrinsic
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """`array[start : start + LANES] = vector`, for an array of float64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, _IR_VECTOR.as_pointer()), align=1)

    return types.none(array, types.intp, vector), generate


def _first_lanes(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    """For the arguments (array, start, count), return the vector's address and a mask of lanes."""
    address = builder.bitcast(_address(context, builder, signature, args), _IR_VECTOR.as_pointer())
    numbers = ir.VectorType(args[2].type, LANES)(list(range(LANES)))
    return address, builder.icmp_signed("<", numbers, _repeated(builder, args[2]))


@_intrinsic
def load_first(_: Any, array: Any, start: Any, count: Any) -> Any:
    """As `load` for float64, but it reads at most `count` numbers. The other lanes are 0."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, mask = _first_lanes(context, builder, signature, args)
        name, alignment = f"llvm.masked.load.v{LANES}f64.p0", cgutils.int32_t(1)
        return _call(builder, name, _IR_VECTOR, address, alignment, mask, _IR_VECTOR(None))

    return _VECTOR(array, types.intp, types.intp), generate


@_intrinsic
def store_first(_: Any, array: Any, start: Any, count: Any, vector: Any) -> Any:
    """As `store`, but it writes at most `count` numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address, mask = _first_lanes(context, builder, signature, args)
        name, alignment = f"llvm.masked.store.v{LANES}f64.p0", cgutils.int32_t(1)
        _call(builder, name, ir.VoidType(), args[3], address, alignment, mask)

    return types.none(array, types.intp, types.intp, vector), generate


@_intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _VECTOR(types.float64), lambda _, builder, __, args: _repeated(builder, args[0])


@_intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    return _VECTOR(a, b), lambda _, builder, __, args: builder.fadd(*args)


@_intrinsic
def add_product(_: Any, sums: Any, vector: Any, number: Any) -> Any:
    """`sums + vector * number`, rounding the product as plain code does."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(args[0], builder.fmul(args[1], _repeated(builder, args[2])))

    return _VECTOR(sums, vector, types.float64), generate


@_intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *args), *args)

    return _VECTOR(a, b), generate


@_intrinsic
def if_at_least(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a >= b else otherwise`, in each lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">=", *args[:2]), *args[2:])

    return _VECTOR(a, b, then, otherwise), generate


@_intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f64", _IR_VECTOR, *args)

    return _VECTOR(a, b, c), generate


@_intrinsic
def total(_: Any, *vectors: Any) -> Any:
    """The sum of all the lanes, in any order."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = reduce(builder.fadd, cgutils.unpack_tuple(builder, args[0]))
        name = f"llvm.vector.reduce.fadd.v{LANES}f64"
        return _call(builder, name, _DOUBLE, _DOUBLE(-0.0), lanes, fastmath=["reassoc"])

    return types.float64(types.StarArgTuple.from_types(vectors)), generate


@_intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache. An index out of range does no harm."""

    def generate(context: Any, builder: Any, *call: Any) -> None:
        address = builder.bitcast(_address(context, builder, *call), cgutils.voidptr_t)
        to_read, to_keep, as_data = map(cgutils.int32_t, (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, to_read, to_keep, as_data)

    return types.none(array, types.intp), generate


@_intrinsic
def assume(_: Any, fact: Any) -> Any:
    """Tell the optimiser that a condition is always true."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.assume(args[0])

    return types.none(types.boolean), generate
