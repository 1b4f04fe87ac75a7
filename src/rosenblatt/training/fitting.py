"""From a dataset to a model: prepare the features, choose the learner, train."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.engine.algorithms import LEARNERS
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.engine.linear import AveragedLearner
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.features.scaling import Scaling
from rosenblatt.model.model import Model
from rosenblatt.model.outcome import Outcome
from rosenblatt.reading import Schema
from rosenblatt.training import loop

# Reading and scaling round the file's numbers, which can open a gap between touching classes.
THINNER_THAN_ROUNDING = 10**20  # as a bound on the updates


def new_learner(
    algorithm: str, options: Mapping[str, Any], n_classes: int, width: int, seed: int
) -> Learner:
    if algorithm == "auto":  # stops as the plain rule does, and keeps the average meanwhile
        learner = AveragedLearner(Settings(**options), n_classes, width, seed)
        learner.seeks_separation = True
        return learner
    kind = LEARNERS[algorithm]
    return kind(kind.settings_type(**options), n_classes, width, seed)


def new_model(
    schema: Schema,
    scaling: Scaling,
    algorithm: str,
    options: Mapping[str, Any],
    seed: int,
    start: list[float] | None = None,
    n_rows: int = 0,
) -> Model:
    """An untrained model. `start` is w1, …, wn, b in the file's own units."""
    if len(schema.classes) < 2:
        raise InputError(
            f"Every row has the label {schema.classes[0]}, and training needs two classes. "
            "If that is the wrong column, name the right one with --label."
        )
    learner = new_learner(algorithm, options, len(schema.classes), schema.width, seed)
    learner.settings = learner.settings.planned(n_rows)
    if start is not None:
        if learner.n_vectors > 1:
            raise InputError("--init needs two classes. Choose one against the rest: --positive.")
        if len(start) != schema.width + 1:
            raise InputError(
                f"--init has {len(start)} numbers. Give {schema.width + 1}: a weight for each "
                "feature, then b."
            )
        learner.start_from(*scaling.from_file_units(np.array([start[:-1]]), np.array(start[-1:])))
    return Model(schema, learner, Outcome(), scaling, {"random_state": seed})


def fit(
    model: Model,
    X: Any,
    codes: Array,
    progress: Progress | None = None,
    after_pass: Callable[[list[PassRecord]], None] | None = None,
) -> None:
    """Train the model on rows in the file's own units."""
    fit_passes(model, loop.InMemory(Examples(model.prepare(X), codes)), progress, after_pass)


def fit_passes(
    model: Model,
    passes: loop.Passes,
    progress: Progress | None = None,
    after_pass: Callable[[list[PassRecord]], None] | None = None,
) -> None:
    """Train the model on prepared rows."""
    learner = model.learner
    outcome = loop.train(learner, passes, progress=progress, after_pass=after_pass)
    if isinstance(learner, AveragedLearner) and learner.seeks_separation and not outcome.converged:
        last = learner.without_average()
        if passes.gets_all_right(last):
            model.learner, outcome.converged = last, True
    can_explain = isinstance(passes, loop.InMemory) and learner.name != "kernel"
    if not outcome.converged and outcome.finding is None and can_explain:
        outcome.finding = loop.look_for_proof(learner, passes, len(outcome.history))
    if outcome.finding and (outcome.finding.mistake_bound or 0) > THINNER_THAN_ROUNDING:
        outcome.finding = replace(outcome.finding, verdict="undecided", mistake_bound=None)
    model.outcome = outcome
