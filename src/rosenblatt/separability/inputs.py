"""Converts the caller's X to floats, and keeps the exact values if floats only round them."""

from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.exact import as_stored, nearest_floats
from rosenblatt.language import tr
from rosenblatt.layouts import csr, is_sparse, typed_rows
from rosenblatt.separability.system import ExactRows

# Every integer below this is a float.
WHOLE = 2**53


def read_points(X: Any) -> tuple[Any, ExactRows | None]:
    """Return a float64 array or sorted CSR, and the true rows if those floats only round them."""
    if is_sparse(X):
        return _read_sparse(X)
    try:
        table = np.asarray(X)
    except ValueError:
        raise InputError(
            tr("The rows of X differ in length. Give each the same columns.")
        ) from None
    _require_table(table)
    if table.dtype.kind in "biuf" and table.dtype.itemsize <= 8:
        floats = np.ascontiguousarray(table, dtype=float)
        peak = max(floats.max(), -floats.min())
        if peak < WHOLE or (np.isfinite(peak) and table is X and table.dtype.kind == "f"):
            return floats, None
        _require_finite(floats)
    exact = np.empty(table.shape, dtype=object)
    for i, row in enumerate(typed_rows(X)):
        exact[i] = [as_stored(cell, f"X[{i}, {j}]") for j, cell in enumerate(row)]
    floats = nearest_floats(exact)
    _require_finite(floats)
    return floats, lambda rows, columns: exact[rows][:, columns]


def _read_sparse(X: Any) -> tuple[Any, ExactRows | None]:
    _require_table(X)
    if X.dtype.kind not in "biuf":
        raise InputError(tr("X holds {dtype} values. Give real numbers.", dtype=X.dtype))
    given = csr(X, copy=True)
    given.check_format()
    given.sum_duplicates()
    floats = given.astype(float, copy=False)
    if not np.isfinite(floats.data).all():
        cells = floats.tocoo()
        first = np.isfinite(cells.data).argmin()
        raise _not_finite(cells.row[first], cells.col[first])
    if given.dtype.kind in "iu" and abs(floats.data).max(initial=0) >= WHOLE:
        return floats, lambda rows, columns: given[rows][:, columns].toarray().astype(object)
    return floats, None


def _require_table(X: Any) -> None:
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(
            tr(
                "X must have rows and columns, but its shape is {shape}. "
                "For a single feature, write [[1], [2], [3]].",
                shape=X.shape,
            )
        )


def _require_finite(floats: np.ndarray) -> None:
    if not np.isfinite(floats).all():
        raise _not_finite(*np.argwhere(~np.isfinite(floats))[0])


def _not_finite(row: int, column: int) -> InputError:
    return InputError(
        tr(
            "X[{row}, {column}] is missing, infinite or too large for a float. "
            "Give a finite number, or drop the row.",
            row=row,
            column=column,
        )
    )
