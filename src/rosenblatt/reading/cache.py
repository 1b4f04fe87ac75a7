"""Parsed rows on disk, to be read again in chunks, in order or shuffled."""

import tempfile
import zlib
from collections.abc import Iterator
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np

from rosenblatt.reading.gathering import Array
from rosenblatt.reading.opening import discard, temporary_space
from rosenblatt.reading.records import Records, sparse_rows

CHUNK_BYTES = 16 << 20  # of rows in memory at a time
BLOCKS_IN_CHUNK = 256  # so many places in the file meet in a shuffled chunk
CUTS_PER_CLASS = 4  # Each class is cut into at least so many blocks for each chunk, if it can be.
_VALUE_BYTES = 12  # with its index

Spans = Array  # (n, 2, 2): where each run of rows starts and stops, as a row and as a value


class Cache:
    """Its files have no name, so the system frees them however the process ends."""

    def __init__(self, blank: Records, *, checksums: bool = False) -> None:
        self.is_sparse, self.width = blank.is_sparse, blank.numbers.shape[1]
        self.n_rows, self.checksums = 0, [0, 0, 0] if checksums else None
        self._record = np.dtype(
            [
                ("length", np.int32),
                ("label", np.int32),
                ("words", np.int32, blank.words.shape[1:]),
                ("carried", np.int64, (len(blank.carried),)),
            ]
        )
        self.n_values, self._bags = 0, blank.bags  # The values are those of X, or the bags' items.
        self._label_counts: Array = np.zeros(0, int)
        self._lock, self._n_weights = Lock(), 0
        with temporary_space():  # for the rows' records, values, indices and weights
            self._files = [tempfile.TemporaryFile() for _ in range(4)]  # noqa: SIM115

    def close(self) -> None:
        with self._lock:
            for file in self._files:
                discard(file)

    def add(self, batch: Records) -> None:
        """Only whole numbers can be carried."""
        X, records = batch.numbers, np.empty(batch.n_rows, self._record)
        ends = X.indptr if self.is_sparse else batch.bags.ends if batch.bags else None
        records["length"] = self.width if ends is None else np.diff(ends)
        records["label"], records["words"] = batch.labels, batch.words
        for place, column in enumerate(batch.carried):
            records["carried"][:, place] = column
        parts = (
            [records, X.data, X.indices.astype(np.int32, copy=False)]
            if self.is_sparse
            else [records, X, *(batch.bags or ())[:1]]
        )
        for place, part in enumerate(parts):
            raw = np.ascontiguousarray(part).reshape(-1).view(np.uint8).data
            with temporary_space():
                self._files[place].write(raw)
                self._files[place].flush()
            if self.checksums:
                self.checksums[place] = zlib.crc32(raw, self.checksums[place])
        if batch.weights is not None or self._n_weights:
            weights = np.ones(self.n_rows + batch.n_rows - self._n_weights)
            weights[len(weights) - batch.n_rows :] = 1 if batch.weights is None else batch.weights
            with temporary_space():
                self._files[3].write(weights.data)
                self._files[3].flush()
            self._n_weights += len(weights)
            if self.checksums:
                self.checksums[2] = zlib.crc32(weights.data, self.checksums[2])
        counts = np.bincount(batch.labels, minlength=len(self._label_counts))
        self._label_counts = counts + np.pad(
            self._label_counts, (0, len(counts) - len(self._label_counts))
        )
        self.n_values += len(batch.bags.items) if batch.bags else X.size
        self.n_rows, self.width = self.n_rows + batch.n_rows, max(self.width, X.shape[1])

    def cut(self, row_bytes: int) -> None:
        """End the writing, and cut the rows into blocks. Each row in use takes `row_bytes` more.

        A block ends when it is full, or has its share of a class. So a rare class lies in many
        blocks, and reaches every chunk, even if its rows stand together in the file.
        """
        self._row_bytes = (
            row_bytes + self._record.itemsize + _VALUE_BYTES * self.width * bool(self._bags)
        )
        size = self.n_rows * self._row_bytes + self.n_values * _VALUE_BYTES
        n_chunks, block_bytes = -(-size // CHUNK_BYTES), max(CHUNK_BYTES // BLOCKS_IN_CHUNK, 1)
        shares = CUTS_PER_CLASS * n_chunks * (n_chunks > 1) / np.maximum(self._label_counts, 1)
        edges, n_values, filled = [np.zeros((1, 2), np.int64)], 0, 0.0
        step = CHUNK_BYTES // 8 // self._record.itemsize + 1
        for start in range(0, self.n_rows, step):
            stop = min(start + step, self.n_rows)
            rows = _read(self._files[0], self._record, np.array([[start, stop]]))
            sizes = (self._row_bytes + rows["length"] * float(_VALUE_BYTES)) / block_bytes
            levels = np.append(filled, np.maximum(sizes, shares[rows["label"]])).cumsum()
            is_end = np.diff(np.floor(levels)) > 0
            is_end[-1] |= stop == self.n_rows
            values = rows["length"].cumsum(dtype=np.int64) + n_values
            edges.append(np.column_stack([np.flatnonzero(is_end) + start + 1, values[is_end]]))
            n_values, filled = int(values[-1]), levels[-1] % 1
        self._edges = np.concatenate(edges)
        self.n_chunks = min(n_chunks, len(self._edges) - 1)

    def chunks(self, seed: list[int] | None = None) -> Iterator[Spans]:
        """Every row once: in order, or with a seed, each chunk from all over the file."""
        edges, n_blocks = self._edges, len(self._edges) - 1
        if seed is None or self.n_chunks < 2:
            sizes = edges @ [self._row_bytes, _VALUE_BYTES]
            cuts = np.unique(sizes.searchsorted(np.linspace(0, sizes[-1], self.n_chunks + 1)))
            yield from (edges[np.array([span])] for span in pairwise(cuts))
            return
        # Each stretch of the file deals one block to each chunk, so all get their share of a class.
        deal = np.arange(-(-n_blocks // self.n_chunks) * self.n_chunks).reshape(-1, self.n_chunks)
        for hand in np.random.default_rng(seed).permuted(deal, axis=1, out=deal).T:
            blocks = hand[hand < n_blocks]
            yield edges[np.column_stack([blocks, blocks + 1])]

    def first_length(self) -> int:
        """The number of values in the first row."""
        with self._lock:
            return int(_read(self._files[0], self._record, np.array([[0, 1]]))["length"][0])

    def read(self, spans: Spans) -> Records:
        with self._lock:
            records = _read(self._files[0], self._record, spans[:, :, 0])
            rows, values = spans[:, :, 0], spans[:, :, 1]
            X: Any = _read(
                self._files[1], np.float64, values if self.is_sparse else rows * self.width
            )
            if self.is_sparse or self._bags:
                indices = _read(self._files[2], np.int32, values)
            weights = _read(self._files[3], np.float64, rows) if self._n_weights else None
        bags = None
        if self.is_sparse or self._bags:
            ends = np.zeros(len(records) + 1, np.int32 if self.is_sparse else np.int64)
            np.cumsum(records["length"], out=ends[1:])
            bags = self._bags and self._bags._replace(items=indices.view(np.uint32), ends=ends)
        X = (
            sparse_rows(X, indices, ends, self.width)
            if self.is_sparse
            else X.reshape(len(records), self.width)
        )
        carried = list(records["carried"].T)
        return Records(X, records["words"], records["label"], carried, weights, bags)


def row_numbers(spans: Spans) -> Array:
    starts, lengths = spans[:, 0, 0], spans[:, 1, 0] - spans[:, 0, 0]
    return np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)


def _read(file: Any, dtype: Any, spans: Array) -> Array:
    """Plain reads, past the buffer. The pages of a mapped file would count as our memory."""
    items = np.empty(int(np.diff(spans).sum()), dtype)
    space = items.view(np.uint8).data
    for start, stop in (spans * items.itemsize).tolist():
        file.raw.seek(start)
        file.raw.readinto(space[: stop - start])
        space = space[stop - start :]
    return items
