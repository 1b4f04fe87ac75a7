"""Which columns of a training file are features, and which are left out."""

from dataclasses import dataclass, field
from statistics import median

from rosenblatt.errors import InputError
from rosenblatt.language import tr, translatable
from rosenblatt.reading import doubts
from rosenblatt.reading.cells import fold
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.guessing import kinds, names
from rosenblatt.reading.guessing.label import CLEAR_LEAD, evidence, guess_label
from rosenblatt.reading.problems import Checks, bad_lines, problem
from rosenblatt.reading.sample import TINY, Profile
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import line_name, sentences

# The reasons to leave a column out.
IDENTIFIER = translatable("identifier")
COPY = translatable("a copy of the label")
EMPTY = translatable("empty")
REMARKS = translatable("remarks")
WEIGHTS = translatable("the weights")
NOT_IN_MODEL = translatable("not in the model")


@dataclass
class Roles:
    features: list[int]
    label: int | None
    left_out: dict[int, str]  # The reason for each column that is not used.
    categorical: list[int]
    texts: list[int]  # The longest is first.
    dates: list[int]
    copies: list[int] = field(default_factory=list)  # In the sample, they repeat the label.
    # In the sample these look like identifiers. In the whole of a long file they may repeat.
    suspects: list[int] = field(default_factory=list)


def find_roles(table: Table, options: Options) -> Roles:
    chosen, label = table.require_all(options.features, "--features"), given_label(table, options)
    texts = table.require_all(options.text, "--text")
    codes = table.require_all(options.categorical, "--categorical")
    dates = table.require_all(options.dates, "--dates")
    kept = {*table.require_all(options.keep, "--keep"), *chosen, *texts, *codes, *dates}
    left_out = dict.fromkeys(table.require_all(options.drop, "--drop"), "--drop")
    if options.weight is not None:
        left_out[table.require(options.weight, "--weight")] = WEIGHTS
    clash = [
        c
        for c in (*left_out, *chosen, *texts, *dates)
        if c == label or (c in left_out and c in kept)
    ]
    if clash := clash or [c for c in (*texts, *codes) if (*texts, *codes, *dates).count(c) > 1]:
        raise InputError(
            tr("You gave {column} two roles. Choose one.", column=table.title(clash[0]))
        )
    columns = [c for c in range(table.width) if c not in left_out and not table.is_padding(c)]
    if len(columns) < 2 and not left_out:
        raise InputError(
            tr(
                "It needs a label column and at least one feature, but it has only one column to "
                "use. Give each value its own cell, or separate them with commas, tabs or spaces "
                "and no quotes around the row."
            )
        )
    settled = {label, *texts, *codes, *dates, *table.row_names}
    found_dates, found = _dates_and_texts(
        table, [c for c in columns if c not in settled], kept, len(columns)
    )
    dates += found_dates
    texts += [] if options.exact else found
    if texts and options.exact:
        message = tr(
            "Exact arithmetic cannot take the text in {column}.", column=table.title(texts[0])
        )
        raise table.unusable(texts[0], message, may_keep=False)
    if table.label is None:
        others = [c for c in columns if c not in dates and c not in texts]
        doubts.refuse_other_layouts(table, [c for c in others if c not in kept and not chosen])
        others = [column for column in others if column != label]
        unused = dict.fromkeys(_remarks(table, columns), REMARKS)
        others = [column for column in others if column not in unused]
        unused |= dict.fromkeys(find_identifiers(table, others, len(columns) > 2), IDENTIFIER)
        unused = {c: reason for c, reason in unused.items() if c not in kept and c != label}
        is_needed = len(columns) - len(unused) < 2  # Remarks may be all the text that there is.
        left_out |= {c: reason for c, reason in unused.items() if not (is_needed and c in texts)}
    columns = [column for column in columns if column not in left_out]
    if len(columns) < max(2, len(chosen) + 1):
        raise no_feature_left(left_out)
    if label is None:
        unfit = {c for c in dates if c in kept or not table.has_few_values(c)}
        unfit |= {
            c for c in texts if c in kept or table.profile(c).distinct * 10 > len(table.sample)
        }
        label = _guessed_label(table, options, columns, kept, chosen, unfit)
    suspects = [] if chosen or options.exact else _suspects(table, left_out)
    features = chosen or sorted({*columns, *suspects} - {label})
    texts, dates = ([column for column in features if column in some] for some in (texts, dates))
    texts.sort(key=lambda column: -sum(map(len, table.sample.cells(column))))
    categorical = {*codes, *suspects}
    plain = [column for column in features if column not in texts and column not in dates]
    with Checks() as checks:
        for column in dates:
            with checks.each():
                kinds.doubt_short_years(table, column)
        for column in plain:
            with checks.each():
                if column in categorical or kinds.holds_categories(table, column, column in kept):
                    categorical.add(column)
                elif column not in kept and table.label is None and len(features) > 1:
                    doubts.doubt_row_numbers(table, column)
    _refuse_repeated_header(table, [*categorical.intersection(features), *texts])
    copies = [c for c in plain if c not in kept and doubts.copies_label(table, c, label)]
    copies = copies if len(copies) <= min(3, len(features) - 1) else []
    with_words = [column for column in plain if column in categorical or column in copies]
    left_out = {column: reason for column, reason in left_out.items() if column not in suspects}
    return Roles(features, label, left_out, with_words, texts, dates, copies, suspects)


def no_feature_left(left_out: dict[int, str]) -> InputError:
    undo = tr("Use an identifier with --keep.") if IDENTIFIER in left_out.values() else ""
    return InputError(sentences(tr("No feature is left beside the label."), undo))


def _dates_and_texts(
    table: Table, columns: list[int], kept: set[int], n_columns: int
) -> tuple[list[int], list[int]]:
    dates, texts = [], []
    for column in columns:
        name = table.given_name(column)
        if names.is_sure_label(name) or names.is_sure_identifier(name):
            continue
        if kinds.holds_dates(values := table.profile(column)) and column not in table.nominal:
            dates.append(column)
        elif kinds.holds_text(values, is_alone=n_columns == 2):
            if column in table.nominal and values.distinct * 2 <= values.rows:
                continue
            is_name = names.is_likely_identifier(name) and column not in kept and n_columns > 2
            texts += [] if is_name else [column]
    return dates, texts


def _guessed_label(
    table: Table, options: Options, columns: list[int], kept: set[int], chosen: list[int],
    unfit: set[int],
) -> int:  # fmt: skip
    """`unfit` are columns of dates and text whose values cannot be classes."""
    columns = [column for column in columns if column not in unfit] or columns
    if len(columns) == 1:
        return columns[0]
    free = [column for column in columns if column not in kept] or columns
    if len(free) == 1 and options.categorical:
        return free[0]
    label = guess_label(table, free, [*options.class_names, *filter(None, [options.positive])])
    if _is_often_empty(table, label, 0.1) and not names.is_label_name(table.given_name(label)):
        rivals = [column for column in free if table.has_few_values(column)]
        if rivals:
            likeliest = max(rivals, key=lambda column: evidence(table, column, columns))
            raise problem(
                tr(
                    "It is unclear which column is the label: {column} is often empty, and {other} "
                    "is not. Name it with --label.",
                    column=table.title(label),
                    other=table.title(likeliest),
                ),
                label=table.reference(likeliest),
            )
    # The user may have listed the label among the features.
    enough = evidence(table, label, columns) + CLEAR_LEAD
    if likelier := [c for c in chosen if c in columns and evidence(table, c, columns) >= enough]:
        raise InputError(
            tr(
                "--features has {column}, which looks like the label. Take it out of the list, or "
                "name another label with --label.",
                column=table.title(likelier[0]),
            )
        )
    return label


def _is_often_empty(table: Table, column: int, share: float) -> bool:
    values = table.profile(column)
    has_gaps = values.number_rows + values.word_rows < values.rows
    return has_gaps and values.counts.get("", 0) > share * values.rows


def _suspects(table: Table, left_out: dict[int, str]) -> list[int]:
    """A million users each have many rows in a log, but few of those rows are in the sample."""
    found = [c for c, reason in left_out.items() if reason == IDENTIFIER]
    found = [c for c in found if not names.is_sure_identifier(table.given_name(c))]
    found = [c for c in found if c not in table.row_names and table.profile(c).is_text]
    return [] if table.is_all_sampled or table.is_short else found


def _refuse_repeated_header(table: Table, columns: list[int]) -> None:
    """`columns` hold words, so nothing else would notice the header among them."""
    if columns and all(table.given_name(c) in table.profile(c).counts for c in columns):
        lines = [row.line for row in table.sample.rows if row.cells == table.header]
        if lines:
            line = line_name(lines[0], table.unit)
            raise bad_lines(tr("{line} repeats the header. Remove it.", line=line), lines)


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
        return column.is_distinct and not kinds.are_amounts(column)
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
        is_unnamed = table.header and not table.given_name(columns[place])
        if is_unnamed and _is_often_empty(table, columns[place], 0.9):  # Some rows spilled over.
            found.append(columns[place])
    return found
