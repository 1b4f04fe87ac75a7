"""Text with a separator between the cells."""

import csv
import re
from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading import opening
from rosenblatt.reading.cells import clean, find_decimal_mark, is_number
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.gathering import in_order
from rosenblatt.reading.guessing.layout import Layout, head_of, mark_of, usual_width
from rosenblatt.reading.lines import Lines
from rosenblatt.reading.problems import BadRows, FileProblems, bad_lines
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.table import Batch, Request, Table, sample_size

# In order of preference. A space stands for any run of spaces and tabs, and a full-width
# separator for any mixture of it and its ASCII form.
_SEPARATORS = "\t;|,，；、 "
_ASCII_FORMS = {"，": ",", "；": ";", "、": ","}
_ONE_COLUMN = "\x1f"
_SCANNED = "\t;|, " + _ONE_COLUMN  # The compiled scanner takes these.
_BARE_LINE = re.compile(r"[-+.,0-9A-Za-z]+\n")  # Its cells need no cleaning.
_SINGLE_QUOTED = re.compile(r"(?m)(?:^|[,; \t])'[^'\n]*[^'\n,; \t][,; \t][^'\n]+'(?:[,; \t]|$)")
_OTHER_SEPARATOR = re.compile(r"\d\s*[\t;|,，；]|[\t;|,，；]\s*[-+.]?\d|\d\s+[-+−.]?\d")


def open_delimited(
    head: bytes, blocks: Iterator[bytes], options: Options, part_line: int | None = None
) -> Table:
    """`blocks` are the whole text, or the part of it that begins at `part_line`."""
    text = head.decode()
    # Single quotes count as quotes where they enclose a separator, and no double quotes are used.
    quote = "'" if '"' not in text and _SINGLE_QUOTED.search(text[:4096]) else '"'
    separator = _find_separator(text, quote)
    split = partial(_split, separator=separator, quote=quote, skipped=frozenset(options.skip_lines))
    layout = Layout(split(text), options)
    sample = list(islice(Lines(layout).data_rows(split(text)), sample_size(layout.width)))
    # Those who separate with commas write decimal points, and those who use semicolons do not.
    likely_mark = {",": ".", ";": ","}.get(separator, "")
    mark = find_decimal_mark((row.cells for row in sample), likely_mark)
    batches = partial(_batches, blocks, part_line, separator, split, layout)
    table = Table(layout.width, layout.header, Sample(sample), batches, mark)
    if table.is_all_sampled and len(head) < opening.BLOCK_BYTES // 4:  # This is the whole file.
        table.last_row = sample[-1]
    return table


def _find_separator(text: str, quote: str) -> str:
    """Choose the separator that gives rows of one width, and leaves few cells unsplit."""
    if stated := re.match(r'"?sep=(.)"?\n', text):  # Excel's hint
        return stated[1]
    merits = {_ONE_COLUMN: 0.0}
    for separator in _SEPARATORS:
        rows: list[Row] = []
        if separator in text or separator == " ":
            try:
                rows.extend(head_of(_split(text[: 1 << 18], separator=separator, quote=quote)))
            except InputError:  # an open quote, which is reported once the separator is known
                rows = rows or [Row(1, text.partition("\n")[0].split(separator))]
        if rows and (usual := usual_width(rows))[0] > 1:
            full = [row for row in rows if len(row.cells) == usual[0]]
            cells = [cell for row in full[-20:] for cell in row.cells[:25] + row.cells[-25:]]
            unsplit = sum(bool(_OTHER_SEPARATOR.search(c)) and not is_number(c) for c in cells)
            # Rows that only differ by a trailing separator are alike.
            trimmed = [Row(0, row.cells if row.cells[-1] else row.cells[:-1]) for row in rows]
            regular_share = max(usual[1], usual_width(trimmed)[1])
            merits[separator] = regular_share * (1.01 - unsplit / len(cells))
    return max(merits, key=merits.__getitem__)


def _split(
    text: str, number: int = 1, *, separator: str, quote: str = '"', skipped: Container[int] = ()
) -> Iterator[Row]:
    """The rows, without empty lines. `number` is that of the first line."""
    lines = (found[0] for found in re.finditer(".*\n|.+", text))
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
            if quote in line and number not in skipped:
                # A quote in a comment opens no cell of several lines.
                more = None if mark[-1:].isspace() or quote == "'" else lines
                cells, taken = _split_quoted(line, more, separator, quote, number)
            cells = list(map(clean, cells))
        if separator == _ONE_COLUMN and quote in line and not any(cells):
            cells = ["?"]  # This is how pandas writes a lone missing value.
        if any(cells) or len(cells) > 1:
            yield Row(number, cells, mark)
        number += taken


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
        fault = 'opens a quote (") that is not closed. Close it or remove it.'
        if "field limit" in str(error):
            fault = (
                f"opens a quoted cell that passes the limit of {csv.field_size_limit():,} "
                'characters. Shorten it, or close the quote (") if it was left open.'
            )
        raise bad_lines(f"Line {number} {fault}", [number]) from None


def _batches(
    rest: Iterator[bytes],
    part_line: int | None,
    separator: str,
    split: Callable[..., Iterator[Row]],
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
    can_scan = separator in _SCANNED and separator != table.decimal_mark and not request.exact
    if following and can_scan:
        # The scanner is too slow to import for a small file.
        from rosenblatt.reading.scanning.rows import parse_block

        attempts = in_order(lambda b: (b, parse_block(b, separator, table, request)), blocks)
    rows, lines, bad_rows = 0, Lines(layout), BadRows()
    for block, scanned in attempts:
        span = range(line, line + len(scanned.numbers)) if scanned else range(0)
        if scanned and not lines.blanks and not any(skipped in span for skipped in layout.skipped):
            batches = [scanned._replace(lines=np.arange(span.start, span.stop))]
            line, rows = span.stop, rows + len(span)
            last = block[block.rfind(b"\n", 0, -1) + 1 :].decode()
            table.last_row = next(split(last, line - 1), table.last_row)
        else:
            with bad_rows.collecting():
                text = "" if block.isspace() else block.decode()
                found = list(lines.data_rows(split(text, line)))
                batches = list(table.parse_all(iter(found), request))
                rows += len(found)
                table.last_row = found[-1] if found else table.last_row
            line += block.count(b"\n")
        if not bad_rows.problems:
            yield from batches
        elif not bad_rows.may_read_on(len(block)):
            break
    if bad_rows.problems:
        raise FileProblems(*bad_rows.problems)
    if part_line is None:
        table.notes += lines.finish(rows)
    if table.decimal_mark == ",":
        table.notes.append("Read commas in numbers as decimal marks.")
