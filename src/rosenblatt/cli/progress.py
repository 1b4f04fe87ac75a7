"""A fit as the command shows it: remarks, and steps on the status line."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from numba.core import event

from rosenblatt.cli import status
from rosenblatt.cli.console import remark
from rosenblatt.cli.reading import watched
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.language import tr
from rosenblatt.pipeline.observer import Observer
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records


class Training(status.Step):
    """It counts in passes. Where a stall may end training, the bar spans one pass at a time."""

    def __init__(self, learner: Learner, n_rows: int) -> None:
        super().__init__(tr("Training"))
        self.learner, self.n_rows = learner, n_rows
        self.passes = self.updates = 0  # before this pass
        self.mistake_rate: float | None = None
        self.is_open_ended = learner.settings.tol is not None

    def within_pass(self, share: float) -> None:
        if self.learner.settings.order == "cyclic" and 0 < share < 1:
            self.mistake_rate = (self.learner.n_updates - self.updates) / (share * self.n_rows)
        self(self.passes + share)

    def after_pass(self, history: list[PassRecord]) -> None:
        self.passes, mistakes = len(history), history[-1]["mistakes"]
        self.updates += mistakes
        if self.learner.settings.order == "cyclic":
            self.mistake_rate = mistakes / self.n_rows
        if self.first:  # A resumed run first goes through its earlier passes, in no time.
            self(self.passes)

    def share(self) -> float:
        done = self.last[0]
        return done % 1 if self.is_open_ended else done / self.learner.settings.max_iter

    def facts(self) -> list[str]:
        last_pass, pace = self.learner.settings.max_iter, self.pace()
        current = min(math.floor(self.last[0]) + 1, last_pass)
        left = self.time_left(current if self.is_open_ended else last_pass)
        return [
            tr("pass {n}", n=current),
            tr("{time_left} in it", time_left=left) if left and self.is_open_ended else left,
            "" if self.mistake_rate is None else tr("{rate:.1%} mistakes", rate=self.mistake_rate),
            tr("{n:,.0f} rows/s", n=pace * self.n_rows) if pace else "",
        ]


class _Compiling(event.Listener):
    """Shows a step while Numba compiles. One function may start the compiling of others."""

    def __init__(self) -> None:
        self.depth, self.stack = 0, ExitStack()

    def on_start(self, _: event.Event) -> None:
        self.depth += 1
        if self.depth == 1:
            self.stack.enter_context(status.working(tr("Compiling")))

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1
        if not self.depth:
            self.stack.close()


class Console(Observer):
    def remark(self, *lines: str) -> None:
        remark(*lines)

    def reading(self, reader: Reader) -> Iterator[Records]:
        return watched(reader)

    def working(self, what: str) -> AbstractContextManager[Progress]:
        return status.working(what)

    @contextmanager
    def training(self, learner: Learner, n_rows: int) -> Iterator[dict[str, Any]]:
        with (
            status.running(Training(learner, n_rows)) as step,
            event.install_listener("numba:compile", _Compiling()),
        ):
            yield {"progress": step.within_pass, "after_pass": step.after_pass}
