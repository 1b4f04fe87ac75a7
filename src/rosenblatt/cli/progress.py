"""Progress bars, which appear on a terminal after a second."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rosenblatt.cli.console import remark
from rosenblatt.engine.learner import Learner, PassRecord
from rosenblatt.pipeline.observer import Observer
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records

DELAY, INTERVAL = 1.0, 0.1  # seconds


def _bar(layout: str, total: float | None) -> Any:
    from tqdm import tqdm

    return tqdm(
        total=total, bar_format=layout, delay=DELAY, leave=False, miniters=0, mininterval=INTERVAL
    )


def _watched(reader: Reader) -> Iterator[Records]:
    if not sys.stderr.isatty():
        yield from reader.batches()
        return
    size = reader.size
    layout = "Reading |{bar}| {desc}, {remaining} left" if size else "Reading: {desc}"
    with _bar(layout, size) as bar:
        for records in reader.batches():
            rows = reader.parser.n_rows
            speed = rows / max(bar.format_dict["elapsed"], 1e-3)
            bar.set_description_str(f"{rows:,} rows, {speed:,.0f} rows/s", refresh=False)
            bar.update(reader.bytes_read - bar.n)
            yield records


class PassBar:
    def __init__(self, bar: Any, n_rows: int, learner: Learner) -> None:
        self.bar, self.n_rows, self.learner = bar, n_rows, learner
        self.passes = self.updates = 0  # before this pass
        # The first report, in passes and seconds: a resumed run begins in the middle of a pass.
        self.start: tuple[float, float] | None = None
        self.is_open_ended = learner.settings.tol is not None

    def within_pass(self, share: float) -> None:
        bar, done = self.bar, self.passes + share
        now = bar.format_dict["elapsed"]
        done_then, then = self.start = self.start or (done, now)
        pace = (done - done_then) / max(now - then, 1e-3)  # in passes a second
        facts = [f"pass {self.passes + 1}"]
        if pace:
            left = (1 - share if self.is_open_ended else bar.total - done) / pace
            facts.append(bar.format_interval(left) + " left" + " in it" * self.is_open_ended)
            facts.append(f"{pace * self.n_rows:,.0f} rows/s")
            if self.learner.settings.order == "cyclic" and share:
                rate = (self.learner.n_updates - self.updates) / (share * self.n_rows)
                facts.append(f"{rate:.1%} mistakes")
        bar.set_description_str(", ".join(facts), refresh=False)
        bar.n = share if self.is_open_ended else done
        bar.last_print_n = min(bar.last_print_n, bar.n)  # tqdm does not show a step back
        bar.update(0)

    def after_pass(self, history: list[PassRecord]) -> None:
        self.passes, self.updates = len(history), self.updates + history[-1]["mistakes"]


class Console(Observer):
    """Prints remarks, and draws the bars."""

    def remark(self, *lines: str) -> None:
        remark(*lines)

    def reading(self, reader: Reader) -> Iterator[Records]:
        return _watched(reader)

    @contextmanager
    def training(self, learner: Learner, n_rows: int) -> Iterator[dict[str, Any]]:
        """Where a stall may end training, the bar spans one pass at a time."""
        if not sys.stderr.isatty():
            yield {}
            return
        with _bar("Training |{bar}| {desc}", learner.settings.max_iter) as bar:
            watcher = PassBar(bar, n_rows, learner)
            bar.total = 1 if watcher.is_open_ended else bar.total
            yield {"progress": watcher.within_pass, "after_pass": watcher.after_pass}
