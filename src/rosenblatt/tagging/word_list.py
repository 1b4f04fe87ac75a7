"""A user's own words, which the segmenter must keep whole."""

from collections.abc import Iterable
from itertools import pairwise

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.tagging.characters import BEGINS, CONTINUES, Characters


class WordList:
    """Of words that overlap in a text, the leftmost wins, and then the longest."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words: set[str] = set()
        lengths: dict[str, set[int]] = {}
        for word in words:
            if not isinstance(word, str) or len(word.split()) != 1:
                raise InputError(
                    tr(
                        "The word list has {word!r}. Give each word as a string with no space "
                        "inside.",
                        word=word,
                    )
                )
            self.words.add(word := word.strip())
            lengths.setdefault(word[0], set()).add(len(word))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def mark(self, characters: Characters) -> None:
        """Set the roles, so that each match is one word.

        A match does not count if it spans a space, or cuts a number or a Latin word.
        """
        if not self.words:
            return
        text, roles = characters.text(), [*characters.roles.tolist(), BEGINS]
        for first, stop in pairwise(characters.starts.tolist()):
            for start in range(first, stop):
                if roles[start] == CONTINUES:
                    continue
                for length in self._lengths.get(text[start], ()):
                    end = start + length
                    is_listed = end <= stop and text[start:end] in self.words
                    if (
                        is_listed
                        and roles[end] != CONTINUES
                        and BEGINS not in roles[start + 1 : end]
                    ):
                        roles[start : end + 1] = BEGINS, *[CONTINUES] * (length - 1), BEGINS
                        break
        characters.roles[:] = roles[:-1]
