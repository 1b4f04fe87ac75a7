"""An exercise, scaled to integers. They are as exact as fractions, and many times faster."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.exact import Exact, as_typed, ratio, spell
from rosenblatt.language import tr, trn

MAX_DIGITS = 400  # enough for any float, and few enough that Python can print the products
MAX_CELLS = 1_000_000
MAX_GRAM_ROWS = 2_000
MAX_GRAM_PRODUCTS = 500_000_000


def check_size(n_rows: int, n_features: int, form: str) -> None:
    if n_rows * n_features > MAX_CELLS:
        raise InputError(
            tr(
                "{rows:,} rows of {features:,} features are too many to trace: the limit is "
                "{limit:,} numbers. Use fewer rows, or train a model instead.",
                rows=n_rows,
                features=n_features,
                limit=MAX_CELLS,
            )
        )
    max_rows = min(MAX_GRAM_ROWS, int((MAX_GRAM_PRODUCTS / max(n_features, 1)) ** 0.5))
    if form == "dual" and n_rows > max_rows:
        raise InputError(
            tr(
                "The Gram matrix of {rows:,} rows is too large: the limit is {limit:,} rows. "
                "Use the primal form, which makes the same updates.",
                rows=n_rows,
                limit=max_rows,
            )
        )


class Problem:
    """The rows, the labels, eta and the start, each multiplied by its `..._scale`.

    Positive factors change the sign of no score, so the rules make the same updates.
    """

    def __init__(
        self,
        rows: Sequence[Sequence[Exact]],
        y: Sequence[int],
        eta: object = 1,
        init: Iterable[object] | None = None,
        names: Sequence[str] = (),
        classes: Sequence[str] = ("-1", "1"),
        *,
        fit_intercept: bool = True,
    ) -> None:
        self.fit_intercept = bool(fit_intercept)
        self.rows, self.y, self.names, self.classes = rows, y, names, classes
        self.n_rows, self.n_features = len(rows), len(rows[0])
        rate = as_typed(eta, "eta", MAX_DIGITS)
        if rate <= 0:
            raise InputError(
                tr("eta is {eta}, but must be above 0. The book uses 1.", eta=spell(rate))
            )
        start = self._start(init)
        self.x_scale = _common_denominator(x for row in rows for x in row)
        self.alpha_scale = _common_denominator([rate, *start])
        self.w_scale = self.alpha_scale * self.x_scale
        self.b_scale = self.w_scale * self.x_scale  # the scores have this scale too
        self.X = [[x.numerator * (self.x_scale // x.denominator) for x in row] for row in rows]
        self.unit = self.x_scale**2 if fit_intercept else 0  # as in rules.py
        self._arrays: dict[type, Any] = {}
        self.eta = int(rate * self.alpha_scale)
        self.w = tuple(int(w_j * self.w_scale) for w_j in start[:-1])
        self.b = int(start[-1] * self.b_scale)

    @property
    def rate(self) -> Exact:
        """The learning rate eta, without its scale."""
        return ratio(self.eta, self.alpha_scale)

    @cached_property
    def gram(self) -> list[list[int]]:
        """The Gram matrix, multiplied by the square of `x_scale`."""
        rows = self._array(self._largest)
        return (rows @ rows.T).tolist()

    def scores(self, w: Sequence[int], b: int) -> list[int]:
        """Return w·x + b for all rows at once."""
        rows = self._array(max(map(abs, w)))
        return [total + b for total in (rows @ np.array(w, rows.dtype)).tolist()]

    def _array(self, largest_factor: int) -> Any:
        """Return X as int64 if its products with such factors fit, and else as Python integers."""
        fits = (self._largest + 1) * (largest_factor + 1) * self.n_features < 2**63
        kind = np.int64 if fits else object
        if kind not in self._arrays:
            self._arrays[kind] = np.array(self.X, kind)
        return self._arrays[kind]

    @cached_property
    def _largest(self) -> int:
        return max(max(map(abs, row)) for row in self.X)

    def _start(self, init: Iterable[object] | None) -> list[Fraction]:
        if init is None:
            return [Fraction(0)] * (self.n_features + 1)
        values = init if isinstance(init, Iterable) and not isinstance(init, str) else [init]
        start = [as_typed(value, tr("A value of init"), MAX_DIGITS) for value in values]
        needed = self.n_features + self.fit_intercept
        if len(start) == needed:
            return start if self.fit_intercept else [*start, Fraction(0)]
        if self.fit_intercept:
            raise InputError(
                tr(
                    "init needs {n} numbers, a weight for each feature and then b, but has "
                    "{found}.",
                    n=needed,
                    found=len(start),
                )
            )
        raise InputError(
            trn(
                "Without a bias, init needs {n} number, the weight, but has {found}.",
                "Without a bias, init needs {n} numbers, a weight for each feature, but has "
                "{found}.",
                n=needed,
                found=len(start),
            )
        )


def _common_denominator(numbers: Iterable[Exact]) -> int:
    common = 1
    for denominator in {number.denominator for number in numbers}:
        common = lcm(common, denominator)
        if common >= 10**MAX_DIGITS:
            raise InputError(
                tr(
                    "These numbers have no common denominator of up to {limit} digits. "
                    "Round them to decimals.",
                    limit=MAX_DIGITS,
                )
            )
    return common
