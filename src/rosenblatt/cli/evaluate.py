"""rosenblatt evaluate MODEL FILE…"""

import argparse
from functools import reduce
from operator import add

from rosenblatt.cli.console import print_json, remark
from rosenblatt.cli.progress import Console
from rosenblatt.cli.reading import file_options
from rosenblatt.model.evaluation import evaluate
from rosenblatt.model.file import read_model
from rosenblatt.reading.reader import Reader
from rosenblatt.views import report


def run(args: argparse.Namespace) -> None:
    model, evaluations = read_model(args.model), []
    for path in args.files:
        reader = Reader(path, file_options(args, like=model.schema), advises=len(args.files) == 1)
        evaluation, summary = evaluate(model, reader, Console().reading(reader))
        evaluations.append(evaluation)
        remark(*summary)
    evaluation = reduce(add, evaluations)
    if args.json:
        print_json(
            {
                "n_rows": evaluation.n_rows,
                "accuracy": evaluation.accuracy,
                "classes": evaluation.classes,
                "per_class": evaluation.by_class(),
                **evaluation.confusion_json(),
            }
        )
        return
    accuracy = f"Accuracy: {report.accuracy(evaluation)}"
    print(accuracy, report.by_class(evaluation), report.confusion(evaluation), sep="\n\n")
