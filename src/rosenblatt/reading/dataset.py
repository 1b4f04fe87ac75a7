"""What the reader is asked for, and what it gives back."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.wording import quoted

Column = str | int  # a name, or a number that counts from 1


@dataclass(frozen=True)
class Options:
    """The arguments of `read_dataset`."""

    label: Column | None = None
    positive: str | None = None
    drop: Sequence[Column] = ()
    keep: Sequence[Column] = ()
    encoding: str | None = None
    sheet: Column | None = None
    like: Schema | None = None
    exact: bool = False
    labelled: bool = True
    carry: Sequence[Column] = ()
    for_training: bool = True  # whether the rows are to be learnt from


@dataclass(eq=False)
class Dataset:
    X: Any = field(repr=False)  # float64 with NaN where missing, or CSR for a LIBSVM file
    schema: Schema = field(repr=False)
    classes: list[str]  # as spelled; the model's come first if the file was read for one
    class_values: Array = field(repr=False)
    codes: Array | None = field(repr=False)  # each row's index in `classes`
    summary: list[str]  # how the file was read
    exact: list[list[Fraction]] | None = field(default=None, repr=False)  # X as typed
    carried: dict[str, list[str]] = field(default_factory=dict, repr=False)

    @cached_property
    def y(self) -> Array | None:
        """The labels: numbers if all are numbers, else text."""
        return None if self.codes is None else self.class_values[self.codes]

    @property
    def features(self) -> Sequence[str]:
        """The input columns used."""
        return self.schema.features

    def require_complete(self) -> None:
        """Refuse data with a missing value."""
        if isinstance(self.X, np.ndarray) and np.isnan(self.X.min()):
            row, column = divmod(int(np.isnan(self.X).argmax()), self.X.shape[1])
            name = self.features[bisect_right(self.schema.starts(), column) - 1]
            raise InputError(
                f"Data row {row + 1} has a missing value in column {name}. "
                "Fill it in, remove the row, or leave the column out with --drop."
            )


def check_exact_size(rows: int, width: int) -> None:
    if rows * width > limits.EXACT_CELLS:
        raise InputError(
            f"It holds more than {limits.EXACT_CELLS:,} values, which is the limit for exact "
            "arithmetic. Use fewer rows, or use `rosenblatt train`."
        )


def exact_value(number: str) -> Fraction:
    if len(number) > limits.EXACT_DIGITS or re.search(r"[eE][+-]?0*[1-9]\d{3}", number):
        raise InputError(
            f"The number {quoted(number)} needs more than {limits.EXACT_DIGITS:,} digits, which "
            "is the limit for exact arithmetic. Round it."
        )
    return Fraction(number)
