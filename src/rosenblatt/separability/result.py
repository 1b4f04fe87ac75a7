"""What `check_separable` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

SEPARABLE, NOT_SEPARABLE, UNDECIDED = "separable", "not separable", "undecided"


@dataclass(frozen=True, eq=False)
class Witness:
    """Rows whose weighted mean is the same point in both classes."""

    rows: list[int]  # from 0, ascending
    weights: list[float]  # those of each class add up to 1
    positive: list[bool]  # whether each row is of the positive class
    point: np.ndarray

    @property
    def identical(self) -> bool:
        """Whether it is just two identical rows with different labels."""
        return len(self.rows) == 2


@dataclass(frozen=True, eq=False)
class Separability:
    """A proven verdict. What does not apply to it is None.

    With more than two classes, `per_class` has each class against the rest, in the order of
    `classes`. If all are separable, `w` and `b` have a row for each, `margin` is the least and
    `mistake_bound` the sum. If not, `witness` is that of the first class that is not.
    """

    verdict: str  # "separable", "not separable" or "undecided"
    classes: list[Any]  # with two, the second is the positive one
    w: np.ndarray | None = None  # scaled so that the support rows score ±1
    b: Any = None
    margin: float | None = None  # the distance from the hyperplane to the nearest row
    support: list[int] | None = None  # the rows at that distance, from 0
    mistake_bound: int | None = None  # Novikoff's, for the plain rule from zero in any order
    widest: bool | None = None  # False if the budget ran out at a narrower separator
    fits_floats: bool | None = None  # False if `w` and `b`, being rounded, do not separate
    witness: Witness | None = None
    per_class: list["Separability"] | None = None
    names: list[str] | None = None  # of the columns, if X was a data frame

    def __str__(self) -> str:
        from rosenblatt.views.verdict import as_text

        return as_text(self, self.names)

    def _repr_html_(self) -> str:
        from rosenblatt.views.verdict import as_html

        return as_html(self)
