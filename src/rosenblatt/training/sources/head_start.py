"""The first pass, made while the file is still being parsed."""

from collections.abc import Callable
from sys import maxsize

import numpy as np

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord
from rosenblatt.errors import InputError
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.records import Parser, Records, Settled, sparse_rows
from rosenblatt.training.sources.chunks import Position


class HeadStart:
    """For unshuffled, unscaled numbers. It bets that the first piece shows every label, and that
    no value is missing. If it loses, the pass is made again from the cache.
    """

    def __init__(self, encoder: Parser, new_learner: Callable[[int, int], Learner]) -> None:
        self._encoder, self._new_learner = encoder, new_learner
        self._learner: Learner | None = None
        self._codes: Array | None = None
        self._record: PassRecord = {"mistakes": 0, "loss": 0.0}
        self._is_lost = False

    def add(self, piece: Records) -> None:
        try:
            self._is_lost = self._is_lost or not self._learn(piece)
        except InputError:  # if it is a real fault, the proper pass meets it too
            self._is_lost = True
        if self._is_lost:
            self._learner = None

    def _learn(self, piece: Records) -> bool:
        X, width = piece.numbers, piece.numbers.shape[1]
        if piece.words.shape[1]:
            return False
        if self._learner is None:
            labels = self._encoder.read_labels()
            self._codes, self._learner = labels.codes, self._new_learner(len(labels.classes), width)
        if self._codes is None or piece.labels.max(initial=0) >= len(self._codes):
            return False
        if width > self._learner.width:  # a new index has had a weight of 0 all along
            wider = self._new_learner(self._learner.n_classes, width + width // 8)
            copy_state(self._learner, wider)
            self._learner = wider
        if piece.is_sparse:
            X = sparse_rows(X.data, X.indices, X.indptr, self._learner.width)
        record = self._learner.run_pass(Examples(X, self._codes[piece.labels], n_jobs=1), maxsize)
        self._record["mistakes"] += record["mistakes"]
        self._record["loss"] += record["loss"]
        return True

    def hand_over(self, learner: Learner, settled: Settled) -> Position:
        """Give the learner the pass, if the bet held."""
        ours, self._learner = self._learner, None
        if ours is None or not np.array_equal(self._codes, settled.labels.codes):  # type: ignore[arg-type]
            return Position()
        ours.finish()
        copy_state(ours, learner, settled.schema.index_base or 0)
        return Position([self._record])


def copy_state(source: Learner, target: Learner, first_column: int = 0) -> None:
    """Between linear learners, which may differ in width."""
    arrays = source.arrays()
    for name, array in arrays.items():
        if array.ndim == 2:
            kept = array[:, first_column : first_column + target.width]
            arrays[name] = np.pad(kept, [(0, 0), (0, target.width - kept.shape[1])])
    target.restore(arrays)
    target.n_steps, target.n_updates = source.n_steps, source.n_updates
    target.generator = source.generator
