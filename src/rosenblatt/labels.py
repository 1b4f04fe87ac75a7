"""The labels that a caller gives to `trace` or `check_separable`. It needs only NumPy."""

import re
import unicodedata
from typing import Any

import numpy as np

from rosenblatt.errors import InputError

_NEGATION = re.compile(
    r"^(?:[负負反否不非无無没未阴陰错錯假]|(?:n|no|non|not|nein|neg|negative|false)(?![^\W_]))"
    r"|[-−–—]$"
)


def is_negation(label: str, other: str) -> bool:
    """Whether, of two classes, `label` names the negative one: as `-` does beside `+`."""
    label, other = (unicodedata.normalize("NFKC", word).casefold() for word in (label, other))
    is_prefixed = label in (prefix + other for prefix in ("no", "non", "un", "in", "ab"))
    return is_prefixed or bool(_NEGATION.search(label) and not _NEGATION.search(other))


def read_labels(y: Any, n_rows: int) -> tuple[list[Any], np.ndarray]:
    """The classes in ascending order, and the place of each row's class among them."""
    # NumPy would turn a list's NaN or 1 into text if there were text beside it.
    labels = np.asarray(y, None if hasattr(y, "dtype") else object)
    if labels.shape not in ((n_rows,), (n_rows, 1)):
        raise InputError(
            f"X has {n_rows} rows, but y has shape {labels.shape}. Give one label each."
        )
    labels = labels.ravel()
    try:
        if labels.dtype == object:  # sorting them all would be slow
            places = {label: place for place, label in enumerate(sorted(set(labels)))}
            classes, codes = list(places), np.fromiter(map(places.__getitem__, labels), np.intp)
        else:
            distinct, codes = np.unique(labels, return_inverse=True)
            classes = distinct.tolist()
        missing = any(label is None or label != label for label in classes)
    except TypeError:
        missing = True
    if missing:
        raise InputError(
            "y has missing labels, or mixes text and numbers. Give labels of one kind."
        )
    return [label.item() if isinstance(label, np.generic) else label for label in classes], codes
