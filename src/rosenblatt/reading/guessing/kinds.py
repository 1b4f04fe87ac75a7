"""What a column holds, by its sample: numbers, categories, dates or text."""

import re

import numpy as np

from rosenblatt.language import tr
from rosenblatt.reading import dates
from rosenblatt.reading.cells import UNSPACED, is_number
from rosenblatt.reading.sample import TINY, Profile
from rosenblatt.reading.table import Table

# A number with a unit, a currency, brackets or a trailing sign.
_AMOUNT = re.compile(r"[-+]?[$€£¥￥(<>~≈]?\s?[-+]?\d[\d.,/ ]*([^\d\s]{1,8})?")
_HEXADECIMAL = re.compile(r"(0x)?[0-9a-f]{4,}", re.I)
# Such as 1:20, 10-10-10, and 5-Sep, which is what Excel makes of the range 5-9.
_LIKE_A_DATE = re.compile(r"\d:\d\d|\d\d?(-\d\d?){2}|\d\d?-[A-Za-z]+")
_SEASON = re.compile(r"\d{4}[-/]\d\d")  # 2008-09
_SHORT_YEAR = re.compile(r"(\d\d)[-/.]\w{2,3}[-/.](\d\d)\b")
_MAX_WRONG_DATES = 0.02  # This share of a column's words may be mistyped dates.


def holds_dates(values: Profile) -> bool:
    words = values.words
    if not values.is_text or not any(map(dates.may_be_date, words[:3])):
        return False
    are_few = len(words) <= 12 and 3 * len(words) <= values.rows
    if are_few and all(map(_LIKE_A_DATE.fullmatch, words)):
        return False
    if all(_SEASON.fullmatch(w) and (int(w[:4]) + 1) % 100 == int(w[5:]) for w in words):
        return False
    is_wrong = dates.read_dates(words)[1] == dates.INVALID
    n_wrong = values.number_rows + sum(values.counts[words[k]] for k in np.flatnonzero(is_wrong))
    return n_wrong <= max(_MAX_WRONG_DATES * values.rows, values.rows > TINY)


def doubt_short_years(table: Table, column: int) -> None:
    """23/01/28 is taken for a day in 2028, unless its last field runs through a month."""
    found = [_SHORT_YEAR.match(word) for word in table.profile(column).words]
    firsts, lasts = ({int(date[k]) for date in found if date} for k in (1, 2))
    if len(lasts) > len(firsts) and min(lasts) >= 1 and 28 <= max(lasts) <= 31:
        message = tr(
            "The dates in {column} seem to begin with a year of two digits. Write it with four.",
            column=table.title(column),
        )
        raise table.unusable(column, message, may_keep=False)


def holds_text(values: Profile, *, is_alone: bool) -> bool:
    """Whether the cells are sentences. If no other feature is there, shorter ones will do."""
    n_distinct, n_rows = len(values.words), values.word_rows
    are_many = n_distinct > max(TINY, n_rows / 2) or n_distinct == n_rows > 3
    if not values.is_text or not (are_many or n_distinct > 100):
        return False
    some = values.words[:: n_distinct // 200 + 1]
    joined = " ".join(word[:200] for word in some)
    n_unspaced = len(re.findall(UNSPACED, joined))  # About two of these make a word.
    n_words = len(re.findall(r"\S*[^\W\d_]\S*", re.sub(UNSPACED, " ", joined))) + n_unspaced / 2
    return n_words >= len(some) * (5 if not are_many else 1.2 if is_alone else 3)


def holds_categories(table: Table, column: int, is_kept: bool) -> bool:
    """Numbers with a few wrong cells are not categories."""
    values = table.profile(column)
    if column in table.nominal or column in table.strings or (is_kept and values.words):
        return True
    if not values.words:  # An empty column counts as categories for now.
        return not values.number_rows
    if _are_codes(values):
        return True
    # Words that recur among a few whole numbers make a scale, as in 0, 1, 2, 3+.
    recur = min(map(values.counts.__getitem__, values.words)) > 1
    is_scale = recur and len(values.values) <= 5 and all(map(float.is_integer, values.values))
    is_text = values.is_text or (is_scale and values.word_rows * 20 >= values.rows)
    if values.numbers and not (is_text and len(values.values) <= 20):
        return False
    if are_amounts(values) and not is_number(values.words[0]):
        cell = table.place_of(values.words[0], column)
        message = tr("{cell} is not a plain number. Remove the units and symbols.", cell=cell)
        raise table.unusable(column, message)
    # A number with an unclear comma is refused later.
    return not are_amounts(values)


def are_amounts(column: Profile) -> bool:
    """Whether the words are numbers with one unit, as in 12% or 5.1 cm, rather than categories."""
    units = set()
    for word in column.words:
        if not (found := _AMOUNT.fullmatch(word)):
            return False
        units.add(found[1])
    if len(units) != 1:
        return False
    return column.distinct > min(5, column.rows // 2) or any(map(is_number, column.words))


def _are_codes(values: Profile) -> bool:
    """Whether these are codes, such as hashes or tickets, some of which have digits alone."""
    cells = [*values.numbers, *values.words]
    if len(set(map(len, cells))) == 1 and all(map(_HEXADECIMAL.fullmatch, cells)):
        return values.word_rows * 20 >= values.rows
    named = [w for w in values.words if not _AMOUNT.fullmatch(w) and not is_number(w)]
    is_whole = all(cell.isdecimal() or "e" in cell for cell in values.numbers)
    return is_whole and len(named) > 20 and sum(values.counts[w] for w in named) * 10 >= values.rows
