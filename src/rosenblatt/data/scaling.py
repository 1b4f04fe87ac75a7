"""Filling and standardising features, by figures from the training rows alone."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rosenblatt.jit import compiled

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Scaling:
    """x becomes (x - centre) / scale, after `fill` has replaced a missing x."""

    fill: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def learn(cls, X: Any, *, standardise: bool = True) -> Self:
        """Dense columns get mean 0 and deviation 1, and are filled with their mean.

        Sparse ones are divided by their greatest magnitude. That keeps the zeros, and does not
        blow up rare features as dividing by the deviation would.
        """
        mean, spread = np.zeros(X.shape[1]), np.zeros(X.shape[1])
        if isinstance(X, np.ndarray):
            _measure_dense(X, mean, spread, np.zeros((4, X.shape[1])))
        elif standardise:
            _measure_sparse(X.data, X.indices, spread)
        if not standardise:
            return cls(mean, np.zeros(len(mean)), np.ones(len(mean)))
        return cls(mean, mean, np.where(spread > 0, spread, 1.0))

    def apply(self, X: Any) -> Any:
        """A prepared copy of a float64 array or CSR matrix of the right width."""
        if not isinstance(X, np.ndarray):
            if not self.centre.any():
                return type(X)((X.data / self.scale[X.indices], X.indices, X.indptr), X.shape)
            X = X.toarray()
        prepared = np.empty(X.shape)
        _apply_dense(X, self.fill, self.centre, self.scale, prepared)
        return prepared

    def to_file_units(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        """The same hyperplanes, for unprepared rows."""
        weights = weights / self.scale
        return weights, bias - weights @ self.centre

    def from_file_units(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        return weights * self.scale, bias + weights @ self.centre


@compiled
def _measure_dense(X: Floats, mean: Floats, deviation: Floats, scratch: Floats) -> None:
    count, low, high, extent = scratch[0], scratch[1], scratch[2], scratch[3]
    low[:], high[:] = np.inf, -np.inf
    share = 1.0 / len(X)  # summing shares cannot overflow
    for row in X:
        for j in range(len(row)):
            present = row[j] == row[j]
            count[j] += present
            mean[j] += row[j] * share if present else 0.0
            low[j] = row[j] if row[j] < low[j] else low[j]
            high[j] = row[j] if row[j] > high[j] else high[j]
    for j in range(len(mean)):
        # Kept within the range, so that a constant column has no deviation at all.
        mean[j] = min(max(mean[j] * (len(X) / count[j]), low[j]), high[j]) if count[j] else 0.0
        extent[j] = high[j] / 2 - low[j] / 2 if high[j] > low[j] else 1.0
    for row in X:
        for j in range(len(row)):
            deviation[j] += ((row[j] - mean[j]) / extent[j]) ** 2 if row[j] == row[j] else 0.0
    for j in range(len(mean)):
        deviation[j] = np.sqrt(deviation[j] * share) * extent[j]


@compiled
def _measure_sparse(data: Floats, indices: NDArray[np.integer], largest: Floats) -> None:
    for k in range(len(data)):
        largest[indices[k]] = max(largest[indices[k]], abs(data[k]))


@compiled
def _apply_dense(X: Floats, fill: Floats, centre: Floats, scale: Floats, out: Floats) -> None:
    for i in range(len(X)):
        for j in range(len(fill)):
            out[i, j] = ((X[i, j] if X[i, j] == X[i, j] else fill[j]) - centre[j]) / scale[j]
