"""The voted perceptron: each past weight vector votes, once for each step that it lasted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.engine import simd, support
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.layout import aligned_zeros
from rosenblatt.engine.learner import checked
from rosenblatt.engine.linear import PlainLearner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import linear_scores, overflow
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.simd import LANES, add, broadcast, load, store
from rosenblatt.engine.sweep import CLOCK, ROW, STEP, VECTOR
from rosenblatt.jit import compiled, inlined

PRODUCTS_AT_ONCE = 2**24
MEASURING_WORK, MIN_MEASURED_ROWS = 5 * 10**10, 2000  # Those multiply-adds take a few seconds.
LINES_AHEAD = 8  # The changes use the products in no order, so those are prefetched.


@dataclass(frozen=True)
class VotedSettings(Settings):
    tol: float | None = None
    max_iter: int = 10  # each further update slows every prediction


class VotedLearner(PlainLearner):
    """Stores the updates and their rows, never the vectors.

    Each vector is the one before plus step·x, so its score on a new row z is the one before plus
    step·(x·z + 1). One matrix product gives all x·z.
    """

    name = "voted"
    settings_type = VotedSettings
    can_stream = seeks_separation = False
    journal_lines = 4096

    def _initialise(self) -> None:
        super()._initialise()
        self.start = np.zeros(self.weights.shape), np.zeros(self.n_vectors)
        # Kept in parts, so that many small batches do not each copy all before them.
        self._rows: list[Any] = [np.zeros((0, self.n_features))]
        self._changes: list[Array] = [np.zeros((0, 4))]
        self._n_rows = 0
        self._unsorted: list[Array] = []  # changes whose row numbers still refer to `_source`
        self._source: Any = None

    def start_from(self, weights: Array, bias: Array) -> None:
        super().start_from(weights, bias)
        self.start = weights.copy(), bias.copy()

    @property
    def max_rows_to_measure(self) -> int:
        """Each row is scored against every update, so scoring all of them is quadratic."""
        work = self._n_rows * min(self.n_features, 1000) + 4 * self.n_updates * self.n_vectors
        return max(MEASURING_WORK // (work + 1), MIN_MEASURED_ROWS)

    def stored(self) -> tuple[Any, Array]:
        """Return the rows that caused updates, and each change's (clock, row, vector, step)."""
        rows, changes = self._parts()
        return support.stack(rows), np.vstack(changes)

    def finish(self, *, may_overflow: bool = True) -> None:
        self._keep_rows()
        super().finish(may_overflow=may_overflow)

    def hyperplanes(self) -> None:  # type: ignore[override]
        return None

    def scores(self, matrix: Matrix) -> Array:
        """Return the share of votes for minus against. Under the joint rule, each class's share."""
        rows, parts = self._parts()
        changes = np.vstack(parts) if len(parts) > 1 else parts[0]
        first_scores = linear_scores(matrix, *self.start, self.settings.n_jobs)
        votes = np.zeros_like(first_scores)
        n_stored = sum(part.shape[0] for part in rows)
        size = min(max(PRODUCTS_AT_ONCE // (n_stored + 1) & -LANES, LANES), 256)
        for start in range(0, matrix.n_rows, size):
            block, count = slice(start, start + size), min(size, matrix.n_rows - start)
            running, tally = (aligned_zeros((self.n_vectors, -(-count & -LANES))) for _ in range(2))
            running[:, :count] = first_scores[block].T
            with np.errstate(over="ignore", invalid="ignore"):
                each = [
                    support.inner_products(part, matrix.X[block]) for part in rows if part.shape[0]
                ]
            products = each[0] if len(each) == 1 else np.vstack([np.empty((0, count)), *each])
            _count_votes(
                changes, max(self.n_steps, 1), products, float(self.settings.fit_intercept),
                self.goal.joint, running, tally,
            )  # fmt: skip
            if not np.isfinite(running[:, :count]).all():
                raise overflow()
            votes[block] = tally[:, :count].T
        return votes / max(self.n_steps, 1)

    def arrays(self) -> dict[str, Array]:
        rows, changes = self.stored()
        start = {"start_weights": self.start[0], "start_bias": self.start[1]}
        return {**super().arrays(), **start, **support.rows_to_arrays(rows), "changes": changes}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        super().restore(arrays)
        self.start = (
            checked(arrays, "start_weights", np.float64, *self.weights.shape),
            checked(arrays, "start_bias", np.float64, *self.bias.shape),
        )
        rows = support.rows_from_arrays(arrays, self.n_features)
        changes = checked(arrays, "changes", np.float64, None, 4)
        limits = [self.n_steps, rows.shape[0], self.n_vectors]
        if not ((changes[:, :STEP] >= 0) & (changes[:, :STEP] < limits)).all():
            raise ValueError("a stored update is out of range")
        self._rows, self._changes, self._n_rows = [rows], [changes], rows.shape[0]

    def _mix(self, mixing: Array) -> None:
        self._keep_rows()
        super()._mix(mixing)
        self.start = mixing @ self.start[0], mixing @ self.start[1]
        rows, old = self.stored()
        shares = mixing.T[old[:, VECTOR].astype(np.intp)]
        lines, vectors = np.nonzero(shares)
        changes = old[lines]
        changes[:, VECTOR] = vectors
        changes[:, STEP] *= shares[lines, vectors]
        self._rows, self._changes = [rows], [changes]

    def _record(self, examples: Examples, journal: Array) -> None:
        if self._source is not examples.matrix.X:
            self._keep_rows()
        self._source = examples.matrix.X
        self._unsorted.append(journal.copy())

    def _parts(self) -> tuple[list[Any], list[Array]]:
        """Return all the rows and changes, with one copy of each row of the latest changes."""
        if not self._unsorted:
            return self._rows, self._changes
        changes = np.vstack(self._unsorted)
        used, places = np.unique(changes[:, ROW].astype(np.intp), return_inverse=True)
        changes[:, ROW] = self._n_rows + places
        return [*self._rows, self._source[used].astype(np.float64)], [*self._changes, changes]

    def _keep_rows(self) -> None:
        """Store the latest changes. Parts of similar size are joined, so that there are few."""
        if not self._unsorted:
            return
        rows, changes = self._parts()
        n_rows = self._n_rows + rows[-1].shape[0]
        while len(rows) > 1 and len(changes[-2]) <= 8 * len(changes[-1]):
            rows[-2:], changes[-2:] = [support.stack(rows[-2:])], [np.vstack(changes[-2:])]
        self._rows, self._changes, self._n_rows = rows, changes, n_rows
        self._unsorted, self._source = [], None


@compiled
def _count_votes(
    changes: Array, n_steps: int, products: Array, bias_input: float, joint: bool,
    running: Array, tally: Array,
) -> None:  # fmt: skip
    """Add each past vector's votes to `tally`.

    It and `running` have the shape (vectors, rows), with the rows padded to whole SIMD vectors.
    """
    since, width, count = 0.0, running.shape[1], products.shape[1]
    for line in range(len(changes) + 1):
        clock = changes[line, CLOCK] if line < len(changes) else float(n_steps)
        lasted, since = clock - since, clock
        for z in range(0, width if lasted else 0, LANES):
            _vote(running, tally, z, lasted, joint)
        if line < len(changes):
            scores, step = running[int(changes[line, VECTOR])], changes[line, STEP]
            product = products[int(changes[line, ROW])]
            later = products[int(changes[min(line + LINES_AHEAD, len(changes) - 1), ROW])]
            for z in range(0, width, LANES):
                simd.prefetch(later, z)
                inputs = add(simd.load_first(product, z, count - z), broadcast(bias_input))
                store(scores, z, simd.add_product(load(scores, z), inputs, step))
            simd.prefetch(later, count - 1)


@inlined
def _vote(running: Array, tally: Array, z: int, lasted: float, joint: bool) -> None:
    """Add the votes of the present scores, for one SIMD vector of rows from `z` on."""
    bar, against = simd.zeros(), broadcast(0.0 if joint else -lasted)
    if joint:
        bar = load(running[0], z)
        for c in range(1, len(running)):
            bar = simd.maximum(bar, load(running[c], z))
    for c in range(len(running)):
        scores = load(running[c], z)
        votes = simd.if_at_least(scores, bar, broadcast(lasted), against)
        store(tally[c], z, add(load(tally[c], z), votes))
        if joint:  # A tie goes to the first class, so no later one may reach the bar.
            bar = simd.if_at_least(scores, bar, broadcast(np.inf), bar)
