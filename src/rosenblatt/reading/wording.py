"""Small pieces of the reader's messages."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def listing(items: Sequence[object], most: int = 6) -> str:
    shown = ", ".join(brief(str(item)) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def quoted(text: str) -> str:
    return f"'{brief(text)}'"


def brief(text: str) -> str:
    return text if len(text) <= 40 else text[:39] + "…"
