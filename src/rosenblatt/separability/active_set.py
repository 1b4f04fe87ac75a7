"""Finds the shortest v with a·v ≥ 1 for the inequalities given so far, in any type of number.

This is the dual method of Goldfarb and Idnani (1983). The "active" inequalities are independent
and hold with equality, and v is their sum under weights that are not negative. Their QR
factorisation is kept without square roots, so it works on fractions too. The steps themselves are
in `loops.satisfy`.
"""

import math
from typing import Any

import numpy as np

from rosenblatt.separability import loops
from rosenblatt.separability.algebra import get_loops
from rosenblatt.separability.arithmetic import FLOATS, FRACTIONS, Arithmetic
from rosenblatt.separability.budget import WORK_IN_ONE_CALL, Budget
from rosenblatt.separability.system import System


class ActiveSet:
    def __init__(self, system: System, arithmetic: Arithmetic, budget: Budget) -> None:
        rank, d = system.rank_limit, system.n_unknowns
        self.arithmetic, self.budget = arithmetic, budget
        self.witness: np.ndarray | None = None  # ids that seem to cancel; nothing is proven here
        self._satisfy = get_loops(system.is_compiled and arithmetic is FLOATS).satisfy
        self._basis = arithmetic.zeros(rank + 2, d + rank)
        self._lengths, self._solution = arithmetic.zeros(rank), arithmetic.zeros(d + rank)
        self._ids, self._counts = np.zeros(rank + 1, np.intp), np.zeros(3, np.intp)
        self._sizes = arithmetic.zeros(d)  # the largest entry seen in each column
        self.v = self._solution[:d]
        # With rounding, the method may cycle for ever. In fractions it always ends.
        self._max_steps = math.inf if arithmetic is FRACTIONS else 100 * rank + 500
        # A call ends after some hundreds of steps, so that they can be counted.
        self._work_at_once = min(WORK_IN_ONE_CALL / arithmetic.cost, 3000 * rank * d)

    @property
    def ids(self) -> np.ndarray:
        return self._ids[: self._counts[loops.N_ACTIVE]]

    @property
    def weights(self) -> np.ndarray:
        return self._solution[len(self.v) :][: len(self.ids)]

    @property
    def steps(self) -> int:
        return self._counts[loops.N_STEPS]

    @property
    def error(self) -> Any:
        """About how wrong a margin may be, through rounding."""
        return self.arithmetic.noise * loops.dot(self._sizes, abs(self.v), len(self.v))

    def satisfy(self, ids: np.ndarray, vectors: np.ndarray, goal: Any) -> np.ndarray | None:
        """Make every margin reach `goal`, and return them. None means a witness, or a cycle."""
        shortlist, margins = np.empty(len(ids), np.intp), np.empty(len(ids), vectors.dtype)
        cost, status = self.arithmetic.cost, loops.PAUSED
        while status == loops.PAUSED and self.steps < self._max_steps:
            max_work = int(min(self._work_at_once, self.budget.left / cost)) + 1
            status = self._satisfy(
                vectors, ids, shortlist, margins, self._sizes,
                self._basis, self._lengths, self._solution, self._ids, self._counts,
                goal, self.arithmetic.noise, max_work,
            )  # fmt: skip
            self.budget.spend(int(self._counts[loops.WORK]) * cost)
        if status == loops.CONTRADICTED:
            k, d = len(self.ids), len(self.v)
            shares = self._basis[k, d : d + k]  # with these, the last inequality cancels
            is_used = shares > self.arithmetic.noise * (1 + abs(shares).sum())
            self.witness = np.concatenate([self._ids[:k][is_used], self._ids[k : k + 1]])
        return margins if status == loops.SATISFIED else None
