"""The first rows of a table, by which its columns are judged."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from rosenblatt.reading.cells import fold, is_gap, plain_floats, plain_number
from rosenblatt.reading.gathering import Array

TINY = 10  # In this many rows or fewer, a pattern may be chance.
SIGNS = [{"-1", "1"}, {"-1", "+1"}, {"-", "+"}, {"负", "正"}, {"negative", "positive"}]


class Row(NamedTuple):
    line: int
    cells: list[str]
    mark: str = ""  # The comment mark that it begins with, and the space after it, if any.

    @property
    def is_spaced(self) -> bool:
        """Whether a space follows the mark, as it does in most comments."""
        return self.mark[-1:].isspace()


class Sample:
    """Rows of text. A format with typed columns has a subclass, which makes text on demand."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self.lines: Sequence[int] = [row.line for row in rows]

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def rows(self) -> Sequence[Row]:
        return self._rows

    def cells(self, column: int, step: int = 1) -> list[str]:
        return [row.cells[column] for row in self.rows[::step]]

    def profile(self, column: int, mark: str) -> "Profile":
        return Profile(Counter(self.cells(column)), mark)

    def median(self, column: int, mark: str) -> float:
        """Of the numbers in about 200 rows of the column. It is NaN if there are none."""
        cells = self.cells(column, len(self) // 200 + 1)
        numbers = Profile(Counter(cells), mark).numbers
        return middle(np.array([numbers[cell] for cell in cells if cell in numbers]))


def middle(values: Array) -> float:
    """The median, in a fifth of the time that NumPy's takes on a short array."""
    values, half = np.sort(values), len(values) // 2
    return float(values[half] / 2 + values[~half] / 2) if len(values) else np.nan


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
        if self.distinct - len(self.words) != self.rows or not self.is_whole:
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


class NumberProfile(Profile):
    """That of a column which is typed as numbers. Its cells are spelled only if they are needed."""

    def __init__(self, numbers: Array, n_rows: int, cells: Callable[[], list[str]]) -> None:
        """`numbers` are those of the rows that have one."""
        self._all, self._cells = numbers, cells
        self.rows, self.number_rows, self.word_rows, self.words = n_rows, len(numbers), 0, []

    @cached_property
    def distinct(self) -> int:  # type: ignore[override]
        ordered = np.sort(self._all)
        return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1

    @cached_property
    def counts(self) -> dict[str, int]:  # type: ignore[override]
        return Counter(self._cells())

    @cached_property
    def numbers(self) -> dict[str, float]:  # type: ignore[override]
        return {cell: float(cell) for cell in self.counts if cell}

    @cached_property
    def values(self) -> set[float]:  # type: ignore[override]
        return set(self._all.tolist())

    @cached_property
    def is_whole(self) -> bool:
        values = self._all
        return values[0].is_integer() and bool(np.isfinite(values).all() and not (values % 1).any())
