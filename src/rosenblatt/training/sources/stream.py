"""The one parse of a streamed file, which fills the caches and gathers the statistics."""

from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.features.statistics import Statistics
from rosenblatt.reading.cache import Cache
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records, Settled
from rosenblatt.training.sources.chunks import decoded


class Intake:
    """With `split`, each row is drawn for training with that chance. A label's first always is."""

    def __init__(
        self, reading: Reader, stack: ExitStack, split: float | None, seed: int, *, checksums: bool
    ) -> None:
        self.reading, self.split, self.statistics = reading, split, Statistics()
        blank = reading.parser.blank()
        numbered = blank._replace(carried=[blank.labels]) if split else blank
        self.training = stack.enter_context(closing(Cache(numbered, checksums=checksums)))
        self.held_out = stack.enter_context(closing(Cache(blank))) if split else None
        self._has_words = bool(blank.words.shape[1])
        self._draws, self._n_rows, self._n_labels = np.random.default_rng(seed), 0, 0

    def add(self, piece: Records) -> Records:
        """Gives back the training rows."""
        if not piece.is_sparse:
            piece = piece._replace(numbers=np.ascontiguousarray(piece.numbers))
        if self.held_out:
            piece = self._hold_out(piece, self.held_out)
        self.training.add(piece)
        if not self._has_words:  # or the columns of X are not known yet
            self.statistics.add(piece.numbers)
        return piece

    def _hold_out(self, piece: Records, held_out: Cache) -> Records:
        trains = self._draws.random(piece.n_rows) < (self.split or 1)
        if piece.labels.max() >= self._n_labels:  # labels are numbered as they first appear
            labels, first_rows = np.unique(piece.labels, return_index=True)
            trains[first_rows[labels >= self._n_labels]] = True
            self._n_labels = int(labels[-1]) + 1
        held_out.add(piece.take(np.flatnonzero(~trains)))
        rows, start = np.flatnonzero(trains), self._n_rows
        self._n_rows += piece.n_rows
        return piece.take(rows)._replace(carried=[rows + start])

    def finish(self) -> Settled:
        self._settled = settled = self.reading.settle()
        schema, statistics = settled.schema, self.statistics
        if self.held_out and not self.held_out.n_rows:
            raise InputError(
                f"Training on {self.split:g} of {settled.n_rows} rows leaves none to test on. "
                "Hold out a larger share, or none."
            )
        cells = len(schema.classes) + (schema.width if self._has_words else 0)
        for cache in filter(None, (self.training, self.held_out)):
            cache.cut(8 * cells)
        if self._has_words:
            for X, _ in decoded(self.training, self.decode):
                statistics.add(X)
        elif self.training.is_sparse:  # they were gathered by the file's own indices
            largest = statistics.largest[schema.index_base :]
            statistics.largest = np.pad(largest, (0, schema.width - len(largest)))
        return settled

    def decode(self, piece: Records) -> tuple[Any, Array]:
        assert self._settled.labels.codes is not None
        return self.reading.matrix(piece), self._settled.labels.codes[piece.labels]

    def count_missing(self) -> int:
        held_out = self.held_out
        rest = decoded(held_out, self.decode) if held_out and not held_out.is_sparse else ()
        return self.statistics.n_missing + sum(int(np.isnan(X).sum()) for X, _ in rest)
