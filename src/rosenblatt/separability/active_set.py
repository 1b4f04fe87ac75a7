"""Finds the shortest v with a·v ≥ 1 for the inequalities given so far, in any type of number.

This is the dual method of Goldfarb and Idnani (1983). The "active" inequalities are independent
and hold with equality, and v is their sum under weights that are not negative. The method usually
keeps a factorisation of them. This keeps their pseudo-inverse, which needs no square roots and so
works on fractions too.

With a free bias, the last entry of v does not count towards its length, and the last entry of
each a is ±1.
"""

from typing import Any

import numpy as np

from rosenblatt.separability.arithmetic import Arithmetic
from rosenblatt.separability.budget import Budget


class ActiveSet:
    def __init__(
        self, shape: tuple[int, int], free_bias: bool, arithmetic: Arithmetic, budget: Budget
    ) -> None:
        """`shape` is the greatest number of active inequalities, and the number of unknowns."""
        self.free_bias, self.arithmetic, self.budget = free_bias, arithmetic, budget
        self.measured = slice(-1 if free_bias else None)
        self.ids: list[int] = []
        self.v = arithmetic.zeros(shape[1])
        self.steps = 0
        self.witness: np.ndarray | None = None  # ids that seem to cancel; nothing is proven here
        self._vectors, self._inverse = arithmetic.zeros(*shape), arithmetic.zeros(*shape)
        self._weights = arithmetic.zeros(shape[0])
        self._sizes = arithmetic.zeros(shape[1])  # the largest entry seen in each column

    @property
    def weights(self) -> np.ndarray:
        return self._weights[: len(self.ids)]

    @property
    def vectors(self) -> np.ndarray:
        return self._vectors[: len(self.ids)]

    def satisfy(self, ids: np.ndarray, vectors: np.ndarray, step_limit: float) -> np.ndarray:
        """Activate the most violated one until all hold or a witness is found. Return margins."""
        self._sizes = np.maximum(self._sizes, abs(vectors).max(axis=0))
        while True:
            self.budget.spend(vectors.size * self.arithmetic.cost)
            margins = vectors @ self.v
            worst = margins.argmin()
            violated = margins[worst] < 1 - self.arithmetic.noise * (self._sizes @ abs(self.v))
            if not violated or self.witness is not None or self.steps >= step_limit:
                return margins
            self._enter(ids[worst], vectors[worst])

    def _enter(self, new_id: int, vector: np.ndarray) -> None:
        new_weight, measured = 0, self.measured
        if self.free_bias and not self.ids:  # the bias alone meets the first inequality
            self.steps += 1
            bias_only = self.arithmetic.zeros(len(vector))
            bias_only[-1] = vector[-1]
            self._add(new_id, vector, 0, self.weights, bias_only)
            return
        while True:
            self.steps += 1
            self.budget.spend(6 * (self.vectors.size + len(vector)) * self.arithmetic.cost)
            mix, rest = self._project(vector)
            noise = self.arithmetic.noise * (1 + abs(mix).sum())
            weights, step, leaving = self.weights, None, None
            free = len(mix) < len(self._vectors) and (abs(rest) > noise * self._sizes).any()
            if free:
                if self.free_bias:  # the bias moves so that the active margins stay at 1
                    rest[-1] = -self._vectors[0, -1] * (self._vectors[0, :-1] @ rest[:-1])
                gain = rest[measured] @ rest[measured]
                step = (1 - vector @ self.v) / gain
            shrinking = (mix > noise).nonzero()[0]
            if len(shrinking):
                ratios = weights[shrinking] / mix[shrinking]
                first = ratios.argmin()
                if step is None or ratios[first] < step:
                    step, leaving = max(ratios[first], 0), shrinking[first]
            if step is None:
                self.witness = np.append(np.array(self.ids, np.intp)[mix < -noise], new_id)
                return
            weights -= step * mix
            new_weight += step
            if free:
                self.v += step * rest
            if leaving is None:
                self._add(new_id, vector, new_weight, mix, rest / gain)
                return
            self._drop(leaving)

    def _project(self, vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Split a vector into a combination of the active ones, and a remainder."""
        vectors, inverse = self.vectors, self._inverse[: len(self.ids)]
        mix = inverse @ vector
        rest = vector - mix @ vectors
        correction = inverse @ rest  # a second round removes most of the rounding error
        return mix + correction, rest - correction @ vectors

    def _add(
        self, new_id: int, vector: np.ndarray, weight: Any, mix: np.ndarray, dual: np.ndarray
    ) -> None:
        place = len(self.ids)
        self.ids.append(new_id)
        self._vectors[place], self._weights[place] = vector, weight
        self._inverse[place] = dual
        self._inverse[:place] -= mix[:, None] * dual
        self.v += (1 - self.vectors @ self.v) @ self._inverse[: place + 1]  # correct for rounding

    def _drop(self, place: int) -> None:
        gone, last = self._inverse[place].copy(), len(self.ids) - 1
        for column in (self.ids, self._vectors, self._inverse, self._weights):
            column[place] = column[last]
        self.ids.pop()
        inverse, along = self._inverse[:last], gone[self.measured]
        inverse -= (inverse[:, self.measured] @ along / (along @ along))[:, None] * gone
