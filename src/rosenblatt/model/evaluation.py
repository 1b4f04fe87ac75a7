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


def measure(learner: Learner, classes: list[str], X: Any, codes: Array) -> Evaluation:
    """For rows that the model's features have made."""
    return Evaluation.of(classes, codes, learner.predict(Matrix(X)))


def evaluate(
    model: Model, reader: Reader, batches: Iterator[Records]
) -> tuple[Evaluation, list[str]]:
    """The model on the reader's batches, and the summary of how they were read."""
    k = len(model.schema.classes)
    # Rows are counted by the label's spelling, since only the last row settles what each means.
    counts = np.zeros((0, k), np.int64)
    for records, X in transformed(model.features, reader.decoded(batches)):
        if (n_new := len(require_labels(reader).places) - len(counts)) > 0:
            counts = np.pad(counts, [(0, n_new), (0, 0)])
        pairs = records.labels.astype(np.intp) * k + model.predict_codes(X)
        np.add.at(counts.reshape(-1), pairs, 1)
    _, labels, summary, *_ = reader.finish()
    if labels.codes is None:
        raise _unlabelled(reader)
    confusion = np.zeros((len(labels.classes),) * 2, np.int64)
    np.add.at(confusion[:, :k], labels.codes, counts)
    if unseen := labels.classes[k:]:
        summary.append(
            "The model was not trained on these labels, so their rows count as wrong: "
            + listing(unseen, 20)
        )
    return Evaluation(labels.classes, confusion), summary


def require_labels(reader: Reader) -> LabelColumn:
    if reader.parser.label is None:
        raise _unlabelled(reader)
    return reader.parser.label


def _unlabelled(reader: Reader) -> InputError:
    return InputError(
        f"{reader.name} has no label column to compare with. Name it with --label, or use predict."
    )
