"""How a slow view tells its caller what share of it is done."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Progress = Callable[[float], None]


def unwatched(share: float) -> None:
    """The `Progress` of a caller who does not ask."""


def counted(items: Sequence[Item], progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item


def between(start: float, end: float, progress: Progress) -> Progress:
    """The `Progress` of a part that spans these shares of the whole."""
    return lambda share: progress(start + share * (end - start))
