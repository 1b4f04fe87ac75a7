"""How well the scores of two classes put the positive rows first."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rosenblatt.engine.rows import Array

MAX_EXACT_SCORES = 2**17  # More scores are rounded to about four digits, to bound the memory.
_ROUNDED_BITS = 39


@dataclass(frozen=True)
class Ranking:
    scores: Array  # The distinct ones, from the highest down.
    counts: Array  # of shape (2, scores): the negative and the positive rows that have each

    @classmethod
    def of(cls, scores: Array, counts: Array) -> Self:
        if len(scores) > MAX_EXACT_SCORES:
            scores = (scores.view(np.int64) >> _ROUNDED_BITS << _ROUNDED_BITS).view(np.float64)
        distinct, places = np.unique(-scores, return_inverse=True)
        return cls(
            -distinct, np.array([np.bincount(places, side, len(distinct)) for side in counts])
        )

    def __add__(self, other: "Ranking") -> "Ranking":
        return Ranking.of(
            np.append(self.scores, other.scores), np.hstack([self.counts, other.counts])
        )

    def rates(self) -> Array | None:
        """The false and the true positive rate, as the threshold falls. None with one class."""
        totals = np.pad(self.counts.cumsum(axis=1), [(0, 0), (1, 0)])
        return totals / totals[:, -1:] if totals[:, -1].all() else None

    def auc(self) -> float | None:
        """The area under the ROC curve."""
        rates = self.rates()
        return None if rates is None else float(np.trapezoid(rates[1], rates[0]))
