"""Support rows: the training rows that a model keeps, dense or CSR."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rosenblatt.engine.learner import checked
from rosenblatt.engine.matrix import USABLE_TYPES, Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.layouts import as_dense, csr, is_sparse

WIDE = 16  # with more columns than this for each stored value, empty columns are removed first
FULL = 8  # with up to so many cells for each stored value, a dense product is faster


def stack(parts: list[Any]) -> Any:
    """Join matrices from top to bottom. The result is sparse if any of them is."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack([csr(part) for part in parts], format="csr")


def inner_products(A: Any, B: Any) -> Any:
    """Return A·Bᵀ as a dense, C-ordered array, on the device that holds them."""
    if is_sparse(A) and is_sparse(B) and A.shape[1] > WIDE * (A.nnz + B.nnz):
        A, B = _without_empty_columns(A, B)
    elif is_sparse(A) and is_sparse(B) and all(FULL * X.nnz >= np.prod(X.shape) for X in (A, B)):
        A, B = as_dense(A), as_dense(B)
    products = as_dense(A @ B.T)
    return products if products.flags.c_contiguous else products.copy(order="C")


def _without_empty_columns(A: Any, B: Any) -> tuple[Any, Any]:
    used, columns = np.unique(np.concatenate([A.indices, B.indices]), return_inverse=True)
    in_a, in_b = np.split(columns, [len(A.indices)])
    return (
        type(A)((A.data, in_a, A.indptr), (A.shape[0], len(used) + 1)),
        type(B)((B.data, in_b, B.indptr), (B.shape[0], len(used) + 1)),
    )


def rows_to_arrays(rows: Any) -> dict[str, Array]:
    if isinstance(rows, np.ndarray):
        return {"support": rows}
    return {
        "support_data": rows.data.astype(np.float64, copy=False),
        "support_indices": rows.indices.astype(np.int64),
        "support_indptr": rows.indptr.astype(np.int64),
    }


def rows_from_arrays(arrays: Mapping[str, Array], n_features: int) -> Any:
    if "support" in arrays:
        rows = arrays["support"]
        dtype = rows.dtype if rows.dtype in USABLE_TYPES else np.float64
        return checked({"support": rows}, "support", dtype, None, n_features)
    data = checked(arrays, "support_data", np.float64, None)
    indices = checked(arrays, "support_indices", np.int64, len(data))
    indptr = checked(arrays, "support_indptr", np.int64, None)
    return Matrix(csr((data, indices, indptr), (len(indptr) - 1, n_features))).X
