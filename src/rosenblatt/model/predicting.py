"""Using a model on files of any size."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.cache import Cache
from rosenblatt.reading.labels import LabelColumn
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records, Settled

CELLS_AT_ONCE = 1 << 21  # of a dense X and its scores


def for_predicting(model: Model) -> Model:
    """The same predictions, without working out the mean weights again for each chunk."""
    if model.learner.name != "averaged" or (planes := model.learner.hyperplanes()) is None:
        return model
    return replace(model, learner=Model.from_weights(model.schema, *planes).learner)


def matrices(
    model: Model, reading: Reader, pieces: Iterable[Records]
) -> Iterator[tuple[Records, Any]]:
    """Pieces of a bounded size, each with its X. `reading` is one for the model's schema."""
    pieces = iter(pieces)
    first = next(pieces)
    pieces, schema = chain([first], pieces), model.schema
    if first.is_sparse and schema.index_base is None:
        pieces = _after_the_last(pieces, reading)
    stays_sparse = first.is_sparse and not (model.scaling and model.scaling.centre.any())
    cells = len(schema.classes) + (0 if stays_sparse else schema.width)
    for parsed in pieces:
        for piece in parsed.slices(CELLS_AT_ONCE // cells + 1):
            yield piece, reading.matrix(piece)


def _after_the_last(pieces: Iterator[Records], reading: Reader) -> Iterator[Records]:
    """For a model that does not say whether indices start at 0: any line may show that they do."""
    with closing(Cache(reading.parser.blank())) as cache:
        for piece in pieces:
            cache.add(piece)
        cache.cut(0)
        yield from map(cache.read, cache.chunks())


def evaluate_reading(
    model: Model, reading: Reader, pieces: Iterable[Records]
) -> tuple[Evaluation, Settled]:
    """It counts by the label's spelling, since only the last row settles what each one means."""
    k = len(model.schema.classes)
    counts = np.zeros((0, k), np.int64)
    for piece, X in matrices(model, reading, pieces):
        label = require_labels(reading)
        if len(label.places) > len(counts):
            counts = np.pad(counts, [(0, len(label.places) - len(counts)), (0, 0)])
        np.add.at(counts.reshape(-1), piece.labels.astype(np.intp) * k + model.predict_codes(X), 1)
    settled = reading.settle()
    if (labels := settled.labels).codes is None:
        raise _unlabelled(reading)
    confusion = np.zeros((len(labels.classes),) * 2, np.int64)
    np.add.at(confusion[:, :k], labels.codes, counts)
    return Evaluation(labels.classes, confusion), settled


def require_labels(reading: Reader) -> LabelColumn:
    if reading.parser.label is None:
        raise _unlabelled(reading)
    return reading.parser.label


def _unlabelled(reading: Reader) -> InputError:
    return InputError(
        f"{reading.name} has no label column to compare with. Name it with --label, or use predict."
    )
