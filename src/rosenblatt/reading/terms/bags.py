"""Bags of words: for each row, which terms it has and how often."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import uint64

from rosenblatt.jit import compiled
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.terms.lexicon import CODE_BITS

COUNT_BITS, MAX_COUNT = 8, 255
_GROUP = 1 << 32 - CODE_BITS  # So many rows are sorted at once, with keys of 32 bits.
_UNKNOWN = (1 << CODE_BITS) - 1


class Bags(NamedTuple):
    """Each item is a term's code, shifted left, plus its count. Codes ascend in a row."""

    items: Array
    ends: Array  # of the rows. It begins with 0.

    @classmethod
    def empty(cls, n_rows: int) -> "Bags":
        return cls(np.empty(0, np.uint32), np.zeros(n_rows + 1, np.int64))

    @classmethod
    def of(cls, parts: Sequence[tuple[Array, Array]]) -> "Bags":
        """Each part has the codes of some terms, and where each row ends among them."""
        n_rows, n_items = len(parts[0][1]) - 1, 0
        items = np.empty(sum(len(codes) for codes, _ in parts), np.uint32)
        ends = np.zeros(n_rows + 1, np.int64)
        for first in range(0, n_rows, _GROUP):
            rows, stop = slice(first, first + _GROUP + 1), n_items
            for codes, own_ends in parts:
                stop = _write_keys(codes, own_ends[rows], items, stop)
            items[n_items:stop].sort()  # NumPy sorts with SIMD, many times as fast as a loop.
            n_items = _count(items, stop, ends[rows])
        return cls(items[:n_items], ends)

    def take(self, rows: Array | slice) -> "Bags":
        starts, stops = self.ends[:-1][rows], self.ends[1:][rows]
        ends = np.append(0, np.cumsum(stops - starts))
        if isinstance(rows, slice) and rows.step is None and len(starts):
            return Bags(self.items[starts[0] : stops[-1]], ends)
        items = np.empty(ends[-1], np.uint32)
        _gather(self.items, np.ascontiguousarray(starts), ends, items)
        return Bags(items, ends)

    def count_rows(self, counts: Array) -> None:
        """Add the number of rows that have each term."""
        _count_rows(self.items, counts)


@compiled
def _write_keys(codes: Array, ends: Array, keys: Array, at: int) -> int:
    for row in range(len(ends) - 1):
        for k in range(ends[row + 1] - ends[row]):
            keys[uint64(at + k)] = row << CODE_BITS | codes[uint64(ends[row] + k)] & _UNKNOWN
        at += ends[row + 1] - ends[row]
    return at


@compiled
def _count(items: Array, stop: int, ends: Array) -> int:
    """Replace the sorted keys from `ends[0]` to `stop` by items, and return where those end."""
    n_items, previous, count = ends[0], -1, 0
    for k in range(ends[0], stop):
        key = int(np.int64(items[uint64(k)]))
        if key & _UNKNOWN != _UNKNOWN:
            is_new = key != previous
            n_items, count, previous = (
                n_items + is_new,
                min(count * (not is_new) + 1, MAX_COUNT),
                key,
            )
            items[uint64(n_items - 1)] = (key & _UNKNOWN) << COUNT_BITS | count
            ends[uint64((key >> CODE_BITS) + 1)] = n_items
    for row in range(1, len(ends)):  # Rows without terms have no end yet.
        ends[row] = max(ends[row], ends[row - 1])
    return n_items


@compiled
def _gather(items: Array, starts: Array, ends: Array, out: Array) -> None:
    for row in range(len(starts)):
        for k in range(ends[row + 1] - ends[row]):
            out[uint64(ends[row] + k)] = items[uint64(starts[row] + k)]


@compiled
def _count_rows(items: Array, counts: Array) -> None:
    for k in range(len(items)):
        counts[uint64(items[k] >> COUNT_BITS)] += 1
