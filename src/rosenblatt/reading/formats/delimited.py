"""Text with a separator between the cells."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from rosenblatt.language import tr
from rosenblatt.reading import opening
from rosenblatt.reading.cells import (
    WHOLE_LINES,
    find_decimal_mark,
)
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.gathering import in_order
from rosenblatt.reading.guessing.layout import Layout
from rosenblatt.reading.guessing.separator import find_separator, layout_of_texts, tabs_of_a_row
from rosenblatt.reading.lines import Lines
from rosenblatt.reading.problems import BadRows, FileProblems
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.splitting import ONE_COLUMN, split_rows
from rosenblatt.reading.table import Batch, Request, Table, sample_size

MAX_JOINED_BLOCKS = 6
_SCANNED = "\t;|, " + ONE_COLUMN + WHOLE_LINES  # The compiled scanner takes these.
_SINGLE_QUOTED = re.compile(r"(?m)(?:^|[,; \t])'[^'\n]*[^'\n,; \t][,; \t][^'\n]+'(?:[,; \t]|$)")


def open_delimited(
    head: bytes, blocks: Iterator[bytes], options: Options, part_line: int | None = None
) -> Table:
    """`blocks` are the whole text, or the part of it that begins at `part_line`."""
    text = head.decode()
    # Single quotes count as quotes where they enclose a separator, and no double quotes are used.
    quote = "'" if '"' not in text and _SINGLE_QUOTED.search(text[:4096]) else '"'
    separator = find_separator(text, quote)
    if (like := options.like) and like.texts == like.features and len(like.texts) == 1:
        separator, has_header = layout_of_texts(text, separator, like)
        if has_header is not None:
            has_header = has_header if options.header is None else options.header
            options = replace(options, header=has_header, comments=bool(options.comments))
    n_tabs, skipped = (
        tabs_of_a_row(text) if separator == "\t" else 0,
        frozenset(options.skip_lines),
    )
    split = partial(split_rows, separator=separator, quote=quote, skipped=skipped, n_tabs=n_tabs)
    layout = Layout(split(text), options)
    sample = list(islice(Lines(layout).data_rows(split(text)), sample_size(layout.width)))
    # Those who separate with commas write decimal points, and those who use semicolons do not.
    likely_mark = {",": ".", ";": ","}.get(separator, "")
    mark = find_decimal_mark((row.cells for row in sample), likely_mark)
    batches = partial(_batches, blocks, part_line, separator, bool(n_tabs), split, layout)
    table = Table(layout.width, layout.header, Sample(sample), batches, mark)
    if table.is_all_sampled and len(head) < opening.BLOCK_BYTES // 4:  # This is the whole file.
        table.last_row = sample[-1]
    return table


def _joined(blocks: Iterator[bytes], count: int) -> Iterator[bytes]:
    while some := list(islice(blocks, count)):
        yield b"".join(some)


def _batches(
    rest: Iterator[bytes],
    part_line: int | None,
    separator: str,
    has_strays: bool,
    split: Callable[..., Iterator[Row]],
    layout: Layout,
    table: Table,
    request: Request,
) -> Iterator[Batch]:
    head, start, line = next(rest, b""), 0, part_line or 1
    while line < layout.first_line and start < len(head):
        start, line = head.index(b"\n", start) + 1, line + 1
    following = list(islice(rest, 1))
    blocks: Iterator[bytes] = chain([head[start:]], following, rest)
    attempts: Iterator[tuple[bytes, Batch | None]] = ((block, None) for block in blocks)
    can_scan = separator in _SCANNED and separator != table.decimal_mark and not request.exact
    if following and can_scan:
        # The scanner is too slow to import for a small file.
        from rosenblatt.reading.scanning.rows import parse_block

        # Each column of many words costs some calls for each block, so those get larger blocks.
        blocks = _joined(blocks, min(len(request.many) // 4 + 1, MAX_JOINED_BLOCKS))
        rules = separator, table, request, has_strays
        attempts = in_order(lambda block: (block, parse_block(block, *rules)), blocks)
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
                text = "" if block.isspace() and separator != WHOLE_LINES else block.decode()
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
        table.notes.append(tr("Read commas in numbers as decimal marks."))
