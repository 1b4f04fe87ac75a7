"""Tells arrays, sparse matrices and data frames apart, without importing their libraries."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike


class Shaped(Protocol):
    """A sparse matrix, or a data frame of pandas, Polars or Arrow."""

    @property
    def shape(self) -> tuple[int, ...]: ...


MatrixLike = ArrayLike | Shaped | Iterable[Iterable[object]]
Labels = ArrayLike | Iterable[object]


def is_sparse(rows: Any) -> bool:
    return hasattr(type(rows), "nnz")  # a DataFrame could have a column of that name


def as_dense(rows: Any) -> Any:
    return rows.toarray() if is_sparse(rows) else rows


def csr(*args: Any, **options: Any) -> Any:
    from scipy import sparse

    return sparse.csr_array(*args, **options)


def column_names(X: Any) -> list[Any]:
    """Return the names of a data frame's columns. Anything else has none."""
    # In Arrow, `columns` holds the values.
    return list(X.column_names if _is_arrow(X) else getattr(X, "columns", ()))


def typed_rows(X: Any) -> Iterable[Iterable[Any]]:
    """Return the rows of a matrix or a data frame. Each column of a frame keeps its own type."""
    if not (names := column_names(X)):
        return np.asarray(as_dense(X), None if hasattr(X, "shape") else object)
    cells = getattr(X, "iloc", X)  # by position, since names may repeat
    columns = X.columns if _is_arrow(X) else (cells[:, j] for j in range(len(names)))
    return zip(*map(np.asarray, columns), strict=True)


def _is_arrow(X: Any) -> bool:
    return hasattr(type(X), "column_names")
