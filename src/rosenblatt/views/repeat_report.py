"""The report of `train --repeat`: what was run, the spread of the results, and histograms."""

from typing import Any

from rosenblatt.language import tr, translatable, trc
from rosenblatt.model.model import Model
from rosenblatt.views import report
from rosenblatt.views.terminal import table
from rosenblatt.views.training_report import algorithm, separability, training_data

MEASURES = {
    "n_updates": translatable("number of updates"),
    "train_error": translatable("training error"),
    "test_error": translatable("test error"),
}
BAR_WIDTH = 40


def repeat_report(model: Model) -> str:
    runs = model.figures["repeat"]
    rows = [
        [
            tr(title),
            *(spelled(name, runs[name][f]) for f in ("mean", "std", "min", "median", "max")),
        ]
        for name, title in MEASURES.items()
        if name in runs
    ]
    headings = [
        "",
        trc("of runs", "mean"),
        trc("of runs", "deviation"),
        trc("of runs", "least"),
        trc("of runs", "median"),
        trc("of runs", "greatest"),
    ]
    varied = [name for name in histogram_measures(runs) if runs[name]["std"]]
    histograms = [_histogram(name, runs[name]["histogram"]) for name in varied]
    return "\n\n".join([report.facts(_facts(model)), table(headings, rows, "<"), *histograms])


def histogram_measures(runs: dict[str, Any]) -> list[str]:
    return ["n_updates", "test_error" if "test_error" in runs else "train_error"]


def spelled(measure: str, value: float) -> str:
    if measure != "n_updates":
        return f"{value:.4f}"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}"


def rule(model: Model) -> str:
    """Which rule ran, and on what."""
    if model.origin["options"].get("no_scale"):
        return tr("{algorithm}, on the raw numbers", algorithm=algorithm(model))
    return algorithm(model)


def _facts(model: Model) -> dict[str, str]:
    runs = model.figures["repeat"]
    lines = {tr("Algorithm"): rule(model), tr("Order"): _order(model)}
    lines[tr("Converged")] = tr(
        "{converged:,} of {n:,} runs", converged=runs["n_converged"], n=runs["n_runs"]
    )
    if runs["n_converged"] < runs["n_runs"]:
        lines[tr("First run stopped")] = report.why_it_stopped(model)
    return lines | training_data(model) | separability(model)


def _order(model: Model) -> str:
    order = model.learner.settings.order
    if order == "random":
        return tr("each update corrects a mistake that is drawn at random")
    if order == "first":
        return tr("one random order for each run; each update corrects its first mistake")
    if model.learner.settings.shuffle:
        return tr("cyclic, in a new random order for each pass")
    return tr("cyclic, in one random order for each run")


def _histogram(measure: str, bins: list[dict[str, Any]]) -> str:
    tallest, rows = max(found["n_runs"] for found in bins), []
    for found in bins:
        ends = dict.fromkeys(spelled(measure, found[end]) for end in ("min", "max"))
        bar = "#" * -(-found["n_runs"] * BAR_WIDTH // tallest)  # Even one run gets a mark.
        rows.append([" - ".join(ends), f"{found['n_runs']:,}", bar])
    lines = table([tr(MEASURES[measure]), tr("runs"), ""], rows, ">><").splitlines()
    lines[1] = lines[1].removesuffix("-" * BAR_WIDTH).rstrip()  # The bars need no rule above them.
    return "\n".join(lines)
