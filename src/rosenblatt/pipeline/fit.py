"""The one function that fits a model, wherever the rows are kept."""

import copy
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from rosenblatt.atomic import check_output, is_replaceable
from rosenblatt.engine.algorithms import LEARNERS
from rosenblatt.engine.learner import Learner, Progress
from rosenblatt.engine.linear import AveragedLearner, PlainLearner
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.features.features import Features
from rosenblatt.model.evaluation import (
    MAX_CLASSES_IN_MATRIX,
    Evaluation,
    evaluate,
    measure,
    require_labels,
)
from rosenblatt.model.file import read_model, write_model
from rosenblatt.model.model import Model
from rosenblatt.pipeline.checkpoint import Checkpoint
from rosenblatt.pipeline.observer import Observer
from rosenblatt.pipeline.options import DECISIVE, KERNEL_OPTIONS, TrainOptions, given_options
from rosenblatt.pipeline.placement import open_source
from rosenblatt.reading.dataset import FILE_OPTIONS, Options
from rosenblatt.reading.opening import Part
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records, file_rows, one_hot
from rosenblatt.reading.wording import listing
from rosenblatt.training import loop
from rosenblatt.training.outcome import Outcome
from rosenblatt.training.rows import InMemory, RowBlock, TrainingRows
from rosenblatt.training.sources.source import Source


@dataclass
class Result:
    model: Model
    trained: Evaluation
    tested: Evaluation | None


def fit(data: Any, reading: Options, options: TrainOptions, observer: Observer) -> Result:
    """Read, learn the features, train, evaluate, and write the outputs that the options name."""
    base = _base_model(options)
    kind, settings = _rule(options, base)
    if base:
        reading = replace(reading, like=base.schema)
    checkpoint = Checkpoint(options, observer) if options.checkpoint else None
    if checkpoint and checkpoint.saved and not base:
        reading = checkpoint.with_same_classes(reading)
    reader = Reader(data, reading)
    test = _check_files(reader, options)
    with ExitStack() as stack:
        source = open_source(reader, options, kind, settings, observer, stack)
        observer.remark(*source.contents.summary)
        model = (
            _continued(base, source, settings, observer)
            if base
            else _new(source, kind, settings, options)
        )
        model.origin = _origin(reader, options, model.origin)
        if checkpoint:
            model = checkpoint.begin(model, source)
        if test and test.size is not None:  # Wrong columns in it should cost no training.
            trial = _test_reader(model, reading, options)
            next(trial.batches())
            require_labels(trial)
        sample = source.sample() if options.plot else None
        rows = source.training_rows(model.features.transformer(source.contents.schema))
        if checkpoint:
            checkpoint.follow(rows)
        with observer.training(model.learner, rows.n_rows) as callbacks:
            outcome = loop.train(model.learner, rows, **callbacks)
        if checkpoint:
            checkpoint.save(finished=True)
        _conclude(model, outcome, rows, source)
        if options.output and is_replaceable(options.output):  # Now nothing can lose the work.
            write_model(model, options.output)
        try:
            result = _evaluate(model, rows, source, reading, options, observer)
        finally:
            if options.output:  # It now has its figures.
                with observer.working("Saving"):
                    write_model(model, options.output)
                observer.remark(f"Saved the model to {options.output}")
    if options.plot and sample:
        with observer.working("Drawing"):
            _plot(result, sample, source, options.plot)
        observer.remark(f"Saved the picture to {options.plot}")
    return result


def _check_files(reader: Reader, options: TrainOptions) -> Reader | None:
    """Refuse inputs that are absent, and outputs that cannot be written or would destroy one."""
    test = None if options.test is None else Reader(options.test, Options())
    sources = reader.sources + (test.sources if test else [])
    paths = [source.path for source in sources if isinstance(source, Part)]
    if paths.count("-") > 1:
        raise InputError("Standard input can be read only once. Give the other data as a file.")
    for path in paths:
        if path != "-" and not path.startswith("example:"):
            os.stat(path)
    base = [options.from_] if isinstance(options.from_, str | os.PathLike) else []
    check_output(options.output, *paths)  # It may replace the model that it goes on from.
    check_output(options.plot, *paths, *base, options.output)
    check_output(options.checkpoint, *paths, *base, options.output, options.plot)
    if options.plot:
        from rosenblatt.views.figure import check_picture_path

        check_picture_path(options.plot)
    return test


def _base_model(options: TrainOptions) -> Model | None:
    """A copy of the model that training goes on from, if there is one."""
    if (given := options.from_) is None:
        return None
    if not isinstance(given, Model | str | os.PathLike):
        raise InputError("--from should be a Model, or the path of a saved one.")
    fixed = ("init", "no_scale", "multiclass", *KERNEL_OPTIONS[:-1])
    if name := next(iter(given_options(options, fixed)), None):
        option = name.replace("_", "-")
        raise InputError(
            f"--{option} cannot be changed with --from. Leave it out, or train afresh."
        )
    return copy.deepcopy(given) if isinstance(given, Model) else read_model(given)


def _rule(options: TrainOptions, base: Model | None) -> tuple[type[Learner], Settings]:
    """The learner's type and settings. `auto` stops as the plain rule does, and keeps the mean."""
    if base:
        kind = type(base.learner)
        if options.algorithm not in ("auto", kind.name):
            raise InputError(
                f"The model of --from is {kind.name}, not {options.algorithm}. Leave out "
                "--algorithm, or train afresh."
            )
        return kind, replace(base.learner.settings, **options.settings())
    if options.algorithm == "auto":
        return AveragedLearner, Settings(**options.settings())
    kind = LEARNERS[options.algorithm]
    return kind, kind.settings_type(**options.settings())


def _new(source: Source, kind: type[Learner], settings: Settings, options: TrainOptions) -> Model:
    """An untrained model."""
    statistics = source.statistics
    features = Features.learn(source.contents.schema, statistics, standardise=not options.no_scale)
    n_classes, width = len(features.schema.classes), features.schema.width
    learner = kind(settings.planned(statistics.n_rows), n_classes, width, options.seed)
    learner.seeks_separation |= options.algorithm == "auto"
    if options.init is not None:
        if learner.n_vectors > 1:
            raise InputError("--init needs two classes. Choose one against the rest: --positive.")
        if len(start := np.array(options.init, float)) != width + 1:
            raise InputError(
                f"--init has {len(start)} numbers. Give {width + 1}: a weight for each feature, "
                "then b."
            )
        learner.start_from(*features.from_file_units(start[None, :-1], start[-1:]))
    return Model(features, learner)


def _continued(base: Model, source: Source, settings: Settings, observer: Observer) -> Model:
    """The saved model, with the new settings and any new classes. Its features stay."""
    labels, learner = source.contents.labels, base.learner
    if labels.codes is None:
        raise InputError("The new rows have no label column. Name it with --label.")
    is_auto = "options" in base.origin and "algorithm" not in base.origin["options"]
    if is_auto and type(learner) is PlainLearner:  # It converged. On new rows it may not.
        learner = AveragedLearner.continuing(learner)
    learner.settings = settings
    if new := labels.classes[learner.n_classes :]:
        learner.add_classes(np.arange(learner.n_classes), len(labels.classes))
        observer.remark(f"Added the new labels as classes: {listing(new)}.")
    schema = replace(base.schema, classes=labels.classes, class_values=labels.values)
    return Model(replace(base.features, schema=schema), learner, origin=base.origin)


def _origin(reader: Reader, options: TrainOptions, earlier: dict[str, Any]) -> dict[str, Any]:
    """How the model was made. Folders are left out, since a model may be passed on."""
    given = given_options(reader.options, FILE_OPTIONS)
    given |= given_options(options, (*DECISIVE, "order", *KERNEL_OPTIONS, "stream", "workers"))
    names = earlier.get("source", []) + [os.path.basename(name) for name in reader.names]
    return {"source": names, "options": earlier.get("options", {}) | given}


def _conclude(model: Model, outcome: Outcome, rows: TrainingRows, source: Source) -> None:
    """Keep the last weights if `auto` has converged, and else look for the reason why not."""
    learner, model.outcome = model.learner, outcome
    if isinstance(learner, AveragedLearner) and learner.seeks_separation and not outcome.converged:
        last = learner.without_average()
        if rows.gets_all_right(last):
            model.learner, outcome.converged = last, True
    can_explain = isinstance(rows, InMemory) and learner.is_linear_rule
    if not outcome.converged and outcome.finding is None and can_explain:
        outcome.finding = loop.look_for_proof(learner, rows, len(outcome.history))
    if finding := outcome.finding:
        outcome.finding = replace(
            finding, rows=tuple(file_rows(source.contents.unwanted, finding.rows))
        )


def _test_reader(model: Model, reading: Options, options: TrainOptions) -> Reader:
    sheet = None if str(reading.sheet).lower() == "train" else reading.sheet
    sheet = sheet if options.test_sheet is None else options.test_sheet
    same = replace(reading, like=model.schema, sheet=sheet, skip_lines=(), for_training=False)
    return Reader(options.test, same, advises=False)  # Options would change the training file too.


def _evaluate(
    model: Model,
    rows: TrainingRows,
    source: Source,
    reading: Options,
    options: TrainOptions,
    observer: Observer,
) -> Result:
    job = partial(measure, model.learner.for_prediction(), model.schema.classes)
    with observer.working("Measuring") as progress:
        if not options.uses_cluster:
            job = partial(_measure_in_steps, job, source.contents.n_rows, progress, [0])
        trained, tested = rows.total(job), source.total_held_out(job) if options.split else None
    model.figures = {
        "n_rows": source.contents.n_rows,
        "n_train": trained.n_rows,
        "n_filled": source.n_missing,
        "train_accuracy": trained.accuracy,
    }
    if options.test is not None:
        reader = _test_reader(model, reading, options)
        tested, summary = evaluate(model, reader, observer.reading(reader))
        observer.remark(*summary)
    model.figures |= (tested or trained).confusion_json()
    if tested:
        model.figures |= {"n_test": tested.n_rows, "test_accuracy": tested.accuracy}
    if finding := model.outcome.finding:
        model.figures |= {"verdict": finding.verdict, "mistake_bound": finding.mistake_bound}
        model.figures["by_rounding"] = finding.by_rounding
        model.figures["witness_rows"] = [row + 1 for row in finding.rows]
    return Result(model, trained, tested)


def _measure_in_steps(
    job: Callable[[RowBlock], Evaluation],
    n_rows: int,
    progress: Progress,
    done: list[int],
    block: RowBlock,
) -> Evaluation:
    """`job` on about a twentieth of all rows at a time. `done` counts the rows of all calls."""
    results, step = [], n_rows // 20 + 10_000
    for start in range(0, len(block.codes), step):
        results.append(
            job(block if step >= len(block.codes) else block.select(slice(start, start + step)))
        )
        done.append(results[-1].n_rows)
        progress(sum(done) / n_rows)
    return reduce(add, results)


def _plot(result: Result, sample: Records, source: Source, path: Any) -> None:
    from rosenblatt.views.training_plot import plot_training

    model, shown, schema = result.model, result.tested or result.trained, source.contents.schema
    # Only one or two features are drawn. With more, the picture has the learning curves.
    X = one_hot(sample, schema) if schema.width == model.schema.width <= 2 else np.empty((0, 3))

    def predict_codes(grid: Any) -> Any:
        return model.predict_codes(model.features.scale(grid))

    confusion = shown.confusion(np.arange(min(len(shown.classes), MAX_CLASSES_IN_MATRIX)))
    names, history = model.schema.names, model.history_
    plot_training(path, X, sample.labels, names, shown.classes, predict_codes, history, confusion)
