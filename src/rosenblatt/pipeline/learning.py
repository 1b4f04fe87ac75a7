"""From an untrained model and a source of rows to a trained and calibrated model."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from rosenblatt.engine.kernel.settings import TOY_ROWS
from rosenblatt.engine.learner import Learner
from rosenblatt.engine.linear import PlainLearner
from rosenblatt.engine.settings import Settings
from rosenblatt.model.calibration import calibrate
from rosenblatt.model.model import Model
from rosenblatt.pipeline.observer import Observer
from rosenblatt.pipeline.options import TrainOptions
from rosenblatt.training import loop, tuning
from rosenblatt.training.rows import InMemory, TrainingRows, sample_of
from rosenblatt.training.sources.chunks import Chunks
from rosenblatt.training.sources.source import Source

# The sample that probabilities are calibrated on has a share of the rows, within these limits.
SAMPLE_SHARE, MIN_SAMPLE_ROWS, MAX_SAMPLE_VALUES = 1 / 8, 5000, 2**22
SAMPLE_ROWS_PER_CLASS = 100
MIN_ROWS_TO_RECALIBRATE = 500


def tune(model: Model, rows: TrainingRows, options: TrainOptions, observer: Observer) -> None:
    """Replace the model's untrained learner by the best of the candidates."""
    learner = model.learner
    kernels = isinstance(rows, InMemory) and tuning.can_try_kernels(rows.n_rows, rows.n_values)
    n_rows = tuning.MAX_ROWS if kernels else min(tuning.MAX_LINEAR_ROWS, _max_sample_rows(rows))
    sample = sample_of(rows, n_rows, options.seed)
    if model.class_weight is not None:
        weights = model.class_weight[sample.codes]
        sample = sample._replace(
            weights=weights if sample.weights is None else weights * sample.weights
        )
    with observer.working("Tuning") as progress:
        tried = tuning.tune(
            sample,
            learner.settings,
            learner.n_classes,
            rows.n_rows,
            options.seed,
            progress,
            kernels=kernels,
        )
    model.learner = tried[0].kind(
        tried[0].settings, learner.n_classes, learner.n_features, options.seed
    )
    described = [candidate.described() for candidate in tried]
    model.figures |= {
        "chosen": described[0],
        "tried": described,
        "n_tuning_rows": len(sample.codes),
    }


def learner_like(learner: Learner) -> Callable[[], Learner]:
    """A function that gives the learner as it is now, again and again."""
    return partial(copy.deepcopy, copy.deepcopy(learner))


def separate_if_small(model: Model, rows: TrainingRows, options: TrainOptions) -> None:
    """A few rows are an exercise, so `auto` gives way to the plain rule if that gets all right."""
    learner, is_free = model.learner, not (options.epochs or options.max_updates or options.tune)
    is_auto = options.algorithm == "auto" and options.from_ is None and is_free
    if not is_auto or model.outcome.converged or rows.n_rows > TOY_ROWS or model.threshold:
        return
    if isinstance(rows, Chunks):  # Start afresh, and leave the checkpoint alone.
        rows = Chunks(rows.cache, rows.load, rows.n_values, rows.seed, rows.class_weight)
    settings = replace(Settings(**options.settings()), margin=0.0)
    plain = PlainLearner(settings, learner.n_classes, learner.n_features, options.seed)
    if (outcome := loop.train(plain, rows)).converged:
        model.learner, model.outcome = plain, outcome
    else:
        model.outcome.finding = outcome.finding


def add_probabilities(
    model: Model, new_learner: Callable[[], Learner], rows: TrainingRows, source: Source, seed: int
) -> None:
    if model.calibration and rows.n_rows < MIN_ROWS_TO_RECALIBRATE:  # It goes on from a saved one.
        return
    shares = source.statistics.class_weights / source.statistics.class_weights.sum()
    wanted = max(
        MIN_SAMPLE_ROWS,
        SAMPLE_SHARE * rows.n_rows,
        SAMPLE_ROWS_PER_CLASS / np.median(shares[shares > 0]),
    )
    if len(shares) == 2:
        wanted = max(wanted, SAMPLE_ROWS_PER_CLASS / max(shares.min(), 1e-9))
    # With a threshold, the sample moves the boundary, so it must be the same for every source.
    is_exact = bool(model.threshold) or not model.learner.settings.shuffle
    sample = sample_of(rows, min(int(wanted), _max_sample_rows(rows)), seed, is_exact=is_exact)
    has_offset = model.threshold is not None or model.class_weight is not None
    final = model.learner.for_prediction()
    model.calibration = calibrate(
        final, new_learner, sample, model.class_weight, seed, has_offset=has_offset
    )


def _max_sample_rows(rows: TrainingRows) -> int:
    return max(MAX_SAMPLE_VALUES * rows.n_rows // max(rows.n_values, 1), 300)
