"""A model that splits text into words, by tagging each character as B, M, E or S."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from rosenblatt.engine.learner import Progress
from rosenblatt.engine.simd import LANES
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.tagging.characters import BEGINS, CONTINUES, CharacterFeatures, Characters
from rosenblatt.tagging.evaluation import Evaluation
from rosenblatt.tagging.learner import Code
from rosenblatt.tagging.model import SENTENCES_AT_ONCE, SequenceModel
from rosenblatt.tagging.word_list import WordList

TAGS = B, E, M, S = range(4)
_BEGINS_WORD = np.isin(TAGS, [B, S]).view(np.uint8)
_LIMITS = np.zeros((3, LANES))  # what each role of a character adds to the scores of the tags
_LIMITS[BEGINS, [M, E]] = _LIMITS[CONTINUES, [B, S]] = -np.inf


class SegmenterModel(SequenceModel):
    name, margin_factor = "segmenter", 1.5

    def __init__(self, seed: int = 0) -> None:
        super().__init__(CharacterFeatures(), seed)
        self.set_tags(list("BEMS"), "BMES")
        self.user_words = WordList(())

    def learn(self, X: Sequence[str], progress: Progress | None = None, **settings: Any) -> None:
        """Train on texts with spaces between their words. `settings` are those of `_train`."""
        text = Characters.of(X)
        if not len(text.codes):
            raise InputError(tr("There are no words. Give at least one sentence."))
        begins = text.roles == BEGINS
        ends = np.append(begins[1:], True)
        codes = np.array([M, E, B, S], Code)[2 * begins.view(np.uint8) + ends]
        self.features.words |= dict.fromkeys(chain.from_iterable(map(str.split, X)))
        self._train(self.features.sentences(text, learn=True), codes, progress, **settings)

    def lines(self, texts: Sequence[str]) -> list[str]:
        """Return each text with one space between its words."""
        lines, n_features = [], self.features.table.n_features
        for first in range(0, len(texts), SENTENCES_AT_ONCE):
            text = Characters.of(texts[first : first + SENTENCES_AT_ONCE])
            self.user_words.mark(text)
            sentences = self.features.sentences(text, False)
            tags = self.learner.predict(sentences, n_features, (_LIMITS, text.roles))
            lines += text.lines(tags, _BEGINS_WORD)
        return lines

    def predict(self, texts: Sequence[str]) -> list[list[str]]:
        return list(map(str.split, self.lines(texts)))

    def evaluate(self, batches: Iterable[tuple[Sequence[Sequence[str]], Any]]) -> dict[str, Any]:
        """The first item of each batch holds the right words of its sentences."""
        evaluation = Evaluation(True, self.features.words)
        for X, _ in batches:
            true = [" ".join(words).split() for words in X]  # A word of CoNLL-U may hold a space.
            for pair in zip(true, self.predict(list(map("".join, true))), strict=True):
                evaluation.add_words(*pair)
        return {name: value for name, value in evaluation.figures().items() if name != "per_type"}
