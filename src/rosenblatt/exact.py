"""Exact numbers: reading them, rounding them and writing them out."""

import math
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache, partial
from numbers import Rational

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr

Exact = int | Fraction
MAX_DIGITS = 1000  # in a numerator or a denominator
FEW_DIGITS, ALL_DIGITS = 8, 17  # significant digits of a float in a report
_power = cache(partial(pow, 10))
_ratios = np.frompyfunc(lambda value: value.as_integer_ratio(), 1, 2)


def as_typed(value: object, place: str = "", max_digits: int = MAX_DIGITS) -> Fraction:
    """Return the number that `value` prints as. So the text "0.1" and the float 0.1 are a tenth.

    `place` names the value in an error, such as "X[0, 1]".
    """
    number = None
    try:
        if isinstance(value, Rational | np.bool_):
            number = Fraction(int(value) if isinstance(value, np.generic) else value)
        elif "/" in (text := str(value)):
            number = Fraction(text)
        # 1e999999999 would take hours to write out.
        elif len(text) <= 3 * max_digits and abs((found := Decimal(text)).adjusted()) <= max_digits:
            number = Fraction(found)
    except (ValueError, ArithmeticError):
        raise InputError(
            tr(
                "{place} is {value!r}, which is not a finite number. Write it like 0.5.",
                place=place or tr("A value"),
                value=str(value)[:40],
            )
        ) from None
    if number is None or max(abs(number.numerator), number.denominator) >= _power(max_digits):
        raise InputError(
            tr(
                "{place} has more than {limit:,} digits, which is the limit for exact arithmetic. "
                "Round or rescale it.",
                place=place or tr("A number"),
                limit=max_digits,
            )
        )
    return number


def as_stored(value: object, place: str = "") -> Fraction:
    """Return a float as the binary number that it is, and anything else as `as_typed` does."""
    if isinstance(value, float | np.floating) and np.isfinite(value):
        return Fraction(*value.as_integer_ratio())
    return as_typed(value, place)


def shortest_decimals(floats: np.ndarray) -> np.ndarray:
    """Return `as_typed` of each finite float, quickly. Up to 15 digits, it is what was typed."""
    values, used = np.zeros(floats.shape, dtype=object), floats != 0
    values[used] = [Fraction(Decimal(repr(value))) for value in floats[used].tolist()]
    return values


def nearest_floats(values: np.ndarray) -> np.ndarray:
    """Round each number to a float, or to infinity if it is too large."""
    if values.dtype != object:
        return values
    return np.array([_nearest_float(value) for value in values.flat]).reshape(values.shape)


def _nearest_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return np.inf if value > 0 else -np.inf


def as_integers(values: np.ndarray) -> tuple[np.ndarray, int]:
    """Write floats or fractions as integers over one denominator."""
    if values.dtype == object:
        numerators, denominators = _ratios(values)
        common = math.lcm(*set(denominators.flat))
        return numerators * (common // denominators), common
    mantissas, exponents = np.frexp(values)
    lowest = min(int(exponents.min(initial=0)), 0)
    whole = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
    return whole << (exponents - lowest).astype(object), 1 << (53 - lowest)


def ratio(numerator: int, denominator: int) -> Exact:
    return Fraction(numerator, denominator) if numerator % denominator else numerator // denominator


def for_json(numerator: int, denominator: int) -> int | float:
    """Return the nearest float. A whole or very large number is an int, which cannot overflow."""
    whole, rest = divmod(numerator, denominator)
    return numerator / denominator if rest and abs(whole) < 2**53 else whole


def spell_float(value: float, digits: int = FEW_DIGITS) -> str:
    """Write a float with so many significant digits. A whole number is never shortened."""
    value = float(value) + 0.0
    if digits >= ALL_DIGITS or (value.is_integer() and abs(value) < 2**53):
        return repr(value).removesuffix(".0")
    return f"{value:.{digits}g}"


def spell(number: Exact) -> str:
    """Write out every digit of a decimal, or a fraction such as `1/3` if the digits never end."""
    numerator, denominator = number.numerator, number.denominator
    places = _decimal_places(denominator)
    if not places:
        return str(number)
    digits = str(abs(numerator) * 10**places // denominator).zfill(places + 1)
    return f"{'-' * (numerator < 0)}{digits[:-places]}.{digits[-places:]}"


@lru_cache(maxsize=1024)
def _decimal_places(denominator: int) -> int | None:
    return next((k for k in range(denominator.bit_length()) if 10**k % denominator == 0), None)
