"""Spreadsheets: xlsx, xls and their relatives."""

import zipfile
from collections.abc import Callable, Iterator
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.cells import clean
from rosenblatt.reading.dataset import Column, Options
from rosenblatt.reading.formats.xlsx_extent import refuse_vast_sheet
from rosenblatt.reading.lines import table_of_sheet
from rosenblatt.reading.sample import Row
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import detail, listing, quoted

_Range = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0


def open_workbook(file: IO[bytes], options: Options) -> Table:
    archive = zipfile.ZipFile(file) if zipfile.is_zipfile(file) else None
    # The library does not read the merged cells of OpenDocument files.
    has_merges = archive is None or "content.xml" not in archive.namelist()

    def load(name: str) -> Any:
        if archive:
            refuse_vast_sheet(archive, name)
        return book.get_sheet_by_name(name, load_merged_cells=has_merges)

    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheet = _choose_sheet(book, options.sheet, load)
        values = sheet.to_python(skip_empty_area=False)
        if has_merges:
            _fill_merged_cells(values, sheet.merged_cell_ranges)
    except CalamineError as error:
        raise InputError(
            tr(
                "It cannot be read as a workbook{detail}. Save it again as xlsx or CSV, with no "
                "password.",
                detail=detail(error),
            )
        ) from None
    table = table_of_sheet(list(_rows(values)), options)
    if options.sheet is None and len(book.sheet_names) > 1:
        table.notes.append(
            tr(
                "Read the sheet {sheet}; --sheet picks from {sheets}.",
                sheet=sheet.name,
                sheets=listing(book.sheet_names),
            )
        )
    return table


def _choose_sheet(book: Any, wanted: Column | None, load: Callable[[str], Any]) -> Any:
    names = book.sheet_names
    if wanted is None:
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for least_width in (2, 1):  # a single column is more often a page of notes
            for sheet in map(load, shown):
                if sheet.width >= least_width:
                    return sheet
        raise InputError(tr("It is empty. Put one example on each row."))
    places = {str(place + 1): place for place in range(len(names))}
    if isinstance(wanted, str):
        places |= {name.casefold(): place for place, name in enumerate(names)}
    if (key := str(wanted).casefold()) not in places:
        raise InputError(
            tr(
                "It has no sheet {sheet}. Choose from {sheets}.",
                sheet=quoted(str(wanted)),
                sheets=listing(names, 12),
            )
        )
    return load(names[places[key]])


def _fill_merged_cells(values: list[list[Any]], merged: list[_Range]) -> None:
    """Repeat each value that is merged downwards. One that is merged across stays in one cell."""
    if not merged:
        return
    # A row with no value of its own only makes the row above it taller, so it stays blank.
    n_filled = [len(row) - row.count("") for row in values]
    first = next((row for row, filled in enumerate(n_filled) if filled > 1), None)
    has_group_headings = any(
        top == first and left < right and all(isinstance(value, str) for value in values[top])
        for (top, left), (_, right) in merged
    )
    for (top, left), (bottom, _) in merged:
        below = [row for row in range(top + 1, min(bottom + 1, len(values))) if n_filled[row]]
        if not below or left >= len(values[top]):
            continue
        value = values[top][left]
        # In a header of several rows, the last row names the columns.
        if top == first and has_group_headings:
            values[top][left], below = "", below[-1:]
        for row in below:
            values[row][left] = value


def _rows(values: list[list[Any]]) -> Iterator[Row]:
    for line, row in enumerate(values, 1):
        yield Row(line, list(map(_text, row)))


def _text(value: object) -> str:
    """The cell as a spreadsheet would write it to CSV."""
    if isinstance(value, bool):
        return str(value).upper()
    return repr(value).removesuffix(".0") if isinstance(value, float) else clean(str(value))
