"""The reports of `train` and `evaluate`."""

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import count
from rosenblatt.training.outcome import CLEAN_PASS, MAX_ITER, MAX_UPDATES, NOT_SEPARABLE, STALL
from rosenblatt.views.terminal import escape_control_characters, table

MAX_WEIGHTS_SHOWN = 40
MAX_CLASSES_SHOWN = 20


def percentage(share: float) -> str:
    """100.0% is kept for no errors at all."""
    return f"{share if share == 1 else min(share, 0.999):.1%}"


def accuracy(evaluation: Evaluation) -> str:
    return f"{percentage(evaluation.accuracy)} ({evaluation.n_right:,} of {evaluation.n_rows:,})"


def facts(lines: dict[str, str]) -> str:
    width = max(map(len, lines)) + 2
    return "\n".join(
        f"{name + ':':{width}}{escape_control_characters(text)}" for name, text in lines.items()
    )


def classes(names: list[str]) -> str:
    if len(names) == 2:
        return f"{names[0]} (negative), {names[1]} (positive)"
    more = len(names) - MAX_CLASSES_SHOWN
    return ", ".join(names[:MAX_CLASSES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def why_it_stopped(model: Model) -> str:
    outcome = model.outcome
    reason = {
        CLEAN_PASS: "a pass made no mistake",
        STALL: "the mistakes stopped falling",
        NOT_SEPARABLE: "no number of passes would converge",
        MAX_ITER: "reached the cap on passes (--epochs)",
        MAX_UPDATES: "reached the cap on updates (--max-updates)",
    }[outcome.stop_reason]
    work = count(model.learner.n_updates, "update"), count(len(outcome.history), "pass")
    in_passes = f" in {work[1]}" if model.learner.settings.order == "cyclic" else ""
    return f"{reason}, after {work[0]}{in_passes}"


def confusion(evaluation: Evaluation, title: str = "Confusion matrix") -> str:
    names = evaluation.classes
    if len(names) <= MAX_CLASSES_SHOWN:
        rows = [[n, *row] for n, row in zip(names, evaluation.confusion().tolist(), strict=True)]
        return f"{title}\n" + table(["true \\ predicted", *names], rows, "<")
    rows = list(map(list, evaluation.commonest_errors(MAX_CLASSES_SHOWN)))
    return f"{title}: the commonest errors\n" + table(["true", "predicted", "rows"], rows, "<<")


def by_class(evaluation: Evaluation) -> str:
    figures = ("precision", "recall", "f1")
    rows = [
        [
            row["class"],
            row["n_rows"],
            *("-" if row[f] is None else f"{row[f]:.3f}" for f in figures),
        ]
        for row in evaluation.by_class()
    ]
    return table(["class", "rows", "precision", "recall", "F1"], rows, "<")


def strongest(model: Model, w: Array, n_features: int) -> tuple[Array, Array]:
    """The features that move a score most, and by how much. `w` is in the file's own units."""
    effects = w[np.abs(w).argmax(axis=0), np.arange(w.shape[1])]
    schema, scaling = model.schema, model.features.scaling
    steps = scaling.scale.copy() if scaling else np.ones(len(effects))
    if schema.spreads:  # They hold the deviations of an unscaled model too.
        numeric = (name for name in schema.features if name not in schema.categories)
        steps[schema.number_columns] = [schema.spreads[name][1] for name in numeric]
    order = np.argsort(-np.abs(effects * steps), kind="stable")[:n_features]
    return order, (effects * steps)[order]


def weights(model: Model, w: Array, b: Array) -> str:
    """`w` and `b` are in the file's own units."""
    title, names = "Weights, in the file's own units", model.schema.names
    shown = np.arange(w.shape[1])
    if len(shown) > MAX_WEIGHTS_SHOWN:
        shown = strongest(model, w, MAX_WEIGHTS_SHOWN)[0]
        title += f": the {len(shown)} strongest of {w.shape[1]:,} (--json has all)"
    if len(b) > MAX_CLASSES_SHOWN:
        title += f", for the first {MAX_CLASSES_SHOWN} classes"
        w, b = w[:MAX_CLASSES_SHOWN], b[:MAX_CLASSES_SHOWN]
    lines = [*((names[j], w[:, j]) for j in shown.tolist()), ("(bias)", b)]
    rows = [[name, *(f"{value + 0.0:.8g}" for value in values)] for name, values in lines]
    headings = model.schema.classes[: len(b)] if len(b) > 1 else ["weight"]
    return f"{title}\n" + table(["feature", *headings], rows, "<")
