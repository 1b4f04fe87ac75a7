"""Which column is the label. Each clue gives points, and a guess needs a clear lead."""

from rosenblatt.reading.cells import fold
from rosenblatt.reading.guessing import names
from rosenblatt.reading.problems import problem
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import listing

CLEAR_LEAD = 2


def guess_label(table: Table, columns: list[int]) -> int:
    first, last = columns[0], columns[-1]
    given = {column: table.given_name(column) for column in columns}
    sure = [c for c in columns if names.is_sure_label(given[c]) and fold(given[c]) != "y"]
    if len(columns) == 2 or "x" not in map(fold, given.values()):  # Beside x, y is a coordinate.
        sure = sure or [c for c in columns if fold(given[c]) == "y" and _is_sound(table, c)]
    if len(sure) == 1 or last in sure:
        return sure[-1]
    points = {column: evidence(table, column, columns) for column in sure or columns}
    best = max(points.values())
    rivals = sure or [c for c in columns if points[c] > max(0, best - CLEAR_LEAD)]
    if len(rivals) == 1 and (rivals[0] == last or names.is_label_name(given[rivals[0]])):
        return rivals[0]
    if not sure and not points[last] and not any(names.is_label_name(given[c]) for c in rivals):
        rivals = [column for column in columns if _has_few_values(table, column)]
        is_alone = rivals == [first] and not table.profile(last).can_be_classes
        if is_alone or (first in rivals and is_picture_corner(table, columns)):
            return first
        if not rivals:
            return last  # Reading it will say what is wrong with it.
    is_one_of_many = table.profile(last).is_like(table.profile(columns[-2:][0]))
    rank = {
        c: (-points[c], c == last and is_one_of_many, len(table.profile(c).counts)) for c in rivals
    }
    rivals.sort(key=rank.__getitem__)
    shown = dict.fromkeys(rivals[:8] + [last] * (not sure and table.profile(last).can_be_classes))
    titles = (f"{table.title(c)}, with {listing(list(table.profile(c).counts), 3)}" for c in shown)
    more = f"; and {len(rivals) - 8} more" * (len(rivals) > 8)
    raise problem(
        "It is unclear which column is the label. Name it with --label. "
        f"Candidates: {'; '.join(titles)}{more}.",
        label=table.reference(rivals[0]),
    )


def evidence(table: Table, column: int, columns: list[int]) -> int:
    """The points for a column as the label: for its name, its place and its values."""
    values, name = table.profile(column), table.given_name(column)
    for_name = 3 * (names.is_label_name(name) and fold(name) != "y" and values.can_be_classes)
    is_sex = names.is_about_sex(name) or sum(map(names.is_about_sex, values.words[:3])) == 2
    has_two = values.distinct <= 2 and not is_sex
    if column == columns[-1]:
        if for_name or (_is_sound(table, column) and not is_picture_corner(table, columns)):
            return for_name + 2 + (3 if values.are_signs else 2 * has_two)
        return 0
    is_first, is_named = (
        column == columns[0],
        bool(name) and not name[-1].isdigit(),
    )  # not as A1 or x2
    if is_sex or not (is_first or is_named) or not _has_few_values(table, column):
        return for_name
    # A first column that has the values of the second is one of a series of like features.
    stands_out = is_first and not values.is_like(table.profile(columns[1]))
    if values.are_signs and stands_out:
        return for_name + (4 if len(columns) > 2 else 2)
    if has_two and values.rows >= 6 and (is_named or (values.is_text and stands_out)):
        return for_name + 2 + (stands_out and len(columns) > 2)
    has_fewest = all(table.profile(other).distinct >= 2 * values.distinct for other in columns[1:])
    return for_name + 2 * (
        (is_named or stands_out) if values.is_text else stands_out and has_fewest
    )


def is_picture_corner(table: Table, columns: list[int]) -> bool:
    """Whether the last column is a pixel that is nearly always blank, like those before it."""
    *before, last = (table.profile(column) for column in columns[-3:])
    if len(columns) < 16 or last.values in ({0, 1}, {-1, 1}) or last.is_text:
        return False
    blank = max(last.counts, key=last.counts.__getitem__)
    shares = [column.counts.get(blank, 0) / column.rows for column in (*before, last)]
    return shares[-1] > 0.8 and min(shares) > 0.25


def _is_sound(table: Table, column: int) -> bool:
    return table.profile(column).can_be_classes and not table.profile(column).is_doubtful


def _has_few_values(table: Table, column: int) -> bool:
    values = table.profile(column)
    # A long file may be sorted by its label, and then the sample shows one class.
    fewest = 1 if not table.is_all_sampled and column < 2 and values.is_text else 2
    most = min(100 if values.is_text else 30, max(2, values.rows // 3))
    is_filled = (values.counts.get("", 0) + values.counts.get("?", 0)) * 10 < values.rows
    is_discrete = values.is_text or values.is_whole
    return (
        fewest <= values.distinct <= most and is_filled and is_discrete and not values.is_doubtful
    )
