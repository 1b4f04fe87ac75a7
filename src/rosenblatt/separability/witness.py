"""The proof that some inequalities cancel under positive weights, so that no plane meets all."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.separability.algebra import eliminate, products
from rosenblatt.separability.budget import OBJECT_COST, Budget
from rosenblatt.separability.integers import cancelling_weights, decorrelate, unit_columns
from rosenblatt.separability.system import EPSILON, TINY, System

# Up to this many rows, exact elimination is as quick as anything, and ½ comes out as 0.5.
FEW_ROWS = 8
SMALL_INTEGER = 2**16
DENOMINATOR = 5040  # a multiple of every number up to 10


@dataclass(frozen=True)
class Cancellation:
    ids: np.ndarray  # ascending
    weights: np.ndarray  # close to the true weights, which add up to 1


def prove_witness(system: System, ids: np.ndarray, budget: Budget) -> Cancellation | None:
    """Prove that these inequalities, or some of them, cancel. None if they do not."""
    ids = np.sort(ids)
    if system.exact is None and (enclosed := _enclose_in_floats(system, ids, budget)) is not None:
        return Cancellation(ids, enclosed)
    return prove_in_integers(system, ids, budget)


def prove_in_integers(system: System, ids: np.ndarray, budget: Budget) -> Cancellation | None:
    """Do as `prove_witness` does, for any values. The weights of a few rows are exact."""
    budget.spend(3 * len(ids) * system.n_unknowns * OBJECT_COST)
    matrix, is_compiled = system.integers(ids), system.is_compiled
    if len(ids) > FEW_ROWS:
        floats, _ = unit_columns(decorrelate(matrix, budget, is_compiled))
        budget.spend(3 * len(ids) ** 3)
        if floats.shape[1] == len(ids) - 1:
            if (enclosed := enclose_positive_weights(floats, is_compiled)) is not None:
                return Cancellation(ids, enclosed)
        elif len(eliminate(floats.T, 1e-9, is_compiled)[1]) == len(ids):
            return None  # they are clearly independent, so skip the elimination
    weights = cancelling_weights(matrix, budget)
    if weights is None or weights.min() < 0 < weights.max():
        return None
    used = weights != 0
    return Cancellation(ids[used], (weights[used] / weights.sum()).astype(float))


def _enclose_in_floats(system: System, ids: np.ndarray, budget: Budget) -> np.ndarray | None:
    """Return proven weights, or None if floats cannot prove them. It needs no long integers."""
    count, given = len(ids), system.floats(ids)
    with np.errstate(all="ignore"):
        # A shift and a change of units keep every witness valid. A constant column becomes zero.
        points = given - given[0] if system.intercept else given
        peaks = abs(points).max(axis=0)
        if not peaks.all():
            used = peaks != 0
            given, points, peaks = given[:, used], points[:, used], peaks[used]
        vectors = system.inequalities(ids, points / peaks, 1.0)
        budget.spend(3 * count**2 * vectors.shape[1])
        if vectors.shape[1] >= count:
            units = np.tile(_integer_units(given, points, peaks, system.intercept), system.rivals)
            vectors = _without_dependent_columns(vectors, units, system.is_compiled)
    if vectors.shape[1] != count - 1:
        return None
    return enclose_positive_weights(vectors, system.is_compiled)


def _integer_units(
    given: np.ndarray, points: np.ndarray, peaks: np.ndarray, intercept: bool
) -> np.ndarray:
    """Return for each column of `points / peaks` a factor that makes it small integers, or 0.

    This must hold of the true values, not only of the rounded ones. So it looks at `given`.
    """
    farthest = given[abs(points).argmax(axis=0), np.arange(len(peaks))]
    has_two_values = ((points == 0) | (given == farthest)).all(axis=0)
    is_whole = (given == np.rint(given)).all(axis=0) & (peaks < SMALL_INTEGER)
    units = np.where(has_two_values, 1.0, np.where(is_whole, peaks, 0.0))
    return np.append(units, 1.0) if intercept else units


def _without_dependent_columns(
    vectors: np.ndarray, units: np.ndarray, is_compiled: bool
) -> np.ndarray:
    """Drop the dependent columns, if all are proven to be combinations of the others.

    That is so in a one-hot group. Elimination suggests the factors, and a product checks them. It
    is exact in floats, since it has only small integers.
    """
    table, chosen, others = eliminate(vectors.T, 1e-9, is_compiled)
    whole = np.rint(vectors * units)
    factors = np.rint(table[others] * DENOMINATOR * units[others, None] / units[chosen])
    factors[:, units[chosen] == 0] = 0
    is_exact = abs(factors).max(initial=0) * len(chosen) * SMALL_INTEGER < 2**53
    combined = products(whole[:, chosen], factors, is_compiled)
    if is_exact and units[others].all() and (combined == DENOMINATOR * whole[:, others]).all():
        return vectors[:, chosen]
    return vectors


def enclose_positive_weights(vectors: np.ndarray, is_compiled: bool) -> np.ndarray | None:
    """Prove that k vectors of k - 1 numbers cancel under positive weights, and estimate those.

    The weights solve a square system M·λ = e, whose last equation says that they add up to 1. If
    R is any matrix with ‖I - R·M‖ ≤ θ < 1, then M is regular, and for x = R·e,
    ‖λ - x‖ ≤ ‖(I - R·M)·x‖ / (1 - θ). Both norms are bounded with room for the rounding of each
    product, and for two roundings of each entry of M, which must be at most 1 in size.
    """
    count = len(vectors)
    matrix = np.ones((count, count))
    matrix[:-1] = vectors.T
    with np.errstate(all="ignore"):
        table, pivots, others = eliminate(matrix, 0.0, is_compiled)
        if len(others):
            return None
        inverse, matrix = table[pivots], matrix[pivots]
        weights, sizes = inverse[:, pivots.argmax()], abs(inverse)
        residual = products(inverse, matrix.T, is_compiled)
        residual.ravel()[:: count + 1] -= 1
        probes = np.ones((2, count))
        probes[1] = abs(weights)
        slack = products(probes, abs(matrix), is_compiled) * ((count + 8) * EPSILON) + TINY
        bounds = products(abs(residual), probes, is_compiled) + products(sizes, slack, is_compiled)
        theta, error = bounds.max(axis=0).tolist()
    # 1 / (1 - θ) is under 4/3. The rest of the factor 2 covers the rounding of these bounds.
    return weights if theta < 0.25 and weights.min() > 2 * error + TINY else None
