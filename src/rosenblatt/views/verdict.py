"""A verdict on separability: in a line, in full for a terminal or a notebook, and as JSON."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

from rosenblatt.exact import FEW_DIGITS, spell_float
from rosenblatt.separability import Finding, Separability, Witness
from rosenblatt.separability.result import NOT_SEPARABLE, SEPARABLE, UNDECIDED
from rosenblatt.views import document
from rosenblatt.views.document import Element, Heading, Tabular

MAX_IN_A_LINE = 8
MAX_IN_A_TABLE = 40
# If the bound on updates is at least this, the margin is called thin.
THIN_MARGIN_UPDATES = 10_000

_Report = Iterator[Element]
_WORDS = {
    "en": {
        NOT_SEPARABLE: "not separable, see rows {}",
        SEPARABLE: "separable",
        UNDECIDED: "undecided: no proof either way was found within the budget",
        "wide": "separable, and it takes at most {} updates",
        "thin": "separable, but by so thin a margin that it may take {} updates",
        "rounding": "separable only by rounding errors, so in practice not separable",
        "comma": ", ",
        "last": "{} and {}",
        "more": "{} and {:,} more",
    },
    "zh": {
        NOT_SEPARABLE: "线性不可分，见第 {} 行",
        SEPARABLE: "线性可分",
        UNDECIDED: "未能判定：在计算量上限内没有找到证明",
        "wide": "线性可分，至多需要 {} 次更新",
        "thin": "线性可分，但间隔很小，可能需要多达 {} 次更新",
        "rounding": "仅因舍入误差而线性可分，实际上应视为线性不可分",
        "comma": "、",
        "last": "{} 和 {}",
        "more": "{} 行及另外 {:,}",
    },
}


def one_line(result: Separability | Finding, lang: str = "en") -> str:
    """Return the verdict in one line. Rows count from 1."""
    words = _WORDS[lang]
    rows = result.rows if isinstance(result, Finding) else result.witness and result.witness.rows
    if rows:
        line = words[NOT_SEPARABLE].format(_listed(rows, 1, lang))
        return line.replace("rows", "row") if len(rows) == 1 else line
    if result.verdict == SEPARABLE and result.by_rounding:
        return words["rounding"]
    if (bound := result.mistake_bound) is None:
        return words[result.verdict]
    return words["thin" if bound >= THIN_MARGIN_UPDATES else "wide"].format(_at_most(bound))


def _listed(rows: Sequence[int], first: int, lang: str = "en") -> str:
    words = _WORDS[lang]
    shown = [str(row + first) for row in rows[:MAX_IN_A_LINE]]
    if len(rows) > len(shown):
        return words["more"].format(words["comma"].join(shown), len(rows) - len(shown))
    *others, last = shown
    return words["last"].format(words["comma"].join(others), last) if others else last


def _at_most(bound: int) -> str:
    if bound < 10**12:
        return f"{bound:,}"
    return f"{Context(3, ROUND_CEILING).create_decimal(bound):.2e}"


def as_json(result: Separability) -> dict[str, Any]:
    """Return the verdict as plain values. Rows count from 1."""
    found: dict[str, Any] = {"verdict": result.verdict, "classes": result.classes}
    if result.verdict == SEPARABLE:
        found |= {key: np.asarray(getattr(result, key)).tolist() for key in ("w", "b")}
        found |= {
            "margin": result.margin if np.isfinite(result.margin or 0) else None,
            "mistake_bound": result.mistake_bound,
            "widest": result.widest,
            "fits_floats": result.fits_floats,
            "by_rounding": result.by_rounding,
        }
    if result.support:
        found["support"] = [row + 1 for row in result.support]
    if witness := result.witness:
        found["witness"] = vars(witness) | {
            "rows": [row + 1 for row in witness.rows],
            "point": np.asarray(witness.point).tolist(),
            "identical": witness.identical,
        }
    if result.per_class:
        found["per_class"] = [
            {"class": part.classes[1], **as_json(part)} for part in result.per_class
        ]
    return found


def as_text(result: Separability, names: Sequence[str] | None = None, first: int = 0) -> str:
    """Return the full report. `names` are those of the columns, and rows count from `first`."""
    return document.as_text(list(_report(result, names, first))).rstrip("\n")


def as_html(result: Separability) -> str:
    return document.as_notebook(list(_report(result, result.names, 0)))


def _report(result: Separability, names: Sequence[str] | None, first: int) -> _Report:
    if result.per_class:
        yield from _each_class(result.verdict, result.per_class, first)
    elif result.witness:
        yield from _overlap(result.witness, names, first)
    elif result.verdict == SEPARABLE:
        yield from _separator(result, names, first)
    else:
        yield ["Undecided: no proof either way was found within the budget."]
        yield ["Raise the budget, or use fewer columns."]


def _each_class(verdict: str, parts: list[Separability], first: int) -> _Report:
    count = sum(part.verdict == SEPARABLE for part in parts)
    yield [
        f"{verdict.capitalize()}: {count} of the {len(parts)} classes "
        f"{'is' if count == 1 else 'are'} proven separable from the rest."
    ]
    rows = [[str(part.classes[1]), part.verdict, _evidence(part, first)] for part in parts]
    yield Tabular(["class", "against the rest", "evidence"], rows, "<<<")
    if verdict == NOT_SEPARABLE:
        yield ["The joint rule, which picks the class with the top score, may still fit every row."]


def _evidence(result: Separability, first: int) -> str:
    if witness := result.witness:
        return f"rows {_listed(witness.rows, first)}" + " are identical" * witness.identical
    if result.mistake_bound is None:
        return "none within the budget"
    margin = f"margin {'' if result.widest else 'at least '}{result.margin:.6g}"
    thin = "" if result.fits_floats else "; too thin for floats"
    thin = "; only by rounding errors" if result.by_rounding else thin
    return f"{margin}, at most {_at_most(result.mistake_bound)} updates{thin}"


def _overlap(witness: Witness, names: Sequence[str] | None, first: int) -> _Report:
    yield ["Not separable: the perceptron will never converge."]
    labels = witness.labels
    if witness.identical:
        yield [
            f"Rows {_listed(witness.rows, first)} are identical, but one is labelled {labels[0]} "
            f"and the other {labels[1]}."
        ]
        return
    columns = {"row": [row + first for row in witness.rows], "class": labels}
    if witness.point is None:
        columns["must beat"] = witness.rivals
        yield ["Each of these rows must score its class above another. Under the weights below,"]
        yield ["those differences add up to 0 for every model, so they cannot all be positive."]
    else:
        yield [f"With the weights below, these {len(labels)} rows have one mean in both classes,"]
        yield ["and no hyperplane has a point on both sides. Look among them for a wrong label."]
    columns["weight"] = [f"{weight:.6g}" for weight in witness.weights]
    shown = _largest(np.array(witness.weights))
    rows = [[str(column[place]) for column in columns.values()] for place in shown]
    yield Tabular(list(columns), rows, ">" + "<" * (len(columns) - 2))
    if len(shown) < len(labels):
        yield [f"These are the {len(shown)} heaviest of the {len(labels):,} rows."]
    if witness.point is not None:
        yield from _by_column(["shared point"], witness.point, names, [])


def _separator(result: Separability, names: Sequence[str] | None, first: int) -> _Report:
    assert result.mistake_bound is not None
    if result.by_rounding:
        yield ["Separable only by rounding errors: in practice the perceptron will not converge."]
        yield ["The gap is in the last digits. Look for a column that is computed from others."]
    else:
        yield ["Separable: the perceptron will converge."]
    headings, title = ["weight"], "The widest hyperplane, in the data's own units:"
    if result.support:
        yield [f"Positive class: {result.classes[1]}"]
        yield [f"Margin:         {result.margin:.8g}"]
        yield [f"Support rows:   {_listed(result.support, first)}"]
        if not result.widest:
            title = "A separator. The budget ran out before it was shown to be the widest:"
    else:
        headings = list(map(str, result.classes[:MAX_IN_A_TABLE]))
        title = f"Weights of the joint rule, for {len(headings)} of {len(result.classes)} classes:"
    bound = _at_most(result.mistake_bound)
    yield [f"Updates:        at most {bound}, from zero and in any order (Novikoff's bound)"]
    if result.w is not None:
        yield Heading(title)
        digits = result.digits or FEW_DIGITS
        biases = [spell_float(b, digits) for b in np.array(result.b, ndmin=1)[: len(headings)]]
        yield from _by_column(headings, result.w, names, [["(bias)", *biases]], digits)
    if not result.fits_floats:
        yield ["Floating-point numbers cannot hold these weights: rounded, they do not separate."]
    if not (result.fits_floats or result.by_rounding):
        yield ["Centre and rescale the columns to get weights that they can hold."]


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
    yield Tabular(["feature", *headings], rows + extra, "<")
    if len(shown) < len(values):
        yield [f"These are the {len(shown)} largest of the {len(values):,} features."]


def _largest(values: np.ndarray) -> list[int]:
    """Return all indices if they fit in a table, or else those of the largest non-zero values."""
    places = np.flatnonzero(values) if len(values) > MAX_IN_A_TABLE else np.arange(len(values))
    order = np.argsort(-abs(values[places]), kind="stable")
    return sorted(places[order[:MAX_IN_A_TABLE]].tolist())
