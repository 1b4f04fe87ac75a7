"""A kernel model's support rows and their coefficients."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from rosenblatt.engine import seeds, support
from rosenblatt.engine.kernel.devices import Device, device_or_cpu
from rosenblatt.engine.kernel.functions import Kernel, Space
from rosenblatt.engine.learner import checked
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import linear_scores

MAX_ABSORBING = 2048  # the dropped rows are projected onto at most this many of the rows that stay
RIDGE = 1e-4  # well above float32's rounding


@dataclass
class Expansion:
    """The sum over the support rows x of coefficient·K(x, ·). Its fields never change."""

    kernel: Kernel
    n_features: int
    rows: Any  # without columns if the kernel is precomputed
    numbers: Array  # each row's number among all the rows that were trained on
    steps: Array  # (rows, vectors): the coefficients after the last update
    lags: Array  # `steps` minus their mean, times the number of steps to the power RECENCY

    def __post_init__(self) -> None:
        self._space: tuple[str, Space] | None = None
        self._weights: tuple[Array, Array] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without the cached values, which may be on a GPU."""
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def coefficients(self, lag_share: float) -> Array:
        return self.steps - lag_share * self.lags

    def weights(self, lag_share: float) -> Array:
        """Return a weight for each column of X. Only linear and precomputed kernels have them."""
        if self._weights is None:
            self._weights = self._by_column(self.steps), self._by_column(self.lags)
        return self._weights[0] - lag_share * self._weights[1]

    def scores(self, matrix: Matrix, lag_share: float, device: str) -> Array:
        """Return the scores of the rows, without the bias."""
        if self.kernel.function in ("linear", "precomputed"):
            return linear_scores(matrix, self.weights(lag_share), np.zeros(self.steps.shape[1]))
        matrix.largest()  # refuses NaN
        if not len(self.numbers):
            return np.zeros((matrix.n_rows, self.steps.shape[1]))
        if self._space is None or self._space[0] != device:
            self._space = device, self.kernel.around(self.rows, device_or_cpu(device))
        return self._space[1].scores(matrix.X, self.coefficients(lag_share))

    def extended(self, X: Any, first_number: int, steps: Array, lags: Array) -> "Expansion":
        """Return a copy that also holds the rows of X whose coefficients are not zero."""
        used = np.flatnonzero(steps.any(axis=1))
        if not len(used):
            return self
        rows = np.empty((len(used), 0)) if self.kernel.function == "precomputed" else X[used]
        return replace(
            self,
            rows=support.stack([self.rows, rows]) if len(self.numbers) else rows,
            numbers=np.concatenate([self.numbers, first_number + used]),
            steps=np.vstack([self.steps, steps[used]]),
            lags=np.vstack([self.lags, lags[used]]),
        )

    def reduced(self, budget: int, generator: Array, device: Device) -> "Expansion":
        """Drop rows at random, and project their part of the sum onto rows that stay."""
        order = np.arange(len(self.numbers), dtype=np.uint32)
        seeds.shuffle(order, generator)
        kept, dropped = np.sort(order[:budget]), order[budget:]
        absorbing = order[: min(budget, MAX_ABSORBING)]
        space, both = self.kernel.around(self.rows, device), np.hstack([self.steps, self.lags])
        points = space.points[absorbing]
        gram = space.gram(points).astype(np.float64, copy=False)
        gram[np.diag_indices_from(gram)] += RIDGE * np.abs(gram.diagonal()).mean() or 1.0
        lost = space.combine(points, space.points[dropped], both[dropped])
        both[absorbing] += np.linalg.solve(gram, lost)
        steps, lags = (part[kept] for part in np.hsplit(both, 2))
        rows, numbers = self.rows[kept], self.numbers[kept]
        return replace(self, rows=rows, numbers=numbers, steps=steps, lags=lags)

    def arrays(self) -> dict[str, Array]:
        own = {"support_numbers": self.numbers, "steps": self.steps, "lags": self.lags}
        return own | support.rows_to_arrays(self.rows)

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, Array], kernel: Kernel, n_features: int, n_vectors: int
    ) -> Self:
        n_columns = 0 if kernel.function == "precomputed" else n_features
        rows = support.rows_from_arrays(arrays, n_columns)
        numbers = checked(arrays, "support_numbers", np.int64, rows.shape[0])
        steps = checked(arrays, "steps", np.float64, len(numbers), n_vectors)
        lags = checked(arrays, "lags", np.float64, *steps.shape)
        return cls(kernel, n_features, rows, numbers, steps, lags)

    def _by_column(self, coefficients: Array) -> Array:
        if self.kernel.function == "linear":
            with np.errstate(all="ignore"):
                return np.ascontiguousarray(coefficients.T @ self.rows)
        weights = np.zeros((coefficients.shape[1], self.n_features))
        np.add.at(weights.T, self.numbers, coefficients)
        return weights
