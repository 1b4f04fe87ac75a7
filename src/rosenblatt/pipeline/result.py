"""How good a fitted model is, on its training rows and on those held out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from rosenblatt.engine.learner import Progress
from rosenblatt.language import tr
from rosenblatt.model.evaluation import Evaluation, measure
from rosenblatt.model.model import Model
from rosenblatt.pipeline.observer import Observer
from rosenblatt.pipeline.options import (
    TrainOptions,
)
from rosenblatt.training.rows import RowBlock, TrainingRows, scattered
from rosenblatt.training.sources.source import Source


@dataclass
class Result:
    model: Model
    trained: Evaluation
    tested: Evaluation | None
    validated: Evaluation | None  # Each training row, by the model of the other folds.

    @property
    def shown(self) -> tuple[str, Evaluation]:
        """The evaluation that tells most about new rows, and what its rows are called."""
        if self.tested:
            return "test", self.tested
        if self.validated:
            return "cross-validation", self.validated
        return "training", self.trained


def measure_rows(
    model: Model, rows: TrainingRows, source: Source, options: TrainOptions, observer: Observer
) -> tuple[Evaluation, Evaluation | None]:
    """On the training rows, and on those that `split` held out."""
    are_shown = not (options.split or options.cv or options.test is not None)
    done = [0]
    with observer.working(tr("Measuring")) as progress:
        jobs: list[Any] = [partial(measure, model, in_full) for in_full in (are_shown, True)]
        if not options.uses_cluster:
            jobs = [partial(_in_steps, job, source.contents.n_rows, progress, done) for job in jobs]
        trained, max_rows = None, model.learner.max_rows_to_measure
        if rows.n_rows > max_rows:
            trained, n_sampled = rows.total(partial(_estimate, jobs[0], max_rows, options.seed))
        if trained is None or trained.accuracy == 1:  # A sample cannot show that all are right.
            trained = rows.total(jobs[0])
        else:
            model.figures["n_sampled"] = n_sampled
        return trained, source.total_held_out(jobs[1]) if options.split else None


def _estimate(
    job: Callable[[RowBlock], Evaluation], max_rows: int, seed: int, block: RowBlock
) -> tuple[Evaluation, int]:
    """`job` on a sample of each class, scaled up to the class's size; and the rows sampled.

    A rare class is measured whole.
    """
    classes, parts, n_sampled = np.unique(block.codes), [], 0
    order = scattered(block.numbers, seed).argsort()
    for code in classes:
        members = order[block.codes[order] == code]
        size = max(len(members) * max_rows // len(order), max_rows // (2 * len(classes)), 1)
        part = job(block.select(np.sort(members[:size])))
        factor, n_sampled = len(members) / part.n_rows, n_sampled + part.n_rows
        counts = np.diff(np.rint(part.counts.cumsum() * factor).astype(np.int64), prepend=0)
        loss = part.total_loss and part.total_loss * factor
        parts.append(replace(part, counts=counts, total_loss=loss))
    return reduce(add, parts), n_sampled


def _in_steps(
    job: Callable[[RowBlock], Evaluation],
    n_rows: int,
    progress: Progress,
    done: list[int],
    block: RowBlock,
) -> Evaluation:
    """`job` on about a twentieth of all rows at a time. `done` counts the rows of all calls."""
    results, step, size = [], n_rows // 20 + 10_000, len(block.codes)
    for start in range(0, size, step):
        results.append(job(block if step >= size else block.select(slice(start, start + step))))
        done.append(results[-1].n_rows)
        progress(sum(done) / n_rows)
    return reduce(add, results)


def add_figures(result: Result, source: Source) -> None:
    model, trained, tested = result.model, result.trained, result.tested
    rows, shown = result.shown
    if model.threshold is not None:  # The learner judged by its own boundary.
        model.outcome.converged = trained.accuracy == 1
    model.figures |= {
        "n_rows": source.contents.n_rows,
        "n_train": trained.n_rows,
        "n_filled": source.n_missing,
        "train_accuracy": trained.accuracy,
        "measured_on": rows,
        **shown.figures(int(trained.class_sizes().argmax())),
    }
    if tested:
        model.figures |= {"n_test": tested.n_rows, "test_accuracy": tested.accuracy}
    if finding := model.outcome.finding:
        model.figures |= {"verdict": finding.verdict, "mistake_bound": finding.mistake_bound}
        model.figures["by_rounding"] = finding.by_rounding
        model.figures["witness_rows"] = [row + 1 for row in finding.rows]
