"""A question sheet and its answer key, in each format of a handout."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from rosenblatt.language import current, tr, trc
from rosenblatt.textbook.result import Trace
from rosenblatt.views.document import (
    Element,
    Heading,
    Illustration,
    Line,
    as_html,
    html_line,
    sentence,
)
from rosenblatt.views.trace import formulas
from rosenblatt.views.trace.diagram import Diagram
from rosenblatt.views.trace.formats import DOCUMENTS, csv_text
from rosenblatt.views.trace.handout import Handout, weights

_STYLE = """
@page { size: A4; margin: 15mm }
body { font: 10pt/1.4 system-ui, sans-serif; max-width: 180mm; margin: auto }
@media screen { body { padding: 16px } }
h1 { font-size: 16pt; margin: 0 0 2mm }
h4 { font-size: 12pt; margin: 0 0 1mm; break-after: avoid }
p { margin: 0 0 1.5mm }
sub, sup { line-height: 0 }
section { display: flow-root; break-inside: avoid; border-top: 1px solid #999; padding: 2mm 0 }
svg { float: right; margin-left: 3mm; max-width: 100% }
@media screen and (max-width: 600px) { svg { float: none } }
table { display: inline-table; vertical-align: top; border-collapse: collapse; margin: 0 3mm 2mm 0 }
th, td { padding: 0 1.5mm; text-align: right; font-size: 9pt }
th { border-bottom: 1px solid; font-weight: 600 }
tr { break-inside: avoid }
"""


def questions(results: Sequence[Trace], format: str, reach: int) -> str:
    """Return the question sheet. Its grids run from `-reach` to `reach`."""
    if format == "json":
        return json.dumps({"exercises": list(map(_question_json, results))}) + "\n"
    if format == "csv":
        return _questions_csv(results)
    sections = [_question(number, result, reach) for number, result in enumerate(results, 1)]
    intro = [tr("Name: ______________    Date: ______________")]
    return _document(tr("Perceptron exercises"), intro, sections, format)


def answers(results: Sequence[Trace], format: str, reach: int, command: str) -> str:
    """Return the answer key. It names the `command` that makes the same exercises again."""
    if format == "json":
        return json.dumps(as_json(results)) + "\n"
    if format == "csv":
        return _answers_csv(results)
    sections = [_answer(number, result, reach) for number, result in enumerate(results, 1)]
    intro = [tr("To make these exercises again: {command}", command=command)]
    return _document(tr("Perceptron exercises: answers"), intro, sections, format)


def as_json(results: Sequence[Trace]) -> dict[str, Any]:
    return {"exercises": [_question_json(r) | r.to_json(first_row=1) for r in results]}


def _question_json(result: Trace) -> dict[str, Any]:
    rule = {"form": result.form, "order": result.order, "eta": result.problem.rate}
    return {"X": result.X, "y": result.y, **rule, "fit_intercept": result.problem.fit_intercept}


def _document(title: str, intro: Line, sections: list[list[Element]], format: str) -> str:
    top: list[Element] = [Heading(title, is_title=True), intro]
    if format != "html":
        return DOCUMENTS[format]([*top, *(part for section in sections for part in section)])
    body = "\n".join(f"<section>\n{as_html(section)}\n</section>" for section in sections)
    return (
        f'<!doctype html>\n<html lang="{current()}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html_line(title)}</title>\n<style>{_STYLE}</style>\n</head>\n"
        f"<body>\n{as_html(top)}\n{body}\n</body>\n</html>\n"
    )


def _heading(number: int, result: Trace) -> Heading:
    if result.form == "dual":
        return Heading(tr("Exercise {number} (dual form)", number=number))
    return Heading(tr("Exercise {number} (primal form)", number=number))


def _question(number: int, result: Trace, reach: int) -> list[Element]:
    """Nothing here may depend on how the run ends."""
    lines = [*Handout(result).classes(math.inf), *map(sentence, _instructions(result))]
    if result.problem.n_features > 2:
        return [_heading(number, result), *lines]
    return [_heading(number, result), Illustration(Diagram(result.problem, reach).finish(), lines)]


def _instructions(result: Trace) -> Iterator[str]:
    has_bias, is_dual = result.problem.fit_intercept, result.form == "dual"
    start = "$α = 0$" if is_dual else "$w = 0$"
    score = "Σ α_j y_j x_j·x_i" if is_dual else "w·x_i"
    update = "$α_i ← α_i + η$" if is_dual else "$w ← w + η y_i x_i$"
    if has_bias:
        start, score = f"{start}{tr(', ')}$b = 0$", f"{score} + b"
        update = f"{update}{tr(', ')}$b ← b + η y_i$"
        yield tr("Start from {start}, with $η = 1$.", start=start)
    else:
        yield tr("There is no bias. Start from {start}, with $η = 1$.", start=start)
    test = f"y_i({score}) ≤ 0"
    yield tr("A point is misclassified if ${test}$, so a score of 0 is a mistake.", test=test)
    yield tr("To correct it: {update}.", update=update)
    if result.order == "first":
        yield tr("Each time, search from $x_1$ on, and correct the first misclassified point.")
    else:
        yield tr(
            "Test the points in turn, from $x_1$, and correct each misclassified one. After an "
            "update go on with the next point, and after the last point with $x_1$."
        )
    if is_dual:
        yield tr(
            "(a) Write down the Gram matrix, and a table of the updates with $w = Σ α_i y_i x_i$."
        )
    else:
        yield tr("(a) Write down a table of the updates.")
    if result.problem.n_features > 2:
        yield tr("(b) If no mistake is left, give the separating hyperplane.")
    else:
        yield tr("(b) If no mistake is left, give the separating hyperplane, and draw it.")
    state = "$(w, b)$" if has_bias else "$w$"
    if result.order == "first":
        yield tr(
            "(c) If instead {state} comes back to an earlier value, stop. Give the loop, and "
            "explain why no hyperplane of this kind separates the points.",
            state=state,
        )
    else:
        yield tr(
            "(c) If instead {state} comes back to an earlier value, with the same point to test "
            "next, stop. Give the loop, and explain why no hyperplane of this kind separates the "
            "points.",
            state=state,
        )


def _answer(number: int, result: Trace, reach: int) -> list[Element]:
    handout = Handout(result)
    lines = [*handout.classes(math.inf), *handout.ending()]
    diagram = Diagram(result.problem, reach) if result.problem.n_features <= 2 else None
    if not result.converged:
        lines += map(sentence, _reason(result, diagram))
    elif diagram:
        diagram.boundary(result.states[-1])
    summary: Sequence[Element] = [Illustration(diagram.finish(), lines)] if diagram else lines
    table = handout.table(result.form)
    if result.form == "primal":
        return [_heading(number, result), *summary, table]
    # Alpha only grows, so it takes w to see a loop.
    primal = handout.table("primal")
    table.headings = [*table.headings, primal.headings[2]]
    table.rows = [[*row, other[2]] for row, other in zip(table.rows, primal.rows, strict=True)]
    table.align += "<"
    gram = handout.gram()
    # In its corner, the name cannot be parted from the matrix at the end of a page.
    gram.headings = [tr("Gram matrix"), *gram.headings[1:]]
    return [_heading(number, result), *summary, gram, table]


def _reason(result: Trace, diagram: Diagram | None) -> Iterator[str]:
    """Derive from the loop that the points are not separable, and draw that."""
    X, y = result.X, result.y
    counts = Counter(sorted(step.row for step in result.steps[result.loop_start :]))
    terms = [(count * y[row], str(formulas.point(row))) for row, count in counts.items()]
    yield tr(
        "The loop starts and ends at {weights}, so its updates add up to zero: ${total} = 0$.",
        weights=weights(result.states[-1]),
        total=formulas.combination(terms, None),
    )
    if not result.problem.fit_intercept:
        yield tr(
            "If every $y_i (w·x_i)$ were positive, the product of $w$ with that sum would be "
            "positive, not 0. So no hyperplane through the origin separates the points."
        )
        return
    half, means = counts.total() // 2, []
    for sign in (1, -1):
        own = {row: count for row, count in counts.items() if y[row] == sign}
        shares = [(Fraction(count, half), str(formulas.point(row))) for row, count in own.items()]
        means.append(formulas.combination(shares, None))
        if diagram:
            diagram.hull([X[row] for row in own], sign)
    shared = [
        Fraction(sum(count * X[row][j] for row, count in own.items()), half)
        for j in range(len(X[0]))
    ]
    if diagram:
        diagram.spot(shared)
    yield tr(
        "So ${means}$ is in the convex hulls of both classes. No hyperplane has a point on both "
        "sides, so the points are not linearly separable.",
        means=" = ".join([*means, formulas.vector(shared)]),
    )


def _questions_csv(results: Sequence[Trace]) -> str:
    features = [f"x({j + 1})" for j in range(results[0].problem.n_features)]
    rows: list[list[object]] = [
        [number, result.form, row + 1, *x, y]
        for number, result in enumerate(results, 1)
        for row, (x, y) in enumerate(zip(result.X, result.y, strict=True))
    ]
    return csv_text(
        [tr("exercise"), trc("of the rule", "form"), trc("axis", "row"), *features, "y"], rows
    )


def _answers_csv(results: Sequence[Trace]) -> str:
    problem = results[0].problem
    headings = [tr("exercise"), trc("of a run", "ending"), trc("count of a trace", "updates")]
    headings += [*(f"w{j + 1}" for j in range(problem.n_features)), *["b"] * problem.fit_intercept]
    rows: list[list[object]] = [
        [
            number,
            r.stop_reason,
            r.n_updates,
            *r.w,
            *[r.b] * problem.fit_intercept,
            " ".join(f"x{step.row + 1}" for step in r.steps),
        ]
        for number, r in enumerate(results, 1)
    ]
    return csv_text([*headings, trc("table heading", "misclassified")], rows)
