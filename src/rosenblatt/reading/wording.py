"""Small pieces of the reader's messages."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Literal

from rosenblatt.causes import in_english
from rosenblatt.language import tr, trc, trn

Unit = Literal["line", "row"]  # A text has lines. A sheet, a frame or an array has rows.


def listing(items: Sequence[object], most: int = 6) -> str:
    shown = trc("list", ", ").join(brief(str(item)) for item in items[:most])
    if len(items) <= most:
        return shown
    return tr("{shown} and {n:,} more", shown=shown, n=len(items) - most)


def sentences(*texts: str) -> str:
    """Join those that are not empty. Chinese has no space between sentences."""
    first, *others = [*filter(None, texts)] or [""]
    return reduce(lambda a, b: tr("{sentence} {next}", sentence=a, next=b), others, first)


def line_name(line: int, unit: Unit = "line") -> str:
    return tr("Row {line}", line=line) if unit == "row" else tr("Line {line}", line=line)


def cell_at(place: str, cell: str) -> str:
    """A cell and its place, as the subject of a sentence."""
    return tr("{place}: {cell}", place=place, cell=quoted(cell))


def column_title(column: int, name: str) -> str:
    title = tr("column {column}", column=column + 1)
    return bracketed(title, brief(name)) if name else title


def rows_and_features(n_rows: int, n_features: int) -> str:
    rows = trn("{n:,} row", "{n:,} rows", n=n_rows)
    return rows + tr(", ") + trn("{n:,} feature", "{n:,} features", n=n_features)


def bracketed(text: str, aside: str) -> str:
    return tr("{text} ({aside})", text=text, aside=aside)


def detail(cause: object) -> str:
    """A library's own words, in brackets. They are English, so other languages go without."""
    return in_english(f" ({cause})")


def quoted(text: str) -> str:
    return tr("'{text}'", text=brief(text))


def brief(text: str) -> str:
    text = text.replace("\n", "\\n")
    return text if len(text) <= 40 else text[:39] + "…"


def as_options(options: Mapping[str, object]) -> list[str]:
    """The words that give these options on a command line."""
    words = []
    for name, value in options.items():
        option = "--" + ("no-" if value is False else "") + name.replace("_", "-")
        items = list(map(str, value if isinstance(value, list) else [value]))
        if isinstance(value, bool):
            words.append(option)
            continue
        if not any("," in item for item in items):  # Otherwise the option is repeated.
            items = [",".join(items)]
        for item in items:
            words += [f"{option}={item}"] if item.startswith("-") else [option, item]
    return words
