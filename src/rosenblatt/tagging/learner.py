"""The weights of a structured perceptron: training them, and searching with their mean."""

from typing import NamedTuple

import numpy as np

from rosenblatt.engine import seeds
from rosenblatt.engine.learner import MAX_WEIGHTS, PassRecord, Progress
from rosenblatt.engine.rows import Array
from rosenblatt.engine.simd import LANES
from rosenblatt.engine.threads import WORK_IN_ONE_CALL
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.tagging.sentences import Sentences
from rosenblatt.tagging.sweep import sweep
from rosenblatt.tagging.viterbi import HIGHEST, LOWEST, decode

Code = np.uint16  # the type of a tag's index


class Entries(NamedTuple):
    """The weights that training has touched, in the order of their features and tags."""

    features: Array
    tags: Array
    weights: Array
    lags: Array


class SequenceLearner:
    """A weight for each feature and tag, and for each pair of tags. Both are numbered from 0.

    Most weights stay 0, so they are kept as `Entries` until a pass needs the whole matrix.

    Attributes
    ----------
    legal, transitions, transition_lags : ndarray of shape (n_tags + 1, n_tags + 1)
        Indexed by the previous tag and the next. The last index is the edge of the sentence.
    """

    def __init__(self, seed: int = 0) -> None:
        self.generator = seeds.generator(seed)
        self.n_tags = self.n_steps = self.n_updates = self._n_gathered = 0
        self.legal = np.ones((1, 1), bool)
        self.transitions, self.transition_lags = np.zeros((2, 1, 1))
        self.restore(Entries(*np.zeros((4, 0), np.int64)))

    def restore(self, entries: Entries) -> None:
        self._weights: Entries | tuple[Array, Array] = entries
        self._mean: tuple[Array, Array, Array] | None = None

    def entries(self) -> Entries:
        if isinstance(self._weights, Entries):
            return self._weights
        weights, lags = self._weights
        places = np.flatnonzero((weights != 0) | (lags != 0))
        features = places // self.n_tags
        return Entries(features, places - features * self.n_tags, weights[places], lags[places])

    def set_tags(self, places: Array, legal: Array) -> None:
        """Take new tags, or new rules for them. `places` has the new index of each old tag."""
        entries, n_tags = self.entries(), len(legal) - 1
        old = np.ix_(*[np.append(places, n_tags)] * 2)
        transitions, lags = np.zeros((2, *legal.shape))
        transitions[old], lags[old] = self.transitions, self.transition_lags
        self.restore(entries._replace(tags=places[entries.tags]))
        self.n_tags, self.legal = n_tags, legal
        self.transitions, self.transition_lags = transitions, lags

    def run_pass(
        self,
        sentences: Sentences,
        tags: Array,
        n_features: int,
        margin: float,
        shuffle: bool,
        progress: Progress | None = None,
    ) -> PassRecord:
        """Visit each sentence once. The record counts wrong sentences, and wrong tags as loss."""
        lengths, k = np.diff(sentences.starts), self.n_tags
        visits = np.flatnonzero(lengths)
        if shuffle:
            seeds.shuffle(visits, self.generator)
        transitions = self._for_search(self.transitions)
        state = (*self._matrices(n_features), transitions, self._padded(self.transition_lags.T))
        margins = self._padded(margin * (1.0 - np.eye(k)))
        lattice, path = self._lattice(sentences, transitions), np.empty(len(tags), Code)
        # One SIMD instruction does LANES units of this work.
        work = (len(sentences.indices) + len(tags) * k) * k // LANES
        parts = np.array_split(visits, min(work // WORK_IN_ONE_CALL + 1, len(visits)))
        record: PassRecord = {"mistakes": 0, "loss": 0.0}
        self._mean, self._n_gathered = None, 0
        try:
            for done, part in enumerate(parts, 1):
                step, self.n_steps = self.n_steps, self.n_steps + len(part)
                mistakes, wrong_tags = sweep(
                    tuple(sentences), tags, part, step, state, margins, lattice, path
                )
                self.n_updates += mistakes
                record["mistakes"] += mistakes
                record["loss"] += wrong_tags
                if progress:
                    progress(done / len(parts))
        finally:
            self.transitions = np.where(self.legal, transitions[:, : k + 1].T, 0.0)
            self.transition_lags = state[3][:, : k + 1].T.copy()
        return record

    def predict(
        self, sentences: Sentences, n_features: int, limits: tuple[Array, Array] | None = None
    ) -> Array:
        """Return the tag of each token.

        `limits` is a table of what to add to each tag's score, and each token's row of it.
        """
        if self._mean is None and self._is_quicker_to_gather(sentences, n_features):
            sentences, (weights, transitions, no_offsets) = self._gathered(sentences)
        else:
            weights, transitions, no_offsets = self.prepared(n_features)
        path = np.zeros(len(sentences.indptr) - 1, Code)
        # With no limits, the zeros of `path` serve as codes: each is read before it is written.
        offsets, codes = limits or (no_offsets, path)
        lattice = self._lattice(sentences, transitions)
        decode(tuple(sentences), weights, transitions, offsets, codes, lattice, path)
        return path

    def prepared(self, n_features: int) -> tuple[Array, Array, Array]:
        """Return the arrays that the search needs. They are made once after each training."""
        if self._mean is None or len(self._mean[0]) < n_features * self.n_tags + LANES:
            entries = self.entries()
            weights = self._matrix(
                n_features, entries, self.mean(entries.weights, entries.lags), np.float32
            )
            self._mean = self._with_transitions(weights)
        return self._mean

    def mean(self, weights: Array, lags: Array) -> Array:
        return weights - lags / max(self.n_steps, 1)

    def mean_transitions(self) -> Array:
        return self.mean(self.transitions, self.transition_lags)

    def _with_transitions(self, weights: Array) -> tuple[Array, Array, Array]:
        transitions = self._for_search(self.mean_transitions())
        return weights, transitions, np.zeros_like(transitions[:1])

    def _is_quicker_to_gather(self, sentences: Sentences, n_features: int) -> bool:
        """A caller who trains and predicts in turns should not pay for the whole mean each time."""
        self._n_gathered += len(sentences.indices)
        return self._n_gathered < n_features // 4 and self._has_matrices(n_features)

    def _gathered(self, sentences: Sentences) -> tuple[Sentences, tuple[Array, Array, Array]]:
        """Return the sentences with new feature numbers, and the mean of their features only."""
        k, n = self.n_tags, len(sentences.indices)
        rows = (matrix[:-LANES].reshape(-1, k)[sentences.indices] for matrix in self._weights)
        weights = np.append(self.mean(*rows), np.zeros(LANES)).astype(np.float32)
        renumbered = sentences._replace(indices=np.arange(n, dtype=np.uint32))
        return renumbered, self._with_transitions(weights)

    def _has_matrices(self, n_features: int) -> bool:
        is_whole = not isinstance(self._weights, Entries)
        return is_whole and len(self._weights[0]) >= n_features * self.n_tags + LANES

    def _matrices(self, n_features: int) -> tuple[Array, Array]:
        """Return the whole matrices of weights and of lags, with room for these features."""
        if self._has_matrices(n_features):
            return self._weights[0], self._weights[1]
        if not isinstance(self._weights, Entries):
            # Spare room keeps a long series of small batches from copying at each one.
            n_features = max(n_features, min(n_features * 3 // 2, MAX_WEIGHTS // self.n_tags))
        entries = self.entries()
        self._weights = (
            self._matrix(n_features, entries, entries.weights, np.float32),
            self._matrix(n_features, entries, entries.lags, np.float64),
        )
        return self._weights

    def _matrix(self, n_features: int, entries: Entries, values: Array, dtype: type) -> Array:
        check_size(n_features, self.n_tags)
        matrix: Array = np.zeros(n_features * self.n_tags + LANES, dtype)
        matrix[entries.features * self.n_tags + entries.tags] = values
        return matrix

    def _for_search(self, by_previous: Array) -> Array:
        by_next = np.where(self.legal, by_previous, -np.inf).T
        padded = self._padded(by_next)
        padded[:, LOWEST], padded[:, HIGHEST] = by_next.min(axis=1), by_next.max(axis=1)
        return padded

    def _padded(self, matrix: Array) -> Array:
        padded = np.zeros((len(matrix), ((self.n_tags + 2) // LANES + 1) * LANES))
        padded[:, : matrix.shape[1]] = matrix
        return padded

    def _lattice(self, sentences: Sentences, transitions: Array) -> Array:
        if sentences.longest * self.n_tags > MAX_WEIGHTS:
            raise InputError(
                tr(
                    "A sentence of {tokens:,} tokens with {tags:,} tags passes the limit of "
                    "{limit:,} scores. Split it into shorter sentences.",
                    tokens=sentences.longest,
                    tags=self.n_tags,
                    limit=MAX_WEIGHTS,
                )
            )
        return np.empty((sentences.longest + 1, transitions.shape[1]))


def check_size(n_features: int, n_tags: int) -> None:
    if n_features * n_tags > MAX_WEIGHTS:
        raise InputError(
            tr(
                "{tags:,} tags for each of {features:,} features pass the limit of {limit:,} "
                "weights. Use fewer tags, columns or sentences.",
                tags=n_tags,
                features=n_features,
                limit=MAX_WEIGHTS,
            )
        )
