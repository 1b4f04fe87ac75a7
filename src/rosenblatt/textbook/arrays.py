"""Converts lists, arrays and data frames to exact rows, and labels to signs."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.exact import as_typed
from rosenblatt.labels import encode_signed
from rosenblatt.language import tr
from rosenblatt.layouts import typed_rows
from rosenblatt.textbook.problem import MAX_DIGITS, check_size


def exact_rows(X: Any, form: str) -> list[list[Fraction]]:
    if not hasattr(X, "shape"):
        if isinstance(X, Iterable):  # as lists, rows of float32 keep their own digits
            X = [list(row) if np.ndim(row) == 1 else row for row in X]
        X = np.array(X, object)
    if len(X.shape) != 2 or 0 in X.shape:
        raise InputError(
            tr(
                "X must hold rows of equal length, such as [[3, 3], [4, 3]]. "
                "For one feature, write [[3], [4]]."
            )
        )
    check_size(X.shape[0], X.shape[1], form)
    return [
        [as_typed(x, f"X[{i}, {j}]", MAX_DIGITS) for j, x in enumerate(row)]
        for i, row in enumerate(typed_rows(X))
    ]


def signs(y: Any, n_rows: int) -> tuple[list[int], list[str]]:
    """Return each label as +1 or -1, and the names of the negative and the positive class."""
    classes, codes = encode_signed(y, n_rows)
    if classes in ([1], [-1]):  # the sign says which class this is
        return [int(classes[0])] * n_rows, ["-1", "1"]
    if len(classes) != 2:
        raise InputError(
            tr(
                "A trace needs two classes, but y has {n}. "
                "For one class against the rest, pass y == label.",
                n=len(classes),
            )
        )
    return (2 * codes - 1).tolist(), list(map(str, classes))
