"""The full report of a verdict on separability, with its proof, for a terminal or a notebook."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from rosenblatt.exact import FEW_DIGITS, spell_float
from rosenblatt.language import tr, trc, trn
from rosenblatt.separability import Separability, Witness
from rosenblatt.separability.result import NOT_SEPARABLE, REST, SEPARABLE, UNDECIDED
from rosenblatt.views import document
from rosenblatt.views.document import Element, Heading, Line, Math, Tabular, Working, sentence
from rosenblatt.views.trace.formulas import write_abridged
from rosenblatt.views.verdict import (
    MAX_IN_A_LINE,
    at_most,
    in_a_word,
    listed_rows,
    named_rows,
)

MAX_IN_A_TABLE = 40

_Report = Iterator[Element]


def as_text(result: Separability, names: Sequence[str] | None = None, first: int = 0) -> str:
    """Return the full report. `names` are those of the columns, and rows count from `first`."""
    return document.as_text(list(_report(result, names, first))).rstrip("\n")


def as_html(result: Separability) -> str:
    return document.as_notebook(list(_report(result, result.names, 0)))


def _report(result: Separability, names: Sequence[str] | None, first: int) -> _Report:
    if result.per_class:
        yield from _each_class(result, result.per_class, first)
    elif result.witness:
        yield from _overlap(result, result.witness, names, first)
    elif result.verdict == SEPARABLE:
        yield from _separable(result, first)
        yield from _separator(result, names)
        yield from _novikoff(result)
    else:
        yield [tr("Undecided: no proof either way was found within the budget.")]
        yield [tr("Raise the budget, or use fewer columns.")]


def _each_class(result: Separability, parts: list[Separability], first: int) -> _Report:
    headline = {
        SEPARABLE: tr("Separable"),
        NOT_SEPARABLE: tr("Not separable"),
        UNDECIDED: tr("Undecided"),
    }[result.verdict]
    yield [
        trn(
            "{verdict}: {n} of the {total} classes is proven separable from the rest.",
            "{verdict}: {n} of the {total} classes are proven separable from the rest.",
            n=sum(part.verdict == SEPARABLE for part in parts),
            verdict=headline,
            total=len(parts),
        )
    ]
    if not result.fit_intercept:
        yield [tr("There is no bias, so each hyperplane must pass through the origin.")]
    rows = [[str(p.classes[1]), in_a_word(p.verdict), _evidence(p, first)] for p in parts]
    yield Tabular(
        [trc("verdict table", "class"), tr("against the rest"), tr("evidence")], rows, "<<<"
    )
    if result.verdict == NOT_SEPARABLE:
        yield [
            tr("The joint rule, which picks the class with the top score, may still fit every row.")
        ]


def _evidence(result: Separability, first: int) -> str:
    if witness := result.witness:
        rows = named_rows(witness.rows, first)
        return tr("{rows} are identical", rows=rows) if witness.identical else rows
    if result.mistake_bound is None:
        return tr("none within the budget")
    values = {"margin": f"{result.margin:.6g}", "bound": at_most(result.mistake_bound)}
    if result.widest:
        evidence = tr("margin {margin}, at most {bound} updates", **values)
    else:
        evidence = tr("margin at least {margin}, at most {bound} updates", **values)
    if result.by_rounding:
        return tr("{evidence}; only by rounding errors", evidence=evidence)
    return (
        evidence if result.fits_floats else tr("{evidence}; too thin for floats", evidence=evidence)
    )


def _overlap(
    result: Separability, witness: Witness, names: Sequence[str] | None, first: int
) -> _Report:
    if result.fit_intercept:
        yield [tr("Not separable: the perceptron will never converge.")]
    else:
        yield [
            tr(
                "Not separable through the origin: without a bias, the perceptron will never "
                "converge."
            )
        ]
    labels = list(map(_label, witness.labels))
    if witness.identical:
        yield [
            tr(
                "Rows {rows} are identical, but one is labelled {one} and the other {other}.",
                rows=listed_rows(witness.rows, first),
                one=labels[0],
                other=labels[1],
            )
        ]
        yield [tr("That point is in the convex hulls of both classes.")]
        return
    columns: dict[str, Sequence[object]] = {
        trc("verdict table", "row"): [row + first for row in witness.rows],
        trc("verdict table", "class"): labels,
    }
    if witness.positive is None:
        columns[tr("must beat")] = witness.rivals
    yield from map(sentence, _reason(witness).splitlines())
    columns[trc("share of a row", "weight")] = [f"{weight:.6g}" for weight in witness.weights]
    shown = _largest(np.array(witness.weights))
    rows = [[str(column[place]) for column in columns.values()] for place in shown]
    yield Tabular(list(columns), rows, ">" + "<" * (len(columns) - 2))
    if len(shown) < len(labels):
        yield [
            tr("These are the {shown} heaviest of the {n:,} rows.", shown=len(shown), n=len(labels))
        ]
    if witness.point is not None:
        yield from _by_column([tr("shared point")], witness.point, names, [])
        yield [
            tr("The classes may overlap, or need a curved boundary (a kernel, or more features).")
        ]
        yield [tr("If they should be separable, one of these rows has a wrong label or value.")]
    elif not result.fit_intercept:
        yield [tr("With a bias, the data may still be separable.")]


def _reason(witness: Witness) -> str:
    """Say why the rows of a witness prove the verdict."""
    if witness.positive is None:
        return tr(
            "Each of these rows must score its class above another. Under the weights below,\n"
            "those differences add up to 0 for every model, so they cannot all be positive."
        )
    if witness.point is None:
        return tr(
            "The convex hull of the points $y_i x_i$ holds the origin: under the weights below,\n"
            "their mean is 0. So no $w$ makes every $y_i (w·x_i)$ positive."
        )
    return tr(
        "The convex hulls of the two classes meet: with the weights below, these {n} rows have\n"
        "one mean in both classes, and no hyperplane has a point on both sides.",
        n=len(witness.rows),
    )


def _label(label: object) -> str:
    return tr(REST) if label is REST else str(label)


def _separable(result: Separability, first: int) -> _Report:
    assert result.mistake_bound is not None
    if result.by_rounding:
        yield [
            tr("Separable only by rounding errors: in practice the perceptron will not converge.")
        ]
        yield [tr("The gap is in the last digits. Look for a column that is computed from others.")]
    elif result.fit_intercept:
        yield [tr("Separable: the perceptron will converge.")]
        if not result.support:
            yield [tr("No two classes have convex hulls that meet.")]
        elif result.widest:
            yield [
                tr(
                    "The convex hulls of the two classes do not meet: they are twice the margin "
                    "apart."
                )
            ]
        else:
            yield [tr("The convex hulls of the two classes do not meet.")]
    else:
        yield [tr("Separable through the origin: the perceptron will converge without a bias.")]
        if result.support:
            yield sentence(tr("The convex hull of the points $y_i x_i$ does not hold the origin."))
    if result.support:
        yield [tr("Positive class: {label}", label=result.classes[1])]
        yield [tr("Margin:         {margin:.8g}", margin=result.margin)]
        yield [tr("Support rows:   {rows}", rows=listed_rows(result.support, first))]
    yield [
        tr(
            "Updates:        at most {bound}, from zero and in any order (Novikoff's bound)",
            bound=at_most(result.mistake_bound),
        )
    ]


def _separator(result: Separability, names: Sequence[str] | None) -> _Report:
    headings = [trc("of a feature", "weight")]
    if not result.support:
        headings = list(map(str, result.classes[:MAX_IN_A_TABLE]))
        title = tr(
            "Weights of the joint rule, for {shown} of {n} classes:",
            shown=len(headings),
            n=len(result.classes),
        )
    elif result.widest:
        title = tr("The widest hyperplane, in the data's own units:")
    else:
        title = tr("A separator. The budget ran out before it was shown to be the widest:")
    if result.w is not None:
        yield Heading(title)
        digits = result.digits or FEW_DIGITS
        biases = [spell_float(b, digits) for b in np.array(result.b, ndmin=1)[: len(headings)]]
        extra = [[tr("(bias)"), *biases]] if result.fit_intercept else []
        yield from _by_column(headings, result.w, names, extra, digits)
    if not result.fits_floats:
        yield [
            tr("Floating-point numbers cannot hold these weights: rounded, they do not separate.")
        ]
    if not (result.fits_floats or result.by_rounding) and result.fit_intercept:
        yield [tr("Centre and rescale the columns to get weights that they can hold.")]


def _novikoff(result: Separability) -> _Report:
    """Work out the bound, so that a student can check it."""
    radius, gamma, w_hat = result.radius, result.gamma, result.w_hat
    if not (radius and gamma and w_hat is not None):
        return
    squares = radius * radius, 1 / gamma / gamma
    if not 0 < math.prod(squares) < math.inf:
        return
    r2, g2, product = map(spell_float, [*squares, math.prod(squares)])
    x, w = ("x̂", "ŵ") if result.fit_intercept else ("x", "w")
    if result.fit_intercept:
        title = sentence(
            tr("Novikoff's bound, with the bias as a coordinate: $x̂ = (x, 1)$, $ŵ = (w, b)$")
        )
    else:
        title = [tr("Novikoff's bound, without a bias:")]
    if w_hat.ndim == 1:
        longest, least = f"max ‖{x}‖", f"min y({w}·{x})"
        scaled, unit = (
            ", ".join(write_abridged(v, spell_float, MAX_IN_A_LINE))
            for v in ((w_hat / gamma).tolist(), w_hat.tolist())
        )
        weights: list[tuple[str, Line]] = [
            (trc("line of the bound", "direction"), [Math(f"{w} = ({scaled}) / √({g2})")]),
            (tr("of length 1"), [Math(f"{w} = ({unit})")]),
        ]
    else:
        longest, least, weights = f"√(2) max ‖{x}‖", f"min ({w}_y·{x} - {w}_k·{x})", []
    yield Working(
        title,
        [
            (
                trc("line of the bound", "radius"),
                [Math(f"R = {longest} = {radius:.8g}"), tr(", "), Math(f"R² = {r2}")],
            ),
            *weights,
            (
                trc("line of the bound", "its margin"),
                [Math(f"γ = {least} = {gamma:.8g}"), tr(", "), Math(f"1/γ² = {g2}")],
            ),
            (trc("line of the bound", "updates"), [Math(f"k ≤ (R/γ)² = {r2} × {g2} = {product}")]),
        ],
    )
    if w_hat.ndim > 1:
        yield sentence(
            tr(
                "Here $y$ is a row's class and $k$ any other. The weights of all classes together "
                "have length 1."
            )
        )
    elif result.fit_intercept:
        yield sentence(
            tr("$γ$ is not the margin above, which is a distance: $min y(w·x+b) / ‖w‖$.")
        )
        yield sentence(
            tr(
                "$γ$ divides by $‖(w, b)‖$ instead, so it is never larger, and its best $ŵ$ may "
                "differ."
            )
        )
    else:
        yield sentence(tr("Without a bias, $γ$ is the margin above."))


def _by_column(
    headings: list[str],
    values: np.ndarray,
    names: Sequence[str] | None,
    extra: list[list[str]],
    digits: int = FEW_DIGITS,
) -> _Report:
    values = np.atleast_2d(values)[: len(headings)].T
    shown = _largest(abs(values).max(axis=1))
    rows = [
        [names[j] if names else str(j), *(spell_float(v, digits) for v in values[j])] for j in shown
    ]
    yield Tabular([trc("verdict table", "feature"), *headings], rows + extra, "<")
    if len(shown) < len(values):
        yield [
            tr(
                "These are the {shown} largest of the {n:,} features.",
                shown=len(shown),
                n=len(values),
            )
        ]


def _largest(values: np.ndarray) -> list[int]:
    """Return all indices if they fit in a table, or else those of the largest non-zero values."""
    places = np.flatnonzero(values) if len(values) > MAX_IN_A_TABLE else np.arange(len(values))
    order = np.argsort(-abs(values[places]), kind="stable")
    return sorted(places[order[:MAX_IN_A_TABLE]].tolist())
