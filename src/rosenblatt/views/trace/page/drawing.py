"""The page's picture, in the units of its SVG: the plane, or for more features each row's score."""

import base64
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from rosenblatt.language import tr, trc
from rosenblatt.textbook.problem import Problem
from rosenblatt.textbook.result import Trace, TraceState
from rosenblatt.views.document import Math, html_line
from rosenblatt.views.plane import Limits, Point, cut, drawable, limits, multiples, round_step
from rosenblatt.views.trace.handout import feature_names

WIDTH, HEIGHT = 400, 300
_WRONG, _LEVELS = 128, 63  # a row's byte is this flag plus its height (-63 to 63) plus 63
_SCORE_LIMITS = -1.08, 1.08
_MAX_TICKS = 8


@dataclass
class Drawing:
    xlim: Limits
    ylim: Limits
    n_features: int
    names: Sequence[str] = ()  # of the features, if they have their own

    @classmethod
    def of(cls, result: Trace) -> "Drawing":
        """Return the drawing whose axes fit the trace's rows."""
        problem = result.problem
        if problem.n_features > 2:
            return cls(limits(range(1, problem.n_rows + 1)), _SCORE_LIMITS, problem.n_features)
        across, up = drawable([[*row, 0][:2] for row in problem.rows]).T
        xlim, ylim = limits(across, origin=True), limits(up, origin=True)
        return cls(xlim, ylim, problem.n_features, feature_names(result))

    @property
    def level(self) -> float:
        """The height of one level of score, or 0 in the plane."""
        return HEIGHT / 2 / _SCORE_LIMITS[1] / _LEVELS if self.n_features > 2 else 0

    def points(self, problem: Problem) -> list[Point]:
        if self.level:
            return [self.place([row + 1]) for row in range(problem.n_rows)]
        return list(map(self.place, problem.rows))

    def frame(self, state: TraceState) -> dict[str, Any]:
        scores = state.scaled_scores()
        marks = [_WRONG * (y * s <= 0) for y, s in zip(state.problem.y, scores, strict=True)]
        frame: dict[str, Any] = {"row": None, "mistakes": marks.count(_WRONG)}
        if self.level:
            shapes = cut((0, 1), 0, self.xlim, self.ylim)
            top = max(map(abs, scores)) or 1
            heights = (round(score * _LEVELS / top) + _LEVELS for score in scores)
            marks = [mark + height for mark, height in zip(marks, heights, strict=True)]
        else:
            shapes = cut(state.w, state.b, self.xlim, self.ylim)
            if not shapes[0]:
                frame["note"] = self._why_no_line(state, is_positive=bool(shapes[1]))
        frame |= zip(("line", "positive", "negative"), map(self.outline, shapes), strict=True)
        return frame | {"marks": base64.b64encode(bytes(marks)).decode()}

    def axes(self) -> dict[str, str]:
        """Return the contents of the elements that make the axes, by their ids."""
        names: Sequence[str] = [*(self.names or [Math("x^1"), Math("x^2")])[: self.n_features], ""]
        if self.level:
            names = [trc("axis", "row"), tr("score ÷ largest score")]
        html = {"x-name": html_line(names[0]), "y-name": html_line(names[1])}
        html |= {"x-ticks": "", "y-ticks": "", "grid": ""}
        for value in _ticks(self.xlim, whole=bool(self.level)):
            x, _ = self.place([value, self.ylim[0]])
            html["x-ticks"] += f'<span style="left:{x / WIDTH:.2%}">{_label(value)}</span>'
            html["grid"] += f'<path class="{"" if value else "zero"}" d="M{x} 0V{HEIGHT}"/>'
        for value in _ticks(self.ylim) if self.n_features > 1 else [Decimal(0)]:
            _, y = self.place([self.xlim[0], value])
            label = _label(value) if self.n_features > 1 else ""
            html["y-ticks"] += f'<span style="top:{y / HEIGHT:.2%}">{label}</span>'
            html["grid"] += f'<path class="{"" if value else "zero"}" d="M0 {y}H{WIDTH}"/>'
        return html

    def place(self, point: Sequence[Any]) -> Point:
        """Return where a point of one or two coordinates is drawn."""
        x, y, *_ = *point, 0
        (left, right), (bottom, top) = self.xlim, self.ylim
        return (
            round((float(x) - left) / (right - left) * WIDTH, 1),
            round((top - float(y)) / (top - bottom) * HEIGHT, 1),
        )

    def outline(self, points: Iterable[Sequence[Any]]) -> str:
        """Return the `points` attribute of a polygon."""
        return " ".join("{},{}".format(*self.place(point)) for point in points)

    def _why_no_line(self, state: TraceState, *, is_positive: bool) -> str:
        if not (largest := max(map(abs, state.scaled_w))):
            return tr("w = 0, so the perceptron has no line.")
        # From the positive side, the line is reached by going against w.
        w1, w2, *_ = *(w / largest * (-1 if is_positive else 1) for w in state.scaled_w), 0
        (left, right), (bottom, top) = self.xlim, self.ylim
        angle = math.atan2(w2 * (top - bottom) / HEIGHT, w1 * (right - left) / WIDTH)
        arrow = "→↗↑↖←↙↓↘"[round(angle / (math.pi / 4)) % 8]
        return tr("The line is outside the picture {arrow}", arrow=arrow)


def _ticks(span: Limits, *, whole: bool = False) -> list[Decimal]:
    step = round_step(span, _MAX_TICKS)
    return multiples(max(step, Decimal(1)) if whole else step, span)


def _label(value: Decimal) -> str:
    text = min(f"{value:f}", f"{value:e}".replace("+", ""), key=lambda text: max(len(text), 9))
    return text.replace("-", "−")
