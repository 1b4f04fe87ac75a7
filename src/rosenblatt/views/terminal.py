"""Text for a terminal."""

import re
from collections.abc import Sequence

from wcwidth import wcswidth

# Control codes, line separators and the marks that reverse the direction of text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def escape_control_characters(text: object) -> str:
    """Escape control characters, so that the text cannot move the cursor or change colours."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def table(headings: Sequence[object], rows: Sequence[Sequence[object]], align: str = "") -> str:
    """Lay out columns. `align` holds `<` or `>` for each; the default is `>`, to the right."""
    cells = [[escape_control_characters(cell) for cell in row] for row in [headings, *rows]]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    sides = align.ljust(len(widths), ">")
    return "\n".join("  ".join(map(_pad, row, widths, sides)).rstrip() for row in cells)


def _pad(cell: str, width: int, side: str) -> str:
    padding = " " * (width - wcswidth(cell))
    return cell + padding if side == "<" else padding + cell
