"""From a table's batches to a matrix: numbers as they are, and words one-hot."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.cells import MISSING, clean, finder, identity, is_gap, plain_number
from rosenblatt.reading.dataset import Options, check_exact_size, exact_value
from rosenblatt.reading.gathering import Array, Coded, Vocabulary
from rosenblatt.reading.guessing.matching import match_roles
from rosenblatt.reading.guessing.names import is_totals_name
from rosenblatt.reading.guessing.roles import TINY, Roles, find_roles
from rosenblatt.reading.labels import LabelColumn, spellings
from rosenblatt.reading.records import Parser, Records, Settled, Tally
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Profile, Request, Table
from rosenblatt.reading.wording import count, listing, quoted

_UNSEEN, _ABSENT, _NUMBER = -1, -2, -3  # in place of a category's or a word's index


def _refuse_totals(table: Table) -> None:
    """A sum of labels can pass for a label, and the word beside it may be in an unread column."""
    line, cells = table.sample[-1]
    if is_totals_name(cells[0]) and table.profile(0).counts[cells[0]] == 1 < len(table.sample) - 2:
        raise InputError(f"{table.unit} {line} looks like a row of totals. Remove it.")


class TableParser(Parser):
    """The first table says what each column is for, and the others must have the same columns."""

    def __init__(self, table: Table, options: Options, names: Sequence[str]) -> None:
        super().__init__(options, names)
        like = options.like
        _refuse_totals(table)
        roles = match_roles(table, like, options) if like else find_roles(table, options)
        self.table, self.roles, self.schema = table, roles, like
        self.numeric = [column for column in roles.features if column not in roles.texts]
        self.texts = [column for column in roles.features if column in roles.texts]
        self.typed: dict[int, list[str]] = {column: [] for column in self.numeric}
        self.carried = list({table.require(column, "--id"): None for column in options.carry})
        self.carried_names = [table.names[column] for column in self.carried]
        if (label := roles.label) is not None and options.labelled:
            self.label = LabelColumn(
                table.title(label), lambda mark: self._place(mark, label), table.decimal_mark
            )
        # Without a model a piece numbers its words as they come, and `meanings` is settled later.
        self.words = {} if like else {column: Vocabulary() for column in self.texts}
        self.meanings: dict[int, Array] = {}
        # A column that is empty in the sample may hold either, so it has a number column too.
        # That is used once it is `late`: it has shown too many values to be categories.
        self.open = [c for c in self.words if not table.profile(c).words and c not in table.nominal]
        self.late: set[int] = set()
        self.known: dict[int, _Categories] = {}
        for column, name in zip(roles.features, like.features, strict=True) if like else ():
            if like and name in like.categories:
                self.known[column] = _Categories(like.categories[name], table.decimal_mark)

    def pieces(self, content: Any, file: int) -> Iterator[Records]:
        if not isinstance(content, Table):
            raise InputError(f"It is LIBSVM, but {self.names[0]} is a table. Give one kind.")
        label = [self.roles.label] if self.label and self.roles.label is not None else []
        wanted, own = list(dict.fromkeys(self.texts + label + self.carried)), self._columns(content)
        numbers, texts = ([own[column] for column in some] for some in (self.numeric, wanted))
        for batch in content.batches(content, Request(numbers, texts, self.options.exact)):
            rows, lines = len(batch.numbers), self.marks(batch.lines, file)
            self.n_rows += rows
            coded = dict(zip(wanted, batch.texts, strict=True))
            words, labels = np.empty((rows, len(self.texts)), np.int32), np.zeros(rows, np.int32)
            spare = np.zeros((rows, len(self.open)))
            for place, column in enumerate(self.texts):
                if column in self.late:
                    values = content.floats(
                        _cells(coded[column]).tolist(), batch.lines, own[column]
                    )
                    spare[:, self.open.index(column)], words[:, place] = values, _NUMBER
                elif column in self.known:
                    words[:, place] = self.known[column].find(coded[column].words)[
                        coded[column].codes
                    ]
                else:
                    words[:, place] = self.words[column].add(coded[column], lines)
            if self.label:
                labels = self.label.add(coded[label[0]], lines)
            if self.options.exact:
                check_exact_size(self.n_rows, len(self.roles.features))
                for column, cells in zip(self.numeric, batch.typed, strict=True):
                    self.typed[column] += cells
            self._check_sizes()
            X = np.hstack([batch.numbers, spare]) if self.open else batch.numbers
            yield Records(X, words, labels, [_cells(coded[c]) for c in self.carried])
        if content is not self.table:
            self.table.notes += [note for note in content.notes if note not in self.table.notes]

    def _columns(self, table: Table) -> Sequence[int]:
        """Where each column of the first table stands in this one."""
        first = self.table
        if table is not first:
            _refuse_totals(table)
        by_name = bool(table.header and first.header)
        places = {name: column for column, name in enumerate(table.names)}
        if table.width != first.width or (by_name and places.keys() != set(first.names)):
            raise InputError(
                f"Its columns ({listing(table.names)}) are not those of {self.names[0]} "
                f"({listing(first.names)}). Give every file the same columns."
            )
        return [places[name] for name in first.names] if by_name else range(first.width)

    def _place(self, mark: int, column: int) -> str:
        file, line = self.locate(mark)
        return file + self.table.place(line, column)

    def blank(self) -> Records:
        words, carried = np.empty((0, len(self.texts)), np.int32), np.empty(0, object)
        numbers = np.empty((0, len(self.numeric) + len(self.open)))
        return Records(numbers, words, np.empty(0, np.int32), [carried] * len(self.carried))

    def n_bytes(self) -> int:
        one_hot = sum(len(words.places) for c, words in self.words.items() if c not in self.late)
        return 8 * self.n_rows * (len(self.numeric) + len(self.open) + one_hot + 1)

    def tally(self) -> Tally:
        return Tally(self.n_rows, [words.copy() for words in self._vocabularies()])

    def absorb(self, tally: Tally) -> None:
        self.n_rows += tally.n_rows
        late = {self.words[column]: column for column in self.late}
        for words, more in zip(self._vocabularies(), tally.vocabularies, strict=True):
            if words in late:
                self._values(late[words], more)  # only to check them
            else:
                words.merge(more)
        self._check_sizes()

    def _vocabularies(self) -> list[Vocabulary]:
        return [*self.words.values(), *filter(None, [self.label])]

    def settle(self) -> Settled:
        table, roles, labels = self.table, self.roles, self.read_labels()
        if self.schema is None:
            assert roles.label is not None
            categories = self._settle_categories()
            used = set(roles.features)
            self.schema = Schema(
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
            self.meanings = {
                c: self._meanings(c, categories.get(table.names[c])) for c in self.words
            }
        for column, known in self.known.items():
            if known.unseen:
                table.notes.append(
                    f"In {table.title(column)} the model has never seen "
                    f"{listing(list(known.unseen), 3)}, which counts as none of its categories."
                )
        summary = [_headline(table, roles, self.schema, self.n_rows), *labels.notes, *table.notes]
        return Settled(self.schema, labels, summary, self.n_rows)

    def _meanings(self, column: int, categories: list[str] | None) -> Array:
        """Each word's category, or its value if the column turned out to hold numbers."""
        words = self.words[column]
        if categories:
            return _Categories(categories, self.table.decimal_mark).find(list(words.places))
        return self._values(column, words)

    def _values(self, column: int, words: Vocabulary) -> Array:
        values = []
        for word, mark in zip(words.places, words.lines, strict=True):
            file, line = self.locate(mark)
            try:
                values.append(self.table.number(word, line, column))
            except InputError as error:
                raise InputError(f"{file}{error}") from None
        return np.array(values)

    def _check_sizes(self) -> None:
        if self.label:
            self.label.check_size()
        for column, words in self.words.items():
            if len(words.places) <= limits.CATEGORIES + len(MISSING) or column in self.late:
                continue
            if column not in self.open or Profile(words.counts(), self.table.decimal_mark).is_text:
                raise self._free_text(column, len(words.places))
            if not self.options.exact:  # which needs every cell's text, and has its own limit
                self._values(column, words)
                self.late.add(column)

    def _settle_categories(self) -> dict[str, list[str]]:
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
            if column in self.open and not values.is_text:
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

    def matrix(self, piece: Records) -> Array:
        rows, schema = piece.n_rows, self.schema
        assert schema
        if self.options.exact:
            check_exact_size(rows, schema.width)
        numbers, spare = np.hsplit(piece.numbers, [len(self.numeric)])
        if not self.meanings and not self.known:
            return np.ascontiguousarray(numbers)
        one_hot = sum(map(len, schema.categories.values()))
        if one_hot > limits.ONE_HOT_COLUMNS or rows * one_hot > limits.CELLS:
            widest = sorted(schema.categories, key=lambda name: -len(schema.categories[name]))
            raise InputError(
                f"Its text columns would become {one_hot:,} columns of {rows:,} rows; the limits "
                f"are {limits.ONE_HOT_COLUMNS:,} columns and {limits.CELLS:,} cells. Use fewer "
                f"rows, or --drop the widest: {listing(widest, 3)}."
            )
        X, starts = np.zeros((rows, schema.width)), self._starts(schema)
        X[:, [starts[column] for column in self.numeric]] = numbers
        names = dict(zip(self.roles.features, schema.features, strict=True))
        for column, words in zip(self.texts, piece.words.T, strict=True):
            if column not in names:  # it turned out to be empty
                continue
            meant = self.meanings[column][words] if column in self.meanings else words
            if categories := schema.categories.get(names[column]):
                block, present = X[:, starts[column] :][:, : len(categories)], meant >= 0
                block[np.flatnonzero(present), meant[present]] = 1
                block[meant == _ABSENT] = np.nan
            else:
                X[:, starts[column]] = np.where(
                    words == _NUMBER, spare[:, self.open.index(column)], meant
                )
                if self.options.exact:
                    self.typed[column] = np.array(list(self.words[column].places))[words].tolist()
        return X

    def _starts(self, schema: Schema) -> dict[int, int]:
        return dict(zip(self.roles.features, schema.starts(), strict=True))

    def fractions(self, X: Array) -> list[list[Fraction]]:
        @cache
        def fraction(cell: str | float) -> Fraction:
            if isinstance(cell, float):
                return Fraction(cell)
            return exact_value(plain_number(cell, self.table.decimal_mark) or cell)

        assert self.schema
        starts = self._starts(self.schema)
        typed = {starts[column]: cells for column, cells in self.typed.items()}
        columns = [map(fraction, typed.get(k) or X[:, k].tolist()) for k in range(X.shape[1])]
        return list(map(list, zip(*columns, strict=True)))


class _Categories:
    """Finds words among a column's categories, and remembers the first that are not there."""

    def __init__(self, categories: Sequence[str], mark: str) -> None:
        self._find: Callable[[str], int | None] = finder(categories, mark)
        self.unseen: dict[str, None] = {}

    def find(self, words: Sequence[str]) -> Array:
        found = {w: _ABSENT if w in MISSING else self._find(w) for w in map(clean, words)}
        if len(self.unseen) < limits.CATEGORIES:
            self.unseen |= {word: None for word, place in found.items() if place is None}
        places = (found[clean(word)] for word in words)
        return np.array([_UNSEEN if place is None else place for place in places], np.int32)


def _cells(column: Coded) -> Array:
    return np.array(list(map(clean, column.words)), object)[column.codes]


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
