"""The best separator by two measures: the widest margin, and the least bound on updates."""

import math
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np

from rosenblatt.separability.arithmetic import DECIMALS, FLOATS
from rosenblatt.separability.budget import Budget, OutOfBudget
from rosenblatt.separability.frame import Frame
from rosenblatt.separability.search import first_pool, search, union
from rosenblatt.separability.separator import CLOSE, Separator, prove_separator, squared_length
from rosenblatt.separability.system import EPSILON, System

# A margin counts as the widest when its square is within this relative gap of an upper bound.
GAP = 1e-7
FULL_MARGIN = 1 - Fraction(1, 10**20)
# With so few unknowns, long decimals cost little and give a textbook's figures exactly.
FEW_UNKNOWNS = 6


def squared_margin(separator: Separator, *, free_bias: bool) -> Fraction:
    measured = separator.plane[:-1] if free_bias else separator.plane
    return separator.least**2 / squared_length(measured)


def square_root(square: Fraction) -> float:
    with DECIMALS[0].context():
        return float((Decimal(square.numerator) / square.denominator).sqrt())


def improve(
    system: System, known: Separator, pool: np.ndarray, budget: Budget, *, free_bias: bool
) -> tuple[Separator, bool]:
    """Return the best separator found within the budget, and whether its margin is the widest.

    With `free_bias` that is the hard-margin SVM. Without, the bias counts as one more weight, as
    in Novikoff's theorem.
    """
    with suppress(OutOfBudget):
        for found, ceiling in _candidates(system, pool, budget, free_bias):
            margin = squared_margin(found, free_bias=free_bias)
            if abs(margin - ceiling) <= margin * Fraction(GAP):
                return found, True
            if margin > squared_margin(known, free_bias=free_bias):
                known = found
    return known, False


def _candidates(
    system: System, pool: np.ndarray, budget: Budget, free_bias: bool
) -> Iterator[tuple[Separator, Fraction]]:
    """Yield separators of growing precision, each with an upper bound on the squared margin."""
    units = Frame.standard(system, union(first_pool(system), pool)) if free_bias else None
    for arithmetic in DECIMALS if system.n_unknowns <= FEW_UNKNOWNS else (FLOATS, *DECIMALS):
        frame = units.with_free_bias(arithmetic) if units else Frame.raw(system)
        attempt = search(system, frame, arithmetic, pool, FULL_MARGIN, budget)
        active = attempt.active
        if active.witness is not None:
            continue  # a separator exists, so this witness comes from rounding
        plane = attempt.plane
        if arithmetic is FLOATS and free_bias and _is_far_away(plane, frame):
            plane = frame.plane(system, active.v.astype(object))
        found = prove_separator(system, plane, budget, sharp=True)
        if found is not None:
            pool = union(attempt.pool, active.ids)
            with arithmetic.context():
                vectors = frame.inequalities(system, active.ids, arithmetic)
                ceiling = _squared_ceiling(vectors, active.weights, free_bias)
            yield found, ceiling * Fraction(frame.scale[0]) ** 2


def _is_far_away(plane: np.ndarray, frame: Frame) -> bool:
    """Return whether the data is so far from the origin that a bias in floats spoils the margin."""
    with np.errstate(all="ignore"):
        return bool(
            CLOSE / 100 < EPSILON * abs(plane[:-1] * frame.centre).sum() < np.inf
            and np.isfinite(plane[-1])
        )


def _squared_ceiling(vectors: np.ndarray, weights: np.ndarray, free_bias: bool) -> Fraction:
    """Return the squared length of a weighted mean of the vectors a. No margin is wider.

    With a free bias each class must carry half the weight: this is half the distance between
    a point of one hull and a point of the other.
    """
    weights, is_positive = np.maximum(weights, 0), vectors[:, -1] > 0
    sides = [weights * is_positive, weights * ~is_positive] if free_bias else [weights]
    if not all(side.sum() > 0 for side in sides):
        return Fraction(0)
    shares = np.mean([side / side.sum() for side in sides], axis=0)
    mean = (shares[:, None] * vectors).sum(axis=0)
    square = ((mean[:-1] if free_bias else mean) ** 2).sum()
    return Fraction(square) if square < math.inf else Fraction(0)
