"""The figures behind scaling, gathered piece by piece."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rosenblatt.jit import compiled

Floats = NDArray[np.float64]


class Statistics:
    """Of each column. Rows added in the same order give the same bits, however they are cut up.

    `mean` and `squares` count in a power of two near the column's greatest magnitude, so that
    nothing overflows and a change of that unit rounds nothing. Sparse rows have only `largest`.
    """

    def __init__(self) -> None:
        self.n_rows = 0
        self.largest = self.count = self.mean = self.squares = np.zeros(0)

    @property
    def is_sparse(self) -> bool:
        return not len(self.count)

    @property
    def n_missing(self) -> int:
        return int((self.n_rows - self.count).sum())

    @property
    def unit(self) -> Floats:
        return np.ldexp(1.0, np.frexp(self.largest)[1].clip(-1000, 1000))

    def add(self, X: Any) -> None:
        """Take in a float64 array with NaN where missing, or a CSR matrix."""
        self.n_rows += X.shape[0]
        if isinstance(X, np.ndarray):
            largest = np.zeros(X.shape[1])
            _largest_dense(X, largest)
            self._make_room(largest)
            _accumulate(X, 1 / self.unit, self.count, self.mean, self.squares)
        else:
            self.largest = _widened(self.largest, X.shape[1])
            _largest_sparse(X.data, X.indices.view(f"u{X.indices.itemsize}"), self.largest)

    def merge(self, other: "Statistics") -> None:
        """Take in other rows' figures, as Chan, Golub and LeVeque (1979) do."""
        self.n_rows += other.n_rows
        if other.is_sparse:
            self.largest = _widened(self.largest, len(other.largest))
            self.largest = np.maximum(self.largest, _widened(other.largest, len(self.largest)))
            return
        self._make_room(other.largest)
        mean, squares = other._counted_in(self.unit)
        gap, share = mean - self.mean, other.count / np.maximum(self.count + other.count, 1)
        self.squares += squares + gap**2 * self.count * share
        self.mean += gap * share
        self.count += other.count

    def _make_room(self, largest: Floats) -> None:
        if self.is_sparse:
            self.largest, self.count, self.mean, self.squares = np.zeros((4, len(largest)))
        before = self.unit
        self.largest = np.maximum(self.largest, largest)
        self.mean, self.squares = _converted(self.mean, self.squares, before, self.unit)

    def _counted_in(self, unit: Floats) -> tuple[Floats, Floats]:
        return _converted(self.mean, self.squares, self.unit, unit)


def _converted(mean: Floats, squares: Floats, old: Floats, new: Floats) -> tuple[Floats, Floats]:
    ratio = np.minimum(old, new) / new  # only a column of zeros can have had a larger unit
    return mean * ratio, squares * ratio * ratio


def _widened(figures: Floats, width: int) -> Floats:
    return np.pad(figures, (0, width - len(figures))) if width > len(figures) else figures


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
def _largest_sparse(data: Floats, indices: NDArray[np.integer], largest: Floats) -> None:
    for k in range(len(data)):
        largest[indices[k]] = max(largest[indices[k]], abs(data[k]))
