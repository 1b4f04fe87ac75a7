"""Pictures of a trained model: decision regions, learning curves and the confusion matrix."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from wcwidth import wcswidth

from rosenblatt.language import tr, translatable, trc
from rosenblatt.layouts import as_dense, is_sparse
from rosenblatt.model.evaluation import MAX_CLASSES_IN_MATRIX, Evaluation
from rosenblatt.model.model import Model
from rosenblatt.model.ranking import Ranking
from rosenblatt.views import figure as style
from rosenblatt.views.figure import COLOURS, INK, plain_text, shorten
from rosenblatt.views.weights import as_pictures

_RARE_SHARE = 0.2
_GRID = 500  # cells along each side
_MAX_NAMED_CLASSES = 30
_MAX_COUNTED_CLASSES = 15
_ROWS = {
    "training": translatable("{n:,} training rows"),
    "test": translatable("{n:,} test rows"),
    "cross-validation": translatable("{n:,} cross-validation rows"),
}

History = Sequence[Mapping[str, Any]]


class Rows(NamedTuple):
    """Which rows a panel shows. It is put into words in the picture's own language."""

    kind: str  # a key of _ROWS
    n_shown: int
    n_rows: int

    def __str__(self) -> str:
        rows = tr(_ROWS[self.kind], n=max(self.n_rows, self.n_shown))
        is_sample = self.n_shown < self.n_rows
        return tr("{shown:,} of {rows}", shown=self.n_shown, rows=rows) if is_sample else rows


def plot_training(
    path: str | os.PathLike[str], model: Model, points: tuple[Any, Any, int] | None,
    axis: tuple[str, Sequence[float]], errors: Mapping[Rows, Sequence[float]], shown_rows: str,
    shown: Evaluation,
) -> None:  # fmt: skip
    """Draw the result of `train`. Each panel's title names its rows.

    `points` are training rows of one or two features, their classes, and how many there are in all.
    `errors` has a curve for each set of rows, along `axis`. `shown` is of the `shown_rows`.
    """
    pictures, rows = as_pictures(model), Rows(shown_rows, shown.n_rows, shown.n_rows)
    has_ranking = shown.ranking is not None and shown.ranking.rates() is not None
    n_panels = 2 + has_ranking + (points is not None or pictures is not None)
    n_down, n_across = (2, 2) if n_panels == 4 else (1, n_panels)
    with style.picture(path, (5.5 * n_across, 4.6 * n_down)) as figure:
        panels = iter(figure.subplots(n_down, n_across).flat)
        if points is not None:
            X, codes, n_rows = points

            def predict_codes(grid: Any) -> Any:
                return model.predict_codes(model.features.scale(grid))

            draw_regions(
                ax := next(panels),
                X,
                codes,
                model.schema.names,
                model.schema.classes,
                predict_codes,
            )
            drawn = Rows("training", min(len(codes), style.MAX_POINTS), n_rows)
            ax.set_title(tr("Decision regions, with {rows}", rows=drawn))
        elif pictures is not None:
            _draw_weights(next(panels), pictures[:20], model.schema.classes[-len(pictures) :])
        _draw_errors(ax := next(panels), *axis, errors)
        ax.set_title(
            tr("Error as training goes, before the threshold")
            if model.threshold
            else tr("Error as training goes")
        )
        n_classes = min(len(shown.classes), MAX_CLASSES_IN_MATRIX)
        draw_confusion(
            ax := next(panels), shown.confusion(np.arange(n_classes)), shown.classes[:n_classes]
        )
        ax.set_title(tr("Confusion matrix of {rows}", rows=rows))
        if shown.ranking and has_ranking:
            _draw_ranking(next(panels), shown.ranking, shown.classes, rows)


def _draw_errors(
    ax: Axes, unit: str, places: Sequence[float], errors: Mapping[Rows, Sequence[float]]
) -> None:
    for (rows, shares), colour, line in zip(
        errors.items(), COLOURS[1::4], ("-", "--"), strict=False
    ):
        marker = "o" if len(places) <= 25 else ""
        ax.plot(
            places,
            100 * np.array(shares),
            line,
            color=colour,
            marker=marker,
            markersize=4,
            label=str(rows),
            clip_on=False,
        )
    ax.set_xlabel(trc("axis", "update") if unit == "update" else trc("axis", "pass"))
    ax.set_ylabel(tr("rows wrong (%)"))
    ax.set_ylim(0, 110 * max(map(max, errors.values())) or 1)
    style.whole_ticks(ax.xaxis)
    ax.legend(frameon=False)


def _draw_ranking(ax: Axes, ranking: Ranking, classes: Sequence[str], rows: Rows) -> None:
    """The ROC curve. It would flatter a rare class, so that gets its precision and recall."""
    shares = ranking.counts.sum(axis=1) / ranking.counts.sum()
    rare = int(shares.argmin())
    if is_rare := shares[rare] < _RARE_SHARE:
        # The negative class is found from the lowest score up.
        taken = (ranking.counts if rare == 1 else ranking.counts[:, ::-1]).cumsum(axis=1)
        curve = taken[rare] / taken[rare, -1], taken[rare] / np.maximum(taken.sum(axis=0), 1)
        chance, name = (shares[rare], shares[rare]), shorten(classes[rare], 18)
        ax.set_title(tr("Precision and recall on {rows}", rows=rows))
        ax.set_xlabel(tr("recall of {label}", label=name), **plain_text())
        ax.set_ylabel(tr("precision of {label}", label=name), **plain_text())
    else:
        curve, chance = tuple(np.asarray(ranking.rates())), (0, 1)
        ax.set(
            title=tr("ROC curve of {rows}", rows=rows),
            xlabel=tr("false positive rate"),
            ylabel=tr("true positive rate"),
        )
    label = tr("the model (AUC {auc:.3f})", auc=ranking.auc())
    ax.plot(*curve, color=COLOURS[1], clip_on=False, label=label)
    ax.plot((0, 1), chance, ":", color=COLOURS[6], label=tr("guessing"))
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.legend(frameon=False, loc="best" if is_rare else "lower right")


def _draw_weights(ax: Axes, pictures: Any, names: Sequence[str]) -> None:
    n_across = math.ceil(math.sqrt(len(pictures)))
    n_down, limit = -(-len(pictures) // n_across), np.quantile(np.abs(pictures), 0.99) or 1
    for place, (picture, name) in enumerate(zip(pictures, names, strict=False)):
        down, across = divmod(place, n_across)
        box = (across + 0.05) / n_across, 1 - (down + 1) / n_down, 0.9 / n_across, 0.8 / n_down
        tile = ax.inset_axes(box, xticks=[], yticks=[])
        tile.imshow(picture, cmap="RdBu", vmin=-limit, vmax=limit)
        tile.set_title(shorten(name, 12), size=9, pad=2, **plain_text())
    ax.set_title(tr("Weights: blue pixels speak for a class, red against"))
    ax.set_axis_off()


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
    title = tr("Decision regions")
    if len(rows) < n_rows:
        title = tr("Decision regions ({shown:,} of {n:,} rows shown)", shown=len(rows), n=n_rows)
    ax.set_title(title, **plain_text())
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
    ax.set_xlabel(trc("axis", "pass"), **plain_text())
    ax.set_ylabel(tr("loss") if measure == "loss" else trc("in a pass", "mistakes"), **plain_text())
    ax.set_ylim(bottom=0)
    style.whole_ticks(ax.xaxis, *[ax.yaxis] * (measure == "mistakes"))


def draw_confusion(ax: Axes, confusion: Any, classes: Sequence[object]) -> None:
    """Draw the matrix with a row for each true class. A cell's shade is its share of the row."""
    counts, k = np.asarray(confusion), len(classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1.15)
    ax.set(xticks=[], yticks=[])
    ax.set_title(tr("Confusion matrix"), **plain_text())
    ax.set_xlabel(trc("axis", "predicted"), **plain_text())
    ax.set_ylabel(trc("axis", "true"), **plain_text())
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    if k <= _MAX_NAMED_CLASSES:
        labels = [shorten(name, 18) for name in classes]
        crowded = max(map(wcswidth, labels)) * k > 36
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(range(k), labels, **(slant if crowded else {}), **plain_text())
        ax.set_yticks(range(k), labels, **plain_text())
    if k <= _MAX_COUNTED_CLASSES:
        size = min(15, 380 / (k * max(3, len(f"{counts.max():,}"))))
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.6 else INK if count else "#aaaaaa"
            ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=size)
