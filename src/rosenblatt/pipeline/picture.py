"""What `train --plot` gathers while a model is trained."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rosenblatt.engine.matrix import Matrix
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.pipeline.learning import learner_like, reordered
from rosenblatt.pipeline.options import TrainOptions
from rosenblatt.reading.one_hot import one_hot
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records, join
from rosenblatt.training import loop
from rosenblatt.training.rows import InMemory, RowBlock, TrainingRows, drawn, sample_of
from rosenblatt.training.sources.chunks import Chunks
from rosenblatt.training.sources.source import Source
from rosenblatt.views import training_plot

SAMPLE_ROWS = 2000  # of the training rows and of the test rows, on which the errors are counted
MAX_POINTS = 60
REPLAYED_STEPS = 2_000_000  # at most, to find the errors after single updates


class Picture:
    def __init__(self, source: Source, test: Reader | None, options: TrainOptions) -> None:
        self.source, self.test, self.options, self.records = source, test, options, source.sample()
        self.samples: dict[str, RowBlock] = {}
        self.points: list[tuple[float, int, list[float]]] = []  # passes, updates, errors
        self._n_passes, self._next_updates = 0, 0.0

    def watching(
        self, model: Model, rows: TrainingRows, callbacks: dict[str, Any]
    ) -> dict[str, Any]:
        """The training loop's callbacks, which now also count errors as training goes."""
        self.learner, self.new_learner = model.learner, learner_like(model.learner)
        seed = self.options.seed
        self._first_update = model.learner.n_updates
        self._restarted = _restarter(rows)
        self.samples["training"] = sample_of(rows, SAMPLE_ROWS, seed)
        if self.options.split:
            share = SAMPLE_ROWS / max(self.source.contents.n_rows - rows.n_rows, 1)
            self.samples["test"] = self.source.total_held_out(partial(drawn, share, seed))
        elif self.test and self.test.can_read_again():
            self.samples["test"] = _sample_of_file(self.test, model)

        def progress(share: float) -> None:
            if "progress" in callbacks:
                callbacks["progress"](share)
            if self._n_passes < 2 and share < 1 and self.learner.n_updates > self._next_updates:
                self._next_updates = self.learner.n_updates * 1.1
                self._add(self.learner, self._n_passes + share)

        def after_pass(history: list[Any]) -> None:
            if "after_pass" in callbacks:
                callbacks["after_pass"](history)
            self._n_passes = len(history)
            if self._n_passes % (self._n_passes // MAX_POINTS + 1) == 0:
                self._add(self.learner, self._n_passes)

        return {"progress": progress, "after_pass": after_pass}

    def save(self, model: Model, rows: TrainingRows, shown_rows: str, shown: Evaluation) -> None:
        learner = model.learner
        if is_replaced := learner is not self.learner:  # The plain rule has taken over.
            sizes = learner.n_classes, learner.n_features
            self.new_learner = partial(type(learner), learner.settings, *sizes, self.options.seed)
        by_update = is_replaced or model.n_iter_ <= 2
        lacks_points = is_replaced or len(self.points) < 10
        is_short_stream = isinstance(rows, Chunks) and rows.n_rows <= REPLAYED_STEPS
        if by_update and lacks_points and (isinstance(rows, InMemory) or is_short_stream):
            self._replay(model, rows)
        self._add(model.learner, model.n_iter_)
        passes, updates, errors = zip(*self.points, strict=True)
        totals = {"training": rows.n_rows, "test": model.figures.get("n_test", 0)}
        names = [
            training_plot.Rows(kind, len(sample.codes), totals[kind])
            for kind, sample in self.samples.items()
        ]
        curves = dict(zip(names, zip(*errors, strict=True), strict=True))
        points, schema = None, self.source.contents.schema
        if schema.width == model.schema.width <= 2 and schema.is_plain:
            points = one_hot(self.records, schema), self.records.labels, rows.n_rows
        assert self.options.plot
        axis = ("update", updates) if by_update else ("pass", passes)
        training_plot.plot_training(
            self.options.plot, model, points, axis, curves, shown_rows, shown
        )

    def _add(self, learner: Any, n_passes: float) -> None:
        predictor, samples = learner.for_prediction(), self.samples.values()
        errors = [float(np.mean(predictor.predict(Matrix(s.X)) != s.codes)) for s in samples]
        self.points.append((n_passes, learner.n_updates, errors))

    def _replay(self, model: Model, rows: TrainingRows) -> None:
        """The same seed makes the same run, so a cap on updates shows the model at that point."""
        n_updates, self.points = model.n_updates_ - self._first_update, []
        n_points = min(
            MAX_POINTS, n_updates, max(REPLAYED_STEPS // (rows.n_rows * model.n_iter_), 4)
        )
        for cap in np.unique(np.linspace(1, n_updates, n_points).astype(int))[:-1].tolist():
            learner = self.new_learner()
            learner.settings = replace(learner.settings, max_updates=cap, tol=None)
            loop.train(learner, self._restarted())
            self._add(learner, 0)


def _restarter(rows: TrainingRows) -> Callable[[], TrainingRows]:
    """Call it before the first pass, to get a function that gives the rows as they are now."""
    if isinstance(rows, InMemory):
        return partial(reordered, rows, rows.examples.visits.copy())
    return rows.restarted if isinstance(rows, Chunks) else lambda: rows


def _sample_of_file(reader: Reader, model: Model) -> RowBlock:
    """Rows from all over a test file, in bounded memory."""
    random, kept = np.random.default_rng(0), list[Records]()
    for records in reader.decoded():
        whole = join([*kept, records._replace(carried=[random.random(records.n_rows)])])
        kept = [whole.take(np.argsort(whole.carried[0])[:SAMPLE_ROWS])]
    codes = reader.finish().labels.codes
    assert codes is not None
    return RowBlock(
        model.features.transform(kept[0]), codes[kept[0].labels], np.arange(kept[0].n_rows)
    )
