"""Labels of any type, and their indices among the classes."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.layouts import is_sparse

GUESSED_FROM = 256  # labels; usually they show every class, which spares sorting them all


def as_labels(y: Any) -> Array:
    """A 1-D array that keeps each label's type."""
    if isinstance(y, np.ndarray) and y.ndim == 1:
        return y
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and not all(isinstance(label, list | np.ndarray) for label in y):
        plain = all(isinstance(label, str) for label in y) or all(
            isinstance(label, int | float | Real | np.bool_) for label in y
        )
        return np.array(y) if plain else np.fromiter(y, object, len(y))
    array = y if is_sparse(y) else np.asarray(y)
    return array if array.ndim == 1 else column_or_1d(array, warn=True)


def encode(y: Array) -> tuple[Array, Array]:
    """The sorted classes, and each label's index among them."""
    if y.dtype == object:
        classes = _sorted_objects(set(y))
        codes = indices(y, classes)
    else:
        classes = np.unique(y[:: len(y) // GUESSED_FROM + 1])
        codes = indices(y, classes)
        if codes is None:
            classes, codes = np.unique(y, return_inverse=True)
    _refuse_non_classes(classes)
    return classes, np.asarray(codes, np.int32)


def indices(y: Array, classes: Array) -> Array | None:
    """Each label's index among sorted classes, or None if one is not among them."""
    if y.dtype == object or classes.dtype == object or _is_text(y) != _is_text(classes):
        places = {label: place for place, label in enumerate(classes)}
        try:
            return np.fromiter(map(places.__getitem__, y), np.int32, len(y))
        except KeyError:
            return None
    if len(classes) == 2:
        positive = y == classes[1]
        return positive.astype(np.int32) if (positive | (y == classes[0])).all() else None
    codes = classes.searchsorted(y)
    return codes.astype(np.int32) if (classes.take(codes, mode="clip") == y).all() else None


def merged(classes: Array, more: Array) -> Array:
    """The sorted union. Numbers stay numbers beside text."""
    alike = _is_text(classes) == _is_text(more)
    return encode(np.concatenate([classes, more], dtype=None if alike else object))[0]


def _is_text(labels: Array) -> bool:
    return labels.dtype.kind in "UST"


def _sorted_objects(distinct: set[Any]) -> Array:
    try:
        ordered = sorted(distinct)
    except TypeError:
        ordered = sorted(distinct, key=lambda label: (type(label).__name__, str(label)))
    return np.fromiter(ordered, object, len(ordered))


def _refuse_non_classes(classes: Array) -> None:
    if classes.dtype.kind in "biuUS":
        return
    for label in classes:
        # pandas' NA is not even unequal to itself.
        if label is None or str(label == label) != "True":
            raise InputError("Input y contains NaN or a missing label. Drop those rows.")
        if isinstance(label, float | np.floating) and not float(label).is_integer():
            raise InputError(
                f"Unknown label type: continuous (y holds {label}). A perceptron needs classes; "
                "if these are classes, pass them as strings."
            )
