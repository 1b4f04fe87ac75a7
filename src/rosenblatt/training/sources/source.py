"""What every source of training rows offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from rosenblatt.features.statistics import Statistics
from rosenblatt.reading.parser import Contents
from rosenblatt.reading.records import Records
from rosenblatt.training.rows import RowBlock, Total, TrainingRows

Transform = Callable[[Records], Any]  # From records to the learner's rows.


class Source(ABC):
    """Records that have been read, and split into training rows and held-out rows."""

    contents: Contents
    statistics: Statistics  # of the training rows
    n_missing: int  # in all rows

    @abstractmethod
    def training_rows(self, transform: Transform) -> TrainingRows:
        """The rows for the training loop. Call it once, before `total_held_out`."""

    @abstractmethod
    def total_held_out(self, job: Callable[[RowBlock], Total]) -> Total:
        """The sum of the job's results on blocks of the held-out rows, if there are any."""

    @abstractmethod
    def sample(self) -> Records:
        """Some training records, few enough to draw. Call it before `training_rows`."""
