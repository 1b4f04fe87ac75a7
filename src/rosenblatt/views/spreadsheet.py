"""CSV that a spreadsheet opens safely: no text becomes a formula, and numbers stay numbers."""

import codecs
import re
from collections.abc import Iterable, Sequence
from typing import BinaryIO

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# A sign alone is a common label, not a formula. Where Excel splits at semicolons or tabs, a
# cell can also begin after one of those.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*(?:[=@＝＠]|[-+＋－].))", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NEEDS_CARE = re.compile(r'[",;\t\r\n=@＝＠＋－]|\0\s*[-+]')


def write_csv(
    file: BinaryIO, headings: Sequence[object], rows: Iterable[Sequence[object]], *, bom: bool
) -> None:
    """Write UTF-8. Excel needs the byte-order mark to know that."""
    file.write(codecs.BOM_UTF8 if bom else b"")
    for row in [headings, *rows]:
        file.write((",".join(map(cell, row)) + "\n").encode())


def write_columns(file: BinaryIO, columns: Sequence[Iterable[str]]) -> None:
    """Add many rows at once, from columns that went through `cell` or `cells`."""
    file.write("\n".join(map(",".join, zip(*columns, strict=True))).encode() + b"\n")


def cell(value: object) -> str:
    text = "" if value is None else str(value)
    if not _NUMBER.fullmatch(text):
        text = _FORMULA.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def cells(texts: list[str]) -> list[str]:
    """Apply `cell` to a column. One search usually shows that no cell needs a change."""
    return list(map(cell, texts)) if _NEEDS_CARE.search("\0" + "\0".join(texts)) else texts
