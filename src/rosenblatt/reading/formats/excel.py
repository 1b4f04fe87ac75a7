"""Spreadsheets: xlsx, xls and their relatives."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from rosenblatt.errors import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.cells import clean
from rosenblatt.reading.dataset import Column, Options
from rosenblatt.reading.guessing.layout import table_of_sheet
from rosenblatt.reading.table import Row, Table
from rosenblatt.reading.wording import listing, quoted


def open_workbook(file: IO[bytes], options: Options) -> Table:
    if zipfile.is_zipfile(file):
        _refuse_vast_sheets(zipfile.ZipFile(file))
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        # It warns of a coming change to merged ranges, which we do not use.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            sheet = _choose_sheet(book, options.sheet)
        values = sheet.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise InputError(
            f"It cannot be read as a workbook ({error}). Save it again as xlsx or CSV, "
            "with no password."
        ) from None
    table = table_of_sheet(list(_rows(values)), options)
    if options.sheet is None and len(book.sheet_names) > 1:
        table.notes.append(
            f"Read the sheet {sheet.name}; --sheet picks from {listing(book.sheet_names)}."
        )
    return table


def _choose_sheet(book: Any, wanted: Column | None) -> Any:
    names = book.sheet_names
    if wanted is None:
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        for least_width in (2, 1):  # a single column is more often a page of notes
            for sheet in map(book.get_sheet_by_name, shown):
                if sheet.width >= least_width:
                    return sheet
        raise InputError("It is empty. Put one example on each row.")
    places = {str(place + 1): place for place in range(len(names))}
    if isinstance(wanted, str):
        places |= {name.casefold(): place for place, name in enumerate(names)}
    if (key := str(wanted).casefold()) not in places:
        raise InputError(
            f"It has no sheet {quoted(str(wanted))}. Choose from {listing(names, 12)}."
        )
    return book.get_sheet_by_index(places[key])


def _refuse_vast_sheets(archive: zipfile.ZipFile) -> None:
    """The library allocates the whole rectangle up to a sheet's last cell."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            with archive.open(name) as sheet:
                start = sheet.read(4096).decode(errors="replace")
            if last := re.search(r'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', start):
                width = sum((ord(c) - 64) * 26**k for k, c in enumerate(reversed(last[1])))
                if width * int(last[2]) > limits.CELLS:
                    raise InputError(
                        f"A sheet reaches to cell {last[1]}{last[2]}, past the limit of "
                        f"{limits.CELLS:,} cells. Copy the table to a new workbook."
                    )


def _rows(values: list[list[Any]]) -> Iterator[Row]:
    for line, row in enumerate(values, 1):
        yield Row(line, list(map(_text, row)))


def _text(value: object) -> str:
    """The cell as a spreadsheet would write it to CSV."""
    if isinstance(value, bool):
        return str(value).upper()
    return repr(value).removesuffix(".0") if isinstance(value, float) else clean(str(value))
