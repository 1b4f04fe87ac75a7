"""The features that we make of words, and of tuples that hold a word and further columns."""

import struct
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import chain, groupby, repeat
from operator import iadd
from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.model.vocabulary import pack_words, unpack_words
from rosenblatt.tagging.sentences import Sentences, starts_of
from rosenblatt.tagging.templates import (
    EDGE,
    FIRST_VALUE,
    UNKNOWN,
    Template,
    Templates,
    neighbours,
    ngram,
)

MAX_COLUMNS = 16
ATTRIBUTES = "word lower shape prefix1 prefix2 prefix3 suffix1 suffix2 suffix3 suffix4".split()  # noqa: SIM905
WORD, LOWER, SHAPE, PREFIX1, PREFIX2, PREFIX3, SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4 = range(10)
WORD_TEMPLATES = [
    *(ngram(a, 1, 0) for a in (WORD, PREFIX1, PREFIX2, PREFIX3, SUFFIX1, SUFFIX2, SUFFIX4)),
    ngram(LOWER, 1, 2),
    ngram(SHAPE, 1, 1),
    ngram(SUFFIX3, 1, 1),
    ngram(LOWER, 2, 2),
    ngram(SHAPE, 3, 1),
    neighbours(LOWER),
]
_pack_word, _pack_value = struct.Struct(f"{len(ATTRIBUTES)}I").pack, struct.Struct("I").pack


def column_templates(attribute: int) -> list[Template]:
    return [ngram(attribute, 1, 2), ngram(attribute, 2, 2), ngram(attribute, 3, 1)]


class _Shapes(dict[int, str]):
    """For `str.translate`: X is a capital, x a small letter, a any other letter, d a digit."""

    def __missing__(self, code: int) -> str:
        kind = unicodedata.category(chr(code))
        shape = {"Lu": "X", "Lt": "X", "Ll": "x"}.get(kind) or {"L": "a", "N": "d", "M": ""}.get(
            kind[0], chr(code)
        )
        return self.setdefault(code, shape)


_SHAPES = _Shapes()


@lru_cache(4096)
def _without_repeats(shape: str) -> str:
    return "".join(sign for sign, _ in groupby(shape))


def parts_of(word: str) -> tuple[str, ...]:
    """Return the attributes of a word after the first, which is the word itself."""
    low, shape = word.lower(), _without_repeats(word.translate(_SHAPES))
    if shape == "a":  # In a script with no capitals, nearly every word would have this shape.
        shape = "a" * min(len(word), 4) if len(word) > 1 else word
    return low, shape, low[:1], low[:2], low[:3], low[-1:], low[-2:], low[-3:], low[-4:]


class Vocabulary(dict[str, int]):
    """The number of each text. `vocabulary[text]` adds a new text, and `get` does not."""

    def __missing__(self, text: str) -> int:
        self[text] = number = len(self) + FIRST_VALUE
        return number

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Vocabulary":
        vocabulary = cls(zip(texts, range(FIRST_VALUE, FIRST_VALUE + len(texts)), strict=True))
        if len(vocabulary) < len(texts):
            raise ValueError("a list of words has one twice")
        return vocabulary


class _Column(dict[str, bytes]):
    """The values of one column. As a dict, it remembers the attributes of the known ones."""

    def __init__(self, values: Vocabulary, parts: Vocabulary | None) -> None:
        self.known, self.parts = values, parts  # Only the first column has parts.

    def learn(self, texts: Sequence[str]) -> None:
        for text in dict.fromkeys(texts):
            if text not in self.known:
                if self.parts is None:
                    self.known[str.__str__(text)]
                else:
                    parts = [*map(self.parts.__getitem__, parts_of(text))]
                    self[text] = _pack_word(self.known[str.__str__(text)], *parts)

    def __missing__(self, text: str) -> bytes:
        number = self.known.get(str.__str__(text), UNKNOWN)  # It refuses all but text.
        if self.parts is None:
            packed = _pack_value(number)
        else:
            packed = _pack_word(number, *map(self.parts.get, parts_of(text), repeat(UNKNOWN)))
        if number != UNKNOWN:
            self[text] = packed
        return packed


class WordFeatures:
    """`n_columns` is the length of a token's tuple. With 1, a token may be a bare word."""

    kind = "words"

    def __init__(self, n_columns: int) -> None:
        if not 1 <= n_columns <= MAX_COLUMNS:
            raise InputError(
                f"A token has {n_columns} columns, but it may have from 1 to {MAX_COLUMNS}. "
                "Use fewer, or give each token as a dict of features."
            )
        self.n_columns = n_columns
        self._columns = [
            _Column(Vocabulary(), None if c else Vocabulary()) for c in range(n_columns)
        ]
        further = range(len(ATTRIBUTES), len(ATTRIBUTES) + n_columns - 1)
        self.table = Templates([*WORD_TEMPLATES, *chain(*map(column_templates, further))])

    @property
    def words(self) -> Mapping[str, int]:
        """The words of the training data."""
        return self._columns[0].known

    def sentences(self, X: Sequence[Sequence[Any]], learn: bool) -> Sentences:
        """Raise TypeError if a token is not of this kind."""
        tokens: list[Any] = reduce(iadd, X, [])
        if (n := self.n_columns) == 1 and not (len(tokens) and isinstance(tokens[0], tuple)):
            attributes = self._attributes(0, tokens, learn)
        elif set(map(len, tokens)) - {n} or not all(map(isinstance, tokens, repeat(tuple))):
            raise TypeError("not tuples of the right length")
        else:
            cells: list[str] = reduce(iadd, tokens, [])
            columns = [self._attributes(c, cells[c::n], learn) for c in range(n)]
            attributes = np.concatenate(columns, axis=1)
        return self.table.sentences(attributes, *starts_of(X), learn)

    def _attributes(self, c: int, texts: Sequence[str], learn: bool) -> Array:
        if learn:
            self._columns[c].learn(texts)
        packed = bytearray().join(map(self._columns[c].__getitem__, texts))
        return np.ndarray((len(texts), 1 if c else len(ATTRIBUTES)), np.uint32, packed)

    def check(self, token: Any) -> None:
        cells = token if isinstance(token, tuple) else (token,)
        if len(cells) != self.n_columns or not all(isinstance(cell, str) for cell in cells):
            raise TypeError(
                f"a tuple of {self.n_columns} strings" if self.n_columns > 1 else "a string"
            )

    def names(self, features: Array) -> list[str]:
        words, parts, *others = [dict(enumerate(v, FIRST_VALUE)) for v in self._vocabularies()]
        texts = [words, *[parts] * (len(ATTRIBUTES) - 1), *others]
        titles = [*ATTRIBUTES, *(f"column{c}" for c in range(2, self.n_columns + 1))]
        spell: Callable[[int, int], tuple[str, str]] = lambda attribute, value: (  # noqa: E731
            titles[attribute],
            "<edge>" if value == EDGE else texts[attribute].get(value, "?"),
        )
        return self.table.names(features, spell)

    def arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for name, vocabulary in zip(self._array_names(), self._vocabularies(), strict=True):
            arrays |= pack_words(name, list(vocabulary))
        return arrays

    def restore(self, arrays: Mapping[str, Array]) -> None:
        words, parts, *others = (
            Vocabulary.of(unpack_words(n, arrays)) for n in self._array_names()
        )
        self._columns = [_Column(words, parts), *(_Column(values, None) for values in others)]

    def _vocabularies(self) -> list[Any]:
        first, *others = self._columns
        return [first.known, first.parts, *(column.known for column in others)]

    def _array_names(self) -> list[str]:
        return ["words", "parts", *(f"column{c}" for c in range(2, self.n_columns + 1))]
