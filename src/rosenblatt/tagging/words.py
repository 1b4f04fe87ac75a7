"""The features that we make of words, and of tuples that hold a word and further columns."""

import unicodedata
from collections import ChainMap
from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from itertools import chain, groupby, repeat
from operator import iadd
from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.language import tr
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
from rosenblatt.tagging.vocabulary import Vocabulary

MAX_COLUMNS = 16
ATTRIBUTES = "word lower shape prefix1 prefix2 prefix3 suffix1 suffix2 suffix3 suffix4".split()  # noqa: SIM905
WORD, LOWER, SHAPE, PREFIX1, PREFIX2, PREFIX3, SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4 = range(10)
AFFIXES = np.array([0, 0, 1, 2, 3, -1, -2, -3, -4])  # from LOWER on; the shape is filled in later
WORD_TEMPLATES = [
    *(ngram(a, 1, 0) for a in (WORD, PREFIX1, PREFIX2, PREFIX3, SUFFIX1, SUFFIX2, SUFFIX4)),
    ngram(LOWER, 1, 2),
    ngram(SHAPE, 1, 1),
    ngram(SUFFIX3, 1, 1),
    ngram(LOWER, 2, 2),
    ngram(SHAPE, 3, 1),
    neighbours(LOWER),
]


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


def _shapes_of(words: list[str]) -> list[str]:
    shapes = map(_without_repeats, map(str.translate, words, repeat(_SHAPES)))
    # In a script with no capitals, nearly every word would have the shape "a".
    return [
        shape if shape != "a" else "a" * min(len(word), 4) if len(word) > 1 else word
        for word, shape in zip(words, shapes, strict=True)
    ]


class WordFeatures:
    """`n_columns` is the length of a token's tuple. With 1, a token may be a bare word."""

    kind = "words"

    def __init__(self, n_columns: int) -> None:
        if not 1 <= n_columns <= MAX_COLUMNS:
            raise InputError(
                tr(
                    "A token has {n} columns, but it may have from 1 to {limit}. Use fewer, or "
                    "give each token as a dict of features.",
                    n=n_columns,
                    limit=MAX_COLUMNS,
                )
            )
        self.n_columns = n_columns
        self._further = [f"column{c}" for c in range(2, n_columns + 1)]
        self._take({name: Vocabulary() for name in ["words", "parts", *self._further]})
        further = range(len(ATTRIBUTES), len(ATTRIBUTES) + n_columns - 1)
        self.table = Templates([*WORD_TEMPLATES, *chain(*map(column_templates, further))])

    @property
    def words(self) -> set[str]:
        return self.values("words")

    def values(self, name: str) -> set[str]:
        """Return the texts that training has met as "words", "column2" and so on."""
        return set(self._vocabularies[name].texts)

    def sentences(self, X: Sequence[Sequence[Any]], learn: bool) -> Sentences:
        """Raise TypeError or AttributeError if a token is not of this kind."""
        tokens: list[Any] = reduce(iadd, X, [])
        words, further = tokens, []
        if self.n_columns > 1 or (tokens and isinstance(tokens[0], tuple)):
            words, *further = self._columns_of(tokens)
        numbers = self._vocabularies["words"].numbers(words, learn)[:, 0]
        self._describe_new_words(learn)
        attributes = self._known.take(numbers, axis=0)
        if len(unknown := (numbers == UNKNOWN).nonzero()[0]):
            attributes[unknown] = self._described([words[i] for i in unknown.tolist()], False)
        for i, values in enumerate(further):
            vocabulary = self._vocabularies[self._further[i]]
            attributes[:, len(ATTRIBUTES) + i] = vocabulary.numbers(values, learn)[:, 0]
        return self.table.sentences(attributes, *starts_of(X), learn)

    def check(self, token: Any) -> None:
        """Raise a TypeError that says what a token must be, if this one is not."""
        n, cells = self.n_columns, token if isinstance(token, tuple) else (token,)
        if len(cells) != n or not all(isinstance(cell, str) for cell in cells):
            raise TypeError(tr("a tuple of {n} strings", n=n) if n > 1 else tr("a string"))

    def names(self, features: Array) -> list[str]:
        texts = {k: dict(enumerate(v.texts, FIRST_VALUE)) for k, v in self._vocabularies.items()}
        titles = [*ATTRIBUTES, *self._further]
        homes = ["words", *["parts"] * (len(ATTRIBUTES) - 1), *self._further]

        def spell(attribute: int, value: int) -> tuple[str, str]:
            text = "<edge>" if value == EDGE else texts[homes[attribute]].get(value, "?")
            return titles[attribute], text

        return self.table.names(features, spell)

    def arrays(self) -> dict[str, Array]:
        packed = (pack_words(name, v.texts) for name, v in self._vocabularies.items())
        return dict(ChainMap(*packed))

    def restore(self, arrays: Mapping[str, Array]) -> None:
        self._take({name: Vocabulary(unpack_words(name, arrays)) for name in self._vocabularies})

    def _take(self, vocabularies: dict[str, Vocabulary]) -> None:
        self._vocabularies = vocabularies
        # the attributes of each known word, by its number
        self._known = np.zeros((FIRST_VALUE, len(ATTRIBUTES) + len(self._further)), np.uint32)

    def _columns_of(self, tokens: list[Any]) -> list[list[str]]:
        n, are_tuples = self.n_columns, all(issubclass(k, tuple) for k in set(map(type, tokens)))
        if not are_tuples or set(map(len, tokens)) - {n}:
            raise TypeError("not tuples of the right length")
        cells: list[str] = reduce(iadd, tokens, [])
        return [cells[column::n] for column in range(n)]

    def _describe_new_words(self, learn: bool) -> None:
        """Add the rows of the words that were learnt or loaded since the last call."""
        known = self._known
        if new := self._vocabularies["words"].texts[len(known) - FIRST_VALUE :]:
            rows = self._described(new, learn)
            rows[:, WORD] = np.arange(len(known), len(known) + len(new))
            self._known = np.concatenate([known, rows])

    def _described(self, words: list[str], learn: bool) -> Array:
        """Return the attributes that the spelling gives. The others are UNKNOWN."""
        usual, parts = [unicodedata.normalize("NFC", w) for w in words], self._vocabularies["parts"]
        rows = np.zeros((len(words), self._known.shape[1]), np.uint32)
        rows[:, LOWER : SUFFIX4 + 1] = parts.numbers(list(map(str.lower, usual)), learn, AFFIXES)
        rows[:, SHAPE] = parts.numbers(_shapes_of(usual), learn)[:, 0]
        return rows
