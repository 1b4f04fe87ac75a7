"""Checking the parts of a model file's header that say how the model was made.

Predictions do not use them, but reports do. Keys that this release does not show may hold anything.
"""

from collections.abc import Callable
from typing import Any

from rosenblatt.model.archive import TAGGER, Header

Test = Callable[[Any], bool]


def check_description(header: Header) -> None:
    """Raise ValueError if a value has the wrong type, or lacks one that is shown beside it."""
    tests = {
        "origin": _ORIGIN,
        "figures": _are_tagger_figures if TAGGER in header["requires"] else _FIGURES,
        "checkpoint": lambda value: value is None or "finished" in dict(value),
    }
    for key, is_valid in tests.items():
        if not is_valid(header.get(key)):
            raise ValueError(f"{key!r} in its header is not valid")


def is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**53


def _is_number(value: Any) -> bool:
    return type(value) is float or is_count(value)


def _is_share(value: Any) -> bool:
    return _is_number(value) and 0 <= value <= 1


def _is_text(value: Any) -> bool:
    return type(value) is str


def _list_of(test: Test) -> Test:
    return lambda value: type(value) is list and all(map(test, value))


def _record(required: dict[str, Test], *groups: dict[str, Test]) -> Test:
    """Return a test of a dict. It may lack a group's first key, but otherwise has all the group."""

    def test(value: Any) -> bool:
        if type(value) is not dict:
            return False
        present = [required, *(group for group in groups if next(iter(group)) in value)]
        return all(key in value and g[key](value[key]) for g in present for key in g)

    return test


_ORIGIN = _record(
    {"version": _is_text},
    {"source": _list_of(_is_text)},
    {"options": _record({}, {"threshold": _is_share})},
)
_CANDIDATE = _record(
    {"margin": _is_number, "epochs": is_count, "accuracy": _is_share}, {"gamma": _is_number}
)
_FIGURES = _record(
    {},
    {"n_train": is_count},
    {"n_sampled": is_count},
    {"train_accuracy": _is_share, "n_train": is_count},
    {"test_accuracy": _is_share, "n_test": is_count},
    {"cv_accuracy": _is_share, "cv_std": _is_share, "cv_accuracies": _list_of(_is_share)},
    {"chosen": _CANDIDATE, "tried": _list_of(_CANDIDATE), "n_tuning_rows": is_count},
)
_TAGGER_FIGURES = _record(
    {},
    {"n_train": is_count, "n_train_tokens": is_count},
    {"test_accuracy": _is_share, "n_test_tokens": is_count},
    {"f1": _is_share, "precision": _is_share, "recall": _is_share, "support": is_count},
    {"n_unknown": is_count},
)


def _are_tagger_figures(value: Any) -> bool:
    """With no unknown words, their accuracy is null."""
    return _TAGGER_FIGURES(value) and (
        not value.get("n_unknown") or _is_share(value.get("unknown_accuracy"))
    )
