"""rosenblatt evaluate MODEL FILE…"""

import argparse
from functools import reduce
from operator import add

from rosenblatt.cli.console import print_json, remark
from rosenblatt.cli.options.corpus import refuse_corpus_options
from rosenblatt.cli.progress import Console
from rosenblatt.cli.reading import file_options
from rosenblatt.language import tr
from rosenblatt.model.evaluation import evaluate
from rosenblatt.model.model import Model
from rosenblatt.persistence import read_any_model
from rosenblatt.reading.reader import Reader
from rosenblatt.views import report
from rosenblatt.views.terminal import escape_control_characters


def run(args: argparse.Namespace) -> None:
    model, evaluations = read_any_model(args.model), []
    if not isinstance(model, Model):
        from rosenblatt.cli import tagging

        return tagging.evaluate(model, args)
    refuse_corpus_options(args)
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
                **evaluation.figures(),
            }
        )
        return
    figures = evaluation.figures()
    lines = {tr("Accuracy"): report.accuracy(evaluation) + report.baseline(figures)}
    parts = [
        escape_control_characters(report.warning(model, figures, tr("these rows"))),
        report.facts(lines | report.other_measures(figures)),
        report.by_class(evaluation, max_classes=100),
        "" if report.has_room_for_matrix(evaluation) else report.confusion(evaluation),
    ]
    print(*filter(None, parts), sep="\n\n")
