"""Processing batches in parallel, and joining the results without a second copy."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rosenblatt.engine.threads import count_threads
from rosenblatt.language import in_this_language
from rosenblatt.reading.cells import clean

Array = np.ndarray[Any, Any]
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    job: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Generator[Result, None, None]:
    """Like `map`, but on threads. Only a few items are in memory at a time."""
    job, threads = in_this_language(job), count_threads(threads)
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            waiting.append(pool.submit(job, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
        pool.shutdown()
    finally:
        # After an error the garbage collector may run this. Waiting there can deadlock.
        pool.shutdown(wait=False, cancel_futures=True)


class Pile:
    """An array that grows by rows. It is reallocated, which moves pages instead of copying."""

    def __init__(self, dtype: type, *row_shape: int) -> None:
        self._array: Array = np.empty((0, *row_shape), dtype)
        self.size = 0

    def add(self, rows: Array) -> None:
        end = self.size + len(rows)
        if end > len(self._array):
            self._resize(max(end, self.size + self.size // 8))
        self._array[self.size : end] = rows
        self.size = end

    def finish(self) -> Array:
        self._resize(self.size)
        return self._array

    def _resize(self, rows: int) -> None:
        self._array.flags.writeable = (
            False  # This stops NumPy from filling the new part with zeros.
        )
        self._array.resize((rows, *self._array.shape[1:]), refcheck=False)
        self._array.flags.writeable = True


class Coded(NamedTuple):
    """A batch of one text column: its distinct words, and each row's index among them."""

    words: list[str]
    codes: Array

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Coded":
        places: dict[str, int] = {}
        codes = [places.setdefault(cell, len(places)) for cell in cells]
        return cls(list(places), np.array(codes, np.int32))

    def take(self, rows: Array) -> "Coded":
        """These rows, with only the words that they have."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Coded([self.words[place] for place in used.tolist()], codes)

    def cells(self) -> Array:
        return np.array(list(map(clean, self.words)), object)[self.codes]


class Vocabulary:
    """A text column's words: the line on which each first stands, and how many rows have it."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}
        self.lines: list[int] = []
        self._counts = np.zeros(0, np.int64)

    def add(self, batch: Coded, lines: Array) -> Array:
        """Count the words of the batch, and return the index of each row's word."""
        codes = self._enter(map(clean, batch.words))[batch.codes]
        if len(self.places) > len(self.lines):
            found, first_rows = np.unique(codes, return_index=True)
            self.lines += lines[first_rows[found >= len(self.lines)]].tolist()
        self._counts += np.bincount(codes, minlength=len(self.places))
        return codes

    def merge(self, other: "Vocabulary") -> None:
        self.lines += [other.line_of(word) for word in other.places if word not in self.places]
        places = self._enter(other.places)
        self._counts[places] += other._counts

    def copy(self) -> "Vocabulary":
        (plain := Vocabulary()).merge(self)
        return plain

    def _enter(self, words: Iterable[str]) -> Array:
        places = [self.places.setdefault(word, len(self.places)) for word in words]
        if new := len(self.places) - len(self._counts):
            self._counts = np.pad(self._counts, (0, new))
        return np.array(places, np.int32)

    def counts(self) -> dict[str, int]:
        return dict(zip(self.places, self._counts.tolist(), strict=True))

    def pairs_with(self, other: "Vocabulary") -> bool:
        """Return whether the words of both columns have the same first lines and counts."""
        ours, theirs = (sorted(zip(v.lines, v._counts, strict=True)) for v in (self, other))
        return ours == theirs

    def line_of(self, word: str) -> int:
        return self.lines[self.places[word]]
