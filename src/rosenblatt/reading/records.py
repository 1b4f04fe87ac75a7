"""Rows as they are read: numbers, a code for each word, and labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rosenblatt.reading.gathering import Array, Pile

if TYPE_CHECKING:
    from rosenblatt.reading.terms.bags import Bags

UNSEEN, ABSENT = -1, -2  # In place of a category: one that the schema lacks, and a missing value.


class Records(NamedTuple):
    numbers: Any  # (rows, number columns) with NaN where missing, or CSR for a LIBSVM file
    words: Array  # (rows, columns of categories): the code of each word in its column
    labels: Array  # the code of each label
    carried: Sequence[Array] = ()  # other columns that go along, such as identifiers
    weights: Array | None = None
    bags: "Bags | None" = None  # the terms of the text columns, if there are any

    @property
    def n_rows(self) -> int:
        return len(self.labels)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.numbers, np.ndarray)

    def missing(self) -> Array:
        """The number of missing values in each row."""
        if self.is_sparse:
            return np.zeros(self.n_rows, int)
        return np.isnan(self.numbers).sum(axis=1) + (self.words == ABSENT).sum(axis=1)

    def take(self, rows: Array | slice) -> "Records":
        carried = [column[rows] for column in self.carried]
        weights = None if self.weights is None else self.weights[rows]
        arrays = self.numbers[rows], self.words[rows], self.labels[rows]
        return Records(*arrays, carried, weights, self.bags and self.bags.take(rows))

    def slices(self, max_rows: int) -> Iterator["Records"]:
        for start in range(0, self.n_rows, max_rows):
            yield self if self.n_rows <= max_rows else self.take(slice(start, start + max_rows))


def sparse_rows(values: Array, indices: Array, ends: Array, width: int) -> Any:
    """A CSR matrix of rows whose indices ascend. `ends` begins with 0."""
    from scipy.sparse import csr_matrix  # slow to import

    X = csr_matrix((values, indices, ends), (len(ends) - 1, max(width, 1)))
    X.has_canonical_format = True
    return X


def join(batches: Iterable[Records]) -> Records:
    """Join batches into one. Each is freed once it is copied, so no row is held twice."""
    first = next(batches := iter(batches))
    is_sparse, width = first.is_sparse, first.numbers.shape[1]
    numbers = Pile(np.float64) if is_sparse else Pile(np.float64, width)
    indices, ends, weights = Pile(np.int32), Pile(np.int64), Pile(np.float64)
    words, labels = Pile(np.int32, first.words.shape[1]), Pile(np.int32)
    items = Pile(np.uint32)
    carried: list[list[Array]] = [[] for _ in first.carried]
    ends.add(np.zeros(1))
    for batch in chain([first], batches):
        X = batch.numbers
        if is_sparse:
            ends.add(X.indptr[1:].astype(np.int64) + numbers.size)
            indices.add(X.indices)
            width = max(width, X.shape[1])
        elif batch.bags:
            ends.add(batch.bags.ends[1:] + items.size)
            items.add(batch.bags.items)
        numbers.add(X.data if is_sparse else X)
        if batch.weights is not None:
            weights.add(np.append(np.ones(labels.size - weights.size), batch.weights))
        words.add(batch.words)
        labels.add(batch.labels)
        for columns, column in zip(carried, batch.carried, strict=True):
            columns.append(column)
    X = numbers.finish()
    if weights.size:
        weights.add(np.ones(labels.size - weights.size))
    return Records(
        sparse_rows(X, indices.finish(), ends.finish(), width) if is_sparse else X,
        words.finish(),
        labels.finish(),
        [np.concatenate(columns) for columns in carried],
        weights.finish() if weights.size else None,
        first.bags and first.bags._replace(items=items.finish(), ends=ends.finish()),
    )


def file_rows(unwanted: Array, rows: Sequence[int]) -> list[int]:
    """Convert indices among the kept rows to indices among all data rows."""
    before = (unwanted - np.arange(len(unwanted))).searchsorted(rows, "right")
    return [int(row + n) for row, n in zip(rows, before, strict=True)]
