"""Which column is the label. Each clue gives points, and a guess needs a clear lead."""

from collections.abc import Sequence

from rosenblatt.language import tr
from rosenblatt.reading.cells import finder, fold
from rosenblatt.reading.guessing import names
from rosenblatt.reading.problems import problem
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import listing

CLEAR_LEAD = 2


def guess_label(table: Table, columns: list[int], classes: Sequence[str] = ()) -> int:
    """Return the label column. The classes that the user named can only decide between rivals."""
    first, last, name_of = columns[0], columns[-1], table.given_name
    called_y = [c for c in columns if fold(name_of(c)) == "y"]
    sure = [c for c in columns if names.is_sure_label(name_of(c)) and c not in called_y]
    is_coordinate = len(columns) > 2 and any(fold(name_of(c)) == "x" for c in columns)
    if not sure and not is_coordinate:
        sure = [c for c in called_y if table.profile(c).is_fit_for_label]
    if len(sure) == 1 or last in sure:
        return sure[-1]
    points = {column: evidence(table, column, columns) for column in sure or columns}
    too_few = max(0, max(points.values()) - CLEAR_LEAD)
    rivals = sure or [c for c in columns if points[c] > too_few]
    has_named_rival = any(names.is_label_name(name_of(c)) for c in rivals)
    if rivals == [last] or (len(rivals) == 1 and has_named_rival):
        return rivals[0]
    if not has_named_rival and not points[last]:
        rivals = [c for c in columns if table.has_few_values(c)]
        is_alone = rivals == [first] and not table.profile(last).can_be_classes
        if is_alone or (first in rivals and is_picture_corner(table, columns)):
            return first
        if rivals in ([], [last]):
            return last  # If it cannot hold classes, reading it will say so.
    find = finder(classes)
    holders = [c for c in rivals if any(find(v) is not None for v in table.profile(c).counts)]
    if len(holders) == 1:
        return holders[0]
    # Suggest the likeliest. A column in the middle is less likely if there are several.
    middle = set(rivals) - {first, last}
    is_last_in_series = table.profile(last).is_like(table.profile(columns[-2:][0]))
    unlikely = {last} if is_last_in_series else middle if len(middle) > 1 else set()
    unlikely -= {c for c in rivals if names.is_outcome_name(name_of(c))}
    rivals.sort(key=lambda c: (-points[c], c in unlikely, len(table.profile(c).counts)))
    if not sure and last not in rivals[:8] and table.profile(last).can_be_classes:
        rivals = list(dict.fromkeys([*rivals[:7], last, *rivals[7:]]))
    shown = [
        tr(
            "{column}, with {values}",
            column=table.title(c),
            values=listing([*table.profile(c).counts], 3),
        )
        for c in rivals[:8]
    ]
    if len(rivals) > 8:
        shown.append(tr("and {columns:,} more", columns=len(rivals) - 8))
    message = tr(
        "It is unclear which column is the label. Name it with --label. Candidates: {columns}.",
        columns=tr("; ").join(shown),
    )
    raise problem(message, label=table.reference(rivals[0]))


def evidence(table: Table, column: int, columns: list[int]) -> int:
    """Return the points for a column as the label: for its name, its place and its values."""
    values, name = table.profile(column), table.given_name(column)
    has_label_name = names.is_label_name(name) and fold(name) != "y" and values.can_be_classes
    is_sex = names.is_about_sex(name) or sum(map(names.is_about_sex, values.words[:3])) == 2
    has_two = values.distinct <= 2 and not is_sex
    if column == columns[-1]:
        is_feature = values.are_measurements or is_picture_corner(table, columns)
        if not has_label_name and (is_feature or not values.is_fit_for_label):
            return 0
        if names.ends_series(table.given_name(columns[0]), table.given_name(column - 1), name):
            return 2
        for_name = 3 if has_label_name else 2 if names.is_last_label_name(name) else 0
        return for_name + (5 if values.are_signs else 4 if has_two else 2)
    is_first = column == columns[0]
    for_name = 3 if has_label_name else 0
    is_named = bool(name) and not name[-1].isdigit()  # A1 and x2 say nothing.
    if is_sex or not (is_first or is_named) or not table.has_few_values(column):
        return for_name
    # A first column that has the values of the second is one of a series of similar features.
    stands_out = is_first and not values.is_like(table.profile(columns[1]))
    if stands_out and (values.are_signs or (has_two and values.rows >= 6 and is_named)):
        return for_name + (2 if len(columns) == 2 else 4 if values.are_signs else 3)
    if is_named and (values.is_text or (has_two and values.rows >= 6)):
        return min(for_name + 2, 5 if is_first else 4)  # A `Class` in the middle may be a feature.
    if not stands_out:
        return for_name
    others = [table.profile(other) for other in columns[1:]]
    if not values.is_text:
        return for_name + (2 if all(o.distinct >= 2 * values.distinct for o in others) else 0)
    if has_two and values.rows >= 6:
        return 3 if len(columns) > 2 else 2
    n_texts = sum(other.is_text for other in others)
    return 0 if n_texts > max(2, 0.75 * len(others)) else 2  # Words do not stand out among words.


def is_picture_corner(table: Table, columns: list[int]) -> bool:
    """Return whether the last columns look like pixels that are nearly always blank."""
    *before, last = (table.profile(column) for column in columns[-3:])
    if len(columns) < 16 or last.values in ({0, 1}, {-1, 1}) or last.is_text:
        return False
    blank = max(last.counts, key=last.counts.__getitem__)
    shares = [column.counts.get(blank, 0) / column.rows for column in (*before, last)]
    return shares[-1] > 0.8 and min(shares) > 0.25
