"""What the page's script shows: a frame for each row of the book's table, and the text around."""

from collections.abc import Sequence
from typing import Any

from rosenblatt.exact import spell
from rosenblatt.language import tr, trc
from rosenblatt.textbook.result import Trace, TraceState
from rosenblatt.views.counting import Progress, counted, unwatched
from rosenblatt.views.document import (
    Math,
    Tabular,
    Working,
    as_html,
    html_cells,
    html_line,
    sentence,
)
from rosenblatt.views.trace.handout import Handout, title
from rosenblatt.views.trace.page.drawing import Drawing
from rosenblatt.views.trace.working import alphas, loss, working

_MAX_FEATURES, _MAX_GRAM_ROWS = 6, 8


def replay(result: Trace, drawing: Drawing, progress: Progress = unwatched) -> dict[str, Any]:
    problem, is_dual = result.problem, result.form == "dual"
    handout = Handout(result, None, _MAX_FEATURES, _MAX_GRAM_ROWS)
    tables = {form: handout.table(form) for form in ("primal", "dual")}
    *_, last_alpha = alphas(result)
    largest_alpha = max(last_alpha.values(), default=1)
    frames = []
    states = zip(counted(result.states, progress), alphas(result), strict=True)
    for k, (state, alpha) in enumerate(states):
        frame = drawing.frame(state)
        if k:
            shown = working(result, k, alpha, _MAX_FEATURES)
            row = frame["row"] = result.steps[k - 1].row
            if is_dual:
                frame["alpha"] = spell(alpha[row]), round(float(alpha[row] / largest_alpha), 3)
        else:
            shown = _summary(trc("state", "Start"), tables["primal"], 0, state)
        frames.append(frame | {"working": as_html([shown])})
    if result.converged:
        closing = _summary(tr("No mistake is left"), tables["primal"], -1, result.states[-1])
        frames.append(drawing.frame(result.states[-1]) | {"working": as_html([closing])})
    for form, table in tables.items():
        for frame, cells in zip(frames, table.rows, strict=True):
            frame[form] = html_cells(cells)
    shown_now = empty_replay(result.form, problem.classes, drawing)
    shown_now["html"] |= {
        "primal-headings": html_cells(tables["primal"].headings, "th"),
        "dual-headings": html_cells(tables["dual"].headings, "th"),
        "exercise": as_html(list(handout.exercise())),
        "answer": as_html(list(handout.answer())),
    }
    if is_dual:
        gram = as_html([sentence(tr("Gram matrix, $x_i·x_j$:")), handout.gram()])
        shown_now["html"]["gram"] = gram
    return shown_now | {
        "frames": frames,
        "points": drawing.points(problem),
        "y": problem.y,
        "updates": result.n_updates,
        "loopStart": result.loop_start,
    }


def empty_replay(form: str, classes: Sequence[str], drawing: Drawing) -> dict[str, Any]:
    """Return the axes with no points. `html` has the contents of elements, by their ids."""
    html = dict.fromkeys(["primal-headings", "dual-headings", "exercise", "answer", "gram"], "")
    html |= {"negative-name": html_line(classes[0]), "positive-name": html_line(classes[1])}
    frame = dict.fromkeys(
        ["marks", "line", "positive", "negative", "working", "primal", "dual"], ""
    )
    return {
        "html": html | drawing.axes() | {"title": html_line(title(form))},
        "form": form,
        "level": drawing.level,
        "frames": [frame | {"row": None, "mistakes": 0}],
        "points": [],
        "y": [],
        "updates": 0,
        "loopStart": None,
    }


def _summary(title: str, table: Tabular, row: int, state: TraceState) -> Working:
    """The weights are the table's columns between the corrected point and the hyperplane."""
    pairs = zip(table.headings[2:-1], table.rows[row][2:-1], strict=True)
    weights = [part for name, cell in pairs for part in (tr(", "), Math(f"{name} = {cell}"))][1:]
    return Working(
        [title], [(trc("line of working", "weights"), weights), (tr("loss"), loss(state))]
    )
