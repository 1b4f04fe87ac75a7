"""What all plots share: the file, the style, the points and the boundary."""

import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import font_manager, rc_context, rcParamsDefault
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from rosenblatt.atomic import replacing
from rosenblatt.errors import InputError
from rosenblatt.views.plane import cut, drawable, limits
from rosenblatt.views.terminal import escape_control_characters

# Okabe and Ito's colours for colour-blind readers. Class 0, the negative one, is orange.
COLOURS = ("#E69F00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777", "#F0E442")
MARKERS = "so^DvPX<>*p"
INK = "#222222"
MAX_POINTS = 5000
MIN_SPAN = 1e-298  # An axis cannot be fitted to values that differ by less.
_STEPS = (1, 2, 5, 10)  # between ticks
_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "SimHei",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
)
_STYLE: dict[Any, Any] = {
    "font.size": 12,
    "axes.titlesize": 13,
    "axes.edgecolor": "#888888",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 11,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
    "savefig.dpi": 150,
    "svg.hashsalt": "rosenblatt",
}


def check_picture_path(path: str | os.PathLike[str], *, animated: bool = False) -> str:
    """Return the picture's format, or refuse an unknown suffix. Call it before any work."""
    kinds = ["png", "svg", "pdf", *["gif"] * animated]
    kind = Path(path).suffix[1:].lower()
    if kind not in kinds:
        raise InputError(f"Cannot draw {path}. End its name with .{', .'.join(kinds)}.")
    return kind


@contextmanager
def styled_figure(size: tuple[float, float]) -> Iterator[Figure]:
    """Yield a figure of `size` inches in our style, whatever matplotlib's settings are."""
    defaults = {key: rcParamsDefault[key] for key in rcParamsDefault if key != "backend"}
    with (
        rc_context(defaults | _STYLE | {"font.family": _fonts()}),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.filterwarnings("always", "Glyph .* missing")
        yield Figure(size, layout="constrained")
    others = [warning for warning in caught if not str(warning.message).startswith("Glyph")]
    if len(others) < len(caught):
        logging.getLogger(__name__).warning(
            "Some characters of the picture are in no installed font. For Chinese, install "
            "Noto Sans CJK and delete matplotlib's font cache."
        )
    for warning in others:
        warnings.warn(warning.message, stacklevel=3)


@contextmanager
def picture(
    path: str | os.PathLike[str], size: tuple[float, float] = (7.0, 5.0)
) -> Iterator[Figure]:
    """Yield a styled figure, and then save it to `path` unless there was an error."""
    kind = check_picture_path(path)
    with styled_figure(size) as figure:
        yield figure
        with replacing(path) as file:
            figure.savefig(file, format=kind)


def plain_text() -> dict[str, Any]:
    """Return the keywords that make matplotlib show the user's text as it is, in Chinese too."""
    return {"parse_math": False, "usetex": False, "fontfamily": _fonts()}


def shorten(text: object, limit: int = 32) -> str:
    """Return the user's text as one line that is short enough for a plot."""
    line = escape_control_characters(text)
    return line if len(line) <= limit else line[: limit - 1] + "…"


def whole_ticks(*axes: Any) -> None:
    """Put the ticks of these axes at round whole numbers."""
    for axis in axes:
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=_STEPS, min_n_ticks=1))


def class_style(code: int) -> dict[str, Any]:
    return {"color": COLOURS[code % len(COLOURS)], "marker": MARKERS[code % len(MARKERS)]}


def class_handles(n_classes: int) -> list[Artist]:
    return [Line2D([], [], linestyle="", **class_style(code)) for code in range(n_classes)]


def add_legend(
    where: Axes | Figure, handles: Sequence[Artist], labels: Sequence[object], **options: Any
) -> None:
    # The text is set afterwards, since a legend may drop a label that starts with "_".
    legend = where.legend(handles, ["-"] * len(handles), handletextpad=0.4, **options)
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=shorten(label), **plain_text())


def sample(n_rows: int) -> np.ndarray:
    """Return the rows to draw: all of them, or a sample if there are too many to see."""
    if n_rows <= MAX_POINTS:
        return np.arange(n_rows)
    return np.random.default_rng(0).choice(n_rows, MAX_POINTS, replace=False)


def draw_points(
    ax: Axes,
    X: Any,
    codes: Any,
    names: Sequence[str] = (),
    *,
    hollow: Any = None,
    origin: bool = False,
) -> None:
    """Scatter rows of one or two features by class, and fit the axes around them.

    `hollow` marks rows to draw unfilled, and `origin` is as for `limits`. For a legend, see
    `class_handles` and `add_legend`.
    """
    X, codes = drawable(X), np.asarray(codes)
    if any(0 < span < MIN_SPAN for span in np.ptp(X, axis=0)):
        raise InputError("The numbers are too small to draw. Rescale the data.")
    heights = X[:, 1] if X.shape[1] > 1 else np.zeros(len(X))
    hollow = np.zeros(len(X), bool) if hollow is None else np.asarray(hollow)
    for code in np.unique(codes):
        rows, style = codes == code, class_style(code)
        ax.scatter(
            X[rows, 0],
            heights[rows],
            s=np.clip(500 / len(X) ** 0.5, 6, 70),
            marker=style["marker"],
            facecolors=np.where(hollow[rows], "white", style["color"]),
            edgecolors=np.where(hollow[rows], style["color"], "white").tolist(),
            linewidths=np.where(hollow[rows], 1.6 if len(X) < 100 else 1.0, 0.4).tolist(),
            rasterized=len(X) > MAX_POINTS,
            zorder=3,
        )
    ax.set(xlim=limits(X[:, 0], origin=origin), ylim=limits(heights, origin=origin))
    for name, axis in zip(names, [ax.xaxis, ax.yaxis], strict=False):
        axis.set_label_text(shorten(name), **plain_text())
    if X.shape[1] == 1:
        ax.set_yticks([])
        ax.spines["left"].set_visible(False)


def draw_boundary(
    ax: Axes, w: Sequence[Any], b: Any, *, shade: bool = False, **style: Any
) -> Line2D:
    """Draw w·x + b = 0 within the current limits of the axes. `shade` colours its two sides.

    The returned line has no points if w = 0 or if it lies outside the axes.
    """
    ends, positive, negative = cut(w, b, ax.get_xlim(), ax.get_ylim())
    if shade:
        for side, colour in zip((negative, positive), COLOURS, strict=False):
            if side:
                ax.add_artist(Polygon(side, color=colour, alpha=0.12, linewidth=0, zorder=0))
    line = Line2D([x for x, _ in ends], [y for _, y in ends], color=INK, linewidth=2)
    line.set(**style)
    ax.add_line(line)
    return line


@cache
def _fonts() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *[name for name in _CJK_FONTS if name in installed][:1]]
