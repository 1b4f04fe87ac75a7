"""The points and a line, as a drawing inside a handout. It needs no matplotlib."""

import math
from collections.abc import Sequence
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.textbook.problem import Problem
from rosenblatt.textbook.result import Trace, TraceState
from rosenblatt.views.document import Element, Illustration, sentence
from rosenblatt.views.naming import place_names
from rosenblatt.views.plane import (
    FEW_POINTS,
    Limits,
    Point,
    cut,
    drawable,
    limits,
    multiples,
    round_step,
)
from rosenblatt.views.shapes import (
    BLACK,
    BLUE,
    GREY,
    LIGHT_GREY,
    ORANGE,
    TEXT_HEIGHT,
    Circle,
    Label,
    Picture,
    Place,
    Stroke,
)
from rosenblatt.views.trace.formulas import feature, point

MAX_POINTS = 1000
_SIDE, _STRIP = 62.0, 22.0  # millimetres: the square of two features, and the height of one
_BELOW, _ABOVE, _BESIDE = 12.0, 6.5, 9.0  # room for ticks, the legend and the names of the axes
_DIGIT = 0.6 * TEXT_HEIGHT


def last_state(result: Trace) -> list[Element]:
    """Return the points with the last line, or nothing if they cannot be drawn."""
    problem, state = result.problem, result.states[-1]
    if problem.n_features > 2 or problem.n_rows > MAX_POINTS:
        return []
    try:
        diagram = Diagram(problem)
    except InputError:  # the numbers are too large, but the table is still of use
        return []
    diagram.boundary(state, is_dashed=not result.converged)
    if not (note := why_no_line(state, diagram.xlim, diagram.ylim)):
        note = (
            tr("The line is the separating hyperplane.")
            if result.converged
            else tr(
                "The dashed line is that of the last weights. It does not separate the classes."
            )
        )
    return [Illustration(diagram.finish(), [sentence(note)])]


def why_no_line(state: TraceState, xlim: Limits, ylim: Limits) -> str:
    """Return a message for `sentence` if a picture with these limits shows no line."""
    if not any(state.w):
        return tr("$w = 0$, so there is no line.")
    return "" if cut(state.w, state.b, xlim, ylim)[0] else tr("The line is outside the picture.")


class Diagram:
    """Draws one or two features on a grid. With `reach`, both axes run from -reach to reach."""

    def __init__(self, problem: Problem, reach: int | None = None) -> None:
        self.problem, self.is_flat = problem, problem.n_features == 1
        self.X = drawable([[*row, 0][:2] for row in problem.rows])
        self.xlim, self.ylim = (
            (-reach, reach) if reach else limits(values, origin=True) for values in self.X.T
        )
        # A student draws on a sheet's grid, so it has a line for each whole number if they fit.
        self.is_whole = reach is not None and reach <= 21
        ticks = [] if self.is_flat else _ticks(self.ylim, 7)
        self.left = 3 + _DIGIT * max((len(_label(tick)) for tick in ticks), default=0)
        self.height = _STRIP if self.is_flat else _SIDE
        size = self.left + _SIDE + _BESIDE, _BELOW + self.height + _ABOVE
        self.picture = Picture(*size, tr("The points of both classes, on a grid"))
        self.lines: list[list[Place]] = []  # which the names keep off
        self._grid()

    def boundary(self, state: TraceState, *, is_dashed: bool = False) -> None:
        if ends := cut(state.w, state.b, self.xlim, self.ylim)[0]:
            self._line(*ends, colour=BLACK, width=0.45, is_dashed=is_dashed)

    def hull(self, corners: Sequence[Any], y: int) -> None:
        """Join each pair of a few points, in the colour of class `y`."""
        flat = drawable([[*corner, 0][:2] for corner in corners]).tolist()
        for i, start in enumerate(flat):
            for end in flat[:i]:
                self._line(start, end, colour=_colour(y), width=0.35, is_dashed=y < 0)

    def spot(self, coordinates: Sequence[Any]) -> None:
        self.picture.shapes.append(Circle(self._place([*coordinates, 0]), 0.4, BLACK, 0.8))

    def finish(self) -> Picture:
        """Add the points, their names and the legend."""
        places, shapes = list(map(self._place, self.X.tolist())), self.picture.shapes
        is_few = len(places) <= FEW_POINTS
        for place, y in zip(places, self.problem.y, strict=True):
            self._mark(place, y, 1.2 if is_few else 0.7)
        names = {row: point(row) for row in range(len(places) * is_few)}
        frame = self.left, _BELOW, self.left + _SIDE, _BELOW + self.height
        for row, text, (dx, dy), has_leader in place_names(
            places, names, frame, TEXT_HEIGHT, self.lines
        ):
            x, up = places[row]
            shapes.append(Label((x + dx, up + dy), text))
            if has_leader:
                share = 1 - 0.9 * TEXT_HEIGHT / math.hypot(dx, dy)
                shapes.append(Stroke((x, up), (x + share * dx, up + share * dy), GREY, 0.12))
        for sign, x in ((1, self.left + _SIDE / 2 - 18), (-1, self.left + _SIDE / 2 + 4)):
            self._mark((x, 3), sign, 1.2)
            shapes.append(Label((x + 2.5, 3), f"y = {sign:+}", "start"))
        return self.picture

    def _mark(self, place: Place, y: int, size: float) -> None:
        """Draw a ring or a cross, as the book does. Neither hides the other."""
        width, (across, up) = round(size / 3, 2), place
        if y > 0:
            self.picture.shapes.append(Circle(place, size, _colour(y), width))
        for rise in (-size, size) if y < 0 else ():
            ends = (across - size, up - rise), (across + size, up + rise)
            self.picture.shapes.append(Stroke(*ends, _colour(y), width))

    def _grid(self) -> None:
        shapes, (left, right), (bottom, top) = self.picture.shapes, self.xlim, self.ylim
        # A long label needs fewer ticks.
        longest = max(len(_label(tick)) for tick in _ticks(self.xlim, 7))
        count = max(2, min(7, int(_SIDE / _DIGIT / (longest + 1))))
        across = _ticks(self.xlim, count)
        up = [0.0] if self.is_flat else _ticks(self.ylim, 7)
        whole = range(int(left), int(right) + 1) if self.is_whole else ()
        for x in whole or across:
            self._grid_line((x, bottom), (x, top), x == 0)
        for y in up if self.is_flat else whole or up:
            self._grid_line((left, y), (right, y), y == 0)
        for x in across:
            shapes.append(Label((self._place((x, 0))[0], _BELOW - 3), _label(x), colour=GREY))
        shapes.append(Label((self.left + _SIDE + 2, _BELOW + 1), feature(0), "start"))
        if not self.is_flat:
            for y in up:
                shapes.append(
                    Label((self.left - 1.5, self._place((0, y))[1]), _label(y), "end", GREY)
                )
            shapes.append(Label((self.left, _BELOW + _SIDE + 3.5), feature(1), "start"))

    def _grid_line(self, start: Point, end: Point, is_axis: bool) -> None:
        if is_axis:
            self._line(start, end, colour=GREY, width=0.25)
        else:
            self.picture.shapes.append(
                Stroke(self._place(start), self._place(end), LIGHT_GREY, 0.15)
            )

    def _line(self, *ends: Point, **pen: Any) -> None:
        start, end = map(self._place, ends)
        self.lines.append([start, end])
        self.picture.shapes.append(Stroke(start, end, **pen))

    def _place(self, coordinates: Sequence[Any]) -> Place:
        (left, right), (bottom, top) = self.xlim, self.ylim
        return (
            self.left + float(coordinates[0] - left) / (right - left) * _SIDE,
            _BELOW + float(coordinates[1] - bottom) / (top - bottom) * self.height,
        )


def _colour(y: int) -> str:
    return BLUE if y > 0 else ORANGE


def _ticks(span: Limits, count: int) -> list[float]:
    """Return the round values in the span, with up to `count` steps between them."""
    return list(map(float, multiples(round_step(span, count), span)))


def _label(tick: float) -> str:
    return f"{tick:.12g}"
