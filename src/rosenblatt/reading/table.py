"""What every tabular format gives: a sample to judge the columns by, then batches."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.cells import fold, is_gap, is_number, plain_floats, plain_number
from rosenblatt.reading.dataset import Column
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.wording import listing, quoted


class Row(NamedTuple):
    line: int
    cells: list[str]


class Request(NamedTuple):
    """Which columns to read as numbers, and which as text."""

    numbers: list[int]
    texts: list[int]
    exact: bool


class Batch(NamedTuple):
    numbers: Array  # one column for each that was asked for; NaN where missing
    texts: list[Coded]
    lines: Array
    typed: Sequence[Sequence[str]] = ()  # the number columns as text, if asked for exactly
    weights: Array | None = None  # of the rows, where the format gives any


@dataclass
class Table:
    width: int
    header: list[str] | None
    sample: list[Row]  # the first data rows
    batches: Callable[["Table", Request], Iterator[Batch]]  # all data rows, once
    decimal_mark: str = ""
    unit: str = "Line"  # what messages call a row's place
    notes: list[str] = field(default_factory=list)
    label: int | None = None  # where the format itself says which column it is
    nominal: frozenset[int] = frozenset()  # declared categories, whose words count as spelled
    strings: frozenset[int] = frozenset()  # declared text, even if it looks like numbers
    row_names: frozenset[int] = frozenset()  # declared to be an index, and so not data

    def __post_init__(self) -> None:
        if not self.sample:
            raise InputError("It has no data rows. Put one example on each line.")
        check_width(self.width)
        self.names = _distinct_names(self.header or [""] * self.width)
        self._profiles: dict[int, Profile] = {}

    def profile(self, column: int) -> "Profile":
        if column not in self._profiles:
            counts = Counter(row.cells[column] for row in self.sample)
            self._profiles[column] = Profile(counts, self.decimal_mark)
        return self._profiles[column]

    def given_name(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def title(self, column: int) -> str:
        """The column as messages name it."""
        name = self.given_name(column)
        return f"column {column + 1}" + (f" ({listing([name])})" if name else "")

    def place(self, line: int, column: int) -> str:
        return f"{self.unit} {line}, {self.title(column)}"

    def find(self, column: Column) -> int | None:
        """The index of a column that the user named or numbered."""
        if isinstance(column, str):
            for spelling in (str, fold):
                names = list(map(spelling, self.names))
                if spelling(column) in names:
                    return names.index(spelling(column))
        number = str(column).strip()
        if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= self.width:
            return int(number) - 1
        return None

    def require(self, column: Column, option: str) -> int:
        if (found := self.find(column)) is None:
            names = f", or one of {listing(self.names, 12)}" if self.header else ""
            raise InputError(
                f"It has no column {quoted(str(column))}. "
                f"Give {option} a number from 1 to {self.width}{names}."
            )
        return found

    def number(self, cell: str, line: int, column: int) -> float:
        """A cell of a number column: finite, or NaN if missing."""
        text = plain_number(cell, self.decimal_mark)
        if text is not None and math.isfinite(value := float(text)):
            return value
        if is_gap(cell):
            return math.nan
        if text is not None:
            fault = "is infinite or too large. Correct it, or leave it empty"
        elif is_number(cell):
            fault = "may hold a decimal comma or a thousands separator. Write it with neither"
        else:
            fault = (
                "is not a number. Correct it, leave it empty, or leave the column out with --drop"
            )
        raise InputError(f"{self.place(line, column)}: {quoted(cell)} {fault}.")

    def parse(self, rows: Sequence[Row], request: Request) -> Batch:
        """Read rows cell by cell. The faster paths leave everything unusual to this one."""
        lines = [row.line for row in rows]
        columns = list(zip(*(row.cells for row in rows), strict=True))
        numbers = np.empty((len(rows), len(request.numbers)))
        for place, column in enumerate(request.numbers):
            numbers[:, place] = self.floats(columns[column], lines, column)
        texts = [Coded.of(columns[column]) for column in request.texts]
        typed = [columns[column] for column in request.numbers] if request.exact else ()
        return Batch(numbers, texts, np.array(lines), typed)

    def floats(self, cells: Sequence[str], lines: Iterable[int], column: int) -> list[float]:
        values = plain_floats(cells, self.decimal_mark)
        if values is not None and math.isfinite(sum(values)):
            return values
        return [self.number(cell, line, column) for cell, line in zip(cells, lines, strict=True)]

    def parse_all(self, rows: Iterator[Row], request: Request) -> Iterator[Batch]:
        while some := list(islice(rows, max(100, 500_000 // self.width))):
            yield self.parse(some, request)


class Profile:
    """The distinct cells of a column, sorted into numbers and words. Gaps are in neither."""

    def __init__(self, counts: dict[str, int], mark: str) -> None:
        self.counts = counts
        self.rows = sum(counts.values())
        if (floats := plain_floats(list(counts), mark)) is not None:
            self.numbers = dict(zip(counts, floats, strict=True))
        else:
            texts = {cell: plain_number(cell, mark) for cell in counts}
            self.numbers = {cell: float(text) for cell, text in texts.items() if text}
        self.words = [cell for cell in counts if cell not in self.numbers and not is_gap(cell)]
        self.number_rows = sum(map(counts.__getitem__, self.numbers))
        self.word_rows = sum(map(counts.__getitem__, self.words))
        self.values = set(self.numbers.values())
        self.distinct = len(self.values) + len(self.words)

    @property
    def is_text(self) -> bool:
        return self.word_rows > self.number_rows

    @property
    def is_whole(self) -> bool:
        return not self.is_text and all(value.is_integer() for value in self.values)


def sample_size(width: int) -> int:
    """The number of rows that columns are judged by."""
    return min(max(50_000 // max(width, 1), 100), 5000)


def check_width(width: int) -> None:
    if width > limits.COLUMNS:
        raise InputError(
            f"It has {width:,} columns, and the limit for a table is {limits.COLUMNS:,}. "
            "Put each example on its own line, and save wider data as LIBSVM."
        )


def _distinct_names(header: Sequence[str]) -> list[str]:
    """A column with no name must not take one that another has, as the index in `,x1,x2` would."""
    names: dict[str, None] = {}
    taken = set() if all(header) else set(map(fold, filter(None, header)))
    for number, given in enumerate(header, 1):
        name = given or (f"column {number}" if f"x{number}" in taken else f"x{number}")
        repeat = 1
        while name in names:
            repeat += 1
            name = f"{given or 'x'}.{repeat if repeat < 10 else repeat + number}"
        names[name] = None
    return list(names)
