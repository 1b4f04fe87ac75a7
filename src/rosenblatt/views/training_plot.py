"""Pictures of a trained model: decision regions, learning curves and the confusion matrix."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from rosenblatt.layouts import as_dense, is_sparse
from rosenblatt.views import figure as style
from rosenblatt.views.figure import COLOURS, INK, plain_text, shorten

_GRID = 500  # cells along each side
_MAX_NAMED_CLASSES = 30
_MAX_COUNTED_CLASSES = 15

History = Sequence[Mapping[str, Any]]


def plot_training(
    path: str | os.PathLike[str],
    X: Any,
    codes: Any,
    names: Sequence[str],
    classes: Sequence[object],
    predict_codes: Callable[[Any], Any],
    history: History,
    confusion: Any,
) -> None:
    """Draw the confusion matrix beside decision regions (1 or 2 features) or learning curves."""
    with style.picture(path, (12, 5)) as figure:
        halves = figure.add_gridspec(1, 2, width_ratios=(7, 5))
        left, right = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
        if X.shape[1] <= 2:
            draw_regions(left.subplots(), X, codes, names, classes, predict_codes)
        else:
            top, bottom = left.subplots(2, sharex=True)
            draw_curve(top, history, "mistakes")
            draw_curve(bottom, history, "loss")
            top.set(xlabel="", title="Learning curves")
        draw_confusion(right.subplots(), confusion, classes[: len(confusion)])


def draw_regions(
    ax: Axes,
    X: Any,
    codes: Any,
    names: Sequence[str],
    classes: Sequence[object],
    predict_codes: Callable[[Any], Any],
) -> None:
    """Colour the plane by the predicted class, and draw the rows, or a sample, on top."""
    n_rows, width = X.shape
    rows = style.sample(n_rows)
    shown = as_dense(X[rows])
    complete = np.isfinite(shown).all(axis=1)
    shown, rows = shown[complete], rows[complete]
    part = f" ({len(rows):,} of {n_rows:,} rows shown)" if len(rows) < n_rows else ""
    ax.set_title("Decision regions" + part, **plain_text())
    if not len(rows):
        return
    style.draw_points(ax, shown, np.asarray(codes)[rows], names)

    box = (*ax.get_xlim(), *ax.get_ylim())
    centres = (np.arange(_GRID) + 0.5) / _GRID
    across = box[0] + centres * (box[1] - box[0])
    up = box[2] + centres * (box[3] - box[2]) if width == 2 else [0.0]
    grid = np.column_stack([side.ravel() for side in np.meshgrid(across, up)][:width])
    predicted = np.asarray(predict_codes(type(X)(grid) if is_sparse(X) else grid))
    tints = 0.8 + 0.2 * np.array([to_rgb(colour) for colour in COLOURS])
    image = tints[predicted.reshape(len(up), _GRID) % len(tints)]
    ax.imshow(image, extent=box, origin="lower", aspect="auto", interpolation="bilinear", zorder=0)
    if len(classes) <= _MAX_COUNTED_CLASSES:
        handles = style.class_handles(len(classes))
        style.add_legend(ax, handles, classes, frameon=True, framealpha=0.9, edgecolor="none")


def draw_curve(ax: Axes, history: History, measure: str) -> None:
    """Draw the "mistakes" or the "loss" of each pass."""
    values = [record[measure] for record in history]
    marker = "o" if len(values) <= 40 else ""
    colour = COLOURS[1] if measure == "mistakes" else COLOURS[5]
    passes = range(1, len(values) + 1)
    ax.plot(passes, values, color=colour, marker=marker, markersize=4, clip_on=False)
    ax.set(xlabel="pass", ylabel=measure)
    ax.set_ylim(bottom=0)
    style.whole_ticks(ax.xaxis, *[ax.yaxis] * (measure == "mistakes"))


def draw_confusion(ax: Axes, confusion: Any, classes: Sequence[object]) -> None:
    """Draw the matrix with a row for each true class. A cell's shade is its share of the row."""
    counts, k = np.asarray(confusion), len(classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1.15)
    ax.set(title="Confusion matrix", xlabel="predicted", ylabel="true", xticks=[], yticks=[])
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    if k <= _MAX_NAMED_CLASSES:
        labels = [shorten(name, 18) for name in classes]
        crowded = max(map(len, labels)) * k > 36
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(range(k), labels, **(slant if crowded else {}), **plain_text())
        ax.set_yticks(range(k), labels, **plain_text())
    if k <= _MAX_COUNTED_CLASSES:
        size = min(15, 380 / (k * max(3, len(f"{counts.max():,}"))))
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.6 else INK if count else "#aaaaaa"
            ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=size)
