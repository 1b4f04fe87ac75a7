"""A verdict on separability: in a line, in full for a terminal or a notebook, and as JSON."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

from rosenblatt.separability import Finding, Separability, Witness
from rosenblatt.separability.result import NOT_SEPARABLE, SEPARABLE, UNDECIDED
from rosenblatt.views import document
from rosenblatt.views.document import Block, Heading, Table

MOST_IN_A_LINE = 8
MOST_IN_A_TABLE = 40
# From this many updates on, the margin is what stands in the way.
THIN = 10_000

_WORDS = {
    "en": {
        NOT_SEPARABLE: "not separable, see rows {}",
        SEPARABLE: "separable",
        UNDECIDED: "undecided: no proof either way was found within the budget",
        "wide": "separable, and it takes at most {} updates",
        "thin": "separable, but by so thin a margin that it may take {} updates",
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
        "comma": "、",
        "last": "{} 和 {}",
        "more": "{} 行及另外 {:,}",
    },
}


def one_line(result: Separability | Finding, lang: str = "en") -> str:
    """Rows count from 1."""
    words = _WORDS[lang]
    rows = result.rows if isinstance(result, Finding) else result.witness and result.witness.rows
    if rows:
        line = words[NOT_SEPARABLE].format(_listed(rows, 1, lang))
        return line.replace("rows", "row") if len(rows) == 1 else line
    if (bound := result.mistake_bound) is None:
        return words[result.verdict]
    return words["thin" if bound >= THIN else "wide"].format(_at_most(bound))


def _listed(rows: Sequence[int], first: int, lang: str = "en") -> str:
    words = _WORDS[lang]
    shown = [str(row + first) for row in rows[:MOST_IN_A_LINE]]
    if len(rows) > len(shown):
        return words["more"].format(words["comma"].join(shown), len(rows) - len(shown))
    *others, last = shown
    return words["last"].format(words["comma"].join(others), last) if others else last


def _at_most(bound: int) -> str:
    if bound < 10**12:
        return f"{bound:,}"
    return f"{Context(3, ROUND_CEILING).create_decimal(bound):.2e}"


def as_json(result: Separability) -> dict[str, Any]:
    """Rows count from 1."""
    found: dict[str, Any] = {"verdict": result.verdict, "classes": result.classes}
    if result.verdict == SEPARABLE:
        found |= {key: np.asarray(getattr(result, key)).tolist() for key in ("w", "b")}
        found |= {
            "margin": result.margin if np.isfinite(result.margin or 0) else None,
            "mistake_bound": result.mistake_bound,
            "widest": result.widest,
            "fits_floats": result.fits_floats,
        }
    if result.support:
        found["support"] = [row + 1 for row in result.support]
    if witness := result.witness:
        found["witness"] = {
            "rows": [row + 1 for row in witness.rows],
            "weights": witness.weights,
            "positive": witness.positive,
            "point": witness.point.tolist(),
            "identical": witness.identical,
        }
    if result.per_class:
        found["per_class"] = [
            {"class": part.classes[1], **as_json(part)} for part in result.per_class
        ]
    return found


def as_text(result: Separability, names: Sequence[str] | None = None, first: int = 0) -> str:
    """`names` are those of the columns, and rows count from `first`."""
    return document.as_text(list(_report(result, names, first))).rstrip("\n")


def as_html(result: Separability) -> str:
    return document.as_notebook(list(_report(result, result.names, 0)))


_Report = Iterator[Block]


def _lines(*lines: str) -> _Report:
    return ([line] for line in lines)


def _report(result: Separability, names: Sequence[str] | None, first: int) -> _Report:
    if result.per_class:
        yield from _each_class(result.verdict, result.per_class, first)
    elif result.witness:
        yield from _overlap(result.witness, result.classes, names, first)
    elif result.verdict == SEPARABLE:
        yield from _separator(result, names, first)
    else:
        yield from _lines(
            "Undecided: no proof either way was found within the budget.",
            "Raise the budget, or use fewer columns.",
        )


def _each_class(verdict: str, parts: list[Separability], first: int) -> _Report:
    count = sum(part.verdict == SEPARABLE for part in parts)
    yield [
        f"{verdict.capitalize()}: {count} of the {len(parts)} classes "
        f"{'is' if count == 1 else 'are'} proven separable from the rest."
    ]
    rows = [[str(part.classes[1]), part.verdict, _evidence(part, first)] for part in parts]
    yield Table(["class", "against the rest", "evidence"], rows, "<<<")
    if verdict == NOT_SEPARABLE:
        yield ["A joint model, which picks the class with the top score, may still fit every row."]


def _evidence(result: Separability, first: int) -> str:
    if witness := result.witness:
        return f"rows {_listed(witness.rows, first)}" + " are identical" * witness.identical
    if result.mistake_bound is None:
        return "none within the budget"
    return (
        f"margin {'' if result.widest else 'at least '}{result.margin:.6g}, "
        f"at most {_at_most(result.mistake_bound)} updates"
        + "; too thin for floats"
        * (not result.fits_floats)
    )


def _overlap(
    witness: Witness, classes: list[Any], names: Sequence[str] | None, first: int
) -> _Report:
    headline = "Not separable: the perceptron will never converge."
    labels = [classes[side] for side in witness.positive]
    if witness.identical:
        yield from _lines(
            headline,
            f"Rows {_listed(witness.rows, first)} are identical, but one is labelled {labels[0]} "
            f"and the other {labels[1]}.",
        )
        return
    yield from _lines(
        headline,
        f"Under the weights below, the mean of these {len(labels)} rows is the same point in both "
        "classes,",
        "and no hyperplane has a point on both its sides. Look among them for a wrong label.",
    )
    rows = [
        [str(row + first), str(label), f"{weight:.6g}"]
        for row, label, weight in zip(witness.rows, labels, witness.weights, strict=True)
    ]
    shown = _largest(np.array(witness.weights))
    yield Table(["row", "class", "weight"], [rows[place] for place in shown], "><")
    if len(shown) < len(rows):
        yield [f"These are the {len(shown)} heaviest of the {len(rows):,} rows."]
    yield from _by_column("shared point", witness.point, names, [])


def _separator(result: Separability, names: Sequence[str] | None, first: int) -> _Report:
    assert result.support and result.mistake_bound is not None
    yield from _lines(
        "Separable: the perceptron will converge.",
        f"Positive class: {result.classes[1]}",
        f"Margin:         {result.margin:.8g}",
        f"Support rows:   {_listed(result.support, first)}",
        f"Updates:        at most {_at_most(result.mistake_bound)}, from zero and in any order "
        "(Novikoff's bound)",
    )
    if result.w is not None:
        yield Heading(
            "The widest hyperplane, in the data's own units:"
            if result.widest
            else "A separator. The budget ran out before it was shown to be the widest:"
        )
        yield from _by_column("weight", result.w, names, [["(bias)", f"{result.b:.8g}"]])
    if not result.fits_floats:
        yield from _lines(
            "Floating-point numbers cannot hold this hyperplane: rounded, it does not separate.",
            "Centre and rescale the columns to get one that they can.",
        )


def _by_column(
    heading: str, values: np.ndarray, names: Sequence[str] | None, extra: list[list[str]]
) -> _Report:
    shown = _largest(values)
    rows = [[str(j) if names is None else names[j], f"{values[j]:.8g}"] for j in shown]
    yield Table(["feature", heading], rows + extra, "<")
    if len(shown) < len(values):
        yield [f"These are the {len(shown)} largest of the {len(values):,} features."]


def _largest(values: np.ndarray) -> list[int]:
    """All the places if they fit in a table, else those of the largest values other than 0."""
    places = np.flatnonzero(values) if len(values) > MOST_IN_A_TABLE else np.arange(len(values))
    order = np.argsort(-abs(values[places]), kind="stable")
    return sorted(places[order[:MOST_IN_A_TABLE]].tolist())
