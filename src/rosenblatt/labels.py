"""From labels given in Python to classes and their indices ("codes"). It needs only NumPy.

There is one rule: a label may be of any hashable type, but not missing, and not a float with a
fractional part. Such floats are most likely measurements.
"""

import re
import unicodedata
import warnings
from numbers import Real
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr

SAMPLED_LABELS = 256  # so many usually show every class, and then no full sort is needed
_NEGATION = re.compile(
    r"^(?:[负負反否不非无無没未阴陰错錯假]|(?:n|no|non|not|nein|neg|negative|false)(?![^\W_]))"
    r"|[-−–—]$|^[-−]\d"
)


def is_negation(label: str, other: str) -> bool:
    """Return whether `label` names the negative one of two classes, as `-` does beside `+`."""
    label, other = (unicodedata.normalize("NFKC", word).casefold() for word in (label, other))
    is_prefixed = label in (prefix + other for prefix in ("no", "non", "un", "in", "ab"))
    return is_prefixed or bool(_NEGATION.search(label) and not _NEGATION.search(other))


def as_labels(y: Any, column_warning: type[Warning] | None = None) -> np.ndarray:
    """Return a 1-D array that keeps each label's type. A single column is accepted too."""
    if isinstance(y, np.ndarray) and y.ndim == 1:
        return y
    if y is None:
        raise InputError(tr("This call requires y to be passed, but the target y is None."))
    is_list = isinstance(y, list | tuple)
    if is_list and not all(isinstance(label, list | np.ndarray) for label in y):
        # NumPy would turn a NaN or a 1 into text if there were text beside it.
        kinds = (str, int | float | Real | np.bool_)
        alike = any(all(isinstance(label, kind) for label in y) for kind in kinds)
        return np.array(y) if alike else np.fromiter(y, object, len(y))
    array = np.asarray(y, object if is_list else None)
    if array.shape[1:] not in ((), (1,)) or not array.ndim:
        raise InputError(
            tr(
                "y should be a 1d array, but its shape is {shape}. Give the rows one label each.",
                shape=array.shape,
            )
        )
    if array.ndim == 2 and column_warning:
        message = tr("A column-vector y was passed when a 1d array was expected. Use y.ravel().")
        warnings.warn(message, column_warning, stacklevel=3)
    return as_labels(array[:, 0].tolist()) if is_list and array.ndim == 2 else array.ravel()


def encode(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each label's index among them."""
    if y.dtype == object:
        try:
            distinct = list(set(y))
        except TypeError:
            raise InputError(
                tr("y holds a list, or another container. Give the rows one label each.")
            ) from None
        _refuse_non_classes(distinct)
        try:
            distinct = sorted(distinct)
        except TypeError:
            distinct.sort(key=lambda label: (type(label).__name__, str(label)))
        classes = np.fromiter(distinct, object, len(distinct))
    else:
        classes = np.unique(y[:: len(y) // SAMPLED_LABELS + 1])
    if (codes := indices(y, classes)) is None:
        classes, codes = np.unique(y, return_inverse=True)
    if classes.dtype.kind not in "biuUSO":
        _refuse_non_classes(classes)
    return classes, np.asarray(codes, np.int32)


def encode_signed(y: Any, n_rows: int) -> tuple[list[Any], np.ndarray]:
    """Return the classes as a list, and the codes. Of two classes, the second is the positive one.

    The classes are sorted, except that a negation such as `-` or 负 comes before its opposite.
    """
    y = as_labels(y)
    if len(y) != n_rows:
        raise InputError(
            tr(
                "X has {rows} rows, but y has {labels} labels. Give the rows one label each.",
                rows=n_rows,
                labels=len(y),
            )
        )
    distinct, codes = encode(y)
    classes = [c.item() if isinstance(c, np.generic) else c for c in distinct.tolist()]
    if [isinstance(c, str) for c in classes] == [True, True] and is_negation(*classes[::-1]):
        return classes[::-1], 1 - codes
    return classes, codes


def indices(y: np.ndarray, classes: np.ndarray) -> np.ndarray | None:
    """Return each label's index among the sorted classes, or None if one is not among them."""
    if y.dtype == object or classes.dtype == object or _is_text(y) != _is_text(classes):
        places = {label: place for place, label in enumerate(classes)}
        try:
            return np.fromiter(map(places.__getitem__, y), np.int32, len(y))
        except (KeyError, TypeError):
            return None
    if len(classes) == 2:
        positive = y == classes[1]
        return positive.astype(np.int32) if (positive | (y == classes[0])).all() else None
    codes = classes.searchsorted(y)
    return codes.astype(np.int32) if (classes.take(codes, mode="clip") == y).all() else None


def merged(classes: np.ndarray, more: np.ndarray) -> np.ndarray:
    """Return the sorted union. Numbers stay numbers, even beside text."""
    alike = _is_text(classes) == _is_text(more)
    return encode(np.concatenate([classes, more], dtype=None if alike else object))[0]


def _is_text(labels: np.ndarray) -> bool:
    return labels.dtype.kind in "UST"


def _refuse_non_classes(classes: Any) -> None:
    for label in classes:
        # Comparing pandas' NA with itself gives NA, which is neither true nor false.
        if label is None or str(label == label) != "True":
            raise InputError(tr("Input y contains NaN or a missing label. Drop those rows."))
        if isinstance(label, float | np.floating) and not float(label).is_integer():
            raise InputError(
                tr(
                    "Unknown label type: continuous (y holds {label}). A perceptron needs classes; "
                    "if these are classes, pass them as strings.",
                    label=label,
                )
            )
