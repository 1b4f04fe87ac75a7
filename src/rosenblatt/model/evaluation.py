"""How well predictions match the labels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rosenblatt.engine.rows import Array


@dataclass(frozen=True)
class Evaluation:
    classes: list[str]
    confusion: Array  # a row for each true class, a column for each predicted one

    @classmethod
    def of(cls, classes: list[str], true: Array, predicted: Array) -> Self:
        k = len(classes)
        pairs = true.astype(np.intp) * k + predicted
        return cls(classes, np.bincount(pairs, minlength=k * k).reshape(k, k))

    def __add__(self, other: "Evaluation") -> "Evaluation":
        """For the rows of both. Classes are matched by name."""
        places = {name: k for k, name in enumerate(dict.fromkeys(self.classes + other.classes))}
        confusion = np.pad(self.confusion, (0, len(places) - len(self.classes)))
        theirs = [places[name] for name in other.classes]
        confusion[np.ix_(theirs, theirs)] += other.confusion
        return Evaluation(list(places), confusion)

    @property
    def n_rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def n_right(self) -> int:
        return int(self.confusion.trace())

    @property
    def accuracy(self) -> float:
        return self.n_right / self.n_rows

    def by_class(self) -> list[dict[str, Any]]:
        """A figure is None where it has no rows to rest on."""
        counts = self.confusion.diagonal(), self.confusion.sum(axis=1), self.confusion.sum(axis=0)
        return [
            {
                "class": name,
                "n_rows": true,
                "precision": right / predicted if predicted else None,
                "recall": right / true if true else None,
                "f1": 2 * right / (true + predicted) if true + predicted else None,
            }
            for name, right, true, predicted in zip(
                self.classes, *(count.tolist() for count in counts), strict=True
            )
        ]
