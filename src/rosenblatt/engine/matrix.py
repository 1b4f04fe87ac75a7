"""A feature matrix, checked and arranged for the compiled loops, which do not check bounds."""

import copy
from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array, Rows
from rosenblatt.engine.threads import in_parts
from rosenblatt.errors import InputError
from rosenblatt.jit import compiled
from rosenblatt.language import tr

USABLE_TYPES = (np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.uint8))
INTEGER_TYPES = (np.dtype(np.int64), np.dtype(np.int32))
MAX_CONVERTED = 2**22  # integers; to score fewer, it is not worth compiling for their type
FEW_COLUMNS = 16  # columns for each stored value, above which it pays to leave the empty ones out
_SORTED, _UNSORTED, _CORRUPT = range(3)


class Matrix:
    """A 2-D array or a CSR matrix. It is copied only if the loops cannot use its layout or type.

    DataFrames are usually in Fortran order, which a linear model can score without a copy. With
    `any_order`, such an array is kept as it is, and `rows` holds its columns. A large array of
    integers is then kept too.
    """

    __slots__ = ("X", "by_column", "dense", "n_features", "n_rows", "rows", "values")

    def __init__(self, X: Any, *, any_order: bool = False) -> None:
        self.n_rows, self.n_features = X.shape
        self.dense = isinstance(X, np.ndarray)
        self.by_column = any_order and self.dense and X.flags.fnc
        self.X: Any
        self.rows: Rows
        if self.dense:
            is_kept = any_order and X.dtype in INTEGER_TYPES and X.size > MAX_CONVERTED
            dtype = X.dtype if is_kept else _usable_type(X.dtype)
            self.rows = _read_only(X.T if self.by_column else X, dtype)
            self.X, self.values = self.rows.T if self.by_column else self.rows, self.rows.ravel()
        else:
            self.X, self.rows = _canonical(X)
            self.values = self.rows[0]

    @property
    def row_length(self) -> int:
        """The mean number of stored values in a row, rounded up."""
        return len(self.values) // max(self.n_rows, 1) + 1

    @property
    def uses_few_columns(self) -> bool:
        return not self.dense and FEW_COLUMNS * len(self.values) < self.n_features

    def without_empty_columns(self) -> tuple[Array, "Matrix"]:
        """Return the columns that this sparse matrix uses, and a matrix of those alone."""
        values, indices, indptr = self.rows
        columns = np.unique(indices)
        narrow = copy.copy(self)  # It has no `X`, since SciPy takes long to make one.
        narrow.X, narrow.n_features = None, len(columns)
        narrow.rows = values, _read_only(columns.searchsorted(indices), indices.dtype), indptr
        return columns, narrow

    def require_shape(self, weights: Array, bias: Array) -> None:
        if weights.shape != (len(bias), self.n_features) or not len(bias):
            raise InputError(
                tr(
                    "X has {n_features} features, which does not fit weights of shape {shape} "
                    "with {n_bias} intercepts.",
                    n_features=self.n_features,
                    shape=weights.shape,
                    n_bias=len(bias),
                )
            )

    def largest(self, n_jobs: int | None = None) -> float:
        """Return the largest absolute value. Refuse NaN and infinity."""
        if self.values.dtype == np.uint8:
            return 255.0
        # Without the sign bit, floats sort as integers do, with NaN last. Integers are faster.
        bits = self.values.view(f"u{self.values.itemsize}")
        parts = in_parts(lambda a, b: _largest_bits(bits[a:b]), len(bits), 1, n_jobs)
        largest = float(bits.dtype.type(max(parts)).view(self.values.dtype))
        if not largest < np.inf:
            self.refuse_non_finite()
        return largest

    def refuse_non_finite(self) -> None:
        """Raise an error that names the first NaN or infinite value, if there is one."""
        place = int(np.argmin(np.isfinite(self.values))) if len(self.values) else None
        if place is None or np.isfinite(self.values[place]):
            return
        if self.dense:
            row, column = np.unravel_index(place, self.X.shape, "F" if self.by_column else "C")
        else:
            row = np.searchsorted(self.X.indptr, place, side="right") - 1
            column = self.X.indices[place]
        found = "NaN" if np.isnan(self.values[place]) else tr("infinity")
        raise InputError(
            tr(
                "Input X contains {found} at row {row}, column {column}. Fill it in or drop "
                "the row.",
                found=found,
                row=row,
                column=column,
            )
        )


def _usable_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the smallest usable type that holds the values as exactly as float64 does."""
    if dtype in USABLE_TYPES:
        return dtype
    return next((t for t in USABLE_TYPES[::-1] if np.can_cast(dtype, t)), USABLE_TYPES[0])


def _read_only(array: Array, dtype: np.dtype[Any]) -> Array:
    """Return a read-only view. It protects the data, and Numba then compiles for one type only."""
    view = np.ascontiguousarray(array, dtype)
    view = view.view() if view.flags.aligned else view.copy()
    view.setflags(write=False)
    return view


def _canonical(X: Any) -> tuple[Any, tuple[Array, Array, Array]]:
    """Return CSR with sorted columns, and its arrays. Its sums then equal those of dense rows."""
    kind = np.promote_types(np.int32, np.promote_types(X.indices.dtype, X.indptr.dtype))
    data = _read_only(X.data, _usable_type(X.dtype))
    indices, indptr = (_read_only(a, kind).view(f"u{kind.itemsize}") for a in (X.indices, X.indptr))
    shaped = len(indptr) == X.shape[0] + 1 and len(indices) == len(data)
    state = _inspect(indices, indptr, np.uint64(X.shape[1])) if shaped else _CORRUPT
    if state == _CORRUPT:
        raise InputError(tr("The sparse matrix is corrupt: its indices do not fit its shape."))
    if state == _UNSORTED:
        tidy = type(X)((X.data, X.indices, X.indptr), X.shape, copy=True)
        tidy.sum_duplicates()
        return _canonical(tidy)
    return X, (data[: indptr[-1]], indices[: indptr[-1]], indptr)


@compiled
def _inspect(indices: Array, indptr: Array, n_features: int) -> int:
    if indptr[0] != 0 or indptr[-1] > len(indices):
        return _CORRUPT
    # In a sorted matrix, an index is greater than the one before, except where a row starts.
    falls = 0
    for i in range(1, len(indptr)):
        start, stop = indptr[i - 1], indptr[i]
        if start > stop or stop > indptr[-1]:
            return _CORRUPT
        if 0 < start < stop:
            falls -= indices[start] <= indices[np.intp(start) - 1]
    used = indices[: indptr[-1]]
    if len(used) == 0:
        return _SORTED
    greatest, later = used[0], used[1:]
    for k in range(len(later)):
        falls += later[k] <= used[k]
        greatest = max(greatest, later[k])
    if greatest >= n_features:
        return _CORRUPT
    return _UNSORTED if falls else _SORTED


@compiled
def _largest_bits(bits: Array) -> int:
    unsigned = bits.dtype.type
    without_sign = unsigned(unsigned(-1) >> unsigned(1))
    largest = unsigned(0)
    for k in range(len(bits)):
        largest = max(largest, unsigned(bits[k] & without_sign))
    return largest
