"""A trace in each format: whole in a file, and shortened for a screen."""

import io
import json
import os
from pathlib import Path

from rosenblatt.atomic import replacing
from rosenblatt.errors import InputError
from rosenblatt.exact import Exact, for_json, ratio, spell
from rosenblatt.language import tr, trc
from rosenblatt.textbook.result import Trace
from rosenblatt.views.counting import Progress, between, counted, unwatched
from rosenblatt.views.document import Tabular, as_markdown, as_notebook, as_text, plain_line
from rosenblatt.views.latex import as_latex
from rosenblatt.views.trace.formulas import hyperplane
from rosenblatt.views.trace.handout import Handout

FORMATS = {".txt": "text", ".md": "markdown", ".tex": "latex"}
FORMATS |= {f".{name}": name for name in ("csv", "json", "html")}
DOCUMENTS = {"text": as_text, "markdown": as_markdown, "latex": as_latex}


def format_of(path: str | os.PathLike[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise InputError(
            tr(
                "Cannot write {path}. End its name with {suffixes}.",
                path=path,
                suffixes=trc("list", ", ").join(FORMATS),
            )
        )
    return FORMATS[suffix]


def render(
    result: Trace,
    format: str,
    *,
    explain: bool = False,
    progress: Progress = unwatched,
) -> str:
    if format in DOCUMENTS:
        # Writing the elements out is the rest of the work.
        elements = Handout(result).elements(explain, between(0, 0.7, progress))
        if format != "text":
            from rosenblatt.views.trace.diagram import last_state

            elements += last_state(result)
        return DOCUMENTS[format](elements)
    match format:
        case "csv":
            return _as_csv(result, explain, progress)
        case "json":
            for state in counted(result.states, progress) if explain else ():
                _ = state.errors  # the slow part, which each state keeps
            return json.dumps(result.to_json(first_row=1, explain=explain)) + "\n"
        case "html":
            from rosenblatt.views.trace.page import as_page

            return as_page(result, progress)
    raise InputError(
        tr(
            "There is no format '{format}'. Choose {formats}.",
            format=format,
            formats=trc("list", ", ").join(FORMATS.values()),
        )
    )


def save(
    result: Trace,
    path: str | os.PathLike[str],
    *,
    explain: bool = False,
    progress: Progress = unwatched,
) -> None:
    write(render(result, format_of(path), explain=explain, progress=progress), path)


def write(text: str, path: str | os.PathLike[str]) -> None:
    with replacing(path) as file:
        file.write(encoded(text, format_of(path)))


def encoded(text: str, format: str) -> bytes:
    # Without a byte-order mark, Excel reads Chinese headings in the local encoding.
    return text.encode("utf-8-sig" if format == "csv" and not text.isascii() else "utf-8")


def for_terminal(result: Trace, *, explain: bool = False, columns: int = 100) -> str:
    return as_text(_shortened(result, columns, explain).elements(explain)).rstrip("\n")


def answer(result: Trace) -> str:
    """Return only the lines that say how the run ended."""
    return as_text(list(_shortened(result, 200).answer())).rstrip("\n")


def for_notebook(result: Trace) -> str:
    return as_notebook(_shortened(result, 140).elements())


def _shortened(result: Trace, columns: int, explain: bool = False) -> Handout:
    """Return a handout with as many features and Gram columns as fit side by side."""

    def fits(table: Tabular) -> bool:
        return max(map(len, as_text([table]).splitlines())) < columns

    handout = Handout(result, max_updates=20 if explain else 60)
    for handout.max_features in range(min(result.problem.n_features, 2 + columns // 8), 0, -1):
        if handout.max_features <= 2 or fits(handout.table("primal")):
            break
    for handout.max_gram_rows in range(20, 1, -1):
        if result.form != "dual" or fits(handout.gram()):
            break
    return handout


def _as_csv(result: Trace, explain: bool, progress: Progress) -> str:
    """Give each number its own column, so that a spreadsheet can work with them."""

    def cell(value: Exact) -> str:
        text = spell(value)
        # Excel takes 1/3 for a date.
        return str(for_json(value.numerator, value.denominator)) if "/" in text else text

    problem, dual = result.problem, result.form == "dual"
    headings = [trc("table heading", "update"), trc("table heading", "misclassified")]
    headings += [f"alpha{i + 1}" for i in range(problem.n_rows * dual)]
    headings += [f"w{j + 1}" for j in range(problem.n_features)]
    headings += [*["b"] * problem.fit_intercept, tr("hyperplane")]
    headings += [tr("score"), trc("count of a trace", "mistakes"), tr("loss")] * explain
    alpha = ["0"] * problem.n_rows * dual
    rows: list[list[object]] = []
    for k, state in enumerate(counted(result.states, progress)):
        row = result.steps[k - 1].row if k else None
        if row is not None and state.scaled_alpha:
            alpha[row] = cell(ratio(state.scaled_alpha[row], problem.alpha_scale))
        w, b = state.w, state.b
        plane = "f(x)=" + plain_line([hyperplane(w, b)])  # a leading minus would be a formula
        weights = map(cell, [*w, b] if problem.fit_intercept else w)
        rows.append([k, "" if row is None else row + 1, *alpha, *weights, plane])
        if explain:
            score = "" if row is None else cell(result.states[k - 1].score(row))
            rows[-1] += [score, state.errors[0], cell(state.loss)]
    if result.converged:
        rows.append([len(rows), trc("table heading", "none"), *rows[-1][2:]])
        if explain:
            rows[-1][-3] = ""
    return csv_text(headings, rows)


def csv_text(headings: list[str], rows: list[list[object]]) -> str:
    from rosenblatt.views.spreadsheet import write_csv

    file = io.BytesIO()
    write_csv(file, headings, rows, bom=False)
    return file.getvalue().decode()
