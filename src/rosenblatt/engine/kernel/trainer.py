"""Passes of the dual rule over one set of examples, in memory that the cache size bounds.

Each row keeps its score from pass to pass, so each update is added to it only once. If the Gram
matrix fits in the cache, an update is added to all rows at once. If not, the rule takes a small
block of rows at a time, and matrix products carry the updates from block to block.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rosenblatt.engine import seeds
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.kernel.functions import Points, Space, spans
from rosenblatt.engine.kernel.settings import KernelSettings
from rosenblatt.engine.kernel.sweep import UNCACHED, Dual, Window, sweep
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import overflow
from rosenblatt.engine.sweep import CYCLIC, FINISHED, OVERFLOWED, Data, PassSlice, Rule
from rosenblatt.engine.threads import WORK_IN_ONE_CALL

# Shrinking keeps the rows with the least margins. These give two counts, and the larger is used.
# With fewer for each mistake, wrong labels would outweigh the right ones around them.
KEPT_SHARE, KEPT_PER_MISTAKE = 1 / 3, 2.25
MIN_MISTAKES_TO_SHRINK = 1000  # with fewer, passes are cheap and one may soon be clean


class PassOrder(NamedTuple):
    """The examples in the order of a pass, so that any part of it is a slice."""

    rows: Array
    points: Points
    scores: Array
    changes: Array  # of each row's coefficients, in this pass
    blocks: list[slice]

    def among(self, rows: Array) -> "PassOrder":
        places = np.flatnonzero(np.isin(self.rows, rows))
        blocks = [slice(*places.searchsorted([block.start, block.stop])) for block in self.blocks]
        points, scores, changes = self.points[places], self.scores[places], self.changes[places]
        return PassOrder(self.rows[places], points, scores, changes, blocks)


class DualTrainer:
    """Makes passes over the examples. `scores` are their starting scores, without the bias."""

    def __init__(
        self, examples: Examples, space: Space, dual: Dual, scores: Array, settings: KernelSettings
    ) -> None:
        self.examples, self.space, self.dual = examples, space, dual
        self.count, self._visits = 0, examples.visits
        self.record: PassRecord = {"mistakes": 0, "loss": 0.0}
        self._data = Data.of(examples)._replace(rows=np.empty(0))  # one type for all inputs
        self._scores = scores
        self._shrinking, cache_bytes = settings.shrinking, settings.cache_size * 2**20
        self._cache_lines = max(int(cache_bytes / len(scores) / space.dtype().itemsize), 1)
        self._whole: Window | None = None
        self._fetched = 0
        self._ordered: PassOrder | None = None

    def run(
        self, learner: Learner, rule: Rule, max_updates: int, progress: Progress | None
    ) -> PassRecord:
        """Make a pass, and count its steps and updates for the learner."""
        if self.count == 1 and self._shrinking:
            self._shrink()
        visits, cyclic = self._visits, rule.order == CYCLIC
        if cyclic and learner.settings.shuffle:
            seeds.shuffle(visits, learner.generator)
        max_updates = max_updates if cyclic else min(max_updates, len(visits))
        self.count, clock = self.count + 1, learner.n_steps
        self.record = {"mistakes": 0, "loss": 0.0}
        fits = self._cache_lines >= self.examples.matrix.n_rows
        for window, route in self._blocks() if cyclic and not fits else [self._all_rows(fits)]:
            for _ in self._sweep(learner, rule, window, route, max_updates):
                if progress:
                    progress((learner.n_steps - clock) / len(visits))
            if self.record["mistakes"] == max_updates:
                break
        return self.record

    def _shrink(self) -> None:
        visits, mistakes = self._visits, self.record["mistakes"]
        kept = int(max(KEPT_SHARE * len(visits), KEPT_PER_MISTAKE * mistakes))
        if mistakes >= MIN_MISTAKES_TO_SHRINK:
            order = self.dual.functional_margins[visits].argsort(kind="stable")
            self._visits = np.sort(visits[order[:kept]])
            self._ordered = self._ordered and self._ordered.among(self._visits)

    def _sweep(
        self, learner: Learner, rule: Rule, window: Window, route: Array, max_updates: int
    ) -> Iterator[None]:
        """Apply the rule to the window, pausing often enough for Ctrl-C."""
        record, clock, position, status = self.record, learner.n_steps, 0, None
        max_rows = WORK_IN_ONE_CALL // (learner.n_vectors + 20)
        at_once = WORK_IN_ONE_CALL // window.scores.size + 1
        while status != FINISHED and record["mistakes"] < max_updates:
            part = PassSlice(
                route, position, max_rows, min(max_updates - record["mistakes"], at_once),
                clock if rule.order == CYCLIC else learner.n_steps, record["loss"],
            )  # fmt: skip
            status, position, updates, record["loss"] = sweep(
                self._data, rule, self.dual, window, part, status == UNCACHED
            )
            record["mistakes"] += updates
            learner.n_updates += updates
            learner.n_steps = part.clock + (position if rule.order == CYCLIC else updates)
            if status == OVERFLOWED or not record["loss"] < np.inf:
                raise overflow()
            if status == UNCACHED:
                self._fetch(window, int(route[position]))
            yield

    def _all_rows(self, fits: bool) -> tuple[Window, Array]:
        if self._whole is None:
            rows = np.arange(self.examples.matrix.n_rows, dtype=np.uint32)
            if fits:
                gram, lines = self.space.gram(self.space.points), np.arange(len(rows))
            else:
                gram = np.empty((self._cache_lines, len(rows)), self.space.dtype)
                lines = np.full(len(rows), UNCACHED)
            self._whole = Window(rows, self._scores.T.copy(), gram, lines)
        return self._whole, self._visits

    def _fetch(self, window: Window, row: int) -> None:
        """Put a row's line of the Gram matrix in place of the oldest."""
        line, points = self._fetched % len(window.gram), self.space.points
        window.lines[window.lines == line] = UNCACHED
        window.gram[line] = self.space.between(points, points[row : row + 1])[:, 0]
        window.lines[row], self._fetched = line, self._fetched + 1

    def _blocks(self) -> Iterator[tuple[Window, Array]]:
        """Yield each block of rows with its scores up to date, and the order of its visits."""
        # Add the last pass's later updates to its earlier rows. The final pass never needs this.
        if self._ordered:
            for earlier, later in _halves(self._ordered.blocks):
                self._carry(self._ordered, later, earlier)
            self._scores[self._ordered.rows] = self._ordered.scores
            self._ordered = None  # frees its points
        order, blocks = self._visits.copy(), list(spans(len(self._visits), self.space.device.block))
        scores, halves = self._scores[order], _halves(blocks)
        ordered = PassOrder(order, self.space.points[order], scores, np.zeros_like(scores), blocks)
        self._ordered = ordered
        for place, block in enumerate(blocks):
            if place:
                self._carry(ordered, *halves[place - 1])
            rows, gram = order[block], self.space.gram(ordered.points[block])
            window = Window(rows, scores[block].T.copy(), gram, np.arange(len(rows)))
            before = self.dual.steps[rows]
            yield window, window.lines.astype(np.uint32)
            scores[block], ordered.changes[block] = window.scores.T, self.dual.steps[rows] - before

    def _carry(self, ordered: PassOrder, source: slice, target: slice) -> None:
        """Add the updates made in one part of a pass to the scores of another."""
        changed = source.start + np.flatnonzero(ordered.changes[source].any(axis=1))
        if len(changed):
            ordered.scores[target] += self.space.combine(
                ordered.points[target], ordered.points[changed], ordered.changes[changed]
            )


def _halves(blocks: list[slice]) -> list[tuple[slice, slice]]:
    """Halve the blocks again and again, and return the two sides of each cut.

    Any two blocks are on opposite sides of exactly one cut. So a few large matrix products carry
    most of the updates.
    """
    if len(blocks) == 1:
        return []
    first, second = blocks[: len(blocks) // 2], blocks[len(blocks) // 2 :]
    cut = slice(first[0].start, first[-1].stop), slice(second[0].start, second[-1].stop)
    return [*_halves(first), cut, *_halves(second)]
