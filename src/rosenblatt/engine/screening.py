"""Safe screening: leave out of a pass the rows that cannot be mistakes.

Take reference weights W0, under which a row x has the lead a. For any s >= 1, its lead under W is
at least s·a - |x|·|W - s·W0| (times √2 for a gap between two classes). So the rows with
a / |x| > radius stay right for as long as |W - s·W0| < s·radius, and a pass over the others makes
exactly the same updates.
"""

import math
from typing import NamedTuple

import numpy as np

from rosenblatt.engine.decisions import EPSILON, Goal
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.rows import Array, Rows, row_at, squared_norm
from rosenblatt.engine.scoring import leads, linear_scores
from rosenblatt.jit import compiled, inlined

# These choose only how fast a fit runs, never what it finds.
FIRST_PASS = 16  # short fits have no time to pay for a screen
LEAST_WORK = 50_000  # multiply-adds in a pass
BUILDING_COST = 3  # in full passes
WIDEST_SHARE = 0.4  # of the rows


class Screen(NamedTuple):
    weights: Array
    bias: Array
    radius: float
    positions: Array  # in the full pass, of the rows that are kept


@inlined
def holds(screen: Screen, weights: Array, bias: Array, joint: bool) -> bool:
    """Whether the rows left out are still certain to be right."""
    along = size = apart = 0.0
    for c in range(len(bias)):
        along, size = along + bias[c] * screen.bias[c], size + screen.bias[c] ** 2
        for j in range(weights.shape[1]):
            along += weights[c, j] * screen.weights[c, j]
            size += screen.weights[c, j] ** 2
    stretch = max(1.0, along / size)
    for c in range(len(bias)):
        apart += (bias[c] - stretch * screen.bias[c]) ** 2
        for j in range(weights.shape[1]):
            apart += (weights[c, j] - stretch * screen.weights[c, j]) ** 2
    distance = math.sqrt(2 * apart if joint else apart)
    # Room for the rounding of both leads and of the sums above, and for squares that underflow.
    rounding = (
        16 * (weights.size + len(bias) + 2) * EPSILON * (distance + stretch * math.sqrt(size))
    )
    return distance + rounding + 1e-150 < stretch * screen.radius


class Screener:
    """Decides, pass by pass, whether to screen and how many rows to keep."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.screen: Screen | None = None
        self.kept = np.empty(0, bool)
        self.share = WIDEST_SHARE / 4
        self.passes = self.built_at = 0
        self.next_try = FIRST_PASS
        self.last_updates = 0

    def for_pass(self, weights: Array, bias: Array, goal: Goal, reordered: bool) -> Screen | None:
        self.passes += 1
        if self.screen is not None and self._spent() > 4 * BUILDING_COST:
            self.screen, self.share = None, self.share / 2
        if self.screen is None:
            work = len(self.examples.visits) * self.examples.matrix.row_length * len(bias)
            upkeep = 20 * self.last_updates * weights.size  # `holds` follows each update
            if self.passes >= self.next_try and work >= max(LEAST_WORK, upkeep):
                self._build(weights, bias, goal)
        elif reordered:
            self.screen = self.screen._replace(positions=self._positions())
        return self.screen

    def discard(self) -> None:
        """The weights have turned too far."""
        self.screen = None
        if self._spent() < BUILDING_COST:
            self.share *= 1.5
        if self.share > WIDEST_SHARE:
            self.share, self.next_try = WIDEST_SHARE, self.passes * 3 // 2

    def _spent(self) -> float:
        """The work done under the present screen, in full passes."""
        return (self.passes - self.built_at) * self.share

    def _positions(self) -> Array:
        return np.flatnonzero(self.kept.take(self.examples.visits))

    def _build(self, weights: Array, bias: Array, goal: Goal) -> None:
        matrix, codes = self.examples.matrix, self.examples.codes
        clearances = leads(linear_scores(matrix, weights, bias, 1), codes, goal)
        _divide_by_lengths(clearances, matrix.rows)
        sample = clearances[:: max(1, int(matrix.n_rows * self.share) // 200)]
        radius = float(np.sort(sample)[int(len(sample) * self.share)])
        self.built_at, self.kept = self.passes, ~(clearances > radius)
        self.screen = Screen(weights.copy(), bias.copy(), radius, self._positions())
        if not radius > 0:
            self.discard()


@compiled
def _divide_by_lengths(numbers: Array, rows: Rows) -> None:
    for i in range(len(numbers)):
        numbers[i] /= math.sqrt(squared_norm(row_at(rows, i)[0]) + 1.0)
