"""What every source of training rows offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypeVar

from rosenblatt.engine.rows import Array
from rosenblatt.features.statistics import Statistics
from rosenblatt.reading.parser import Contents
from rosenblatt.reading.records import Records
from rosenblatt.training.loop import TrainingRows

Total = TypeVar("Total")
Transform = Callable[[Records], Any]  # From records to the learner's rows.


class Source(ABC):
    """Records that have been read, and split into training rows and held-out rows."""

    contents: Contents
    statistics: Statistics  # of the training rows
    n_missing: int  # in all rows

    @abstractmethod
    def training_rows(self, transform: Transform) -> TrainingRows:
        """The rows for the training loop. Call it once, before `total`."""

    @abstractmethod
    def total(self, measure: Callable[[Any, Array], Total], *, held_out: bool) -> Total:
        """The sum of `measure(X, codes)` over batches of the training or the held-out rows."""

    @abstractmethod
    def sample(self) -> Records:
        """Some training records, few enough to draw. Call it before `training_rows`."""
