"""Which column of a training file is the label, which are features, and which are neither."""

import re
from dataclasses import dataclass, field
from statistics import median

from rosenblatt.errors import InputError
from rosenblatt.reading.cells import fold, in_ascii, is_number
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.guessing.names import (
    LIKELY_LABELS,
    SURE_LABELS,
    is_coordinate_name,
    is_label_name,
    is_likely_identifier,
    is_remarks_name,
    is_sure_identifier,
)
from rosenblatt.reading.labels import can_be_classes
from rosenblatt.reading.table import Profile, Table
from rosenblatt.reading.wording import listing, quoted

TINY = 10  # rows. In so few, a column that counts 1, 2, 3 is as likely to be a feature
# A number with a unit, a currency, brackets or a trailing sign.
_AMOUNT = re.compile(r"[-+]?[$€£¥￥(<>~≈]?\s?[-+]?\d[\d.,/ ]*([^\d\s]{1,8})?")
# What is left of `(3, 3)`, `[3, 3, 1]` or `3, 3, 1 # remark` once it is cut into cells.
_FRAGMENT = re.compile(r"[(\[{]+[-+]?[\d.]+|[-+]?[\d.]+([)\]}]+[,;]?|\s+(#|//).*)")
_ARROWS = ("->", "-->", "=>", "→", "|", ":")


@dataclass
class Roles:
    features: list[int]
    label: int | None
    texts: set[int]  # the features that are read as words
    left_out: dict[int, str] = field(default_factory=dict)  # with the reason


def find_roles(table: Table, options: Options) -> Roles:
    label = table.label if options.label is None else table.require(options.label, "--label")
    kept = {table.require(column, "--keep") for column in options.keep}
    left_out = {table.require(column, "--drop"): "--drop" for column in options.drop}
    if clash := left_out.keys() & {label, *kept}:
        raise InputError(f"You both use and --drop {table.title(min(clash))}. Choose one.")
    columns = [c for c in range(table.width) if c not in left_out and not is_padding(table, c)]
    if len(columns) < 2:
        raise InputError(
            "It needs a label column and at least one feature, but it has only one column to "
            "use. Give each value its own cell, or separate them with commas, tabs or spaces "
            "and no quotes around the row."
        )
    if table.label is None:
        _refuse_notation(table, [column for column in columns if column not in kept])
        left_out |= {c: "remarks" for c in _remarks(table, columns) if c not in {label, *kept}}
        columns = [column for column in columns if column not in left_out]
        free = [column for column in columns if column != label]
        identifiers = find_identifiers(table, free, spare=len(columns) > 2)
        left_out |= {column: "identifier" for column in identifiers if column not in kept}
    columns = [column for column in columns if column not in left_out]
    if len(columns) < 2:
        raise InputError(
            "No feature is left beside the label and the identifiers. Use one with --keep."
        )
    if label is None:
        label = _find_label(table, [c for c in columns if c not in kept] or columns)
    features = [column for column in columns if column != label]
    texts = {column for column in features if _is_text(table, column, column in kept)}
    if len(texts) == len(features):  # or else a number column refuses the row
        for line, cells in table.sample:
            if cells == table.header:
                raise InputError(f"{table.unit} {line} repeats the header. Remove it.")
    first = features[0]
    if len(features) > 1 and first not in kept and _counts_rows(table.profile(first), 5):
        table.notes.append(
            f"If {table.title(first)} only numbers the rows, add --drop {first + 1}."
        )
    return Roles(features, label, texts, left_out)


def is_padding(table: Table, column: int) -> bool:
    """A column with no name and nothing in it: the margin of a sheet, the arrow in `0 1 -> 1`."""
    first = table.sample[0].cells[column]
    is_idle = not table.given_name(column) and first in ("", *_ARROWS)
    return is_idle and all(row.cells[column] == first for row in table.sample)


def _refuse_notation(table: Table, columns: list[int]) -> None:
    """Points written as on paper would otherwise pass for a table of something else."""
    for column in columns[:3] + columns[-3:]:
        words = table.profile(column).words
        stray = next((word for word in words if _FRAGMENT.fullmatch(in_ascii(word))), None)
        is_mostly_words = len(words) > 2 * sum(any(map(str.isdigit, word)) for word in words)
        if words in (["#"], ["//"]) or (stray and not is_mostly_words):
            raise InputError(
                f"{_place_of(table, stray or words[0], column)} brings a bracket or a comment into "
                "the row. Write plain rows such as 3,3,1, with comments on their own lines."
            )
    if table.header or not columns:
        return
    cells = [row.cells[columns[0]] for row in table.sample]
    if table.width == 2 and all(re.fullmatch(r"[-+]?\d+,\d+", cell) for cell in cells):
        raise InputError(
            f"{_place_of(table, cells[0], columns[0])} may be two numbers, or one with a decimal "
            "comma. Use one separator throughout, or add a header that names each column."
        )
    if is_coordinate_name(cells[0]) and is_label_name(cells[-1]):
        raise InputError("It has an example in each column. Transpose it, so that each is a row.")


def _place_of(table: Table, word: str, column: int) -> str:
    line = next(row.line for row in table.sample if row.cells[column] == word)
    return f"{table.place(line, column)}: {quoted(word)}"


def _remarks(table: Table, columns: list[int]) -> list[int]:
    """Columns of words with such a name, and jottings beyond an empty column beside the table."""
    found = [
        column
        for column in columns[2:]
        if is_remarks_name(table.given_name(column)) and table.profile(column).is_text
    ]
    for place in range(len(columns) - 1, 1, -1):
        if table.profile(columns[place]).counts.get("", 0) * 2 <= len(table.sample):
            break
        if is_padding(table, columns[place] - 1):
            return found + columns[place:]
    return found


def find_identifiers(table: Table, columns: list[int], *, spare: bool) -> list[int]:
    """Only a name can mark a column out, unless it is the first and there is one to `spare`."""
    found: list[int] = []
    for column in columns:
        name = table.given_name(column)
        is_first = column == columns[0] or (name == "X" and bool(found))  # R's, saved twice
        if is_sure_identifier(name):
            if table.profile(column).is_whole or table.profile(column).is_text:
                found.append(column)
        elif spare and (is_first or is_likely_identifier(name)):
            values = table.profile(column)
            if table.header and not name:
                is_identifier = values.is_whole or _is_distinct(values)
            elif is_likely_identifier(name):
                is_identifier = _confirms_its_name(values, name)
            else:
                is_identifier = not is_coordinate_name(name) and (
                    _is_series(values) or _looks_like_identifier(values, bool(name))
                )
            if is_identifier:
                found.append(column)
    return found


def _is_distinct(column: Profile) -> bool:
    return (column.is_whole or column.is_text) and column.distinct >= 0.9 * column.rows


def _confirms_its_name(column: Profile, name: str) -> bool:
    if column.is_text:  # people share names
        return _is_distinct(column) or column.distinct > max(TINY, column.rows / 2)
    if fold(name) == "day":
        return _counts_rows(column, TINY)
    may_measure = fold(name) == "i" or (fold(name) == "index" and column.rows <= TINY)
    return _counts_rows(column, 0) if may_measure else _is_distinct(column)


def _is_series(column: Profile) -> bool:
    """Whether the rows are named in turn, as in x1, x2, x3 or A, B, C."""
    turns = range(column.rows)
    stem = column.words[0].removesuffix("1") if column.words else ""
    numbered = [f"{stem}{turn + 1}" for turn in turns]
    lettered = [chr(ord("A") + turn) for turn in turns]
    return column.rows > 2 and column.words in (numbered, lettered)


def _counts_rows(column: Profile, more_than: int) -> bool:
    if not (column.is_whole and len(column.values) == column.rows > more_than):
        return False
    return max(column.values) - min(column.values) == column.rows - 1 and min(column.values) >= 0


def _looks_like_identifier(column: Profile, is_named: bool) -> bool:
    if column.rows <= TINY or not _is_distinct(column):
        return False
    if column.is_text:
        return not _are_amounts(column)
    if _counts_rows(column, 3 * TINY if is_named else TINY):
        return True
    # Case numbers are long, and unlike sums of money they are not round.
    is_round = sum(value % 10 == 0 for value in column.values) * 2 > column.distinct
    return not is_named and median(column.values) >= 100_000 and not is_round


def _find_label(table: Table, columns: list[int]) -> int:
    if (named := _named_label(table, columns)) is not None:
        return named
    first, last = columns[0], columns[-1]
    front, back = table.profile(first), table.profile(last)
    if can_be_classes(back):
        if len(columns) > 2 and not back.is_text and _is_candidate(front):
            inner = [table.profile(column) for column in (columns[1], columns[-2])]
            if len(columns) > 15 and _are_margins(front, inner, back):
                return first
            if _rivals(front, inner, back):
                raise _unclear(table, [first, last])
        return last
    candidates = [column for column in columns if _is_candidate(table.profile(column))]
    if candidates == [first]:
        return first
    if candidates:
        raise _unclear(table, candidates, f"The last, {table.title(last)}, looks continuous. ")
    return last  # and reading it says what is wrong with it


def _named_label(table: Table, columns: list[int]) -> int | None:
    names = {column: fold(table.given_name(column)) for column in columns}
    is_plane = "x" in names.values() and len(columns) > 2  # then y is a coordinate
    sure = [
        column
        for column, name in names.items()
        if name in SURE_LABELS and (name != "y" or (not is_plane and _holds_classes(table, column)))
    ]
    named = sure or [c for c in columns if names[c] in LIKELY_LABELS and _holds_classes(table, c)]
    if len(sure) > 1:
        named = [column for column in sure if names[column] != "y"]
    if not named or columns[-1] in named:
        return columns[-1] if named else None
    if not sure and named != columns[:1] and _is_candidate(table.profile(columns[-1])):
        named.append(columns[-1])
    if len(named) > 1:
        raise _unclear(table, named)
    return named[0]


def _holds_classes(table: Table, column: int) -> bool:
    return can_be_classes(table.profile(column))


def _is_candidate(column: Profile) -> bool:
    """Whether the values are few enough to suggest a label wherever the column stands."""
    few = 2 <= column.distinct <= min(30, max(2, column.rows // 3))
    return few and (column.is_text or column.is_whole)


def _are_margins(front: Profile, inner: list[Profile], back: Profile) -> bool:
    """Whether these are the corners of pictures, nearly always blank, with a label in front."""

    def blank_share(column: Profile) -> float:
        zeros = (cell for cell, value in column.numbers.items() if value == 0)
        return sum(column.counts[cell] for cell in zeros) / column.rows

    corners = [inner[0], back] if _are_alike(inner[-1], back) else [*inner, back]
    is_rare_class = back.values == {0, 1}
    return not is_rare_class and blank_share(front) < 0.8 < min(map(blank_share, corners))


def _are_alike(one: Profile, other: Profile) -> bool:
    """Whether two columns share most of their values, and have more than two."""
    shared = len(one.values & other.values)
    return shared > 2 and shared * 2 > len(one.values | other.values)


def _rivals(front: Profile, inner: list[Profile], back: Profile) -> bool:
    """Whether the first column looks more like a label than the last, which holds numbers."""
    if any(column.is_text or column.values == front.values for column in inner):
        return False
    if front.values == {-1, 1}:
        return back.distinct > 1 and back.values not in ({-1, 1}, {0, 1}, {1, 2})
    if front.distinct == 2 < back.distinct and back.distinct * 2 > back.rows:
        return True  # so few rows that most classes would have only one
    stands_out = front.is_text or front.distinct * 2 <= back.distinct
    return stands_out and (back.distinct > 20 or _are_alike(inner[-1], back))


def _unclear(table: Table, candidates: list[int], reason: str = "") -> InputError:
    titles = listing([table.title(column) for column in candidates], 10)
    return InputError(
        f"It is unclear which column is the label. {reason}Name it with --label. "
        f"Candidates: {titles}."
    )


def _is_text(table: Table, column: int, is_kept: bool) -> bool:
    """A number column with stray words is not text: reading it gives the place of the first."""
    values = table.profile(column)
    if column in table.nominal or not values.numbers:
        is_text = True  # which leaves an empty sample open, too
    elif not values.words:
        return False
    else:  # words that recur among a few whole numbers make a scale, as in 0, 1, 2, 3+
        recur = min(values.counts[word] for word in values.words) > 1
        is_scale = len(values.values) <= 5 and all(value.is_integer() for value in values.values)
        is_common = values.word_rows * 20 >= values.rows
        is_text = is_kept or (values.is_text and len(values.values) <= 20)
        is_text |= recur and is_scale and is_common
    if is_text and not is_kept and column not in table.nominal and _are_amounts(values):
        word = values.words[0]
        if is_number(word):
            return False  # its comma is ambiguous, and reading it says so
        raise InputError(
            f"{_place_of(table, word, column)} is not a plain number. Remove the units "
            f"and symbols, or use --keep {column + 1} to treat the values as categories."
        )
    return is_text


def _are_amounts(column: Profile) -> bool:
    """Whether the words are numbers with one unit, as in 12% or 5.1 cm, rather than categories."""
    found = [_AMOUNT.fullmatch(word) for word in column.words]
    if not found or not all(found) or len({match[1] for match in found if match}) > 1:
        return False
    return column.distinct > min(5, column.rows // 2) or any(map(is_number, column.words))
