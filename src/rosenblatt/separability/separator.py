"""The proof that a plane separates, and the bound on updates that follows from it."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from rosenblatt.layouts import is_sparse
from rosenblatt.separability.arithmetic import nearest_floats
from rosenblatt.separability.budget import OBJECT_COST, Budget
from rosenblatt.separability.integers import as_integers
from rosenblatt.separability.system import BLOCK_CELLS, EPSILON, TINY, System

# Margins this close, relatively, count as the same.
CLOSE = 1e-8


@dataclass(frozen=True)
class Separator:
    plane: np.ndarray  # floats or fractions, in the data's units
    least: Fraction  # positive, and no a·v is smaller
    nearest: np.ndarray  # the ids whose a·v is about that


def prove_separator(
    system: System, plane: np.ndarray, budget: Budget, *, sharp: bool = False
) -> Separator | None:
    """Bound every a·v from below, exactly where floats leave doubt. None if one is not positive.

    With `sharp`, the bound is also within CLOSE of the truth.
    """
    if plane.dtype != object and not np.isfinite(plane).all():
        return None
    ids, lower, ceiling = _lowest(system, nearest_floats(plane), budget)
    if ceiling <= 0:
        return None
    floor = lower.min()
    if sharp:
        enough = floor > ceiling * (1 - CLOSE) and len(ids) * system.width > 1000
    else:
        enough = floor > ceiling / 2
    if enough:
        return Separator(plane, Fraction(floor), ids)
    budget.spend(5 * len(ids) * system.width * OBJECT_COST)
    margins: list[Fraction] = []
    size = max(1, BLOCK_CELLS // 8 // system.width)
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
    """The ids that may have the least margin, a floor under each, and a ceiling over the least."""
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
    """At least the squared length of the longest row, with the bias as a coordinate."""
    longest = Fraction(0)
    for block in system.blocks:
        rows = system.block(block)
        with np.errstate(all="ignore"):
            if is_sparse(rows):
                square = rows.power(2).sum(axis=1).max()
            else:
                square = np.einsum("ij,ij->i", rows, rows).max()
        if np.isfinite(square):
            longest = max(longest, Fraction(square))
        else:
            longest = max(longest, Fraction(abs(rows).max()) ** 2 * rows.shape[1])
    terms = system.X.shape[1] + 8
    return longest * Fraction(1 + terms * EPSILON) + Fraction(terms * TINY) + system.intercept


def mistake_bound(system: System, separator: Separator, radius_squared: Fraction) -> int:
    """Novikoff's (R/γ)², rounded down since updates are whole."""
    if system.rivals > 1:
        radius_squared *= 2  # an update moves two classes
    return math.floor(radius_squared * squared_length(separator.plane) / separator.least**2)
