"""The kinds of number that the solver works in, from fast to exact."""

import decimal
from contextlib import AbstractContextManager
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.separability.budget import OBJECT_COST

as_fractions = np.frompyfunc(Fraction, 1, 1)


@np.vectorize(otypes=[object])
def _as_decimals(value: float | Fraction) -> Decimal:
    numerator, denominator = value.as_integer_ratio()
    return Decimal(numerator) / denominator


@dataclass(frozen=True)
class Arithmetic:
    kind: type
    digits: int
    noise: Any  # a result this much smaller than its terms counts as zero
    cost: float  # of one multiply-add, where that of floats is 1

    def convert(self, values: np.ndarray) -> np.ndarray:
        if self.kind is float:
            return values
        return _as_decimals(values) if self.kind is Decimal else as_fractions(values)

    def zeros(self, *shape: int) -> np.ndarray:
        return np.zeros(shape) if self.kind is float else np.full(shape, self.kind(0))

    def context(self) -> AbstractContextManager[Any]:
        """Set the precision, or ignore overflow. What a search finds is proven afterwards."""
        if self.kind is float:
            return np.errstate(all="ignore")
        return decimal.localcontext(decimal.Context(self.digits))


def _decimals(digits: int) -> Arithmetic:
    noise = Decimal(f"1e-{digits * 3 // 4}")
    return Arithmetic(Decimal, digits, noise, 2 * OBJECT_COST + digits**2 / 50)


FLOATS = Arithmetic(float, 16, 1e-13, 1)
DECIMALS = (_decimals(76), _decimals(380), _decimals(2500))
FRACTIONS = Arithmetic(Fraction, 16, Fraction(0), 3000 * OBJECT_COST)
