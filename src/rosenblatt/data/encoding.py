"""From a table's batches to a matrix: numbers as they are, and words one-hot."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np

from rosenblatt.data import limits
from rosenblatt.data.cells import MISSING, clean, finder, identity, is_gap, plain_number
from rosenblatt.data.dataset import Dataset, Options, check_exact_size, exact_value
from rosenblatt.data.gathering import Array, Pile, Vocabulary
from rosenblatt.data.labels import LabelColumn, no_labels, spellings
from rosenblatt.data.matching import match_roles
from rosenblatt.data.names import is_totals_name
from rosenblatt.data.roles import TINY, Roles, find_roles
from rosenblatt.data.schema import Schema
from rosenblatt.data.table import Profile, Request, Table
from rosenblatt.data.wording import count, listing, quoted
from rosenblatt.errors import InputError

_UNSEEN, _ABSENT = -1, -2  # in place of a category's index


def read_table(table: Table, options: Options) -> Dataset:
    like = options.like
    _refuse_totals(table)
    roles = match_roles(table, like, options) if like else find_roles(table, options)
    content = _Content(table, roles, options)
    if like:
        schema = like
        labels = content.label.read(options) if content.label else no_labels(like)
    else:
        assert content.label and roles.label is not None
        labels = content.label.read(options)
        categories = content.settle_categories()
        used = set(roles.features)
        schema = Schema(
            [table.names[column] for column in roles.features],
            labels.classes,
            labels.values,
            label=table.names[roles.label] if table.header else None,
            named=table.header is not None,
            categories=categories,
            roles="".join(
                "x" if column in used else "y" if column == roles.label else "-"
                for column in range(table.width)
            ),
            against_rest=labels.against_rest,
        )
    X = content.matrix(schema)
    summary = [_headline(table, roles, schema, len(X)), *labels.notes, *table.notes]
    data = Dataset(X, schema, labels.classes, labels.values, labels.codes, summary)
    data.carried = {table.names[column]: cells for column, cells in content.carried.items()}
    if options.exact:
        data.require_complete()
        data.exact = content.fractions(X, schema)
    return data


def _refuse_totals(table: Table) -> None:
    """A sum of labels can pass for a label, and the word beside it may be in an unread column."""
    line, cells = table.sample[-1]
    if is_totals_name(cells[0]) and table.profile(0).counts[cells[0]] == 1 < len(table.sample) - 2:
        raise InputError(f"{table.unit} {line} looks like a row of totals. Remove it.")


class _Content:
    """The columns of a whole table, gathered from its batches."""

    def __init__(self, table: Table, roles: Roles, options: Options) -> None:
        self.table, self.roles, self.options = table, roles, options
        self.numeric = [column for column in roles.features if column not in roles.texts]
        self.words = {column: Vocabulary() for column in roles.features if column in roles.texts}
        self.typed: dict[int, list[str]] = {column: [] for column in self.numeric}
        self.carried: dict[int, list[str]] = {table.require(c, "--id"): [] for c in options.carry}
        self.label = None
        gathered = dict(self.words)
        if (label := roles.label) is not None and options.labelled:
            self.label = gathered[label] = LabelColumn(
                table.title(label), lambda line: table.place(line, label), table.decimal_mark
            )
        request = Request(self.numeric, list({**gathered, **self.carried}), options.exact)
        pile = Pile(np.float64, len(self.numeric))
        for batch in table.batches(table, request):
            pile.add(batch.numbers)
            for column, coded in zip(request.texts, batch.texts, strict=True):
                if column in gathered:
                    gathered[column].add(coded, batch.lines)
                if column in self.carried:
                    words = np.array(list(map(clean, coded.words)), object)
                    self.carried[column] += words[coded.codes].tolist()
            if options.exact:
                check_exact_size(pile.size, len(roles.features))
                for column, cells in zip(self.numeric, batch.typed, strict=True):
                    self.typed[column] += cells
            self._check_sizes()
        self.numbers = pile.finish()

    def _check_sizes(self) -> None:
        if self.label:
            self.label.check_size()
        for column, words in self.words.items():
            is_open = self.options.like or not self.table.profile(column).words
            if len(words.places) > limits.CATEGORIES + len(MISSING) and not is_open:
                raise self._free_text(column, len(words.places))

    def settle_categories(self) -> dict[str, list[str]]:
        """Judge the text columns now that all their words are known."""
        table, categories = self.table, {}
        kept = {table.find(column) for column in self.options.keep}
        for column, words in list(self.words.items()):
            counts = {word: rows for word, rows in words.counts().items() if word not in MISSING}
            if all(map(is_gap, counts)):
                self.roles.features.remove(column)
                self.roles.left_out[column] = "empty"
                del self.words[column]
                continue
            values = Profile(counts, table.decimal_mark)
            if (
                not values.is_text
                and not table.profile(column).words
                and column not in table.nominal
            ):
                continue  # numbers that began after the sample
            is_free = len(counts) > values.rows * (0.5 if values.rows > 4 * TINY else 0.9) > TINY
            is_meant = column in kept or column in table.nominal
            if len(counts) > limits.CATEGORIES or (is_free and not is_meant):
                raise self._free_text(column, len(counts))
            categories[table.names[column]] = self._categories(column, counts)
        if not self.roles.features:
            raise InputError("Every feature column is empty. Fill in the values.")
        return categories

    def _categories(self, column: int, counts: dict[str, int]) -> list[str]:
        groups = spellings(counts, self.table.decimal_mark)
        if len(groups) == 1:  # case is all that tells them apart, as in AA, Aa and aa
            return sorted(groups[0])
        for first, *others in groups:
            if others and isinstance(identity(first), str):
                title = self.table.title(column)
                self.table.notes.append(f"Read {quoted(others[0])} as {quoted(first)} in {title}.")
                break
        return [group[0] for group in groups]

    def _free_text(self, column: int, different: int) -> InputError:
        limit = f"The limit is {limits.CATEGORIES:,} categories."
        keep = f"If they are categories, use --keep {column + 1}."
        return InputError(
            f"The words in {self.table.title(column)} look like free text: at least {different:,} "
            f"differ. Leave the column out with --drop {column + 1}. "
            + (limit if different > limits.CATEGORIES else keep)
        )

    def matrix(self, schema: Schema) -> Array:
        rows = len(self.numbers)
        if self.options.exact:
            check_exact_size(rows, schema.width)
        if not self.words:
            return self.numbers
        one_hot = sum(map(len, schema.categories.values()))
        if one_hot > limits.ONE_HOT_COLUMNS or rows * one_hot > limits.CELLS:
            widest = sorted(schema.categories, key=lambda name: -len(schema.categories[name]))
            raise InputError(
                f"Its text columns would become {one_hot:,} columns of {rows:,} rows; the limits "
                f"are {limits.ONE_HOT_COLUMNS:,} columns and {limits.CELLS:,} cells. Use fewer "
                f"rows, or --drop the widest: {listing(widest, 3)}."
            )
        X, starts = np.zeros((rows, schema.width)), self._starts(schema)
        X[:, [starts[column] for column in self.numeric]] = self.numbers
        for column, name in zip(self.roles.features, schema.features, strict=True):
            if name in schema.categories:
                known = schema.categories[name]
                self._spread(X[:, starts[column] : starts[column] + len(known)], column, known)
            elif words := self.words.get(column):
                values = self.table.floats(list(words.places), words.lines, column)
                X[:, starts[column]] = np.array(values)[words.codes()]
                if self.options.exact:
                    self.typed[column] = np.array(list(words.places))[words.codes()].tolist()
        return X

    def _starts(self, schema: Schema) -> dict[int, int]:
        return dict(zip(self.roles.features, schema.starts(), strict=True))

    def _spread(self, block: Array, column: int, categories: Sequence[str]) -> None:
        words, find = self.words[column], finder(categories, self.table.decimal_mark)
        found = {word: _ABSENT if word in MISSING else find(word) for word in words.places}
        places = np.array([_UNSEEN if place is None else place for place in found.values()])
        places = places[words.codes()]
        rows = np.flatnonzero(places >= 0)
        block[rows, places[rows]] = 1
        block[places == _ABSENT] = np.nan
        if unseen := [word for word, place in found.items() if place is None]:
            self.table.notes.append(
                f"In {self.table.title(column)} the model has never seen {listing(unseen, 3)}, "
                "which counts as none of its categories."
            )

    def fractions(self, X: Array, schema: Schema) -> list[list[Fraction]]:
        @cache
        def fraction(cell: str | float) -> Fraction:
            if isinstance(cell, float):
                return Fraction(cell)
            return exact_value(plain_number(cell, self.table.decimal_mark) or cell)

        starts = self._starts(schema)
        typed = {starts[column]: cells for column, cells in self.typed.items()}
        columns = [map(fraction, typed.get(k) or X[:, k].tolist()) for k in range(X.shape[1])]
        return list(map(list, zip(*columns, strict=True)))


def _headline(table: Table, roles: Roles, schema: Schema, rows: int) -> str:
    parts = [count(rows, "row"), count(len(schema.features), "feature")]
    if schema.categories:
        parts[1] += f" ({len(schema.categories)} of text, one-hot)"
    parts.append("no label" if roles.label is None else f"label in {table.title(roles.label)}")
    reasons: dict[str, list[str]] = {}
    for column, reason in sorted(roles.left_out.items()):
        reasons.setdefault(reason, []).append(table.given_name(column) or table.title(column))
    left_out = "; ".join(f"{listing(names)} ({reason})" for reason, names in reasons.items())
    undo = "; --keep undoes that" if "identifier" in reasons else ""
    return f"{', '.join(parts)}." + (f" Left out: {left_out}{undo}." if left_out else "")
