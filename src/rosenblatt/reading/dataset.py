"""What the reader is asked for, and what it gives back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.one_hot import one_hot
from rosenblatt.reading.records import Records
from rosenblatt.reading.schema import Schema

Column = str | int  # a name, or a number that counts from 1


FILE_OPTIONS = (
    "label", "positive", "features", "drop", "keep", "classes", "header", "comments", "skip_lines",
    "index_base", "encoding", "sheet", "text", "categorical", "dates", "day_first",
)  # fmt: skip


def split_list(text: str) -> list[str]:
    return [part.strip() for part in re.split("[,，、]", text) if part.strip()]


def _as_list(items: Any) -> list[Any]:
    if items is None:
        return []
    return [items] if np.isscalar(items) else list(items)


@dataclass(frozen=True)
class Options:
    """How to read a file: the arguments of `read_dataset`, and what the reading is for."""

    label: Column | None = None
    positive: str | None = None
    features: Sequence[Column] = ()
    drop: Sequence[Column] = ()
    keep: Sequence[Column] = ()
    classes: Sequence[str] = ()
    header: bool | None = None
    comments: bool | None = None
    skip_lines: Sequence[int] = ()
    index_base: int | None = None
    encoding: str | None = None
    sheet: Column | None = None
    text: Sequence[Column] = ()
    categorical: Sequence[Column] = ()
    dates: Sequence[Column] = ()
    day_first: bool | None = None
    like: Schema | None = None
    exact: bool = False
    labelled: bool = True
    carry: Sequence[Column] = ()
    weight: Column | None = None  # the column that holds the weights of training rows
    for_training: bool = True  # whether the rows are to be learnt from
    is_complete: bool = True  # whether exact values must have no gaps; if not, a gap is 0
    two_classes: bool = False  # whether the work takes no more

    @classmethod
    def of(cls, **given: Any) -> "Options":
        """Make options from keywords. One item may stand for a list, and labels become text."""
        lists = "features", "drop", "keep", "text", "categorical", "dates", "classes", "skip_lines"
        for name in (*lists, "carry"):
            given[name] = _as_list(given.get(name))
        given["classes"] = list(map(str, given["classes"]))
        if given.get("positive") is not None:
            given["positive"] = str(given["positive"])
        if given.get("index_base") not in (None, 0, 1):
            raise InputError(tr("--index-base should be 0 or 1."))
        if not all(isinstance(line, Integral) and int(line) > 0 for line in given["skip_lines"]):
            raise InputError(tr("--skip-lines takes the numbers of lines, which count from 1."))
        for name in ("label", "sheet", "header", "comments", "day_first"):
            if isinstance(given.get(name), np.generic):
                given[name] = given[name].item()
        # In pandas, header=0 means that there is a header.
        for name in ("header", "comments", "day_first"):
            if not isinstance(given.get(name), bool | None):
                raise InputError(tr("`{name}` should be True, False or None.", name=name))
        given.setdefault("for_training", given.get("like") is None)
        if given.get("like") is None:
            given["labelled"] = True
        return cls(**given)

    @property
    def class_names(self) -> list[str]:
        """Each item of `classes` may be a label with commas in it, or a list of labels."""
        return [name for item in self.classes for name in (item, *split_list(item))]


@dataclass(eq=False)
class Dataset:
    """The rows of a file, as `read_dataset` gives them.

    Attributes
    ----------
    X : ndarray or CSR matrix of shape (n_rows, n_features)
        Each category has a column of its own. A missing value is NaN. LIBSVM data stays sparse.
        So is a table with pooled categories, or with text, whose terms are counted.
    y : ndarray of shape (n_rows,), or None
        The labels: numbers if all are numbers, else text.
    features : list of str
        The columns of the file that X is made from.
    schema : Schema
        All that is needed to read another file in the same way.
    classes : list of str
        The labels as the file spells them. Of two, the positive one is last.
    codes : ndarray of shape (n_rows,), or None
        The place of each row's label in `classes`.
    weights : ndarray of shape (n_rows,), or None
        The rows' weights, if the file gives any.
    summary : list of str
        How the file was read.
    exact : list of lists of Fraction, or None
        X as it was typed, if `exact=True` asked for it.
    carried : dict of str to list of str
        The columns that `carry` asked for.
    """

    records: Records = field(repr=False)
    schema: Schema = field(repr=False)
    classes: list[str]
    class_values: Array = field(repr=False)
    codes: Array | None = field(repr=False)
    summary: list[str]
    unwanted: Array = field(repr=False)  # The places of the rows that `classes` left out.
    exact: list[list[Fraction]] | None = field(default=None, repr=False)
    carried: dict[str, list[str]] = field(default_factory=dict, repr=False)

    @cached_property
    def X(self) -> Any:
        return one_hot(self.records, self.schema)

    @cached_property
    def y(self) -> Array | None:
        return None if self.codes is None else self.class_values[self.codes]

    @property
    def weights(self) -> Array | None:
        return self.records.weights

    @property
    def features(self) -> Sequence[str]:
        return self.schema.features


def check_exact_size(rows: int, width: int) -> None:
    if rows * width > limits.EXACT_CELLS:
        raise InputError(
            tr(
                "It holds more than {limit:,} values, which is the limit for exact arithmetic. Use "
                "fewer rows, or use `rosenblatt train`.",
                limit=limits.EXACT_CELLS,
            )
        )
