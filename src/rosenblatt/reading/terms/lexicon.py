"""Numbering millions of strings, in bounded memory."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numba import uint64

from rosenblatt.engine.simd import prefetch
from rosenblatt.jit import compiled, inlined
from rosenblatt.reading import limits
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.terms.strings import SPARE_BYTES, Strings, with_spare_bytes

N_BUCKETS = 1 << 18  # of a lexicon that has run out of room
N_COUNTED = 2048  # The first words have room in any case, and their rows are counted.
CODE_BITS = 23
MAX_CODES = (1 << CODE_BITS) - 1
_CODE = np.uint64(MAX_CODES)
_AHEAD = 24


class Room:
    """What the limits still allow to the lexicons of one table."""

    def __init__(self, lexicons: Collection["Lexicon"] = ()) -> None:
        self.n_words = limits.TERMS - sum(map(len, lexicons))
        self.n_bytes = limits.TERM_BYTES - sum(lexicon.n_bytes for lexicon in lexicons)


class Lexicon(Sequence[str]):
    """Words, numbered as they first come. They are told apart by a hash of 64 bits.

    Any other string falls into one of `n_buckets` further codes, by its hash. A single bucket
    pools all of them. With none, their code is -1.
    """

    def __init__(self, text: Any = b"", ends: Any = (), n_buckets: int = 0) -> None:
        self._text, self._ends = with_spare_bytes(text), np.append(0, ends).astype(np.int32)
        self.n_words, self.n_buckets = len(ends), n_buckets
        self.counts = np.zeros(N_COUNTED, np.int64)
        self.n_added = 0  # the strings that came while there was room
        self._slots = np.zeros(0, np.uint64)

    def __len__(self) -> int:
        return self.n_words

    def __getitem__(self, code: Any) -> Any:
        if isinstance(code, slice):
            return self.strings.take(code).tolist()  # type: ignore[arg-type]
        return self.strings.take(np.array([code])).tolist()[0]

    def __iter__(self) -> Any:
        return iter(self[:])

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, Lexicon)
            and self.n_buckets == other.n_buckets
            and all(map(np.array_equal, self.arrays(), other.arrays()))
        )

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"counts": self.counts, "n_added": self.n_added}
        return Lexicon, (*self.arrays(), self.n_buckets), state

    @property
    def n_codes(self) -> int:
        return self.n_words + self.n_buckets

    @property
    def n_bytes(self) -> int:
        return int(self._ends[self.n_words])

    @property
    def strings(self) -> Strings:
        return Strings(self._text, self._ends[: self.n_words], self._ends[1 : self.n_words + 1])

    def arrays(self) -> tuple[Array, Array]:
        """The bytes of the words, and where each one ends."""
        return self._text[: self.n_bytes], self._ends[1 : self.n_words + 1]

    def find(self, hashes: Array) -> Array:
        """The code of each string. Many threads may call this at once."""
        codes = np.empty(len(hashes), np.int32)
        _find(self._table(0), hashes, self.n_words, self.n_buckets, codes)
        return codes

    def add(self, strings: Strings, hashes: Array, room: Room) -> Array:
        """The code of each string. New ones are added while there is room."""
        if self.n_buckets:
            return self.find(hashes)
        n_words, n_bytes = self.n_words, self.n_bytes
        max_words = max(n_words + room.n_words, N_COUNTED)
        max_bytes = max(n_bytes + room.n_bytes, 1 << 22)
        max_words = min(max_words, self.n_words + len(hashes))
        codes, slots, done = np.empty(len(hashes), np.int32), self._table(max_words), 0
        if len(self._ends) <= max_words:
            self._ends = _grown(self._ends, self.n_words + 1, 2 * max_words)
        while True:
            done, self.n_words = _add(
                slots, self._text, self._ends, self.counts, self.n_words, max_words,
                *strings, hashes, done, codes,
            )  # fmt: skip
            if done == len(hashes):
                break
            needed = self.n_bytes + int(strings.stops[done] - strings.starts[done])
            if self.n_words >= max_words or needed > max_bytes:
                self.n_buckets = N_BUCKETS
                codes[done:] = self.find(hashes[done:])
                break
            self._text = _grown(self._text, self.n_bytes, min(2 * needed + 4096, max_bytes))
        self.n_added += done
        room.n_words -= self.n_words - n_words
        room.n_bytes -= self.n_bytes - n_bytes
        return codes

    def merge(self, other: "Lexicon", room: Room) -> None:
        counts, n_added = self.counts.copy(), self.n_added
        codes = self.add(other.strings, other.strings.hashes(), room)[:N_COUNTED]
        share = (self.n_added - n_added) / max(len(other), 1)
        self.counts, self.n_added = counts, n_added + round(share * other.n_added)
        counted = np.flatnonzero(codes < N_COUNTED)
        self.counts[codes[counted]] += other.counts[counted]
        self.n_buckets = self.n_buckets or other.n_buckets

    def select(self, codes: Array, n_buckets: int) -> "Lexicon":
        """A lexicon of these words."""
        chosen = self.strings.take(codes)
        lengths = chosen.stops - chosen.starts
        ends = lengths.cumsum()
        places = np.repeat((chosen.stops - ends).astype(np.int32), lengths)
        places += np.arange(len(places), dtype=np.int32)
        return Lexicon(self._text[places], ends, n_buckets)

    def release(self) -> None:
        """Free the hash table. It is made again if it is needed."""
        self._slots = np.zeros(0, np.uint64)

    def _table(self, n_words: int) -> Array:
        """Each slot holds the top of a word's hash and its code plus 1, or else 0."""
        n_words, slots = max(n_words, self.n_words), self._slots
        if 2 * len(slots) <= 3 * n_words:
            slots = np.zeros(1 << (2 * n_words).bit_length(), np.uint64)
            _enter(slots, self.strings.hashes())
            self._slots = slots
        return slots


def merge_lexicons(ours: dict[int, Lexicon], theirs: Mapping[int, Lexicon]) -> None:
    """Both have a lexicon for each of the same columns."""
    room = Room(ours.values())
    for column, lexicon in theirs.items():
        ours[column].merge(lexicon, room)


def _grown(array: Array, n_used: int, size: int) -> Array:
    grown = np.zeros(size + SPARE_BYTES, array.dtype)
    grown[:n_used] = array[:n_used]
    return grown


@compiled
def _enter(slots: Array, hashes: Array) -> None:
    mask = uint64(len(slots) - 1)
    for code in range(len(hashes)):
        prefetch(slots, hashes[uint64(min(code + _AHEAD, len(hashes) - 1))] & mask)
        at = hashes[code] & mask
        while slots[at]:
            at = (at + uint64(1)) & mask
        slots[at] = (hashes[code] & ~_CODE) | uint64(code + 1)


@inlined
def _slot_of(slots: Array, hashes: Array, k: int) -> Any:
    """The slot that holds string k, or else the empty one in which it belongs."""
    mask = uint64(len(slots) - 1)
    prefetch(slots, hashes[uint64(min(k + _AHEAD, len(hashes) - 1))] & mask)
    wanted = hashes[uint64(k)]
    at = wanted & mask
    while (slots[at] ^ wanted) > _CODE and slots[at]:
        at = (at + uint64(1)) & mask
    return at


@compiled
def _find(slots: Array, hashes: Array, n_words: int, n_buckets: int, codes: Array) -> None:
    for k in range(len(hashes)):
        code = np.int64(slots[_slot_of(slots, hashes, k)] & _CODE) - 1
        if n_buckets and code < 0:
            code = n_words + np.int64(hashes[k] % uint64(n_buckets))
        codes[k] = code


@compiled
def _add(
    slots: Array, own: Array, ends: Array, counts: Array, n_words: int, max_words: int,
    text: Array, starts: Array, stops: Array, hashes: Array, first: int, codes: Array,
) -> tuple[int, int]:  # fmt: skip
    """Return the first string for which there is no room, and the number of words."""
    for k in range(first, len(hashes)):
        at = _slot_of(slots, hashes, k)
        if not slots[at]:
            start, length, end = starts[k], stops[k] - starts[k], ends[n_words]
            if n_words >= max_words or end + length + SPARE_BYTES > len(own):
                return k, n_words
            for j in range(length):
                own[uint64(end + j)] = text[uint64(start + j)]
            n_words += 1
            ends[n_words], slots[at] = end + length, (hashes[k] & ~_CODE) | uint64(n_words)
        code = (slots[at] & _CODE) - uint64(1)
        codes[uint64(k)] = code
        counts[min(code, uint64(N_COUNTED - 1))] += 1
    return len(hashes), n_words
