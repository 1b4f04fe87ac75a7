"""From what Python users hold (lists, arrays, data frames) to exact rows and signs."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.labels import read_labels
from rosenblatt.layouts import as_dense
from rosenblatt.textbook.exact import as_typed
from rosenblatt.textbook.problem import check_size


def exact_rows(X: Any, form: str) -> list[list[Fraction]]:
    if not hasattr(X, "shape"):
        if isinstance(X, Iterable):  # as lists, rows of float32 keep their own digits
            X = [list(row) if np.ndim(row) == 1 else row for row in X]
        X = np.array(X, object)
    if len(X.shape) != 2 or 0 in X.shape:
        raise InputError(
            "X must hold rows of equal length, such as [[3, 3], [4, 3]]. "
            "For one feature, write [[3], [4]]."
        )
    check_size(X.shape[0], X.shape[1], form)
    if hasattr(X, "columns"):  # column by column, so that each keeps its own type
        by_place = getattr(X, "iloc", X)  # names may repeat
        X = zip(*(by_place[:, j].to_numpy() for j in range(X.shape[1])), strict=True)
    else:
        X = np.asarray(as_dense(X))
    return [[as_typed(x, f"X[{i}, {j}]") for j, x in enumerate(row)] for i, row in enumerate(X)]


def signs(y: Any, n_rows: int) -> tuple[list[int], list[str]]:
    """Each label as +1 or -1, and the names of the negative and the positive class."""
    classes, codes = read_labels(y, n_rows)
    if classes in ([1], [-1]):  # the sign says which class this is
        return [int(classes[0])] * n_rows, ["-1", "1"]
    if len(classes) != 2:
        raise InputError(
            f"A trace needs two classes, but y has {len(classes)}. "
            "For one class against the rest, pass y == label."
        )
    return (2 * codes - 1).tolist(), list(map(str, classes))
