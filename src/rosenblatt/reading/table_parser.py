"""From a table's batches to records: numbers as they are, and a code for each word."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.exact import as_typed
from rosenblatt.reading import limits
from rosenblatt.reading.categories import Categories
from rosenblatt.reading.cells import MISSING, identity, is_gap, plain_number
from rosenblatt.reading.dataset import Options, check_exact_size
from rosenblatt.reading.doubts import refuse_totals
from rosenblatt.reading.gathering import Array, Vocabulary
from rosenblatt.reading.guessing.matching import match_roles
from rosenblatt.reading.guessing.roles import Roles, find_roles
from rosenblatt.reading.labels import LabelColumn, Labels, spellings
from rosenblatt.reading.parser import Contents, Parser, Tally
from rosenblatt.reading.problems import Checks, bad_lines
from rosenblatt.reading.records import ABSENT, Records, file_rows
from rosenblatt.reading.sample import TINY, Profile, Sample
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Batch, Request, Table
from rosenblatt.reading.wording import count, listing, quoted

_NUMBER = -3  # In place of a word's code: the cell was read as a number.


class TableParser(Parser):
    """The first table says what each column is for, and the others must have the same columns."""

    table: Table

    def __init__(self, table: Table, options: Options, names: Sequence[str]) -> None:
        super().__init__(options, names)
        like = options.like
        self._prepare(table)
        roles = match_roles(table, like, options) if like else find_roles(table, options)
        self.table, self.roles, self.schema = table, roles, like
        self.numeric = [column for column in roles.features if column not in roles.texts]
        self.texts = [column for column in roles.features if column in roles.texts]
        self.typed: dict[int, list[str]] = {column: [] for column in self.numeric}
        self.kept = set(table.find_all([*options.keep, *options.features]))
        self.weight = table.require_all(
            [options.weight] if options.weight is not None and options.for_training else [],
            "--weight",
        )
        self.carried = table.require_all(options.carry, "--id")
        self.carried_names = [table.names[column] for column in self.carried]
        if (label := roles.label) is not None and options.labelled:
            self.label = LabelColumn(
                table.title(label), lambda mark: self._place(mark, label), table.decimal_mark
            )
            self.label.is_declared = label in table.nominal
            if options.label is None and table.label is None:
                self.label.guess = table.reference(label)
        # Without a model, words are numbered as they come, and `meanings` is worked out at the end.
        self.words = {} if like else {column: Vocabulary() for column in self.texts}
        self.meanings: dict[int, Array] = {}
        # A column with no words in the sample is undecided: it may hold numbers or words. If it has
        # too many values to be categories, its later rows are read into a spare number column.
        declared = table.nominal | table.strings
        undecided = (c for c in self.words if not table.profile(c).words and c not in declared)
        self.undecided = {column: place for place, column in enumerate(undecided)}
        self.became_numeric: set[int] = set()
        pairs = zip(roles.features, like.features, strict=True) if like else ()
        self.known = {
            column: Categories(like.categories[name], table.decimal_mark)
            for column, name in pairs
            if like and name in like.categories
        }

    def _prepare(self, table: Table) -> None:
        table.skipped = frozenset(self.options.skip_lines)
        if table.skipped:
            wanted = [row for row in table.sample.rows if row.line not in table.skipped]
            table.sample = Sample(wanted) if wanted else table.sample
        if table.last_row:
            refuse_totals(table, table.last_row)

    def parse(self, content: Any, file: int) -> Iterator[Records]:
        if not isinstance(content, Table):
            raise InputError(f"It is LIBSVM, but {self.names[0]} is a table. Give one kind.")
        label = self.roles.label if self.label or self.options.classes else None
        wanted = list(dict.fromkeys(self.texts + ([] if label is None else [label]) + self.carried))
        own, known_last = self._columns(content), content.last_row
        numbers, texts = (
            [own[column] for column in some] for some in (self.numeric + self.weight, wanted)
        )
        for batch in content.batches(content, Request(numbers, texts, self.options.exact)):
            labels = None if label is None else batch.texts[wanted.index(label)]
            if (rows := self.wanted_rows(labels, batch.lines)) is not None:
                batch = batch.take(rows)
            if not (n_rows := len(batch.numbers)):
                continue
            batch = self._with_weights(batch, content, own) if self.weight else batch
            self.n_rows, lines = self.n_rows + n_rows, self.marks(batch.lines, file)
            coded = dict(zip(wanted, batch.texts, strict=True))
            words, codes = np.empty((n_rows, len(self.texts)), np.int32), np.zeros(n_rows, np.int32)
            spare = np.zeros((n_rows, len(self.undecided)))
            for place, column in enumerate(self.texts):
                cells = coded[column]
                if column in self.became_numeric:
                    values = content.floats(cells.cells().tolist(), batch.lines, own[column])
                    spare[:, self.undecided[column]], words[:, place] = values, _NUMBER
                elif column in self.known:
                    words[:, place] = self.known[column].codes(cells.words)[cells.codes]
                else:
                    words[:, place] = self.words[column].add(cells, lines)
            if self.label and label is not None:
                codes = self.label.add(coded[label], lines)
            if self.options.exact:
                check_exact_size(self.n_rows, len(self.roles.features))
                for column, typed in zip(self.numeric, batch.typed, strict=True):
                    self.typed[column] += typed
            self._check_sizes()
            X = np.hstack([batch.numbers, spare]) if self.undecided else batch.numbers
            yield Records(X, words, codes, [coded[c].cells() for c in self.carried], batch.weights)
        if content.last_row and not known_last:
            refuse_totals(content, content.last_row)
        if content is not self.table:
            self.table.notes += [note for note in content.notes if note not in self.table.notes]

    def _with_weights(self, batch: Batch, table: Table, own: Sequence[int]) -> Batch:
        """The batch with its last number column as the weights."""
        weights = batch.numbers[:, -1].copy()
        if len(bad := batch.lines[~(weights >= 0)].tolist()):
            place = table.place(bad[0], own[self.weight[0]])
            raise bad_lines(f"{place}: the weight is missing or negative. Correct it.", bad)
        weights *= 1 if batch.weights is None else batch.weights
        return batch._replace(numbers=batch.numbers[:, :-1], weights=weights)

    def _columns(self, table: Table) -> Sequence[int]:
        """Where each column of the first table stands in this one."""
        first = self.table
        if table is not first:
            self._prepare(table)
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
        numbers = np.empty((0, len(self.numeric) + len(self.undecided)))
        return Records(numbers, words, np.empty(0, np.int32), [carried] * len(self.carried))

    def n_bytes(self) -> int:
        return self.n_rows * (8 * (len(self.numeric) + 1) + 24 * len(self.texts))

    def vocabularies(self) -> list[Vocabulary]:
        return [*self.words.values(), *super().vocabularies()]

    def absorb(self, tally: Tally) -> None:
        words = tally.vocabularies.copy()
        for place, column in enumerate(self.words):
            if column in self.became_numeric:
                self._values(column, words[place])  # This only checks them.
                words[place] = Vocabulary()
        super().absorb(tally._replace(vocabularies=words))
        self._check_sizes()

    def _check_sizes(self) -> None:
        if self.label:
            self.label.check_size()
        with Checks() as checks:
            for column, words in self.words.items():
                is_small = len(words.places) <= limits.CATEGORIES + len(MISSING)
                if is_small or column in self.became_numeric:
                    continue
                with checks.each():
                    values = Profile(words.counts(), self.table.decimal_mark)
                    if column not in self.undecided or values.is_text:
                        raise self._free_text(column, len(words.places))
                    # Exact reading needs the text of every cell, and has its own limit.
                    if not self.options.exact:
                        self._values(column, words)
                        self.became_numeric.add(column)

    def finish(self) -> Contents:
        table, categories = self.table, {}
        with Checks() as checks:
            with checks.each():
                labels = self.read_labels()
            for column in list(self.words) if self.schema is None else ():
                with checks.each():
                    if found := self._judge(column):
                        categories[table.names[column]] = found
        self.schema = self.schema or self._schema(labels, categories)
        for column, known in self.known.items():
            if known.unseen:
                table.notes.append(
                    f"In {table.title(column)} the model has never seen "
                    f"{listing(list(known.unseen), 3)}, which counts as none of its categories."
                )
        headline = _headline(table, self.roles, self.schema, self.n_rows)
        summary = [headline, *labels.notes, *table.notes, *table.warnings]
        return Contents(self.schema, labels, summary, self.n_rows, self.unwanted)

    def _schema(self, labels: Labels, categories: dict[str, list[str]]) -> Schema:
        table, features, label = self.table, self.roles.features, self.roles.label
        if not features:
            raise InputError("Every feature column is empty. Fill in the values.")
        assert label is not None
        roles = dict.fromkeys(range(table.width), "-") | dict.fromkeys(features, "x") | {label: "y"}
        return Schema(
            [table.names[column] for column in features],
            labels.classes,
            labels.values,
            label=table.names[label] if table.header else None,
            named=table.header is not None,
            categories=categories,
            roles="".join(roles.values()) if table.label is None or "-" in roles.values() else "",
            against_rest=labels.against_rest,
            order=[] if features == sorted(features) else np.argsort(np.argsort(features)).tolist(),
        )

    def _judge(self, column: int) -> list[str] | None:
        """Settle a text column, now that all its words are known. Gives its categories, if any."""
        table, words, is_declared = self.table, self.words[column], column in self.table.nominal
        gaps = ("", "?") if is_declared else MISSING
        counts = {word: rows for word, rows in words.counts().items() if word not in gaps}
        is_empty = not counts or (not is_declared and all(map(is_gap, counts)))
        is_copy = column in self.roles.copies and self.label and words.pairs_with(self.label)
        if is_empty or is_copy:
            self.roles.features.remove(column)
            self.roles.left_out[column] = "empty" if is_empty else "a copy of the label"
            return None
        values = Profile(counts, table.decimal_mark)
        if column in self.undecided and not values.is_text:
            self.meanings[column] = self._values(column, words)
            return None
        most_words = values.rows * (0.5 if values.rows > 4 * TINY else 0.9)
        is_free = len(counts) > most_words > TINY
        is_accepted = is_declared or column in self.kept
        if len(counts) > limits.CATEGORIES or (is_free and not is_accepted):
            raise self._free_text(column, len(counts))
        groups = spellings(counts, table.decimal_mark)
        # Case may be all that tells them apart, as in AA, Aa and aa.
        if is_declared or column in table.strings or len(groups) == 1:
            groups = spellings(counts, table.decimal_mark, as_spelled=True)
        merged = (group for group in groups if group[1:] and isinstance(identity(group[0]), str))
        if group := next(merged, None):
            table.notes.append(
                f"Read {quoted(group[1])} as {quoted(group[0])} in {table.title(column)}."
            )
        categories = [group[0] for group in groups]
        self.meanings[column] = Categories(categories, table.decimal_mark).codes(list(words.places))
        return categories

    def _values(self, column: int, words: Vocabulary) -> Array:
        """The number that each word stands for."""
        values = []
        for word, mark in zip(words.places, words.lines, strict=True):
            file, line = self.locate(mark)
            try:
                values.append(self.table.number(word, line, column))
            except InputError as error:
                raise bad_lines(f"{file}{error}", [mark]) from None
        return np.array(values)

    def _free_text(self, column: int, n_words: int) -> InputError:
        is_over = n_words > limits.CATEGORIES
        title = self.table.title(column)
        message = f"The words in {title} look like free text: at least {n_words:,} differ."
        if is_over:
            message += f" The limit is {limits.CATEGORIES:,} categories."
        return self.table.unusable(column, message, may_keep=not is_over)

    def decode(self, records: Records) -> Records:
        numbers, spare = np.hsplit(records.numbers, [len(self.numeric)])
        if self.known or not self.texts:
            return records._replace(numbers=np.ascontiguousarray(numbers))
        codes, values = [], dict(zip(self.numeric, numbers.T, strict=True))
        for column, words in zip(self.texts, records.words.T, strict=True):
            if column not in self.meanings:  # It was left out.
                continue
            meant = self.meanings[column][words]
            if meant.dtype.kind == "i":
                codes.append(meant)
                continue
            values[column] = np.where(words == _NUMBER, spare[:, self.undecided[column]], meant)
            if self.options.exact:
                self.typed[column] = np.array(list(self.words[column].places))[words].tolist()
        if len(values) > len(self.numeric):
            numbers = np.column_stack([values[c] for c in self.roles.features if c in values])
        words = np.column_stack(codes) if codes else records.words[:, :0]
        return records._replace(numbers=np.ascontiguousarray(numbers), words=words)

    def require_complete(self, records: Records) -> None:
        """Refuse decoded records that have a missing value."""
        assert self.schema
        has_words = [name in self.schema.categories for name in self.schema.features]
        number_gaps, word_gaps = iter(np.isnan(records.numbers).T), iter(records.words.T == ABSENT)
        with Checks() as checks:
            for column, is_text in zip(self.roles.features, has_words, strict=True):
                with checks.each():
                    if (gaps := next(word_gaps if is_text else number_gaps)).any():
                        row = file_rows(self.unwanted, [int(gaps.argmax())])[0]
                        raise self.table.unusable(
                            column,
                            f"Data row {row + 1} has a missing value in "
                            f"column {self.table.names[column]}. Fill it in, or remove the row.",
                            may_keep=False,
                        )

    def fractions(self, X: Array) -> list[list[Fraction]]:
        @cache
        def fraction(cell: str | float) -> Fraction:
            if isinstance(cell, float) or is_gap(cell):
                return Fraction(cell if isinstance(cell, float) and not np.isnan(cell) else 0)
            return as_typed(plain_number(cell, self.table.decimal_mark) or cell)

        assert self.schema
        starts = dict(zip(self.roles.features, self.schema.starts(), strict=True))
        typed = {starts[column]: cells for column, cells in self.typed.items()}
        columns = [map(fraction, typed.get(k) or X[:, k].tolist()) for k in range(X.shape[1])]
        return list(map(list, zip(*columns, strict=True)))


def _headline(table: Table, roles: Roles, schema: Schema, n_rows: int) -> str:
    parts = [count(n_rows, "row"), count(len(schema.features), "feature")]
    if schema.categories:
        parts[1] += f" ({len(schema.categories)} of text, one-hot)"
    parts.append("no label" if roles.label is None else f"label in {table.title(roles.label)}")
    reasons: dict[str, list[str]] = {}
    for column, reason in sorted(roles.left_out.items()):
        reasons.setdefault(reason, []).append(table.given_name(column) or table.title(column))
    left_out = "; ".join(f"{listing(names)} ({reason})" for reason, names in reasons.items())
    undo = "; --keep undoes that" if reasons.keys() & {"identifier", "a copy of the label"} else ""
    return f"{', '.join(parts)}." + (f" Left out: {left_out}{undo}." if left_out else "")
