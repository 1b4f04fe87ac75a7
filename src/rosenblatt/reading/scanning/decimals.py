"""Decimal text to the nearest float, in compiled code.

Digits that fit in 53 bits, times a power of ten that a float holds exactly, need one rounding
(Clinger, 1990). Longer ones are multiplied by the power's leading 64 bits, as in Lemire (2021),
and that decides the rounding unless the product is next to a tie. Ties, subnormal numbers and
anything that is not a plain decimal are left to Python.
"""

from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import int64, types, uint64
from numba.extending import intrinsic

from rosenblatt.jit import inlined
from rosenblatt.reading.gathering import Array

Powers = tuple[Array, Array, Array]

_LEAST_POWER, _GREATEST_POWER = -330, 308
_ZERO, _POINT, _PLUS, _MINUS, _LOWER_E = b"0.+-e"
_ROOM_FOR_A_DIGIT = np.uint64(10**18)
_ROOM_FOR_EIGHT = np.uint64(10**11)


@cache
def powers_of_ten() -> Powers:
    """Return the powers that are exact floats, and m and e for each power written as m·2^e.

    m is rounded down to 64 bits.
    """
    leading, exponents = [], []
    for power in range(_LEAST_POWER, _GREATEST_POWER + 1):
        scaled = (10 ** max(power, 0) << 1200) // 10 ** max(-power, 0)
        excess = scaled.bit_length() - 64
        leading.append(scaled >> excess)
        exponents.append(excess - 1200)
    exact = np.array([float(10**power) for power in range(23)])
    return exact, np.array(leading, np.uint64), np.array(exponents, np.int64)


@intrinsic
def _high_product(typing: Any, a: Any, b: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(value, wide) for value in values))
        return builder.trunc(builder.lshr(product, wide(64)), ir.IntType(64))

    return types.uint64(types.uint64, types.uint64), build


@intrinsic
def _leading_zeros(typing: Any, a: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctlz(values[0], ir.IntType(1)(0))

    return types.int64(types.uint64), build


@intrinsic
def _eight_bytes(typing: Any, text: Any, at: Any) -> Any:
    """Load 8 bytes as one integer. All processors that Numba runs on are little-endian."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(text)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(64).as_pointer())
        return builder.load(address, align=1)

    return types.uint64(text, types.int64), build


@inlined
def leading_digits(text: Array, at: int) -> tuple[int, int]:
    """Return the value and the count of up to 8 digits. Near the end of the text, read none."""
    if at + 8 > len(text):
        return 0, 0
    eight = _eight_bytes(text, at) ^ uint64(0x3030303030303030)  # type: ignore[call-arg]
    above_nine = (eight | (eight + uint64(0x7676767676767676))) & uint64(0x8080808080808080)
    before_first = ~above_nine & (above_nine - uint64(1))
    count = (64 - _leading_zeros(before_first)) >> 3
    # Drop the other bytes. Then join the digits into groups of 2, of 4 and of 8.
    shift = uint64(32 - 4 * count)
    eight = eight << shift << shift
    eight = (eight * uint64(10) + (eight >> uint64(8))) & uint64(0x00FF00FF00FF00FF)
    eight = (eight * uint64(100) + (eight >> uint64(16))) & uint64(0x0000FFFF0000FFFF)
    return int64((eight * uint64(10000) + (eight >> uint64(32))) & uint64(0xFFFFFFFF)), count


@inlined
def byte_at(text: Array, place: int) -> int:
    return int64(text[uint64(place)])


@inlined
def digit_at(text: Array, place: int) -> int:
    return byte_at(text, place) - _ZERO


@inlined
def is_digit_at(text: Array, place: int) -> bool:
    return uint64(digit_at(text, place)) <= uint64(9)


@inlined
def parse_decimal(text: Array, at: int, mark: int, powers: Powers) -> tuple[float, int]:
    """Return the number at `at`, or NaN, and its end. The text must end with a line feed."""
    sign = byte_at(text, at)
    at += (sign == _MINUS) | (sign == _PLUS)
    digits, power, start, is_cut = uint64(0), 0, at, False
    while is_digit_at(text, at):
        if digits < _ROOM_FOR_A_DIGIT:
            digits = digits * uint64(10) + uint64(digit_at(text, at))
        else:
            power, is_cut = power + 1, True
        at += 1
    if byte_at(text, at) == mark:
        at, start = at + 1, start + 1
        if mark != _POINT and not is_digit_at(text, at):
            return np.nan, at
        for _ in range(2):
            if digits < _ROOM_FOR_EIGHT:
                more, count = leading_digits(text, at)
                digits = digits * uint64(int64(powers[0][uint64(count)])) + uint64(more)
                at, power = at + count, power - count
                if count < 8:
                    break
        while is_digit_at(text, at):
            if digits < _ROOM_FOR_A_DIGIT:
                digits, power = digits * uint64(10) + uint64(digit_at(text, at)), power - 1
            else:
                is_cut = True
            at += 1
    if at == start:
        return np.nan, at
    if byte_at(text, at) | 32 == _LOWER_E:
        direction = byte_at(text, at + 1)
        start = at = at + 1 + ((direction == _MINUS) | (direction == _PLUS))
        exponent = 0
        while at - start < 4 and is_digit_at(text, at):
            exponent, at = exponent * 10 + digit_at(text, at), at + 1
        if at == start:
            return np.nan, at
        power += -exponent if direction == _MINUS else exponent
    value = _nearest_float(digits, power, is_cut, powers)
    return value * (1 - 2 * (sign == _MINUS)), at


@inlined
def _nearest_float(digits: int, power: int, is_cut: bool, powers: Powers) -> float:
    exact, leading, exponents = powers
    if digits <= uint64(1 << 53) and -22 <= power <= 22:
        whole = float(int64(digits))
        return whole / exact[uint64(-power)] if power < 0 else whole * exact[uint64(power)]
    if digits == uint64(0) or not _LEAST_POWER <= power <= _GREATEST_POWER:
        return np.nan
    shift: int = _leading_zeros(digits)  # type: ignore[call-arg]
    row = uint64(power - _LEAST_POWER)
    product = _high_product(digits << uint64(shift), leading[row])
    # The true product is less than 2 above this one, and 2^shift <= 16 more if digits were cut.
    slack = uint64(18 if is_cut else 2)
    spare = uint64(10) + (product >> uint64(63))  # the bits below the 53 that are kept
    half = uint64(1) << (spare - uint64(1))
    rest = product & (half + half - uint64(1))
    biased = exponents[row] + 64 - shift + int64(spare) + 1075
    if (rest <= half and rest + slack > half) or not 1 <= biased <= 2045:
        return np.nan
    # The leading bit adds one to the exponent's field, and so does a carry out of the rounding.
    bits = (uint64(biased - 1) << uint64(52)) + (product >> spare) + uint64(rest > half)
    return np.uint64(bits).view(np.float64)
