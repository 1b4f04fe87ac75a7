"""Numbers as on paper: 0.1 is a tenth."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational

import numpy as np

from rosenblatt.errors import InputError

Exact = int | Fraction
MOST_DIGITS = 400  # on either side of the point: enough for any float
TOO_LARGE = 10**MOST_DIGITS


def as_typed(value: object, place: str) -> Fraction:
    """The number that `value` spells. A float is the shortest decimal that prints as it."""
    if isinstance(value, np.bool_ | np.integer):
        value = int(value)
    try:
        if isinstance(value, Rational):
            number = Fraction(value)
        elif "/" in (text := str(value)):
            number = Fraction(text)
        else:
            decimal = Decimal(text)
            # 1e999999999 would take hours to write out.
            number = Fraction(decimal if abs(decimal.adjusted()) <= MOST_DIGITS else TOO_LARGE)
    except (ValueError, ArithmeticError):
        raise InputError(
            f"{place} is '{str(value)[:40]}', which is not a finite number. Write it like 0.5."
        ) from None
    if number.denominator >= TOO_LARGE or abs(number.numerator) >= TOO_LARGE:
        raise InputError(f"{place} has more than {MOST_DIGITS} digits. Round or rescale it.")
    return number


def ratio(top: int, bottom: int) -> Exact:
    return Fraction(top, bottom) if top % bottom else top // bottom


def for_json(top: int, bottom: int) -> int | float:
    """The nearest plain number. Past 2**53 that is a whole one, which cannot overflow."""
    whole, rest = divmod(top, bottom)
    return top / bottom if rest and abs(whole) < 2**53 else whole


def spell(number: Exact) -> str:
    """Every digit of a decimal, or `1/3` if they never end."""
    top, bottom = number.numerator, number.denominator
    places = _decimal_places(bottom)
    if not places:
        return str(number)
    digits = str(abs(top) * 10**places // bottom).zfill(places + 1)
    return f"{'-' * (top < 0)}{digits[:-places]}.{digits[-places:]}"


@lru_cache(maxsize=1024)
def _decimal_places(bottom: int) -> int | None:
    return next((k for k in range(bottom.bit_length()) if 10**k % bottom == 0), None)
