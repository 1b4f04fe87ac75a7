"""The progress bar of long training."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rosenblatt.engine.learner import PassRecord


class PassBar:
    def __init__(self, bar: Any) -> None:
        self.bar, self.passes = bar, 0

    def within_pass(self, share: float) -> None:
        self.bar.update(self.passes + share - self.bar.n)

    def after_pass(self, history: list[PassRecord]) -> None:
        self.passes = len(history)
        self.bar.set_postfix_str(f"{history[-1]['mistakes']:,} mistakes in the last", refresh=False)


@contextmanager
def pass_bar(most_passes: int) -> Iterator[dict[str, Any]]:
    """The callbacks of a bar that appears on a terminal after a second."""
    if not sys.stderr.isatty():
        yield {}
        return
    from tqdm import tqdm

    layout = "Training |{bar}| {n:.1f} of at most {total} passes{postfix} [{elapsed}]"
    with tqdm(total=most_passes, bar_format=layout, delay=1, leave=False, miniters=0) as bar:
        watcher = PassBar(bar)
        yield {"progress": watcher.within_pass, "after_pass": watcher.after_pass}
