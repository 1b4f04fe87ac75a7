"""The structured perceptron as an estimator that tags the tokens of sentences."""

import pickle
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self

from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import COUNT, one_of, optional
from rosenblatt.estimators.sequence import Predictions, SequenceEstimator, as_list
from rosenblatt.language import tr, translatable
from rosenblatt.locking import reads, writes
from rosenblatt.reading.wording import listing
from rosenblatt.tagging.schemes import SCHEMES
from rosenblatt.tagging.tagger import TaggerModel, check_pairs, features_for

Sentences = Iterable[Iterable[Any]]
# For each of sklearn-crfsuite's parameters, the values that ask for what a tagger does anyway.
CRFSUITE = {
    "algorithm": (None, "ap"),
    "c1": (None, 0),
    "c2": (None, 0),
    "min_freq": (None, 0),
    "all_possible_states": (None, True),
    "all_possible_transitions": (None, True),
    "verbose": (None, False),
}
# What each argument must be, and what each of its items must be.
WANTED = {
    "X": (
        translatable("a list with a list of tokens for each sentence"),
        translatable("a list of tokens: X has one such list for each sentence"),
    ),
    "y": (
        translatable("a list with a list of tags for each sentence"),
        translatable("a list of tags: y has one such list for each sentence"),
    ),
}


@dataclass(kw_only=True, repr=False, eq=False)
class Tagger(SequenceEstimator):
    """The averaged structured perceptron (Collins 2002), which gives each token a tag.

    X is a list of sentences, and a sentence is a list of tokens. A token is one of these:

    - a word, from which the tagger makes its own features;
    - a tuple of a word and further columns, such as its part of speech;
    - a dict or a list of features, with the meaning that they have in sklearn-crfsuite.

    y has a list of tags for each sentence. The tags are all strings or all integers.

    Parameters
    ----------
    max_iter : int
        The number of passes of `fit`, unless an earlier one makes no mistake.
    margin : float or "auto"
        The right tags must beat any others by this much for each tag that differs. "auto" is about
        the number of a token's features.
    shuffle : bool
        Whether the sentences are shuffled before each pass.
    random_state : int, RandomState or None
        The seed of the order.
    scheme : {"auto", "BIO", "IOB1", "BIOES", "BMES", "BILOU"} or None
        How the tags mark spans. No prediction breaks the scheme. None allows every sequence.
    max_iterations : int, optional
        sklearn-crfsuite's name for `max_iter`, which it overrides.
    algorithm, c1, c2, min_freq, all_possible_states, all_possible_transitions, verbose
        Accepted so that code for sklearn-crfsuite runs. They have no effect, and training warns of
        any that asks for one.

    Attributes
    ----------
    classes_ : ndarray of shape (n_tags,)
        The tags, sorted.
    scheme_ : str or None
    margin_ : float
    state_features_, transition_features_ : dict
        The weights, by feature name and tag, and by tag and next tag.
    history_ : list of dict
        For each pass, the sentences that were "mistakes", and the wrong tags as "loss".
    stop_reason_ : {"clean pass", "max_iter"}
    n_iter_, n_updates_ : int
    size_ : int
        The bytes of its pickle.

    Examples
    --------
    >>> X = [["The", "cat", "sat"], ["A", "bird", "sang"]]
    >>> tagger = Tagger().fit(X, [["DET", "NOUN", "VERB"]] * 2)
    >>> tagger.predict([["A", "dog", "ran"]])
    [['DET', 'NOUN', 'VERB']]
    """

    scheme: Literal["auto", "BIO", "IOB1", "BIOES", "BMES", "BILOU"] | None = "auto"
    max_iterations: int | None = None
    algorithm: str | None = None
    c1: float | None = None
    c2: float | None = None
    min_freq: float | None = None
    all_possible_states: bool | None = None
    all_possible_transitions: bool | None = None
    verbose: bool = False

    _checks = SequenceEstimator._checks | {
        "scheme": one_of("auto", *SCHEMES, None),
        "max_iterations": optional(COUNT),
    }

    @property
    def classes_(self) -> Array:
        return self._fitted_model().tag_array.copy()

    @property
    def scheme_(self) -> str | None:
        return self._fitted_model().scheme

    @property
    def size_(self) -> int:
        self._fitted_model()
        return len(pickle.dumps(self))

    @writes
    def fit(self, X: Sentences, y: Sentences) -> Self:
        """Train from nothing, and return the tagger."""
        return self._fit(X, y, is_partial=False)

    @writes
    def partial_fit(self, X: Sentences, y: Sentences) -> Self:
        """Make one pass over these sentences, which may have new words and new tags."""
        return self._fit(X, y, is_partial=True)

    @reads
    def predict(self, X: Sentences) -> list[list[Any]]:
        """Return a list of tags for each sentence."""
        return Predictions(self._fitted_model().predict(_rows(X, "X")))

    def predict_single(self, tokens: Iterable[Any]) -> list[Any]:
        """Return the tags of one sentence."""
        return self.predict([tokens])[0]

    def score(self, X: Sentences, y: Sentences) -> float:
        """Return the share of tokens that get the right tag."""
        return self.evaluate(X, y)["accuracy"]

    @reads
    def evaluate(self, X: Sentences, y: Sentences) -> dict[str, Any]:
        """Return the figures of `rosenblatt evaluate --json`, such as "f1" and "per_type"."""
        pair = _rows(X, "X"), _rows(y, "y")
        check_pairs(*pair)
        return self._fitted_model().evaluate([pair])

    def _fit(self, X: Sentences, y: Sentences, is_partial: bool) -> Self:
        if idle := [name for name, fine in CRFSUITE.items() if getattr(self, name) not in fine]:
            warnings.warn(
                tr(
                    "Tagger is an averaged perceptron, not a CRF, so it ignores {names}. The "
                    "parameters to tune are margin and max_iter.",
                    names=listing(idle, len(idle)),
                ),
                stacklevel=4,
            )
        X, y = _rows(X, "X"), _rows(y, "y")
        goes_on = is_partial and self.__sklearn_is_fitted__()
        model = self._model if goes_on else TaggerModel(features_for(X), self._seed())
        max_iter = self.max_iterations or self.max_iter
        return self._learn(
            model, X, y, is_partial=is_partial, max_iter=max_iter, scheme=self.scheme
        )


def _rows(rows: Any, name: Literal["X", "y"]) -> list[list[Any]]:
    if type(rows) is not list:
        rows = as_list(rows, name, tr(WANTED[name][0]))
    if set(map(type, rows)) == {list}:
        return rows
    wanted = tr(WANTED[name][1])
    return [as_list(row, f"{name}[{i}]", wanted) for i, row in enumerate(rows)]
