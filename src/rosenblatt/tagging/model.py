"""What a tagger and a segmenter share: features, tags and a learner, and the way to train them."""

from typing import Any, ClassVar

import numpy as np

from rosenblatt.engine.learner import PassRecord, Progress
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import NOT_NEGATIVE, Settings, check
from rosenblatt.language import translatable
from rosenblatt.tagging.layout import Layout
from rosenblatt.tagging.learner import Entries, SequenceLearner
from rosenblatt.tagging.schemes import legal_transitions
from rosenblatt.tagging.sentences import Sentences
from rosenblatt.training.loop import passes
from rosenblatt.training.outcome import Outcome

DEFAULT_PASSES = 10
MARGIN = check(
    lambda v: v == "auto" if isinstance(v, str) else NOT_NEGATIVE[0](v) and v <= 1e20,
    translatable("a number from 0 to 1e20, or 'auto'"),
)
SENTENCES_AT_ONCE = 128  # so that the features of a batch stay in the processor's cache


class SequenceModel:
    """Each subclass has `learn`, `predict` and `evaluate`.

    Attributes
    ----------
    features : WordFeatures, GivenFeatures or CharacterFeatures
    margin : float or None
        The margin of the last training.
    layout : Layout or None
        That of the file that it was trained on.
    params : dict
        The estimator's parameters.
    origin, figures : dict
        How the command made the model, and what it measured.
    """

    name: ClassVar[str]
    margin_factor: ClassVar[float]  # for the automatic margin; chosen on development sets

    def __init__(self, features: Any, seed: int = 0) -> None:
        self.features, self.learner, self.outcome = features, SequenceLearner(seed), Outcome()
        self.tags: list[Any] = []
        self.tag_array = np.array(self.tags, object)
        self.scheme: str | None = None
        self.margin: float | None = None
        self.layout: Layout | None = None
        self.params: dict[str, Any] = {}
        self.origin: dict[str, Any] = {}
        self.figures: dict[str, Any] = {}

    def set_tags(self, tags: list[Any], scheme: str | None) -> None:
        """`tags` is sorted, and holds all the tags that the model has had."""
        if (tags, scheme) != (self.tags, self.scheme):
            places = np.array([tags.index(tag) for tag in self.tags], np.int64)
            self.learner.set_tags(places, legal_transitions(scheme, tags))
            self.tags, self.tag_array, self.scheme = tags, np.array(tags, object), scheme

    def _train(
        self,
        sentences: Sentences,
        codes: Array,
        progress: Progress | None,
        *,
        max_iter: int = DEFAULT_PASSES,
        margin: float | str = "auto",
        shuffle: bool = True,
    ) -> None:
        if margin == "auto":
            margin = self._automatic_margin(sentences) if self.margin is None else self.margin
        self.margin, outcome = float(margin), Outcome()

        def run_pass(_: int) -> PassRecord:
            done, n_features = len(outcome.history), self.features.table.n_features
            report = progress and (lambda share: progress((done + share) / max_iter))
            return self.learner.run_pass(
                sentences, codes, n_features, float(margin), shuffle, report
            )

        self.figures = {}
        for _ in passes(run_pass, Settings(max_iter=max_iter), outcome):
            pass
        self.outcome = outcome

    def _automatic_margin(self, sentences: Sentences) -> float:
        """Return a share of a token's mean ‖x‖², which is how far one update moves its score."""
        values = sentences.values
        squares = np.square(values, dtype=float).sum() if len(values) else len(sentences.indices)
        return round(self.margin_factor * (1 + squares / sentences.starts[-1]))

    def pruned(self) -> tuple[dict[str, Array], Entries]:
        """Return the feature table's arrays and the weights, without features that have none."""
        entries, used = self.learner.entries(), np.zeros(self.features.table.n_features, bool)
        used[entries.features] = True
        arrays, kept = self.features.table.arrays(used)
        return arrays, entries._replace(features=(np.cumsum(kept) - 1)[entries.features])

    def compact(self) -> None:
        """Free what only a pass needs, and get ready to predict. Training can still go on."""
        arrays, entries = self.pruned()
        self.features.table.restore(arrays)
        self.learner.restore(entries)
        self.learner.prepared(self.features.table.n_features)

    def state_features(self, n_each: int | None = None) -> dict[tuple[str, Any], float]:
        """Return the mean weights by feature name and tag: all, or the highest of each tag."""
        entries = self.learner.entries()
        weights = self.learner.mean(entries.weights, entries.lags)
        order = np.lexsort((-weights, entries.tags))
        order = order[weights[order] != 0 if n_each is None else weights[order] > 0]
        if n_each is not None:
            tags = entries.tags[order]
            order = order[np.arange(len(tags)) - np.searchsorted(tags, tags) < n_each]
        names = self.features.names(entries.features[order])
        keys = zip(names, map(self.tags.__getitem__, entries.tags[order].tolist()), strict=True)
        return dict(zip(keys, weights[order].tolist(), strict=True))

    def strongest_features(self, n_each: int) -> dict[Any, list[tuple[str, float]]]:
        strongest: dict[Any, list[tuple[str, float]]] = {tag: [] for tag in self.tags}
        for (name, tag), weight in self.state_features(n_each).items():
            strongest[tag].append((name, weight))
        return strongest

    def transition_features(self) -> dict[tuple[Any, Any], float]:
        """Return the mean weight of each legal pair of tags, highest first."""
        weights, tags = self.learner.mean_transitions(), self.tags
        pairs = np.argwhere(self.learner.legal[:-1, :-1]).tolist()
        pairs.sort(key=lambda pair: -weights.item(*pair))
        return {(tags[a], tags[b]): weights.item(a, b) for a, b in pairs}
