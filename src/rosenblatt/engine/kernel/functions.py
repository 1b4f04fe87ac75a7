"""The kernels, computed in tiles of bounded size."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from rosenblatt.engine import support
from rosenblatt.engine.kernel.devices import CPU, Device
from rosenblatt.engine.kernel.settings import KernelSettings
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import overflow
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.layouts import as_dense, csr, is_sparse

SPARSE_COST = 16  # a sparse multiply-add costs as much as this many dense ones
SAMPLED_ROWS = 32
MIN_VARIANCE = 1e-300  # gamma is about its inverse, and must be a float
# The error of an RBF exponent is a few roundings of a row's `half_norm`, gamma·|x - centre|².
MIN_FLOAT32_ROWS, FLOAT32_NORMS, MAX_FLOAT64_NORM = 2000, (1e-2, 1e3), 1e6


class Kernel(NamedTuple):
    function: Any  # a name or a callable
    gamma: float
    degree: int
    coef0: float

    @classmethod
    def of(cls, settings: KernelSettings, X: Any, device: Device) -> Self:
        """Build the kernel. A gamma of "scale" or "auto" means the same as in sklearn's SVC."""
        gamma = settings.gamma if settings.kernel in ("poly", "rbf") else 1.0
        if gamma == "auto" or (gamma == "scale" and X.shape[0] == 1):  # one row has no variance
            gamma = 1 / X.shape[1]
        elif gamma == "scale":
            variance = _variance(X, device)
            if variance < MIN_VARIANCE and (span := float(X.max()) - float(X.min())):
                raise InputError(
                    tr(
                        "The features differ by at most {span:.2g}, which is too little for a "
                        "kernel to measure. Scale them up.",
                        span=span,
                    )
                )
            gamma = 1 / (X.shape[1] * variance or 1.0)
        if not 0 < gamma < math.inf:
            raise overflow()
        return cls(settings.kernel, float(gamma), int(settings.degree), float(settings.coef0))

    def around(self, X: Any, device: Device) -> "Space":
        """Return this kernel, prepared for comparing any rows with those of X."""
        if callable(self.function):
            return _UserKernel(self, X, CPU)
        if self.function == "precomputed":
            return _Precomputed(self, X, CPU)
        kind = _Gaussian if self.function == "rbf" else Space
        return kind(self, X, CPU if is_sparse(X) else device)


@dataclass
class Points:
    """Rows in the form that a kernel takes, on its device."""

    rows: Any
    half_norm: Any = None  # RBF only

    def __len__(self) -> int:
        return int(self.rows.shape[0])

    def __getitem__(self, which: Any) -> "Points":
        return Points(self.rows[which], None if self.half_norm is None else self.half_norm[which])


class Space:
    """The linear and polynomial kernels, and the tiling for all. Results are NumPy arrays."""

    dtype: Any = np.float64

    def __init__(self, kernel: Kernel, X: Any, device: Device) -> None:
        self.kernel, self.device, self.dense = kernel, device, not is_sparse(X)
        cost = X.shape[1] if self.dense else SPARSE_COST * X.nnz // X.shape[0]
        self.tile = min(device.tile, math.isqrt(int(device.work) // (cost + 1)) + 1)
        with np.errstate(all="ignore"):
            self.points = self._own_points(X)

    def gram(self, points: Points) -> Array:
        if len(points) <= self.tile:
            return self.between(points, points)
        gram = np.empty((len(points), len(points)), self.dtype)
        tiles = list(spans(len(points), self.tile))
        for place, a in enumerate(tiles):
            for b in tiles[place:]:
                gram[a, b] = values = self.between(points[a], points[b])
                if a != b:
                    gram[b, a] = values.T
        return gram

    def between(self, A: Points, B: Points) -> Array:
        """Return K(A, B), without tiling."""
        with np.errstate(all="ignore"):
            return np.require(self.device.to_host(self._values(A, B)), requirements=["C", "W"])

    def combine(self, A: Points, B: Points, coefficients: Array) -> Array:
        """Return K(A, B) @ coefficients."""
        xp, unit = self.device.xp, 1.0
        if self.dtype == np.float32:  # scale the coefficients into its small range
            unit = np.abs(coefficients).max() or 1.0
        factors = xp.asarray((coefficients / unit).astype(self.dtype))
        sums = xp.zeros((len(A), coefficients.shape[1]))
        with np.errstate(all="ignore"):
            for a in spans(len(A), self.tile):
                for b in spans(len(B), self.tile):
                    sums[a] += self._values(A[a], B[b]) @ factors[b]
            return self.device.to_host(sums) * unit

    def scores(self, X: Any, coefficients: Array) -> Array:
        """Return K(X, self.points) @ coefficients."""
        sums = np.empty((X.shape[0], coefficients.shape[1]))
        in_own_layout = as_dense if self.dense else csr
        for a in spans(X.shape[0], self.tile):
            with np.errstate(all="ignore"):
                points = self._points(in_own_layout(X[a]))
            sums[a] = self.combine(points, self.points, coefficients)
        return sums

    def typical_size(self, rows: Array) -> float:
        """Return the mean of K(x, x) on a sample of the points with these numbers."""
        return float(np.abs(self.gram(self.points[_sample(rows)]).diagonal()).mean()) or 1.0

    def _own_points(self, X: Any) -> Points:
        return self._points(X)

    def _points(self, X: Any) -> Points:
        rows = self.device.xp.asarray(X) if self.dense else X
        return Points(rows.astype(np.float64, copy=False))

    def _values(self, A: Points, B: Points) -> Any:
        values, kernel = support.inner_products(A.rows, B.rows), self.kernel
        if kernel.function == "linear":
            return values
        values *= kernel.gamma
        values += kernel.coef0
        powers = values.copy()
        for bit in f"{kernel.degree:b}"[1:]:  # by squaring: pow() is many times slower
            powers *= powers
            if bit == "1":
                powers *= values
        return powers


class _Gaussian(Space):
    """exp(-gamma·|x - z|²), from the products of rows that are centred and scaled first."""

    def _own_points(self, X: Any) -> Points:
        sample = _sample(X).astype(np.float64)
        if self.dense:
            self._centre = self.device.xp.asarray(sample.mean(axis=0))
        else:  # centre only the columns without zeros: the others are near 0 already
            full = np.bincount(sample.indices, minlength=X.shape[1]) == sample.shape[0]
            self._centre = csr(np.asarray(sample.mean(axis=0)).reshape(1, -1) * full)
        self._large_norm = 0.0
        if self.dense and X.shape[0] >= MIN_FLOAT32_ROWS:
            self.dtype = np.float32
            norms = (points := self._points(X)).half_norm
            if FLOAT32_NORMS[0] < norms.mean() and norms.max() < FLOAT32_NORMS[1]:
                return points
            self.dtype = np.float64
        points = self._points(X)
        if (half_norm := float(points.half_norm.max())) > MAX_FLOAT64_NORM:
            self._large_norm = half_norm
        return points

    def _points(self, X: Any) -> Points:
        xp, scale = self.device.xp, math.sqrt(2 * self.kernel.gamma)
        if not self.dense:
            rows = (X - csr(np.ones((X.shape[0], 1))) @ self._centre) * scale
            return Points(rows, _squares(rows) / 2)
        points = Points(xp.empty(X.shape, self.dtype), xp.empty(X.shape[0], self.dtype))
        for part in spans(X.shape[0], self.device.chunk // X.shape[1] + 1):
            rows = xp.asarray(X[part]).astype(np.float64)
            rows -= self._centre
            rows *= scale
            points.rows[part], points.half_norm[part] = rows, _squares(rows) / 2
        return points

    def _values(self, A: Points, B: Points) -> Any:
        xp, exponents = self.device.xp, support.inner_products(A.rows, B.rows)
        exponents -= A.half_norm[:, None]
        exponents -= B.half_norm
        if self._large_norm:  # the subtraction lost its digits, so recompute the close pairs
            a, b = xp.nonzero(exponents > -50 - 1e-12 * self._large_norm)
            for part in spans(len(a), self.tile):
                exponents[a[part], b[part]] = _squares(A.rows[a[part]] - B.rows[b[part]]) / -2
        return xp.exp(exponents, out=exponents)


class _Precomputed(Space):
    """X is the Gram matrix, and a point is the number of a row."""

    def _own_points(self, X: Any) -> Points:
        self._gram, self.tile = X, self.device.tile
        return Points(np.arange(X.shape[0]))

    def gram(self, points: Points) -> Array:
        return self._gram if points is self.points and self.dense else super().gram(points)

    def _values(self, A: Points, B: Points) -> Any:
        return as_dense(self._gram[np.ix_(A.rows, B.rows)]).astype(np.float64, copy=False)


class _UserKernel(Space):
    """The user's function of two matrices."""

    def _values(self, A: Points, B: Points) -> Any:
        values = np.asarray(as_dense(self.kernel.function(A.rows, B.rows)), np.float64)
        if values.shape != (len(A), len(B)):
            raise InputError(
                tr(
                    "The kernel function gave shape {shape} for {n_a} rows against {n_b}. It "
                    "must take two matrices and give a value for each pair of rows.",
                    shape=values.shape,
                    n_a=len(A),
                    n_b=len(B),
                )
            )
        if not np.isfinite(values).all():
            raise InputError(tr("The kernel function gave NaN or infinity."))
        return values


def spans(count: int, max_length: int) -> Iterator[slice]:
    """Return slices of nearly equal length that cover `count` items."""
    parts = -(-count // max_length)
    return (slice(count * part // parts, count * (part + 1) // parts) for part in range(parts))


def _sample(X: Any) -> Any:
    return X[:: -(-X.shape[0] // SAMPLED_ROWS)]


def _squares(rows: Any) -> Any:
    if is_sparse(rows):
        return np.asarray(rows.multiply(rows).sum(axis=1)).ravel()
    return np.vecdot(rows, rows) if isinstance(rows, np.ndarray) else (rows * rows).sum(axis=1)


def _variance(X: Any, device: Device) -> float:
    """Return the variance of all the values. A guess at their mean is subtracted, for accuracy."""
    count = X.shape[0] * X.shape[1]
    values = X.data[: X.nnz] if is_sparse(X) else X.reshape(-1)
    with np.errstate(all="ignore"):
        guess = float(_sample(X).astype(np.float64).mean())
        total, squares = (count - len(values)) * -guess, (count - len(values)) * guess * guess
        for part in spans(len(values), device.chunk):
            apart = device.xp.asarray(values[part]).astype(np.float64)
            apart -= guess
            total, squares = total + float(apart.sum()), squares + float(apart @ apart)
        return max(float(squares / count - np.square(total / count)), 0.0)
