"""Scores of predicted tags and words: accuracy, and conlleval's precision, recall and F1."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import accumulate, pairwise
from operator import eq
from typing import Any

from rosenblatt.tagging.schemes import spans


class Evaluation:
    """Counts, to which sentences are added. `known` holds the words of the training data."""

    def __init__(self, has_spans: bool, known: Container[str] | None) -> None:
        self.has_spans, self.known = has_spans, known
        self.n_sentences = self.n_tokens = self.n_right = self.n_unknown = self.n_unknown_right = 0
        # These count the spans of each type. Where there are no spans, they count each tag.
        self.true: Counter[Any] = Counter()
        self.predicted: Counter[Any] = Counter()
        self.found: Counter[Any] = Counter()

    def add_tags(self, tokens: Sequence[Any], true: Sequence[Any], said: Sequence[Any]) -> None:
        is_right = list(map(eq, true, said))
        self._add_accuracy(is_right)
        self._add_unknown((t[0] if isinstance(t, tuple) else t for t in tokens), is_right)
        if self.has_spans:
            ours, theirs = ({(a, b, kind[1:]) for a, b, kind in spans(y)} for y in (said, true))
        else:
            ours, theirs = set(enumerate(said)), set(enumerate(true))  # type: ignore[arg-type]
        self._add_items(theirs, ours)

    def add_words(self, true: Sequence[str], said: Sequence[str]) -> None:
        """A character is right if it has the right place in its word: B, M, E or S."""
        theirs, ours = (
            [(*ends, "") for ends in pairwise([0, *accumulate(map(len, words))])]
            for words in (true, said)
        )
        self._add_accuracy(list(map(eq, places(true), places(said))))
        self._add_unknown(true, list(map(set(ours).__contains__, theirs)))
        self._add_items(set(theirs), set(ours))

    def _add_accuracy(self, is_right: list[bool]) -> None:
        self.n_sentences += bool(is_right)
        self.n_tokens += len(is_right)
        self.n_right += int(sum(is_right))

    def _add_unknown(self, words: Iterable[str], is_right: list[bool]) -> None:
        if (known := self.known) is not None:
            unknown = [
                right for word, right in zip(words, is_right, strict=True) if word not in known
            ]
            self.n_unknown += len(unknown)
            self.n_unknown_right += int(sum(unknown))

    def _add_items(self, true: set[Any], said: set[Any]) -> None:
        for counter, items in (self.true, true), (self.predicted, said), (self.found, true & said):
            counter.update([item[-1] for item in items])

    def figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "n_sentences": self.n_sentences,
            "n_tokens": self.n_tokens,
            "accuracy": self.n_right / max(self.n_tokens, 1),
        }
        if self.known is not None:
            share = self.n_unknown_right / self.n_unknown if self.n_unknown else None
            figures |= {"n_unknown": self.n_unknown, "unknown_accuracy": share}
        if self.has_spans:
            figures |= _scores(self.true.total(), self.predicted.total(), self.found.total())
        figures["per_type"] = [
            {"type": kind} | _scores(self.true[kind], self.predicted[kind], self.found[kind])
            for kind in sorted(self.true | self.predicted, key=str)
        ]
        return figures


def places(words: Iterable[str]) -> str:
    """Return a letter for each character: it Begins, is in the Middle, Ends or is a Single word."""
    return "".join(["B" + "M" * (len(w) - 2) + "E" if len(w) > 1 else "S" for w in words])


def _scores(n_true: int, n_predicted: int, n_found: int) -> dict[str, Any]:
    return {
        "support": n_true,
        "precision": n_found / max(n_predicted, 1),
        "recall": n_found / max(n_true, 1),
        "f1": 2 * n_found / max(n_true + n_predicted, 1),
    }
