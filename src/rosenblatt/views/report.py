"""The reports of `train` and `evaluate`."""

from collections.abc import Iterable
from typing import Any

from wcwidth import ljust, width

from rosenblatt.engine.kernel.settings import TOY_ROWS
from rosenblatt.language import tr, translatable, trc, trn
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import brief, listing
from rosenblatt.training.outcome import (
    CLEAN_PASS,
    MAX_ITER,
    MAX_UPDATES,
    NOT_SEPARABLE,
    STALL,
    Outcome,
)
from rosenblatt.views.terminal import escape_control_characters, table

MAX_CLASSES_SHOWN = 20
STOP_REASONS = {
    CLEAN_PASS: translatable("a pass made no mistake"),
    STALL: translatable("the mistakes stopped falling"),
    NOT_SEPARABLE: translatable("no number of passes would converge"),
    MAX_ITER: translatable("made the planned passes (--epochs)"),
    MAX_UPDATES: translatable("reached the cap on updates (--max-updates)"),
}


def percentage(share: float) -> str:
    """100.0% is kept for no errors at all."""
    return f"{share if share == 1 else min(share, 0.999):.1%}"


def accuracy(evaluation: Evaluation) -> str:
    return tr(
        "{share} ({right:,} of {total:,})",
        share=percentage(evaluation.accuracy),
        right=evaluation.n_right,
        total=evaluation.n_rows,
    )


def facts(lines: dict[str, str]) -> str:
    titles = [tr("{title}: ", title=title) for title in lines]
    widest = max(map(width, titles))
    return "\n".join(
        ljust(title, widest) + escape_control_characters(text)
        for title, text in zip(titles, lines.values(), strict=True)
    )


def algorithm_name(name: str) -> str:
    names = {
        "plain": trc("algorithm", "plain"),
        "averaged": trc("algorithm", "averaged"),
        "pocket": trc("algorithm", "pocket"),
        "voted": trc("algorithm", "voted"),
        "kernel": trc("algorithm", "kernel"),
    }
    return names.get(name, name)


def classes(names: list[str]) -> str:
    if len(names) == 2:
        return tr(
            "{negative} (negative), {positive} (positive)", negative=names[0], positive=names[1]
        )
    shown, more = enumeration(names[:MAX_CLASSES_SHOWN]), len(names) - MAX_CLASSES_SHOWN
    return tr("{shown} and {n:,} more", shown=shown, n=more) if more > 0 else shown


def enumeration(items: Iterable[str]) -> str:
    """Join items in full, where `listing` would shorten them."""
    return trc("list", ", ").join(items)


def why_it_stopped(model: Model) -> str:
    return stop(model.outcome, model.learner.n_updates, model.learner.settings.order == "cyclic")


def stop(outcome: Outcome, n_updates: int, has_passes: bool = True) -> str:
    """Say why training ended, and after how much work."""
    known = STOP_REASONS.get(outcome.stop_reason)  # A later release may have more.
    reason = tr(known) if known else outcome.stop_reason
    updates = trn("{n:,} update", "{n:,} updates", n=n_updates)
    if not has_passes:
        return tr("{reason}, after {updates}", reason=reason, updates=updates)
    return trn(
        "{reason}, after {updates} in {n:,} pass",
        "{reason}, after {updates} in {n:,} passes",
        n=len(outcome.history),
        reason=reason,
        updates=updates,
    )


def convergence(model: Model) -> str:
    figures = model.figures
    if model.converged_:
        return tr("yes, every training row is right")
    n_rows = figures.get("n_train", 0)
    if "algorithm" not in model.origin.get("options", {}) and n_rows > TOY_ROWS:
        return tr("not needed: this rule aims at new rows, not at every training row")
    n_wrong = round(n_rows * (1 - figures.get("train_accuracy", 1)))
    if not n_wrong or "n_sampled" in figures:
        return trc("converged", "no")
    return trn("no, with {n:,} training row wrong", "no, with {n:,} training rows wrong", n=n_wrong)


def warning(model: Model, figures: dict[str, Any], rows: str, *, goes_on: bool = False) -> str:
    """What makes the model useless for all its accuracy, with the option that helps.

    `rows` names the rows, and is already translated. `goes_on` says that the model was just trained
    with --from.
    """
    known = figures["per_class"][: len(model.classes_)]
    if never := [c["class"] for c in known if c["n_rows"] and c["precision"] is None]:
        remedy = _remedy(model, known, goes_on)
        return tr(
            "Warning: the model never predicts {classes} on {rows}. {remedy}",
            classes=listing(never),
            rows=rows,
            remedy=remedy,
        )
    if _is_poor(model, figures):
        remedy = _remedy(model, known, goes_on)
        return tr(
            "Warning: the model does no better on {rows} than always answering {label}. {remedy}",
            rows=rows,
            label=figures["baseline_class"],
            remedy=remedy,
        )
    return ""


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


def _remedy(model: Model, per_class: list[dict[str, Any]], goes_on: bool) -> str:
    """The advice names only options that go with those already given."""
    options, sizes = (
        model.origin.get("options", {}),
        [c["n_rows"] for c in per_class if c["n_rows"]],
    )
    is_uneven = max(sizes, default=0) > 2 * min(sizes, default=0)
    if "threshold" in options:
        even = _even_threshold(*sizes) if len(sizes) == 2 else options["threshold"]
        if even != options["threshold"]:
            return tr("Train with --threshold {threshold}.", threshold=even)
    elif is_uneven and "class_weight" not in options:
        if len(per_class) != 2 or "no_bias" in options:
            return tr("Train with --class-weight balanced.")
        return tr(
            "Train with --class-weight balanced or --threshold {threshold}.",
            threshold=_even_threshold(*sizes),
        )
    if goes_on:
        return tr("Train afresh, on the earlier rows and these together.")
    if "no_scale" in options:
        return tr("Train without {options}.", options="--no-scale")
    if "no_bias" in options:
        return tr("Train without {options}.", options="--no-bias")
    names = [
        "epochs",
        "max_updates",
        "order",
        "eta",
        "init",
        "margin",
        "shuffle",
    ]  # not with --tune
    names += ["stream", "workers"]  # With these, --tune tries no kernel.
    kernel = [name for name in ("kernel", "gamma", "degree", "coef0", "device") if name in options]
    in_the_way = kernel or ["algorithm"] * ("algorithm" in options)
    in_the_way += [name for name in names if name in options]
    without = trc("between options", " and ").join(
        "--" + name.replace("_", "-") for name in in_the_way
    )
    if not without:
        return tr("Train with other features.") if "tune" in options else tr("Train with --tune.")
    if "tune" in options:
        return tr("Train without {options}.", options=without)
    return tr("Train with --tune in place of {options}.", options=without)


def _even_threshold(n_negative: int, n_positive: int) -> float:
    """The share of positive rows, rounded. From there, both classes are found about as often."""
    rarer = float(f"{min(n_negative, n_positive) / (n_negative + n_positive):.1g}")
    return rarer if n_positive <= n_negative else round(1 - rarer, 12)


def baseline(figures: dict[str, Any]) -> str:
    share = percentage(figures["baseline_accuracy"])
    return tr(
        "; always answering {label} gives {share}",
        label=brief(figures["baseline_class"]),
        share=share,
    )


def cross_validation(figures: dict[str, Any]) -> str:
    spread = f"{percentage(figures['cv_accuracy'])} ± {100 * figures['cv_std']:.1f}"
    return tr("{accuracy} in {n} folds", accuracy=spread, n=len(figures["cv_accuracies"]))


def other_measures(figures: dict[str, Any]) -> dict[str, str]:
    measures = {"AUC": figures.get("auc"), tr("Log loss"): figures.get("log_loss")}
    return {name: f"{value:.3f}" for name, value in measures.items() if value is not None}


def decisions(model: Model) -> dict[str, str]:
    """How uneven classes are dealt with, if they are."""
    options, parts = model.origin.get("options", {}), []
    if model.class_weight is not None:
        parts.append(
            tr("classes count alike")
            if "class_weight" in options
            else tr("the rare class is weighted up in training")
        )
    if model.threshold is not None and model.calibration:
        positive = brief(model.schema.classes[1])
        parts.append(
            tr(
                "{label} is predicted from a probability of {threshold:g}",
                label=positive,
                threshold=model.threshold,
            )
        )
    return {tr("Uneven classes"): tr("; ").join(parts)} if parts else {}


def tuning(model: Model) -> dict[str, str]:
    figures = model.figures
    if not (chosen := figures.get("chosen")):
        return {}
    kinds = []
    if found := [c["accuracy"] for c in figures["tried"] if "gamma" not in c]:
        kinds.append(
            trn(
                "{n:,} linear margin (best {best})",
                "{n:,} linear margins (best {best})",
                n=len(found),
                best=percentage(found[0]),
            )
        )
    if found := [c["accuracy"] for c in figures["tried"] if "gamma" in c]:
        kinds.append(
            trn(
                "{n:,} RBF kernel (best {best})",
                "{n:,} RBF kernels (best {best})",
                n=len(found),
                best=percentage(found[0]),
            )
        )
    tried, n_rows = trc("between kinds of model", " and ").join(kinds), figures["n_tuning_rows"]
    if len(kinds) == 1 and model.learner.settings.fit_intercept:
        tried = tr("{tried}; no kernel suits data that is large, streamed or constant", tried=tried)
    if model.class_weight is None:
        judged = tr("accuracy in 3 folds of {n:,} rows", n=n_rows)
    else:
        judged = tr("balanced accuracy in 3 folds of {n:,} rows", n=n_rows)
    options = f"--margin {chosen['margin']:.3g} --epochs {chosen['epochs']}"
    if "gamma" in chosen:
        rule = f"--kernel rbf --gamma {chosen['gamma']:g} {options}"
    else:
        rule = tr("linear, {options}", options=options)
    return {tr("Tried"): tried, tr("Judged by"): judged, tr("Chose"): rule}


def has_room_for_matrix(evaluation: Evaluation) -> bool:
    return sum(len(name) + 6 for name in evaluation.classes) <= 50


def score_headings() -> list[str]:
    return [trc("heading", "precision"), trc("heading", "recall"), "F1"]


def by_class(evaluation: Evaluation, rows: str = "", max_classes: int = 12) -> str:
    """Each class's figures. With few classes, the confusion matrix stands beside them.

    `rows` is the heading of the classes' sizes, already translated.
    """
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
    headings = [trc("heading", "class"), rows or trc("heading", "rows"), *score_headings()]
    if has_room_for_matrix(evaluation):
        headings += [tr("as {label}", label=name) for name in names]
        for line, counts in zip(lines, evaluation.confusion().tolist(), strict=True):
            line += [f"{n:,}" for n in counts]
        return table(headings, lines, "<")
    text = table(headings, lines, "<")
    if shown is not every:
        text += "\n" + tr(
            "These have the lowest recall of {n:,} classes; --json has all.", n=len(every)
        )
    errors = [
        tr("{true} as {predicted} ({n:,})", true=brief(true), predicted=brief(said), n=n)
        for true, said, n in evaluation.commonest_errors(4)
    ]
    if errors:
        listed = escape_control_characters(tr(", ").join(errors))
        text += "\n" + tr("Commonest errors: {errors}", errors=listed)
    return text


def confusion(evaluation: Evaluation) -> str:
    """The whole matrix, or its largest errors."""
    names = evaluation.classes
    if len(names) <= MAX_CLASSES_SHOWN:
        rows = [[n, *row] for n, row in zip(names, evaluation.confusion().tolist(), strict=True)]
        return tr("Confusion matrix") + "\n" + table([tr("true \\ predicted"), *names], rows, "<")
    rows = list(map(list, evaluation.commonest_errors(MAX_CLASSES_SHOWN)))
    headings = [trc("heading", "true"), trc("heading", "predicted"), trc("heading", "rows")]
    return tr("The commonest errors") + "\n" + table(headings, rows, "<<")
