"""One HTML page that replays a trace. All arithmetic is done here, and none in the browser."""

import base64
import json
import math
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.exact import spell
from rosenblatt.language import current, tr, trc
from rosenblatt.textbook.result import Trace, TraceState
from rosenblatt.views.counting import Progress, counted
from rosenblatt.views.document import (
    Element,
    Math,
    Working,
    as_html,
    html_cells,
    html_line,
    sentence,
)
from rosenblatt.views.plane import Limits, cut, drawable, limits
from rosenblatt.views.trace.formulas import vector
from rosenblatt.views.trace.handout import Handout, feature_names, title
from rosenblatt.views.trace.working import alphas, loss, working

MAX_UPDATES = 20_000
MAX_MARKS = 30_000_000  # rows times updates
_MAX_FEATURES = 6
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 510, 10, 356  # the frame, within the picture's 520 by 400
_WRONG, _LEVELS = 128, 63  # a row's byte is this flag plus its height (-63 to 63) plus 63


def as_page(result: Trace, progress: Progress) -> str:
    problem = result.problem
    limit = min(MAX_UPDATES, MAX_MARKS // problem.n_rows)
    if result.n_updates > limit:
        raise InputError(
            f"A page of this data holds {limit:,} updates, and the trace has {result.n_updates:,}. "
            "Lower the cap on updates, or write another format."
        )
    handout = Handout(result, None, _MAX_FEATURES, 8)
    tables = {form: handout.table(form) for form in ("primal", "dual")}
    drawing = _Drawing(result)
    frames = []
    states = zip(counted(result.states, progress), alphas(result), strict=True)
    for k, (state, alpha) in enumerate(states):
        frames.append(drawing.frame(state))
        if k:
            shown = working(result, k, alpha, _MAX_FEATURES)
            frames[k]["row"] = result.steps[k - 1].row
        else:
            shown = _summary(trc("state", "Start"), result.start)
        frames[k]["working"] = as_html([shown])
    if result.converged:
        closing = as_html([_summary(tr("No mistake is left"), result.states[-1])])
        frames.append(frames[-1] | {"row": None, "working": closing})
    for form, table in tables.items():
        for frame, cells in zip(frames, table.rows, strict=True):
            frame[form] = html_cells(cells)
    replay = {"frames": frames, "points": drawing.points, "y": problem.y, "plane": drawing.is_plane}
    gram: list[Element] = (
        [sentence(tr("Gram matrix, $x_i·x_j$:")), handout.gram()] if result.form == "dual" else []
    )
    ordinary = {
        "play": tr("Play"),
        "pause": tr("Pause"),
        "back": trc("button", "Back"),
        "next": trc("button", "Step"),
        "speed": tr("updates a second"),
        "keys": tr("Keys: ← → step, space plays, Home and End jump."),
        "update": trc("table heading", "update"),
        "primal": tr("Primal form"),
        "dual": tr("Dual form"),
        "corrected": tr("just corrected"),
        "before": trc("legend", "before"),
        "mistakes": trc("count of a trace", "mistakes"),
        "row": trc("table heading", "misclassified"),
    }
    folder = files(__package__)
    return Template((folder / "page.html").read_text("utf-8")).substitute(
        ordinary,
        lang=current(),
        title=title(result.form),
        style=(folder / "page.css").read_text("utf-8"),
        script=(folder / "page.js").read_text("utf-8"),
        # Formulas and numbers only: users' words are all in the HTML, escaped.
        replay=json.dumps(replay, ensure_ascii=False, separators=(",", ":")),
        last=len(frames) - 1,
        axes=drawing.axes(),
        curve=_curve([frame["mistakes"] for frame in frames]),
        negative=html_line(problem.classes[0]),
        positive=html_line(problem.classes[1]),
        primal_headings=html_cells(tables["primal"].headings, "th"),
        dual_headings=html_cells(tables["dual"].headings, "th"),
        exercise=as_html([*handout.exercise(), *gram]),
        answer=as_html(list(handout.answer())),
    )


def _summary(title: str, state: TraceState) -> Working:
    w = vector(state.w, _MAX_FEATURES)
    weights = [Math(f"w = {w}"), tr(", "), Math(f"b = {spell(state.b)}")]
    return Working(
        [title], [(trc("line of working", "weights"), weights), (tr("loss"), loss(state))]
    )


class _Drawing:
    """Draws the plane for one or two features, or else each row's score, in the SVG's units."""

    def __init__(self, result: Trace) -> None:
        problem = result.problem
        self.y, self.n_features = problem.y, problem.n_features
        self.is_plane = self.n_features <= 2
        if self.is_plane:
            across, up = drawable([[*row, 0][:2] for row in problem.rows]).T
            self.xlim, self.ylim = limits(across, origin=True), limits(up, origin=True)
            self.names = feature_names(result) or ["x⁽¹⁾", "x⁽²⁾"][: self.n_features]
        else:
            across, up = np.arange(1.0, problem.n_rows + 1), np.zeros(problem.n_rows)
            self.xlim, self.ylim = limits(across), (-1.08, 1.08)
            self.names = [trc("axis", "row"), tr("score ÷ largest score")]
        self.points = [self._place(x, y) for x, y in zip(across, up, strict=True)]

    def frame(self, state: TraceState) -> dict[str, Any]:
        scores = state.scaled_scores()
        marks = [_WRONG * (y * score <= 0) for y, score in zip(self.y, scores, strict=True)]
        frame: dict[str, Any] = {"row": None, "mistakes": marks.count(_WRONG)}
        if self.is_plane:
            shapes = cut(state.w, state.b, self.xlim, self.ylim)
        else:
            shapes = cut((0, 1), 0, self.xlim, self.ylim)
            top = max(map(abs, scores)) or 1
            heights = (round(score * _LEVELS / top) + _LEVELS for score in scores)
            marks = [mark + height for mark, height in zip(marks, heights, strict=True)]
        for name, shape in zip(("line", "positive", "negative"), shapes, strict=True):
            frame[name] = " ".join("{},{}".format(*self._place(x, y)) for x, y in shape)
        return frame | {"marks": base64.b64encode(bytes(marks)).decode()}

    def axes(self) -> str:
        width, height = _RIGHT - _LEFT, _BOTTOM - _TOP
        level = self._place(0, 0)[1] - self._place(0, 1)[1] if not self.is_plane else 0
        parts = [
            f'<rect id="frame" x="{_LEFT}" y="{_TOP}" width="{width}" height="{height}" '
            f'data-level="{level / _LEVELS}"/>'
        ]
        for value, label in _ticks(self.xlim):
            x, _ = self._place(value, self.ylim[0])
            parts.append(f'<path class="grid" d="M{x} {_TOP}V{_BOTTOM}"/>')
            parts.append(f'<text class="tick" x="{x}" y="{_BOTTOM + 17}">{label}</text>')
        for value, label in _ticks(self.ylim) if self.n_features > 1 else []:
            _, y = self._place(self.xlim[0], value)
            parts.append(f'<path class="grid" d="M{_LEFT} {y}H{_RIGHT}"/>')
            parts.append(f'<text class="tick y" x="{_LEFT - 6}" y="{y + 4}">{label}</text>')
        places = [
            f"translate({_LEFT + width / 2} {_BOTTOM + 38})",
            f"translate(15 {_TOP + height / 2}) rotate(-90)",
        ]
        for name, place in zip(self.names, places, strict=False):
            parts.append(f'<text transform="{place}">{html_line(name)}</text>')
        return "".join(parts)

    def _place(self, x: float, y: float) -> tuple[float, float]:
        (left, right), (bottom, top) = self.xlim, self.ylim
        return (
            round(_LEFT + float(x - left) / (right - left) * (_RIGHT - _LEFT), 1),
            round(_BOTTOM - float(y - bottom) / (top - bottom) * (_BOTTOM - _TOP), 1),
        )


def _ticks(span: Limits) -> list[tuple[float, str]]:
    """Return a few round values in the span, and their labels."""
    low, high = span
    power = 10.0 ** math.floor(math.log10((high - low) / 7))
    step = next(n * power for n in (1, 2, 5, 10) if n * power >= (high - low) / 7)
    values = [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return [(value, f"{value:.12g}".replace("-", "−")) for value in values]


def _curve(mistakes: list[int]) -> str:
    """Return the points of the learning curve, in a box as wide as the updates and 100 high."""
    top = max(mistakes) or 1
    return " ".join(f"{k},{100 - 96 * count / top:.0f}" for k, count in enumerate(mistakes))
