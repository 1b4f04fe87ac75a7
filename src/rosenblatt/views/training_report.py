"""The report of `rosenblatt train`: how good the model is, and then how it was made."""

from typing import Any

from rosenblatt.engine.kernel.settings import TOY_ROWS
from rosenblatt.language import tr, translatable, trn
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.views import report, weights
from rosenblatt.views.terminal import escape_control_characters

# For each set of rows that figures are measured on: its name in a heading, and in a sentence.
_ROWS = {
    "training": (translatable("training rows"), translatable("the training rows")),
    "test": (translatable("test rows"), translatable("the test rows")),
    "cross-validation": (
        translatable("cross-validation rows"),
        translatable("the cross-validation rows"),
    ),
}


def training_report(
    model: Model, trained: Evaluation, shown: Evaluation, *, goes_on: bool, can_fold: bool
) -> str:
    """`shown` is the evaluation that the model's figures are of.

    `goes_on` says that --from was given, and `can_fold` that --cv could be.
    """
    figures = model.figures
    quality, making = _quality(figures, trained, shown, can_fold), _making(model)
    lines = report.facts(quality | making).splitlines()
    rows, the_rows = map(tr, _ROWS[figures["measured_on"]])
    parts = [
        escape_control_characters(report.warning(model, figures, the_rows, goes_on=goes_on)),
        "\n".join(lines[: len(quality)]),
        report.by_class(shown, rows),
        "\n".join(lines[len(quality) :]),
        weights.as_text(model) if model.learner.hyperplanes() else "",
    ]
    return "\n\n".join(filter(None, parts))


def _quality(
    figures: dict[str, Any], trained: Evaluation, shown: Evaluation, can_fold: bool
) -> dict[str, str]:
    lines = {}
    if "test_accuracy" in figures:
        lines[tr("Test accuracy")] = report.accuracy(shown)
    if "cv_accuracy" in figures:
        lines[tr("Cross-validation")] = report.cross_validation(figures)
    lines[tr("Training accuracy")] = report.accuracy(trained)
    if "n_sampled" in figures:
        lines[tr("Training accuracy")] += tr(", estimated from {n:,} rows", n=figures["n_sampled"])
    lines[next(iter(lines))] += report.baseline(figures)
    if figures["measured_on"] == "training" and trained.n_rows > TOY_ROWS:
        lines[tr("On new rows")] = (
            tr("not measured: add --split 0.8 or --cv 5")
            if can_fold
            else tr("not measured: add --split 0.8")
        )
    return lines | report.other_measures(figures)


def _making(model: Model) -> dict[str, str]:
    lines = training_data(model) | {tr("Algorithm"): algorithm(model)}
    lines |= report.decisions(model) | report.tuning(model)
    lines[tr("Stopped")] = report.why_it_stopped(model)
    lines[tr("Converged")] = report.convergence(model)
    return lines | separability(model)


def training_data(model: Model) -> dict[str, str]:
    n_rows, n_train, n_filled = (model.figures[name] for name in ("n_rows", "n_train", "n_filled"))
    rows = f"{n_rows:,}"
    if n_test := n_rows - n_train:
        rows = tr("{n:,}: {n_train:,} to train on ({share:.0%}), {n_test:,} to test on").format(
            n=n_rows, n_train=n_train, share=n_train / n_rows, n_test=n_test
        )
    lines = {tr("Rows"): rows, tr("Classes"): report.classes(model.schema.classes)}
    if n_filled:
        filled = (
            tr("{values}, with the mean of the training rows or with no category")
            if model.schema.categories
            else tr("{values}, with the mean of the training rows")
        )
        values = trn("{n:,} missing value", "{n:,} missing values", n=n_filled)
        lines[tr("Filled")] = filled.format(values=values)
    return lines


def algorithm(model: Model) -> str:
    text = report.algorithm_name(model.learner.name)
    if not model.learner.settings.fit_intercept:
        text = tr("{algorithm}, with no bias", algorithm=text)
    if model.features.scaling and not model.origin["options"].get("no_scale"):
        text = tr("{algorithm}, on scaled features", algorithm=text)
    return text


def separability(model: Model) -> dict[str, str]:
    """What is proven about training rows that the model does not get all right."""
    finding, asked = model.outcome.finding, model.origin["options"].get("algorithm", "auto")
    if not finding or model.converged_ or (asked == "auto" and finding.verdict == "undecided"):
        return {}
    if finding.verdict != "separable" or finding.by_rounding or asked == "plain":
        from rosenblatt.views.verdict import one_line

        verdict = one_line(finding)
    elif (finding.mistake_bound or 0) > 1000 * model.figures["n_train"]:
        verdict = tr("separable: --algorithm plain will separate them (give it more --epochs)")
    else:
        verdict = tr("separable: --algorithm plain will separate them")
    if not model.learner.settings.fit_intercept:
        verdict = tr("for hyperplanes through the origin, {verdict}", verdict=verdict)
    return {tr("Training rows"): verdict}
