"""The answer to an edit: the replay of the new trace, and whether the points are separable."""

from dataclasses import replace
from typing import Any

from rosenblatt.exact import spell, spell_float
from rosenblatt.language import tr
from rosenblatt.play.axes import axes_for, grid
from rosenblatt.play.board import CAPS, Board, Setup
from rosenblatt.separability import Separability, check_separable
from rosenblatt.textbook.result import Trace
from rosenblatt.views.document import Line, as_html, sentence
from rosenblatt.views.plane import convex_hull, cut
from rosenblatt.views.trace.formulas import points
from rosenblatt.views.trace.handout import feature_names
from rosenblatt.views.trace.page.drawing import Drawing
from rosenblatt.views.trace.page.replay import empty_replay, replay
from rosenblatt.views.verdict import one_line

_STAR = "M0-9 2.4-3.2 8.6-2.8 3.8 1.2 5.3 7.3 0 4-5.3 7.3-3.8 1.2-8.6-2.8-2.4-3.2z"
_DIGITS, _MAX_NAMED = 4, 6


def reply(setup: Setup, state: Any) -> dict[str, Any]:
    board = Board.of(setup, state)
    axes = axes_for(board, state.get("axes"), is_dragging=bool(state.get("isDragging")))
    drawing = Drawing(*axes, setup.n_features)
    found, next_cap = None, None
    if board.rows:
        result = board.trace()
        drawing.names = feature_names(result)
        shown, found = replay(result, drawing), _separability(board, result)
        if result.stop_reason == "cap" and result.n_updates < CAPS[-1]:
            next_cap = next(cap for cap in CAPS if cap > board.cap)
    else:
        shown = empty_replay(board.form, setup.classes, drawing)
    shown["html"] |= {
        "verdict": as_html(_verdict(board, found)),
        "overlay": _hulls(board, drawing) + _proof(found, drawing),
    }
    return shown | {
        "axes": axes,
        "grid": grid(board, axes),
        "verdict": "" if found is None else found.verdict,
        "nextCap": next_cap,
        "labels": [
            tr("Point {row} at ({x}), class {label}", row=row, x=x, label=setup.classes[y > 0])
            for row, (x, y) in enumerate(zip(_spelled(board), board.y, strict=True), 1)
        ],
    }


def _spelled(board: Board) -> list[str]:
    return [", ".join(map(spell, row)) for row in board.rows]


def _separability(board: Board, result: Trace) -> Separability | None:
    if len(set(board.y)) < 2:
        return None
    if result.separability is not None:
        return result.separability
    found = check_separable(board.rows, board.y)
    # Novikoff's bound is for a start at zero.
    return replace(found, mistake_bound=None) if any(board.init) else found


def _verdict(board: Board, found: Separability | None) -> list[Any]:
    if not board.rows:
        return [[tr("There are no points.")], [tr("Click in the picture to add one.")]]
    if found is None:
        return [[tr("All points are of one class.")], [tr("Add a point of the other class.")]]
    lines: list[Line] = [sentence(tr("The data: {verdict}."), verdict=one_line(found))]
    if found.witness and found.witness.point is not None:
        shared = ", ".join(spell_float(x, 2 * _DIGITS) for x in found.witness.point)
        lines.append(sentence(tr("★ Both convex hulls hold the point $({x})$."), x=shared))
    elif found.margin and found.support:
        lines.append(
            sentence(
                tr(
                    "The widest margin (green) is ${margin}$, and the support vectors are ${rows}$."
                ),
                margin=spell_float(found.margin, _DIGITS),
                rows=points(found.support, _MAX_NAMED),
            )
        )
    return lines


def _hulls(board: Board, drawing: Drawing) -> str:
    places = [(drawing.place(row), y) for row, y in zip(board.rows, board.y, strict=True)]
    shapes = []
    for name, sign in (("positive", 1), ("negative", -1)):
        corners = convex_hull(place for place, y in places if y == sign)
        outline = " ".join(f"{x},{y}" for x, y in corners)
        shapes.append(f'<polygon class="{name} hull" points="{outline}"/>')
    return "".join(shapes)


def _proof(found: Separability | None, drawing: Drawing) -> str:
    """Draw the point that the hulls share, or the widest hyperplane and its margin."""
    if found is not None and found.witness and found.witness.point is not None:
        x, y = drawing.place(found.witness.point.tolist())
        return f'<path id="shared" transform="translate({x} {y}) scale(2.4)" d="{_STAR}"/>'
    if found is None or found.w is None or found.b is None:
        return ""
    lines = []
    for kind, score in (("margin", -1), ("widest", 0), ("margin", 1)):
        ends = cut(found.w.tolist(), found.b - score, drawing.xlim, drawing.ylim)[0]
        lines.append(f'<polyline class="{kind}" points="{drawing.outline(ends)}"/>')
    return "".join(lines)
