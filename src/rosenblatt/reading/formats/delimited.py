"""Text with a separator between the cells."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, takewhile

from rosenblatt.errors import InputError
from rosenblatt.reading import opening
from rosenblatt.reading.cells import (
    UNSPACED,
    WHOLE_LINES,
    clean,
    find_decimal_mark,
    finder,
    fold,
    is_number,
)
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.dates import may_be_date
from rosenblatt.reading.gathering import in_order
from rosenblatt.reading.guessing.layout import Layout, head_of, mark_of, usual_width
from rosenblatt.reading.lines import Lines
from rosenblatt.reading.problems import BadRows, FileProblems, bad_lines
from rosenblatt.reading.sample import TINY, Row, Sample
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Batch, Request, Table, sample_size

# In order of preference. A space stands for any run of spaces and tabs, and a full-width
# separator for any mixture of it and its ASCII form.
_SEPARATORS = "\t;|,，；、 "
_ASCII_FORMS = {"，": ",", "；": ";", "、": ","}
_ONE_COLUMN = "\x1f"
_SCANNED = "\t;|, " + _ONE_COLUMN + WHOLE_LINES  # The compiled scanner takes these.
_BARE_LINE = re.compile(r"[-+.,0-9A-Za-z]+\n")  # Its cells need no cleaning.
_SINGLE_QUOTED = re.compile(r"(?m)(?:^|[,; \t])'[^'\n]*[^'\n,; \t][,; \t][^'\n]+'(?:[,; \t]|$)")
_SENTENCE = re.compile(rf"(?:[^\W\d]\w*+[,.!?]? ){{3}}|{UNSPACED}{{8}}")
_OTHER_SEPARATOR = re.compile(r"\d\s*[\t;|,，；]|[\t;|,，；]\s*[-+.]?\d|\d\s+[-+−.]?\d")


def open_delimited(
    head: bytes, blocks: Iterator[bytes], options: Options, part_line: int | None = None
) -> Table:
    """`blocks` are the whole text, or the part of it that begins at `part_line`."""
    text = head.decode()
    # Single quotes count as quotes where they enclose a separator, and no double quotes are used.
    quote = "'" if '"' not in text and _SINGLE_QUOTED.search(text[:4096]) else '"'
    separator = _find_separator(text, quote)
    if (like := options.like) and like.texts == like.features:
        separator = _separator_for_texts(text, separator, quote, like)
    if like and like.texts and separator in (_ONE_COLUMN, WHOLE_LINES):
        has_header = separator == _ONE_COLUMN if options.header is None else options.header
        options = replace(options, header=has_header, comments=bool(options.comments))
    split = partial(_split, separator=separator, quote=quote, skipped=frozenset(options.skip_lines))
    if separator == "\t":
        split = partial(split, n_tabs=_usual_tabs(text))
    layout = Layout(split(text), options)
    sample = list(islice(Lines(layout).data_rows(split(text)), sample_size(layout.width)))
    # Those who separate with commas write decimal points, and those who use semicolons do not.
    likely_mark = {",": ".", ";": ","}.get(separator, "")
    mark = find_decimal_mark((row.cells for row in sample), likely_mark)
    batches = partial(_batches, blocks, part_line, separator, split, layout)
    table = Table(layout.width, layout.header, Sample(sample), batches, mark)
    table.is_short = len(head) < opening.BLOCK_BYTES // 4  # Then this is the whole file.
    if table.is_all_sampled and table.is_short:
        table.last_row = sample[-1]
    return table


def _find_separator(text: str, quote: str) -> str:
    """Choose the separator that gives rows of one width, and leaves few cells unsplit."""
    if stated := re.match(r'"?sep=(.)"?\n', text):  # Excel's hint
        return stated[1]
    merits, n_lines = {_ONE_COLUMN: 0.0}, text.count("\n", 0, 1 << 18) + 1
    for separator in _SEPARATORS:
        rows: list[Row] = []
        trust = 1.0
        if separator in text or separator == " ":
            n_tabs = _usual_tabs(text) if separator == "\t" else 0
            found = _split(text, separator=separator, quote=quote, n_tabs=n_tabs)
            found = takewhile(lambda row: row.line <= n_lines, found)
            try:
                rows.extend(head_of(found))
            except InputError:  # an open quote, which is reported once the separator is known
                rows, trust = rows or [Row(1, text.partition("\n")[0].split(separator))], 0.8
        if rows and (usual := usual_width(rows))[0] > 1:
            full = [row for row in rows if len(row.cells) == usual[0]]
            cells = [cell for row in full[-20:] for cell in row.cells[:25] + row.cells[-25:]]
            unsplit = sum(map(_is_unsplit, cells))
            # Rows that only differ by a trailing separator are alike.
            trimmed = [Row(0, row.cells if row.cells[-1] else row.cells[:-1]) for row in rows]
            regular_share = max(usual[1], usual_width(trimmed)[1])
            merits[separator] = trust * regular_share * (1.01 - unsplit / len(cells))
    return max(merits, key=merits.__getitem__)


def _is_unsplit(cell: str) -> bool:
    """Whether the cell seems to hold several values. A date or a sentence is one value."""
    if not _OTHER_SEPARATOR.search(cell) or is_number(cell) or may_be_date(cell):
        return False
    return not _SENTENCE.search(cell) or "\t" in cell


def _separator_for_texts(text: str, found: str, quote: str, like: Schema) -> str:
    """A model of one text column also takes a text on each line, whatever commas that has."""
    if len(like.texts) > 1:
        return found
    if fold(clean(text.partition("\n")[0].strip('"'))) == fold(like.texts[0]):
        return _ONE_COLUMN
    if found == "\t":
        return found
    try:
        rows = list(head_of(_split(text[: 1 << 18], separator=found, quote=quote)))
    except InputError:  # an open quote
        rows = [Row(1, text.partition("\n")[0].split(found))]
    if not rows or found not in ",;|":
        return WHOLE_LINES
    find, is_regular = finder(like.classes), len(rows) > TINY and usual_width(rows)[1] > 0.95
    n_labelled = sum(any(find(cell) is not None for cell in row.cells) for row in rows)
    is_named = fold(like.texts[0]) in map(fold, rows[0].cells)
    return found if is_named or is_regular or 2 * n_labelled > len(rows) else WHOLE_LINES


def _usual_tabs(text: str) -> int:
    counts = Counter(line.count("\t") for line in text[: 1 << 16].split("\n")[:200])
    return max(counts, key=lambda n: counts[n] * (n > 0))


def _split(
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
        if separator == _ONE_COLUMN and quote in line and not any(cells):
            cells = ["?"]  # This is how pandas writes a lone missing value.
        if any(cells) or len(cells) > 1:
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
        span = range(line, line + int(scanned.lines[-1])) if scanned else range(0)
        if scanned and not lines.blanks and not any(skipped in span for skipped in layout.skipped):
            batches = [scanned._replace(lines=line + scanned.lines[:-1])]
            line, rows = span.stop, rows + len(scanned.numbers)
            start = len(block) - 1
            for _ in range(n_lines := int(scanned.lines[-1] - scanned.lines[-2])):
                start = block.rfind(b"\n", 0, start)
            last = block[start + 1 :].decode()
            table.last_row = next(split(last, line - n_lines), table.last_row)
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
