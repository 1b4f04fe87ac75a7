"""A column of dates, whose order of day and month may show only in a late row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import dates
from rosenblatt.reading.cells import clean
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.problems import bad_lines, problem
from rosenblatt.reading.wording import cell_at

_UNSETTLED = 2.0**40  # It is added to the seconds of a date that could be read either way.
Examples = dict[int, tuple[int, str]]  # For each kind of order, its first line and cell.


class DateColumn:
    """`day_first` is None until the user, a model or the values settle it."""

    def __init__(self, place: Callable[[int], str], day_first: bool | None) -> None:
        self.place, self.day_first, self.is_given = place, day_first, day_first is not None
        self.examples: Examples = {}

    def read(self, column: Any, lines: Array) -> Array:
        """The seconds of each row, for `decode`. The column is `Coded`, `Strings` or seconds."""
        if isinstance(column, np.ndarray):
            return column
        characters = None if isinstance(column, Coded) else column.ascii_rows(dates.MAX_LENGTH)
        if characters is not None:
            seconds, orders = dates.read_characters(characters)
        else:
            column = column if isinstance(column, Coded) else Coded.of(column.tolist())
            read = dates.read_dates(list(map(clean, column.words)))
            seconds, orders = (part[column.codes] for part in read)
        found = {}
        for kind in np.flatnonzero(np.bincount(orders)).tolist():
            first = column.take(row := np.argmax(orders == kind, keepdims=True))
            cells = first.cells() if characters is None else first.tolist()
            found[kind] = lines[row].item(), cells[0]
        if dates.INVALID in found:
            cell = self._shown(found[dates.INVALID])
            message = tr("{cell} is not a date. Correct it, or leave it empty.", cell=cell)
            raise bad_lines(message, lines[orders == dates.INVALID].tolist())
        self.absorb(found)
        return seconds + _UNSETTLED * (orders == dates.EITHER)

    def absorb(self, examples: Examples) -> None:
        self.examples = seen = examples | self.examples
        if dates.DAY_FIRST in seen and dates.MONTH_FIRST in seen:
            raise InputError(
                tr(
                    "{cell} has the day first, but {other} has the month first. Use one order.",
                    cell=self._shown(seen[dates.DAY_FIRST]),
                    other=self._shown(seen[dates.MONTH_FIRST]),
                )
            )
        shown = self.shown_order
        if shown is None or self.day_first in (None, shown):
            return
        if not self.is_given and dates.EITHER not in seen:  # No date has been read wrongly.
            return
        example = self._shown(seen[dates.DAY_FIRST if shown else dates.MONTH_FIRST])
        if shown:
            fact = tr("{cell} has the day first", cell=example)
        else:
            fact = tr("{cell} has the month first", cell=example)
        if self.is_given:
            option = "--no-day-first" if shown else "--day-first"
            raise InputError(tr("{fact}. Leave out {option}.", fact=fact, option=option))
        raise problem(
            tr("{fact}, unlike the dates in training. Write the dates as 2024-01-31.", fact=fact),
            tr("Or say that this file has its own order."),
            day_first=shown,
        )

    @property
    def shown_order(self) -> bool | None:
        """Whether the day is first, if a value has shown it."""
        if self.examples.keys() & {dates.DAY_FIRST, dates.MONTH_FIRST}:
            return dates.DAY_FIRST in self.examples
        return None

    def require_order(self) -> None:
        if self.day_first is None and dates.EITHER in self.examples:
            raise problem(
                tr(
                    "{cell} may have the day or the month first, and no other date tells. Say "
                    "which with --day-first or --no-day-first.",
                    cell=self._shown(self.examples[dates.EITHER]),
                ),
                day_first=True,
            )

    def decode(self, seconds: Array) -> Array:
        rows, seconds = np.flatnonzero(seconds > _UNSETTLED / 2), seconds.copy()
        seconds[rows] -= _UNSETTLED
        if self.day_first:
            seconds[rows] = dates.with_day_first(seconds[rows])
        return seconds

    def _shown(self, example: tuple[int, str]) -> str:
        return cell_at(self.place(example[0]), example[1])


def settle_orders(columns: list[DateColumn]) -> None:
    """A column that has no order yet follows its own values, and then the file's other dates."""
    shown = {column.shown_order for column in columns} - {None}
    for column in columns:
        choices = column.day_first, column.shown_order, *(shown if len(shown) == 1 else ())
        column.day_first = next((choice for choice in choices if choice is not None), None)
