"""The structured perceptron as an estimator that splits text into words."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, Self

from rosenblatt.errors import InputError
from rosenblatt.estimators.sequence import Predictions, SequenceEstimator, as_list, wrong_type
from rosenblatt.language import tr
from rosenblatt.locking import reads, writes
from rosenblatt.tagging.segmenter import SegmenterModel
from rosenblatt.tagging.word_list import WordList

Sentences = Iterable[Iterable[str]]


@dataclass(kw_only=True, repr=False, eq=False)
class Segmenter(SequenceEstimator):
    """Splits Chinese text into words, by tagging each character with its place in a word.

    The words join back to the text, less its white space. No word spans white space, and none ends
    inside a number or a Latin word.

    Parameters
    ----------
    max_iter, margin, shuffle, random_state
        As for `Tagger`.
    user_words : list of str, optional
        Words to keep whole. Where they overlap, the leftmost wins, and then the longest. Set it
        again after changing it. That needs no new training.

    Attributes
    ----------
    margin_, state_features_, transition_features_, history_, stop_reason_, n_iter_, n_updates_
        As for `Tagger`.

    Examples
    --------
    >>> segmenter = Segmenter().fit([["我们", "学习", "感知机"]])
    >>> segmenter.segment("我们学习")
    ['我们', '学习']
    """

    user_words: Collection[str] | None = None

    @writes
    def fit(self, X: Sentences, y: None = None) -> Self:
        """Train from nothing. A sentence is a list of words, or a text with spaces between them."""
        return self._fit(X, y, is_partial=False)

    @writes
    def partial_fit(self, X: Sentences, y: None = None) -> Self:
        """Make one pass over these sentences, continuing from all earlier training."""
        return self._fit(X, y, is_partial=True)

    @reads
    def predict(self, X: Iterable[str]) -> list[list[str]]:
        """Return the words of each text."""
        texts = (
            X if type(X) is list else as_list(X, "X", tr("a list of texts; `segment` takes one"))
        )
        model = self._fitted_model()
        try:
            return Predictions(model.predict(texts))
        except TypeError:
            i = next(i for i, text in enumerate(texts) if not isinstance(text, str))
            raise wrong_type(f"X[{i}]", texts[i], tr("a text")) from None

    def segment(self, text: str) -> list[str]:
        """Return the words of one text."""
        return self.predict([text])[0]

    def offsets(self, text: str) -> list[tuple[int, int]]:
        """Return the start and the stop of each word, so that it is `text[start:stop]`."""
        found, stop = [], 0
        for word in self.segment(text):
            start = text.index(word, stop)
            found.append((start, stop := start + len(word)))
        return found

    def score(self, X: Sentences, y: None = None) -> float:
        """Return the F1 of the words. X is as for `fit`."""
        return self.evaluate(X)["f1"]

    @reads
    def evaluate(self, X: Sentences) -> dict[str, Any]:
        """Return the figures of `rosenblatt evaluate --json`. X is as for `fit`."""
        return self._fitted_model().evaluate([(list(map(str.split, _spaced(X))), None)])

    @classmethod
    def _around(cls, model: Any) -> Self:
        segmenter = super()._around(model)
        segmenter.user_words = sorted(model.user_words.words) or None
        return segmenter

    def _fit(self, X: Sentences, y: object, is_partial: bool) -> Self:
        texts, words = _spaced(X), self._word_list()
        if y is not None and all(len(word) == 1 for text in texts for word in text.split()):
            raise InputError(
                tr(
                    "A segmenter learns from the words in X, and does not read y. Give lists of "
                    "words, or give these characters and their tags to a Tagger."
                )
            )
        goes_on = is_partial and self.__sklearn_is_fitted__()
        model = self._model if goes_on else SegmenterModel(self._seed())
        model.user_words = words
        return self._learn(model, texts, is_partial=is_partial, max_iter=self.max_iter)

    def _fitted_model(self) -> Any:
        model = super()._fitted_model()
        model.user_words = self._word_list()
        return model

    def _word_list(self) -> WordList:
        """Index the words when they are set, or their number changes. Comparing them is slow."""
        words = () if self.user_words is None else self.user_words
        length, index = vars(self).get("_index", (0, None))
        if index is None or length != len(words):
            if isinstance(words, str) or not isinstance(words, Collection):
                raise wrong_type("user_words", words, tr("a list"))
            self._index = len(words), (index := WordList(words))
        return index

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name == "user_words":
            self.__dict__.pop("_index", None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_index"}


def _spaced(X: Any) -> list[str]:
    """Return each sentence as a text with spaces between its words."""
    sentences, texts = as_list(X, "X", tr("a list of sentences")), []
    for i, words in enumerate(sentences):
        try:
            texts.append(words if isinstance(words, str) else " ".join(words))
        except TypeError:
            raise wrong_type(f"X[{i}]", words, tr("a list of words")) from None
    if all(isinstance(text, str) and len(text.split(None, 1)) < 2 for text in sentences):
        raise InputError(
            tr(
                "X shows no boundaries of words. Give each sentence as a list of words, or as a "
                "text with spaces between them."
            )
        )
    return texts
