"""Training rows on disk: the files are parsed once, into a cache that each pass reads again."""

import ctypes
import platform
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.features.features import DENSE_RATIO
from rosenblatt.features.statistics import Statistics
from rosenblatt.reading.cache import Cache, Spans, row_numbers
from rosenblatt.reading.gathering import in_order
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records
from rosenblatt.training.rows import RowBlock, Total
from rosenblatt.training.sources.chunks import Chunks
from rosenblatt.training.sources.source import Source, Transform
from rosenblatt.training.split import none_to_test


class StreamSource(Source):
    """With `split`, each row is drawn for training with that chance. A label's first always is.

    `reader` has begun, and `batches` are all that it gives.
    """

    def __init__(
        self, reader: Reader, batches: Iterable[Records], stack: ExitStack, split: float | None,
        seed: int, *, checksums: bool,
    ) -> None:  # fmt: skip
        _reuse_freed_memory()
        self._parser, self._seed, blank = reader.parser, seed, reader.parser.blank()
        numbered = blank._replace(carried=[blank.labels]) if split else blank
        self.cache = stack.enter_context(closing(Cache(numbered, checksums=checksums)))
        self._held_out = stack.enter_context(closing(Cache(blank))) if split else None
        has_words, self.statistics = reader.parser.needs_decoding, Statistics()
        for records in self._drawn(batches, split) if split else batches:
            if not records.is_sparse:
                records = records._replace(numbers=np.ascontiguousarray(records.numbers))
            self.cache.add(records)
            if not has_words:
                self.statistics.add(records)
        self.contents = reader.finish()
        schema = self.contents.schema
        if split and self._held_out and not self._held_out.n_rows:
            raise none_to_test(split, self.contents.n_rows)
        n_cells = min(schema.width, DENSE_RATIO * len(schema.features)) * has_words
        n_cells = n_cells if schema.is_plain else len(schema.features) + 3 * len(schema.dates)
        for cache in filter(None, (self.cache, self._held_out)):
            cache.cut(8 * n_cells)
        if has_words:
            self.statistics = Statistics(schema)
            for records in self._each(self.cache, lambda records: records):
                self.statistics.add(records)
        else:  # These figures were gathered by the file's own labels and indices.
            statistics, codes = self.statistics, self.contents.labels.codes
            if codes is not None:
                statistics.class_weights = np.bincount(
                    codes[: len(statistics.class_weights)], statistics.class_weights
                )
            for name in ("largest", "squares") if self.cache.is_sparse else ():
                figures = getattr(statistics, name)[schema.index_base :][: schema.width]
                setattr(statistics, name, np.pad(figures, (0, schema.width - len(figures))))
        self.n_missing = self.statistics.n_missing
        if self._held_out and not self.cache.is_sparse:
            self.n_missing += int(sum(self._each(self._held_out, lambda r: r.missing().sum())))

    def _drawn(self, batches: Iterable[Records], split: float) -> Iterator[Records]:
        """The training rows, with their numbers. The others go to their own cache."""
        assert self._held_out
        draws, n_rows, n_labels = np.random.default_rng(self._seed), 0, 0
        for records in batches:
            trains = draws.random(records.n_rows) < split
            if records.labels.max() >= n_labels:  # Labels are numbered as they first appear.
                labels, first_rows = np.unique(records.labels, return_index=True)
                trains[first_rows[labels >= n_labels]] = True
                n_labels = int(labels[-1]) + 1
            self._held_out.add(records.take(np.flatnonzero(~trains)))
            rows = np.flatnonzero(trains)
            yield records.take(rows)._replace(carried=[rows + n_rows])
            n_rows += records.n_rows

    def training_rows(self, transform: Transform, class_weight: Array | None) -> Chunks:
        self._transform, cache = transform, self.cache
        n_values = cache.n_values
        if not cache.is_sparse:  # Apart from their terms, a table's rows have as many values.
            row = transform(self._read(cache, np.array([[[0, 0], [1, cache.first_length()]]])))
            n_terms = cache.n_values - cache.n_rows * cache.first_length()
            n_values = max(cache.n_rows * row.size + n_terms, cache.n_values)
        return Chunks(cache, partial(self._block, cache), n_values, self._seed, class_weight)

    def total_held_out(self, job: Callable[[RowBlock], Total]) -> Total:
        assert self._held_out
        return Chunks(self._held_out, partial(self._block, self._held_out), 0, 0, None).total(job)

    def sample(self) -> Records:
        return self._read(self.cache, next(self.cache.chunks([self._seed])))

    def _read(self, cache: Cache, spans: Spans) -> Records:
        records, codes = self._parser.decode(cache.read(spans)), self.contents.labels.codes
        assert codes is not None
        return records._replace(labels=codes[records.labels])

    def _each(self, cache: Cache, job: Callable[[Records], Total]) -> Iterator[Total]:
        results = in_order(lambda spans: job(self._read(cache, spans)), cache.chunks(), 2)
        with closing(results):
            yield from results

    def _block(self, cache: Cache, spans: Spans) -> RowBlock:
        records = self._read(cache, spans)
        numbers = records.carried[0] if records.carried else row_numbers(spans)
        return RowBlock(self._transform(records), records.labels, numbers, records.weights)


def _reuse_freed_memory() -> None:
    """Stop glibc from returning each freed chunk to the system, only to fetch it again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        ctypes.CDLL(None).mallopt(trim_threshold, 128 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
