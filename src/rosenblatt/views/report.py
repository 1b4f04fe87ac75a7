"""The reports of `train` and `evaluate`."""

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.exact import ALL_DIGITS, FEW_DIGITS, spell_float
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import count
from rosenblatt.training.outcome import CLEAN_PASS, MAX_ITER, MAX_UPDATES, NOT_SEPARABLE, STALL
from rosenblatt.views.terminal import escape_control_characters, table

MAX_WEIGHTS_SHOWN = 40
MAX_CANCELLATION = 100  # of the terms of a score; past this, weights are shown with all digits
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


def strongest(model: Model, n_features: int) -> tuple[Array, Array]:
    """The features of a linear model that move a score most, and by how much."""
    w, _, steps = _scaled(model)
    effects = w[np.abs(w).argmax(axis=0), np.arange(w.shape[1])] * steps
    order = np.argsort(-np.abs(effects), kind="stable")[:n_features]
    return order, effects[order]


def _scaled(model: Model) -> tuple[Array, Array, Array]:
    """The learner's weights, and each feature's mean and standard step, divided by its scale."""
    planes, schema, scaling = model.learner.hyperplanes(), model.schema, model.features.scaling
    assert planes
    scale = scaling.scale if scaling else np.ones(schema.width)
    means, steps = np.zeros(schema.width), scale.copy()
    if schema.spreads:  # They hold the figures of an unscaled model too.
        numeric = (name for name in schema.features if name not in schema.categories)
        columns = schema.number_columns
        means[columns], steps[columns] = np.transpose([schema.spreads[name] for name in numeric])
    return planes[0], means / scale, steps / scale


def _digits(model: Model) -> int:
    """A feature far from 0, such as Unix time, cancels with the bias, and the first digits go."""
    w, means, steps = map(np.abs, _scaled(model))
    with np.errstate(over="ignore"):
        return ALL_DIGITS if (w @ means > MAX_CANCELLATION * (w @ steps)).any() else FEW_DIGITS


def weights(model: Model, w: Array, b: Array) -> str:
    """`w` and `b` are in the file's own units."""
    title, names = "Weights, in the file's own units", model.schema.names
    shown = np.arange(w.shape[1])
    if len(shown) > MAX_WEIGHTS_SHOWN:
        shown = strongest(model, MAX_WEIGHTS_SHOWN)[0]
        title += f": the {len(shown)} strongest of {w.shape[1]:,} (--json has all)"
    if len(b) > MAX_CLASSES_SHOWN:
        title += f", for the first {MAX_CLASSES_SHOWN} classes"
        w, b = w[:MAX_CLASSES_SHOWN], b[:MAX_CLASSES_SHOWN]
    lines = [*((names[j], w[:, j]) for j in shown.tolist()), ("(bias)", b)]
    digits = _digits(model)
    rows = [[name, *(spell_float(value, digits) for value in values)] for name, values in lines]
    headings = model.schema.classes[: len(b)] if len(b) > 1 else ["weight"]
    text = f"{title}\n" + table(["feature", *headings], rows, "<")
    if not np.isfinite(w).all():
        text += "\nA weight of inf is too large for a float, since its feature's values are tiny."
        text += "\nThe model holds it scaled, and predicts as reported."
    return text
