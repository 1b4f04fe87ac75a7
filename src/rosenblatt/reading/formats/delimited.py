"""Text with a separator between the cells."""

import csv
import re
from collections.abc import Iterator
from copy import copy
from functools import partial
from itertools import chain, islice

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading.cells import clean, find_decimal_mark, is_gap, is_number
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.gathering import in_order
from rosenblatt.reading.guessing.layout import (
    COMMENT_MARKS,
    Layout,
    find_layout,
    head_of,
    usual_width,
)
from rosenblatt.reading.table import Batch, Request, Row, Table, sample_size

# In order of preference. A space stands for any run of spaces and tabs, and a full-width
# separator for any mixture of it and its ASCII form.
_SEPARATORS = "\t;|,，；、 "
_ASCII_FORMS = {"，": ",", "；": ";", "、": ","}
_ONE_COLUMN = "\x1f"
_SCANNED = "\t;|, " + _ONE_COLUMN  # by the compiled scanner
_BARE_LINE = re.compile(r"[-+.,0-9A-Za-z]+\n")  # whose cells need no cleaning
_OTHER_SEPARATOR = re.compile(r"\d\s*[\t;|,，；]|[\t;|,，；]\s*[-+.]?\d|\d\s+[-+−.]?\d")


def open_delimited(
    head: bytes, blocks: Iterator[bytes], options: Options, part_line: int | None = None
) -> Table:
    """`blocks` are the whole text, or the part of it that begins at `part_line`."""
    text = head.decode()
    separator = _find_separator(text)
    layout = find_layout(_split(text, separator), options.like)
    rows = copy(layout).data_rows(_split(text, separator))  # or comments would count twice
    sample = list(islice(rows, sample_size(layout.width)))
    # Those who separate with commas write decimal points, and those who use semicolons do not.
    likely_mark = {",": ".", ";": ","}.get(separator, "")
    mark = find_decimal_mark((row.cells for row in sample), likely_mark)
    batches = partial(_batches, blocks, part_line, separator, layout)
    return Table(layout.width, layout.header, sample, batches, mark)


def _find_separator(text: str) -> str:
    """The one that gives the most rows of one width, with the fewest cells left glued together."""
    if stated := re.match(r'"?sep=(.)"?\n', text):  # Excel's hint
        return stated[1]
    merits = {_ONE_COLUMN: 0.0}
    for separator in _SEPARATORS:
        rows: list[Row] = []
        if separator in text or separator == " ":
            try:
                rows.extend(head_of(_split(text[: 1 << 18], separator)))
            except InputError:  # an open quote, which is reported once the separator is known
                rows = rows or [Row(1, text.partition("\n")[0].split(separator))]
        if rows and (usual := usual_width(rows))[0] > 1:
            full = [row for row in rows if len(row.cells) == usual[0]]
            cells = [cell for row in full[-20:] for cell in row.cells[:25] + row.cells[-25:]]
            glued = sum(bool(_OTHER_SEPARATOR.search(c)) and not is_number(c) for c in cells)
            # Rows that only differ by a trailing separator are alike.
            trimmed = [Row(0, row.cells if row.cells[-1] else row.cells[:-1]) for row in rows]
            merits[separator] = max(usual[1], usual_width(trimmed)[1]) * (1.01 - glued / len(cells))
    return max(merits, key=merits.__getitem__)


def _split(text: str, separator: str, number: int = 1) -> Iterator[Row]:
    """The rows that are not blank. `number` is that of the first line."""
    lines = (found[0] for found in re.finditer(".*\n|.+", text))
    if separator in _ASCII_FORMS:
        wide, separator = separator, _ASCII_FORMS[separator]
        lines = (line.replace(wide, separator) for line in lines)
    for line in lines:
        taken = 1
        is_marked = line.lstrip().startswith(COMMENT_MARKS)
        if separator == " " and is_marked and not is_gap(line.split()[0]):
            cells = [line]  # or a comment with the right number of words would pass for a row
        elif '"' in line and not is_marked:
            cells, taken = _split_quoted(line, lines, separator, number)
        else:
            cells = line.split(None if separator == " " else separator)
        if not _BARE_LINE.fullmatch(line):
            cells = list(map(clean, cells))
        else:
            cells[-1] = cells[-1].removesuffix("\n")
        if any(cells):
            yield Row(number, cells)
        elif separator == _ONE_COLUMN and '"' in line:  # how pandas writes a lone missing value
            yield Row(number, ["?"])
        number += taken


def _split_quoted(
    line: str, more: Iterator[str], separator: str, number: int
) -> tuple[list[str], int]:
    """The cells of a row with quotes in it, and the number of lines that it takes."""
    if separator == " ":
        line = line.replace("\t", " ").strip() + "\n"
    split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    try:
        cells = next(split([line]))
        if not cells[-1].endswith("\n"):
            return cells, 1
        reader = split(chain([line], more), strict=True)
        return next(reader), reader.line_num
    except csv.Error:
        raise InputError(
            f'Line {number} opens a quote (") that is not closed. Close it or remove it.'
        ) from None


def _batches(
    rest: Iterator[bytes],
    part_line: int | None,
    separator: str,
    layout: Layout,
    table: Table,
    request: Request,
) -> Iterator[Batch]:
    head, start, line = next(rest, b""), 0, part_line or 1
    while line < layout.first_line and start < len(head):
        start, line = head.index(b"\n", start) + 1, line + 1
    following = list(islice(rest, 1))
    blocks = chain([head[start:]], following, rest)
    attempts: Iterator[tuple[bytes, Batch | None]] = ((block, None) for block in blocks)
    if (
        following
        and separator in _SCANNED
        and separator != table.decimal_mark
        and not request.exact
    ):
        from rosenblatt.reading.scanning.rows import (
            parse_block,  # too slow to import for a small file
        )

        attempts = in_order(lambda b: (b, parse_block(b, separator, table, request)), blocks)
    rows = 0
    for block, quick in attempts:
        if quick:  # it has one row on each line
            yield quick._replace(lines=np.arange(line, line + len(quick.numbers)))
            line, rows = line + len(quick.numbers), rows + len(quick.numbers)
            continue
        text = "" if block.isspace() else block.decode()
        found = layout.data_rows(_split(text, separator, line))
        for batch in table.parse_all(found, request):
            yield batch
            rows += len(batch.numbers)
        line += block.count(b"\n")
    if part_line is None:
        table.notes += layout.finish(rows)
    if table.decimal_mark == ",":
        table.notes.append("Read commas in numbers as decimal marks.")
