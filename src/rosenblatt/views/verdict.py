"""A verdict on separability: in a word, in a line, and as JSON."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

from rosenblatt.language import tr, translatable, trc, trn
from rosenblatt.separability import Finding, Separability
from rosenblatt.separability.result import NOT_SEPARABLE, SEPARABLE, UNDECIDED

MAX_IN_A_LINE = 8
# If the bound on updates is at least this, the margin is called thin.
THIN_MARGIN_UPDATES = 10_000

_VERDICTS = {
    SEPARABLE: translatable("separable"),
    NOT_SEPARABLE: translatable("not separable"),
    UNDECIDED: translatable("undecided"),
}


def in_a_word(verdict: str) -> str:
    return tr(_VERDICTS[verdict])


def one_line(result: Separability | Finding) -> str:
    """Return the verdict in one line. Rows count from 1."""
    rows = result.rows if isinstance(result, Finding) else result.witness and result.witness.rows
    if rows:
        if isinstance(result, Separability) and not result.fit_intercept:
            return tr("not separable through the origin, see {rows}", rows=named_rows(rows, 1))
        return tr("not separable, see {rows}", rows=named_rows(rows, 1))
    if result.verdict == UNDECIDED:
        return tr("undecided: no proof either way was found within the budget")
    if result.by_rounding:
        return tr("separable only by rounding errors, so in practice not separable")
    if (bound := result.mistake_bound) is None:
        return in_a_word(result.verdict)
    if bound >= THIN_MARGIN_UPDATES:
        return tr(
            "separable, but the margin is thin for the size of the numbers, so it may take up to "
            "{bound} updates",
            bound=at_most(bound),
        )
    return tr("separable, and it takes at most {bound} updates", bound=at_most(bound))


def named_rows(rows: Sequence[int], first: int) -> str:
    """Write "rows 1, 2 and 3"."""
    if (more := len(rows) - MAX_IN_A_LINE) > 0:
        return tr("rows {rows} and {more:,} more", rows=with_commas(rows[:-more], first), more=more)
    return trn("row {rows}", "rows {rows}", n=len(rows), rows=listed_rows(rows, first))


def listed_rows(rows: Sequence[int], first: int) -> str:
    """Write "1, 2 and 3"."""
    if (more := len(rows) - MAX_IN_A_LINE) > 0:
        return tr("{rows} and {more:,} more", rows=with_commas(rows[:-more], first), more=more)
    if len(rows) == 1:
        return str(rows[0] + first)
    return tr("{rows} and {last}", rows=with_commas(rows[:-1], first), last=rows[-1] + first)


def with_commas(rows: Sequence[int], first: int) -> str:
    return trc("between row numbers", ", ").join(str(row + first) for row in rows)


def at_most(bound: int) -> str:
    if bound < 10**12:
        return f"{bound:,}"
    return f"{Context(3, ROUND_CEILING).create_decimal(bound):.2e}"


def as_json(result: Separability) -> dict[str, Any]:
    """Return the verdict as plain values. Rows count from 1."""
    found: dict[str, Any] = {"verdict": result.verdict, "classes": result.classes}
    found["fit_intercept"] = result.fit_intercept
    if result.verdict == SEPARABLE:
        found |= {key: np.asarray(getattr(result, key)).tolist() for key in ("w", "b")}
        found |= {
            "margin": result.margin if np.isfinite(result.margin or 0) else None,
            "mistake_bound": result.mistake_bound,
            "radius": result.radius,
            "gamma": result.gamma,
            "w_hat": np.asarray(result.w_hat).tolist(),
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
        }
    if result.per_class:
        found["per_class"] = [
            {"class": part.classes[1], **as_json(part)} for part in result.per_class
        ]
    return found
