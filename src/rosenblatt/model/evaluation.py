"""How well predictions match the labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any, Self

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import SCORES_AT_ONCE, winners
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.model.calibration import log_softmax
from rosenblatt.model.inputs import transformed
from rosenblatt.model.model import Model
from rosenblatt.model.ranking import Ranking
from rosenblatt.reading.cells import finder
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
    ranking: Ranking | None = None  # with two classes
    total_loss: float | None = None  # The sum of -log(probability of the true class).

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
        both = Evaluation.of(classes, true, predicted, np.append(self.counts, other.counts))
        ranking = self.ranking + other.ranking if self.ranking and other.ranking else None
        loss = (
            None
            if self.total_loss is None or other.total_loss is None
            else self.total_loss + other.total_loss
        )
        return replace(both, ranking=ranking, total_loss=loss)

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

    def class_sizes(self) -> Array:
        return np.bincount(self.true, self.counts, len(self.classes)).astype(int)

    def figures(self, commonest: int | None = None) -> dict[str, Any]:
        """For JSON. The baseline always answers the class `commonest`, by default of these rows."""
        by_class, sizes = self.by_class(), self.class_sizes()
        commonest = int(sizes.argmax()) if commonest is None else commonest
        figures = {
            "baseline_class": self.classes[commonest],
            "baseline_accuracy": int(sizes[commonest]) / self.n_rows,
            "balanced_accuracy": float(np.mean([c["recall"] for c in by_class if c["n_rows"]])),
            "per_class": by_class,
            "log_loss": None if self.total_loss is None else self.total_loss / self.n_rows,
        }
        if self.ranking:
            figures["auc"] = self.ranking.auc()
        if len(self.classes) > MAX_CLASSES_IN_MATRIX:
            return figures | {"commonest_errors": list(map(list, self.commonest_errors(100)))}
        return figures | {"confusion": self.confusion().tolist()}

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


def measure(model: Model, in_full: bool, block: RowBlock) -> Evaluation:
    """For rows that the model's features have made. `in_full` adds the ranking and the loss."""
    classes, n_rows = model.schema.classes, len(block.codes)
    if not in_full:
        return Evaluation.of(classes, block.codes, model.predict_codes(block.X))
    if n_rows > (step := SCORES_AT_ONCE // len(classes) + 1):
        parts = (block.select(slice(start, start + step)) for start in range(0, n_rows, step))
        return reduce(add, (measure(model, True, part) for part in parts))
    scores, codes = model.scores(block.X), block.codes
    predicted = winners(scores) if len(classes) > 1 else np.zeros(n_rows, np.intp)
    result, is_known = Evaluation.of(classes, codes, predicted), codes < len(classes)
    if len(classes) == 2:
        ranked = model.logits(scores) if model.calibration else scores  # Logits suit every fold.
        result = replace(result, ranking=Ranking.of(ranked[:, 0], codes == 0, codes == 1))
    if model.calibration and is_known.all():
        logs = log_softmax(model.logits(scores))[np.arange(n_rows), codes]
        result = replace(result, total_loss=-float(logs.sum()))
    return result


def evaluate(
    model: Model, reader: Reader, batches: Iterator[Records]
) -> tuple[Evaluation, list[str]]:
    """The model on the reader's batches, and the summary of how they were read."""
    schema, total, places = model.schema, None, list[int]()
    k, find = len(schema.classes), None
    for records, X in transformed(model.features, reader.decoded(batches)):
        label = require_labels(reader)
        find = find or finder(schema.classes, label.mark)
        # A label that the model lacks is counted by its spelling, until the last row settles it.
        for word in list(label.places)[len(places) :]:
            place = find(word)
            places.append(
                place if place is not None else 0 if schema.against_rest else k + len(places)
            )
        part = measure(model, True, RowBlock(X, np.array(places)[records.labels], records.labels))
        total = total + part if total else part
    _, labels, summary, *_ = reader.finish()
    if labels.codes is None or total is None:
        raise _unlabelled(reader)
    true = np.append(np.arange(k), labels.codes)[total.true]
    if unseen := labels.classes[k:]:
        summary.append(
            tr(
                "The model was not trained on these labels, so their rows count as wrong: {labels}",
                labels=listing(unseen, 20),
            )
        )
    settled = Evaluation.of(labels.classes, true, total.predicted, total.counts)
    return replace(settled, ranking=total.ranking, total_loss=total.total_loss), summary


def require_labels(reader: Reader) -> LabelColumn:
    if reader.parser.label is None:
        raise _unlabelled(reader)
    return reader.parser.label


def _unlabelled(reader: Reader) -> InputError:
    return InputError(
        tr(
            "{name} has no label column to compare with. Name it with --label, or use predict.",
            name=reader.name,
        )
    )
