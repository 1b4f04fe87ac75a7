"""Where the table lies in a sheet or a text file: its width, its header, and its first data row."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import islice

from rosenblatt.errors import InputError
from rosenblatt.reading.cells import fold, is_gap, is_number
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.guessing.names import is_label_name
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Row, Table, check_width, sample_size
from rosenblatt.reading.wording import count, listing

COMMENT_MARKS = ("#", "%", "//", "```")
_HEAD_ROWS = 200
_COMMENT = re.compile(r"(#+|%+|//)\s")
_RULE = re.compile(r"[-=_*]{3}[-=_*+ ]*")


@dataclass
class Layout:
    width: int
    header: list[str] | None
    first_line: int  # of the data
    titles: list[int]  # the lines above the data that are neither header nor comment
    promised_rows: int | None = None  # by a first line "dimension count"
    comments: int = 0

    def data_rows(self, rows: Iterable[Row], unit: str = "Line") -> Iterator[Row]:
        """The rows that hold data, each with exactly `width` cells."""
        width = self.width
        for row in rows:
            line, cells = row
            if line < self.first_line or not any(cells):
                continue
            if _is_comment(cells, width):
                self.comments += 1
            elif len(cells) == width:
                yield row
            elif _fits(cells, width):
                yield Row(line, cells[:width])
            else:
                raise InputError(
                    f"{unit} {line} has {count(len(cells), 'column')}, but the table has {width}. "
                    "Give every row the same columns, with ? for a missing value."
                )

    def finish(self, rows: int, unit: str = "Line") -> list[str]:
        """Check the number of rows that were read, and say what was passed over."""
        if self.promised_rows not in (None, rows):
            raise InputError(
                f"The top of the file promises {self.promised_rows} rows, but there are {rows}. "
                "Correct the count."
            )
        notes = [f"Skipped {count(self.comments, 'comment line')}."] if self.comments else []
        if self.titles:
            lines = f"{unit.lower()}{'s' * (len(self.titles) > 1)} {listing(self.titles)}"
            notes.append(f"Skipped {lines} as title or units.")
        return notes


def head_of(rows: Iterable[Row]) -> Iterator[Row]:
    """The first rows, by which the layout is judged. A long comment does not use them up."""
    left = _HEAD_ROWS
    for row in islice(rows, 25 * _HEAD_ROWS):
        yield row
        left -= not row.cells[0].startswith(COMMENT_MARKS)
        if not left:
            return


def usual_width(rows: Sequence[Row]) -> tuple[int, float]:
    """The commonest number of cells (the later in a tie), and the share of rows that have it."""
    plain = [row for row in rows if not row.cells[0].startswith(COMMENT_MARKS)] or rows
    width, times = Counter(len(row.cells) for row in reversed(plain)).most_common(1)[0]
    return width, times / len(plain)


def find_layout(all_rows: Iterable[Row], like: Schema | None) -> Layout:
    """Judge the first rows, of which none is blank."""
    head = list(head_of(all_rows))
    if not head:
        raise InputError("It is empty. Put one example on each line.")
    width = _table_width(head, len(like.features) if like else 1)
    rows = [row for row in head if not _is_comment(row.cells, width)]
    if not rows:
        raise InputError("It has only comments. Put one example on each line.")
    if like and width == len(like.features) == 2:  # points with no labels
        if len(rows) > 2 and rows[0].cells == ["2", str(len(rows) - 1)]:
            raise InputError(
                "The first row may be a point, or the dimension and the count. Remove it if it "
                "is the count, and otherwise put a header above it."
            )
    elif (promised := _promised_rows(rows, width)) is not None:
        return Layout(width, None, rows[0].line + 1, [], promised)
    if width > 1 and len(rows) > 2 and all(_is_lone_count(row.cells) for row in rows[:2]):
        dimension, promised = (int(row.cells[0]) for row in rows[:2])  # the same, on two lines
        if dimension in (width - 1, width):
            return Layout(width, None, rows[1].line + 1, [], promised)
    judge = _Judge(rows, width, like)
    top = next((place for place, row in enumerate(rows) if judge.is_data(row)), len(rows))
    headers = [row for row in rows[: min(top, 50)] if judge.is_header(row)]
    if headers:
        header = max(headers, key=judge.merit)
        start = rows.index(header) + 1
        while start < top and judge.is_units(rows[start]):
            start += 1
        names = judge.padded(header.cells)
        titles = [row.line for row in rows[:start] if row is not header]
    else:
        start = next((place for place in range(top) if not judge.is_title(rows[place])), top)
        above = [row for row in head if row.line < rows[0].line]
        names = _commented_header(above[-1].cells, width) if above and not start else None
        titles = [row.line for row in rows[:start]]
    first_line = rows[start - 1].line + 1 if start else rows[0].line
    comments = sum(row.line < first_line for row in head) - len(titles) - (names is not None)
    return Layout(width, names, first_line, titles, comments=comments)


def _table_width(rows: Sequence[Row], least: int) -> int:
    """The usual width, less the empty columns that trailing separators make."""
    width = usual_width(rows)[0]
    check_width(width)
    full = [row.cells for row in rows if len(row.cells) >= width]
    while width > least and not any(cells[width - 1] for cells in full):
        width -= 1
    return width


def _fits(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not any(cells[width:])


def _is_comment(cells: list[str], width: int) -> bool:
    """A row such as `#N/A,2,1` or `#,x,y` begins with a mark and is still part of the table."""
    first = cells[0]
    if first[:3] in ("---", "===", "___", "***"):  # a line drawn across the table
        return all(map(_RULE.fullmatch, filter(None, cells)))
    return first.startswith(COMMENT_MARKS) and (
        not _fits(cells, width) or bool(_COMMENT.match(first)) or first.startswith("```")
    )


def _commented_header(cells: list[str], width: int) -> list[str] | None:
    """The names in a header that NumPy wrote: `# x1,x2,label`."""
    names = [cells[0].lstrip("#%/ "), *cells[1:]]
    if len(names) == 1 and not any(map(is_label_name, names := names[0].split())):
        return None
    return names if len(names) == width and not any(map(is_number, names)) else None


def _is_lone_count(cells: list[str]) -> bool:
    return not any(cells[1:]) and bool(re.fullmatch(r"\d{1,12}", cells[0]))


def _promised_rows(rows: Sequence[Row], width: int) -> int | None:
    """The count in a first line that gives the dimension and the number of rows."""
    first = " ".join(rows[0].cells).split()
    if len(rows) < 2 or len(first) != 2 or not all(re.fullmatch(r"\d{1,12}", c) for c in first):
        return None
    dimension, promised = map(int, first)
    if width == 2:  # it looks like any other row, so it has to fit exactly
        labels = {row.cells[-1] for row in rows[1:]}
        fits = 1 < promised == len(rows) - 1 and labels <= {"-1", "0", "1", "+1"}
        return promised if dimension == 1 and fits and len(labels) > 1 else None
    if promised == width - 1 and dimension == len(rows) - 1:  # the count comes first
        return dimension
    return promised if dimension in (width - 1, width) else None


def _counting(start: int, cells: Sized) -> list[str]:
    return [str(start + place) for place in range(len(cells))]


class _Judge:
    """Tells the rows at the top of a table apart by comparing them with the rows further down."""

    def __init__(self, rows: Sequence[Row], width: int, like: Schema | None) -> None:
        self.width, self.like = width, like
        self.rows = [row.cells[:width] for row in rows if _fits(row.cells, width)]
        self.columns = [Counter(column) for column in zip(*self.rows, strict=True)]
        self.used = sum(map(any, self.columns))  # the columns that are not empty
        lower = self.rows[len(self.rows) // 2 :][: max(3, 2000 // width)]
        self.numeric = [
            sum(map(is_number, column)) * 2 >= max(1, sum(not is_gap(cell) for cell in column))
            for column in zip(*lower, strict=True)
        ]
        self.known_names = set(map(fold, like.features)) if like and like.named else set()

    def is_data(self, row: Row) -> bool:
        """Whether the row is so like the data that no header can come after it."""
        filled = sum(map(bool, row.cells))
        is_sparse = filled * 2 <= self.used or (filled < self.used and self._tally(row.cells)[1])
        if is_sparse or not _fits(row.cells, self.width):
            return False
        return not self.is_header(row) and not self.is_units(row)

    def is_header(self, row: Row) -> bool:
        cells = self.padded(row.cells)
        if cells is None or sum(map(bool, cells)) * 2 < self.used:
            return False
        numbers, words, recurring = self._tally(cells)
        if self._names_known(cells) * 2 > len(self.known_names) and not numbers:
            return True
        if recurring or (sum(map(bool, cells)) == 1 and self.used > 1):
            return False
        if words > numbers or self._names_a_label(cells) or self._counts_columns(cells):
            return True
        return not any(self.numeric) and cells == self.rows[0] and self._heads_words(cells)

    def is_units(self, row: Row) -> bool:
        if not _fits(row.cells, self.width):
            return False
        numbers, words, recurring = self._tally(row.cells)
        if numbers or recurring or any(cell[:1].isdigit() for cell in row.cells):
            return False
        # One word could be a stray one in a data row, unless the rest of the row is blank.
        blanks = sum(cell in ("", "-") for cell in row.cells[: self.width])
        return words > 1 or 0 < blanks == self.width - words

    def is_title(self, row: Row) -> bool:
        """A line of words above the table, as opposed to a data row with cells missing."""
        if self._names_known(row.cells) * 2 > len(self.known_names):
            return False  # a header that does not fit, and may give the columns another order
        cells = [cell for cell in row.cells if not is_gap(cell)]
        belongs = any(c in column for c, column in zip(row.cells, self.columns, strict=False) if c)
        if _fits(row.cells, self.width):
            return self.is_units(row) or (len(cells) == 1 and " " in cells[0])
        return bool(cells) and not is_number(cells[0]) and not belongs

    def merit(self, row: Row) -> tuple[int, int, bool]:
        """Names beat units and group headings, which repeat and leave gaps."""
        names = {cell for cell in row.cells if not is_gap(cell) and cell[0] not in "([（"}
        return self._names_known(row.cells), len(names), any(map(is_label_name, names))

    def padded(self, cells: list[str]) -> list[str] | None:
        """The row as one name for each column. R writes none above its row names."""
        if _fits(cells, self.width):
            return cells[: self.width]
        if self.like and self.like.label:  # the training header, above rows with no label
            names = [cell for cell in cells if fold(cell) != fold(self.like.label)]
            if len(names) == self.width == self._names_known(names):
                return names
        if len(cells) != self.width - 1 or self.width < 3 or any(map(is_number, cells)):
            return None
        first = self.columns[0]
        distinct = len(first) == len(self.rows) and not any("." in cell for cell in first)
        sure = not self.numeric[0] or len(first) > 10 or is_label_name(cells[-1])
        # Two names above three columns may as well be a point's, with none above its label.
        sure |= len(cells) > 2 and list(first) in (_counting(0, first), _counting(1, first))
        return ["", *cells] if distinct and (sure or self._names_known(cells)) else None

    def _tally(self, cells: list[str]) -> tuple[int, int, int]:
        """Numbers and words in the number columns, and cells that recur in their text column."""
        numbers = words = recurring = 0
        copies = max(1, self.rows.count(cells))  # joined files repeat their header
        for cell, column, numeric in zip(cells, self.columns, self.numeric, strict=False):
            if numeric and not is_gap(cell):
                found = is_number(cell)
                numbers, words = numbers + found, words + (not found)
            elif not numeric and not is_gap(cell) and not is_label_name(cell):
                recurring += column[cell] > copies
        return numbers, words, recurring

    def _names_known(self, cells: list[str]) -> int:
        return len(self.known_names.intersection(map(fold, cells))) if self.known_names else 0

    def _names_a_label(self, cells: list[str]) -> bool:
        """As in `400,410,420,class`. Among words, y is more likely to mean yes."""
        copies = max(1, self.rows.count(cells))
        return any(
            is_label_name(cell) and column[cell] <= copies and (numeric or len(cell) > 1)
            for cell, column, numeric in zip(cells, self.columns, self.numeric, strict=True)
        )

    def _counts_columns(self, cells: list[str]) -> bool:
        """Whether this is the `0,1,2` that pandas writes for columns with no names."""
        names = cells[1:] if cells[0] == "" else cells
        if len(names) < 2 or cells != self.rows[0] or len(self.rows) < 2:
            return False
        if names[:-1] != _counting(0, names[:-1]):
            return False
        if self.like and self.like.named and list(self.like.features) in (names, names[:-1]):
            return True
        if len(names) < 3 or (is_number(names[-1]) and names[-1] != str(len(names) - 1)):
            return False
        features = self.columns[len(cells) - len(names) : -1]
        decimals = all(sum("." not in cell for cell in column) == 1 for column in features)
        last = self.columns[-1]
        odd_class = last[cells[-1]] == 1 and (
            len(last) * 3 <= len(self.rows) or last.keys() - {cells[-1]} == {"-1", "1"}
        )
        return (
            cells[0] == ""
            or odd_class
            or (decimals and is_number(names[-1]) and len(self.rows) > 5)
        )

    def _heads_words(self, cells: list[str]) -> bool:
        """In a table of nothing but words: whether a first row that never recurs is a header."""
        if any(column[cell] > 1 for cell, column in zip(cells, self.columns, strict=True)):
            return False
        if self.like:
            words = {fold(word) for known in self.like.categories.values() for word in known}
            return words.isdisjoint(map(fold, cells))
        return len(self.rows) == 1 or max(self.columns[-1].values()) > 1


def table_of_sheet(sheet: list[Row], options: Options) -> Table:
    layout = find_layout((row for row in sheet if any(row.cells)), options.like)
    rows = list(layout.data_rows(sheet, "Row"))
    return Table(
        layout.width,
        layout.header,
        rows[: sample_size(layout.width)],
        lambda table, request: table.parse_all(iter(rows), request),
        unit="Row",
        notes=layout.finish(len(rows), "Row"),
    )
