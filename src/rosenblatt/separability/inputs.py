"""Turning what a caller passes into floats, without losing the exact values."""

from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.layouts import as_dense, csr, is_sparse
from rosenblatt.separability.arithmetic import nearest_floats
from rosenblatt.separability.system import ExactRows

# Every integer below this is a float.
WHOLE = 2**53
# A Decimal such as 1e-999999999 would take hours to write out.
MOST_EXPONENT = 1000


def read_points(X: Any) -> tuple[Any, ExactRows | None]:
    """A float64 array or canonical CSR, and the true rows if that only rounds them."""
    if is_sparse(X):
        return _read_sparse(X)
    try:
        table = np.asarray(X)
    except ValueError:
        raise InputError("The rows of X differ in length. Give each the same columns.") from None
    _require_table(table)
    if table.dtype.kind in "biuf" and table.dtype.itemsize <= 8:
        floats = np.ascontiguousarray(table, dtype=float)
        peak = max(floats.max(), -floats.min())
        if peak < WHOLE or (np.isfinite(peak) and table is X and table.dtype.kind == "f"):
            return floats, None
        _require_finite(floats)
    # Converting column by column keeps the large integers of a table that also has floats.
    cells = np.asarray(X.astype(object) if hasattr(X, "astype") else X, dtype=object)
    exact = np.empty(cells.shape, dtype=object)
    for (row, column), cell in np.ndenumerate(cells):
        exact[row, column] = _fraction(cell, row, column)
    floats = nearest_floats(exact)
    _require_finite(floats)
    return floats, lambda rows, columns: exact[rows][:, columns]


def _read_sparse(X: Any) -> tuple[Any, ExactRows | None]:
    _require_table(X)
    if X.dtype.kind not in "biuf":
        raise InputError(f"X holds {X.dtype} values. Give real numbers.")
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
            f"X must have rows and columns, but its shape is {X.shape}. "
            "For a single feature, write [[1], [2], [3]]."
        )


def _require_finite(floats: np.ndarray) -> None:
    if not np.isfinite(floats).all():
        raise _not_finite(*np.argwhere(~np.isfinite(floats))[0])


def _not_finite(row: int, column: int) -> InputError:
    return InputError(
        f"X[{row}, {column}] is missing, infinite or too large for a float. "
        "Give a finite number, or drop the row."
    )


def _fraction(cell: Any, row: int, column: int) -> Fraction:
    if isinstance(cell, np.integer | np.bool_):
        return Fraction(int(cell))
    if isinstance(cell, Rational):
        return Fraction(cell)
    if not isinstance(cell, float | np.floating | Decimal):
        raise InputError(
            f"X[{row}, {column}] is {cell!r:.40}, not a number. "
            "Encode text as numbers, and drop rows with missing values."
        )
    if isinstance(cell, Decimal) and abs(cell.adjusted()) > MOST_EXPONENT:
        raise InputError(
            f"X[{row}, {column}] has more than {MOST_EXPONENT:,} digits. Round or rescale it."
        )
    try:
        return Fraction(*cell.as_integer_ratio())
    except (ValueError, OverflowError):
        raise _not_finite(row, column) from None


def shortest_decimals(X: Any) -> ExactRows:
    """Each float as the shortest decimal that rounds to it: as typed, if that had 15 digits."""

    def exact(rows: np.ndarray, columns: Any) -> np.ndarray:
        floats = X[rows][:, columns]
        floats = as_dense(floats)
        values, used = np.zeros(floats.shape, dtype=object), floats != 0
        values[used] = [Fraction(Decimal(repr(value))) for value in floats[used].tolist()]
        return values

    return exact
