"""The proof that some inequalities cancel under positive weights, so that no plane meets all."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.separability.budget import OBJECT_COST, Budget
from rosenblatt.separability.integers import cancelling_weights, decorrelate, unit_columns
from rosenblatt.separability.system import EPSILON, TINY, System

# Up to this many rows, exact elimination is as quick as anything, and ½ comes out as 0.5.
FEW_ROWS = 8


@dataclass(frozen=True)
class Cancellation:
    ids: np.ndarray  # ascending
    weights: np.ndarray  # close to the true weights, which add up to 1


def prove_witness(system: System, ids: np.ndarray, budget: Budget) -> Cancellation | None:
    """Prove that these inequalities, or some of them, cancel. None if they do not."""
    ids = np.unique(ids)
    budget.spend(3 * len(ids) * system.n_unknowns * OBJECT_COST)
    matrix = system.integers(ids)
    if len(ids) > FEW_ROWS:
        floats, _ = unit_columns(decorrelate(matrix, budget))
        if floats.shape[1] == len(ids) - 1:
            budget.spend(3 * len(ids) ** 3)
            if (enclosed := enclose_positive_weights(floats)) is not None:
                return Cancellation(ids, enclosed)
        elif np.linalg.matrix_rank(floats, rtol=1e-9) == len(ids):
            return None  # they are clearly independent, so skip the elimination
    weights = cancelling_weights(matrix, budget)
    if weights is None or weights.min() < 0 < weights.max():
        return None
    used = weights != 0
    return Cancellation(ids[used], (weights[used] / weights.sum()).astype(float))


def enclose_positive_weights(vectors: np.ndarray) -> np.ndarray | None:
    """Prove that k vectors of k - 1 numbers cancel under positive weights, and estimate those.

    The weights solve a square system M·λ = e, whose last equation says that they add up to 1. If
    R is any matrix with ‖I - R·M‖ ≤ θ < 1, then M is regular and ‖λ - x‖ ≤ ‖R(e - M·x)‖ / (1 - θ)
    for any x. Both norms are bounded with room for the rounding of each product and of M itself.
    """
    count = len(vectors)
    matrix = np.vstack([vectors.T, np.ones(count)])
    identity = np.eye(count)
    try:
        inverse = np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        return None
    weights = inverse[:, -1]
    with np.errstate(all="ignore"):
        slack = (count + 8) * EPSILON * abs(matrix) + TINY
        theta = abs(identity - inverse @ matrix).sum(axis=1) + abs(inverse) @ slack.sum(axis=1)
        residual = abs(identity[-1] - matrix @ weights) + slack @ abs(weights) + TINY
        # 1 / (1 - θ) is under 4/3. The rest of the factor 2 covers the rounding of these bounds.
        error = 2 * (abs(inverse) @ residual).max() + TINY
    return weights if theta.max() < 0.25 and weights.min() > error else None
