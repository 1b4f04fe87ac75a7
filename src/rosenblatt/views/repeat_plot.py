"""The picture of `train --repeat`: histograms of the updates and of the error."""

import os
from typing import Any

from matplotlib.axes import Axes

from rosenblatt.language import tr
from rosenblatt.model.model import Model
from rosenblatt.views import figure as style
from rosenblatt.views.repeat_report import MEASURES, histogram_measures, rule, spelled


def plot_runs(path: str | os.PathLike[str], model: Model) -> None:
    runs = model.figures["repeat"]
    with style.picture(path, (11, 4.8)) as figure:
        for ax, measure in zip(figure.subplots(1, 2), histogram_measures(runs), strict=True):
            _draw_histogram(ax, measure, runs[measure])
        title = tr("{rule}: {converged:,} of {n:,} runs converged")
        figure.suptitle(
            title.format(rule=rule(model), converged=runs["n_converged"], n=runs["n_runs"])
        )


def _draw_histogram(ax: Axes, measure: str, spread: dict[str, Any]) -> None:
    bins = spread["histogram"]
    centres = [(found["min"] + found["max"]) / 2 for found in bins]
    if len(bins) > 1:
        width = centres[1] - centres[0]
    else:  # All runs agree.
        width = 1 if measure == "n_updates" else 0.01
        ax.set(xlim=(centres[0] - 5 * width, centres[0] + 5 * width), xticks=centres)
    heights = [found["n_runs"] for found in bins]
    ax.bar(centres, heights, width, color=style.COLOURS[4], edgecolor="white")
    ax.axvline(spread["mean"], color=style.INK, linestyle="--", linewidth=1.2)
    mean, deviation = (spelled(measure, spread[name]) for name in ("mean", "std"))
    title = tr("Mean {mean} (dashed), deviation {deviation}", mean=mean, deviation=deviation)
    ax.set(title=title, xlabel=tr(MEASURES[measure]), ylabel=tr("runs"))
    style.whole_ticks(ax.yaxis)
    if measure == "n_updates" and len(bins) > 1:
        style.whole_ticks(ax.xaxis)
