"""Whether the gap between the classes is no wider than the rounding errors in the data.

XOR stays XOR if a column is added that is the sum of the other two. But sums of floats are
rounded, and a hyperplane can separate the rows by those errors alone.
"""

from typing import Any

import numpy as np

from rosenblatt.exact import nearest_floats
from rosenblatt.separability.algebra import products
from rosenblatt.separability.budget import Budget
from rosenblatt.separability.separator import Separator
from rosenblatt.separability.system import BLOCK_CELLS, System
from rosenblatt.separability.widest import improve

ROUNDING = 1e-14  # the relative error of a few operations, or of a number saved with 15 digits
# Centring a column drops its first digits and keeps its errors, which then look this large.
ROUNDING_AFTER_CENTRING = 1e-10
SAMPLED_ROWS = 200


def only_by_rounding(
    system: System, separator: Separator, pool: np.ndarray, budget: Budget, dtype: Any
) -> bool:
    """Judge a separator that `decide` found. `dtype` is the type in which the data was given."""
    is_narrow = isinstance(dtype, np.dtype) and dtype == np.float32
    error = float(np.finfo(np.float32).eps) if is_narrow else ROUNDING
    if not _rests_on_errors(system, separator, error):
        return False
    # The search scales the columns, so it may use one of mere errors where that is not needed.
    best, _ = improve(system, separator, pool, budget, free_bias=False)
    return _rests_on_errors(system, best, error)


def _rests_on_errors(system: System, separator: Separator, error: float) -> bool:
    plane, limit = separator.plane, min(SAMPLED_ROWS, BLOCK_CELLS // system.n_unknowns + 2)
    with np.errstate(all="ignore"):
        least = separator.least if plane.dtype == object else float(separator.least)
        plane = nearest_floats(plane / least)
        # The least margin is now 1. Could errors in the values of a nearest row undo it?
        ids = separator.nearest[:limit]
        nearest = system.inequalities(ids, system.floats(ids), 0.0)
        if 1 < error * abs(nearest * plane).sum(axis=1).max() < np.inf:
            return True
        # Do the columns cancel in every score, so that only their errors are left?
        rows, weights = system.floats(system.spread(limit)), system.split(plane)[0]
        rows = rows - rows[0]
        terms = products(abs(rows), abs(weights), system.is_compiled).max()
        scores = products(rows, weights, system.is_compiled)
        return bool(abs(scores).max() < ROUNDING_AFTER_CENTRING * terms < np.inf)
