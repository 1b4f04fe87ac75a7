"""The parts of a trace's pictures: a state, the whole run, the learning curve and the legend."""

from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rosenblatt.exact import spell
from rosenblatt.language import tr, trc, trn
from rosenblatt.textbook.result import Trace
from rosenblatt.views import figure as style
from rosenblatt.views.annotation import name_points, show_hidden_points
from rosenblatt.views.counting import Progress, counted, unwatched
from rosenblatt.views.document import sentence, unicode_formula, unicode_line
from rosenblatt.views.figure import COLOURS, INK, draw_boundary, draw_points, plain_text
from rosenblatt.views.plane import FEW_POINTS, drawable
from rosenblatt.views.trace.diagram import why_no_line
from rosenblatt.views.trace.formulas import hyperplane, point, score, vector
from rosenblatt.views.trace.handout import feature_names

_MAX_SCORES = 10_000_000  # past this, the learning curve takes a sample of the updates
_RING: dict[str, Any] = {"marker": "o", "linestyle": "", "color": INK, "fillstyle": "none"}
_BEFORE: dict[str, Any] = {"color": "#777777", "linestyle": "--", "linewidth": 1.3}
_EARLIER: dict[str, Any] = {"color": "#777777", "linewidth": 0.8}
_HALO: dict[str, Any] = {"color": "#009E73", "alpha": 0.25}


class Drawing:
    """Draws the parts of these pictures, each on a given Axes."""

    def __init__(self, result: Trace) -> None:
        self.result = result
        self.X = drawable(result.problem.rows)
        self.codes = (np.array(result.problem.y) > 0).astype(int)
        self.is_plane = self.X.shape[1] <= 2

    def step(self, ax: Axes, k: int, *, has_heading: bool = True) -> None:
        """Draw the state after update k, the row that it corrected, and the boundary before it."""
        result = self.result
        places = self._state(ax, k)
        title = trc("state", "Start")
        if k:
            row = result.steps[k - 1].row
            title = tr("Update {k}: ", k=k) + unicode_formula(point(row))
            ax.plot(*places[row], markersize=19, markeredgewidth=1.6, zorder=4, **_RING)
            if self.is_plane:
                draw_boundary(ax, result.states[k - 1].w, result.states[k - 1].b, **_BEFORE)
        self._title(ax, title if has_heading else "", k)

    def overview(self, ax: Axes) -> None:
        """Draw the last state and some earlier boundaries. Later ones are darker."""
        result, n = self.result, self.result.n_updates
        self._state(ax, n)
        for k in spread(n, 25)[:-1] if self.is_plane else []:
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
        shown = spread(self.result.n_updates, max(500, _MAX_SCORES // len(self.X)))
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
        title = trc("title", "Loss") if measure == "loss" else trc("title", "Mistakes")
        ax.set_title(title, **plain_text())
        ax.set_ylim(0, 1.05 * max(values) or 1)
        style.whole_ticks(ax.xaxis, ax.yaxis)

    def legend(
        self,
        where: Axes | Figure,
        *,
        earlier: bool = False,
        step: int | None = None,
        **options: Any,
    ) -> None:
        """Explain the marks: of the whole run if `earlier`, and of only one `step` if given."""
        hollow = Line2D([], [], linestyle="", marker="o", color="#777777", markerfacecolor="white")
        handles: list[Artist] = [*style.class_handles(2)[::-1], hollow]
        labels = [
            *[style.shorten(name) for name in self.result.problem.classes][::-1],
            trc("table heading", "misclassified"),
        ]
        if not earlier and step != 0:
            handles.append(Line2D([], [], markersize=12, **_RING))
            labels.append(tr("just corrected"))
        if self.is_plane and step != 0:
            handles.append(Line2D([], [], **(_EARLIER if earlier else _BEFORE)))
            labels.append(trc("legend", "earlier") if earlier else trc("legend", "before"))
        if self.result.form == "dual" and step != 0:
            handles.append(Line2D([], [], linestyle="", marker="o", markersize=14, **_HALO))
            labels.append(tr("α, as an area"))
        below = {"loc": "outside lower center", "ncols": len(labels), "columnspacing": 1.4}
        defaults = below if isinstance(where, Figure) else {"fontsize": "small"}
        style.add_legend(where, handles, labels, **defaults | options)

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
            names = [trc("axis", "row"), f"{tr('score')} {score(state.problem.fit_intercept)}"]
        draw_points(ax, places, self.codes, names, hollow=wrong, origin=self.is_plane)
        show_hidden_points(ax)
        if not self.is_plane:
            reach = (1.25 if n_rows <= FEW_POINTS else 1.1) * (abs(places[:, 1]).max() or 1)
            ax.set_ylim(-reach, reach)
            style.whole_ticks(ax.xaxis)
        line = draw_boundary(ax, w, b, shade=True)
        if self.is_plane and (note := why_no_line(state, ax.get_xlim(), ax.get_ylim())):
            ax.text(
                0.5,
                0.02,
                unicode_line(sentence(note)),
                transform=ax.transAxes,
                ha="center",
                va="bottom",
                size=10,
                bbox={"facecolor": "white", "linewidth": 0, "pad": 2},
                **plain_text(),
            )
        places = np.column_stack([places, np.zeros(n_rows)])[:, :2]
        named = {row: str(point(row)) for row in range(n_rows * (n_rows <= FEW_POINTS))}
        if alpha := {row: value for row, value in enumerate(state.alpha or []) if value}:
            largest = max(self.result.alpha or [])
            areas = [float(value / largest) * (1500 if named else 500) for value in alpha.values()]
            across, up = places[list(alpha)].T
            ax.scatter(across, up, s=areas, linewidths=0, zorder=2, **_HALO)
            if len(alpha) <= FEW_POINTS:
                named |= {row: f"α_{row + 1}={spell(value)}" for row, value in alpha.items()}
        name_points(ax, places, {row: unicode_formula(name) for row, name in named.items()}, [line])
        return places

    def _title(self, ax: Axes, title: str, k: int) -> None:
        state, lines = self.result.states[k], [title]
        if state.alpha is not None and len(alpha := f"α = {vector(state.alpha)}") <= 30:
            lines.append(alpha)
        if self.is_plane:
            formula = unicode_formula(hyperplane(state.w, state.b))
            if not any(state.w):
                formula = f"{score(state.problem.fit_intercept)} = {formula}"
            elif len(formula) > 44:
                rounded = [Fraction(f"{v:.4g}") for v in drawable([*state.w, state.b])]
                formula = "≈ " + unicode_formula(hyperplane(rounded[:-1], rounded[-1]))
            lines.append(style.shorten(formula, 48))
        ax.set_title("\n".join(filter(None, lines)), **plain_text())


def spread(last: int, limit: int) -> list[int]:
    """Return up to `limit` of 0, 1, …, last, evenly and with both ends."""
    return np.unique(np.linspace(0, last, min(limit, last + 1)).round().astype(int)).tolist()
