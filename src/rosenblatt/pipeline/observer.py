"""What a fit tells while it runs."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from rosenblatt.engine.learner import Learner, Progress
from rosenblatt.reading.problems import as_arguments
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records


class Observer:
    """This one only logs. The command's prints remarks and progress bars."""

    def remark(self, *lines: str) -> None:
        for line in lines:
            logging.getLogger("rosenblatt").info("%s", as_arguments(line))

    def reading(self, reader: Reader) -> Iterator[Records]:
        """The reader's batches."""
        return reader.batches()

    def training(self, learner: Learner, n_rows: int) -> AbstractContextManager[dict[str, Any]]:
        """A context that gives the training loop's callbacks."""
        return nullcontext({})

    def working(self, what: str) -> AbstractContextManager[Progress]:
        """A context around a step that may be slow. Call what it gives with the share done."""
        return nullcontext(lambda share: None)
