"""The figures that features are learnt from, gathered a batch at a time."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rosenblatt.jit import compiled
from rosenblatt.reading.dates import DAY
from rosenblatt.reading.records import ABSENT, Records
from rosenblatt.reading.schema import Schema

Floats = NDArray[np.float64]


class Statistics:
    """Of each column. Rows added in the same order give the same bits, however they are cut up.

    `mean` and `squares` count in a power of two near the column's greatest magnitude, so that
    nothing overflows and a change of that unit rounds nothing. Sparse rows have only `largest`,
    and the plain sums of `squares`.
    """

    def __init__(self, schema: Schema | None = None) -> None:
        """Records that have categories need their schema."""
        self.n_rows, self.is_sparse = 0, True
        self.largest = self.count = self.mean = self.squares = np.zeros(0)
        self.category_counts = (
            [np.zeros(len(span), int) for span in schema.category_spans] if schema else []
        )
        self._n_absent = 0
        # The rows that have each term.
        self.term_counts = np.zeros(schema.width - schema.first_term if schema else 0, np.int64)
        self._dates = [schema.numeric.index(name) for name in schema.dates] if schema else []
        # For each date column: its least and greatest time, and then time of day.
        self.earliest, self.latest = (np.full((len(self._dates), 2), x) for x in (np.inf, -np.inf))
        self.class_weights: NDArray[Any] = np.zeros(
            0
        )  # The sum of the rows' weights, for each label's code.

    @property
    def n_missing(self) -> int:
        return int((self.n_rows - self.count).sum()) + self._n_absent

    @property
    def deviation(self) -> Floats:
        return np.sqrt(self.squares / max(self.n_rows, 1)) * self.unit

    @property
    def unit(self) -> Floats:
        return np.ldexp(1.0, np.frexp(self.largest)[1].clip(-1000, 1000))

    def mean_squares(self, centre: Floats, scale: Floats) -> float:
        """The mean of |(x - centre) / scale|² over the rows."""
        with np.errstate(all="ignore"):
            if self.is_sparse:  # Values too large to square are taken to be 1 after scaling.
                squares = np.nan_to_num(self.squares / scale / scale, nan=1, posinf=1)
                return float(squares.sum()) / self.n_rows
            offsets = (self.mean * self.unit - centre) / scale
            return float(np.square(self.deviation / scale).sum() + np.square(offsets).sum())

    def add(self, records: Records) -> None:
        X = records.numbers
        self.n_rows += records.n_rows
        self.class_weights = _sum(self.class_weights, np.bincount(records.labels, records.weights))
        for counts, codes in zip(self.category_counts, records.words.T, strict=True):
            self._n_absent += _count(np.ascontiguousarray(codes), counts)
        if records.bags:
            records.bags.count_rows(self.term_counts)
        for place, column in enumerate(self._dates):
            times = np.array([X[:, column], X[:, column] % DAY])
            self.earliest[place] = np.fmin(
                self.earliest[place], np.fmin.reduce(times, 1, initial=np.inf)
            )
            self.latest[place] = np.fmax(
                self.latest[place], np.fmax.reduce(times, 1, initial=-np.inf)
            )
        if isinstance(X, np.ndarray):
            largest = np.zeros(X.shape[1])
            _largest_dense(X, largest)
            self._make_room(largest)
            _accumulate(X, 1 / self.unit, self.count, self.mean, self.squares)
        else:
            self.largest = _widened(self.largest, X.shape[1])
            self.squares = _widened(self.squares, X.shape[1])
            _add_sparse(
                X.data, X.indices.view(f"u{X.indices.itemsize}"), self.largest, self.squares
            )

    def merge(self, other: "Statistics") -> None:
        """Take in other rows' figures, as Chan, Golub and LeVeque (1979) do."""
        self.n_rows += other.n_rows
        self._n_absent += other._n_absent
        self.class_weights = _sum(self.class_weights, other.class_weights)
        for counts, more in zip(self.category_counts, other.category_counts, strict=True):
            counts += more
        self.term_counts += other.term_counts
        self.earliest = np.minimum(self.earliest, other.earliest)
        self.latest = np.maximum(self.latest, other.latest)
        if other.is_sparse:
            self.largest = _widened(self.largest, len(other.largest))
            self.largest = np.maximum(self.largest, _widened(other.largest, len(self.largest)))
            self.squares = _sum(self.squares, other.squares)
            return
        self._make_room(other.largest)
        mean, squares = other._counted_in(self.unit)
        gap, share = mean - self.mean, other.count / np.maximum(self.count + other.count, 1)
        self.squares += squares + gap**2 * self.count * share
        self.mean += gap * share
        self.count += other.count

    def __add__(self, other: "Statistics") -> "Statistics":
        (total := copy.deepcopy(self)).merge(other)
        return total

    def _make_room(self, largest: Floats) -> None:
        if self.is_sparse:
            self.is_sparse = False
            self.largest, self.count, self.mean, self.squares = np.zeros((4, len(largest)))
        before = self.unit
        self.largest = np.maximum(self.largest, largest)
        self.mean, self.squares = _converted(self.mean, self.squares, before, self.unit)

    def _counted_in(self, unit: Floats) -> tuple[Floats, Floats]:
        return _converted(self.mean, self.squares, self.unit, unit)


def _converted(mean: Floats, squares: Floats, old: Floats, new: Floats) -> tuple[Floats, Floats]:
    ratio = np.minimum(old, new) / new  # only a column of zeros can have had a larger unit
    return mean * ratio, squares * ratio * ratio


def _sum(figures: Floats, more: NDArray[Any]) -> Floats:
    return _widened(figures, len(more)) + _widened(more, len(figures))


def _widened(figures: Floats, width: int) -> Floats:
    return np.pad(figures, (0, width - len(figures))) if width > len(figures) else figures


@compiled
def _count(codes: NDArray[np.int32], counts: NDArray[np.int64]) -> int:
    """Count each category, and return the number of missing values."""
    n_absent = 0
    for code in codes:
        n_absent += code == ABSENT
        if code >= 0:
            counts[code] += 1
    return n_absent


@compiled
def _largest_dense(X: Floats, largest: Floats) -> None:
    for i in range(len(X)):
        for j in range(len(largest)):
            largest[j] = abs(X[i, j]) if abs(X[i, j]) > largest[j] else largest[j]


@compiled
def _accumulate(X: Floats, per_unit: Floats, count: Floats, mean: Floats, squares: Floats) -> None:
    """Welford's update."""
    for i in range(len(X)):
        for j in range(len(mean)):
            present = X[i, j] == X[i, j]
            x = X[i, j] * per_unit[j] if present else mean[j]
            count[j] += present
            gap = x - mean[j]
            mean[j] += gap / max(count[j], 1.0)
            squares[j] += gap * (x - mean[j])


@compiled
def _add_sparse(
    data: Floats, indices: NDArray[np.integer], largest: Floats, squares: Floats
) -> None:
    for k in range(len(data)):
        largest[indices[k]] = max(largest[indices[k]], abs(data[k]))
        squares[indices[k]] += data[k] * data[k]
