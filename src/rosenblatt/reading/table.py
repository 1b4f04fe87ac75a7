"""What every tabular format gives: a sample to judge the columns by, then batches."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.cells import fold, is_gap, is_number, plain_floats, plain_number
from rosenblatt.reading.dataset import Column, split_list
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.problems import MAX_SKIPPED, Checks, bad_lines, problem
from rosenblatt.reading.wording import listing, quoted

TINY = 10  # In this many rows or fewer, a pattern may be chance.
_ARROWS = ("->", "-->", "=>", "→", "|", ":")
SIGNS = [{"-1", "1"}, {"-1", "+1"}, {"-", "+"}, {"负", "正"}, {"negative", "positive"}]


class Row(NamedTuple):
    line: int
    cells: list[str]
    mark: str = ""  # The comment mark that it begins with, and the space after it, if any.

    @property
    def is_spaced(self) -> bool:
        """Whether a space follows the mark, as it does in most comments."""
        return self.mark[-1:].isspace()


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

    def take(self, rows: Array) -> "Batch":
        texts = [column.take(rows) for column in self.texts]
        typed = [[cells[row] for row in rows.tolist()] for cells in self.typed]
        weights = None if self.weights is None else self.weights[rows]
        return Batch(self.numbers[rows], texts, self.lines[rows], typed, weights)


@dataclass
class Table:
    width: int
    header: list[str] | None
    sample: list[Row]  # the first data rows
    batches: Callable[["Table", Request], Iterator[Batch]]  # all data rows, once
    decimal_mark: str = ""
    unit: str = "Line"  # Messages say "Line 3" or "Row 3".
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # notes that Python gives as warnings
    label: int | None = None  # The label column, if the format declares it.
    nominal: frozenset[int] = frozenset()  # Declared categories. Their spellings are not merged.
    strings: frozenset[int] = frozenset()  # declared text, even if it looks like numbers
    row_names: frozenset[int] = frozenset()  # declared to be an index, and so not data
    last_row: Row | None = None  # It may be known only after the batches are read.
    skipped: frozenset[int] = frozenset()  # the lines that the user leaves out

    def __post_init__(self) -> None:
        if not self.sample:
            raise InputError("It has no data rows. Put one example on each line.")
        check_width(self.width)
        self.names = _distinct_names(self.header or [""] * self.width)
        self._profiles: dict[int, Profile] = {}

    @property
    def is_all_sampled(self) -> bool:
        return len(self.sample) + len(self.skipped) < sample_size(self.width)

    def profile(self, column: int) -> "Profile":
        if column not in self._profiles:
            counts = Counter([row.cells[column] for row in self.sample])
            self._profiles[column] = Profile(counts, self.decimal_mark)
        return self._profiles[column]

    def has_few_values(self, column: int) -> bool:
        """Return whether the column has a few whole numbers or words, and few gaps."""
        values = self.profile(column)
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
        name = self.given_name(column)
        return f"column {column + 1}" + (f" ({listing([name])})" if name else "")

    def place(self, line: int, column: int) -> str:
        return f"{self.unit} {line}, {self.title(column)}"

    def is_padding(self, column: int) -> bool:
        """Return whether the column has no name and no data, like the arrow in `0 1 -> 1`."""
        first = self.sample[0].cells[column]
        may_be_empty = not self.given_name(column) and first in ("", *_ARROWS)
        return may_be_empty and all(row.cells[column] == first for row in self.sample)

    def place_of(self, word: str, column: int) -> str:
        line = next(row.line for row in self.sample if row.cells[column] == word)
        return f"{self.place(line, column)}: {quoted(word)}"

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
        if is_gap(cell) or line in self.skipped:
            return math.nan
        if text is not None:
            fault = "is infinite or too large. Correct it, or leave it empty"
        elif is_number(cell):
            fault = "may hold a decimal comma or a thousands separator. Write it with neither"
        else:
            fault = "is not a number. Correct it, or leave it empty"
        raise InputError(f"{self.place(line, column)}: {quoted(cell)} {fault}.")

    def parse(self, rows: Sequence[Row], request: Request) -> Batch:
        """Read rows cell by cell. The faster paths leave everything unusual to this one."""
        lines = [row.line for row in rows]
        columns = list(zip(*(row.cells for row in rows), strict=True))
        numbers = np.empty((len(rows), len(request.numbers)))
        with Checks() as checks:
            for place, column in enumerate(request.numbers):
                with checks.each():
                    numbers[:, place] = self.floats(columns[column], lines, column)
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
                raise self.unusable(column, f"{faults[min(faults)]} Many more rows are like it.")
        if faults:
            raise bad_lines(faults[min(faults)], faults)
        return values

    def unusable(self, column: int, message: str, *, may_keep: bool = True) -> InputError:
        """The error for a column that cannot be a feature as it is."""
        keep = ", or use it as categories with --keep" if may_keep else ""
        return problem(
            message, f"Leave the column out with --drop{keep}.", drop=[self.reference(column)]
        )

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

    @property
    def are_signs(self) -> bool:
        return self.values == {-1, 1} or set(map(fold, islice(self.counts, 3))) in SIGNS

    @property
    def is_distinct(self) -> bool:
        """Whether the values are whole numbers or words that hardly repeat."""
        return (self.is_whole or self.is_text) and self.distinct >= 0.9 * self.rows

    @property
    def counts_rows(self) -> bool:
        """Whether the values are consecutive whole numbers, one for each row."""
        if len(self.values) != self.rows or not self.is_whole:
            return False
        return min(self.values) >= 0 and max(self.values) - min(self.values) == self.rows - 1

    @cached_property
    def n_single(self) -> int:
        """The number of values that only one row has."""
        return sum(self.counts[cell] == 1 for cell in (*self.numbers, *self.words))

    @property
    def can_be_classes(self) -> bool:
        """Whether the values could be classes, as opposed to measurements or names."""
        is_scattered = self.n_single * 3 > self.distinct
        if self.distinct <= 2:
            return True
        if not (self.is_text or self.is_whole):
            return self.distinct <= min(10, self.rows // 4) and not is_scattered
        if self.distinct < 6 or self.distinct * 20 <= self.rows or not is_scattered:
            return True
        are_codes = self.is_text or max(self.values) - min(self.values) < 2 * self.distinct
        return are_codes and self.distinct <= 100

    @property
    def is_doubtful(self) -> bool:
        """Whether, as classes, the values would be almost all distinct, or almost all the same."""
        if self.rows > TINY and self.n_single * 2 > self.rows:
            return True
        n_repeated = self.distinct - self.n_single
        return self.rows > 4 * TINY and n_repeated == 1 and self.n_single > 0

    @property
    def is_fit_for_label(self) -> bool:
        return self.can_be_classes and not self.is_doubtful

    @property
    def are_measurements(self) -> bool:
        """Whether the numbers look like ages or sizes. Numbered classes are few, and start low."""
        return len(self.values) > 30 or (len(self.values) > 5 and min(self.values) > 10)

    def is_like(self, other: "Profile") -> bool:
        """Return whether the two columns share most of their values."""
        ours, theirs = ({*column.values, *column.words} for column in (self, other))
        return len(ours & theirs) * 2 > len(ours | theirs)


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
