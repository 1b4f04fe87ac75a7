"""The one function that fits a model, wherever the rows are kept."""

import copy
import os
from contextlib import ExitStack
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np

from rosenblatt.atomic import check_output, is_replaceable
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.model.evaluation import Evaluation, evaluate, measure, require_labels
from rosenblatt.model.file import read_model, write_model
from rosenblatt.model.model import Model
from rosenblatt.pipeline import learning
from rosenblatt.pipeline.checkpoint import Checkpoint
from rosenblatt.pipeline.observer import Observer
from rosenblatt.pipeline.options import (
    DECISIVE,
    KERNEL_OPTIONS,
    TrainOptions,
    given_options,
    option,
)
from rosenblatt.pipeline.placement import open_source
from rosenblatt.pipeline.repeat import Runs
from rosenblatt.pipeline.result import Result, add_figures, measure_rows
from rosenblatt.pipeline.rule import chosen_rule, continued_model, new_model
from rosenblatt.reading.dataset import FILE_OPTIONS, Options
from rosenblatt.reading.opening import Part
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import file_rows
from rosenblatt.reading.wording import listing
from rosenblatt.training import loop
from rosenblatt.training.folds import assign_folds
from rosenblatt.training.rows import InMemory, TrainingRows
from rosenblatt.training.sources.memory import MemorySource
from rosenblatt.training.sources.source import Source


def fit(data: Any, reading: Options, options: TrainOptions, observer: Observer) -> Result:
    """Read, learn the features, train, evaluate, and write the outputs that the options name."""
    base = _base_model(options)
    if base:
        reading = replace(reading, like=base.schema)
        _keep_one_order(base, options)
    checkpoint = Checkpoint(options, observer) if options.checkpoint else None
    if checkpoint and checkpoint.saved and not base:
        reading = checkpoint.with_same_classes(reading)
    reader = Reader(data, reading)
    test = _check_files(reader, options)
    with ExitStack() as stack:
        source = open_source(reader, options, *chosen_rule(options, base), observer, stack)
        observer.remark(*source.contents.summary)
        model = continued_model(base, source, options) if base else new_model(source, options)
        if base and (new := model.schema.classes[len(base.classes_) :]):
            observer.remark(tr("Added the new labels as classes: {labels}.", labels=listing(new)))
        model.origin = _origin(reader, options, model.origin)
        if model.threshold is None:  # That of a saved model may no longer apply.
            model.origin["options"].pop("threshold", None)
        if options.no_shuffle:
            model.origin["options"].pop("shuffle", None)
        test_reader = partial(_test_reader, model, reader, options)
        if test and test.size is not None:  # Wrong columns in it should cost no training.
            next((trial := test_reader()).batches())
            require_labels(trial)
        picture = None
        if options.plot and not options.repeat:
            from rosenblatt.pipeline.picture import Picture

            picture = Picture(source, test_reader() if test else None, options)
        validated = _cross_validate(model, source, options, observer) if options.cv else None
        runs = Runs(model, options) if options.repeat else None
        model, rows = _learn(model, source, options, observer, checkpoint, picture, explains=True)
        try:
            result = Result(model, *measure_rows(model, rows, source, options, observer), validated)
            add_figures(result, source)
            if test:
                batches = observer.reading(reader := test_reader())
                batches = runs.keeping(reader, batches) if runs else batches
                result.tested, summary = evaluate(model, reader, batches)
                observer.remark(*summary)
                add_figures(result, source)
            if runs:
                with observer.working(tr("Repeating")) as progress:
                    model.figures["repeat"] = runs.figures(rows, source, progress)
        finally:
            if options.output:  # It now has its figures.
                with observer.working(tr("Saving")):
                    write_model(model, options.output)
                saved = (
                    tr("Saved the first run's model to {path}")
                    if runs
                    else tr("Saved the model to {path}")
                )
                observer.remark(saved.format(path=options.output))
        if options.plot:
            with observer.working(tr("Drawing")):
                if picture:
                    picture.save(model, rows, *result.shown)
                else:
                    from rosenblatt.views.repeat_plot import plot_runs

                    plot_runs(options.plot, model)
            observer.remark(tr("Saved the picture to {path}", path=options.plot))
    return result


def _learn(
    model: Model, source: Source, options: TrainOptions, observer: Observer,
    checkpoint: Checkpoint | None = None, picture: Any = None, *, explains: bool = False,
) -> tuple[Model, TrainingRows]:  # fmt: skip
    """Tune, train and calibrate an untrained model, or one that goes on."""
    if checkpoint:
        model = checkpoint.with_same_features(model, source)
    transform = model.features.transformer(source.contents.schema)
    rows = source.training_rows(transform, model.class_weight)
    if options.shuffle == "once":
        assert isinstance(rows, InMemory)
        learning.shuffle_once(rows.examples, options.seed)
    tuned = learning.tune(model, rows, options, observer) if options.tune else None
    scorer = (lambda: tuned) if tuned else learning.fold_scorer(model, rows, source, options)
    if checkpoint:
        checkpoint.follow(model, rows)
    with observer.training(model.learner, rows.n_rows) as callbacks:
        watching = picture.watching(model, rows, callbacks) if picture else callbacks
        model.outcome = loop.train(model.learner, rows, **watching)
    if checkpoint:
        checkpoint.save(finished=True)
    learning.separate_if_small(model, rows, options)
    if options.output and is_replaceable(options.output):  # Now nothing can lose the work.
        write_model(model, options.output)
    if explains:  # Meanwhile, calibration's folds are being fitted.
        with observer.working(tr("Looking for a proof")):
            _explain(model, rows, source, options)
    with observer.working(tr("Calibrating")):
        learning.add_probabilities(model, scorer, rows.n_rows, source)
    if checkpoint:
        checkpoint.keep_calibration(model)
    return model, rows


def _cross_validate(
    model: Model, source: Source, options: TrainOptions, observer: Observer
) -> Evaluation:
    """All of the learning is done anew for each fold. The figures go into `model`."""
    assert isinstance(source, MemorySource) and options.cv
    n_folds, records = options.cv, source.sample()
    if n_folds > records.n_rows:
        message = tr("--cv is {k}, but there are {n} training rows. Use fewer folds.")
        raise InputError(message.format(k=n_folds, n=records.n_rows))
    options = copy.copy(options)
    options.output = None
    folds, results = assign_folds(records.labels, n_folds, options.seed), []
    with observer.working(tr("Cross-validating")) as progress:
        for fold in range(n_folds):
            part = MemorySource(source.contents, records, np.flatnonzero(folds != fold))
            own = _learn(new_model(part, options), part, options, Observer())[0]
            results.append(part.total_held_out(partial(measure, own, True)))
            progress(len(results) / n_folds)
    accuracies = [result.accuracy for result in results]
    model.figures |= {
        "cv_accuracy": float(np.mean(accuracies)),
        "cv_std": float(np.std(accuracies)),
        "cv_accuracies": accuracies,
    }
    return reduce(add, results)


def _explain(model: Model, rows: TrainingRows, source: Source, options: TrainOptions) -> None:
    """If training rows are still wrong, look for a proof of whether they have to be."""
    learner, outcome = model.learner, model.outcome
    # Outside memory it takes more passes, which a user who has counted them does not want.
    can_explain = learner.is_linear_rule and (isinstance(rows, InMemory) or not options.epochs)
    # With a weight for each rare word, nearly any rows can be separated, and that tells nothing.
    can_explain &= not (model.schema.texts or model.schema.pooled)
    if not outcome.converged and outcome.finding is None and can_explain:
        outcome.finding = loop.look_for_proof(
            learner, rows, len(outcome.history), loop.NEAREST_PAIRS
        )
    if finding := outcome.finding:
        in_file = file_rows(source.contents.unwanted, finding.rows)
        outcome.finding = replace(finding, rows=tuple(in_file))


def _check_files(reader: Reader, options: TrainOptions) -> Reader | None:
    """Refuse inputs that are absent, and outputs that cannot be written or would destroy one."""
    test = None if options.test is None else Reader(options.test, Options())
    sources = reader.sources + (test.sources if test else [])
    paths = [source.path for source in sources if isinstance(source, Part)]
    if paths.count("-") > 1:
        raise InputError(tr("Standard input can be read only once. Give the other data as a file."))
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
        raise InputError(tr("--from should be a Model, or the path of a saved one."))
    fixed = ("init", "scale", "no_scale", "multiclass", "tune", "cv", *KERNEL_OPTIONS[:-1])
    if name := next(iter(given_options(options, fixed)), None):
        message = tr("{option} does not go with --from. Leave it out, or train afresh.")
        raise InputError(message.format(option=option(name)))
    return copy.deepcopy(given) if isinstance(given, Model) else read_model(given)


def _keep_one_order(base: Model, options: TrainOptions) -> None:
    """The settings of a model of --shuffle once say only that its passes did not shuffle."""
    had_one_order = base.origin.get("options", {}).get("shuffle") == "once"
    if had_one_order and not (options.shuffle or options.no_shuffle):
        options.shuffle = "always" if options.stream or options.uses_cluster else "once"


def _origin(reader: Reader, options: TrainOptions, earlier: dict[str, Any]) -> dict[str, Any]:
    """How the model was made. Folders are left out, since a model may be passed on."""
    given = given_options(reader.options, (*FILE_OPTIONS, "weight"))
    given |= given_options(
        options, (*DECISIVE, "order", "shuffle", *KERNEL_OPTIONS, "cv", "stream", "workers")
    )
    names = earlier.get("source", []) + [os.path.basename(name) for name in reader.names]
    return {"source": names, "options": earlier.get("options", {}) | given}


def _test_reader(model: Model, training: Reader, options: TrainOptions) -> Reader:
    reading = training.options
    is_same_file = isinstance(options.test, str) and [options.test] == training.names
    skipped = reading.skip_lines if is_same_file else ()
    sheet = None if str(reading.sheet).lower() == "train" else reading.sheet
    sheet = sheet if options.test_sheet is None else options.test_sheet
    same = replace(reading, like=model.schema, sheet=sheet, skip_lines=skipped, for_training=False)
    return Reader(options.test, same, advises=False)  # Options would change the training file too.
