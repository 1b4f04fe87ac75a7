"""How well the scores of two classes put the positive rows first."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rosenblatt.engine.rows import Array

MAX_EXACT_SCORES = 2**17  # More scores are rounded to about four digits, to bound the memory.
_ROUNDED_BITS = 39

Tally = tuple[Array, Array]  # scores, and of shape (2, scores) their negative and positive rows


@dataclass(frozen=True)
class Ranking:
    parts: tuple[Tally, ...]  # They are merged late, since a merge sorts all of them.

    @classmethod
    def of(cls, scores: Array, is_negative: Array, is_positive: Array) -> "Ranking":
        return cls(((scores, np.array([is_negative, is_positive])),))

    def __add__(self, other: "Ranking") -> "Ranking":
        both = Ranking(self.parts + other.parts)
        is_large = sum(len(scores) for scores, _ in both.parts[1:]) > MAX_EXACT_SCORES
        return Ranking((both._merged,)) if is_large else both

    @cached_property
    def _merged(self) -> Tally:
        scores, counts = (np.hstack(side) for side in zip(*self.parts, strict=True))
        if len(scores) > MAX_EXACT_SCORES:
            scores = (scores.view(np.int64) >> _ROUNDED_BITS << _ROUNDED_BITS).view(np.float64)
        distinct, places = np.unique(-scores, return_inverse=True)
        return -distinct, np.array([np.bincount(places, side, len(distinct)) for side in counts])

    @property
    def counts(self) -> Array:
        """The negative and the positive rows at each distinct score, from the highest down."""
        return self._merged[1]

    def rates(self) -> Array | None:
        """The false and the true positive rate, as the threshold falls. None with one class."""
        totals = np.pad(self.counts.cumsum(axis=1), [(0, 0), (1, 0)])
        return totals / totals[:, -1:] if totals[:, -1].all() else None

    def auc(self) -> float | None:
        """The area under the ROC curve."""
        rates = self.rates()
        return None if rates is None else float(np.trapezoid(rates[1], rates[0]))
