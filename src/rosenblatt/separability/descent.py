"""The widest hyperplane of data with too many columns for an active set.

Accelerated projected gradient descent, with restarts, on the SVM's dual: minimise
½‖Σ αyx‖² - Σ α over α ≥ 0 with Σ αy = 0 if there is a bias. It only ever multiplies by X, so
sparse data stays sparse.
"""

from dataclasses import dataclass

import numpy as np

from rosenblatt.layouts import is_sparse
from rosenblatt.separability.blas import one_blas_thread
from rosenblatt.separability.budget import Budget
from rosenblatt.separability.system import System
from rosenblatt.separability.widest import GAP

MAX_STEPS = 10_000


@dataclass(frozen=True)
class Descent:
    plane: np.ndarray  # not proven to separate
    converged: bool
    weights: np.ndarray  # α; if no plane exists, it grows largest on the rows that overlap


def descend(system: System, budget: Budget) -> Descent:
    """Search for the widest plane, with at most half of the budget."""
    X, positive = system.X, system.codes.astype(bool)
    signs = np.where(positive, 1.0, -1.0)
    step_work = X.size * (8 if is_sparse(X) else 2) + 100 * len(signs) + 10 * system.n_unknowns
    alpha, scores = np.zeros(len(signs)), np.zeros(len(signs))
    alpha_ahead, scores_ahead, run, curvature = alpha, scores, 0, 0.0
    plane, converged = np.zeros(system.n_unknowns), False
    with one_blas_thread(X.size), np.errstate(all="ignore"):
        for _ in range(int(min(MAX_STEPS, budget.left / 2 / step_work))):
            budget.spend(step_work)
            moved = alpha_ahead + (1 - signs * scores_ahead) / (curvature or 1)
            new_alpha = _balance(moved, signs) if system.intercept else np.maximum(moved, 0)
            w = (new_alpha * signs) @ X
            new_scores, change = X @ w, new_alpha - alpha_ahead
            met = (change * signs) @ (new_scores - scores_ahead) / (change @ change)
            if met > curvature:  # the step was too long
                curvature = 1.5 * met
                continue
            low, high = new_scores[~positive].max(), new_scores[positive].min()
            least = (high - low) / 2 if system.intercept else min(high, -low)
            if least > 0:
                plane = (np.append(w, -(high + low) / 2) if system.intercept else w) * (1 / least)
                # Compare the margin with its upper bound, ‖w‖ / Σα.
                converged = least * new_alpha.sum() / (w @ w) > 1 - GAP / 100
            run = 0 if change @ (new_alpha - alpha) < 0 else run + 1
            push = run / (run + 3)
            alpha_ahead = new_alpha + push * (new_alpha - alpha)
            scores_ahead = new_scores + push * (new_scores - scores)
            alpha, scores = new_alpha, new_scores
            if converged or not np.isfinite(met):
                break
    return Descent(plane, bool(converged), alpha)


def _balance(alpha: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Return the nearest point with α ≥ 0 and Σ αy = 0, which is max(α - t·y, 0) for some t."""
    corners = alpha * signs  # the t at which each row's weight reaches zero
    order = np.argsort(corners)
    corners, ordered = corners[order], signs[order]
    # Past a corner, a positive row has left the sum and a negative one has joined it.
    totals = corners[ordered > 0].sum() - np.cumsum(corners * ordered)
    counts = np.count_nonzero(ordered > 0) - np.cumsum(ordered)
    last = max(np.count_nonzero(totals - counts * corners > 0) - 1, 0)
    shift = totals[last] / counts[last] if counts[last] else corners[last]
    return np.maximum(alpha - shift * signs, 0)
