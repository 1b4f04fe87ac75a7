"""Safe screening: leave out of a pass the rows that cannot be mistakes.

Let a row x have the functional margin a under reference weights W0. For any s >= 1, its margin
under W is at least s·a - |x|·|W - s·W0| (the last term times √2 for the joint rule). So the rows
with a / |x| > radius stay right for as long as |W - s·W0| < s·radius. A pass over the other rows
makes exactly the same updates.

The orders first and random scan the rows many times in a pass. There, a scan counts as a pass.
"""

import math
from typing import NamedTuple

import numpy as np

from rosenblatt.engine.decisions import EPSILON, Goal
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.rows import Array, Rows, row_at, squared_norm
from rosenblatt.engine.scoring import functional_margins, linear_scores
from rosenblatt.jit import compiled, inlined

# These constants change the speed of a fit, but never its result.
FIRST_PASS = 16  # in a shorter fit, a screen costs more than it saves
MIN_WORK = 50_000  # multiply-adds in a pass
BUILDING_COST = 3  # in full passes
MAX_SHARE = 0.4  # of the rows
SCANS_AT_ONCE = 4  # the work of one call in the orders first and random, in full passes


class Screen(NamedTuple):
    weights: Array
    bias: Array
    radius: float
    positions: Array  # where the rows that are kept come in the full pass
    kept: Array  # true for those rows, by their numbers


@inlined
def holds(screen: Screen, weights: Array, bias: Array, joint: bool) -> bool:
    """Return whether the rows left out are still certain to be right."""
    dot = square = squared_distance = 0.0
    for c in range(len(bias)):
        dot, square = dot + bias[c] * screen.bias[c], square + screen.bias[c] ** 2
        for j in range(weights.shape[1]):
            dot += weights[c, j] * screen.weights[c, j]
            square += screen.weights[c, j] ** 2
    multiple = max(1.0, dot / square)
    for c in range(len(bias)):
        squared_distance += (bias[c] - multiple * screen.bias[c]) ** 2
        for j in range(weights.shape[1]):
            squared_distance += (weights[c, j] - multiple * screen.weights[c, j]) ** 2
    distance = math.sqrt(2 * squared_distance if joint else squared_distance)
    # Room for the rounding of both margins and of the sums above, and for squares that underflow.
    size = distance + multiple * math.sqrt(square)
    rounding = 16 * (weights.size + len(bias) + 2) * EPSILON * size
    return distance + rounding + 1e-150 < multiple * screen.radius


class Screener:
    """Decides, pass by pass, whether to screen and how many rows to keep."""

    def __init__(self, examples: Examples, n_vectors: int) -> None:
        self.examples = examples
        self.work = len(examples.visits) * examples.matrix.row_length * n_vectors  # of a full pass
        self.screen: Screen | None = None
        self.kept = np.empty(0, bool)
        self.share = MAX_SHARE / 4
        self.passes = self.built_at = 0
        self.next_try = FIRST_PASS
        self.last_updates = 0

    def for_pass(self, weights: Array, bias: Array, goal: Goal, reordered: bool) -> Screen | None:
        self.passes += 1
        if self.screen is not None and self._spent() > 4 * BUILDING_COST:
            self.screen, self.share = None, self.share / 2
        if self.screen is None:
            upkeep = 20 * self.last_updates * weights.size  # `holds` follows each update
            if self.passes >= self.next_try and self.work >= upkeep:
                self._build(weights, bias, goal)
        elif reordered:
            self.screen = self.screen._replace(positions=self._positions())
        return self.screen

    def passes_at_once(self) -> int:
        """Return how many passes, counting the current one, may run before the next `for_pass`."""
        if self.screen is not None:
            return 1
        return self.next_try - self.passes if self.passes < self.next_try else self.passes // 4

    def count_scans(self, n_scans: int, n_updates: int) -> None:
        """Record a call that made this many scans, where `for_pass` has counted one."""
        self.passes += max(n_scans, 1) - 1
        self.last_updates = n_updates // max(n_scans, 1)

    def discard(self) -> None:
        """Drop the screen, because the weights have moved too far from its reference."""
        self.screen = None
        if self._spent() < BUILDING_COST:
            self.share *= 1.5
        if self.share > MAX_SHARE:
            self.share, self.next_try = MAX_SHARE, self.passes * 3 // 2

    def _spent(self) -> float:
        """Return the work done with the current screen, in full passes."""
        return (self.passes - self.built_at) * self.share

    def _positions(self) -> Array:
        return np.flatnonzero(self.kept.take(self.examples.visits))

    def _build(self, weights: Array, bias: Array, goal: Goal) -> None:
        matrix, codes = self.examples.matrix, self.examples.codes
        clearances = functional_margins(linear_scores(matrix, weights, bias, 1), codes, goal)
        _divide_by_lengths(clearances, matrix.rows)
        sample = clearances[:: max(1, int(matrix.n_rows * self.share) // 200)]
        radius = float(np.sort(sample)[int(len(sample) * self.share)])
        self.built_at, self.kept = self.passes, ~(clearances > radius)
        self.screen = Screen(weights.copy(), bias.copy(), radius, self._positions(), self.kept)
        if not radius > 0:
            self.discard()


@compiled
def _divide_by_lengths(numbers: Array, rows: Rows) -> None:
    for i in range(len(numbers)):
        numbers[i] /= math.sqrt(squared_norm(row_at(rows, i)[0]) + 1.0)
