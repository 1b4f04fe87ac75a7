"""The structured perceptron (Collins 2002) in plain Python. The compiled code must agree with it.

A token is a dict from feature names to values. The search tries every sequence of tags, so this
is for reading and for tests, not for real data.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

Sentence = Sequence[Mapping[str, float]]
Tags = tuple[str, ...]


def phi(x: Sentence, y: Tags) -> Counter[Any]:
    """Count the transitions, and the pairs of a feature and a tag. None is the sentence's edge."""
    counts: Counter[Any] = Counter(("transition", *pair) for pair in pairwise([None, *y, None]))
    for token, tag in zip(x, y, strict=True):
        counts.update({(name, tag): value for name, value in token.items()})
    return counts


def score(w: Mapping[Any, float], x: Sentence, y: Tags) -> float:
    return sum(w.get(key, 0) * value for key, value in phi(x, y).items())


def structured_perceptron(
    visits: Iterable[tuple[Sentence, Tags]],
    candidates: Callable[[Sentence], Iterable[Tags]],
    margin: float = 0,
) -> Iterator[Counter[Any]]:
    """Yield the weights after each sentence. The model that predicts is their mean."""
    w: Counter[Any] = Counter()
    for x, y in visits:
        scores = {z: score(w, x, z) + margin * sum(map(str.__ne__, y, z)) for z in candidates(x)}
        rival = max(scores, key=scores.__getitem__)
        w.update(phi(x, y))  # If the rival is y itself, these two lines change nothing.
        w.subtract(phi(x, rival))
        yield w.copy()
