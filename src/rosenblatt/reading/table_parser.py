"""From a table's batches to records: numbers as they are, and a code for each word."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.exact import as_typed
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.category_columns import NUMBER, CategoryColumns
from rosenblatt.reading.cells import is_gap, plain_number
from rosenblatt.reading.dataset import Options, check_exact_size
from rosenblatt.reading.date_column import DateColumn, settle_orders
from rosenblatt.reading.dates import Dates
from rosenblatt.reading.doubts import refuse_totals
from rosenblatt.reading.gathering import Array, Coded, Vocabulary, in_order
from rosenblatt.reading.guessing.matching import match_roles
from rosenblatt.reading.guessing.roles import COPY, IDENTIFIER, Roles, find_roles, no_feature_left
from rosenblatt.reading.labels import LabelColumn, Labels
from rosenblatt.reading.parser import Contents, Parser, Tally
from rosenblatt.reading.problems import Checks, bad_lines
from rosenblatt.reading.records import ABSENT, Records, file_rows
from rosenblatt.reading.sample import Sample
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Batch, Request, Table
from rosenblatt.reading.wording import bracketed, listing, rows_and_features, sentences

TERMS = -1  # It stands for the text columns, among the lexicons of columns.


class TableParser(Parser):
    """The first table says what each column is for, and the others must have the same columns."""

    table: Table

    def __init__(self, table: Table, options: Options, names: Sequence[str]) -> None:
        super().__init__(options, names)
        like = options.like
        self._prepare(table)
        roles = match_roles(table, like, options) if like else find_roles(table, options)
        self.table, self.roles, self.schema, self._n_terms = table, roles, like, 0
        others = {*roles.categorical, *roles.texts, *roles.dates}
        self.numeric = [column for column in roles.features if column not in others]
        self.typed: dict[int, list[str]] = {column: [] for column in self.numeric}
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
        self.words = CategoryColumns(table, roles, options, self.locate)
        self.lexicons = self.words.lexicons
        if roles.texts:
            from rosenblatt.reading.terms.lexicon import Lexicon  # It loads Numba, which is slow.

            self.lexicons[TERMS] = like.terms if like and like.terms is not None else Lexicon()
        self.needs_decoding = bool(others)
        self.has_many_words = bool(roles.texts) or any(
            table.profile(column).distinct > limits.CATEGORIES // 2 for column in roles.categorical
        )
        self.dates = {
            column: DateColumn(partial(self._place, column=column), options.day_first)
            for column in roles.dates
        }
        if like:  # Each batch is decoded at once, so the model or the sample settles the order.
            for (column, dates), known in zip(self.dates.items(), like.dates.values(), strict=True):
                dates.day_first = dates.day_first if dates.is_given else known.day_first
                dates.read(Coded.of(table.sample.cells(column)), np.array(table.sample.lines))
            settle_orders(list(self.dates.values()))

    def _prepare(self, table: Table) -> None:
        table.skipped = frozenset(self.options.skip_lines)
        if table.skipped:
            wanted = [row for row in table.sample.rows if row.line not in table.skipped]
            table.sample = Sample(wanted) if wanted else table.sample
        if table.last_row:
            refuse_totals(table, table.last_row)

    def parse(self, content: Any, file: int) -> Iterator[Records]:
        if not isinstance(content, Table):
            raise InputError(
                tr("It is LIBSVM, but {first} is a table. Give one kind.", first=self.names[0])
            )
        roles, known_last = self.roles, content.last_row
        own = self._columns(content)
        # The steps that change nothing run on threads, if there is enough work for them.
        each: Any = in_order if self.lexicons and not content.is_short else map
        hashed = each(self._hashed, self._wanted(content, own))
        batches = (self._records(batch, content, own, file) for batch in hashed)
        for records in each(self._with_bags, batches) if roles.texts else batches:
            self._n_terms += len(records.bags.items) if records.bags else 0
            yield records
        if content.last_row and not known_last:
            refuse_totals(content, content.last_row)
        if content is not self.table:
            self.table.notes += [note for note in content.notes if note not in self.table.notes]

    def _wanted(self, table: Table, own: Sequence[int]) -> Iterator[tuple[Batch, dict[int, Any]]]:
        """The batches without unwanted rows, each with its text by the first table's columns."""
        roles, options = self.roles, self.options
        label = roles.label if self.label or options.classes else None
        coded = [*([] if label is None else [label]), *self.carried]
        wanted = list(dict.fromkeys([*roles.categorical, *roles.texts, *roles.dates, *coded]))
        many = {*roles.texts, *self.lexicons, *(() if table.is_short else roles.dates)} - {TERMS}
        request = Request(
            [own[column] for column in self.numeric + self.weight],
            [own[column] for column in wanted],
            options.exact,
            frozenset(own[c] for c in many if c not in coded),
            frozenset(own[c] for c in roles.dates if c not in coded),
            has_free_start=any(own[c] == 0 for c in roles.texts) and not options.comments,
        )
        for batch in table.batches(table, request):
            labels = None if label is None else batch.texts[wanted.index(label)]
            if (rows := self.wanted_rows(labels, batch.lines)) is not None:
                batch = batch.take(rows)
            if n_rows := len(batch.numbers):
                self.n_rows += n_rows
                batch = self._with_weights(batch, table, own) if self.weight else batch
                yield batch, dict(zip(wanted, batch.texts, strict=True))

    def _hashed(self, found: tuple[Batch, dict[int, Any]]) -> tuple[Batch, dict[int, Any], Any]:
        """Also give what `CategoryColumns.codes` takes, and under TERMS the tokenised text."""
        batch, cells = found
        hashed = {c: self.words.hashed(c, cells[c]) for c in self.roles.categorical}
        if self.roles.texts:
            from rosenblatt.reading.terms.tokeniser import tokenise

            hashed[TERMS] = tokenise([cells[column] for column in self.roles.texts])
        return batch, cells, hashed

    def _records(
        self, found: tuple[Batch, dict[int, Any], Any], table: Table, own: Sequence[int], file: int
    ) -> Records:
        """The numbers are followed by the dates and the spare columns. `_with_bags` ends it."""
        (batch, cells, hashed), words = found, self.words
        n_rows, marks = len(batch.numbers), self.marks(batch.lines, file)
        codes = np.empty((len(self.roles.categorical), n_rows), np.int32)
        spare = np.zeros((n_rows, len(words.undecided)))
        for place, column in enumerate(self.roles.categorical):
            if column in words.became_numeric:
                values = table.floats(cells[column].cells().tolist(), batch.lines, own[column])
                spare[:, words.undecided[column]], codes[place] = values, NUMBER
            else:
                codes[place] = words.codes(column, hashed[column], marks)
        times = [dates.read(cells[column], marks) for column, dates in self.dates.items()]
        for dates in self.dates.values() if self.options.like else ():
            dates.require_order()
        terms: Any = hashed.get(TERMS)
        if terms and not self.options.like:
            add = self.lexicons[TERMS].add
            terms = [(add(part.terms, part.hashes, words.room), part.ends) for part in terms]
        labels = np.zeros(n_rows, np.int32)
        if self.label and self.roles.label is not None:
            labels = self.label.add(cells[self.roles.label], marks)
        if self.options.exact:
            check_exact_size(self.n_rows, len(self.roles.features))
            for column, typed in zip(self.numeric, batch.typed, strict=True):
                self.typed[column] += typed
        self._check_sizes()
        X = (
            np.column_stack([batch.numbers, *times, spare])
            if times or spare.size
            else batch.numbers
        )
        carried = [cells[column].cells() for column in self.carried]
        return Records(X, codes.T, labels, carried, batch.weights, terms)

    def _with_bags(self, records: Records) -> Records:
        from rosenblatt.reading.terms.bags import Bags

        parts: Any = records.bags
        if self.options.like:
            parts = [(self.lexicons[TERMS].find(part.hashes), part.ends) for part in parts]
        return records._replace(bags=Bags.of(parts))

    def _with_weights(self, batch: Batch, table: Table, own: Sequence[int]) -> Batch:
        """The batch with its last number column as the weights."""
        weights = batch.numbers[:, -1].copy()
        if len(bad := batch.lines[~(weights >= 0)].tolist()):
            place = table.place(bad[0], own[self.weight[0]])
            message = tr("{place}: the weight is missing or negative. Correct it.", place=place)
            raise bad_lines(message, bad)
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
                tr(
                    "Its columns ({own}) are not those of {first} ({others}). Give every file the "
                    "same columns.",
                    own=listing(table.names),
                    first=self.names[0],
                    others=listing(first.names),
                )
            )
        return [places[name] for name in first.names] if by_name else range(first.width)

    def _place(self, mark: int, column: int) -> str:
        file, line = self.locate(mark)
        return file + self.table.place(line, column)

    def blank(self) -> Records:
        words, carried = np.empty((0, len(self.roles.categorical)), np.int32), np.empty(0, object)
        numbers = np.empty((0, len(self.numeric) + len(self.dates) + len(self.words.undecided)))
        blank = Records(numbers, words, np.empty(0, np.int32), [carried] * len(self.carried))
        if not self.roles.texts:
            return blank
        from rosenblatt.reading.terms.bags import Bags

        return blank._replace(bags=Bags.empty(0))

    def n_bytes(self) -> int:
        n_words = len(self.roles.categorical) + 3 * len(self.dates)
        return self.n_rows * (8 * (len(self.numeric) + 1) + 24 * n_words) + 12 * self._n_terms

    def vocabularies(self) -> list[Vocabulary]:
        return [*self.words.vocabularies.values(), *super().vocabularies()]

    def tally(self) -> Tally:
        dates = [column.examples for column in self.dates.values()]
        return super().tally()._replace(lexicons=self.lexicons, dates=dates)

    def absorb(self, tally: Tally) -> None:
        words = tally.vocabularies.copy()
        for place, column in enumerate(self.words.vocabularies):
            if column in self.words.became_numeric:
                self.words.values(column, words[place])  # This only checks them.
                words[place] = Vocabulary()
        super().absorb(tally._replace(vocabularies=words))
        if tally.lexicons:
            from rosenblatt.reading.terms.lexicon import merge_lexicons

            merge_lexicons(self.lexicons, tally.lexicons)
        for dates, examples in zip(self.dates.values(), tally.dates, strict=True):
            dates.absorb(examples)
        self._check_sizes()

    def _check_sizes(self) -> None:
        if self.label:
            self.label.check_size()
        self.words.check_sizes()

    def finish(self) -> Contents:
        table, dates = self.table, list(self.dates.values())
        settle_orders(dates)
        with Checks() as checks:
            with checks.each():
                labels = self.read_labels()
            with checks.each():
                found = None if self.schema else self.words.finish(self.label)
            with checks.each():
                for column in dates:
                    column.require_order()
        if found:
            self.schema = self._schema(labels, *found)
            for lexicon in self.lexicons.values():
                lexicon.release()
        assert self.schema
        headline = _headline(table, self.roles, self.schema, self.n_rows)
        summary = [headline, *labels.notes, *table.notes, *self.words.notes(), *table.warnings]
        return Contents(self.schema, labels, summary, self.n_rows, self.unwanted)

    def _schema(
        self, labels: Labels, categories: dict[str, list[str]], pooled: dict[str, Any]
    ) -> Schema:
        table, features, label = self.table, self.roles.features, self.roles.label
        if not features:
            if IDENTIFIER in self.roles.left_out.values():
                raise no_feature_left(self.roles.left_out)
            raise InputError(tr("Every feature column is empty. Fill in the values."))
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
            pooled=pooled,
            texts=[table.names[column] for column in self.roles.texts],
            terms=self.lexicons.get(TERMS),
            dates={table.names[c]: Dates(dates.day_first) for c, dates in self.dates.items()},
        )

    def decode(self, records: Records) -> Records:
        words, codes, columns = self.words, records.words, self.roles.categorical
        numbers, times, spare = np.hsplit(
            records.numbers, [len(self.numeric), len(self.numeric) + len(self.dates)]
        )
        values = {c: self.dates[c].decode(t) for c, t in zip(self.dates, times.T, strict=True)}
        for column in filter(words.holds_numbers, words.undecided):
            own, meanings = codes[:, columns.index(column)], words.meanings[column]
            assert meanings is not None
            values[column] = np.where(
                own == NUMBER, spare[:, words.undecided[column]], meanings[own]
            )
            if self.options.exact:
                self.typed[column] = np.array(list(words.vocabularies[column].places))[own].tolist()
        if values:
            values |= zip(self.numeric, numbers.T, strict=True)
            numbers = np.column_stack([values[c] for c in self.roles.features if c in values])
        codes = codes if self.options.like or not columns else words.decode(codes)
        return records._replace(numbers=np.ascontiguousarray(numbers), words=codes)

    def require_complete(self, records: Records) -> None:
        """Refuse decoded records that have a missing value."""
        assert self.schema
        pairs = zip(self.roles.features, self.schema.features, strict=True)
        kinds = {
            c: name in self.schema.categorical for c, name in pairs if c not in self.roles.texts
        }
        number_gaps, word_gaps = iter(np.isnan(records.numbers).T), iter(records.words.T == ABSENT)
        with Checks() as checks:
            for column, is_text in kinds.items():
                with checks.each():
                    if (gaps := next(word_gaps if is_text else number_gaps)).any():
                        row = file_rows(self.unwanted, [int(gaps.argmax())])[0]
                        raise self.table.unusable(
                            column,
                            tr(
                                "Data row {row} has a missing value in column {name}. Fill it in, "
                                "or remove the row.",
                                row=row + 1,
                                name=self.table.names[column],
                            ),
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
    kinds = []
    if schema.categorical:
        kinds.append(tr("{n} of categories", n=len(schema.categorical)))
    if schema.texts:
        kinds.append(tr("text in {columns}", columns=listing(schema.texts, 3)))
    if schema.dates:
        kinds.append(tr("dates in {columns}", columns=listing([*schema.dates], 3)))
    size = rows_and_features(n_rows, len(schema.features))
    size = bracketed(size, tr("; ").join(kinds)) if kinds else size
    if roles.label is None:
        headline = tr("{size}, no label.", size=size)
    else:
        headline = tr("{size}, label in {column}.", size=size, column=table.title(roles.label))
    return sentences(headline, _left_out(table, roles))


def _left_out(table: Table, roles: Roles) -> str:
    reasons: dict[str, list[str]] = {}
    for column, reason in sorted(roles.left_out.items()):
        reasons.setdefault(reason, []).append(table.given_name(column) or table.title(column))
    columns = tr("; ").join(bracketed(listing(names), tr(why)) for why, names in reasons.items())
    if reasons.keys() & {IDENTIFIER, COPY}:
        return tr("Left out: {columns}; --keep undoes that.", columns=columns)
    return tr("Left out: {columns}.", columns=columns) if columns else ""
