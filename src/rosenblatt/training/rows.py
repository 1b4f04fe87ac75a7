"""The training rows as the loop sees them, wherever they are kept."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.engine.rows import Array
from rosenblatt.engine.support import stack
from rosenblatt.layouts import is_sparse

Total = TypeVar("Total")


class RowBlock(NamedTuple):
    """Some of the learner's rows, with their classes."""

    X: Any
    codes: Array
    numbers: Array  # of the rows, among all of them
    weights: Array | None = None

    @classmethod
    def of(cls, examples: Examples, numbers: Array) -> "RowBlock":
        """Rows that training does not visit get the weight 0."""
        weights = None
        if len(examples.visits) < len(examples.codes) or len(examples.sample_weight):
            weights = np.zeros(len(examples.codes))
            weights[examples.visits] = examples.weights()[examples.visits]
        return cls(examples.matrix.X, examples.codes, numbers, weights)

    @property
    def nbytes(self) -> int:
        X = self.X
        arrays = (X.data, X.indices, X.indptr) if is_sparse(X) else (X,)
        return sum(array.nbytes for array in (*arrays, self.codes, self.numbers))

    def select(self, rows: Array | slice) -> "RowBlock":
        weights = None if self.weights is None else self.weights[rows]
        return RowBlock(self.X[rows], self.codes[rows], self.numbers[rows], weights)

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
