"""What `rosenblatt train` found, and its report, wherever the training ran."""

import argparse
from dataclasses import dataclass
from typing import Any

from rosenblatt.engine.rows import Array
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import count
from rosenblatt.views import report


@dataclass
class Result:
    model: Model
    n_rows: int
    n_filled: int
    trained: Evaluation
    tested: Evaluation | None = None
    sample: tuple[Any, Array] | None = None  # rows to plot, in the file's units, and their codes


def as_json(result: Result) -> dict[str, Any]:
    model, outcome = result.model, result.model.outcome
    summary = {
        "n_rows": result.n_rows,
        "n_train": result.trained.n_rows,
        "n_filled": result.n_filled,
        "features": model.schema.features[:],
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
        summary |= {"w": w, "b": b}
        if model.schema.categories:  # otherwise the weights go with the features
            summary["names"] = model.schema.names
    return summary


def as_text(result: Result, args: argparse.Namespace) -> str:
    model, outcome, tested = result.model, result.model.outcome, result.tested
    lines = {"Rows": f"{result.n_rows:,}", "Classes": report.classes(model.schema.classes)}
    if args.split and tested:
        lines["Rows"] += f" ({result.trained.n_rows:,} to train, {tested.n_rows:,} to test)"
    if result.n_filled:
        filled = count(result.n_filled, "missing value")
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
