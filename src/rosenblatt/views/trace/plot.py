"""Pictures of a trace: the boundary as it moves, or the scores and the learning curve."""

import math
import os
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from rosenblatt.atomic import replacing
from rosenblatt.language import Lang, speaking, tr, trc, trn
from rosenblatt.textbook.result import Trace
from rosenblatt.views import figure as style
from rosenblatt.views.counting import Progress, between, counted, unwatched
from rosenblatt.views.document import FEATURE, SUBSCRIPT
from rosenblatt.views.figure import COLOURS, INK, draw_boundary, draw_points, plain_text
from rosenblatt.views.plane import FEW_POINTS, drawable
from rosenblatt.views.trace.formulas import hyperplane, point
from rosenblatt.views.trace.handout import feature_names

MAX_PANELS = 12
MAX_FRAMES = 60
_MAX_SCORES = 10_000_000  # past this, the learning curve takes a sample of the updates
_RING: dict[str, Any] = {"marker": "o", "linestyle": "", "color": INK, "fillstyle": "none"}
_BEFORE: dict[str, Any] = {"color": "#777777", "linestyle": "--", "linewidth": 1.3}
_EARLIER: dict[str, Any] = {"color": "#777777", "linewidth": 0.8}
_ABOVE: dict[str, Any] = {"xytext": (0, 12), "textcoords": "offset points", "ha": "center"}
_LOW = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_HIGH = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def save_plot(result: Trace, path: str | os.PathLike[str], lang: Lang | None = None) -> None:
    """Save a picture of a run of `trace`.

    Parameters
    ----------
    result : Trace
    path : str or path-like
        A .gif is animated. A .png, .svg or .pdf has a panel for each update, if there are few.
    lang : {"en", "zh"}, optional
    """
    with speaking(lang):
        write_picture(result, path, unwatched)


def write_picture(result: Trace, path: str | os.PathLike[str], progress: Progress) -> None:
    drawing = Drawing(result)
    if style.check_picture_path(path, animated=True) == "gif":
        _animation(drawing, path, progress)
    elif drawing.is_plane and result.n_updates < MAX_PANELS:
        _storyboard(drawing, path)
    else:
        with style.picture(path, (11, 4.8)) as figure:
            main, curve = figure.subplots(1, 2, width_ratios=(6, 5))
            drawing.overview(main)
            drawing.learning_curve(curve, progress=between(0, 0.8, progress))
            drawing.legend(figure, earlier=True)


def _storyboard(drawing: "Drawing", path: str | os.PathLike[str]) -> None:
    count = drawing.result.n_updates + 1
    rows = math.ceil(count / 4)
    columns = math.ceil(count / rows)
    size = max(3.0 * columns, 7.5), (2.9 if drawing.X.shape[1] == 2 else 1.9) * rows + 0.7
    with style.picture(path, size) as figure:
        grid = figure.add_gridspec(rows, columns)
        for k in range(count):
            ax = figure.add_subplot(grid[k])
            drawing.step(ax, k)
            if k % columns:
                ax.set_ylabel("")
            if k + columns < count:
                ax.set_xlabel("")
        drawing.legend(figure)


def _animation(drawing: "Drawing", path: str | os.PathLike[str], progress: Progress) -> None:
    shown = _spread(drawing.result.n_updates, MAX_FRAMES)
    images = []
    with style.styled_figure((9.6, 4.6)) as figure:
        canvas = FigureCanvasAgg(figure)
        main, curve = figure.subplots(1, 2, width_ratios=(6, 5))
        drawing.learning_curve(curve)
        drawing.legend(figure)
        (cursor,) = curve.plot([0], [0], "o", color=INK, clip_on=False, zorder=4)
        # Lay out once, for the last frame's labels, so that the axes do not move between frames.
        drawing.step(main, shown[-1])
        canvas.draw()
        figure.set_layout_engine("none")
        for k in counted(shown, progress):
            main.clear()
            drawing.step(main, k)
            cursor.set_data([k], [drawing.result.states[k].errors[0]])
            canvas.draw()
            image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            images.append(image.convert("P", palette=Image.Palette.ADAPTIVE))
    pause = max(200, min(1100, 12_000 // len(images)))
    durations = [pause] * (len(images) - 1) + [3000]
    with replacing(path) as file:
        images[0].save(
            file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0
        )


class Drawing:
    """Draws the parts of these pictures, each on a given Axes."""

    def __init__(self, result: Trace) -> None:
        self.result = result
        self.X = drawable(result.problem.rows)
        self.codes = (np.array(result.problem.y) > 0).astype(int)
        self.is_plane = self.X.shape[1] <= 2

    def step(self, ax: Axes, k: int) -> None:
        """Draw the state after update k, the row that it corrected, and the boundary before it."""
        result = self.result
        places = self._state(ax, k)
        title = trc("state", "Start")
        if k:
            row = result.steps[k - 1].row
            title = tr("Update {k}: ").format(k=k) + _unicode(point(row))
            ax.plot(*places[row], markersize=17, markeredgewidth=1.6, zorder=4, **_RING)
            if self.is_plane:
                draw_boundary(ax, result.states[k - 1].w, result.states[k - 1].b, **_BEFORE)
        self._title(ax, title, k)

    def overview(self, ax: Axes) -> None:
        """Draw the last state and some earlier boundaries. Later ones are darker."""
        result, n = self.result, self.result.n_updates
        self._state(ax, n)
        for k in _spread(n, 25)[:-1] if self.is_plane else []:
            state = result.states[k]
            draw_boundary(ax, state.w, state.b, alpha=0.15 + 0.5 * k / n, zorder=1, **_EARLIER)
        if result.converged:
            self._title(
                ax, trn("Converged after {n} update", "Converged after {n} updates", n=n), n
            )
        else:
            self._title(
                ax, trn("Not converged after {n} update", "Not converged after {n} updates", n=n), n
            )

    def learning_curve(
        self, ax: Axes, measure: str = "mistakes", progress: Progress = unwatched
    ) -> None:
        shown = _spread(self.result.n_updates, max(500, _MAX_SCORES // len(self.X)))
        states = (self.result.states[k] for k in counted(shown, progress))
        values = drawable([state.errors[measure == "loss"] for state in states])
        marker = "o" if len(shown) <= 60 else ""
        (line,) = ax.plot(
            shown, values, color=COLOURS[1], marker=marker, markersize=4, clip_on=False
        )
        # The curve of a long run looks like a solid band, so the best count so far is drawn too.
        if measure == "mistakes" and 300 < len(shown) == len(self.result.states):
            line.set(color="#A9D3EE", linewidth=0.8)
            best = ax.plot(shown, np.minimum.accumulate(values), color=COLOURS[1], clip_on=False)
            style.add_legend(ax, best, [tr("fewest so far")], loc="upper right")
        ax.set_xlabel(trc("table heading", "update"), **plain_text())
        ax.set_title(
            (tr("loss") if measure == "loss" else trc("count of a trace", "mistakes")).capitalize(),
            **plain_text(),
        )
        ax.set_ylim(0, 1.05 * max(values) or 1)
        style.whole_ticks(ax.xaxis, ax.yaxis)

    def legend(self, where: Axes | Figure, *, earlier: bool = False) -> None:
        hollow = Line2D([], [], linestyle="", marker="o", color="#777777", markerfacecolor="white")
        handles: list[Artist] = [*style.class_handles(2)[::-1], hollow]
        labels = [*self.result.problem.classes[::-1], trc("table heading", "misclassified")]
        if not earlier:
            handles.append(Line2D([], [], markersize=12, **_RING))
            labels.append(tr("just corrected"))
        if self.is_plane:
            handles.append(Line2D([], [], **(_EARLIER if earlier else _BEFORE)))
            labels.append(trc("legend", "earlier") if earlier else trc("legend", "before"))
        below = {"loc": "outside lower center", "ncols": len(labels), "columnspacing": 1.4}
        options = below if isinstance(where, Figure) else {"fontsize": "small"}
        style.add_legend(where, handles, labels, **options)

    def _state(self, ax: Axes, k: int) -> Any:
        """Draw the points and the boundary, and return the positions of the points."""
        state, n_rows = self.result.states[k], len(self.X)
        wrong = np.isin(np.arange(n_rows), state.mistakes)
        if self.is_plane:
            places, w, b = self.X, state.w, state.b
            names = feature_names(self.result) or ["x⁽¹⁾", "x⁽²⁾"][: len(w)]
        else:
            scores = drawable([Fraction(s, state.problem.b_scale) for s in state.scaled_scores()])
            places, w, b = np.column_stack([np.arange(1, n_rows + 1), scores]), [0, 1], 0
            names = [trc("axis", "row"), tr("score") + " w·x+b"]
        draw_points(ax, places, self.codes, names, hollow=wrong, origin=self.is_plane)
        if not self.is_plane:
            reach = (1.25 if n_rows <= FEW_POINTS else 1.1) * (abs(places[:, 1]).max() or 1)
            ax.set_ylim(-reach, reach)
            style.whole_ticks(ax.xaxis)
        draw_boundary(ax, w, b, shade=True)
        places = np.column_stack([places, np.zeros(n_rows)])[:, :2]
        for row, place in enumerate(places if n_rows <= FEW_POINTS else []):
            ax.annotate(_unicode(point(row)), place, **_ABOVE, **plain_text())
        return places

    def _title(self, ax: Axes, title: str, k: int) -> None:
        if self.is_plane:
            state = self.result.states[k]
            formula = _unicode(hyperplane(state.w, state.b))
            if not any(state.w):
                formula = f"w·x+b = {formula}"
            elif len(formula) > 44:
                rounded = [Fraction(f"{v:.4g}") for v in drawable([*state.w, state.b])]
                formula = "≈ " + _unicode(hyperplane(rounded[:-1], rounded[-1]))
            title += "\n" + style.shorten(formula, 48)
        ax.set_title(title, **plain_text())


def _spread(last: int, limit: int) -> list[int]:
    """Return up to `limit` of 0, 1, …, last, evenly and with both ends."""
    return np.unique(np.linspace(0, last, min(limit, last + 1)).round().astype(int)).tolist()


def _unicode(formula: str) -> str:
    formula = SUBSCRIPT.sub(lambda found: found[1].translate(_LOW), formula)
    return FEATURE.sub(lambda found: f"⁽{found[1].translate(_HIGH)}⁾", formula).replace("-", "−")
