"""The learner that the options ask for, and what `auto` makes of the data."""

from dataclasses import replace

import numpy as np

from rosenblatt.engine.algorithms import LEARNERS
from rosenblatt.engine.learner import Learner, check_size
from rosenblatt.engine.linear import AveragedLearner, PlainLearner
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.features.features import Features
from rosenblatt.features.statistics import Statistics
from rosenblatt.model.model import Model
from rosenblatt.pipeline.options import TrainOptions
from rosenblatt.training.margin import typical_update
from rosenblatt.training.sources.source import Source
from rosenblatt.weighting import class_weights

PLANNED_STEPS, MIN_PASSES, MAX_PASSES = 100_000, 10, 100
# Of two classes, one with a smaller share is rare. Its rows would count too little in the mean.
RARE_SHARE, MIN_RARE_ROWS = 0.1, 10


def chosen_rule(options: TrainOptions, base: Model | None) -> tuple[type[Learner], Settings]:
    """The learner's type and settings, as far as they do not depend on the data."""
    if base:
        kind = type(base.learner)
        if options.algorithm not in ("auto", kind.name):
            raise InputError(
                f"The model of --from is {kind.name}, not {options.algorithm}. Leave out "
                "--algorithm, or train afresh."
            )
        return kind, replace(base.learner.settings, **options.settings())
    kind = AveragedLearner if options.algorithm == "auto" else LEARNERS[options.algorithm]
    return kind, kind.settings_type(**options.settings())


def new_model(source: Source, options: TrainOptions) -> Model:
    """An untrained model for these rows."""
    statistics, (kind, settings) = source.statistics, chosen_rule(options, None)
    schema = source.contents.schema
    check_size(len(schema.classes), schema.width)  # The features would already fill the memory.
    features = Features.learn(schema, statistics, standardise=not options.no_scale)
    n_classes, width = len(features.schema.classes), features.schema.width
    if not statistics.class_weights.sum():
        raise InputError("Every training row has a weight of zero. Give some a positive one.")
    counts = np.pad(statistics.class_weights, (0, n_classes - len(statistics.class_weights)))
    is_rare = n_classes == 2 and statistics.n_rows * counts.min() >= MIN_RARE_ROWS * counts.sum()
    is_rare = is_rare and options.algorithm == "auto" and counts.min() < RARE_SHARE * counts.sum()
    class_weight = class_weights(
        "balanced" if is_rare else options.class_weight, features.schema.class_values, counts
    )
    if (options.algorithm == "auto" and options.margin is None) or options.margin == "auto":
        heaviest = 1 if class_weight is None else class_weight[counts > 0].max()
        margin = settings.eta0 * heaviest * _typical_update(features, statistics)
        settings = replace(settings, margin=margin if kind.is_linear_rule else "auto")
    if options.algorithm == "auto" and not options.epochs:
        n_passes = np.clip(PLANNED_STEPS // statistics.n_rows, MIN_PASSES, MAX_PASSES)
        settings = replace(settings, max_iter=int(n_passes))
    learner = kind(settings.planned(statistics.n_rows), n_classes, width, options.seed)
    if options.init is not None:
        if learner.n_vectors > 1:
            raise InputError("--init needs two classes. Choose one against the rest: --positive.")
        if len(start := np.array(options.init, float)) != width + 1:
            raise InputError(
                f"--init has {len(start)} numbers. Give {width + 1}: a weight for each feature, "
                "then b."
            )
        learner.start_from(*features.from_file_units(start[None, :-1], start[-1:]))
    # The weights above only serve to learn a rare class. The threshold undoes them in deciding.
    threshold = 0.5 if is_rare and not options.class_weight else None
    return _with_threshold(
        Model(features, learner, class_weight=class_weight, threshold=threshold), options
    )


def continued_model(base: Model, source: Source, options: TrainOptions) -> Model:
    """The saved model, with the new settings and any new classes. Its features stay."""
    labels, learner = source.contents.labels, base.learner
    if labels.codes is None:
        raise InputError("The new rows have no label column. Name it with --label.")
    settings = chosen_rule(options, base)[1]
    is_auto = "options" in base.origin and "algorithm" not in base.origin["options"]
    if is_auto and type(learner) is PlainLearner:  # It separated its rows. It may not the new ones.
        learner = AveragedLearner.continuing(learner)
        settings = replace(settings, tol=None, max_iter=options.epochs or MIN_PASSES)
    learner.settings = settings
    schema = replace(base.schema, classes=labels.classes, class_values=labels.values)
    model = replace(base, learner=learner, figures={}, params=None, checkpoint=None).with_schema(
        schema
    )
    if options.class_weight:
        counts = source.statistics.class_weights
        counts = np.pad(counts, (0, len(schema.classes) - len(counts)))
        model.class_weight = class_weights(options.class_weight, schema.class_values, counts)
        model.threshold = None
    return _with_threshold(model, options)


def _with_threshold(model: Model, options: TrainOptions) -> Model:
    if options.threshold is not None:
        if len(model.classes_) > 2:
            raise InputError(
                "--threshold needs two classes. Choose one against the rest: --positive."
            )
        model.threshold = options.threshold
    return model


def _typical_update(features: Features, statistics: Statistics) -> float:
    """It comes from the statistics, which spares a pass over the rows."""
    assert features.scaling
    schema = features.schema
    scaling = (
        features.scaling.of_columns(schema.number_columns)
        if schema.categories
        else features.scaling
    )
    size = statistics.mean_squares(scaling.centre, scaling.scale) + len(schema.categories)
    return typical_update(size, statistics.class_weights.sum() / statistics.n_rows)
