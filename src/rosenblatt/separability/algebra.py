"""Linear algebra in floats, with the same bits on every processor. BLAS does not give that."""

from functools import cache
from typing import Any

import numpy as np

from rosenblatt.layouts import is_sparse
from rosenblatt.separability import loops
from rosenblatt.separability.budget import WORK_IN_ONE_CALL


@cache
def get_loops(is_compiled: bool) -> Any:
    if not is_compiled:
        return loops
    from rosenblatt.separability import compiled  # slow to import

    return compiled


def products(rows: Any, vectors: np.ndarray, is_compiled: bool) -> np.ndarray:
    """Return `rows @ vectors.T`. The rows may be CSR."""
    out = np.zeros((rows.shape[0], len(vectors)))
    if is_sparse(rows):  # SciPy's own product is fused with its sum on some processors
        filled = np.flatnonzero(np.diff(rows.indptr))
        for place, vector in enumerate(vectors if len(filled) else ()):
            terms = rows.data * vector.take(rows.indices)
            out[filled, place] = np.add.reduceat(terms, rows.indptr[filled])
        return out
    # Numba would compile again for an array that is read-only, so all are passed as that.
    rows, vectors = np.ascontiguousarray(rows, float).view(), np.array(vectors, float, order="C")
    rows.setflags(False)
    step = WORK_IN_ONE_CALL // (vectors.size + 1) + 1
    for start in range(0, len(rows), step):
        get_loops(is_compiled).multiply(
            rows[start : start + step], vectors, out[start : start + step]
        )
    return out


def eliminate(
    matrix: np.ndarray, least: float, is_compiled: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Choose independent rows by Gauss-Jordan elimination, with pivots larger than `least`.

    Return a table, the rows chosen, and the others. In the table, each other row is written as a
    combination of the chosen ones. If the matrix is square and regular, `table[chosen]` is the
    inverse of `matrix[chosen]`.
    """
    table, (n_rows, n_columns) = np.array(matrix, order="C"), matrix.shape
    pivot_of, step = np.full(n_rows, -1, np.intp), WORK_IN_ONE_CALL // (2 * table.size + 1) + 1
    for start in range(0, n_columns, step):
        get_loops(is_compiled).exchange(table, pivot_of, start, min(start + step, n_columns), least)
    order = pivot_of.argsort(kind="stable")
    n_others = np.count_nonzero(pivot_of < 0)
    others, chosen = order[:n_others], order[n_others:]
    if len(chosen) < n_columns:
        table = table[:, pivot_of[chosen]]
    return table, chosen, others
