"""Passes over cached rows, a chunk at a time."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from operator import add
from typing import Any

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.model.predicting import for_predicting
from rosenblatt.reading.cache import Cache, Spans, row_numbers
from rosenblatt.reading.gathering import Array, in_order
from rosenblatt.reading.records import Records

Decode = Callable[[Records], tuple[Any, Array]]  # to X in the file's units, and the classes' codes


@dataclass
class Position:
    """How far training has come."""

    history: list[PassRecord] = field(default_factory=list)  # of the whole passes
    chunks: int = 0  # done in the next pass,
    mistakes: int = 0  # with so many mistakes
    loss: float = 0.0


class Chunks:
    """The `Passes` that training takes. Two threads read and prepare the next chunks meanwhile."""

    def __init__(
        self,
        cache: Cache,
        decode: Decode,
        model: Model,
        seed: int,
        position: Position,
        after_chunk: Callable[[Position], None] | None = None,
    ) -> None:
        self.cache, self.decode, self.model, self.seed = cache, decode, model, seed
        self.position, self.after_chunk = position, after_chunk
        self.n_rows, self._passes = cache.n_rows, 0

    def run_pass(
        self, learner: Learner, most_updates: int, progress: Progress | None
    ) -> PassRecord:
        """A pass that was made before is only reported, so the stopping rules see them all."""
        at, self._passes = self.position, self._passes + 1
        if self._passes <= len(at.history):
            return at.history[self._passes - 1]
        plan = self.cache.chunks([self.seed, self._passes] if learner.settings.shuffle else None)
        with closing(in_order(self._examples, islice(plan, at.chunks, None), 2)) as chunks:
            while at.mistakes < most_updates and (examples := next(chunks, None)):
                record = learner.run_pass(examples, most_updates - at.mistakes)
                at.chunks, at.mistakes = at.chunks + 1, at.mistakes + record["mistakes"]
                at.loss += record["loss"]
                if self.after_chunk:
                    self.after_chunk(at)
                if progress:
                    progress(at.chunks / self.cache.n_chunks)
        self.position = Position([*at.history, {"mistakes": at.mistakes, "loss": at.loss}])
        return self.position.history[-1]

    def gets_all_right(self, learner: Learner) -> bool:
        return all(learner.gets_all_right(self._examples(spans)) for spans in self.cache.chunks())

    def sample(self) -> tuple[Examples, Array]:
        spans = self._spread()
        piece = self.cache.read(spans)
        X, codes = self.decode(piece)
        numbers = piece.carried[0] if piece.carried else row_numbers(spans)
        return Examples(self.model.prepare(X), codes), numbers

    def rows_to_plot(self) -> tuple[Any, Array]:
        return self.decode(self.cache.read(self._spread()))

    def _spread(self) -> Spans:
        return next(self.cache.chunks([self.seed]))

    def _examples(self, spans: Spans) -> Examples:
        X, codes = self.decode(self.cache.read(spans))
        return Examples(self.model.prepare(X), codes, n_jobs=1)


def decoded(cache: Cache, decode: Decode) -> Iterator[tuple[Any, Array]]:
    with closing(in_order(lambda spans: decode(cache.read(spans)), cache.chunks(), 1)) as chunks:
        yield from chunks


def evaluate_cache(model: Model, cache: Cache, decode: Decode) -> Evaluation:
    model = for_predicting(model)

    def measure(spans: Spans) -> Evaluation:
        X, codes = decode(cache.read(spans))
        return Evaluation.of(model.schema.classes, codes, model.predict_codes(X))

    with closing(in_order(measure, cache.chunks(), 2)) as evaluations:
        return reduce(add, evaluations)
