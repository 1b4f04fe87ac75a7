"""Python values as the text of a cell."""

from decimal import Decimal

import numpy as np

from rosenblatt.reading.cells import clean


def cell_text(value: object) -> str:
    """The value as a CSV file would hold it. A missing value is empty."""
    if isinstance(value, str):
        return clean(str(value))
    if type(value) is int:
        return str(value)
    if isinstance(value, (float, np.floating)):
        return repr(float(value)) if value == value else ""
    if isinstance(value, bytes):
        return clean(value.decode(errors="backslashreplace"))
    if isinstance(value, Decimal) and value.is_finite():
        text = f"{value:f}"
        return text.rstrip("0").removesuffix(".") if "." in text else text
    text = str(value)
    return "" if value is None or text in ("<NA>", "NaT", "NaN") else text
