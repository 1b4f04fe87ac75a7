"""The training rows as the loop sees them, wherever they are kept."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.engine.rows import Array
from rosenblatt.engine.support import stack
from rosenblatt.layouts import is_sparse

Total = TypeVar("Total")

RARE_PART = 0.2  # of an even share of a sample. A class with fewer rows in it is rare.


class RowBlock(NamedTuple):
    """Some of the learner's rows, with their classes."""

    X: Any
    codes: Array
    numbers: Array  # of the rows, among all of them
    weights: Array | None = None

    @classmethod
    def of(cls, examples: Examples, numbers: Array) -> "RowBlock":
        """The weights are the rows' own, and 0 for those that training does not visit."""
        weights = None
        if len(examples.visits) < len(examples.codes) or len(examples.sample_weight):
            weights = np.zeros(len(examples.codes))
            weights[examples.visits] = (
                examples.sample_weight[examples.visits] if len(examples.sample_weight) else 1
            )
        return cls(examples.matrix.X, examples.codes, numbers, weights)

    @property
    def nbytes(self) -> int:
        X = self.X
        arrays = (X.data, X.indices, X.indptr) if is_sparse(X) else (X,)
        return sum(array.nbytes for array in (*arrays, self.codes, self.numbers))

    def __add__(self, other: "RowBlock") -> "RowBlock":  # type: ignore[override]
        return RowBlock.join([self, other])

    def select(self, rows: Array | slice) -> "RowBlock":
        weights = None if self.weights is None else self.weights[rows]
        return RowBlock(self.X[rows], self.codes[rows], self.numbers[rows], weights)

    def counted(self) -> "RowBlock":
        """The rows whose weight is not 0."""
        if self.weights is None or self.weights.all():
            return self
        return self.select(np.flatnonzero(self.weights))

    def weighted(self, class_weight: Array) -> "RowBlock":
        """With each row's weight multiplied by that of its class."""
        factors = class_weight[self.codes]
        return self._replace(weights=factors if self.weights is None else factors * self.weights)

    @staticmethod
    def join(blocks: Sequence["RowBlock"]) -> "RowBlock":
        X, codes, numbers, weights = zip(*blocks, strict=True)
        joined = RowBlock(stack(list(X)), np.concatenate(codes), np.concatenate(numbers))
        if all(part is None for part in weights):
            return joined
        filled = [np.ones(len(c)) if w is None else w for c, w in zip(codes, weights, strict=True)]
        return joined._replace(weights=np.concatenate(filled))


class TrainingRows(Protocol):
    n_rows: int  # that count
    n_values: int  # that are stored

    def run_pass(
        self, learner: Learner, max_updates: int, progress: Progress | None
    ) -> PassRecord: ...

    def gets_all_right(self, learner: Learner) -> bool: ...

    def total(self, job: Callable[[RowBlock], Total]) -> Total:
        """The sum of the job's results on blocks that hold every row once."""


class InMemory:
    def __init__(self, examples: Examples, numbers: Array | None = None) -> None:
        """`numbers` are those of the rows in their file, if it has others too."""
        examples.require_rows()
        self.examples, self._numbers = examples, numbers
        self.n_rows, self.n_values = len(examples.visits), len(examples.matrix.values)

    def run_pass(self, learner: Learner, max_updates: int, progress: Progress | None) -> PassRecord:
        return learner.run_pass(self.examples, max_updates, progress)

    def gets_all_right(self, learner: Learner) -> bool:
        return learner.gets_all_right(self.examples)

    def total(self, job: Callable[[RowBlock], Total]) -> Total:
        numbers = np.arange(len(self.examples.codes)) if self._numbers is None else self._numbers
        return job(RowBlock.of(self.examples, numbers))


def scattered(numbers: Array, seed: int = 0) -> Array:
    """A key from 0 to 1 for each row, which looks random and depends only on its number."""
    keys = (numbers.astype(np.uint64) + np.uint64(seed % 2**32 << 32)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    keys = (keys ^ keys >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
    return keys * 2.0**-64


def drawn(share: float, seed: int, block: RowBlock) -> RowBlock:
    """About this share of the rows."""
    return (
        block
        if share >= 1
        else block.select(np.flatnonzero(scattered(block.numbers, seed) < share))
    )


def sample_of(rows: TrainingRows, n_rows: int, seed: int, *, is_exact: bool = False) -> RowBlock:
    """About so many of the rows that count. With `is_exact`, the same ones from every source."""
    if not is_exact and (quick_sample := getattr(rows, "quick_sample", None)):
        return quick_sample(min(n_rows, rows.n_rows)).counted()
    return rows.total(partial(drawn, n_rows / rows.n_rows, seed)).counted()


def sample_with_rare_classes(
    rows: TrainingRows, n_rows: int, n_classes: int, seed: int
) -> RowBlock:
    """Like `sample_of`, but a rare class is drawn more often, so that it can be judged.

    Each row is then weighted by the number of rows that it stands for.
    """
    share = n_rows / rows.n_rows
    sizes = np.maximum(rows.total(partial(_class_sizes, n_classes)), 1)
    least = np.minimum(sizes, n_rows * RARE_PART / n_classes)  # rows that each class should have
    is_rare = least > share * sizes
    if not is_rare.any():
        return sample_of(rows, n_rows, seed, is_exact=True)
    others = (n_rows - least[is_rare].sum()) / sizes[~is_rare].sum()
    shares = np.where(is_rare, least / sizes, others)
    return rows.total(partial(_drawn_by_class, shares, seed)).counted()


def _class_sizes(n_classes: int, block: RowBlock) -> Array:
    codes = block.codes if block.weights is None else block.codes[block.weights > 0]
    return np.bincount(codes, minlength=n_classes)


def _drawn_by_class(shares: Array, seed: int, block: RowBlock) -> RowBlock:
    kept = block.select(np.flatnonzero(scattered(block.numbers, seed) < shares[block.codes]))
    return kept.weighted(1 / shares)
