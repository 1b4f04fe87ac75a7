"""rosenblatt train FILE"""

import argparse
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.cli.console import check_output, print_json, remark
from rosenblatt.cli.evaluate import evaluate, read_labelled
from rosenblatt.cli.progress import pass_bar
from rosenblatt.cli.reading import read_file
from rosenblatt.cli.train_options import add_arguments as add_arguments
from rosenblatt.cli.train_options import chosen_algorithm, given_settings
from rosenblatt.data.scaling import Scaling
from rosenblatt.data.split import stratified_split
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.file import write_model
from rosenblatt.model.fitting import fit, new_model
from rosenblatt.model.model import Model
from rosenblatt.views import report


@dataclass
class Result:
    model: Model
    n_rows: int
    n_filled: int
    trained: Evaluation
    tested: Evaluation | None


def run(args: argparse.Namespace) -> None:
    algorithm = chosen_algorithm(args)
    check_output(args.output, args.file, args.test)
    check_output(args.plot, args.file, args.test, args.output)
    if args.plot:
        from rosenblatt.views.figure import check_picture_path

        check_picture_path(args.plot)

    dataset = read_file(args.file, args)
    X, codes, classes = dataset.X, dataset.codes, dataset.classes
    assert codes is not None
    rows = held_out = None
    if args.split:
        rows, held_out = stratified_split(codes, args.split, args.seed)
        X, codes = X[rows], codes[rows]
    scaling = Scaling.learn(X, standardise=not args.no_scale)
    options = given_settings(args)
    model = new_model(dataset.schema, scaling, algorithm, options, args.seed, args.init)
    # Read before training, so that a fault in it costs no work.
    test_set = read_labelled(args.test, args, model) if args.test else None

    with pass_bar(model.learner.settings.max_iter) as callbacks:
        fit(model, X, codes, **callbacks)
    if rows is not None and (finding := model.outcome.finding):
        model.outcome.finding = replace(finding, rows=tuple(rows[list(finding.rows)].tolist()))
    if args.output:
        write_model(model, args.output)
        remark(f"Saved the model to {args.output}")

    tested = evaluate(model, test_set) if test_set else None
    if held_out is not None and dataset.codes is not None:
        predicted = model.predict_codes(dataset.X[held_out])
        tested = Evaluation.of(classes, dataset.codes[held_out], predicted)
    trained = Evaluation.of(classes, codes, model.predict_codes(X))
    n_filled = int(np.isnan(dataset.X).sum()) if isinstance(X, np.ndarray) else 0
    result = Result(model, dataset.X.shape[0], n_filled, trained, tested)
    if args.json:
        print_json(_as_json(result))
    else:
        print(_as_text(result, args))
    if args.plot:
        from rosenblatt.views.training_plot import plot_training

        shown = tested or trained
        plot_training(
            args.plot, X, codes, model.schema.names, shown.classes, model.predict_codes,
            model.outcome.history, shown.confusion,
        )  # fmt: skip
        remark(f"Saved the picture to {args.plot}")


def _as_json(result: Result) -> dict[str, Any]:
    model, outcome = result.model, result.model.outcome
    summary = {
        "n_rows": result.n_rows,
        "n_train": result.trained.n_rows,
        "n_filled": result.n_filled,
        "features": list(model.schema.features),
        "classes": model.schema.classes,
        "algorithm": model.learner.name,
        "converged": outcome.converged,
        "stop_reason": outcome.stop_reason,
        "n_updates": model.learner.n_updates,
        "n_passes": len(outcome.history),
        "train_accuracy": result.trained.accuracy,
        "confusion": (result.tested or result.trained).confusion.tolist(),
    }
    if result.tested:
        summary |= {"n_test": result.tested.n_rows, "test_accuracy": result.tested.accuracy}
    if finding := outcome.finding:
        summary |= {"verdict": finding.verdict, "mistake_bound": finding.mistake_bound}
        summary["witness_rows"] = [row + 1 for row in finding.rows]
    if planes := model.hyperplanes():
        w, b = (part.tolist() if len(part) > 1 else part[0].tolist() for part in planes)
        summary |= {"names": list(model.schema.names), "w": w, "b": b}
    return summary


def _as_text(result: Result, args: argparse.Namespace) -> str:
    model, outcome, tested = result.model, result.model.outcome, result.tested
    lines = {"Rows": f"{result.n_rows:,}", "Classes": report.classes(model.schema.classes)}
    if args.split and tested:
        lines["Rows"] += f" ({result.trained.n_rows:,} to train, {tested.n_rows:,} to test)"
    if result.n_filled:
        filled = report.counted(result.n_filled, "missing value")
        lines["Filled"] = f"{filled}, with the mean of the training rows"
    lines["Algorithm"] = model.learner.name + ("" if args.no_scale else ", on scaled features")
    lines["Stopped"] = report.why_it_stopped(model)
    lines["Converged"] = "yes, every training row is right" if outcome.converged else "no"
    if outcome.finding and not outcome.converged:
        from rosenblatt.views.verdict import one_line

        lines["Training rows"] = one_line(outcome.finding)
    lines["Training accuracy"] = report.accuracy(result.trained)
    if tested:
        lines["Test accuracy"] = report.accuracy(tested)
    title = f"Confusion matrix of the {'test' if tested else 'training'} rows"
    parts = [report.facts(lines), report.confusion(tested or result.trained, title)]
    if planes := model.hyperplanes():
        parts.append(report.weights(model, *planes))
    return "\n\n".join(parts)
