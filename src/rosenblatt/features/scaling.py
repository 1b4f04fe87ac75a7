"""Filling and standardising features, by figures from the training rows alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from rosenblatt.features.statistics import Floats, Statistics
from rosenblatt.jit import compiled


@dataclass(frozen=True)
class Scaling:
    """x becomes (x - centre) / scale, after `fill` has replaced a missing x."""

    fill: Floats
    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, statistics: Statistics, *, standardise: bool = True, centre: bool = True) -> Self:
        """Dense columns get mean 0 and deviation 1, and are filled with their mean.

        Sparse ones are divided by their greatest magnitude. That keeps the zeros, and does not
        blow up rare features as dividing by the deviation would.

        Without `centre`, the origin stays where it is. Each column is then divided by a power of
        two near its size. That rounds nothing, so rows on a ray from the origin stay on one.
        """
        mean, spread = np.zeros(len(statistics.largest)), statistics.largest
        if not statistics.is_sparse:
            mean = statistics.mean * statistics.unit
            spread = statistics.deviation if centre else np.hypot(mean, statistics.deviation)
        if not standardise:
            return cls(mean, np.zeros(len(mean)), np.ones(len(mean)))
        spread = np.where(spread > 0, spread, 1.0)
        if centre:
            return cls(mean, mean, spread)
        powers = np.frexp(spread * np.sqrt(0.5))[1].clip(-1022, 1023)
        return cls(mean, np.zeros(len(mean)), np.ldexp(1.0, powers))

    def of_columns(self, columns: Any) -> "Scaling":
        return Scaling(self.fill[columns], self.centre[columns], self.scale[columns])

    def placed(self, columns: Any, width: int) -> "Scaling":
        """For rows of this width, in which the other columns are left as they are."""
        wide = Scaling(np.zeros(width), np.zeros(width), np.ones(width))
        wide.fill[columns], wide.centre[columns], wide.scale[columns] = (
            self.fill,
            self.centre,
            self.scale,
        )
        return wide

    @property
    def is_identity(self) -> bool:
        return self._keeps_zeros and self._keeps_sizes and not self.fill.any()

    @cached_property
    def _keeps_zeros(self) -> bool:
        return not self.centre.any()

    @cached_property
    def _keeps_sizes(self) -> bool:
        return bool((self.scale == 1).all())

    def unscaled(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        """The same hyperplanes for raw rows. The weight of a tiny feature may become infinite."""
        with np.errstate(over="ignore"):
            raw = weights / self.scale
        if np.isfinite(raw).all():
            return raw, bias - raw @ self.centre
        return raw, bias - weights @ (self.centre / self.scale)

    def apply(self, X: Any) -> Any:
        """The prepared rows, for a float64 array or CSR matrix of the right width."""
        if not isinstance(X, np.ndarray):
            if self._keeps_zeros and self._keeps_sizes:
                return X
            if self._keeps_zeros:
                values = np.empty(len(X.data))
                _apply_sparse(X.data, X.indices.view(f"u{X.indices.itemsize}"), self.scale, values)
                return type(X)((values, X.indices, X.indptr), X.shape)
            X = X.toarray()
        prepared = np.empty(X.shape)
        _apply_dense(X, self.fill, self.centre, self.scale, prepared)
        return prepared


@compiled
def _apply_sparse(data: Floats, indices: NDArray[np.integer], scale: Floats, out: Floats) -> None:
    for k in range(len(data)):
        out[k] = data[k] / scale[indices[k]]


@compiled
def _apply_dense(X: Floats, fill: Floats, centre: Floats, scale: Floats, out: Floats) -> None:
    for i in range(len(X)):
        for j in range(len(fill)):
            out[i, j] = ((X[i, j] if X[i, j] == X[i, j] else fill[j]) - centre[j]) / scale[j]
