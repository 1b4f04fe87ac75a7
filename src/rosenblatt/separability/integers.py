"""Exact linear algebra, on arrays of Python's integers."""

import math
from fractions import Fraction

import numpy as np

from rosenblatt.exact import as_integers
from rosenblatt.separability.algebra import eliminate
from rosenblatt.separability.budget import OBJECT_COST, Budget


def lowest_terms(matrix: np.ndarray) -> np.ndarray:
    """Divide each column by its common factor, and drop the columns of zeros."""
    factors = np.array([math.gcd(*column) for column in matrix.T.tolist()], dtype=object)
    used = factors != 0
    return matrix[:, used] // factors[used]


def unit_columns(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Divide each column by a power of two. Return floats of at most 1, and those powers."""
    units = np.array([1 << peak.bit_length() for peak in abs(matrix).max(axis=0)], dtype=object)
    return (matrix / units).astype(float), units


def decorrelate(matrix: np.ndarray, budget: Budget, is_compiled: bool) -> np.ndarray:
    """Return columns with exactly the same span that are clearly independent in floats.

    A column that is nearly a combination of others is replaced by its exact remainder. For a copy,
    or the last column of a one-hot group, the remainder is zero and is dropped. For a column that
    was computed from others it is the rounding error, which a proof must cancel too.
    """
    height, n_columns = matrix.shape
    budget.spend(height * n_columns * (min(height, n_columns) + OBJECT_COST))
    floats, units = unit_columns(matrix)
    table, pivots, others = eliminate(floats.T, 1e-6, is_compiled)
    if not len(others):
        return matrix
    columns = [matrix[:, pivots]]
    for column in others:
        mix = table[column]
        used = abs(mix) > 1e-11
        sources = pivots[used]
        budget.spend((height + 50) * (len(sources) + 1) * OBJECT_COST)
        shares = np.array([_simplest(share) for share in mix[used]], dtype=object)
        factors, common = as_integers(shares * units[column] / units[sources])
        columns.append(matrix[:, column] * common - matrix[:, sources] @ factors)
    return lowest_terms(np.column_stack(columns))


def _simplest(value: float) -> Fraction:
    simple = Fraction(value).limit_denominator(10_000)
    return simple if abs(simple - value) < 1e-12 else Fraction(value)


def cancelling_weights(matrix: np.ndarray, budget: Budget) -> np.ndarray | None:
    """Return integers, not all zero, with `weights @ matrix == 0`, by Bareiss's elimination."""
    count, n_columns = matrix.shape
    words = count * int(abs(matrix).max(initial=0)).bit_length() / 60
    budget.spend(count**2 * n_columns * (OBJECT_COST + words**2))
    equations, divisor = matrix.T.copy(), 1
    for step in range(count):
        candidates = step + np.flatnonzero(equations[step:, step])
        if not len(candidates):  # this row is a combination of those before it
            weights = np.zeros(count, dtype=object)
            weights[step] = divisor
            for known in reversed(range(step)):
                rest = equations[known, known + 1 :] @ weights[known + 1 :]
                weights[known] = -rest // equations[known, known]
            return weights
        equations[[step, candidates[0]]] = equations[[candidates[0], step]]
        pivot, below = equations[step, step:], equations[step + 1 :, step:]
        below[:] = (below * pivot[0] - below[:, :1] * pivot) // divisor
        divisor = pivot[0]
    return None
