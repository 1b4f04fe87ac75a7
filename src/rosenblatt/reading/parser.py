"""What the parsers of tables and of LIBSVM files share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.language import tr, trn
from rosenblatt.reading.cells import clean, finder
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.date_column import Examples
from rosenblatt.reading.gathering import Array, Coded, Vocabulary
from rosenblatt.reading.labels import LabelColumn, Labels, no_labels
from rosenblatt.reading.records import Records
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Table

_LINE_BITS = 40


class Tally(NamedTuple):
    """What a parser has learnt of its rows, for another parser to add to its own."""

    n_rows: int
    vocabularies: list[Vocabulary]
    unwanted: Array
    greatest_index: int = -1
    zero_line: int | None = None
    lexicons: Mapping[int, Any] = {}  # by column
    dates: Sequence[Examples] = ()


class Contents(NamedTuple):
    """What the files hold. It is known only after their last row."""

    schema: Schema
    labels: Labels
    summary: list[str]
    n_rows: int
    unwanted: Array


class Parser(ABC):
    """Gives the records of one file after another, and keeps count of what is in them.

    Words and labels are numbered as they first appear. After `finish`, `decode` turns those
    numbers into the schema's categories and classes.
    """

    label: LabelColumn | None = None
    table: Table | None = None  # The first one, unless the files are LIBSVM.
    carried_names: Sequence[str] = ()
    needs_decoding = False  # whether the records mean nothing until the last one is read
    has_many_words = False  # whether it has text, or may have pooled categories

    def __init__(self, options: Options, names: Sequence[str]) -> None:
        self.options, self.names, self.n_rows = options, names, 0
        self._unwanted: list[Array] = []  # The numbers of the rows of other classes.
        self._n_unwanted, self._other_labels = 0, dict[str, None]()
        self._find_class = finder(options.class_names)

    @abstractmethod
    def parse(self, content: Any, file: int) -> Iterator[Records]:
        """Yield the records of one file. `file` is its index in `names`."""

    @abstractmethod
    def blank(self) -> Records:
        """Records with no rows."""

    @abstractmethod
    def n_bytes(self) -> int:
        """Estimate the memory that the rows read so far would take in training."""

    @abstractmethod
    def finish(self) -> Contents:
        """Call it after the last records."""

    @abstractmethod
    def decode(self, records: Records) -> Records:
        """The records in the schema's terms. It needs `finish`, or a model's schema."""

    @abstractmethod
    def fractions(self, X: Any) -> list[list[Fraction]]:
        """The whole of X as it was typed."""

    def require_complete(self, records: Records) -> None:  # noqa: B027
        """Refuse decoded records that have a missing value."""

    def vocabularies(self) -> list[Vocabulary]:
        return [self.label] if self.label else []

    def tally(self) -> Tally:
        words = [vocabulary.copy() for vocabulary in self.vocabularies()]
        return Tally(self.n_rows, words, self.unwanted)

    def absorb(self, tally: Tally) -> None:
        self._unwanted.append(tally.unwanted + self.n_rows + self._n_unwanted)
        self.n_rows += tally.n_rows
        self._n_unwanted += len(tally.unwanted)
        for words, more in zip(self.vocabularies(), tally.vocabularies, strict=True):
            words.merge(more)

    def wanted_rows(self, labels: Coded | None, lines: Array) -> Array | None:
        """Return the rows that `classes` and `skip_lines` keep. None means all rows."""
        options = self.options
        if not options.skip_lines and not (options.classes and labels):
            return None
        rows = np.flatnonzero(~np.isin(lines, options.skip_lines))
        if not (options.classes and labels):
            return rows
        found = {word: self._find_class(clean(word)) is not None for word in labels.words}
        if len(self._other_labels) < 100:
            self._other_labels |= {clean(word): None for word in found if not found[word]}
        is_wanted = np.array([found[word] for word in labels.words])[labels.codes[rows]]
        self._unwanted.append(np.flatnonzero(~is_wanted) + self.n_rows + self._n_unwanted)
        self._n_unwanted += len(self._unwanted[-1])
        return rows[is_wanted]

    @property
    def unwanted(self) -> Array:
        """The places, among all data rows, of those that belong to other classes."""
        return np.concatenate([np.empty(0, int), *self._unwanted])

    def read_labels(self) -> Labels:
        if not self.label:
            assert self.options.like
            labels = no_labels(self.options.like)
        else:
            labels = self.label.read(self.options, list(self._other_labels))
        if self._n_unwanted:
            labels.notes.append(
                trn(
                    "Left out {n:,} row of other classes.",
                    "Left out {n:,} rows of other classes.",
                    n=self._n_unwanted,
                )
            )
        if n_lines := len(set(self.options.skip_lines)):
            labels.notes.append(
                trn("Skipped {n:,} line, as asked.", "Skipped {n:,} lines, as asked.", n=n_lines)
            )
        return labels

    def marks(self, lines: Array, file: int) -> Array:
        """Pack the file's index and each line number into one integer."""
        return lines.astype(np.int64) + (file << _LINE_BITS)

    def locate(self, mark: int) -> tuple[str, int]:
        """Undo `marks`. Return the file as messages name it, and the line number."""
        file, line = divmod(mark, 1 << _LINE_BITS)
        return tr("in {file}, ", file=self.names[file]) if len(self.names) > 1 else "", line
