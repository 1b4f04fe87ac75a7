"""Features that the user gives for each token, with the meaning that they have in CRFsuite."""

from array import array
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import chain, repeat
from numbers import Real
from operator import iadd
from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.model.vocabulary import pack_words, unpack_words
from rosenblatt.tagging.sentences import FIRST_FEATURE, Sentences, starts_of

MAX_VALUE = 1e9  # so that no weight can overflow
_NUMBERS = (int, float, np.bool_, Real)


def flatten(token: Any, prefix: str, names: list[str], values: list[Any]) -> None:
    """Append the features of a dict, a list or a set. A string value joins its key's name."""
    if isinstance(token, Mapping):
        for key, value in token.items():
            if isinstance(value, str):
                names.append(prefix + key + ":" + value)
                values.append(1.0)
            elif isinstance(value, bytes):
                flatten({key: value.decode(errors="backslashreplace")}, prefix, names, values)
            elif isinstance(value, _NUMBERS):
                names.append(prefix + key)
                values.append(value)
            else:
                flatten(value, prefix + key + ":", names, values)
    elif isinstance(token, list | set | frozenset):
        # A set's order changes from run to run, and the order of a sum can change its last bit.
        names += map(prefix.__add__, token if isinstance(token, list) else sorted(token))
        values += [1.0] * len(token)
    else:
        raise TypeError("not features")


def _features_of(tokens: list[Any], sizes: list[int]) -> tuple[list[str], list[float]]:
    """Return what `flatten` makes of the tokens, and append each one's number of features."""
    names: list[str] = []
    values: list[Any] = []
    kinds = set(map(type, tokens))
    if kinds == {list}:
        names = reduce(iadd, tokens, [])
        "".join(names)  # It refuses all but strings.
        sizes += map(len, tokens)
        return names, [1.0] * len(names)
    if kinds == {dict}:
        given: list[Any] = reduce(iadd, map(dict.values, tokens), [])
        if set(map(type, given)) <= {str, bool, int, float}:
            keys: list[str] = reduce(iadd, tokens, [])
            "".join(keys)
            sizes += map(len, tokens)
            names = [f"{k}:{v}" if type(v) is str else k for k, v in zip(keys, given, strict=True)]
            return names, [1.0 if type(v) is str else v for v in given]
    for token in tokens:
        before = len(names)
        flatten(token, "", names, values)
        sizes.append(len(names) - before)
    return names, values


class Names(dict[str, int]):
    """The number of each feature. `names[name]` adds a new name, and `get` does not."""

    def __missing__(self, name: str) -> int:
        self[name] = number = self.n_features
        return number

    @property
    def n_features(self) -> int:
        return FIRST_FEATURE + len(self)

    def arrays(self, used: Array) -> tuple[dict[str, Array], Array]:
        """Return what to save of the features that are `used`, and which features that keeps."""
        names = [
            name for name, keep in zip(self, used[FIRST_FEATURE:].tolist(), strict=True) if keep
        ]
        return pack_words("names", names), used | (np.arange(len(used)) < FIRST_FEATURE)

    def restore(self, arrays: Mapping[str, Array]) -> None:
        names = unpack_words("names", arrays)
        self.clear()
        self.update(zip(names, range(FIRST_FEATURE, FIRST_FEATURE + len(names)), strict=True))
        if len(self) < len(names):
            raise ValueError("two features have the same name")


class GivenFeatures:
    kind, n_columns, words = "given", 0, None

    def __init__(self) -> None:
        self.table = Names()

    def sentences(self, X: Sequence[Sequence[Any]], learn: bool) -> Sentences:
        """Raise TypeError if a token is not of this kind."""
        table, sizes = self.table, [0]
        indices, values = [np.zeros(0, np.uint32)], [np.zeros(0, np.float32)]
        for at in range(0, len(X), 16):  # The names of all tokens together would fill the memory.
            names, numbers = _features_of(list(chain.from_iterable(X[at : at + 16])), sizes)
            values.append(_checked_values(numbers))
            found = map(table.__getitem__, names) if learn else map(table.get, names, repeat(0))
            indices.append(np.fromiter(found, np.uint32, len(names)))
        starts, longest = starts_of(X)
        indptr = np.cumsum(sizes, dtype=np.int64)
        return Sentences(starts, indptr, np.concatenate(indices), np.concatenate(values), longest)

    def check(self, token: Any) -> None:
        values: list[float] = []
        try:
            flatten(token, "", [], values)
            _checked_values(values)
        except TypeError:
            raise TypeError(
                "a list of feature names, or a dict whose keys are strings and whose values are "
                f"strings, truth values, numbers up to {MAX_VALUE:.0e} or more features"
            ) from None

    def names(self, features: Array) -> list[str]:
        names = list(self.table)
        return [names[feature - FIRST_FEATURE] for feature in features.tolist()]

    def arrays(self) -> dict[str, Array]:
        return {}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """All that it knows is in `table`."""


def _checked_values(numbers: list[float]) -> Array:
    try:
        values = np.frombuffer(array("d", numbers))
    except OverflowError:
        raise TypeError("a value is too large") from None
    if not (np.abs(values) <= MAX_VALUE).all():
        raise TypeError("a value is too large, or is NaN")
    return values.astype(np.float32)
