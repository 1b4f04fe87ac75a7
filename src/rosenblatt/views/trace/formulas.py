"""Vectors, hyperplanes and sums, written as the book writes them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rosenblatt.exact import Exact, spell
from rosenblatt.views.document import Math

T = TypeVar("T")
GAP = "…"


def abridged(items: Sequence[T], limit: int | None) -> list[T | None]:
    """Return the first and last items, `limit` in all, with one None for those between."""
    if limit is None or len(items) <= limit:
        return list(items)
    return [*items[: (limit + 1) // 2], None, *items[len(items) - limit // 2 :]]


def write_abridged(items: Sequence[T], write: Callable[[T], str], limit: int | None) -> list[str]:
    return [GAP if item is None else write(item) for item in abridged(items, limit)]


def number(value: Exact) -> Math:
    return Math(spell(value))


def factor(value: Exact) -> str:
    """Write a number, in brackets if a product needs them."""
    text = spell(value)
    return f"({text})" if text[0] == "-" or "/" in text else text


def vector(values: Sequence[Exact], limit: int | None = None) -> Math:
    if len(values) == 1:
        return number(values[0])
    return Math(f"({', '.join(write_abridged(values, spell, limit))})")


def point(row: int) -> Math:
    return Math(f"x_{row + 1}")


def feature(column: int) -> Math:
    return Math(f"x^{column + 1}")


def are_numbered(names: Sequence[str]) -> bool:
    """Return whether the features are named just x1, x2, …, which are the book's names for rows."""
    return all(name == f"x{j}" for j, name in enumerate(names, 1))


def score(fit_intercept: bool, x: str = "x") -> Math:
    return Math(f"w·{x}+b" if fit_intercept else f"w·{x}")


def points(rows: Sequence[int], limit: int | None) -> str:
    return ", ".join(write_abridged(rows, point, limit))


def hyperplane(w: Sequence[Exact], b: Exact, limit: int | None = None) -> Math:
    """Write out w·x + b, such as `3x^1-x^2+1`."""
    terms = [(w_j, f"x^{j}") for j, w_j in enumerate(w, 1) if w_j]
    return combination(terms, limit, [(b, "")] if b else [])


def combination(
    terms: Sequence[tuple[Exact, str]], limit: int | None, more: Iterable[tuple[Exact, str]] = ()
) -> Math:
    """Write a sum of coefficients times symbols. The terms in `more` are never left out."""
    text = "".join([*write_abridged(terms, _signed, limit), *map(_signed, more)])
    return Math(text.replace(GAP, f"+{GAP}").removeprefix("+") or "0")


def _signed(term: tuple[Exact, str]) -> str:
    coefficient, symbol = term
    text = spell(coefficient)
    sign, size = ("-", text[1:]) if text[0] == "-" else ("+", text)
    if symbol:
        size = "" if size == "1" else f"({size})" if "/" in size else size
    return sign + size + symbol
