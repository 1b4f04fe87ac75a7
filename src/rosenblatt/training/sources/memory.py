"""Training rows in memory."""

from collections.abc import Callable

import numpy as np

from rosenblatt.engine.examples import Examples
from rosenblatt.features.statistics import Statistics
from rosenblatt.reading.parser import Contents
from rosenblatt.reading.records import Records
from rosenblatt.training.rows import InMemory, RowBlock, Total
from rosenblatt.training.sources.source import Source, Transform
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
        examples = Examples(transform(records), records.labels, sample_weight=records.weights)
        return InMemory(examples, self._rows)

    def total_held_out(self, job: Callable[[RowBlock], Total]) -> Total:
        records = self._held_out
        assert records
        return job(RowBlock(self._transform(records), records.labels, np.arange(records.n_rows)))

    def sample(self) -> Records:
        return self._training
