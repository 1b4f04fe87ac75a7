"""A model that gives each token a tag. The commands use it, and `Tagger` wraps it."""

import logging
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise
from numbers import Integral
from typing import Any

import numpy as np

from rosenblatt.engine.learner import Progress
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.wording import listing, quoted
from rosenblatt.tagging import schemes
from rosenblatt.tagging.evaluation import Evaluation
from rosenblatt.tagging.given import GivenFeatures
from rosenblatt.tagging.learner import Code
from rosenblatt.tagging.model import SENTENCES_AT_ONCE, SequenceModel
from rosenblatt.tagging.sentences import Sentences, starts_of
from rosenblatt.tagging.words import WordFeatures

MAX_TAGS = 2000  # The search takes time in proportion to the square of this.
_LOG = logging.getLogger("rosenblatt")
Rows = Sequence[Sequence[Any]]


def features_for(X: Rows) -> WordFeatures | GivenFeatures:
    """Return empty features of the kind that the first token asks for."""
    token = next(chain.from_iterable(X), "")
    if isinstance(token, Mapping | list | set | frozenset):
        return GivenFeatures()
    return WordFeatures(len(token) if isinstance(token, tuple) else 1)


def check_pairs(X: Rows, y: Rows) -> None:
    if len(X) != len(y):
        raise InputError(
            tr(
                "X has {sentences:,} sentences, but y has {lists:,} lists of tags.",
                sentences=len(X),
                lists=len(y),
            )
        )
    for i, (tokens, tags) in enumerate(zip(X, y, strict=True)):
        if len(tokens) != len(tags):
            raise InputError(
                tr(
                    "X[{i}] has {tokens:,} tokens, but y[{i}] has {tags:,} tags. Give each token "
                    "one tag.",
                    i=i,
                    tokens=len(tokens),
                    tags=len(tags),
                )
            )
    if not any(map(len, X)):
        raise InputError(tr("There are no tokens. Give at least one sentence with its tags."))


class TaggerModel(SequenceModel):
    name, margin_factor = "tagger", 1.0

    def learn(
        self,
        X: Rows,
        y: Rows,
        progress: Progress | None = None,
        *,
        scheme: str | None = "auto",
        **settings: Any,
    ) -> None:
        """Train, going on from all earlier training. `settings` are those of `_train`."""
        check_pairs(X, y)
        tags, starts = _sorted_tags(self.tags, y), starts_of(y)[0]
        before, after, owners = _transitions(codes := _encode(tags, y), starts, len(tags))
        if scheme == "auto" and self.scheme and schemes.fits(self.scheme, tags):
            scheme = self.scheme
        elif scheme == "auto":
            counts = np.bincount(before * (len(tags) + 1) + after, minlength=(len(tags) + 1) ** 2)
            scheme = schemes.recognise(tags, counts.reshape(len(tags) + 1, -1))
            if strays := schemes.strays(tags):
                _LOG.info(
                    tr(
                        "Warning: most tags mark spans, but not {tags}, so no scheme is kept to. "
                        "Correct that if it is a mistake.",
                        tags=listing(list(map(quoted, strays))),
                    )
                )
        elif scheme and (odd := [tag for tag in tags if not schemes.fits(scheme, [tag])]):
            raise InputError(
                tr(
                    "{tag!r} is not a tag of {scheme}. Correct it, or the scheme.",
                    tag=odd[0],
                    scheme=scheme,
                )
            )
        # The search cannot find illegal tags, so the rule would never stop correcting them.
        illegal = set(owners[~schemes.legal_transitions(scheme, tags)[before, after]].tolist())
        if scheme and (illegal or schemes.missing_tags(scheme, tags)):
            y = [schemes.repaired(scheme, z) if i in illegal else z for i, z in enumerate(y)]
            tags = _sorted_tags([*self.tags, *schemes.missing_tags(scheme, tags)], y)
            codes = _encode(tags, y)
        sentences = self._sentences(X, learn=True)
        self.set_tags(tags, scheme)
        if illegal:
            _LOG.info(
                trn(
                    "Repaired the tags of {n:,} sentence that broke {scheme}.",
                    "Repaired the tags of {n:,} sentences that broke {scheme}.",
                    n=len(illegal),
                    scheme=scheme,
                )
            )
        self._train(sentences, codes, progress, **settings)

    def predict(self, X: Rows) -> list[list[Any]]:
        predicted: list[list[Any]] = []
        for first in range(0, len(X), SENTENCES_AT_ONCE):
            sentences = self._sentences(X[first : first + SENTENCES_AT_ONCE], False, first)
            codes = self.learner.predict(sentences, self.features.table.n_features)
            tags = self.tag_array.take(codes).tolist()
            predicted += [tags[start:stop] for start, stop in pairwise(sentences.starts.tolist())]
        return predicted

    def evaluate(self, batches: Iterable[tuple[Rows, Rows]]) -> dict[str, Any]:
        evaluation = Evaluation(self.scheme is not None, self.features.words)
        for X, y in batches:
            for tokens, true, said in zip(X, y, self.predict(X), strict=True):
                evaluation.add_tags(tokens, true, said)
        return evaluation.figures()

    def _sentences(self, X: Rows, learn: bool, first: int = 0) -> Sentences:
        try:
            return self.features.sentences(X, learn)
        except (TypeError, AttributeError):  # Only now is it worth looking at each token.
            for i, tokens in enumerate(X, first):
                for j, token in enumerate(tokens):
                    try:
                        self.features.check(token)
                    except TypeError as wanted:
                        raise InputError(
                            tr(
                                "X[{i}][{j}] is {token}, but each token of this tagger must be "
                                "{wanted}.",
                                i=i,
                                j=j,
                                token=reprlib.repr(token),
                                wanted=wanted,
                            )
                        ) from None
            raise InputError(tr("X has both words and tuples. Give all tokens one form.")) from None


def _sorted_tags(known: Sequence[Any], y: Rows) -> list[Any]:
    try:
        tags = set(chain(known, *y))
    except TypeError:
        tags = {None}
    if all(isinstance(tag, str) for tag in tags):
        found: list[Any] = sorted(map(str.__str__, tags))
    elif all(isinstance(tag, Integral) for tag in tags):
        found = sorted(map(int, tags))
    else:
        kind = str if isinstance(next(chain(known, *y)), str) else Integral
        odd = (
            (i, j, t) for i, z in enumerate(y) for j, t in enumerate(z) if not isinstance(t, kind)
        )
        i, j, tag = next(odd)
        raise InputError(
            tr(
                "y[{i}][{j}] is {tag}. The tags must be all strings or all integers.",
                i=i,
                j=j,
                tag=reprlib.repr(tag),
            )
        )
    if len(found) > MAX_TAGS:
        raise InputError(
            tr(
                "There are {n:,} different tags, and the limit is {limit:,}. Check that the words "
                "and the tags have not changed places.",
                n=len(found),
                limit=MAX_TAGS,
            )
        )
    return found


def _encode(tags: list[Any], y: Rows) -> Array:
    codes = {tag: code for code, tag in enumerate(tags)}
    return np.fromiter(map(codes.__getitem__, chain.from_iterable(y)), Code)


def _transitions(codes: Array, starts: Array, edge: int) -> tuple[Array, Array, Array]:
    """Return the first tag, the second tag and the sentence of each transition."""
    joined = np.insert(codes.astype(np.int64), starts, edge)
    return joined[:-1], joined[1:], np.arange(len(starts) - 1).repeat(np.diff(starts) + 1)
