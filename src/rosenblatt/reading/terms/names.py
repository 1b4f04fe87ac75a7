"""The names of the columns of X, made on demand: text and pooled features have millions."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from rosenblatt.reading.terms.lexicon import Lexicon
from rosenblatt.reading.terms.tokeniser import spell_term


class Names(Sequence[str]):
    def __init__(
        self,
        first: list[str],
        pooled: Mapping[str, Lexicon],
        terms: Lexicon | None,
        texts: list[str],
    ) -> None:
        """`first` are the names of all other columns."""
        self._first, self._texts = first, texts
        self._parts: list[tuple[str | None, Lexicon]] = list(pooled.items())
        self._parts += [] if terms is None else [(None, terms)]
        sizes = (lexicon.n_codes for _, lexicon in self._parts)
        self._starts = list(accumulate(sizes, initial=len(first)))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place := range(len(self))[place], range):
            return list(map(self.__getitem__, place))
        if (part := bisect(self._starts, place) - 1) < 0:
            return self._first[place]
        return self._name(*self._parts[part], place - self._starts[part], self._parts[part][1])

    def __iter__(self) -> Iterator[str]:
        yield from self._first
        for feature, lexicon in self._parts:
            words = lexicon[:]
            yield from (
                self._name(feature, lexicon, code, words) for code in range(lexicon.n_codes)
            )

    def _name(self, feature: str | None, lexicon: Lexicon, code: int, words: Sequence[str]) -> str:
        if (bucket := code - len(lexicon)) >= 0:
            word = "(rare)" if lexicon.n_buckets == 1 else f"(hash {bucket})"
            return word if feature is None else f"{feature}={word}"
        if feature is None:
            return spell_term(words[code], self._texts)
        return f"{feature}={words[code] or '(missing)'}"
