"""Training rows in memory."""

from collections.abc import Callable
from typing import Any

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.rows import Array
from rosenblatt.features.statistics import Statistics
from rosenblatt.reading.parser import Contents
from rosenblatt.reading.records import Records
from rosenblatt.training.loop import InMemory
from rosenblatt.training.sources.source import Source, Total, Transform
from rosenblatt.training.split import stratified_split


class MemorySource(Source):
    def __init__(
        self, contents: Contents, records: Records, split: float | None, seed: int
    ) -> None:
        self.contents, self._training, self._held_out, self._rows = contents, records, None, None
        if split:
            self._rows, others = stratified_split(records.labels, split, seed)
            self._training, self._held_out = records.take(self._rows), records.take(others)
        self.statistics = Statistics(contents.schema)
        self.statistics.add(self._training)
        self.n_missing = self.statistics.n_missing
        self.n_missing += int(self._held_out.missing().sum()) if self._held_out else 0

    def training_rows(self, transform: Transform) -> InMemory:
        records, self._transform = self._training, transform
        self._X = transform(records)
        return InMemory(
            Examples(self._X, records.labels, sample_weight=records.weights), self._rows
        )

    def total(self, measure: Callable[[Any, Array], Total], *, held_out: bool) -> Total:
        if held_out and self._held_out:
            return measure(self._transform(self._held_out), self._held_out.labels)
        return measure(self._X, self._training.labels)

    def sample(self) -> Records:
        return self._training
