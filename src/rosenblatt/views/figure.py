"""What all plots share: the file, the style, the points and the boundary."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count, product
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib import rc_context, rcParamsDefault
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from rosenblatt.atomic import replacing
from rosenblatt.errors import InputError
from rosenblatt.language import current, speaking, tr, trc
from rosenblatt.views import fonts
from rosenblatt.views.plane import cut, drawable, limits
from rosenblatt.views.terminal import escape_control_characters

# Okabe and Ito's colours for colour-blind readers. Class 0, the negative one, is orange.
COLOURS = ("#E69F00", "#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#777777", "#F0E442")
MARKERS = "so^DvPX<>*p"
INK = "#222222"
MAX_POINTS = 5000
MIN_SPAN = 1e-298  # An axis cannot be fitted to values that differ by less.
_STEPS = (1, 2, 5, 10)  # between ticks
_MAX_EXPLAINED = 6  # of the stand-ins, in the remark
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
# In the current picture: each text of the user's that no font can show, and what is shown for it.
_stand_ins: ContextVar[dict[str, str]] = ContextVar("stand_ins")


def check_picture_path(path: str | os.PathLike[str], *, animated: bool = False) -> str:
    """Return the picture's format, or refuse an unknown suffix. Call it before any work."""
    kinds = ["png", "svg", "pdf", *["gif"] * animated]
    kind = Path(path).suffix[1:].lower()
    if kind not in kinds:
        suffixes = trc("list", ", ").join(f".{kind}" for kind in kinds)
        raise InputError(
            tr("Cannot draw {path}. End its name with {suffixes}.", path=path, suffixes=suffixes)
        )
    return kind


@contextmanager
def legible() -> Iterator[None]:
    """Draw inside this block, so that no text becomes boxes for want of a font.

    Without a Chinese font, the language inside is English. `shorten` gives stand-ins for names that
    cannot be shown. One remark at the end says so.
    """
    falls_back, stand_ins = current() == "zh" and not fonts.chinese_font(), dict[str, str]()
    token = _stand_ins.set(stand_ins)
    try:
        with speaking("en" if falls_back else None):
            yield
    except InputError as error:
        if not falls_back:
            raise
        raise InputError(tr(str(error))) from None  # An error needs no font, so translate it.
    finally:
        _stand_ins.reset(token)
    if falls_back or stand_ins:
        logging.getLogger(__name__).warning("%s", _font_remark(stand_ins, falls_back=falls_back))


def _font_remark(stand_ins: dict[str, str], *, falls_back: bool) -> str:
    pairs = [f"{shown} = {name}" for name, shown in stand_ins.items()]
    key = tr(", ").join(pairs[:_MAX_EXPLAINED] + ["…"] * (len(pairs) > _MAX_EXPLAINED))
    if not falls_back:
        remark = tr("No font has some names in the picture, so it has stand-ins: {key}. {remedy}")
    elif stand_ins:
        remark = tr("No Chinese font was found, so the picture is in English, with {key}. {remedy}")
    else:
        remark = tr("No Chinese font was found, so the picture is in English. {remedy}")
    remedy = tr("For Chinese, install a font such as Noto Sans CJK.")
    return remark.format(key=key, remedy="" if fonts.chinese_font() else remedy).strip()


@contextmanager
def styled_figure(size: tuple[float, float]) -> Iterator[Figure]:
    """Yield a figure of `size` inches in our style, whatever matplotlib's settings are.

    Write its messages inside the block, since that is a `legible` one.
    """
    defaults = {key: rcParamsDefault[key] for key in rcParamsDefault if key != "backend"}
    font_log = logging.getLogger("matplotlib.font_manager")

    def is_news(record: logging.LogRecord) -> bool:  # Some Chinese fonts have no normal weight.
        return "font weight" not in str(record.msg)

    font_log.addFilter(is_news)
    try:
        with legible(), rc_context(defaults | _STYLE | {"font.family": fonts.families()}):
            yield Figure(size, layout="constrained")
    finally:
        font_log.removeFilter(is_news)


@contextmanager
def picture(
    path: str | os.PathLike[str], size: tuple[float, float] = (7.0, 5.0)
) -> Iterator[Figure]:
    """Yield a styled figure, and then save it to `path` unless there was an error."""
    kind = check_picture_path(path)
    lang = current()
    with styled_figure(size) as figure:
        yield figure
        with speaking(lang), replacing(path) as file:
            figure.savefig(file, format=kind)


def plain_text() -> dict[str, Any]:
    """Return the keywords that make matplotlib show the user's text as it is, in Chinese too."""
    return {"parse_math": False, "usetex": False, "fontfamily": fonts.families()}


def shorten(text: object, limit: int = 32, *, stand_in: str = "") -> str:
    """Return the user's text as one line that is short enough for a plot.

    If no font can show it, `stand_in` takes its place. The default is a class: class A, class B, …
    """
    line, stand_ins = escape_control_characters(text), _stand_ins.get({})
    if fonts.can_draw(line):
        return line if len(line) <= limit else line[: limit - 1] + "…"
    if line not in stand_ins:
        names = (tr("class {letters}", letters=letters) for letters in _letters())
        taken = set(stand_ins.values())
        stand_ins[line] = stand_in or next(name for name in names if name not in taken)
    return stand_ins[line]


def _letters() -> Iterator[str]:
    """Yield A to Z, AA, AB and so on. A number could be taken for a label of the data."""
    for length in count(1):
        yield from map("".join, product(ascii_uppercase, repeat=length))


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
        raise InputError(tr("The numbers are too small to draw. Rescale the data."))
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
    for name, axis, number in zip(names, [ax.xaxis, ax.yaxis], (1, 2), strict=False):
        axis.set_label_text(shorten(name, stand_in=tr("feature {n}", n=number)), **plain_text())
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
