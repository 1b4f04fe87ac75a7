"""The reports of `train` and `evaluate`."""

from typing import Any

from rosenblatt.engine.kernel.settings import TOY_ROWS
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import brief, count, listing
from rosenblatt.training.outcome import CLEAN_PASS, MAX_ITER, MAX_UPDATES, NOT_SEPARABLE, STALL
from rosenblatt.views.terminal import escape_control_characters, table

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
        MAX_ITER: "made the planned passes (--epochs)",
        MAX_UPDATES: "reached the cap on updates (--max-updates)",
    }[outcome.stop_reason]
    work = count(model.learner.n_updates, "update"), count(len(outcome.history), "pass")
    in_passes = f" in {work[1]}" if model.learner.settings.order == "cyclic" else ""
    return f"{reason}, after {work[0]}{in_passes}"


def convergence(model: Model) -> str:
    figures = model.figures
    if model.converged_:
        return "yes, every training row is right"
    n_rows = figures.get("n_train", 0)
    if "algorithm" not in model.origin.get("options", {}) and n_rows > TOY_ROWS:
        return "not needed: this rule aims at new rows, not at every training row"
    n_wrong = round(n_rows * (1 - figures.get("train_accuracy", 1)))
    return f"no, with {count(n_wrong, 'training row')} wrong" if n_wrong else "no"


def warning(model: Model, figures: dict[str, Any], rows: str, *, goes_on: bool = False) -> str:
    """What makes the model useless for all its accuracy, with the option that helps.

    `goes_on` says that it was just trained with --from.
    """
    known = figures["per_class"][: len(model.classes_)]
    if never := [c["class"] for c in known if c["n_rows"] and c["precision"] is None]:
        fault = f"never predicts {listing(never)} on {rows}"
    elif _is_poor(model, figures):
        fault = f"does no better on {rows} than always answering {figures['baseline_class']}"
    else:
        return ""
    remedy = _remedy(model, [c["n_rows"] for c in known], goes_on)
    return f"Warning: the model {fault}. Train {remedy}."


def _is_poor(model: Model, figures: dict[str, Any]) -> bool:
    if figures["baseline_accuracy"] == 1:  # Rows of one class cannot tell.
        return False
    present = [c for c in figures["per_class"] if c["n_rows"]]
    if {"class_weight", "threshold"} & model.origin.get("options", {}).keys():
        # These options give up accuracy on purpose.
        return bool(figures["balanced_accuracy"] <= 1 / len(present))
    n_right = sum(c["n_rows"] * c["recall"] for c in present)
    accuracy = n_right / sum(c["n_rows"] for c in present)
    return bool(accuracy <= figures["baseline_accuracy"] + 1e-12)


def _remedy(model: Model, class_sizes: list[int], goes_on: bool) -> str:
    """The words after "Train". They name only options that go with those already given."""
    options, sizes = model.origin.get("options", {}), [n for n in class_sizes if n]
    is_uneven = max(sizes, default=0) > 2 * min(sizes, default=0)
    if "threshold" in options:
        even = _even_threshold(*sizes) if len(sizes) == 2 else options["threshold"]
        if even != options["threshold"]:
            return f"with --threshold {even}"
    elif is_uneven and "class_weight" not in options:
        other = f" or --threshold {_even_threshold(*sizes)}" if len(class_sizes) == 2 else ""
        return f"with --class-weight balanced{other}"
    if goes_on:
        return "afresh, on the earlier rows and these together"
    if "no_scale" in options:
        return "without --no-scale"
    # --tune refuses the first of these, and tries no kernel with the last two.
    names = ("epochs", "max_updates", "order", "eta", "init", "margin", "stream", "workers")
    kernel = [name for name in ("kernel", "gamma", "degree", "coef0", "device") if name in options]
    in_the_way = kernel or ["algorithm"] * ("algorithm" in options)
    in_the_way += [name for name in names if name in options]
    without = " and ".join(f"--{name.replace('_', '-')}" for name in in_the_way)
    if "tune" in options:
        return f"without {without}" if without else "with other features"
    return f"with --tune in place of {without}" if without else "with --tune"


def _even_threshold(n_negative: int, n_positive: int) -> float:
    """The share of positive rows, rounded. From there, both classes are found about as often."""
    rarer = float(f"{min(n_negative, n_positive) / (n_negative + n_positive):.1g}")
    return rarer if n_positive <= n_negative else round(1 - rarer, 12)


def baseline(figures: dict[str, Any]) -> str:
    share = percentage(figures["baseline_accuracy"])
    return f"; always answering {brief(figures['baseline_class'])} gives {share}"


def cross_validation(figures: dict[str, Any]) -> str:
    spread = f"{percentage(figures['cv_accuracy'])} ± {100 * figures['cv_std']:.1f}"
    return f"{spread} in {len(figures['cv_accuracies'])} folds"


def other_measures(figures: dict[str, Any]) -> dict[str, str]:
    measures = {"AUC": figures.get("auc"), "Log loss": figures.get("log_loss")}
    return {name: f"{value:.3f}" for name, value in measures.items() if value is not None}


def decisions(model: Model) -> dict[str, str]:
    """How uneven classes are dealt with, if they are."""
    options, parts = model.origin.get("options", {}), []
    if model.class_weight is not None:
        parts.append(
            "classes count alike"
            if "class_weight" in options
            else "the rare class is weighted up in training"
        )
    if model.threshold is not None and model.calibration:
        positive = brief(model.schema.classes[1])
        parts.append(f"{positive} is predicted from a probability of {model.threshold:g}")
    return {"Uneven classes": "; ".join(parts)} if parts else {}


def tuning(model: Model) -> dict[str, str]:
    figures = model.figures
    if not (chosen := figures.get("chosen")):
        return {}
    kinds = []
    for noun, is_kernel in (("linear margin", False), ("RBF kernel", True)):
        found = [c["accuracy"] for c in figures["tried"] if ("gamma" in c) == is_kernel]
        kinds += [f"{count(len(found), noun)} (best {percentage(found[0])})"] if found else []
    measure = "accuracy" if model.class_weight is None else "balanced accuracy"
    judged = f"{measure} in 3 folds of {count(figures['n_tuning_rows'], 'row')}"
    rule = f"--kernel rbf --gamma {chosen['gamma']:g}" if "gamma" in chosen else "linear,"
    lines = {"Tried": " and ".join(kinds), "Judged by": judged}
    if len(kinds) == 1:
        lines["Tried"] += "; no kernel suits data that is large, streamed or constant"
    return lines | {"Chose": f"{rule} --margin {chosen['margin']:.3g} --epochs {chosen['epochs']}"}


def has_room_for_matrix(evaluation: Evaluation) -> bool:
    return sum(len(name) + 6 for name in evaluation.classes) <= 50


def by_class(evaluation: Evaluation, rows: str = "rows", max_classes: int = 12) -> str:
    """Each class's figures. With few classes, the confusion matrix stands beside them."""
    every, names = evaluation.by_class(), evaluation.classes
    shown = every
    if len(every) > max_classes:
        shown = sorted(every, key=lambda c: (c["recall"] is None, c["recall"]))[: max_classes // 2]
    lines = [
        [
            c["class"],
            f"{c['n_rows']:,}",
            *("-" if c[f] is None else f"{c[f]:.3f}" for f in ("precision", "recall", "f1")),
        ]
        for c in shown
    ]
    headings = ["class", rows, "precision", "recall", "F1"]
    if has_room_for_matrix(evaluation):
        headings += [f"as {name}" for name in names]
        for line, counts in zip(lines, evaluation.confusion().tolist(), strict=True):
            line += [f"{n:,}" for n in counts]
        return table(headings, lines, "<")
    text = table(headings, lines, "<")
    if shown is not every:
        text += f"\nThese have the lowest recall of {len(every):,} classes; --json has all."
    errors = [
        f"{brief(true)} as {brief(said)} ({n:,})"
        for true, said, n in evaluation.commonest_errors(4)
    ]
    return (
        f"{text}\nCommonest errors: {escape_control_characters(', '.join(errors))}"
        if errors
        else text
    )


def confusion(evaluation: Evaluation) -> str:
    """The whole matrix, or its largest errors."""
    names = evaluation.classes
    if len(names) <= MAX_CLASSES_SHOWN:
        rows = [[n, *row] for n, row in zip(names, evaluation.confusion().tolist(), strict=True)]
        return "Confusion matrix\n" + table(["true \\ predicted", *names], rows, "<")
    rows = list(map(list, evaluation.commonest_errors(MAX_CLASSES_SHOWN)))
    return "The commonest errors\n" + table(["true", "predicted", "rows"], rows, "<<")
