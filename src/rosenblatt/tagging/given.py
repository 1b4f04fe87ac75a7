"""Features that the user gives for each token, with the meaning that they have in CRFsuite."""

import struct
from array import array
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import chain, compress, repeat
from numbers import Real
from operator import iadd
from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.language import tr
from rosenblatt.model.vocabulary import pack_words, unpack_words
from rosenblatt.tagging.sentences import FIRST_FEATURE, Sentences, starts_of

MAX_VALUE = 1e9  # so that no weight can overflow
_NUMBERS: Any = (int, float, np.bool_, Real)
_pack = struct.Struct("If").pack


def flatten(token: Any, prefix: str, names: list[str], values: list[Any]) -> None:
    """Append the features of a dict, a list or a set. A string value joins its key's name."""
    if type(token) is list and not prefix:
        "".join(token)  # It refuses all but strings.
        names += token
        values += [1.0] * len(token)
    elif isinstance(token, Mapping):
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


class Names(dict[str, int]):
    """The number of each feature. `names[name]` adds a new name, and `get` does not."""

    def __init__(self) -> None:
        self.items_packed = _Items(self)

    def __missing__(self, name: str) -> int:
        self[name] = number = self.n_features
        return number

    @property
    def n_features(self) -> int:
        return FIRST_FEATURE + len(self)

    def arrays(self, used: Array) -> tuple[dict[str, Array], Array]:
        """Return what to save of the features that are `used`, and which features that keeps."""
        names = list(compress(self, used[FIRST_FEATURE:].tolist()))
        return pack_words("names", names), used | (np.arange(len(used)) < FIRST_FEATURE)

    def restore(self, arrays: Mapping[str, Array]) -> None:
        names = unpack_words("names", arrays)
        self.clear()
        self.items_packed.clear()
        self.update(zip(names, range(FIRST_FEATURE, FIRST_FEATURE + len(names)), strict=True))
        if len(self) < len(names):
            raise ValueError("two features have the same name")


class _Items(dict[tuple[str, Any], bytes]):
    """The packed feature and value of each item of a flat dict. Common ones are worked out once."""

    learns = False

    def __init__(self, names: Names) -> None:
        self.names = names

    def __missing__(self, item: tuple[str, Any]) -> bytes:
        name, value = "" + item[0], item[1]
        if isinstance(value, str):
            name, value = name + ":" + value, 1.0
        elif not isinstance(value, _NUMBERS) or not -MAX_VALUE <= value <= MAX_VALUE:
            raise TypeError("not a plain item")
        feature = self.names[name] if self.learns else self.names.get(name, 0)
        packed = _pack(feature, value)
        if feature and value in (0, 1):
            self[item] = packed
        return packed


class GivenFeatures:
    kind, n_columns, words = "given", 0, None

    def __init__(self) -> None:
        self.table = Names()

    def sentences(self, X: Sequence[Sequence[Any]], learn: bool) -> Sentences:
        """Raise TypeError if a token is not of this kind."""
        sizes, parts = [0], [(np.zeros(0, np.uint32), np.zeros(0, np.float32))]
        for at in range(0, len(X), 64):  # The names of all tokens together would fill the memory.
            tokens: list[Any] = reduce(iadd, X[at : at + 64], [])
            try:
                parts.append(self._of_flat_dicts(tokens, learn))
                sizes += map(len, tokens)
            except TypeError:
                parts.append(self._of_any(tokens, learn, sizes))
        (starts, longest), (indices, values) = starts_of(X), zip(*parts, strict=True)
        indptr = np.cumsum(sizes, dtype=np.int64)
        return Sentences(starts, indptr, np.concatenate(indices), np.concatenate(values), longest)

    def _of_flat_dicts(self, tokens: list[Any], learn: bool) -> tuple[Array, Array]:
        """The usual case, three times as fast as `_of_any`."""
        cache = self.table.items_packed
        cache.learns = learn
        packed = b"".join(map(cache.__getitem__, chain.from_iterable(map(dict.items, tokens))))
        return np.frombuffer(packed, np.uint32)[::2], np.frombuffer(packed, np.float32)[1::2]

    def _of_any(self, tokens: list[Any], learn: bool, sizes: list[int]) -> tuple[Array, Array]:
        names: list[str] = []
        values: list[float] = []
        for token in tokens:
            before = len(names)
            flatten(token, "", names, values)
            sizes.append(len(names) - before)
        table, checked = self.table, _checked_values(values)
        found = map(table.__getitem__, names) if learn else map(table.get, names, repeat(0))
        return np.fromiter(found, np.uint32, len(names)), checked

    def check(self, token: Any) -> None:
        values: list[float] = []
        try:
            flatten(token, "", [], values)
            _checked_values(values)
        except TypeError:
            raise TypeError(
                tr(
                    "a list of feature names, or a dict whose keys are strings and whose values "
                    "are strings, truth values, numbers up to {limit:.0e} or more features",
                    limit=MAX_VALUE,
                )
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
