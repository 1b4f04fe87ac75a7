"""Dates and times as people write them, read as seconds since 1970.

Cells that differ only in their digits have one shape. Each shape is parsed once, and NumPy then
reads the digits of all its cells.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rosenblatt.reading.cells import in_ascii, is_gap
from rosenblatt.reading.gathering import Array, Coded

DAY, HOUR = 86_400, 3_600
CYCLES = {"hour": 24, "weekday": 7, "month": 12}
MAX_LENGTH = 48
# What a cell says about the order of day and month. 03/04/2024 could be EITHER.
CLEAR, DAY_FIRST, MONTH_FIRST, EITHER, INVALID = range(5)
_AS_ZEROS = str.maketrans("123456789", "0" * 9)
_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|(星期|周)[一二三四五六日天]"
_TIME = re.compile(
    r"(?:\bat )?(?P<before>[上下]午|晚上|凌晨)?\s*(?:(?<=0)[t_]|(?<=/0000):|(?<![0:]))"
    r"(?P<hour>00?)(?:[:时点]|\.(?=00\.00(?:\.0+)? ?[ap]m))(?P<minute>00)分?"
    r"(?:[:.]?(?<=[:.分])(?P<second>00)(?:[.,]0+)?秒?)?(?:\s*(?P<after>[ap])\.?m\b\.?)?"
    r"(?:\s*(?:z|utc|gmt|[a-z]{1,3}t)\b)?"
    r"(?:\s*(?P<sign>[-+])(?P<zone_hour>00)(?::?(?P<zone_minute>00))?)?"
)
_FIELD = r"(0{1,4}(?!0)|[a-z]{3,9})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"[\s,]*{_FIELD}([-/.,年月\s]*){_FIELD}(?:([-/.,月\s]*){_FIELD})?[日号月]?[\s,]*"
)
# Forms with a fixed place for each field. The letters stand for the fields of `_FIXED_FIELDS`.
_FIXED = {
    re.sub("[YMDhms]", "0", form): form
    for form in (
        "YYYYMMDDthhmmss", "YYYYMMDDthhmmssz", "YYYYMMDD hh:mm", "YYYYMMDD hh:mm:ss",
        "YYYY-MM-DD hh", "YYYY-MM-DDthh",
    )
}  # fmt: skip
_FIXED_FIELDS = {"Y": "year", "M": "month", "D": "day", "h": "hour", "m": "minute", "s": "second"}


class Dates(NamedTuple):
    """What a model knows of a date column."""

    day_first: bool | None = None  # None if no cell in training had such an order
    cycles: tuple[str, ...] = ()  # those of `CYCLES` that are features
    limits: tuple[float, float] | None = None  # Time counts only between these.


class _Shape(NamedTuple):
    spans: dict[str, tuple[int, int]]  # of the digits of each field
    month: int = 0  # if it is named
    is_ordered: bool = True  # whether the shape tells the day from the month
    half_day: str = ""
    zone_sign: int = 0


def read_dates(cells: Sequence[str]) -> tuple[Array, Array]:
    """The seconds of each cell, NaN if it is missing, and what it says about the order.

    A date that could be EITHER is read month first. One with an offset is given in UTC.
    """
    cells = [in_ascii(cell) if len(cell) <= MAX_LENGTH else "x" for cell in cells]
    text = np.array(cells, str)
    return read_characters(text.view(np.uint32).reshape(len(cells), text.itemsize // 4))


def read_characters(characters: Array) -> tuple[Array, Array]:
    """`read_dates`, for a row of code points for each cell, padded with zeros."""
    zeros = np.where(characters - np.uint8(ord("0")) < 10, np.uint8(ord("0")), characters)
    are_alike = bool((zeros == zeros[:1]).all())
    spelled = zeros[: 1 if are_alike else None].astype(np.uint32).view(f"U{zeros.shape[1]}")
    shapes = Coded.of(spelled.ravel().tolist())
    shapes = shapes._replace(codes=np.zeros(len(zeros), np.int32)) if are_alike else shapes
    seconds, orders = np.full(len(zeros), np.nan), np.full(len(zeros), CLEAR)
    by_shape = np.split(shapes.codes.argsort(kind="stable"), np.bincount(shapes.codes).cumsum())
    for text, rows in zip(shapes.words, by_shape, strict=False):
        if shape := _shape(text):
            seconds[rows], orders[rows] = _read(characters[rows], shape)
        elif not is_gap(text) and text != "NaT":
            orders[rows] = INVALID
    return seconds, orders


def may_be_date(cell: str) -> bool:
    return len(cell) <= MAX_LENGTH and _shape(in_ascii(cell).translate(_AS_ZEROS)) is not None


def with_day_first(seconds: Array) -> Array:
    """Swap the day and the month."""
    days = (seconds // DAY).astype(np.int64).view("M8[D]")
    months = days.astype("M8[M]")
    swapped = days.astype("M8[Y]").astype("M8[M]") + (days - months).view(np.int64)
    return (
        swapped.astype("M8[D]").view(np.int64) + months.view(np.int64) % 12
    ) * DAY + seconds % DAY


def place_in_cycle(seconds: Array, cycle: str) -> Array:
    """From 0, which is midnight, Monday or January. It is negative for a missing date."""
    whole = np.nan_to_num(seconds).astype(np.int64)
    if cycle == "month":
        places = whole.view("M8[s]").astype("M8[M]").view(np.int64)
    else:
        places = whole // HOUR if cycle == "hour" else whole // DAY + 3
    return np.where(seconds == seconds, places % CYCLES[cycle], -1).astype(np.int32)


def spell_place(cycle: str, place: int) -> str:
    names = {
        "month": _MONTHS,
        "weekday": "monday tuesday wednesday thursday friday saturday sunday",
    }
    return names[cycle].split()[place].title() if cycle in names else f"{place:02}:00"


@lru_cache(1024)
def _shape(text: str) -> _Shape | None:
    def blank(found: re.Match[str]) -> str:
        return " " * len(found[0])

    text, shape = re.sub(_WEEKDAY, blank, text.lower()), _Shape({})
    if form := _FIXED.get(text):
        parts = ((name, letter) for letter, name in _FIXED_FIELDS.items() if letter in form)
        return _Shape({name: (form.find(k), form.rfind(k) + 1) for name, k in parts})
    if time := _TIME.search(text):
        shape.spans.update({k: time.span(k) for k, v in time.groupdict().items() if v and "0" in v})
        is_late = time["after"] == "p" or time["before"] in ("下午", "晚上")
        half_day = "pm" if is_late else "am" if time["after"] or time["before"] else ""
        shape = shape._replace(half_day=half_day, zone_sign=-1 if time["sign"] == "-" else 1)
        if not (text := _TIME.sub(blank, text, 1)).strip():
            return None if time["sign"] and not time["second"] else shape  # 09:00-10:00 is a span.
    return _with_date(shape, text)


def _with_date(shape: _Shape, text: str) -> _Shape | None:
    if not (date := _DATE.fullmatch(text)):
        return None
    fields = [field for field in (1, 3, 5) if date[field]]
    names = [field for field in fields if date[field].isalpha()]
    numbers = [field for field in fields if field not in names]
    years = [field for field in numbers if len(date[field]) == 4 or date[2] == "年"][:1]
    if names:
        found = [n for n, name in enumerate(_MONTHS.split(), 1) if name.startswith(date[names[0]])]
        if not found or names[1:] or not numbers:
            return None
        # Excel writes Jan-24 for a month, and 24-Jan for a day.
        is_day = len(fields) == 2 and not years and (names != [1] or date[2] != "-")
        year = 0 if is_day else (years or numbers)[-1]
        places = {"year": year, "day": sum(numbers) - year}
        places, shape = {k: f for k, f in places.items() if f}, shape._replace(month=found[0])
    elif len(fields) == 2 and date[2] == "月":
        places = {"month": 1, "day": 3}
    elif len(fields) == 2:
        if date[2] not in ("-", "/", "年") or not years:
            return None
        places = {"year": years[0], "month": sum(fields) - years[0]}
    elif (date[2], date[4], years) == (" ", ", ", [5]):
        places = {"month": 1, "day": 3, "year": 5}
    elif date[2] + date[4] not in ("--", "//", "..", ". . ", "年月"):
        return None
    elif years == [1]:
        places = {"year": 1, "month": 3, "day": 5}
    elif date[2] == "." and not years and {len(date[field]) for field in fields} != {2}:
        return None  # a version, such as 1.2.10
    else:
        places, shape = {"month": 1, "day": 3, "year": 5}, shape._replace(is_ordered=False)
    if any(
        len(date[f]) not in ((2, 4) if name == "year" else (1, 2)) for name, f in places.items()
    ):
        return None
    shape.spans.update({name: date.span(field) for name, field in places.items()})
    return shape


def _read(characters: Array, shape: _Shape) -> tuple[Array, Array]:
    def field(name: str, default: int = 0) -> Array:
        if name not in shape.spans:
            return np.full(len(characters), default)
        start, stop = shape.spans[name]
        number = np.zeros(len(characters), np.int64)
        for place in range(start, stop):
            number = number * 10 + (characters[:, place] & 15)
        return number

    any_year = 1972 if "day" in shape.spans else 1970  # The first has a 29 February.
    year, month, day = field("year", any_year), field("month", shape.month or 1), field("day", 1)
    hour, minute, second = field("hour"), field("minute"), field("second")
    year = np.where(year < 100, (year + 31) % 100 + 1969, year)  # as POSIX has it
    orders = np.full(len(year), CLEAR)
    if not shape.is_ordered:
        orders = np.select([month > 12, day > 12, day != month], [DAY_FIRST, MONTH_FIRST, EITHER])
        month, day = np.where(month > 12, day, month), np.where(month > 12, month, day)
    months = (year - 1970) * 12 + month - 1
    first, following = (
        m.view("M8[M]").astype("M8[D]").view(np.int64) for m in (months, months + 1)
    )
    is_valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    is_valid &= (hour * 60 + minute <= 24 * 60) & (minute < 60) & (second <= 60)
    if shape.half_day:
        hour = np.where(hour <= 12, hour % 12 + 12 * (shape.half_day == "pm"), hour)
    offset = shape.zone_sign * (field("zone_hour") * HOUR + field("zone_minute") * 60)
    offset *= shape.is_ordered  # It could change the day, which may yet have to be swapped.
    seconds = (first + day - 1) * DAY + hour * HOUR + minute * 60 + second - offset
    is_blank = (month == 0) & (day == 0)  # Databases write 0000-00-00 for a missing date.
    orders = np.where(is_valid, orders, np.where(is_blank, CLEAR, INVALID))
    return np.where(is_valid, seconds, np.nan), orders
