"""The features that we make of words, and of tuples that hold a word and further columns."""

import struct
import unicodedata
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import chain, count, groupby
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
MAX_REMEMBERED = 200_000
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
_pack_one, _pack_three = struct.Struct("I").pack, struct.Struct("3I").pack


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


def shape_of(word: str) -> str:
    shape = _without_repeats(word.translate(_SHAPES))
    if shape == "a":  # In a script with no capitals, nearly every word would have this shape.
        return "a" * min(len(word), 4) if len(word) > 1 else word
    return shape


class Vocabulary(dict[str, int]):
    """The number of each text. A new text is added while `learns` is set, and else is UNKNOWN."""

    learns = False

    def __init__(self, texts: Sequence[str] = ()) -> None:
        super().__init__(zip(texts, count(FIRST_VALUE)))
        if len(self) < len(texts):
            raise ValueError("a list of words has one twice")

    def __missing__(self, text: str) -> int:
        if not self.learns:
            return UNKNOWN
        self[text] = number = len(self) + FIRST_VALUE
        return number


# The next three dicts give attributes as packed bytes, which are quick to join into an array.
# They remember what is known, so most tokens cost one look-up, and most new words only six.


class _Pieces(dict[Any, bytes]):
    """Attributes that are parts of the key. Each part is looked up in its own vocabulary."""

    __slots__ = ("pack", "pairs")

    def __init__(self, vocabularies: list[Vocabulary], parts: Iterable[int | slice]) -> None:
        self.pairs = list(zip(vocabularies, parts, strict=True))
        self.pack = struct.Struct(f"{len(vocabularies)}I").pack

    def __missing__(self, key: Any) -> bytes:
        "".join(key)  # It refuses all but strings.
        numbers = [vocabulary[key[part]] for vocabulary, part in self.pairs]
        packed = self.pack(*numbers)
        if UNKNOWN not in numbers and len(self) < MAX_REMEMBERED:
            self[key] = packed
        return packed


class _Words(dict[str, bytes]):
    __slots__ = ("known", "parts", "prefixes", "suffixes")

    def __init__(self, known: Vocabulary, parts: Vocabulary) -> None:
        self.known, self.parts = known, parts
        self.prefixes = _Pieces([parts] * 3, [slice(n) for n in (1, 2, 3)])
        self.suffixes = _Pieces([parts] * 3, [slice(-n, None) for n in (1, 2, 3)])

    def __missing__(self, word: str) -> bytes:
        usual, parts = unicodedata.normalize("NFC", word), self.parts
        shape, low = shape_of(usual), usual.lower()
        packed = _pack_three(number := self.known[word], parts[low], parts[shape])
        packed += self.prefixes[low[:3]] + self.suffixes[low[-3:]] + _pack_one(parts[low[-4:]])
        if number != UNKNOWN:
            self[word] = packed
        return packed


class _Tuples(dict[tuple[str, ...], bytes]):
    __slots__ = ("length", "others", "words")

    def __init__(self, words: _Words, columns: list[Vocabulary]) -> None:
        self.words, self.others = words, _Pieces(columns, range(len(columns)))
        self.length = 1 + len(columns)

    def __missing__(self, token: tuple[str, ...]) -> bytes:
        if not isinstance(token, tuple) or len(token) != self.length:
            raise TypeError("not a tuple of the right length")
        word, others = token[0], token[1:]
        packed = self.words[word] + self.others[others]
        if word in self.words and others in self.others and len(self) < MAX_REMEMBERED:
            self[token] = packed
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
        self._further = [f"column{c}" for c in range(2, n_columns + 1)]
        self._take({name: Vocabulary() for name in ["words", "parts", *self._further]})
        further = range(len(ATTRIBUTES), len(ATTRIBUTES) + n_columns - 1)
        self.table = Templates([*WORD_TEMPLATES, *chain(*map(column_templates, further))])

    def sentences(self, X: Sequence[Sequence[Any]], learn: bool) -> Sentences:
        """Raise TypeError or AttributeError if a token is not of this kind."""
        tokens: list[Any] = reduce(iadd, X, [])
        are_words = self.n_columns == 1 and not (tokens and isinstance(tokens[0], tuple))
        cache: Any = self._words if are_words else self._tuples
        learners = self._vocabularies.values() if learn else ()
        try:
            for vocabulary in learners:
                vocabulary.learns = True
            packed = bytearray().join(map(cache.__getitem__, tokens))
        finally:
            for vocabulary in learners:
                vocabulary.learns = False
        shape = len(tokens), len(ATTRIBUTES) + self.n_columns - 1
        return self.table.sentences(np.ndarray(shape, np.uint32, packed), *starts_of(X), learn)

    def check(self, token: Any) -> None:
        """Raise a TypeError that says what a token must be, if this one is not."""
        n, cells = self.n_columns, token if isinstance(token, tuple) else (token,)
        if len(cells) != n or not all(isinstance(cell, str) for cell in cells):
            raise TypeError(f"a tuple of {n} strings" if n > 1 else "a string")

    def names(self, features: Array) -> list[str]:
        texts = {name: dict(enumerate(v, FIRST_VALUE)) for name, v in self._vocabularies.items()}
        titles = [*ATTRIBUTES, *self._further]
        homes = ["words", *["parts"] * (len(ATTRIBUTES) - 1), *self._further]

        def spell(attribute: int, value: int) -> tuple[str, str]:
            text = "<edge>" if value == EDGE else texts[homes[attribute]].get(value, "?")
            return titles[attribute], text

        return self.table.names(features, spell)

    def arrays(self) -> dict[str, Array]:
        packed = (pack_words(name, list(texts)) for name, texts in self._vocabularies.items())
        return dict(ChainMap(*packed))

    def restore(self, arrays: Mapping[str, Array]) -> None:
        self._take({name: Vocabulary(unpack_words(name, arrays)) for name in self._vocabularies})

    def _take(self, vocabularies: dict[str, Vocabulary]) -> None:
        self._vocabularies = vocabularies
        self.words, parts, *self.columns = vocabularies.values()
        self._words = _Words(self.words, parts)
        self._tuples = _Tuples(self._words, self.columns)
