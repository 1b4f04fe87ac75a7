"""Rows as they are parsed, and the encoder that turns them into X once the file is known."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.reading.dataset import Options
from rosenblatt.reading.gathering import Array, Pile, Vocabulary
from rosenblatt.reading.labels import LabelColumn, Labels, no_labels
from rosenblatt.reading.schema import Schema

_LINE_BITS = 40


class Records(NamedTuple):
    """Some rows, in a form that nothing further down the file can change."""

    numbers: Any  # a table's number columns, or CSR with the file's own indices
    words: Array  # (rows, text columns): each word's number in its column
    labels: Array  # each label's number among the label column's words
    carried: Sequence[Array] = ()

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.numbers, np.ndarray)

    def take(self, rows: Array | slice) -> "Records":
        carried = [column[rows] for column in self.carried]
        return Records(self.numbers[rows], self.words[rows], self.labels[rows], carried)

    def slices(self, most_rows: int) -> Iterator["Records"]:
        for start in range(0, self.n_rows, most_rows):
            yield self if self.n_rows <= most_rows else self.take(slice(start, start + most_rows))


def sparse_rows(values: Array, indices: Array, ends: Array, width: int) -> Any:
    """A CSR matrix of rows whose indices ascend. `ends` begins with 0."""
    from scipy.sparse import csr_matrix  # slow to import

    X = csr_matrix((values, indices, ends), (len(ends) - 1, max(width, 1)))
    X.has_canonical_format = True
    return X


class Gathered:
    """Pieces joined into one, in memory."""

    def __init__(self, blank: Records) -> None:
        self._is_sparse, self._width = blank.is_sparse, blank.numbers.shape[1]
        self._numbers = Pile(np.float64) if blank.is_sparse else Pile(np.float64, self._width)
        self._indices, self._ends = Pile(np.int32), Pile(np.int64)
        self._ends.add(np.zeros(1))
        self._words, self._labels = Pile(np.int32, blank.words.shape[1]), Pile(np.int32)
        self._carried = [[column] for column in blank.carried]

    def add(self, piece: Records) -> None:
        X = piece.numbers
        if self._is_sparse:
            self._ends.add(X.indptr[1:].astype(np.int64) + self._numbers.size)
            self._indices.add(X.indices)
            self._width = max(self._width, X.shape[1])
        self._numbers.add(X.data if self._is_sparse else X)
        self._words.add(piece.words)
        self._labels.add(piece.labels)
        for columns, column in zip(self._carried, piece.carried, strict=True):
            columns.append(column)

    def finish(self) -> Records:
        X = self._numbers.finish()
        if self._is_sparse:
            X = sparse_rows(X, self._indices.finish(), self._ends.finish(), self._width)
        carried = [np.concatenate(columns) for columns in self._carried]
        return Records(X, self._words.finish(), self._labels.finish(), carried)


class Tally(NamedTuple):
    """What an encoder has learnt of its rows, for another to take in."""

    n_rows: int
    vocabularies: list[Vocabulary]
    greatest_index: int = -1
    zero_line: int | None = None


class Settled(NamedTuple):
    """What only the last row can settle."""

    schema: Schema
    labels: Labels
    summary: list[str]
    n_rows: int


class Parser(ABC):
    """Gives the pieces of one file after another, and keeps count of what is in them."""

    label: LabelColumn | None = None
    carried_names: Sequence[str] = ()

    def __init__(self, options: Options, names: Sequence[str]) -> None:
        self.options, self.names, self.n_rows = options, names, 0

    @abstractmethod
    def pieces(self, content: Any, file: int) -> Iterator[Records]:
        """`file` is the content's place in `names`."""

    @abstractmethod
    def blank(self) -> Records:
        """A piece with no rows."""

    @abstractmethod
    def n_bytes(self) -> int:
        """About the size of X for the rows so far."""

    @abstractmethod
    def tally(self) -> Tally: ...

    @abstractmethod
    def absorb(self, tally: Tally) -> None: ...

    @abstractmethod
    def settle(self) -> Settled:
        """Call it after the last piece."""

    @abstractmethod
    def matrix(self, piece: Records) -> Any:
        """X, made out of the piece's own arrays. It needs `settle`, or a model's schema."""

    @abstractmethod
    def fractions(self, X: Any) -> list[list[Fraction]]:
        """The whole of X as it was typed."""

    def read_labels(self) -> Labels:
        if self.label:
            return self.label.read(self.options)
        assert self.options.like
        return no_labels(self.options.like)

    def marks(self, lines: Array, file: int) -> Array:
        """Line numbers that also tell the file."""
        return lines.astype(np.int64) + (file << _LINE_BITS)

    def locate(self, mark: int) -> tuple[str, int]:
        """A marked line: what a message says first of its file, and its number."""
        file, line = divmod(mark, 1 << _LINE_BITS)
        return f"in {self.names[file]}, " if len(self.names) > 1 else "", line
