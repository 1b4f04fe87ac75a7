"""Finding words among the categories of a column."""

from collections.abc import Sequence

import numpy as np

from rosenblatt.reading import limits
from rosenblatt.reading.cells import MISSING, clean, finder
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.records import ABSENT, UNSEEN


class Categories:
    """Gives the code of each word. `unseen` keeps the first words that are not categories."""

    def __init__(self, categories: Sequence[str], mark: str = ".") -> None:
        self._spelled = {word: place for place, word in enumerate(categories)}
        self._find = finder(categories, mark)
        self.unseen: dict[str, None] = {}

    def find(self, word: str) -> int:
        """Return the word's code, and remember nothing."""
        if (place := self._spelled.get(word)) is not None:
            return place
        if (word := clean(word)) in MISSING and word not in self._spelled:
            return self._spelled.get(f"'{word}'", ABSENT)
        return UNSEEN if (place := self._find(word)) is None else place

    def code(self, word: str) -> int:
        if (place := self.find(word)) == UNSEEN and len(self.unseen) < limits.CATEGORIES:
            self.unseen[clean(word)] = None
        return place

    def codes(self, words: Sequence[str]) -> Array:
        return np.array(list(map(self.code, words)), np.int32)
