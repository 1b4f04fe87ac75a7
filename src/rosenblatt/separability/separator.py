"""The proof that a plane separates, and the bound on updates that follows from it."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.exact import as_integers, nearest_floats
from rosenblatt.layouts import is_sparse
from rosenblatt.separability.algebra import products
from rosenblatt.separability.budget import OBJECT_COST, Budget
from rosenblatt.separability.system import BLOCK_CELLS, EPSILON, TINY, System

# Margins with a smaller relative difference than this count as equal.
CLOSE = 1e-8


@dataclass(frozen=True)
class Separator:
    plane: np.ndarray  # floats or fractions, in the data's units
    least: Fraction  # positive, and no a·v is smaller
    nearest: np.ndarray  # the ids whose a·v is about that


def prove_separator(
    system: System, plane: np.ndarray, budget: Budget, *, sharp: bool = False
) -> Separator | None:
    """Prove a positive lower bound on every a·v, or return None. Doubtful ones are done exactly.

    With `sharp`, the bound is also within CLOSE of the true least margin.
    """
    if plane.dtype != object and not np.isfinite(plane).all():
        return None
    ids, lower, ceiling = _lowest(system, nearest_floats(plane), budget)
    if ceiling <= 0:
        return None
    floor = lower.min()
    if sharp:
        enough = floor > ceiling * (1 - CLOSE) and len(ids) * system.n_unknowns > 1000
    else:
        enough = floor > ceiling / 2
    if enough:
        return Separator(plane, Fraction(floor), ids)
    budget.spend(5 * len(ids) * system.n_unknowns * OBJECT_COST)
    margins: list[Fraction] = []
    size = max(1, BLOCK_CELLS // 8 // system.n_unknowns)
    for start in range(0, len(ids), size):
        whole, unit = system.exact_margins(ids[start : start + size], plane)
        if whole.min() <= 0:
            return None
        margins += [Fraction(margin, unit) for margin in whole]
    least = min(margins)
    return Separator(plane, least, ids[np.array(margins) <= least * Fraction(1 + CLOSE)])


def _lowest(
    system: System, plane: np.ndarray, budget: Budget
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the ids that may have the least margin, their lower bounds, and its upper bound."""
    budget.spend(3 * len(system.codes) * system.row_work)
    ids, lower, ceiling = np.empty(0, np.intp), np.empty(0), np.inf
    with np.errstate(all="ignore"):
        for block in system.blocks:
            margins, errors = system.margins(block, plane), system.errors(block, plane)
            overflowed = ~np.isfinite(margins + errors)
            margins[overflowed], errors[overflowed] = 0, np.inf
            ceiling = min(ceiling, (margins + errors).min())
            reach = ceiling + abs(ceiling) * CLOSE
            floors = margins - errors
            old, new = lower <= reach, np.flatnonzero(floors <= reach)
            ids = np.append(ids[old], new + block.start * system.rivals)
            lower = np.append(lower[old], floors[new])
    return ids, lower, ceiling


def squared_length(vector: np.ndarray) -> Fraction:
    whole, unit = as_integers(vector)
    return Fraction(whole @ whole, unit**2)


def squared_radius(system: System) -> Fraction:
    """Return an upper bound on the squared length of a row, with the bias as a coordinate."""
    longest = Fraction(0)
    for block in system.blocks:
        rows = system.block(block)
        with np.errstate(all="ignore"):
            squares = rows.power(2) if is_sparse(rows) else rows * rows
            square = products(squares, np.ones((1, rows.shape[1])), system.is_compiled).max()
        if np.isfinite(square):
            longest = max(longest, Fraction(square))
        else:
            longest = max(longest, Fraction(abs(rows).max()) ** 2 * rows.shape[1])
    terms = system.X.shape[1] + 8
    return longest * Fraction(1 + terms * EPSILON) + Fraction(terms * TINY) + system.intercept


def mistake_bound(system: System, separator: Separator, radius: Fraction | None = None) -> int:
    """Return Novikoff's (R/γ)², rounded down. `radius` is `squared_radius`, if already known."""
    squared_gamma = separator.least**2 / squared_length(separator.plane)
    return math.floor(squared_update(system, radius) / squared_gamma)


def squared_update(system: System, radius: Fraction | None = None) -> Fraction:
    """Return Novikoff's R². An update of the joint rule moves two classes, which doubles it."""
    return (radius or squared_radius(system)) * min(system.rivals, 2)
