"""Which mistake is corrected next. Each function makes the `choose` of one run of a rule."""

from collections.abc import Callable
from itertools import chain
from random import Random

from rosenblatt.textbook.rules import Choose


def first(n_rows: int) -> Choose:
    """The first mistake, looking from the top each time."""
    return lambda is_mistake: next(filter(is_mistake, range(n_rows)), None)


def cyclic(n_rows: int) -> Choose:
    """The next mistake after the row last corrected, going round."""
    start = 0

    def choose(is_mistake: Callable[[int], bool]) -> int | None:
        nonlocal start
        row = next(filter(is_mistake, chain(range(start, n_rows), range(start))), None)
        if row is not None:
            start = row + 1
        return row

    return choose


def random(n_rows: int, seed: int) -> Choose:
    """Any mistake, each as likely: the first that turns up while the rows are being shuffled."""
    uniform = Random(seed).random  # the one method whose stream Python promises to keep
    rows = list(range(n_rows))

    def choose(is_mistake: Callable[[int], bool]) -> int | None:
        for place in range(n_rows):
            other = place + int(uniform() * (n_rows - place))
            rows[place], rows[other] = rows[other], rows[place]
            if is_mistake(rows[place]):
                return rows[place]
        return None

    return choose
