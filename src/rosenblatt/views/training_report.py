"""The report of `rosenblatt train`: how good the model is, and then how it was made."""

from typing import Any

from rosenblatt.engine.kernel.settings import TOY_ROWS
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import count
from rosenblatt.views import report, weights
from rosenblatt.views.terminal import escape_control_characters


def training_report(model: Model, trained: Evaluation, shown: Evaluation) -> str:
    """`shown` is the evaluation that the model's figures are of."""
    figures = model.figures
    quality, making = _quality(figures, trained, shown), _making(model, trained)
    lines = report.facts(quality | making).splitlines()
    rows = f"{figures['measured_on']} rows"
    parts = [
        escape_control_characters(report.warning(model, figures, rows)),
        "\n".join(lines[: len(quality)]),
        report.by_class(shown, rows),
        "\n".join(lines[len(quality) :]),
        weights.as_text(model) if model.learner.hyperplanes() else "",
    ]
    return "\n\n".join(filter(None, parts))


def _quality(figures: dict[str, Any], trained: Evaluation, shown: Evaluation) -> dict[str, str]:
    lines = {}
    if "test_accuracy" in figures:
        lines["Test accuracy"] = report.accuracy(shown)
    if "cv_accuracy" in figures:
        lines["Cross-validation"] = report.cross_validation(figures)
    lines["Training accuracy"] = report.accuracy(trained)
    lines[next(iter(lines))] += report.baseline(figures)
    if figures["measured_on"] == "training" and trained.n_rows > TOY_ROWS:
        lines["On new rows"] = "not measured: add --split 0.8 or --cv 5"
    return lines | report.other_measures(figures)


def _making(model: Model, trained: Evaluation) -> dict[str, str]:
    figures, options = model.figures, model.origin["options"]
    lines = {"Rows": f"{figures['n_rows']:,}", "Classes": report.classes(model.schema.classes)}
    if n_tested := figures["n_rows"] - trained.n_rows:
        share = trained.n_rows / figures["n_rows"]
        lines["Rows"] += f": {trained.n_rows:,} to train on ({share:.0%}), {n_tested:,} to test on"
    if n_filled := figures["n_filled"]:
        lines["Filled"] = f"{count(n_filled, 'missing value')}, with the mean of the training rows"
        lines["Filled"] += " or with no category" * bool(model.schema.categories)
    is_scaled = model.features.scaling and not options.get("no_scale")
    lines["Algorithm"] = model.learner.name + (", on scaled features" if is_scaled else "")
    lines |= report.decisions(model) | report.tuning(figures)
    lines["Stopped"] = report.why_it_stopped(model)
    outcome, n_wrong = model.outcome, trained.n_rows - trained.n_right
    lines["Converged"] = "yes, every training row is right"
    if not outcome.converged and "algorithm" not in options and trained.n_rows > TOY_ROWS:
        lines["Converged"] = "not needed: this rule aims at new rows, not at every training row"
    elif not outcome.converged:
        lines["Converged"] = f"no, with {count(n_wrong, 'training row')} wrong" if n_wrong else "no"
    finding, is_auto = outcome.finding, "algorithm" not in options
    if finding and not outcome.converged and not (is_auto and finding.verdict == "undecided"):
        from rosenblatt.views.verdict import one_line

        lines["Training rows"] = one_line(finding)
        is_plain = options.get("algorithm") == "plain"
        if finding.verdict == "separable" and not finding.by_rounding and not is_plain:
            more = " (give it more --epochs)" * (
                (finding.mistake_bound or 0) > 1000 * trained.n_rows
            )
            lines["Training rows"] = f"separable: --algorithm plain will separate them{more}"
    return lines
