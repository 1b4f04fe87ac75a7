"""rosenblatt train FILE…"""

import argparse
import os
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from rosenblatt.cli.console import check_output, print_json, remark
from rosenblatt.cli.evaluate import begin_test_file, evaluate_file, try_test_file
from rosenblatt.cli.options.train import chosen_algorithm, given_settings
from rosenblatt.cli.progress import pass_bar, watched
from rosenblatt.cli.reading import begin_reading
from rosenblatt.cli.train_report import Result, as_json, as_text
from rosenblatt.cli.train_stream import obstacle, open_checkpoint, train_streamed
from rosenblatt.errors import InputError
from rosenblatt.features.scaling import Scaling
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.file import write_model
from rosenblatt.reading import Dataset
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records
from rosenblatt.training.fitting import fit, new_model
from rosenblatt.training.sources import free_memory as memory
from rosenblatt.training.split import stratified_split

ROWS_AT_ONCE = 2048  # of those that were in memory when streaming began


def run(args: argparse.Namespace) -> None:
    _check(args)
    if args.workers or args.scheduler:
        from rosenblatt.cli.train_cluster import train_on_cluster

        result = train_on_cluster(args)
    else:
        result = _train_here(args)
    model = result.model
    if args.output:
        write_model(model, args.output)
        remark(f"Saved the model to {args.output}")
    if args.test:
        result.tested = evaluate_file(model, begin_test_file(args, model))
    if args.plot and result.sample:
        from rosenblatt.views.training_plot import plot_training

        shown = result.tested or result.trained
        plot_training(
            args.plot, *result.sample, model.schema.names, shown.classes, model.predict_codes,
            model.outcome.history, shown.confusion,
        )  # fmt: skip
        remark(f"Saved the picture to {args.plot}")
    # Last, since a closed pipe ends the command.
    if args.json:
        print_json(as_json(result))
    else:
        print(as_text(result, args))


def _check(args: argparse.Namespace) -> None:
    """Refuse what can be refused before any work, and fill in the options that others imply."""
    chosen_algorithm(args)
    if isinstance(args.resume, str):
        if args.checkpoint not in (None, args.resume):
            raise InputError("--checkpoint and --resume name different files. Give one.")
        args.checkpoint = args.resume
    if args.resume and not args.checkpoint:
        raise InputError("--resume needs the checkpoint. Add --checkpoint PATH.")
    if args.checkpoint and (args.workers or args.scheduler):
        raise InputError("A cluster takes no --checkpoint: it redoes the work of a lost worker.")
    args.stream = args.stream or bool(args.checkpoint)
    if args.stream and (option := obstacle(args)):
        raise InputError(
            f"{option} needs all the rows in memory, so it cannot stream. Use the plain or "
            "averaged rule in cyclic order, or leave out --stream and --checkpoint."
        )
    inputs = [*args.files, args.test]
    if inputs.count("-") > 1:
        raise InputError("Standard input can be read only once. Give the other data as a file.")
    for path in inputs:
        if path and path != "-" and not path.startswith("example:"):
            os.stat(path)
    outputs = [args.output, args.plot, args.checkpoint]
    for place, output in enumerate(outputs):
        check_output(output, *inputs, *outputs[:place])
    if args.plot:
        from rosenblatt.views.figure import check_picture_path

        check_picture_path(args.plot)


def _train_here(args: argparse.Namespace) -> Result:
    """In memory for as long as the rows fit: a pipe or a compressed file does not tell its size."""
    checkpoint, reading = open_checkpoint(args), begin_reading(args.files, args)
    pieces, may_stream = watched(reading), not obstacle(args)
    if args.stream or (may_stream and not memory.fits(reading.size or 0)):
        held = next(pieces)
    else:
        held = reading.gather(_while_they_fit(reading, pieces) if may_stream else pieces)
        if not may_stream or memory.fits(reading.parser.n_bytes()):
            dataset = reading.dataset(held)
            del held
            return _train_in_memory(args, dataset)
    if not args.stream:
        remark("The data is too large for the free memory, so it is streamed.")
    first = held.slices(held.n_rows if args.stream else ROWS_AT_ONCE)
    del held
    return train_streamed(args, reading, chain(first, pieces), checkpoint)


def _while_they_fit(reading: Reader, pieces: Iterator[Records]) -> Iterator[Records]:
    for piece in pieces:
        yield piece
        if not memory.fits(reading.parser.n_bytes()):
            return


def _train_in_memory(args: argparse.Namespace, dataset: Dataset) -> Result:
    for line in dataset.summary:
        remark(line)
    X, codes, classes = dataset.X, dataset.codes, dataset.classes
    assert codes is not None
    rows = held_out = None
    if args.split:
        rows, held_out = stratified_split(codes, args.split, args.seed)
        X, codes = X[rows], codes[rows]
    scaling = Scaling.learn(X, standardise=not args.no_scale)
    algorithm, options = chosen_algorithm(args), given_settings(args)
    model = new_model(dataset.schema, scaling, algorithm, options, args.seed, args.init, len(codes))
    try_test_file(args, model)

    with pass_bar(model.learner.settings.max_iter, len(codes), model.learner) as callbacks:
        fit(model, X, codes, **callbacks)
    if rows is not None and (finding := model.outcome.finding):
        model.outcome.finding = replace(finding, rows=tuple(rows[list(finding.rows)].tolist()))
    tested = None
    if held_out is not None and dataset.codes is not None:
        predicted = model.predict_codes(dataset.X[held_out])
        tested = Evaluation.of(classes, dataset.codes[held_out], predicted)
    trained = Evaluation.of(classes, codes, model.predict_codes(X))
    n_filled = int(np.isnan(dataset.X).sum()) if isinstance(X, np.ndarray) else 0
    return Result(model, dataset.X.shape[0], n_filled, trained, tested, (X, codes))
