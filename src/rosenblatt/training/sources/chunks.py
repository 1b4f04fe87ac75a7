"""Passes over cached rows, a chunk at a time."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from operator import add

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.engine.rows import Array
from rosenblatt.reading.cache import Cache, Spans
from rosenblatt.reading.gathering import in_order
from rosenblatt.training.rows import RowBlock, Total, drawn


@dataclass
class Position:
    """How far training has come."""

    history: list[PassRecord] = field(default_factory=list)  # of the whole passes
    chunks: int = 0  # done in the next pass,
    mistakes: int = 0  # with so many mistakes
    loss: float = 0.0


class Chunks:
    """Training rows in a cache. Two threads read and prepare the next chunks meanwhile."""

    def __init__(
        self,
        cache: Cache,
        load: Callable[[Spans], RowBlock],
        n_values: int,
        seed: int,
        class_weight: Array | None,
    ) -> None:
        self.cache, self.load, self.seed = cache, load, seed
        self.n_rows, self.n_values = cache.n_rows, n_values
        self.class_weight = class_weight
        self.position, self._passes = Position(), 0
        self.after_chunk: Callable[[], None] | None = None

    def restarted(self) -> "Chunks":
        """The same rows, for a run from the start that saves no checkpoint."""
        return Chunks(self.cache, self.load, self.n_values, self.seed, self.class_weight)

    def run_pass(self, learner: Learner, max_updates: int, progress: Progress | None) -> PassRecord:
        """A pass that was made before is only reported, so the stopping rules see them all."""
        at, self._passes = self.position, self._passes + 1
        if self._passes <= len(at.history):
            return at.history[self._passes - 1]
        plan = self.cache.chunks([self.seed, self._passes] if learner.settings.shuffle else None)
        with closing(in_order(self._examples, islice(plan, at.chunks, None), 2)) as chunks:
            while at.mistakes < max_updates and (examples := next(chunks, None)):
                record = learner.run_pass(examples, max_updates - at.mistakes)
                at.chunks, at.mistakes = at.chunks + 1, at.mistakes + record["mistakes"]
                at.loss += record["loss"]
                if self.after_chunk:
                    self.after_chunk()
                if progress:
                    progress(at.chunks / self.cache.n_chunks)
        self.position = Position([*at.history, {"mistakes": at.mistakes, "loss": at.loss}])
        return self.position.history[-1]

    def gets_all_right(self, learner: Learner) -> bool:
        return all(learner.gets_all_right(self._examples(spans)) for spans in self.cache.chunks())

    def total(self, job: Callable[[RowBlock], Total]) -> Total:
        with closing(
            in_order(lambda spans: job(self.load(spans)), self.cache.chunks(), 2)
        ) as results:
            return reduce(add, results)

    def quick_sample(self, n_rows: int) -> RowBlock:
        """Shuffled chunks are samples already, so a few of them spare a pass over all."""
        n_chunks = math.ceil(n_rows / self.n_rows * self.cache.n_chunks)
        block = RowBlock.join(
            list(map(self.load, islice(self.cache.chunks([self.seed]), n_chunks)))
        )
        return drawn(n_rows / len(block.codes), self.seed, block)

    def _examples(self, spans: Spans) -> Examples:
        block = self.load(spans)
        return Examples(
            block.X,
            block.codes,
            sample_weight=block.weights,
            class_weight=self.class_weight,
            n_jobs=1,
        )
