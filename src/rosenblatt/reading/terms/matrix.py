"""From records to a sparse matrix, with a column for each of the schema's names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import uint64

from rosenblatt.engine.simd import prefetch
from rosenblatt.jit import compiled
from rosenblatt.reading.dates import CYCLES, place_in_cycle
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.records import ABSENT, UNSEEN, Records, sparse_rows
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.terms.bags import COUNT_BITS, MAX_COUNT, Bags

_NUMBER, _AS_IS = -2, -1  # In place of a column's offset among the lookups.
_ROWS_AHEAD = 8
_NOTHING = np.empty(0, np.int32)
_COUNTS = np.arange(MAX_COUNT + 1.0)


class Recoding(NamedTuple):
    """From the codes of one schema to those of another. A negative code gives no value."""

    words: Array  # the lookups of all columns. Each begins with the codes for ABSENT and UNSEEN.
    offsets: Array  # where each column's lookup has the code 0
    terms: Array

    @classmethod
    def of(cls, lookups: Sequence[Array | None], terms: Array = _NOTHING) -> "Recoding":
        """A column without a lookup keeps its codes."""
        parts = [_NOTHING if own is None else np.append([ABSENT, UNSEEN], own) for own in lookups]
        starts = np.cumsum([2, *map(len, parts)])[:-1]
        offsets = np.where([own is None for own in lookups], _AS_IS, starts)
        return cls(np.concatenate([_NOTHING, *parts]).astype(np.int32), offsets, terms)

    def applied(self, words: Array, columns: Sequence[int]) -> Array:
        """The new codes of these columns."""
        new = np.empty((len(words), len(columns)), np.int32)
        _recode(np.ascontiguousarray(words), np.array(columns), self.words, self.offsets, new)
        return new


class Weighting(NamedTuple):
    """A term's value is `by_count[count] * by_term[code]`, in a row that is scaled to `length`."""

    by_count: Array
    by_term: Array
    length: float


class SparseLayout:
    """Where each value of a record goes. Without a `weighting`, a term's value is its count."""

    def __init__(
        self, schema: Schema, recoding: Recoding | None = None, weighting: Weighting | None = None
    ) -> None:
        self.schema, self._recoding = schema, recoding or Recoding.of([])
        self._weighting = weighting or Weighting(_COUNTS, np.empty(0, np.float32), 0.0)
        sizes = [CYCLES[cycle] for _, cycle in schema.cycles]
        starts = [*schema.category_starts, *(schema.plain_width + np.cumsum([0, *sizes])[:-1])]
        offsets = [*self._recoding.offsets, *[_AS_IS] * len(starts)]
        slots = [(start, k, offsets[k]) for k, start in enumerate(starts)]
        slots += [(start, k, _NUMBER) for k, start in enumerate(schema.number_columns)]
        self._slots = np.array(sorted(slots), np.int64).reshape(-1, 3)
        self._dtype = np.float64 if schema.is_plain or len(schema.number_columns) else np.float32

    def matrix(self, records: Records, numbers: Array) -> Any:
        """`numbers` stand in for those of the records, from which only the dates are taken."""
        schema, words = self.schema, records.words
        if schema.cycles:
            places = [
                place_in_cycle(records.numbers[:, schema.numeric.index(name)], cycle)
                for name, cycle in schema.cycles
            ]
            words = np.column_stack([words, *places])
        bags = records.bags or Bags.empty(records.n_rows)
        size = records.n_rows * len(self._slots) + len(bags.items)
        values = np.empty(size, self._dtype)
        kind = np.int32 if size < 2**31 else np.int64
        indices, ends = np.empty(size, kind), np.zeros(records.n_rows + 1, kind)
        _fill(
            np.ascontiguousarray(numbers), np.ascontiguousarray(words, np.int32), self._slots,
            self._recoding.words, *bags, self._recoding.terms, schema.first_term, *self._weighting,
            values, indices, ends,
        )  # fmt: skip
        return sparse_rows(values[: ends[-1]], indices[: ends[-1]], ends, schema.width)


@compiled
def _recode(words: Array, columns: Array, lookups: Array, offsets: Array, new: Array) -> None:
    for i in range(len(new)):
        for k in range(len(columns)):
            code, offset = words[i, uint64(columns[k])], offsets[k]
            new[i, k] = code if offset == _AS_IS else lookups[uint64(offset + code)]


@compiled
def _fill(
    numbers: Array, words: Array, slots: Array, lookups: Array, items: Array, item_ends: Array,
    term_lookup: Array, first_term: int, by_count: Array, by_term: Array, length: float,
    values: Array, indices: Array, ends: Array,
) -> None:  # fmt: skip
    at, n_slots = 0, len(slots)
    for i in range(len(numbers)):
        codes, later = words[uint64(i)], words[uint64(min(i + _ROWS_AHEAD, len(words) - 1))]
        for s in range(n_slots):
            start, k, offset = slots[s, 0], uint64(slots[s, 1]), slots[s, 2]
            if offset == _NUMBER:
                values[uint64(at + s)], indices[uint64(at + s)] = numbers[uint64(i), k], start
                continue
            code = codes[k]
            if offset != _AS_IS:
                prefetch(lookups, offset + later[k])
                code = lookups[uint64(offset + code)]
            values[uint64(at + s)], indices[uint64(at + s)] = code >= 0, start + max(code, 0)
        at += n_slots
        # The look-ups come first, so that the processor can wait for many of them at once.
        first, square, own = at, 0.0, items[item_ends[i] : item_ends[i + 1]]
        for j in range(len(own)):
            term = own[j] >> COUNT_BITS
            indices[uint64(first + j)] = term_lookup[term] if len(term_lookup) else term
        for j in range(len(own)):
            term = indices[uint64(first + j)]
            value = by_count[own[j] & MAX_COUNT] * (term >= 0)
            value *= by_term[uint64(term * (term >= 0))] if len(by_term) else 1.0
            values[uint64(at)], indices[uint64(at)] = value, first_term + term
            at, square = at + (term >= 0), square + value * value
        factor = length / np.sqrt(square) if length else 1.0
        for j in range(at - first):
            values[uint64(first + j)] *= factor
        ends[i + 1] = at
