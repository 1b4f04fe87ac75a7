"""From delimited text to rows of cells. The compiled scanner must agree with this."""

import csv
import re
from collections.abc import Container, Iterator
from functools import partial
from itertools import chain

from rosenblatt.language import tr
from rosenblatt.reading.cells import (
    WHOLE_LINES,
    clean,
)
from rosenblatt.reading.guessing.layout import mark_of
from rosenblatt.reading.problems import bad_lines
from rosenblatt.reading.sample import Row

_ASCII_FORMS = {"，": ",", "；": ";", "、": ","}
ONE_COLUMN = "\x1f"
_BARE_LINE = re.compile(r"[-+.,0-9A-Za-z]+\n")  # Its cells need no cleaning.


def split_rows(
    text: str, number: int = 1, *, separator: str, quote: str = '"', skipped: Container[int] = (),
    n_tabs: int = 0,
) -> Iterator[Row]:  # fmt: skip
    """The rows, without empty lines. `number` is that of the first line."""
    found = None
    lines = ((found := match)[0] for match in re.finditer(".*\n|.+", text))
    if separator in _ASCII_FORMS:
        wide, separator = separator, _ASCII_FORMS[separator]
        lines = (line.replace(wide, separator) for line in lines)
    for line in lines:
        taken, mark = 1, ""
        cells = line.split(None if separator == " " else separator)
        if _BARE_LINE.fullmatch(line):
            cells[-1] = cells[-1].removesuffix("\n")
        else:
            mark = mark_of(line)
            is_full = quote in line and len(cells) == n_tabs + 1 > 1
            if is_full and found and (own := _with_stray_quotes(found, quote, n_tabs)):
                cells = own
            elif quote in line and number not in skipped and separator != WHOLE_LINES:
                # A quote in a comment opens no cell of several lines.
                more = None if mark[-1:].isspace() or quote == "'" else lines
                cells, taken = _split_quoted(line, more, separator, quote, number)
            cells = list(map(clean, cells))
        if separator == ONE_COLUMN and quote in line and not any(cells):
            cells = ["?"]  # This is how pandas writes a lone missing value.
        if any(cells) or len(cells) > 1 or separator == WHOLE_LINES:
            yield Row(number, cells, mark)
        number += taken


def _with_stray_quotes(line: re.Match[str], quote: str, n_tabs: int) -> list[str] | None:
    """The cells of a line that has all its tabs. Many programs write those with no quoting at all.

    So a quote is only a quote around a whole cell. None means that the last cell has more lines.
    """
    cells, q = [cell.strip(" \n") for cell in line[0].split("\t")], quote
    whole = re.compile(f"{q}(?:[^{q}]|{q}{q})*+{q}")
    if cells[-1].startswith(q) and not whole.match(cells[-1]):
        end = line.string.find("\n", line.end())
        is_closed = re.compile(f"(?:[^{q}]|{q}{q})*+{q} *\n").match(line.string, line.end())
        if is_closed and line.string.count("\t", line.end(), end) != n_tabs:
            return None
    return [cell[1:-1].replace(q + q, q) if whole.fullmatch(cell) else cell for cell in cells]


def _split_quoted(
    line: str, more: Iterator[str] | None, separator: str, quote: str, number: int
) -> tuple[list[str], int]:
    """The cells of a row with quotes in it, and the number of lines that it takes."""
    if separator == " ":
        line = line.replace("\t", " ").strip() + "\n"
    split = partial(csv.reader, delimiter=separator, quotechar=quote, skipinitialspace=True)
    try:
        cells = next(split([line]))
        if not cells[-1].endswith("\n"):
            return cells, 1
        if more is None:
            return line.split(separator), 1
        reader = split(chain([line], more), strict=True)
        return next(reader), reader.line_num
    except csv.Error as error:
        message = tr(
            'Line {line} opens a quote (") that is not closed. Close it or remove it.', line=number
        )
        if "field limit" in str(error):
            message = tr(
                "Line {line} opens a quoted cell that passes the limit of {limit:,} characters. "
                'Shorten it, or close the quote (") if it was left open.',
                line=number,
                limit=csv.field_size_limit(),
            )
        raise bad_lines(message, [number]) from None
