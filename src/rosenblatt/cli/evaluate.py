"""rosenblatt evaluate MODEL FILE"""

import argparse

from rosenblatt.cli.console import add_json_option, print_json, remark
from rosenblatt.cli.reading import add_file_options, read_file
from rosenblatt.data import Dataset
from rosenblatt.errors import InputError
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.file import read_model
from rosenblatt.model.model import Model
from rosenblatt.views import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  rosenblatt evaluate model.npz test.csv"
    parser.add_argument("model", metavar="MODEL", help="a file saved by train -o")
    parser.add_argument("file", metavar="FILE", help="labelled rows: a path, - or example:NAME")
    add_file_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    model = read_model(args.model)
    evaluation = evaluate(model, read_labelled(args.file, args, model))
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


def read_labelled(path: str, args: argparse.Namespace, model: Model) -> Dataset:
    dataset = read_file(path, args, like=model.schema)
    if dataset.codes is None:
        raise InputError(
            f"{path} has no label column to compare with. Name it with --label, or use predict."
        )
    if unseen := dataset.classes[len(model.schema.classes) :]:
        named = ", ".join(unseen[: report.MOST_CLASSES_SHOWN])
        remark(f"The model was not trained on these labels, so their rows count as wrong: {named}")
    return dataset


def evaluate(model: Model, dataset: Dataset) -> Evaluation:
    assert dataset.codes is not None
    return Evaluation.of(dataset.classes, dataset.codes, model.predict_codes(dataset.X))
