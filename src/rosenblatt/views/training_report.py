"""The report of `rosenblatt train`: how good the model is, and then how it was made."""

from typing import Any

from rosenblatt.engine.kernel.settings import TOY_ROWS
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import count
from rosenblatt.views import report, weights
from rosenblatt.views.terminal import escape_control_characters


def training_report(
    model: Model, trained: Evaluation, shown: Evaluation, *, goes_on: bool, can_fold: bool
) -> str:
    """`shown` is the evaluation that the model's figures are of.

    `goes_on` says that --from was given, and `can_fold` that --cv could be.
    """
    figures = model.figures
    quality, making = _quality(figures, trained, shown, can_fold), _making(model, trained)
    lines = report.facts(quality | making).splitlines()
    rows = f"{figures['measured_on']} rows"
    parts = [
        escape_control_characters(report.warning(model, figures, f"the {rows}", goes_on=goes_on)),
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
        lines["Test accuracy"] = report.accuracy(shown)
    if "cv_accuracy" in figures:
        lines["Cross-validation"] = report.cross_validation(figures)
    lines["Training accuracy"] = report.accuracy(trained)
    lines[next(iter(lines))] += report.baseline(figures)
    if figures["measured_on"] == "training" and trained.n_rows > TOY_ROWS:
        lines["On new rows"] = "not measured: add --split 0.8" + (" or --cv 5" if can_fold else "")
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
    lines |= report.decisions(model) | report.tuning(model)
    lines["Stopped"] = report.why_it_stopped(model)
    lines["Converged"] = report.convergence(model)
    if verdict := _separability(model, trained.n_rows):
        lines["Training rows"] = verdict
    return lines


def _separability(model: Model, n_rows: int) -> str:
    """What is proven about training rows that the model does not get all right."""
    finding, algorithm = model.outcome.finding, model.origin["options"].get("algorithm", "auto")
    if not finding or model.converged_ or (algorithm == "auto" and finding.verdict == "undecided"):
        return ""
    if finding.verdict == "separable" and not finding.by_rounding and algorithm != "plain":
        is_slow = (finding.mistake_bound or 0) > 1000 * n_rows
        more = " (give it more --epochs)" if is_slow else ""
        return f"separable: --algorithm plain will separate them{more}"
    from rosenblatt.views.verdict import one_line

    return one_line(finding)
