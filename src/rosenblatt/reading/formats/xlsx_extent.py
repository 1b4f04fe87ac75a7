"""Measuring an xlsx sheet before it is loaded, since loading allocates its whole rectangle."""

import posixpath
import re
import zipfile
from typing import IO
from xml.etree import ElementTree

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.opening import BLOCK_BYTES
from rosenblatt.reading.wording import quoted

_DIMENSION = re.compile(rb'dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
# A cell that is only formatted has no element inside it.
_FILLED_CELL = re.compile(rb'\br="([A-Z]{1,3})(\d{1,9})"[^<>]*+(?<!/)>\s*+<(?!/)')


def refuse_vast_sheet(archive: zipfile.ZipFile, name: str) -> None:
    if (member := _member_of(archive, name)) is None:
        return
    with archive.open(member) as sheet:
        start = sheet.read(4096)
        # The stated size includes cells that are only formatted, so it may be far too large.
        stated = _DIMENSION.search(start)
        if stated and _column_number(stated[1]) * int(stated[2]) <= limits.CELLS:
            return
        if corner := _corner_past_limit(start, sheet):
            raise InputError(
                tr(
                    "The values in the sheet {sheet} reach to column {column} and row {row}, past "
                    "the limit of {limit:,} cells. Copy the table to a new workbook.",
                    sheet=quoted(name),
                    column=corner[0],
                    row=corner[1],
                    limit=limits.CELLS,
                )
            )


def _member_of(archive: zipfile.ZipFile, name: str) -> str | None:
    """The file in the archive that holds the sheet. None if the workbook is not xlsx."""
    if "xl/workbook.xml" not in archive.namelist():
        return None
    try:
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheet = next(s for s in book.iterfind(".//{*}sheet") if s.get("name") == name)
        link_id = next(value for key, value in sheet.items() if key.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id)
        target = target if target.startswith("xl/") else posixpath.join("xl", target)
        return {n.lower(): n for n in archive.namelist()}[target.lstrip("/").lower()]
    except (ElementTree.ParseError, KeyError, StopIteration):
        raise zipfile.BadZipFile from None


def _corner_past_limit(text: bytes, rest: IO[bytes]) -> tuple[str, int] | None:
    """The last column and row with values, as soon as their rectangle is too large."""
    last_column, last_row = b"A", 1
    while True:
        block = rest.read(BLOCK_BYTES)
        if cells := _FILLED_CELL.findall(text + block):
            columns, rows = map(set, zip(*cells, strict=True))
            last_column = max(last_column, *columns, key=_column_number)
            last_row = max(last_row, *map(int, rows))
        if _column_number(last_column) * last_row > limits.CELLS:
            return last_column.decode(), last_row
        if not block:
            return None
        text = block[-1024:]  # a cell may lie across two blocks


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
