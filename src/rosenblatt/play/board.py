"""The points and settings that the page sends, checked, and their trace."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.exact import as_typed
from rosenblatt.language import tr
from rosenblatt.textbook.problem import Problem
from rosenblatt.textbook.result import Trace
from rosenblatt.textbook.run import DEFAULT_CAP, FORMS, ORDERS, run

MAX_POINTS = 200
MAX_DIGITS = 40
# The updates that the rule may make. An edit takes the first cap, so that it is quick.
CAPS = (60, 1_000, DEFAULT_CAP)
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)


@dataclass(frozen=True)
class Setup:
    """What the command fixes, and the page cannot change."""

    n_features: int
    names: Sequence[str]
    classes: Sequence[str]  # the negative one, then the positive one
    seed: int = 0
    label: str | None = None  # the name of the classes' column


@dataclass(frozen=True)
class Board:
    setup: Setup
    rows: list[list[Fraction]]
    y: list[int]
    eta: Fraction
    init: list[Fraction]
    form: str
    order: str
    picks: list[int]  # the rows that the user corrected, from 1; then the rule goes on
    cap: int

    @classmethod
    def of(cls, setup: Setup, state: Any) -> "Board":
        """Check the page's state. Its numbers are text, so that they stay exact."""
        match state:
            case {
                "points": list(points),
                "eta": eta,
                "init": list(init),
                "form": str(form),
                "order": str(order),
                "picks": list(picks),
                "cap": int(cap),
            } if form in FORMS and order in ORDERS and len(init) == setup.n_features + 1:
                if len(points) > MAX_POINTS:
                    raise InputError(
                        tr("The page holds {limit} points. Delete one first.", limit=MAX_POINTS)
                    )
                if len(picks) > CAPS[-1] or cap > CAPS[-1]:
                    raise InputError(tr("The page holds {limit:,} updates.", limit=CAPS[-1]))
                if cap >= 0 and all(type(pick) is int for pick in picks):
                    pairs = [_point(point, setup.n_features) for point in points]
                    rows, y = [x for x, _ in pairs], [sign for _, sign in pairs]
                    return cls(setup, rows, y, _rate(eta), _start(init), form, order, picks, cap)
        raise not_understood()

    def trace(self) -> Trace:
        """Correct the picked rows, and then those that the rule chooses. It needs a point."""
        setup, cap = self.setup, min(len(self.picks) + self.cap, CAPS[-1])
        problem = Problem(self.rows, self.y, self.eta, self.init, setup.names, setup.classes)
        if not self.picks:
            return run(problem, self.form, self.order, setup.seed, cap)
        picked = run(problem, "primal", self.picks, setup.seed, cap, first_row=1)
        # A cyclic scan goes on from the row after the last pick.
        shift = self.picks[-1] if self.order == "cyclic" else 0
        rows, y = self.rows[shift:] + self.rows[:shift], self.y[shift:] + self.y[:shift]
        remaining = Problem(rows, y, self.eta, [*picked.w, picked.b])
        rest = run(remaining, "primal", self.order, setup.seed, cap - len(self.picks))
        order = self.picks + [(step.row + shift) % len(rows) + 1 for step in rest.steps]
        return replace(
            run(problem, self.form, order, setup.seed, cap, first_row=1),
            order=self.order,
            n_picks=len(self.picks),
            stop_reason=rest.stop_reason,
            loop_start=None if rest.loop_start is None else rest.loop_start + len(self.picks),
        )


def not_understood() -> InputError:
    return InputError(tr("The request is not understood. Reload the page."))


def _point(point: Any, n_features: int) -> tuple[list[Fraction], int]:
    match point:
        case {"x": list(x), "y": 1 | -1 as y} if len(x) == n_features:
            return [_coordinate(text) for text in x], int(y)
    raise not_understood()


def _coordinate(text: Any) -> Fraction:
    # A fraction such as 1/3 could not be saved in a CSV file.
    if (value := _number(text)) is None or "/" in text:
        raise InputError(
            tr("A coordinate must be a decimal such as 2.5, of up to {n} digits.", n=MAX_DIGITS)
        )
    return value


def _rate(text: Any) -> Fraction:
    if (value := _number(text)) is None or value <= 0:
        raise InputError(
            tr(
                "The rate η must be a number above 0 such as 1, 0.1 or 1/3, of up to {n} digits.",
                n=MAX_DIGITS,
            )
        )
    return value


def _start(texts: list[Any]) -> list[Fraction]:
    values = [value for text in texts if (value := _number(text)) is not None]
    if len(values) < len(texts):
        raise InputError(
            tr(
                "Each starting value must be a number such as 0, -0.5 or 1/3, of up to {n} digits.",
                n=MAX_DIGITS,
            )
        )
    return values


def _number(text: Any) -> Fraction | None:
    is_short = isinstance(text, str) and len(text) <= 3 * MAX_DIGITS
    if is_short and all(map(_DECIMAL.fullmatch, text.split("/"))):
        with suppress(InputError):
            return as_typed(text, max_digits=MAX_DIGITS)
    return None
