"""Telling sparse matrices from dense ones. SciPy is slow to import, so dense data does without."""

from typing import Any


def is_sparse(rows: Any) -> bool:
    return hasattr(type(rows), "nnz")  # a DataFrame would answer for a column of that name


def as_dense(rows: Any) -> Any:
    return rows.toarray() if is_sparse(rows) else rows


def csr(*args: Any, **options: Any) -> Any:
    from scipy import sparse

    return sparse.csr_array(*args, **options)
