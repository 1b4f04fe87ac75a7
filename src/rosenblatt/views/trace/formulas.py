"""Vectors, hyperplanes and sums, written as the book writes them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from rosenblatt.textbook.exact import Exact, spell
from rosenblatt.views.document import Math

T = TypeVar("T")
GAP = "…"


def ends(items: Sequence[T], most: int | None) -> list[T | None]:
    """At most `most` items: the first and the last, with None for those left out between."""
    if most is None or len(items) <= most:
        return list(items)
    return [*items[: (most + 1) // 2], None, *items[len(items) - most // 2 :]]


def written(items: Sequence[T], write: Callable[[T], str], most: int | None) -> list[str]:
    return [GAP if item is None else write(item) for item in ends(items, most)]


def number(value: Exact) -> Math:
    return Math(spell(value))


def factor(value: Exact) -> str:
    """A number that can stand in a product."""
    text = spell(value)
    return f"({text})" if text[0] == "-" or "/" in text else text


def vector(values: Sequence[Exact], most: int | None = None) -> Math:
    if len(values) == 1:
        return number(values[0])
    return Math(f"({', '.join(written(values, spell, most))})")


def point(row: int) -> Math:
    return Math(f"x_{row + 1}")


def points(rows: Sequence[int], most: int | None) -> str:
    return ", ".join(written(rows, point, most))


def hyperplane(w: Sequence[Exact], b: Exact, most: int | None = None) -> Math:
    """w·x + b written out, such as `3x^1-x^2+1`."""
    terms = [(w_j, f"x^{j}") for j, w_j in enumerate(w, 1) if w_j]
    return combination(terms, most, [(b, "")] if b else [])


def combination(
    terms: Sequence[tuple[Exact, str]], most: int | None, more: Iterable[tuple[Exact, str]] = ()
) -> Math:
    """The sum of coefficients times symbols. The terms in `more` are never left out."""
    text = "".join([*written(terms, _signed, most), *map(_signed, more)])
    return Math(text.replace(GAP, f"+{GAP}").removeprefix("+") or "0")


def _signed(term: tuple[Exact, str]) -> str:
    coefficient, symbol = term
    text = spell(coefficient)
    sign, size = ("-", text[1:]) if text[0] == "-" else ("+", text)
    if symbol:
        size = "" if size == "1" else f"({size})" if "/" in size else size
    return sign + size + symbol
