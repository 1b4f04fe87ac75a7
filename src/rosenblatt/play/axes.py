"""The live picture's axes, which move only when they must, and the grid that points snap to."""

import math
from typing import Any

from rosenblatt.play.board import MAX_DIGITS, Board, not_understood
from rosenblatt.views.plane import FEW_POINTS, Limits, limits, multiples, round_step
from rosenblatt.views.trace.page.drawing import HEIGHT, WIDTH

Axes = tuple[Limits, Limits]
_BORDER = 0.03  # the share of an axis, at each end, to which no point is dragged
_ZOOM = 1.5


def axes_for(board: Board, given: Any, *, is_dragging: bool) -> Axes:
    """Keep the `given` axes. Once a point rests at their edge, widen them; outside, fit anew."""
    columns = [[float(row[j]) for row in board.rows] for j in range(board.setup.n_features)]
    axes = _fitted(columns) if given is None else _checked(given)
    if is_dragging or not board.rows:
        return axes
    if any(min(x) < low or high < max(x) for x, (low, high) in zip(columns, axes, strict=False)):
        return _fitted(columns)
    for x, lines in zip(columns, grid(board, axes), strict=True):
        if given is not None and (min(x) <= float(lines[0]) or float(lines[-1]) <= max(x)):
            return _scaled(axes[0], _ZOOM), _scaled(axes[1], _ZOOM)
    return axes


def grid(board: Board, axes: Axes) -> list[list[str]]:
    """Return the round numbers along each feature's axis. Many points get a finer grid."""
    n_steps = 30 if len(board.rows) <= FEW_POINTS else 100
    steps = [round_step(span, n_steps) for span in axes]
    if math.isclose(_stretch(axes), 1):
        steps[1] = steps[0]
    return [
        [f"{value:f}" for value in multiples(step, _scaled(span, 1 - 2 * _BORDER))]
        for step, span in zip(steps, axes[: board.setup.n_features], strict=False)
    ]


def _fitted(columns: list[list[float]]) -> Axes:
    spans = [limits(x or [1, 4], origin=True) for x in columns]
    if len(spans) == 1:
        return spans[0], (-1, 1)
    # With one unit on both axes the margin looks as wide as it is, so take that where it suits.
    stretch = _stretch((spans[0], spans[1]))
    if 1 / 2 <= stretch <= 2:
        return _scaled(spans[0], max(1, 1 / stretch)), _scaled(spans[1], max(1, stretch))
    return spans[0], spans[1]


def _checked(given: Any) -> Axes:
    def is_span(low: float, high: float) -> bool:
        size = max(abs(low), abs(high))
        return size < 10 ** (2 * MAX_DIGITS) and high - low > max(size / 2**53, 1e-100)

    match given:
        case [[int() | float(), int() | float()] as x, [int() | float(), int() | float()] as y]:
            if is_span(*x) and is_span(*y):
                return (float(x[0]), float(x[1])), (float(y[0]), float(y[1]))
    raise not_understood()


def _stretch(axes: Axes) -> float:
    """Return how many times as long a unit is drawn upwards as across."""
    (left, right), (bottom, top) = axes
    return (right - left) / WIDTH / ((top - bottom) / HEIGHT)


def _scaled(span: Limits, factor: float) -> Limits:
    more = (span[1] - span[0]) * (factor - 1) / 2
    return span[0] - more, span[1] + more
