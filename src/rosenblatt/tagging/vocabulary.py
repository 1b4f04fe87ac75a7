"""Numbers for texts, and for their prefixes and suffixes.

A text is known by a hash of 63 bits. Python's dicts would cost more than the search for the tags:
they wait for memory at each look-up, and need an object for each affix.
"""

from collections.abc import Sequence

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.jit import compiled, inlined
from rosenblatt.tagging.hash_table import hash_table, insert_all, prefetch_slot, slot_of
from rosenblatt.tagging.templates import FIRST_VALUE, UNKNOWN

WHOLE = np.zeros(1, np.int64)
NOT_IN_UTF8 = 0xFF
LEARNT_AT_ONCE = 4096  # Most texts are then known, and need no sorting.


class Vocabulary:
    """`texts` is in the order of the numbers, which begin at FIRST_VALUE."""

    def __init__(self, texts: Sequence[str] = ()) -> None:
        self.texts: list[str] = []
        self._table: Array = hash_table(np.zeros((1, 2), np.int64), 0)
        self._add(texts, self._look_up(texts, WHOLE)[0])
        if np.count_nonzero(self._table[:, 0]) < len(texts):
            raise ValueError("a list of words has one twice")

    def numbers(self, texts: Sequence[str], learn: bool, lengths: Array = WHOLE) -> Array:
        """Return a number for each text and length. Without `learn`, a new one is UNKNOWN.

        A positive length is that of a prefix, a negative one that of a suffix, and 0 is the whole.
        """
        for start in range(0, len(texts) if learn else 0, LEARNT_AT_ONCE):
            self._learn(texts[start : start + LEARNT_AT_ONCE], lengths)
        return self._look_up(texts, lengths)[1]

    def _learn(self, texts: Sequence[str], lengths: Array) -> None:
        keys, numbers = self._look_up(texts, lengths)
        if not len(places := np.flatnonzero(numbers == UNKNOWN)):
            return
        places = places[np.sort(np.unique(keys[places], return_index=True)[1])]
        rows, columns = np.divmod(places, len(lengths))
        pairs = zip(map(texts.__getitem__, rows.tolist()), lengths[columns].tolist(), strict=True)
        self._add([text[:n] if n > 0 else text[n:] for text, n in pairs], keys[places])

    def _look_up(self, texts: Sequence[str], lengths: Array) -> tuple[Array, Array]:
        joined, separator = "\0".join(texts).encode("utf-8", "surrogatepass"), 0
        if joined.count(0) >= len(texts):  # Some text holds the separator.
            encoded = (text.encode("utf-8", "surrogatepass") for text in texts)
            joined, separator = bytes([NOT_IN_UTF8]).join(encoded), NOT_IN_UTF8
        numbers = np.empty((len(texts), len(lengths)), np.uint32)
        keys = np.empty(numbers.size, np.int64)
        _find(np.frombuffer(joined, np.uint8), separator, lengths, self._table, keys, numbers)
        return keys, numbers

    def _add(self, texts: Sequence[str], keys: Array) -> None:
        n_before, n_after = len(self.texts), len(self.texts) + len(texts)
        if 2 * n_after >= len(self._table):
            self._table = hash_table(self._table, n_after)
        lines = np.column_stack([keys, FIRST_VALUE + np.arange(n_before, n_after)])
        self.texts += texts
        insert_all(lines, self._table)


@inlined
def _key(text: Array, start: int, stop: int, n_characters: int) -> int:
    """Hash the UTF-8 between `start` and `stop`, or its first or last characters."""
    at, step, end = (stop - 1, -1, start - 1) if n_characters < 0 else (start, 1, stop)
    left = abs(n_characters) + (n_characters > 0)
    while left and at != end:
        left -= text[np.uint64(at)] & 0xC0 != 0x80  # whether a character begins here
        at += step
    if n_characters < 0:
        start = at + 1
    elif n_characters > 0 and not left:
        stop = at - 1
    state = np.uint64(1)
    for at in range(start, stop):
        state = (state ^ np.uint64(text[np.uint64(at)])) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(32)
    return np.int64(state) | 1  # type: ignore[return-value]


@compiled
def _find(
    text: Array, separator: int, lengths: Array, table: Array, keys: Array, numbers: Array
) -> None:
    """Write all the keys before any number, so that their slots have time to load."""
    stop, width = -1, len(lengths)
    for row in range(len(numbers)):
        start = stop = stop + 1
        while stop < len(text) and text[np.uint64(stop)] != separator:
            stop += 1
        for j in range(width):
            keys[row * width + j] = key = _key(text, start, stop, lengths[j])
            prefetch_slot(table, key)
    for row in range(len(numbers)):
        for j in range(width):
            numbers[row, j] = table[slot_of(table, keys[row * width + j]), 1]
