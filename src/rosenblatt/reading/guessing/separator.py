"""Which character separates the cells of a text, and how they are quoted."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile

from rosenblatt.errors import InputError
from rosenblatt.reading.cells import (
    UNSPACED,
    WHOLE_LINES,
    clean,
    finder,
    fold,
    is_number,
)
from rosenblatt.reading.dates import may_be_date
from rosenblatt.reading.guessing.layout import head_of, usual_width
from rosenblatt.reading.guessing.names import TEXT_NAMES
from rosenblatt.reading.sample import Row
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.splitting import ONE_COLUMN, split_rows

# In order of preference. A space stands for any run of spaces and tabs, and a full-width
# separator for any mixture of it and its ASCII form.
_SEPARATORS = "\t;|,，；、 "
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_ID = re.compile(r"[\w-]*\d[\w-]*")
_SENTENCE = re.compile(rf"\b(?:[^\W\d]\w*+[,.!?]? ){{3}}|{UNSPACED}{{8}}")
_OTHER_SEPARATOR = re.compile(r"\d\s*[\t;|,，；]|[\t;|,，；]\s*[-+.]?\d|\d\s+[-+−.]?\d")


def find_separator(text: str, quote: str) -> str:
    """Choose the separator that gives rows of one width, and leaves few cells unsplit."""
    if stated := re.match(r'"?sep=(.)"?\n', text):  # Excel's hint
        return stated[1]
    merits, n_lines = {ONE_COLUMN: 0.0}, text.count("\n", 0, 1 << 18) + 1
    for separator in _SEPARATORS:
        rows: list[Row] = []
        trust = 1.0
        if separator in text or separator == " ":
            n_tabs = tabs_of_a_row(text) if separator == "\t" else 0
            found = split_rows(text, separator=separator, quote=quote, n_tabs=n_tabs)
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
    cell = cell[:500]
    if not _OTHER_SEPARATOR.search(cell) or is_number(cell) or may_be_date(cell):
        return False
    return not _SENTENCE.search(cell) or "\t" in cell


def layout_of_texts(text: str, found: str, like: Schema) -> tuple[str, bool | None]:
    """The separator, and whether there is a header, for a model whose only feature is text.

    It also takes a text on each line, whatever commas those have. So a table needs evidence.
    """
    names = {fold(like.texts[0]), *TEXT_NAMES}
    if fold(clean(text.partition("\n")[0].strip('"'))) in names:
        return ONE_COLUMN, True
    if found == "\t":
        return found, None
    rows: list[Row] = []
    with suppress(InputError):  # an open quote
        rows.extend(head_of(split_rows(text, separator=found)) if found in ",;|" else ())
    if rows and len(rows[0].cells) > 1:
        find, columns = (
            finder(like.classes),
            list(zip(*(row.cells for row in rows[1:]), strict=False)),
        )
        n_labelled = sum(any(find(cell) is not None for cell in row.cells) for row in rows)
        has_ids = len(rows) > 2 and len(columns) > 1 and all(map(_ID.fullmatch, columns[0]))
        if has_ids or 2 * n_labelled > len(rows) or names.intersection(map(fold, rows[0].cells)):
            return found, None
    is_csv = _is_well_quoted(text, ",") and "," not in _QUOTED.sub("", text)
    return ONE_COLUMN if is_csv and '"' in text else WHOLE_LINES, False


def _is_well_quoted(text: str, separator: str) -> bool:
    """Whether every quote belongs to a cell that is wholly in quotes."""
    cell = rf"(?<![^{separator}\n]){_QUOTED.pattern}(?=[{separator}\n])"
    return '"' not in re.sub(cell, "", text)


def tabs_of_a_row(text: str) -> int:
    """The usual tabs in a line. It is 0 if the text quotes its tabs and line breaks as CSV does."""
    counts = Counter(line.count("\t") for line in text[: 1 << 18].split("\n")[:200])
    n_tabs = max(counts, key=lambda n: counts[n] * (n > 0))
    if '"' not in text or not _is_well_quoted(text, "\t"):
        return n_tabs

    def shapes(lines: Iterable[str]) -> set[tuple[int, str]]:
        rows = (
            re.sub(r"\d+", "0", line).split("\t") for line in lines if line.count("\t") == n_tabs
        )
        return {(column, cell) for row in rows for column, cell in enumerate(row) if cell}

    # Two stray quotes may pair up by chance. Then the lines between them look like other rows.
    cells = [cell for cell in _QUOTED.findall(text) if "\n" in cell or "\t" in cell]
    inside = shapes(line for cell in cells for line in cell.split("\n")[1:])
    outside = shapes(_QUOTED.sub("", text).split("\n")[:200])
    return n_tabs if not cells or inside & outside else 0
