"""How well predictions match the labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rosenblatt.engine.learner import Learner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.model.inputs import transformed
from rosenblatt.model.model import Model
from rosenblatt.reading.labels import LabelColumn
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records
from rosenblatt.reading.wording import listing
from rosenblatt.training.rows import RowBlock

MAX_CLASSES_IN_MATRIX = 1000  # The confusion matrix of more classes is never built.


@dataclass(frozen=True)
class Evaluation:
    """The rows for each pair of a true and a predicted class that occurs."""

    classes: list[str]
    true: Array
    predicted: Array
    counts: Array

    @classmethod
    def of(
        cls, classes: list[str], true: Array, predicted: Array, counts: Array | None = None
    ) -> Self:
        """From each row's true and predicted class, or from pairs with their `counts`."""
        k = int(predicted.max(initial=0)) + 1
        pairs, found = true.astype(np.int64) * k + predicted, None
        if pairs.max(initial=0) > 4 * len(pairs) + 1000:
            found, pairs = np.unique(pairs, return_inverse=True)
        totals = np.bincount(pairs, counts).astype(np.int64)
        found = np.flatnonzero(totals) if found is None else found
        return cls(classes, *np.divmod(found, k), totals[totals > 0])

    def __add__(self, other: "Evaluation") -> "Evaluation":
        """For the rows of both. Classes are matched by name."""
        classes, true, predicted = self.classes, other.true, other.predicted
        if other.classes != classes:
            places = {name: k for k, name in enumerate(dict.fromkeys(classes + other.classes))}
            classes, theirs = list(places), np.array([places[name] for name in other.classes])
            true, predicted = theirs[true], theirs[predicted]
        true, predicted = np.append(self.true, true), np.append(self.predicted, predicted)
        return Evaluation.of(classes, true, predicted, np.append(self.counts, other.counts))

    def confusion(self, shown: Array | None = None) -> Array:
        """A row for each true class and a column for each predicted one: all, or those `shown`."""
        k = len(self.classes if shown is None else shown)
        places = np.full(len(self.classes), k)
        places[slice(None) if shown is None else shown] = np.arange(k)
        matrix = np.zeros((k + 1, k + 1), np.int64)
        matrix[places[self.true], places[self.predicted]] = self.counts
        return matrix[:k, :k]

    def commonest_errors(self, n_pairs: int) -> list[tuple[str, str, int]]:
        """The true class, the predicted one and the number of rows."""
        wrong = np.flatnonzero(self.true != self.predicted)
        worst = wrong[np.argsort(-self.counts[wrong], kind="stable")[:n_pairs]]
        names = self.classes
        return [
            (names[self.true[at]], names[self.predicted[at]], int(self.counts[at])) for at in worst
        ]

    def confusion_json(self) -> dict[str, Any]:
        if len(self.classes) > MAX_CLASSES_IN_MATRIX:
            return {"commonest_errors": list(map(list, self.commonest_errors(100)))}
        return {"confusion": self.confusion().tolist()}

    @property
    def n_rows(self) -> int:
        return int(self.counts.sum())

    @property
    def n_right(self) -> int:
        return int(self.counts[self.true == self.predicted].sum())

    @property
    def accuracy(self) -> float:
        return self.n_right / self.n_rows

    def by_class(self) -> list[dict[str, Any]]:
        """A figure is None where it has no rows to rest on."""
        sides = (
            (self.true, self.counts * (self.true == self.predicted)),
            (self.true, self.counts),
            (self.predicted, self.counts),
        )
        counts = (np.bincount(codes, n, len(self.classes)).astype(int) for codes, n in sides)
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


def measure(learner: Learner, classes: list[str], block: RowBlock) -> Evaluation:
    """For rows that the model's features have made."""
    return Evaluation.of(classes, block.codes, learner.predict(Matrix(block.X)))


def evaluate(
    model: Model, reader: Reader, batches: Iterator[Records]
) -> tuple[Evaluation, list[str]]:
    """The model on the reader's batches, and the summary of how they were read."""
    # Rows are counted by the label's spelling, since only the last row settles what each means.
    spelled = Evaluation.of([], *np.empty((2, 0), int))
    for records, X in transformed(model.features, reader.decoded(batches)):
        require_labels(reader)
        spelled += Evaluation.of([], records.labels, model.predict_codes(X))
    _, labels, summary, *_ = reader.finish()
    if labels.codes is None:
        raise _unlabelled(reader)
    true = labels.codes[spelled.true]
    if unseen := labels.classes[len(model.schema.classes) :]:
        summary.append(
            "The model was not trained on these labels, so their rows count as wrong: "
            + listing(unseen, 20)
        )
    return Evaluation.of(labels.classes, true, spelled.predicted, spelled.counts), summary


def require_labels(reader: Reader) -> LabelColumn:
    if reader.parser.label is None:
        raise _unlabelled(reader)
    return reader.parser.label


def _unlabelled(reader: Reader) -> InputError:
    return InputError(
        f"{reader.name} has no label column to compare with. Name it with --label, or use predict."
    )
