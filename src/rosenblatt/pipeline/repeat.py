"""`train --repeat`: the same training in many random orders, and how much its result varies."""

import copy
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.engine import seeds
from rosenblatt.engine.learner import Learner, Progress
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.model.inputs import transformed
from rosenblatt.model.model import Model
from rosenblatt.pipeline.learning import learner_like, reordered, shuffle_once
from rosenblatt.pipeline.options import TrainOptions
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records
from rosenblatt.training import loop
from rosenblatt.training.outcome import NOT_SEPARABLE, STALL
from rosenblatt.training.rows import InMemory, RowBlock, TrainingRows
from rosenblatt.training.sources.source import Source

MAX_BINS = 20
Labelled = list[tuple[Matrix, Array]]  # batches of the learner's rows, each with its classes


class Runs:
    """Make it before `model` is trained. That is the first run, and the only one in full."""

    def __init__(self, model: Model, options: TrainOptions) -> None:
        self.model, self.options = model, options
        self._untrained = learner_like(model.learner)
        self._test_file: tuple[Reader, Iterator[Records]] | None = None

    def keeping(self, reader: Reader, batches: Iterator[Records]) -> Iterator[Records]:
        """Pass on the batches of the test file, and keep them, since a pipe is read only once."""
        batches, kept = itertools.tee(batches)
        self._test_file = reader, kept
        return map(copy.deepcopy, batches)  # Decoding may change a batch in place.

    def figures(self, rows: TrainingRows, source: Source, progress: Progress) -> dict[str, Any]:
        """Make the other runs, and return the figures of all."""
        assert isinstance(rows, InMemory) and self.options.repeat
        examples, n_runs, first_seed = rows.examples, int(self.options.repeat), self.options.seed
        measured = {"train_error": [(examples.matrix, examples.codes)]}
        if tested := self._test_rows(source):
            measured["test_error"] = tested
        # Seeds that merely counted up would give the next --seed nearly all the same runs.
        drawn = np.random.default_rng(first_seed).integers(2**31, size=n_runs - 1)
        run_seeds, in_file_order = [int(first_seed), *drawn.tolist()], np.sort(examples.visits)
        converged, counts = [], []
        learner, outcome = self.model.learner, self.model.outcome
        for run, seed in enumerate(run_seeds):
            if run:
                learner, own_rows = self._new_learner(seed), reordered(rows, in_file_order)
                if self.options.shuffle == "once":
                    shuffle_once(own_rows.examples, seed)
                outcome = loop.train(learner, own_rows)
            converged.append(bool(outcome.converged))
            counts.append([learner.n_updates, *(_n_wrong(learner, m) for m in measured.values())])
            progress((run + 1) / n_runs)
        updates, *mistakes = np.array(counts).T
        figures = {"n_runs": n_runs, "n_converged": sum(converged), "n_updates": _spread(updates)}
        for (name, batches), n_wrong in zip(measured.items(), mistakes, strict=True):
            figures[name] = _spread(n_wrong, sum(len(codes) for _, codes in batches))
        return figures | {"converged": converged, "seeds": run_seeds}

    def _new_learner(self, seed: int) -> Learner:
        """It looks for no proof. What the first run found tells it what to do at a stall."""
        learner, first = self._untrained(), self.model.outcome
        learner.generator = seeds.generator(seed)
        if learner.seeks_separation and learner.settings.tol is not None:
            if first.finding and first.finding.verdict == NOT_SEPARABLE:
                learner.seeks_separation = False
            else:
                has_given_up = first.stop_reason == STALL
                n_passes = len(first.history) if has_given_up else learner.settings.max_iter
                learner.settings = replace(learner.settings, tol=None, max_iter=n_passes)
        return learner

    def _test_rows(self, source: Source) -> Labelled:
        if self.options.split:
            return source.total_held_out(_labelled)
        if not self._test_file:
            return []
        reader, batches = self._test_file
        parts = list(transformed(self.model.features, reader.decoded(batches)))
        codes = reader.finish().labels.codes
        assert codes is not None
        return [(Matrix(X), codes[records.labels]) for records, X in parts]


def _labelled(block: RowBlock) -> Labelled:
    return [(Matrix(block.X), block.codes)]


def _n_wrong(learner: Learner, batches: Labelled) -> int:
    return sum(int(np.count_nonzero(learner.predict(X) != codes)) for X, codes in batches)


def _spread(counts: Array, n_rows: int | None = None) -> dict[str, Any]:
    """The figures of one count in all runs. With `n_rows`, they are shares of so many rows."""

    def value(count: Any) -> Any:
        return np.asarray(count / n_rows if n_rows else count).tolist()

    return {
        "mean": value(counts.mean()),
        "std": value(counts.std()),
        "min": value(counts.min()),
        "median": value(np.median(counts)),
        "max": value(counts.max()),
        "histogram": [
            {"min": value(least), "max": value(greatest), "n_runs": n_runs}
            for least, greatest, n_runs in _histogram(counts)
        ],
        "values": value(counts),
    }


def _histogram(counts: Array) -> Sequence[tuple[int, int, int]]:
    """Each bin's least and greatest count, and its runs. All bins span as many whole numbers."""
    least, greatest = int(counts.min()), int(counts.max())
    widths = (step * 10**power for power in itertools.count() for step in (1, 2, 5))
    width = next(width for width in widths if greatest // width - least // width < MAX_BINS)
    sizes = np.bincount(counts // width - least // width).tolist()
    starts = itertools.count(least // width * width, width)
    return [(start, start + width - 1, size) for start, size in zip(starts, sizes, strict=False)]
