"""Solves on a small pool of inequalities, and adds the most violated ones after each round."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.exact import nearest_floats
from rosenblatt.separability.active_set import ActiveSet
from rosenblatt.separability.arithmetic import FLOATS, Arithmetic
from rosenblatt.separability.budget import OBJECT_COST, Budget
from rosenblatt.separability.frame import Frame
from rosenblatt.separability.system import BLOCK_CELLS, System

# The most cells in the solver's own arrays.
SOLVER_CELLS = 20_000_000
LONG_SEARCH = 1e7  # the `min_work` of about 120 columns


@dataclass(frozen=True)
class Attempt:
    """The result of a search. It is not yet proven."""

    active: ActiveSet
    plane: np.ndarray  # in the data's units; of the last round without a witness
    pool: np.ndarray
    is_solved: bool  # whether every margin seems to reach the goal


def batch_size(system: System) -> int:
    return min(system.n_unknowns + 24, max(16, BLOCK_CELLS // system.n_unknowns))


def first_pool(system: System) -> np.ndarray:
    """Return the ids that a search starts on. If that is half of them, it is all."""
    wanted = 3 * batch_size(system)
    return system.spread(wanted if system.count > 2 * wanted else system.count)


def min_work(system: System) -> float:
    """Return about what it costs to fill the active set once."""
    cells = system.rank_limit * system.n_unknowns
    return 6 * system.rank_limit * cells if cells <= SOLVER_CELLS else np.inf


def search(
    system: System,
    frame: Frame,
    arithmetic: Arithmetic,
    pool: np.ndarray,
    goal: Fraction,
    budget: Budget,
    pool_goal: Fraction = Fraction(1),
) -> Attempt:
    """Shorten the plane in `frame` until every margin reaches `goal`, or a witness is found.

    The margins of the pool must reach `pool_goal`. With 1, the plane is the best one for the pool.
    """
    budget.require(min_work(system) * arithmetic.cost)
    active, batch = ActiveSet(system, arithmetic, budget), batch_size(system)
    scan, plane = Scan(system, budget), np.zeros(system.n_unknowns)
    with arithmetic.context():
        least = arithmetic.kind(pool_goal.numerator) / pool_goal.denominator
        while True:
            steps = active.steps
            if arithmetic is not FLOATS:
                budget.spend(10 * len(pool) * system.n_unknowns * arithmetic.cost)
            margins = active.satisfy(pool, frame.inequalities(system, pool, arithmetic), least)
            if active.witness is not None or active.steps == steps:
                return Attempt(active, plane, pool, False)
            plane = frame.plane(system, active.v)
            if margins is None:
                return Attempt(active, plane, pool, False)
            if len(pool) == system.count or not len(violated := scan.worst(plane, goal, batch)):
                return Attempt(active, plane, pool, active.error < least / 2)
            close = pool[margins.argsort(kind="stable")[: 2 * batch]]
            pool = union(close, violated)


def union(ids: np.ndarray, more: np.ndarray) -> np.ndarray:
    """Do as `np.union1d` does, in a fraction of its time."""
    ids = np.concatenate([ids, more])
    ids.sort()
    return ids[np.append(True, ids[1:] != ids[:-1])]


class Scan:
    """Searches the data for violated inequalities. Each search starts where the last one ended."""

    def __init__(self, system: System, budget: Budget) -> None:
        self.system, self.budget = system, budget
        self._next = 0

    @np.errstate(all="ignore")
    def worst(self, plane: np.ndarray, goal: Fraction, wanted: int) -> np.ndarray:
        """Return up to `wanted` ids with a margin below `goal`, and at least one if any exists."""
        ids, margins = np.empty(0, np.intp), np.empty(0)
        rounded, seen = nearest_floats(plane), 0
        for block in self._blocks():
            found = self.system.margins(block, rounded)
            start = block.start * self.system.rivals
            if plane.dtype == object:
                doubtful = np.flatnonzero(~(found - self.system.errors(block, rounded) > 1))
                doubtful = doubtful[np.argsort(found[doubtful], kind="stable")]
                below = self._confirm(doubtful + start, plane, goal, wanted) - start
            else:
                below = np.flatnonzero(found < float(goal) - 1e-11)
            seen += len(below)
            ids, margins = np.append(ids, below + start), np.append(margins, found[below])
            if len(ids) > wanted:
                # `argpartition` would break ties differently on different processors.
                kept = np.flatnonzero(~(margins > np.partition(margins, wanted)[wanted]))
                kept = kept[margins[kept].argsort(kind="stable")[:wanted]]
                ids, margins = ids[kept], margins[kept]
            if seen >= 4 * wanted:
                break
        return ids

    def _blocks(self) -> Iterator[slice]:
        blocks = self.system.blocks
        for _ in blocks:
            block = blocks[self._next]
            self._next = (self._next + 1) % len(blocks)
            self.budget.spend((block.stop - block.start) * self.system.row_work)
            yield block

    def _confirm(
        self, ids: np.ndarray, plane: np.ndarray, goal: Fraction, wanted: int
    ) -> np.ndarray:
        confirmed = ids[:0]
        for start in range(0, len(ids), 4 * wanted):
            some = ids[start : start + 4 * wanted]
            self.budget.spend(5 * len(some) * self.system.n_unknowns * OBJECT_COST)
            margins, unit = self.system.exact_margins(some, plane)
            below = margins * goal.denominator < goal.numerator * unit
            confirmed = np.append(confirmed, some[below])
            if len(confirmed) >= wanted:
                break
        return confirmed
