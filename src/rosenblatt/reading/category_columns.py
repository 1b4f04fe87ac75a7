"""A table's columns of categories: a code for each cell, and at the end what the codes mean."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.categories import Categories
from rosenblatt.reading.cells import MISSING, identity, is_gap
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.gathering import Array, Vocabulary
from rosenblatt.reading.guessing.kinds import holds_dates, holds_text
from rosenblatt.reading.guessing.roles import COPY, EMPTY, IDENTIFIER, Roles
from rosenblatt.reading.labels import spellings
from rosenblatt.reading.problems import Checks, bad_lines, problem
from rosenblatt.reading.sample import TINY, Profile
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import listing, quoted, sentences

if TYPE_CHECKING:
    from rosenblatt.reading.terms.lexicon import Lexicon, Room

NUMBER = -3  # In place of a word's code: the cell was read as a number.
MAX_VOCABULARY = 100 * limits.CATEGORIES
UNIQUE_SHARE = 0.99  # With this share of distinct values, a column is an identifier.
ROWS_TO_TELL_IDENTIFIER = 1_000_000


class CategoryColumns:
    """Without a model, words are numbered as they come, and `finish` works out their meanings.

    A long table's words go into lexicons, which are compiled. A short one's go into vocabularies,
    which need no compiler and remember each word's line.
    """

    def __init__(
        self, table: Table, roles: Roles, options: Options, locate: Callable[[int], tuple[str, int]]
    ) -> None:
        self.table, self.roles, self.options, self.locate = table, roles, options, locate
        self.kept = set(table.find_all([*options.keep, *options.features]))
        self.known: dict[int, Categories] = {}
        self.vocabularies: dict[int, Vocabulary] = {}
        self.lexicons: dict[int, Lexicon] = {}
        self.meanings: dict[int, Array | None] = {}  # None if the codes stay as they are
        # A column with no words in the sample is undecided: it may hold numbers or words. If it has
        # too many values to be categories, its later rows are read into a spare number column.
        self.undecided: dict[int, int] = {}
        self.became_numeric: set[int] = set()
        self._identifiers: set[int] = set()
        if like := options.like:
            for column, name in zip(roles.categorical, like.categorical, strict=True):
                if name in like.pooled:
                    self.lexicons[column] = like.pooled[name]
                else:
                    self.known[column] = Categories(like.categories[name], table.decimal_mark)
            return
        given = table.find_all(options.categorical)
        for column in roles.categorical:
            words, is_given = table.profile(column).words, column in given
            if not (words or is_given or column in table.nominal or column in table.strings):
                self.undecided[column] = len(self.undecided)
            is_few = column in table.nominal and len(words) < limits.CATEGORIES // 2
            is_special = (
                column in self.undecided or column in roles.copies or (is_few and not is_given)
            )
            if table.is_short or options.exact or is_special:
                self.vocabularies[column] = Vocabulary()
            else:
                self.lexicons[column] = _new_lexicon()

    @cached_property
    def room(self) -> "Room":
        from rosenblatt.reading.terms.lexicon import Room

        return Room()

    def hashed(self, column: int, cells: Any) -> Any:
        """What `codes` takes for these cells. Many threads may call this at once."""
        if column not in self.lexicons or column in self._identifiers:
            return cells
        from rosenblatt.reading.terms.strings import Strings

        strings = Strings.of_column(cells).as_categories()
        hashes = strings.hashes()
        return self.lexicons[column].find(hashes) if self.options.like else (strings, hashes)

    def codes(self, column: int, cells: Any, marks: Array) -> Any:
        if column in self.known:
            return self.known[column].codes(cells.words)[cells.codes]
        if column in self.vocabularies:
            return self.vocabularies[column].add(cells, marks)
        if self.options.like or column in self._identifiers:
            return cells if self.options.like else 0
        codes = (lexicon := self.lexicons[column]).add(cells[0], cells[1], self.room)
        if lexicon.n_added > ROWS_TO_TELL_IDENTIFIER and column not in self.kept:
            n_rows = lexicon.n_added - lexicon.counts[0]
            if len(lexicon) > max(UNIQUE_SHARE * n_rows, ROWS_TO_TELL_IDENTIFIER):
                self._identifiers.add(column)  # It must not take the room of other columns.
                self.lexicons[column] = _new_lexicon()
                self.room.n_words += len(lexicon)
                self.room.n_bytes += lexicon.n_bytes
        return codes

    def check_sizes(self) -> None:
        with Checks() as checks:
            for column, words in self.vocabularies.items():
                is_small = len(words.places) <= limits.CATEGORIES + len(MISSING)
                if is_small or column in self.became_numeric:
                    continue
                with checks.each():
                    self._check_size(column, words)

    def _check_size(self, column: int, words: Vocabulary) -> None:
        table, n_words = self.table, len(words.places)
        if column in self.undecided and not Profile(words.counts(), table.decimal_mark).is_text:
            # Exact reading needs the text of every cell, and has its own limit.
            if not self.options.exact:
                self.values(column, words)
                self.became_numeric.add(column)
        elif self.options.exact:
            raise self._too_many_for_exact(column, n_words)
        elif n_words > MAX_VOCABULARY and not table.is_short:
            self._refuse_other_kinds(column, Profile(words.counts(), table.decimal_mark))
            raise problem(
                tr(
                    "The first rows do not show that {column} has over {limit:,} different words. "
                    "Name it with --categorical or --text.",
                    column=table.title(column),
                    limit=MAX_VOCABULARY,
                ),
                categorical=[table.reference(column)],
            )

    def finish(self, label: Vocabulary | None) -> tuple[dict[str, list[str]], dict[str, "Lexicon"]]:
        """Settle each column, now that all its words are known: the plain ones, and the pooled."""
        categories, pooled = {}, {}
        with Checks() as checks:
            for column in self.roles.categorical:
                with checks.each():
                    found, name = self._judge(column, label), self.table.names[column]
                    if isinstance(found, str):
                        self.roles.features.remove(column)
                        self.roles.left_out[column] = found
                    elif isinstance(found, list):
                        categories[name] = found
                    elif found is not None:
                        pooled[name] = found
        return categories, pooled

    def holds_numbers(self, column: int) -> bool:
        meanings = self.meanings.get(column)
        return meanings is not None and meanings.dtype.kind == "f"

    def decode(self, codes: Array) -> Array:
        """After `finish`: the schema's codes, for the columns that have categories."""
        columns = self.roles.categorical
        used = [
            k for k, c in enumerate(columns) if c in self.meanings and not self.holds_numbers(c)
        ]
        lookups = [self.meanings[columns[place]] for place in used]
        if self.lexicons and used:  # Then Numba is loaded, and the table may be long.
            from rosenblatt.reading.terms.matrix import Recoding

            return Recoding.of(lookups).applied(codes, used)
        decoded = codes[:, used]
        for own, lookup in zip(decoded.T, lookups, strict=True):
            own[:] = own if lookup is None else lookup[own]
        return decoded

    def notes(self) -> list[str]:
        return [
            tr(
                "In {column} the model has never seen {words}, which counts as none of its "
                "categories.",
                column=self.table.title(column),
                words=listing(list(known.unseen), 3),
            )
            for column, known in self.known.items()
            if known.unseen
        ]

    def _judge(self, column: int, label: Vocabulary | None) -> "list[str] | Lexicon | str | None":
        """The column's categories, or the reason to leave it out, or None if it holds numbers."""
        table, is_declared = self.table, column in self.table.nominal
        if column in self._identifiers:
            return IDENTIFIER
        lexicon, vocabulary = self.lexicons.get(column), self.vocabularies.get(column)
        if lexicon and len(lexicon) > limits.CATEGORIES + 1:
            return self._pooled(column, len(lexicon) - 1, lexicon.n_added - lexicon.counts[0], [])
        if vocabulary:
            every = vocabulary.counts()
        else:
            assert lexicon
            every = dict(zip(lexicon, lexicon.counts.tolist(), strict=False))
        gaps = ("", "?") if is_declared else MISSING
        counts = {word: rows for word, rows in every.items() if word not in gaps}
        if not counts or (not is_declared and all(map(is_gap, counts))):
            return EMPTY
        if column in self.roles.copies and label and vocabulary and vocabulary.pairs_with(label):
            return COPY
        values = Profile(counts, table.decimal_mark)
        if vocabulary and column in self.undecided and not values.is_text:
            self.meanings[column] = self.values(column, vocabulary)
            return None
        if column in self.undecided and not self.options.exact:
            self._refuse_other_kinds(column, values)
        most_words = values.rows * (0.5 if values.rows > 4 * TINY else 0.9)
        are_mostly_rare = len(counts) > most_words > TINY
        is_accepted = is_declared or column in self.kept
        if len(counts) > limits.CATEGORIES or (are_mostly_rare and not is_accepted):
            return self._pooled(column, len(counts), values.rows, list(every))
        groups = spellings(counts, table.decimal_mark)
        # Case may be all that tells them apart, as in AA, Aa and aa.
        if is_declared or column in table.strings or len(groups) == 1:
            groups = spellings(counts, table.decimal_mark, as_spelled=True)
        merged = (group for group in groups if group[1:] and isinstance(identity(group[0]), str))
        if group := next(merged, None):
            table.notes.append(
                tr(
                    "Read {word} as {category} in {column}.",
                    word=quoted(group[1]),
                    category=quoted(group[0]),
                    column=table.title(column),
                )
            )
        categories = [group[0] for group in groups]
        self.meanings[column] = Categories(categories, table.decimal_mark).codes(list(every))
        return categories

    def _refuse_other_kinds(self, column: int, values: Profile) -> None:
        """The column was empty in the sample, so its cells were read as categories."""
        title, names = self.table.title(column), [self.table.reference(column)]
        if holds_dates(values):
            message = tr(
                "Only the later rows show that {column} holds dates. Name it with --dates.",
                column=title,
            )
            raise problem(message, dates=names)
        if holds_text(values, is_alone=False):
            message = tr(
                "Only the later rows show that {column} holds text. Name it with --text.",
                column=title,
            )
            raise problem(message, text=names)

    def _pooled(self, column: int, n_words: int, n_rows: int, words: list[str]) -> "Lexicon | str":
        """`words` are those of the column's vocabulary, if it has one."""
        if self.options.exact:
            raise self._too_many_for_exact(column, n_words)
        share = 0.5 if column in self.roles.suspects else UNIQUE_SHARE
        if n_words > share * n_rows and column not in self.kept:
            return IDENTIFIER
        if column in self.lexicons:
            self.meanings[column] = None
            return self.lexicons[column]
        from rosenblatt.reading.terms.strings import Strings

        lexicon, strings = _new_lexicon(), Strings.of(words).as_categories()
        self.meanings[column] = lexicon.add(strings, strings.hashes(), self.room)
        return lexicon

    def values(self, column: int, words: Vocabulary) -> Array:
        """The number that each word stands for."""
        values = []
        for word, mark in zip(words.places, words.lines, strict=True):
            file, line = self.locate(mark)
            try:
                values.append(self.table.number(word, line, column))
            except InputError as error:
                raise bad_lines(f"{file}{error}", [mark]) from None
        return np.array(values)

    def _too_many_for_exact(self, column: int, n_words: int) -> InputError:
        message = tr(
            "The words in {column} look like free text: at least {n:,} differ.",
            column=self.table.title(column),
            n=n_words,
        )
        if n_words > limits.CATEGORIES:
            limit = tr("The limit for exact arithmetic is {n:,} categories.", n=limits.CATEGORIES)
            message = sentences(message, limit)
        return self.table.unusable(column, message, may_keep=n_words <= limits.CATEGORIES)


def _new_lexicon() -> "Lexicon":
    """Its first word is empty, and stands for every missing value."""
    from rosenblatt.reading.terms.lexicon import Lexicon  # It loads Numba, which is slow.

    return Lexicon(b"", [0])
