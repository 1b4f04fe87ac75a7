"""Many strings in one buffer of UTF-8, so that no Python object is made for each."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba import uint64
from numpy.lib.stride_tricks import sliding_window_view

from rosenblatt.jit import compiled, inlined
from rosenblatt.reading.cells import MISSING, PADDING, clean
from rosenblatt.reading.gathering import Array, Coded

SPARE_BYTES = 16  # A buffer ends with these, since strings are read 8 bytes at a time.
_MASKS = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
_K1, _K2 = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93)
_SPACE, _TICK, _SEMICOLON, _POINT, _ZERO, _NINE, _MINUS = b" ';.09-"


def _packed(words: Iterable[str]) -> Array:
    """The bytes of each short word as one number."""
    return np.array([int.from_bytes(word.encode(), "little") for word in words], np.uint64)


_WIDE_PADDING = _packed(c for c in PADDING if len(c.encode()) == 3)
_NO_BREAK_SPACE, _WIDE_SEMICOLON, _WIDE_POINT = _packed("\xa0；。")
_GAPS = _packed(sorted(MISSING))


class Strings(NamedTuple):
    text: Array
    starts: Array
    stops: Array

    @classmethod
    def of(cls, words: Sequence[str]) -> "Strings":
        encoded = [word.encode(errors="backslashreplace") for word in words]
        ends = np.cumsum([0, *map(len, encoded)])
        return cls.of_bytes(b"".join(encoded), ends)

    @classmethod
    def of_bytes(cls, text: Any, ends: Array) -> "Strings":
        """`ends` begins with the start of the first string."""
        first, last = int(ends[0]), int(ends[-1])
        if last - first >= 2**28:
            raise MemoryError
        ends = (ends - first).astype(np.int32)
        return cls(with_spare_bytes(memoryview(text)[first:last]), ends[:-1].copy(), ends[1:])

    @classmethod
    def of_column(cls, column: "Coded | Strings") -> "Strings":
        if isinstance(column, Strings):
            return column
        return cls.of(list(map(clean, column.words))).take(column.codes)

    def take(self, rows: Array) -> "Strings":
        return Strings(self.text, self.starts[rows], self.stops[rows])

    def tolist(self) -> list[str]:
        text, spans = self.text.data, zip(self.starts.tolist(), self.stops.tolist(), strict=True)
        return [str(text[start:stop], "utf-8", "replace") for start, stop in spans]

    def ascii_rows(self, max_length: int) -> Array | None:
        """A row of bytes for each string, padded with zeros, if all are short and in ASCII."""
        lengths = self.stops - self.starts
        if (width := int(lengths.max(initial=1))) > max_length:
            return None
        rows = sliding_window_view(np.pad(self.text, (0, width)), width)[self.starts]
        rows *= np.arange(width) < lengths[:, None]
        return rows if rows.max(initial=0) < 128 else None

    def cleaned(self) -> "Strings":
        """Shorten each string as `clean` does. Only the few that may need it go through Python."""
        rows = np.empty(len(self.starts), np.int32)
        n_rows = _trim(self.text, eights(self.text), self.starts, self.stops, rows)
        for row in rows[:n_rows].tolist():
            cell = self.text[self.starts[row] : self.stops[row]].tobytes()
            kept = clean(cell.decode(errors="surrogateescape")).encode(errors="surrogateescape")
            self.starts[row] += cell.find(kept)
            self.stops[row] = self.starts[row] + len(kept)
        return self

    def as_categories(self) -> "Strings":
        """With each missing value empty, and with 12 for 12.0, which is how pandas may write it."""
        stops = self.stops.copy()
        _standardise(self.text, eights(self.text), self.starts, stops, _GAPS)
        return self._replace(stops=stops)

    def hashes(self) -> Array:
        """Saved models depend on these numbers. docs/model-format.md defines them."""
        hashes = np.empty(len(self.starts), np.uint64)
        _hash(eights(self.text), self.starts, self.stops, hashes)
        return hashes


def with_spare_bytes(text: Any) -> Array:
    buffer = np.empty(len(text) + SPARE_BYTES, np.uint8)
    buffer[: len(text)], buffer[len(text) :] = np.frombuffer(text, np.uint8), 0
    return buffer


def eights(text: Array) -> Array:
    """A view whose item k holds the 8 bytes from k on."""
    return np.ndarray(len(text) - 7, "<u8", text, strides=(1,))


@inlined
def _bytes_at(words: Array, at: int, n_bytes: int) -> Any:
    return words[uint64(at)] & _MASKS[uint64(min(max(n_bytes, 0), 8))]


@inlined
def _mixed(state: Any, word: Any, factor: Any) -> Any:
    state = (state ^ word) * factor
    return state ^ (state >> uint64(32))


@compiled
def _hash(words: Array, starts: Array, stops: Array, hashes: Array) -> None:
    for k in range(len(hashes)):
        start, length = np.int64(starts[k]), np.int64(stops[k] - starts[k])
        state = _mixed(uint64(length) * _K2, _bytes_at(words, start, length), _K1)
        state = _mixed(state, _bytes_at(words, start + 8, length - 8), _K1)
        for done in range(16, length, 8):
            state = _mixed(state, _bytes_at(words, start + done, length - done), _K1)
        hashes[k] = _mixed(state, uint64(0), _K2)


@compiled
def _trim(text: Array, words: Array, starts: Array, stops: Array, rows: Array) -> int:
    """Take off spaces. List the strings that `clean` may shorten further, and count them."""
    n_rows = 0
    for k in range(len(starts)):
        start, stop = np.int64(starts[k]), np.int64(stops[k])
        first, last = text[uint64(start)], text[uint64(stop - (stop > 0))]
        if (_TICK < first < 128) & (_TICK < last < 128) & (last != _SEMICOLON):
            continue
        while start < stop and text[start] == _SPACE:
            start += 1
        while start < stop and text[stop - 1] == _SPACE:
            stop -= 1
        starts[k], stops[k] = start, stop
        if start == stop:
            continue
        first, last = text[start], text[stop - 1]
        head, tail = _bytes_at(words, start, 3), _bytes_at(words, max(stop - 3, start), 3)
        is_odd = min(first, last) < _SPACE or first == last == _TICK
        is_odd |= head & _MASKS[2] == _NO_BREAK_SPACE or tail >> uint64(8) == _NO_BREAK_SPACE
        for padding in _WIDE_PADDING:
            is_odd |= head == padding or tail == padding
        if last == _SEMICOLON or tail in (_WIDE_SEMICOLON, _WIDE_POINT):
            is_odd |= first <= _NINE or first in (0xE2, 0xEF)  # A number may begin so.
        rows[n_rows] = k
        n_rows += is_odd
    return n_rows


@compiled
def _standardise(text: Array, words: Array, starts: Array, stops: Array, gaps: Array) -> None:
    for k in range(len(starts)):
        start, stop = np.int64(starts[k]), np.int64(stops[k])
        if stop - start <= 4:
            word, is_gap = _bytes_at(words, start, stop - start), False
            for g in range(len(gaps)):
                is_gap |= gaps[g] == word
            stops[k] = stop = start if is_gap else stop
        if stop - start > 2 and text[uint64(stop - 2)] == _POINT and text[stop - 1] == _ZERO:
            is_whole = True
            for at in range(start + (text[start] == _MINUS), stop - 2):
                is_whole &= _ZERO <= text[at] <= _NINE
            stops[k] -= 2 * is_whole
