"""rosenblatt evaluate MODEL FILE…"""

import argparse
import os
from functools import reduce
from operator import add

from rosenblatt.cli.console import print_json, remark
from rosenblatt.cli.progress import watched
from rosenblatt.cli.reading import begin_reading
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.file import read_model
from rosenblatt.model.model import Model
from rosenblatt.model.predicting import evaluate_reading, for_predicting, require_labels
from rosenblatt.reading.reader import Reader
from rosenblatt.views import report


def run(args: argparse.Namespace) -> None:
    model = read_model(args.model)
    readings = (begin_reading([path], args, like=model.schema) for path in args.files)
    evaluation = reduce(add, (evaluate_file(model, reading) for reading in readings))
    if args.json:
        print_json(
            {
                "n_rows": evaluation.n_rows,
                "accuracy": evaluation.accuracy,
                "classes": evaluation.classes,
                "per_class": evaluation.by_class(),
                "confusion": evaluation.confusion.tolist(),
            }
        )
        return
    summary = f"Accuracy: {report.accuracy(evaluation)}"
    print(summary, report.by_class(evaluation), report.confusion(evaluation), sep="\n\n")


def begin_test_file(args: argparse.Namespace, model: Model) -> Reader:
    """The file of `train --test`."""
    sheet = args.sheet if args.test_sheet is None else args.test_sheet
    return begin_reading([args.test], args, like=model.schema, sheet=sheet)


def try_test_file(args: argparse.Namespace, model: Model) -> None:
    """Read its first rows before training, so that wrong columns cost no work."""
    if args.test and os.path.isfile(args.test):
        reading = begin_test_file(args, model)
        next(reading.pieces())
        require_labels(reading)


def evaluate_file(model: Model, reading: Reader) -> Evaluation:
    evaluation, settled = evaluate_reading(for_predicting(model), reading, watched(reading))
    for line in settled.summary:
        remark(line)
    if unseen := evaluation.classes[len(model.schema.classes) :]:
        named = ", ".join(unseen[: report.MOST_CLASSES_SHOWN])
        remark(f"The model was not trained on these labels, so their rows count as wrong: {named}")
    return evaluation
