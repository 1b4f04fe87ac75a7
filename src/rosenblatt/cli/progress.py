"""Progress bars, which appear on a terminal after a second."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rosenblatt.engine.learner import Learner, PassRecord
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records

DELAY, INTERVAL = 1.0, 0.1  # seconds


def _bar(layout: str, total: float | None) -> Any:
    from tqdm import tqdm

    return tqdm(
        total=total, bar_format=layout, delay=DELAY, leave=False, miniters=0, mininterval=INTERVAL
    )


def watched(reading: Reader) -> Iterator[Records]:
    """The reading's pieces."""
    if not sys.stderr.isatty():
        yield from reading.pieces()
        return
    size = reading.size
    layout = "Reading |{bar}| {desc}, {remaining} left" if size else "Reading: {desc}"
    with _bar(layout, size) as bar:
        for piece in reading.pieces():
            rows = reading.parser.n_rows
            speed = rows / max(bar.format_dict["elapsed"], 1e-3)
            bar.set_description_str(f"{rows:,} rows, {speed:,.0f} rows/s", refresh=False)
            bar.update(reading.bytes_read - bar.n)
            yield piece


class PassBar:
    def __init__(self, bar: Any, n_rows: int, learner: Learner | None) -> None:
        self.bar, self.n_rows, self.learner = bar, n_rows, learner
        self.passes = self.updates = 0  # before this pass
        # The first report, in passes and seconds: a resumed run begins in the middle of a pass.
        self.start: tuple[float, float] | None = None
        self.is_open_ended = learner is not None and learner.settings.tol is not None

    def within_pass(self, share: float) -> None:
        bar, done = self.bar, self.passes + share
        now = bar.format_dict["elapsed"]
        done_then, then = self.start = self.start or (done, now)
        pace = (done - done_then) / max(now - then, 1e-3)  # in passes a second
        facts = [f"pass {self.passes + 1}"]
        if self.n_rows and pace:
            left = (1 - share if self.is_open_ended else bar.total - done) / pace
            facts.append(bar.format_interval(left) + " left" + " in it" * self.is_open_ended)
            facts.append(f"{pace * self.n_rows:,.0f} rows/s")
            if self.learner and self.learner.settings.order == "cyclic" and share:
                rate = (self.learner.n_updates - self.updates) / (share * self.n_rows)
                facts.append(f"{rate:.1%} mistakes")
        bar.set_description_str(", ".join(facts), refresh=False)
        bar.n = share if self.is_open_ended else done
        bar.last_print_n = min(bar.last_print_n, bar.n)  # tqdm does not show a step back
        bar.update(0)

    def after_pass(self, history: list[PassRecord]) -> None:
        self.passes, self.updates = len(history), self.updates + history[-1]["mistakes"]


@contextmanager
def pass_bar(
    most_passes: int, n_rows: int = 0, learner: Learner | None = None
) -> Iterator[dict[str, Any]]:
    """Training's callbacks. Where a stall may end it, the bar spans one pass at a time."""
    if not sys.stderr.isatty():
        yield {}
        return
    with _bar("Training |{bar}| {desc}", most_passes) as bar:
        watcher = PassBar(bar, n_rows, learner)
        bar.total = 1 if watcher.is_open_ended else most_passes
        yield {"progress": watcher.within_pass, "after_pass": watcher.after_pass}
