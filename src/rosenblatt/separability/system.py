"""Separability as a system of inequalities `a·v > 0`.

With two classes there is one for each row: a = y(x, 1) and v = (w, b). With k classes there is one
for each row and rival class, and v holds a (w, b) for every class but the first, whose score is
zero (Kesler's construction). Either some v, a "plane", satisfies them all, or some of the a cancel
under positive weights, a "witness" (Gordan's theorem).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rosenblatt.exact import as_integers
from rosenblatt.layouts import as_dense
from rosenblatt.separability.algebra import products
from rosenblatt.separability.integers import lowest_terms

# A function from row numbers, and column numbers or a slice, to a 2-D array of fractions.
ExactRows = Callable[[np.ndarray, Any], np.ndarray]

BLOCK_CELLS = 1 << 18
EPSILON = 2.0**-52
# Far more than underflow can lose, but large enough to avoid slow subnormal products.
TINY = 2.0**-900
_SIGNS = np.array([-1, 1], np.int8)


@dataclass(frozen=True)
class System:
    """The inequalities of a data set, each with a number ("id"). X is read a block at a time."""

    X: Any  # a float array or CSR
    codes: np.ndarray  # the class of each row that takes part
    n_classes: int = 2
    intercept: bool = True
    exact: ExactRows | None = None  # the true values, if X only rounds them
    members: np.ndarray | None = None  # the rows that take part, if not all
    is_compiled: bool = False  # whether floats go through the compiled loops, which load Numba

    @property
    def rivals(self) -> int:
        return self.n_classes - 1

    @property
    def count(self) -> int:
        return len(self.codes) * self.rivals

    @property
    def n_unknowns(self) -> int:
        return (self.X.shape[1] + self.intercept) * self.rivals

    @property
    def rank_limit(self) -> int:
        return min(self.count, self.n_unknowns)

    @cached_property
    def row_work(self) -> int:
        """The cost of scoring one row."""
        return (self.X.size // self.X.shape[0] + 2) * self.rivals

    @cached_property
    def blocks(self) -> list[slice]:
        size, total = max(1, BLOCK_CELLS // self.row_work), len(self.codes)
        return [slice(start, min(start + size, total)) for start in range(0, total, size)]

    def spread(self, wanted: int) -> np.ndarray:
        """Return ids that are spread evenly over the data."""
        wanted = min(wanted, self.count)
        return np.arange(wanted) * self.count // wanted

    def rows(self, ids: np.ndarray) -> np.ndarray:
        places = ids if self.n_classes == 2 else ids // self.rivals
        return places if self.members is None else self.members[places]

    def classes_of(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each inequality's own class, and the rival class that it must beat."""
        own = self.codes[ids // self.rivals].astype(np.intp)
        return own, (own + 1 + ids % self.rivals) % self.n_classes

    def between_two(self, rows: np.ndarray, pair: Any = None) -> np.ndarray:
        """Return the ids that set each row against the other class of `pair` (default: theirs)."""
        own = self.codes[rows].astype(np.intp)
        rival = sum(pair or (own.min(), own.max())) - own
        return rows * self.rivals + (rival - own - 1) % self.n_classes

    def block(self, block: slice) -> Any:
        if self.members is not None:
            return self._take(self.members[block]).astype(float, copy=False)
        return self.X[block].astype(float, copy=False)

    def floats(self, ids: np.ndarray) -> np.ndarray:
        """Return a dense copy of the rows."""
        return as_dense(self._take(self.rows(ids))).astype(float, order="C", copy=False)

    def _take(self, rows: np.ndarray) -> Any:
        is_quick = isinstance(self.X, np.ndarray) and self.X.flags.c_contiguous
        return self.X.take(rows, axis=0) if is_quick else self.X[rows]

    def values(self, ids: np.ndarray) -> np.ndarray:
        """Return the true rows, as floats or fractions."""
        return self.exact(self.rows(ids), slice(None)) if self.exact else self.floats(ids)

    def inequalities(self, ids: np.ndarray, points: np.ndarray, one: Any) -> np.ndarray:
        """Return the vectors a for `points`, the rows in any units. `one` is the bias's input."""
        if self.intercept:
            given, points = points, np.empty((len(ids), points.shape[1] + 1), points.dtype)
            points[:, :-1], points[:, -1] = given, one
        return (self.signs(ids)[:, :, None] * points[:, None, :]).reshape(len(ids), -1)

    def signs(self, ids: np.ndarray) -> np.ndarray:
        """Return 1 for each id's own class and -1 for its rival. Class 0 is left out."""
        if self.n_classes == 2:
            return _SIGNS.take(self.codes[ids])[:, None]
        own, rival = (codes[:, None] for codes in self.classes_of(ids))
        scored = np.arange(1, self.n_classes)
        return (own == scored).astype(np.int8) - (rival == scored)

    def integers(self, ids: np.ndarray) -> np.ndarray:
        """Return the vectors a as small integers. The change of units keeps every witness valid."""
        points, _ = as_integers(self.values(ids))
        if self.intercept:
            points = points - points[0]
        return lowest_terms(self.inequalities(ids, points, 1))

    def split(self, plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return a plane's weights (rivals, d) and biases (rivals,)."""
        table = plane.reshape(self.rivals, -1)
        return (table[:, :-1], table[:, -1]) if self.intercept else (table, np.zeros(self.rivals))

    def margins(self, block: slice, plane: np.ndarray) -> np.ndarray:
        """Return each a·v of a block of rows, in floats."""
        w, b = self.split(plane)
        own, scores = self.codes[block], products(self.block(block), w, self.is_compiled) + b
        if self.rivals == 1:
            return scores[:, 0] * _SIGNS.take(own)
        scores = np.column_stack([np.zeros(len(own)), scores])
        turn = (own[:, None] + np.arange(self.n_classes)) % self.n_classes
        scores = np.take_along_axis(scores, turn, axis=1)
        return (scores[:, :1] - scores[:, 1:]).ravel()

    def errors(self, block: slice, plane: np.ndarray) -> np.ndarray:
        """Return a bound on the error of `margins`, if the data and the plane were rounded.

        A sum of d products, in any order, is wrong by at most about d·2⁻⁵³ of their total size.
        Twice that and a little more covers the rounded inputs and this bound's own rounding.
        """
        w, b = (abs(part).sum(axis=0) for part in self.split(plane))
        share = (len(w) + 8) * EPSILON
        errors = products(abs(self.block(block)), share * w[None] + TINY, self.is_compiled)
        return np.repeat(errors + (share * b + TINY * (w.sum() + len(w) + 1)), self.rivals)

    def exact_margins(self, ids: np.ndarray, plane: np.ndarray) -> tuple[np.ndarray, int]:
        """Return each a·v, as integers over one denominator."""
        points, unit = as_integers(self.values(ids))
        whole_plane, plane_unit = as_integers(plane)
        return self.inequalities(ids, points, unit) @ whole_plane, unit * plane_unit
