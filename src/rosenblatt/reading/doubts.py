"""Checks for readings that make no sense. The doubts about labels are in labels.py."""

import re
from collections import Counter

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.cells import in_ascii, is_number, plain_number
from rosenblatt.reading.guessing import names
from rosenblatt.reading.guessing.kinds import holds_text
from rosenblatt.reading.problems import bad_lines, problem
from rosenblatt.reading.sample import TINY, Row
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import line_name, listing, sentences

FAR = 6  # A column is far if its median is this many standard deviations from the training mean.
# What is left of `(3, 3)`, `[3, 3, 1]` or `3, 3, 1 # remark` once it is cut into cells.
_FRAGMENT = re.compile(r"[(\[{]+[-+]?[\d.]+|[-+]?[\d.]+([)\]}]+[,;]?|\s+(#|//).*)|#|//")
_NUMBERED = re.compile(r"[xy]?|(?:[^\W\d]{0,2}|col(umn)?|feat(ure)?|var)[ _]?\d+", re.I)


def refuse_other_layouts(table: Table, columns: list[int]) -> None:
    """Refuse points in brackets, tables side by side, and tables with examples in columns."""
    for column in columns[:3] + columns[-3:]:
        words = table.profile(column).words
        stray = next((word for word in words if _FRAGMENT.fullmatch(in_ascii(word))), None)
        with_digits = sum(any(map(str.isdigit, word)) for word in words) if stray else 0
        if stray and (words == [stray] or len(words) <= 2 * with_digits):
            raise InputError(
                tr(
                    "{cell} brings a bracket or a comment into the row. Write plain rows such as "
                    "3,3,1, with comments on their own lines.",
                    cell=table.place_of(stray, column),
                )
            )
    headings = Counter(filter(None, map(table.given_name, columns)))
    if repeated := [name for name, times in headings.items() if times > 1]:
        has_gap = any(map(table.is_padding, range(columns[0], columns[-1])))
        is_last_full = "" not in table.profile(columns[-1]).counts
        is_last_repeated = table.given_name(columns[-1]) in repeated
        if (has_gap and is_last_full) or (len(repeated) > 1 and (has_gap or is_last_repeated)):
            raise InputError(
                tr(
                    "The headings {names} are repeated, as in tables side by side. Put all rows in "
                    "one table, with a column for the label, or rename the columns.",
                    names=listing(repeated),
                )
            )
    if table.header or not columns:
        return
    cells = table.sample.cells(columns[0])
    if table.width == 2 and all(re.fullmatch(r"[-+]?\d+,\d+", cell) for cell in cells):
        raise InputError(
            tr(
                "{cell} may be two numbers, or one with a decimal comma. Use one separator "
                "throughout, or add a header that names each column.",
                cell=table.place_of(cells[0], columns[0]),
            )
        )
    if names.is_coordinate_name(cells[0]) and names.is_label_name(cells[-1]):
        raise InputError(
            tr("It has an example in each column. Transpose it, so that each is a row.")
        )


def refuse_totals(table: Table, row: Row) -> None:
    """Refuse a last row that has a word such as Total, or the sums or means of the columns."""
    above = [other.cells for other in table.sample.rows if other.line < row.line]
    if len(above) < 3 or row.line in table.skipped:
        return
    new_cells = [cell for c, cell in enumerate(row.cells[:3]) if all(cell != r[c] for r in above)]
    starts_blank = "" in new_cells and not row.cells[0]
    profiles = (
        table.profile(c) for c, cell in enumerate(row.cells[:3]) if names.is_totals_name(cell)
    )
    if any(holds_text(p, is_alone=False) for p in profiles) and sum(map(is_number, row.cells)) < 2:
        return  # There is nothing to add up, and one text may be that word alone.
    if any(map(names.is_totals_name, new_cells)) or _has_totals(table, row, above, starts_blank):
        message = tr(
            "{line} looks like a row of totals. Remove it.", line=line_name(row.line, table.unit)
        )
        raise bad_lines(message, [row.line])


def _has_totals(table: Table, row: Row, above: list[list[str]], starts_blank: bool) -> bool:
    """Return whether the row's first numbers, except perhaps one, are totals of their columns."""
    is_sampled = row.line <= table.sample.lines[-1]
    if not starts_blank and not (is_sampled and len(above) > TINY):
        return False
    n_matches = n_misses = 0
    for column, cell in enumerate(row.cells[:6]):
        if not (text := plain_number(cell, table.decimal_mark)):
            continue
        texts = (plain_number(cells[column], table.decimal_mark) for cells in above)
        if not any(values := [float(text) for text in texts if text]):
            continue
        value, total, is_decimal = float(text), sum(values), "." in text
        digits, _, exponent = text.lower().partition("e")
        last_place = 0.1 ** len(digits.partition(".")[2]) * float(f"1e{exponent or 0}")
        rounding = 0.51 * last_place if is_decimal else 0
        error = rounding + 1e-9 * abs(total)
        is_mean = starts_blank and is_decimal and abs(value - total / len(values)) <= error
        # The sum of a long file is not known here, but it is far beyond any single value.
        is_far = not is_sampled and abs(value) > 5 * max(map(abs, values))
        if abs(value - total) <= error or is_mean or is_far:
            n_matches += 1
        elif (n_misses := n_misses + 1) > 1:
            return False
    return n_matches >= (1 if starts_blank else 2)


def doubt_row_numbers(table: Table, column: int) -> None:
    """A feature that counts the rows would give away the label of a sorted file."""
    values, name = table.profile(column), table.given_name(column)
    if values.rows <= 5 or not values.counts_rows or names.is_coordinate_name(name):
        return
    if values.rows > 3 * TINY:
        raise problem(
            tr(
                "The values of {column} count the rows, so it may be an identifier or a feature. "
                "Say which with --drop or --keep.",
                column=table.title(column),
            ),
            drop=[table.reference(column)],
        )
    table.notes.append(
        tr("If {column} only numbers the rows, use --drop.", column=table.title(column))
    )


def copies_label(table: Table, column: int, label: int) -> bool:
    """Whether, in the sample, each value of the column goes with one label, and the reverse."""
    values, labels = table.profile(column), table.profile(label)
    if values.rows <= TINY or values.distinct > len(labels.counts):
        return False
    if not (values.is_text or values.is_whole):
        return False
    pairs = set(zip(table.sample.cells(column, 8), table.sample.cells(label, 8), strict=True))
    if len(pairs) > len(labels.counts) or len(values.counts) != len(labels.counts):
        return False  # A few rows usually settle it.
    pairs = set(zip(table.sample.cells(column), table.sample.cells(label), strict=True))
    # In a file of points, x2 may well decide the class. So only a column with a real name counts.
    return len(pairs) == len(labels.counts) and not _NUMBERED.fullmatch(table.given_name(column))


def doubt_far_columns(table: Table, like: Schema, features: list[int], *, is_guess: bool) -> None:
    """Compare the columns with those of training. `is_guess` means a match by position."""
    far = []
    for name, column in zip(like.features[:100], features, strict=False):
        mean, deviation = like.spreads.get(name, (0.0, 0.0))
        distance = abs(table.sample.median(column, table.decimal_mark) - mean)
        if distance > FAR * deviation > 0:
            far.append(table.title(column))
    if not far:
        return
    message = tr("The values in {columns} lie far from those in training.", columns=listing(far, 3))
    if is_guess and len(table.sample) > TINY:
        remedy = {"features": list(map(table.reference, features))} if len(features) <= 40 else {}
        advice = tr(
            "The columns may have another order or other units. Correct the file, or list them "
            "with --features in the model's order ({features}).",
            features=listing(like.features),
        )
        raise problem(sentences(message, advice), **remedy)
    table.warnings.append(sentences(message, tr("Check their order and units.")))
