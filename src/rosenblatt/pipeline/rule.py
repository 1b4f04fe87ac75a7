"""The learner that the options ask for, and what `auto` makes of the data."""

from dataclasses import replace

import numpy as np

from rosenblatt.engine.algorithms import LEARNERS
from rosenblatt.engine.learner import Learner, check_size
from rosenblatt.engine.linear import AveragedLearner, PlainLearner
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.features.features import Features
from rosenblatt.features.statistics import Statistics
from rosenblatt.language import tr
from rosenblatt.model.model import Model
from rosenblatt.pipeline.options import TrainOptions, threshold_is_a_bias
from rosenblatt.reading.schema import Schema
from rosenblatt.training.margin import typical_update
from rosenblatt.training.sources.source import Source
from rosenblatt.weighting import class_weights

PLANNED_STEPS, MIN_PASSES, MAX_PASSES = 100_000, 10, 100
# With a weight for each rare word, further passes over many rows only learn those rows by heart.
PLANNED_STEPS_WITH_RARE_WORDS = 3_000_000
PASSES_FOR_A_MARGIN, MAX_MARGINS = 2.5, 4
# Of two classes, one with a smaller share is rare. Without weights, the rule nearly ignores it.
RARE_SHARE, MIN_RARE_ROWS = 0.1, 10


def chosen_rule(options: TrainOptions, base: Model | None) -> tuple[type[Learner], Settings]:
    """The learner's type and settings, as far as they do not depend on the data."""
    if base:
        kind = type(base.learner)
        if options.algorithm not in ("auto", kind.name):
            message = tr(
                "The model of --from is {saved}, not {given}. Leave out --algorithm, or train "
                "afresh."
            )
            raise InputError(message.format(saved=kind.name, given=options.algorithm))
        if options.no_bias and _has_bias(base):
            raise InputError(
                tr("The model of --from has a bias. Leave out --no-bias, or train afresh.")
            )
        if options.threshold and not base.learner.settings.fit_intercept and not _has_bias(base):
            raise threshold_is_a_bias()
        return kind, replace(base.learner.settings, **options.settings())
    kind = AveragedLearner if options.algorithm == "auto" else LEARNERS[options.algorithm]
    return kind, kind.settings_type(**options.settings())


def new_model(source: Source, options: TrainOptions) -> Model:
    """An untrained model for these rows."""
    statistics, (kind, settings) = source.statistics, chosen_rule(options, None)
    schema = source.contents.schema
    check_size(len(schema.classes), schema.width)  # The features would already fill the memory.
    features = Features.learn(
        schema, statistics, standardise=not options.no_scale, centre=not options.no_bias
    )
    n_classes, width = len(features.schema.classes), features.schema.width
    if not width:
        raise InputError(tr("The training rows have no text. Fill in the values."))
    if not statistics.class_weights.sum():
        raise InputError(tr("Every training row has a weight of zero. Give some a positive one."))
    counts = _class_totals(statistics, n_classes)
    # The weights of a rare class need the threshold below, and that is a bias.
    may_weight = options.algorithm == "auto" and not options.no_bias
    is_rare = may_weight and _has_rare_class(counts, statistics.n_rows)
    class_weight = class_weights(
        "balanced" if is_rare else options.class_weight, features.schema.class_values, counts
    )
    if options.algorithm == "auto" and not options.epochs:
        settings = replace(settings, max_iter=_planned_passes(features.schema, statistics.n_rows))
    if (options.algorithm == "auto" and options.margin is None) or options.margin == "auto":
        settings = _with_auto_margin(kind, settings, features, statistics, class_weight)
    learner = kind(settings.planned(statistics.n_rows), n_classes, width, options.seed)
    if options.init is not None:
        if learner.n_vectors > 1:
            raise _needs_two_classes("--init")
        start = _start(np.array(options.init, float), width, has_bias=not options.no_bias)
        learner.start_from(*features.from_file_units(start[None, :-1], start[-1:]))
    # Class weights that nobody asked for must not move the decision, so it is made at 0.5.
    threshold = 0.5 if is_rare and not options.class_weight else None
    return _with_threshold(
        Model(features, learner, class_weight=class_weight, threshold=threshold), options
    )


def continued_model(base: Model, source: Source, options: TrainOptions) -> Model:
    """The saved model, with the new settings and any new classes. Its features stay."""
    labels, learner = source.contents.labels, base.learner
    if labels.codes is None:
        raise InputError(tr("The new rows have no label column. Name it with --label."))
    settings = chosen_rule(options, base)[1]
    is_auto = "options" in base.origin and "algorithm" not in base.origin["options"]
    if is_auto and type(learner) is PlainLearner:  # It separated its rows. It may not the new ones.
        learner = AveragedLearner.continuing(learner)
        settings = replace(settings, tol=None, max_iter=options.epochs or MIN_PASSES)
    if is_auto and options.margin is None and "margin" not in base.origin["options"]:
        growth = settings.eta0 / base.learner.settings.eta0  # An automatic margin follows the rate.
        if growth != 1 and learner.is_linear_rule:
            settings = replace(settings, margin=settings.margin * growth)
    learner.settings = settings
    schema = replace(base.schema, classes=labels.classes, class_values=labels.values)
    model = replace(base, learner=learner, figures={}, params=None, checkpoint=None).with_schema(
        schema
    )
    if options.class_weight:
        counts = _class_totals(source.statistics, len(schema.classes))
        model.class_weight = class_weights(options.class_weight, schema.class_values, counts)
        model.threshold = None
    if options.margin == "auto":
        learner.settings = _with_auto_margin(
            type(learner), settings, model.features, source.statistics, model.class_weight
        )
    if options.class_weight or options.eta or options.margin is not None:
        model.calibration = None  # The scores will have another size or centre.
    return _with_threshold(model, options)


def _has_bias(model: Model) -> bool:
    """Whether anything in it, the scaling and the threshold too, moves it off the origin."""
    learner, scaling, planes = model.learner, model.features.scaling, model.learner.hyperplanes()
    # Other learners keep further biases, beside those that they predict with.
    may_hide_one = learner.settings.fit_intercept and type(learner) is not PlainLearner
    is_centred = scaling and scaling.centre.any()
    return bool(may_hide_one or is_centred or model.threshold or (planes and planes[1].any()))


def _start(given: Array, width: int, *, has_bias: bool) -> Array:
    """The numbers of --init: the weights, and then b. Without a bias, b may be left out."""
    if has_bias:
        if len(given) != width + 1:
            message = tr(
                "--init has {n} numbers. Give {wanted}: a weight for each feature, then b."
            )
            raise InputError(message.format(n=len(given), wanted=width + 1))
        return given
    if len(given) not in (width, width + 1) or given[width:].any():
        message = tr("With --no-bias, b is 0. Give --init a weight for each feature, {n} in all.")
        raise InputError(message.format(n=width))
    return np.append(given[:width], 0.0)


def _planned_passes(schema: Schema, n_rows: int) -> int:
    if (schema.pooled or schema.texts) and n_rows * MIN_PASSES > PLANNED_STEPS_WITH_RARE_WORDS:
        return max(PLANNED_STEPS_WITH_RARE_WORDS // n_rows, 1)
    return int(np.clip(PLANNED_STEPS // n_rows, MIN_PASSES, MAX_PASSES))


def _class_totals(statistics: Statistics, n_classes: int) -> Array:
    """The sum of the rows' weights in each class."""
    return np.pad(statistics.class_weights, (0, n_classes - len(statistics.class_weights)))


def _has_rare_class(totals: Array, n_rows: int) -> bool:
    """Whether one of two classes is rare, but has enough rows to learn from."""
    least, whole = totals.min(), totals.sum()
    is_enough = n_rows * least >= MIN_RARE_ROWS * whole
    return bool(len(totals) == 2 and is_enough and least < RARE_SHARE * whole)


def _with_auto_margin(
    kind: type[Learner],
    settings: Settings,
    features: Features,
    statistics: Statistics,
    class_weight: Array | None,
) -> Settings:
    if not kind.is_linear_rule:  # A kernel computes its own.
        return replace(settings, margin="auto")
    heaviest = 1.0
    if class_weight is not None:
        heaviest = float(class_weight[_class_totals(statistics, len(class_weight)) > 0].max())
    schema = features.schema
    size = features.text_length**2 if schema.texts else features.mean_squares(statistics)
    if schema.texts or schema.pooled:  # A wider margin keeps the weights of rare words small.
        size *= np.clip(settings.max_iter / PASSES_FOR_A_MARGIN, 1, MAX_MARGINS)
    typical = typical_update(size, statistics.class_weights.sum() / statistics.n_rows)
    return replace(settings, margin=settings.eta0 * heaviest * typical)


def _with_threshold(model: Model, options: TrainOptions) -> Model:
    if options.threshold is not None:
        if len(model.classes_) > 2:
            raise _needs_two_classes("--threshold")
        model.threshold = options.threshold
    return model


def _needs_two_classes(option: str) -> InputError:
    return InputError(
        tr("{option} needs two classes. Choose one against the rest: --positive.", option=option)
    )
