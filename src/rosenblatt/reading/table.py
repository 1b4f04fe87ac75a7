"""What every tabular format gives: a sample to judge the columns by, then batches."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.cells import fold, is_gap, is_number, plain_floats, plain_number
from rosenblatt.reading.dataset import Column, split_list
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.problems import MAX_SKIPPED, Checks, bad_lines, problem
from rosenblatt.reading.sample import Profile, Row, Sample
from rosenblatt.reading.wording import (
    Unit,
    cell_at,
    column_title,
    line_name,
    listing,
    quoted,
    sentences,
)

TEXT_IN_A_BATCH = 1 << 21  # bytes or characters
_ARROWS = ("->", "-->", "=>", "→", "|", ":")


class Request(NamedTuple):
    """Which columns to read as numbers, and which as text."""

    numbers: list[int]
    texts: list[int]
    exact: bool
    many: frozenset[int] = frozenset()  # those of `texts` that may come as `Strings`
    dates: frozenset[int] = frozenset()  # those that may come as an array of seconds
    has_free_start: bool = False  # whether a line that begins with # and no space is a row


class Batch(NamedTuple):
    numbers: Array  # one column for each that was asked for; NaN where missing
    texts: list[Any]  # `Coded`, unless the request allows another kind
    lines: Array
    typed: Sequence[Sequence[str]] = ()  # the number columns as text, if asked for exactly
    weights: Array | None = None  # of the rows, where the format gives any

    def take(self, rows: Array) -> "Batch":
        texts = [column.take(rows) for column in self.texts]
        typed = [[cells[row] for row in rows.tolist()] for cells in self.typed]
        weights = None if self.weights is None else self.weights[rows]
        return Batch(self.numbers[rows], texts, self.lines[rows], typed, weights)


@dataclass
class Table:
    width: int
    header: list[str] | None
    sample: Sample
    batches: Callable[["Table", Request], Iterator[Batch]]  # all data rows, once
    decimal_mark: str = ""
    unit: Unit = "line"  # Messages say "Line 3" or "Row 3".
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # notes that Python gives as warnings
    label: int | None = None  # The label column, if the format declares it.
    nominal: frozenset[int] = frozenset()  # Declared categories. Their spellings are not merged.
    strings: frozenset[int] = frozenset()  # declared text, even if it looks like numbers
    row_names: frozenset[int] = frozenset()  # declared to be an index, and so not data
    last_row: Row | None = None  # It may be known only after the batches are read.
    is_short: bool = False  # whether Python can look at every word of it in no time
    skipped: frozenset[int] = frozenset()  # the lines that the user leaves out

    def __post_init__(self) -> None:
        if not self.sample:
            raise InputError(tr("It has no data rows. Put one example on each line."))
        check_width(self.width)
        self.names = _distinct_names(self.header or [""] * self.width)
        self._profiles: dict[int, Profile] = {}

    @property
    def is_all_sampled(self) -> bool:
        return len(self.sample) + len(self.skipped) < sample_size(self.width)

    def profile(self, column: int) -> "Profile":
        if column not in self._profiles:
            self._profiles[column] = self.sample.profile(column, self.decimal_mark)
        return self._profiles[column]

    def has_few_values(self, column: int) -> bool:
        """Return whether the column has a few whole numbers or words, and few gaps."""
        values = self.profile(column)
        if values.distinct > 100:
            return False
        # If a long file is sorted by its label, the sample may show only one class.
        may_be_sorted = not self.is_all_sampled and column < 2 and values.values <= {-1, 0, 1}
        fewest = 1 if may_be_sorted else 2
        most = min(100 if values.is_text else 30, max(2, values.rows // 3))
        n_gaps = values.counts.get("", 0) + values.counts.get("?", 0)
        if not fewest <= values.distinct <= most or n_gaps * 10 >= values.rows:
            return False
        return (values.is_text or values.is_whole) and not values.is_doubtful

    def given_name(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def title(self, column: int) -> str:
        """The column as messages name it."""
        return column_title(column, self.given_name(column))

    def place(self, line: int, column: int) -> str:
        return tr("{line}, {column}", line=line_name(line, self.unit), column=self.title(column))

    def is_padding(self, column: int) -> bool:
        """Return whether the column has no name and no data, like the arrow in `0 1 -> 1`."""
        if self.given_name(column):
            return False
        first, *others = self.sample.cells(column)
        return first in ("", *_ARROWS) and all(cell == first for cell in others)

    def place_of(self, word: str, column: int) -> str:
        line = self.sample.lines[self.sample.cells(column).index(word)]
        return cell_at(self.place(line, column), word)

    def reference(self, column: int) -> Column:
        """Return the column as an option takes it: by name if that is easy to type."""
        name = self.given_name(column)
        is_easy = re.fullmatch(r"\w[\w.-]{0,39}", name) or self.find(str(column + 1)) != column
        return self.names[column] if is_easy else column + 1

    def split(self, columns: Iterable[Column]) -> list[Column]:
        """Each item is a column, or else a list of columns with commas."""
        parts: list[Column] = []
        for item in columns:
            if isinstance(item, str) and self.find(item) is None:
                parts += split_list(item)
            else:
                parts.append(item)
        return parts

    def require_all(self, columns: Iterable[Column], option: str) -> list[int]:
        return list(dict.fromkeys(self.require(column, option) for column in self.split(columns)))

    def find(self, column: Column) -> int | None:
        """The index of a column that the user named or numbered."""
        if isinstance(column, str):
            if column in self._columns_by_name:
                return self._columns_by_name[column]
            if fold(column) in self._columns_by_folded_name:
                return self._columns_by_folded_name[fold(column)]
        number = str(column).strip()
        if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= self.width:
            return int(number) - 1
        return None

    @cached_property
    def _columns_by_name(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def _columns_by_folded_name(self) -> dict[str, int]:
        """If two names differ only in case or punctuation, the first column has the name."""
        return {fold(self.names[column]): column for column in reversed(range(self.width))}

    def find_all(self, columns: Iterable[Column]) -> list[int]:
        """Return the indices of those columns that the table has."""
        return [found for found in map(self.find, self.split(columns)) if found is not None]

    def require(self, column: Column, option: str) -> int:
        if (found := self.find(column)) is not None:
            return found
        if self.header:
            advice = tr(
                "Give {option} a number from 1 to {width}, or one of {names}.",
                option=option,
                width=self.width,
                names=listing(self.names, 12),
            )
        else:
            advice = tr(
                "Give {option} a number from 1 to {width}.", option=option, width=self.width
            )
        raise InputError(
            sentences(tr("It has no column {name}.", name=quoted(str(column))), advice)
        )

    def number(self, cell: str, line: int, column: int) -> float:
        """A cell of a number column: finite, or NaN if missing."""
        text = plain_number(cell, self.decimal_mark)
        if text is not None and math.isfinite(value := float(text)):
            return value
        if is_gap(cell) or line in self.skipped:
            return math.nan
        if text is not None:
            fault = tr("{cell} is infinite or too large. Correct it, or leave it empty.")
        elif is_number(cell):
            fault = tr(
                "{cell} may hold a decimal comma or a thousands separator. Write it with neither."
            )
        else:
            fault = tr("{cell} is not a number. Correct it, or leave it empty.")
        raise InputError(fault.format(cell=cell_at(self.place(line, column), cell)))

    def parse(self, rows: Sequence[Row], request: Request) -> Batch:
        """Read rows cell by cell. The faster paths leave everything unusual to this one."""
        columns = list(zip(*(row.cells for row in rows), strict=True))
        return self.parse_columns(columns, [row.line for row in rows], request)

    def parse_columns(
        self, columns: Sequence[Any], lines: Sequence[int], request: Request
    ) -> Batch:
        """Each column is its cells' text. A column of numbers may be an array of them already."""
        numbers = np.empty((len(lines), len(request.numbers)))
        with Checks() as checks:
            for place, column in enumerate(request.numbers):
                with checks.each():
                    cells = columns[column]
                    is_parsed = isinstance(cells, np.ndarray)
                    numbers[:, place] = cells if is_parsed else self.floats(cells, lines, column)
        texts = [Coded.of(columns[column]) for column in request.texts]
        typed = [columns[column] for column in request.numbers] if request.exact else ()
        return Batch(numbers, texts, np.array(lines), typed)

    def floats(self, cells: Sequence[str], lines: Iterable[int], column: int) -> list[float]:
        values = plain_floats(cells, self.decimal_mark)
        if values is not None and math.isfinite(sum(values)):
            return values
        values, faults = [], {}
        for cell, line in zip(cells, lines, strict=True):
            try:
                values.append(self.number(cell, line, column))
            except InputError as error:
                faults[int(line)] = str(error)
            if len(faults) > MAX_SKIPPED:
                more = tr("Many more rows are like it.")
                raise self.unusable(column, sentences(faults[min(faults)], more))
        if faults:
            raise bad_lines(faults[min(faults)], faults)
        return values

    def unusable(self, column: int, message: str, *, may_keep: bool = True) -> InputError:
        """The error for a column that cannot be a feature as it is."""
        if may_keep:
            advice = tr("Leave the column out with --drop, or use it as categories with --keep.")
        else:
            advice = tr("Leave the column out with --drop.")
        return problem(message, advice, drop=[self.reference(column)])

    def parse_all(self, rows: Iterator[Row], request: Request) -> Iterator[Batch]:
        some, n_characters, max_rows = [], 0, max(100, 500_000 // self.width)
        for row in rows:
            some.append(row)
            n_characters += sum(map(len, row.cells)) if request.many else 0
            if len(some) == max_rows or n_characters > TEXT_IN_A_BATCH:
                yield self.parse(some, request)
                some, n_characters = [], 0
        if some:
            yield self.parse(some, request)


def sample_size(width: int) -> int:
    """The number of rows that columns are judged by."""
    return min(max(50_000 // max(width, 1), 100), 5000)


def check_width(width: int) -> None:
    if width > limits.COLUMNS:
        raise InputError(
            tr(
                "It has {width:,} columns, and the limit for a table is {limit:,}. Put each "
                "example on its own line, and save wider data as LIBSVM.",
                width=width,
                limit=limits.COLUMNS,
            )
        )


def _distinct_names(header: Sequence[str]) -> list[str]:
    """Give each column a different name. In `,x1,x2`, the first column must not become x1."""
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
