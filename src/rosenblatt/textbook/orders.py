"""Which mistake is corrected next. Each function returns a `choose` for one run of a rule."""

from collections.abc import Callable
from itertools import chain
from random import Random

from rosenblatt.textbook.rules import Choose


def first(n_rows: int) -> Choose:
    """Choose the first mistake, searching from the first row each time."""
    return lambda is_mistake: next(filter(is_mistake, range(n_rows)), None)


def cyclic(n_rows: int) -> Choose:
    """Choose the next mistake after the last one, and start again after the last row."""
    start = 0

    def choose(is_mistake: Callable[[int], bool]) -> int | None:
        nonlocal start
        row = next(filter(is_mistake, chain(range(start, n_rows), range(start))), None)
        if row is not None:
            start = row + 1
        return row

    return choose


def random(n_rows: int, seed: int) -> Choose:
    """Choose a mistake uniformly at random: the first one in a random order of the rows."""
    uniform = Random(seed).random  # the only method that is the same in every version of Python
    rows = list(range(n_rows))

    def choose(is_mistake: Callable[[int], bool]) -> int | None:
        for place in range(n_rows):
            other = place + int(uniform() * (n_rows - place))
            rows[place], rows[other] = rows[other], rows[place]
            if is_mistake(rows[place]):
                return rows[place]
        return None

    return choose
