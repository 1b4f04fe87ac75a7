"""Which columns of a training file are features, and which are left out."""

import re
from dataclasses import dataclass, field
from statistics import median

from rosenblatt.errors import InputError
from rosenblatt.reading import doubts
from rosenblatt.reading.cells import fold, is_number
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.guessing import names
from rosenblatt.reading.guessing.label import CLEAR_LEAD, evidence, guess_label
from rosenblatt.reading.problems import Checks, bad_lines
from rosenblatt.reading.sample import TINY, Profile
from rosenblatt.reading.table import Table

# A number with a unit, a currency, brackets or a trailing sign.
_AMOUNT = re.compile(r"[-+]?[$€£¥￥(<>~≈]?\s?[-+]?\d[\d.,/ ]*([^\d\s]{1,8})?")


@dataclass
class Roles:
    features: list[int]
    label: int | None
    texts: set[int]  # The features that are read as words.
    left_out: dict[int, str]  # The reason for each column that is not used.
    copies: list[int] = field(default_factory=list)  # In the sample, they repeat the label.


def find_roles(table: Table, options: Options) -> Roles:
    chosen, label = table.require_all(options.features, "--features"), given_label(table, options)
    kept = {*table.require_all(options.keep, "--keep"), *chosen}
    left_out = dict.fromkeys(table.require_all(options.drop, "--drop"), "--drop")
    if options.weight is not None:
        left_out[table.require(options.weight, "--weight")] = "the weights"
    if clash := [c for c in (*left_out, *chosen) if c == label or (c in left_out and c in kept)]:
        raise InputError(f"You gave {table.title(clash[0])} two roles. Choose one.")
    columns = [c for c in range(table.width) if c not in left_out and not table.is_padding(c)]
    if len(columns) < 2 and not left_out:
        raise InputError(
            "It needs a label column and at least one feature, but it has only one column to "
            "use. Give each value its own cell, or separate them with commas, tabs or spaces "
            "and no quotes around the row."
        )
    if table.label is None:
        doubts.refuse_other_layouts(table, [c for c in columns if c not in kept and not chosen])
        found = dict.fromkeys(_remarks(table, columns), "remarks")
        others = [column for column in columns if column != label and column not in found]
        found |= dict.fromkeys(find_identifiers(table, others, len(columns) > 2), "identifier")
        left_out |= {c: reason for c, reason in found.items() if c not in kept and c != label}
    columns = [column for column in columns if column not in left_out]
    if len(columns) < max(2, len(chosen) + 1):
        undo = " Use an identifier with --keep." if "identifier" in left_out.values() else ""
        raise InputError(f"No feature is left beside the label.{undo}")
    if label is None:
        free = [column for column in columns if column not in kept] or columns
        label = guess_label(table, free, [*options.class_names, *filter(None, [options.positive])])
        # The user may have listed the label among the features.
        enough = evidence(table, label, columns) + CLEAR_LEAD
        if likelier := [c for c in chosen if evidence(table, c, columns) >= enough]:
            raise InputError(
                f"--features has {table.title(likelier[0])}, which looks like the label. Take it "
                "out of the list, or name another label with --label."
            )
    features, texts = chosen or [column for column in columns if column != label], set()
    with Checks() as checks:
        for column in features:
            with checks.each():
                if _is_text(table, column, column in kept):
                    texts.add(column)
                elif column not in kept and table.label is None and len(features) > 1:
                    doubts.doubt_row_numbers(table, column)
    may_repeat = texts and all(table.given_name(c) in table.profile(c).counts for c in texts)
    rows = table.sample.rows if may_repeat else ()
    if lines := [row.line for row in rows if row.cells == table.header]:
        raise bad_lines(f"{table.unit} {lines[0]} repeats the header. Remove it.", lines)
    copies = [c for c in features if c not in kept and doubts.copies_label(table, c, label)]
    copies = copies if len(copies) <= min(3, len(features) - 1) else []
    return Roles(features, label, texts.union(copies), left_out, copies)


def given_label(table: Table, options: Options) -> int | None:
    """The label that the user or the format names."""
    if options.label is None:
        return table.label
    # Under a header of numbers, `1` is both a name and a place. The likelier label is meant.
    named, number = table.require(options.label, "--label"), str(options.label)
    placed = table.find(int(number)) if number.isdecimal() else None
    if placed in (None, named):
        return named
    return max(named, placed or 0, key=lambda c: evidence(table, c, list(range(table.width))))


def find_identifiers(table: Table, columns: list[int], has_spare: bool) -> list[int]:
    """Return the columns that name the rows. Without `has_spare`, only sure names count."""
    found: list[int] = []
    for column in columns:
        name, values = table.given_name(column), table.profile(column)
        if column in table.row_names or names.is_sure_identifier(name):
            is_identifier = column in table.row_names or values.is_whole or values.is_text
        elif not has_spare or names.is_coordinate_name(name):
            continue
        elif not values.is_text and fold(name) in ("i", "day"):  # These may be measurements too.
            is_identifier = values.counts_rows and (fold(name) == "i" or values.rows > TINY)
        elif not values.is_text and fold(name) == "index":
            is_identifier = values.counts_rows or (values.is_distinct and values.rows > TINY)
        elif names.is_likely_identifier(name):  # People share names, so words may repeat a little.
            are_many = values.is_text and values.distinct > max(TINY, values.rows / 2)
            is_identifier = values.is_distinct or are_many
        elif column == columns[0] or (name == "X" and found):  # R names row names X on a 2nd save.
            is_index = bool(table.header) and not name and (values.is_whole or values.is_distinct)
            is_identifier = is_index or _looks_like_identifier(values, bool(name))
        else:  # The start of a long file may show each of many classes once, in the last column.
            is_sure = table.is_all_sampled or column != columns[-1]
            is_identifier = is_sure and not name and values.rows > TINY and values.counts_rows
        if is_identifier:
            found.append(column)
    return found


def _looks_like_identifier(column: Profile, is_named: bool) -> bool:
    turns, stem = range(column.rows), "".join(column.words[:1]).removesuffix("1")
    if column.rows <= TINY:  # They must be named in turn, as in x1, x2, x3 or A, B, C.
        series = [f"{stem}{turn + 1}" for turn in turns], [chr(ord("A") + turn) for turn in turns]
        return column.rows > 2 and column.words in series
    if not column.is_distinct or column.is_text:
        return column.is_distinct and not _are_amounts(column)
    # Case numbers are long, and unlike sums of money they are not round.
    is_round = sum(value % 10 == 0 for value in column.values) * 2 > column.distinct
    are_cases = not is_named and median(column.values) >= 100_000 and not is_round
    return are_cases or (column.counts_rows and column.rows > (3 * TINY if is_named else TINY))


def _remarks(table: Table, columns: list[int]) -> list[int]:
    """Return the columns of notes: those with such a name, and those beyond an empty column."""
    found = [c for c in columns[2:] if names.is_remarks_name(table.given_name(c))]
    found = [column for column in found if table.profile(column).is_text]
    for place in range(len(columns) - 1, 1, -1):
        if table.profile(columns[place]).counts.get("", 0) * 2 <= len(table.sample):
            break
        if table.is_padding(columns[place] - 1):
            return found + columns[place:]
    return found


def _is_text(table: Table, column: int, is_kept: bool) -> bool:
    """Return whether the column holds categories. Numbers with a few wrong cells do not."""
    values = table.profile(column)
    if column in table.nominal or column in table.strings or (is_kept and values.words):
        return True
    if not values.words:  # An empty column counts as text for now.
        return not values.number_rows
    # Words that recur among a few whole numbers make a scale, as in 0, 1, 2, 3+.
    recur = min(map(values.counts.__getitem__, values.words)) > 1
    is_scale = recur and len(values.values) <= 5 and all(map(float.is_integer, values.values))
    is_text = values.is_text or (is_scale and values.word_rows * 20 >= values.rows)
    if values.numbers and not (is_text and len(values.values) <= 20):
        return False
    if _are_amounts(values) and not is_number(values.words[0]):
        fault = "is not a plain number. Remove the units and symbols."
        raise table.unusable(column, f"{table.place_of(values.words[0], column)} {fault}")
    # A number with an unclear comma is refused later.
    return not _are_amounts(values)


def _are_amounts(column: Profile) -> bool:
    """Whether the words are numbers with one unit, as in 12% or 5.1 cm, rather than categories."""
    found = [_AMOUNT.fullmatch(word) for word in column.words]
    if not found or not all(found) or len({match[1] for match in found if match}) > 1:
        return False
    return column.distinct > min(5, column.rows // 2) or any(map(is_number, column.words))
