"""The data rows of a text or a sheet. Every other line is accounted for."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.guessing.layout import Layout, mark_of
from rosenblatt.reading.problems import bad_lines
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.table import Table, sample_size
from rosenblatt.reading.wording import line_name, listing

MAX_LISTED = 3
Note = Callable[[int, str], str]  # It takes the number of lines of one kind, and the first few.


class Lines:
    """One run through the lines of a table."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.blanks: list[Row] = []  # These stand after the last data row so far.
        self._counts: dict[Note, int] = {}
        self._firsts: dict[Note, list[int]] = {}
        for kind, lines in ((_titles, layout.titles), (_comments, layout.comments)):
            for line in lines:
                self._pass_over(kind, line)

    def data_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """The rows that hold data, each with exactly as many cells as the table is wide."""
        layout, width = self.layout, self.layout.width
        rows = (r for r in rows if r.line >= layout.first_line and r.line not in layout.skipped)
        # With nothing but features in the file, a row of empty cells is a row of missing values.
        keeps_blanks = width == layout.n_features and not layout.options.labelled
        for row in rows:
            if not any(row.cells):
                self.blanks.append(row)
            elif layout.is_comment(row):
                self._pass_over(_comments, row.line)
            elif len(row.cells) == width or layout.fits(row.cells):
                for blank in self.blanks:
                    if keeps_blanks and len(blank.cells) >= width:
                        yield Row(blank.line, [""] * width)
                    else:
                        self._pass_over(_blanks, blank.line)
                self.blanks.clear()
                yield row if len(row.cells) == width else Row(row.line, row.cells[:width])
            else:
                wrong = (r for r in chain([row], rows) if any(r.cells) and not layout.fits(r.cells))
                raise bad_lines(
                    trn(
                        "{line} has {n:,} column, but the table has {width}. Give every row the "
                        "same columns, with ? for a missing value.",
                        "{line} has {n:,} columns, but the table has {width}. Give every row the "
                        "same columns, with ? for a missing value.",
                        n=len(row.cells),
                        line=line_name(row.line, layout.unit),
                        width=width,
                    ),
                    (other.line for other in wrong if not layout.is_comment(other)),
                )

    def finish(self, n_rows: int) -> list[str]:
        """Check the number of rows that were read, and say which lines were passed over."""
        promised = self.layout.promised_rows
        if promised not in (None, n_rows) and not self.layout.skipped:
            raise InputError(
                tr(
                    "The top of the file promises {promised} rows, but there are {found}. Correct "
                    "the count.",
                    promised=promised,
                    found=n_rows,
                )
            )
        return [kind(n, _first_lines(self._firsts[kind], n)) for kind, n in self._counts.items()]

    def _pass_over(self, kind: Note, line: int) -> None:
        self._counts[kind] = self._counts.get(kind, 0) + 1
        if self._counts[kind] <= MAX_LISTED:
            self._firsts.setdefault(kind, []).append(line)


def _titles(n: int, lines: str) -> str:
    return trn(
        "Skipped {n:,} title line: {lines}", "Skipped {n:,} title lines: {lines}", n=n, lines=lines
    )


def _comments(n: int, lines: str) -> str:
    return trn(
        "Skipped {n:,} comment line: {lines}",
        "Skipped {n:,} comment lines: {lines}",
        n=n,
        lines=lines,
    )


def _blanks(n: int, lines: str) -> str:
    return trn(
        "Skipped {n:,} blank row: {lines}", "Skipped {n:,} blank rows: {lines}", n=n, lines=lines
    )


def _first_lines(firsts: list[int], n: int) -> str:
    if n > len(firsts):
        return tr("{lines}, …", lines=listing(firsts))
    return tr("{lines}.", lines=listing(firsts))


def table_of_sheet(sheet: list[Row], options: Options) -> Table:
    sheet = [row._replace(mark=mark_of(row.cells[0])) for row in sheet if row.cells]
    lines = Lines(layout := Layout(sheet, options, "row"))
    rows = list(lines.data_rows(sheet))
    return Table(
        layout.width,
        layout.header,
        Sample(rows[: sample_size(layout.width)]),
        lambda table, request: table.parse_all(iter(rows), request),
        unit="row",
        notes=lines.finish(len(rows)),
        is_short=True,
        last_row=rows[-1] if rows else None,
    )
