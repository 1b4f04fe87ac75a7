"""From an untrained model and a source of rows to a trained and calibrated model."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rosenblatt.engine import seeds
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.kernel.settings import TOY_ROWS
from rosenblatt.engine.learner import Learner
from rosenblatt.engine.linear import PlainLearner
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.threads import started
from rosenblatt.language import tr
from rosenblatt.model.calibration import calibrate
from rosenblatt.model.model import Model
from rosenblatt.pipeline.observer import Observer
from rosenblatt.pipeline.options import TrainOptions
from rosenblatt.training import loop, tuning
from rosenblatt.training.folds import FoldScores, score_folds
from rosenblatt.training.rows import (
    InMemory,
    RowBlock,
    TrainingRows,
    sample_of,
    sample_with_rare_classes,
)
from rosenblatt.training.sources.chunks import Chunks
from rosenblatt.training.sources.source import Source

# The sample that probabilities are calibrated on has a share of the rows, within these limits.
SAMPLE_SHARE, MIN_SAMPLE_ROWS, MAX_SAMPLE_VALUES = 1 / 8, 5000, 2**22
SAMPLE_ROWS_PER_CLASS = 100
MIN_ROWS_TO_RECALIBRATE = 500


def tune(
    model: Model, rows: TrainingRows, options: TrainOptions, observer: Observer
) -> FoldScores | None:
    """Replace the model's untrained learner by the best of the candidates."""
    learner = model.learner
    kernels = isinstance(rows, InMemory) and tuning.can_try_kernels(rows.n_rows, rows.n_values)
    if kernels and options.no_bias:
        observer.remark(tr("With --no-bias, --tune tries only hyperplanes, and no kernel."))
        kernels = False
    n_rows = tuning.MAX_ROWS if kernels else min(tuning.MAX_LINEAR_ROWS, _max_sample_rows(rows))
    if model.class_weight is None:
        sample = sample_of(rows, n_rows, options.seed)
    else:
        sample = sample_with_rare_classes(rows, n_rows, learner.n_classes, options.seed)
    with observer.working(tr("Tuning")) as progress:
        tried, scores = tuning.tune(
            sample, model.class_weight, learner.settings, learner.n_classes, rows.n_rows,
            options.seed, progress, kernels=kernels,
        )  # fmt: skip
    model.learner = tried[0].kind(
        tried[0].settings, learner.n_classes, learner.n_features, options.seed
    )
    described = [candidate.described() for candidate in tried]
    model.figures |= {
        "chosen": described[0],
        "tried": described,
        "n_tuning_rows": len(sample.codes),
    }
    return scores


def learner_like(learner: Learner) -> Callable[[], Learner]:
    """A function that gives the learner as it is now, again and again."""
    return partial(copy.deepcopy, copy.deepcopy(learner))


def reordered(rows: TrainingRows, visits: Array) -> InMemory:
    """The same rows in memory, for a new run that starts with this order."""
    assert isinstance(rows, InMemory)
    again = copy.copy(rows)
    again.examples = copy.copy(rows.examples)
    again.examples.visits = visits.copy()
    return again


def shuffle_once(examples: Examples, seed: int) -> None:
    """Put the rows in the order that this seed gives to a first pass."""
    seeds.shuffle(examples.visits, seeds.generator(seed))


def separate_if_small(model: Model, rows: TrainingRows, options: TrainOptions) -> None:
    """A few rows are an exercise, so `auto` gives way to the plain rule if that gets all right."""
    learner = model.learner
    is_default = options.algorithm == "auto" and options.from_ is None and not options.tune
    is_limited = options.epochs or options.max_updates or model.threshold
    if not is_default or is_limited or model.outcome.converged or rows.n_rows > TOY_ROWS:
        return
    if isinstance(rows, Chunks):
        rows = rows.restarted()
    settings = replace(Settings(**options.settings()), margin=0.0)
    plain = PlainLearner(settings, learner.n_classes, learner.n_features, options.seed)
    if (outcome := loop.train(plain, rows)).converged:
        model.learner, model.outcome = plain, outcome
    else:
        model.outcome.finding = outcome.finding


def fold_scorer(
    model: Model, rows: TrainingRows, source: Source, options: TrainOptions
) -> Callable[[], FoldScores]:
    """Call it before training. Quick learners are fitted on another core while that goes on."""
    totals, untrained = source.statistics.class_weights, copy.deepcopy(model.learner)
    seed = options.seed
    if options.shuffle == "once":  # The sample comes in the file's order, which may be sorted.
        untrained.settings = replace(untrained.settings, shuffle=True)
    draw = partial(_calibration_sample, model, rows, totals / totals.sum(), seed)
    score = partial(score_folds, untrained, class_weight=model.class_weight, seed=seed)
    if model.calibration or not untrained.can_stream or not isinstance(rows, InMemory):
        return lambda: score(draw())
    return started(partial(score, draw())).result


def add_probabilities(
    model: Model, fold_scores: Callable[[], FoldScores], n_rows: int, source: Source
) -> None:
    totals = source.statistics.class_weights
    if model.calibration and not _should_recalibrate(model, n_rows, totals):
        return
    has_offset = model.threshold is not None or model.class_weight is not None
    final = model.learner.for_prediction()
    model.calibration = calibrate(final, fold_scores(), model.class_weight, has_offset=has_offset)


def _should_recalibrate(model: Model, n_rows: int, class_totals: Array) -> bool:
    """Whether the new rows of a model that goes on can give it better probabilities."""
    if np.count_nonzero(class_totals) < len(model.classes_):  # They are no fair sample.
        return False
    n_new_updates = sum(record["mistakes"] for record in model.history_)
    return n_rows >= MIN_ROWS_TO_RECALIBRATE or n_new_updates > model.n_updates_ / 2


def _calibration_sample(model: Model, rows: TrainingRows, shares: Array, seed: int) -> RowBlock:
    """`shares` are those of the classes in the training rows."""
    shares = shares[shares > 0]
    max_rows = min(_max_sample_rows(rows), model.learner.max_rows_to_measure)
    is_binary = len(model.classes_) == 2
    for_classes = SAMPLE_ROWS_PER_CLASS / (shares.min() if is_binary else np.median(shares))
    if is_binary and model.class_weight is not None and for_classes > max_rows:
        return sample_with_rare_classes(rows, max_rows, 2, seed)
    wanted = max(MIN_SAMPLE_ROWS, SAMPLE_SHARE * rows.n_rows, for_classes)
    # With a threshold, the sample moves the boundary, so it must be the same for every source.
    is_exact = bool(model.threshold) or not model.learner.settings.shuffle
    return sample_of(rows, int(min(wanted, max_rows)), seed, is_exact=is_exact)


def _max_sample_rows(rows: TrainingRows) -> int:
    return max(MAX_SAMPLE_VALUES * rows.n_rows // max(rows.n_values, 1), 300)
