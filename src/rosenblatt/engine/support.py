"""Training rows that a model keeps, dense or CSR."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rosenblatt.engine.learner import checked
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array


def stack(parts: list[Any]) -> Any:
    """Blocks of rows as one; sparse if any of them is."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")


def inner_products(A: Any, B: Any) -> Array:
    """A·Bᵀ as a dense, C-ordered array."""
    products = A @ B.T
    return np.ascontiguousarray(
        products if isinstance(products, np.ndarray) else products.toarray()
    )


def rows_to_arrays(rows: Any) -> dict[str, Array]:
    if isinstance(rows, np.ndarray):
        return {"support": rows}
    return {
        "support_data": rows.data,
        "support_indices": rows.indices.astype(np.int64),
        "support_indptr": rows.indptr.astype(np.int64),
    }


def rows_from_arrays(arrays: Mapping[str, Array], width: int) -> Any:
    if "support" in arrays:
        return checked(arrays, "support", np.float64, None, width)
    from scipy import sparse

    data = checked(arrays, "support_data", np.float64, None)
    indices = checked(arrays, "support_indices", np.int64, len(data))
    indptr = checked(arrays, "support_indptr", np.int64, None)
    return Matrix(sparse.csr_array((data, indices, indptr), (len(indptr) - 1, width))).X
