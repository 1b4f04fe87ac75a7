"""Work on batches side by side, and gather the results without a second copy."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rosenblatt.data.cells import clean
from rosenblatt.engine.threads import count_threads

Array = np.ndarray[Any, Any]
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(job: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on threads, with only a few items in hand at a time."""
    threads = count_threads(None)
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
        # After an error the garbage collector may be what runs this, where waiting can deadlock.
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
        self._array.resize((rows, *self._array.shape[1:]), refcheck=False)


class Coded(NamedTuple):
    """A batch of one text column: its distinct words, and each row's index among them."""

    words: list[str]
    codes: Array

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Coded":
        places: dict[str, int] = {}
        codes = [places.setdefault(cell, len(places)) for cell in cells]
        return cls(list(places), np.array(codes, np.int32))


class Vocabulary:
    """A whole text column: its words, the line on which each first stands, and each row's word."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}
        self.lines: list[int] = []
        self._codes = Pile(np.int32)

    def add(self, batch: Coded, lines: Array) -> None:
        places = [self.places.setdefault(clean(word), len(self.places)) for word in batch.words]
        codes = np.array(places, np.int32)[batch.codes]
        if len(self.places) > len(self.lines):
            found, first_rows = np.unique(codes, return_index=True)
            self.lines += lines[first_rows[found >= len(self.lines)]].tolist()
        self._codes.add(codes)

    def codes(self) -> Array:
        return self._codes.finish()

    def counts(self) -> dict[str, int]:
        return dict(zip(self.places, np.bincount(self.codes()).tolist(), strict=True))

    def line_of(self, word: str) -> int:
        return self.lines[self.places[word]]
