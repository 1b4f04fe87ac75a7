"""Where the table lies in a sheet or a text file, and which of its lines are rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.cells import fold, is_gap, is_number
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.guessing.header import Body
from rosenblatt.reading.guessing.names import is_label_name
from rosenblatt.reading.problems import problem
from rosenblatt.reading.sample import SIGNS, Row
from rosenblatt.reading.table import check_width
from rosenblatt.reading.wording import Unit, line_name, listing, quoted

HEAD_ROWS = 200  # The layout is judged by this many rows.
COMMENT_MARK = re.compile(r"\s*((?:#+|%+|//)\s?)")
_RULE = re.compile(r"[-=_*]{3}[-=_*+ ]*|```.*")


def head_of(rows: Iterable[Row]) -> Iterator[Row]:
    """Yield the first rows that are not blank. Comments do not count towards their number."""
    left = HEAD_ROWS
    for row in islice((row for row in rows if any(row.cells)), 25 * HEAD_ROWS):
        yield row
        left -= 0 if row.mark else 1
        if not left:
            return


def usual_width(rows: Sequence[Row]) -> tuple[int, float]:
    """Return the commonest number of cells, and the share of rows that have it."""
    plain = [row for row in rows if not row.mark] or rows
    width, times = Counter(len(row.cells) for row in reversed(plain)).most_common(1)[0]
    return width, times / len(plain)


class Layout:
    """The width, the header and the first data line, as the first rows show them."""

    def __init__(self, all_rows: Iterable[Row], options: Options, unit: Unit = "line") -> None:
        self.options, self.unit, self.skipped = options, unit, set(options.skip_lines)
        self.header: list[str] | None = None
        self.promised_rows: int | None = None  # From a first line "dimension count".
        self.titles: list[int] = []
        all_rows = (row for row in all_rows if row.line not in self.skipped)
        if not (head := list(head_of(all_rows))):
            raise InputError(tr("It is empty. Put one example on each line."))
        check_width(width := usual_width(head)[0])
        full = [row.cells for row in head if len(row.cells) >= width]
        self.n_features = len(options.like.features) if options.like else 0
        # In a later row, a text with a stray quote may spill into the empty columns.
        may_spill = 2 * sum(any(cell.count(" ") > 3 for cell in row[:20]) for row in full) > len(
            full
        )
        least = width if may_spill else max(self.n_features, 1)
        while width > least and not any(cells[width - 1] for cells in full):
            width -= 1  # Separators at the ends of the lines make empty columns.
        self.width = width
        judged = chain(head, islice(all_rows, 2000 // width))
        body = (row.cells[:width] for row in judged if self.fits(row.cells) and not row.is_spaced)
        self.body = Body(list(filter(any, body)), width, options.like)
        if not (rows := [row for row in head if not self.is_comment(row)]):
            raise InputError(tr("It has only comments. Put one example on each line."))
        start = self._read_counts(rows) or self._find_header(rows)
        self.first_line = rows[start - 1].line + 1 if start else rows[0].line
        above = [row for row in head if row.line < self.first_line and row not in rows[:start]]
        if above and not start and self._takes_header(above[-1]):
            above.pop()
        self.comments = [row.line for row in above]

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.width and not any(cells[self.width :])

    def is_comment(self, row: Row) -> bool:
        """A line that begins with a comment mark may still be a row, such as `#1001,Paris,yes`."""
        first, body, cells = row.cells[0], self.body, ["", *row.cells[1 : self.width]]
        if not row.mark:
            is_text = self.width == 1 and bool(self.options.like and self.options.like.texts)
            may_be_rule = first[:1] in ("-", "=", "_", "*", "`") and not is_text
            return may_be_rule and all(map(_RULE.fullmatch, filter(None, row.cells)))
        if self.options.comments is not None or is_gap(first):
            return bool(self.options.comments) and not is_gap(first)
        if not self.fits(row.cells):  # If other rows have the mark too, this is a broken row.
            return row.is_spaced or not any(map(mark_of, islice(body.counts[0], 1, None)))
        if body.judge(cells) == "names" or not body.has_values(cells):
            return row.is_spaced or not any(cells) or bool(body.votes(cells)["misfit"])
        if sum(cell.count(" ") > 1 for cell in body.counts[0]) * 2 > len(body.rows):
            return False  # The first column is text, which may begin with anything.
        rest = first.removeprefix(row.mark.strip()).strip()
        # A row that was turned into a comment has a usual value after the mark and a space.
        was_a_row = is_number(rest) if 0 in body.numeric else body.counts[0][rest] > 1
        if was_a_row == row.is_spaced:
            return was_a_row
        raise problem(
            tr(
                "{line} begins with {cell}, so it may be a comment or a row. Say which with "
                "--comments or --no-comments.",
                line=line_name(row.line, self.unit),
                cell=quoted(first),
            ),
            comments=was_a_row,
        )

    def _read_counts(self, rows: Sequence[Row]) -> int:
        """Return how many lines at the top give the dimension and the number of rows."""
        words = [" ".join(row.cells).split() for row in rows[:2]]
        n_lines = 2 if self.width > 1 == len(words[0]) else 1
        top, below = list(chain(*words[:n_lines])), rows[n_lines:]
        if not below or len(top) != 2 or not all(re.fullmatch(r"\d{1,12}", word) for word in top):
            return 0
        dimension, promised = map(int, top)
        if self.width == 2 and n_lines == 1:  # It looks like any other row, so it must fit exactly.
            if self.n_features == dimension == 2 <= promised == len(below):
                raise InputError(
                    tr(
                        "The first row may be a point, or the dimension and the count. Remove it "
                        "if it is the count, and otherwise put a header above it."
                    )
                )
            labels = {row.cells[-1] for row in below} if self.n_features < 2 else set()
            if labels not in [*SIGNS, {"0", "1"}] or not dimension == 1 < promised == len(below):
                return 0
        elif (dimension, promised) == (len(below), self.width - 1):
            dimension, promised = promised, dimension
        if dimension not in (self.width - 1, self.width):
            return 0
        self.promised_rows = promised
        return n_lines

    def _find_header(self, rows: Sequence[Row]) -> int:
        """Set the header and the titles, and give the number of rows above the data."""
        wanted, body = self.options.header, self.body
        top, verdicts = {}, {}  # For the full rows, down to the first that holds values.
        for place, row in enumerate(rows[:50]):
            if names := self._as_names(row.cells):
                top[place], verdicts[place] = names, body.judge(names)
                if verdicts[place] == "values" and not self._is_units(row.cells):
                    break
        headers = [place for place in top if verdicts[place] == "names" and wanted is not False]
        first = next(iter(top), None)
        if first is not None and (headers or wanted):
            best = max(headers or [first], key=lambda place: self._merit(top[place]))
            self.header, below = top[best], range(best + 1, len(rows))
            start = next((at for at in below if not self._is_units(rows[at].cells)), len(rows))
        elif first is not None and wanted is None and verdicts[first] == "unclear":
            cells = top[first]
            raise problem(
                tr(
                    "{line} ({cells}) may be a header or a row. Say which with --header or "
                    "--no-header.",
                    line=line_name(rows[first].line, self.unit),
                    cells=listing(cells, 4),
                ),
                header=not is_number(cells[0]) and not is_number(cells[-1]),
            )
        else:
            best, start = -1, next((at for at, r in enumerate(rows) if not self._is_title(r)), 0)
        self.titles = [row.line for place, row in enumerate(rows[:start]) if place != best]
        return start

    def _as_names(self, cells: list[str]) -> list[str] | None:
        """The cells as one name for each column, if there are enough of them."""
        like, body, first = self.options.like, self.body, self.body.counts[0]
        if self.fits(cells):
            filled = sum(bool(cells[column]) for column in body.counts)
            used = len(body.numeric | body.words)
            return cells[: self.width] if filled >= max(used / 2, min(used, 2)) else None
        if like and like.label:  # The header may name a label that the rows do not have.
            names = [cell for cell in cells if fold(cell) != fold(like.label)]
            if len(names) == self.width and body.names_known(names):
                return names
        # R writes no name above its row names, which are words or count the rows.
        if len(cells) + 1 != self.width or self.width < 3 or any(map(is_number, cells)):
            return None
        is_sure = len(first) > 10 or len(cells) > 2 or 0 in body.words or body.names_known(cells)
        are_names = len(first) == len(body.rows) and "." not in "".join(first)
        return ["", *cells] if are_names and (is_sure or is_label_name(cells[-1])) else None

    def _merit(self, cells: list[str]) -> tuple[bool, int, bool]:
        """Rank a possible header. Rows of units or of group headings have fewer distinct cells."""
        names = {cell for cell in cells if not is_gap(cell) and cell[0] not in "([（"}
        return self.body.names_known(cells), len(names), any(map(is_label_name, names))

    def _is_units(self, cells: list[str]) -> bool:
        """Return whether the row has only words above the number columns, as units do."""
        if not self.fits(cells) or self.body.has_values(cells):
            return False
        words, blanks = self.body.votes(cells)["misfit"], sum(c in ("", "-") for c in cells)
        # A single word may be a typing error in a row, unless all other cells are blank.
        has_enough = words > 1 or 0 < blanks == len(cells) - words
        return has_enough and not any(cell[:1].isdigit() for cell in cells)

    def _is_title(self, row: Row) -> bool:
        """Return whether a line above the table is a title, and not a row with missing cells."""
        filled = [cell for cell in row.cells if not is_gap(cell)]
        if not filled or is_number(filled[0]) or self.body.names_known(row.cells):
            return False
        is_alone = len(filled) == 1 < self.width and (" " in filled[0] or 0 in self.body.numeric)
        return not self.body.votes(row.cells)["word"] and (is_alone or not self.fits(row.cells))

    def _takes_header(self, row: Row) -> bool:
        """Take the names from a comment, if it is a header such as NumPy's `# x1,x2,y`."""
        names = [row.cells[0].lstrip("#%/ "), *row.cells[1:]] if row.is_spaced else row.cells
        if row.is_spaced and not names[0]:  # With spaces as separators, any sentence would fit.
            names = names[1:] if any(map(is_label_name, names)) else []
        is_full = row.mark and self.fits(names) and sum(map(bool, names)) * 2 > self.width
        if is_full and self.options.header is not False and self.body.judge(names) == "names":
            self.header = names[: self.width]
        return self.header is not None


def mark_of(text: str) -> str:
    """The comment mark that the text begins with, and the space after it, if there are any."""
    return found[1] if (found := COMMENT_MARK.match(text)) else ""
