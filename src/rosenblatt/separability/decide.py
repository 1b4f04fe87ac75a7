"""The verdict: search with more and more precise numbers until the result can be proven."""

from fractions import Fraction

import numpy as np

from rosenblatt.separability.arithmetic import DECIMALS, FLOATS, FRACTIONS
from rosenblatt.separability.budget import OBJECT_COST, Budget
from rosenblatt.separability.frame import Frame
from rosenblatt.separability.integers import decorrelate, unit_columns
from rosenblatt.separability.search import (
    Attempt,
    Scan,
    batch_size,
    first_pool,
    min_work,
    search,
    union,
)
from rosenblatt.separability.separator import Separator, prove_separator
from rosenblatt.separability.system import System
from rosenblatt.separability.witness import Cancellation, prove_witness

# The search aims at a margin of 1, but any separating plane is enough, so it may stop at this one.
MIN_MARGIN = Fraction(1, 4)
PRECISIONS = (FLOATS, *DECIMALS, FRACTIONS)
Proof = Separator | Cancellation


def decide(system: System, budget: Budget) -> tuple[Proof, np.ndarray]:
    """Return a proof either way, and the ids that mattered most. It may raise OutOfBudget."""
    proof, pool = _decide(system, budget, True)
    assert proof is not None
    return proof, pool


def refute(system: System, budget: Budget) -> Cancellation | None:
    """Return a witness if there is one. Do not take the time to prove that there is none."""
    proof, _ = _decide(system, budget, False)
    return proof if isinstance(proof, Cancellation) else None


def _decide(
    system: System, budget: Budget, needs_separator: bool
) -> tuple[Proof | None, np.ndarray]:
    budget.require(min_work(system))
    pool, pool_goal = first_pool(system), Fraction(1) if needs_separator else MIN_MARGIN
    frame = Frame.standard(system, pool)
    for arithmetic in PRECISIONS:
        attempt = search(system, frame, arithmetic, pool, MIN_MARGIN, budget, pool_goal)
        if attempt.is_solved and not needs_separator:
            return None, pool
        proof: Proof | None
        if attempt.active.witness is None:
            proof = prove_separator(system, attempt.plane, budget)
        elif proof := prove_witness(system, attempt.active.witness, budget):
            return proof, attempt.pool
        pool = union(attempt.pool, attempt.active.ids)
        if proof is None and arithmetic is FLOATS:
            proof = _refute_decorrelated(system, attempt, pool, budget)
        if proof is not None:
            return proof, pool
    raise AssertionError("A search in fractions is exact, so its result is always proven.")


def _refute_decorrelated(
    system: System, attempt: Attempt, pool: np.ndarray, budget: Budget
) -> Cancellation | None:
    """Search again in floats, on a sample in which nearly dependent columns are replaced.

    Columns computed from other columns are common, and long decimals would be far too slow.
    """
    violated = Scan(system, budget).worst(attempt.plane, MIN_MARGIN, 2 * batch_size(system))
    ids = union(pool, violated)
    proof = _refute_sample(system, ids, budget)
    if proof is None and len(ids) < system.count:  # rounding errors may separate so few rows
        proof = _refute_sample(system, union(ids, system.spread(4 * len(ids))), budget)
    return proof


def _refute_sample(system: System, ids: np.ndarray, budget: Budget) -> Cancellation | None:
    budget.spend(2 * len(ids) * system.n_unknowns * OBJECT_COST)
    vectors, _ = unit_columns(decorrelate(system.integers(ids), budget, system.is_compiled))
    sample = System(
        vectors, np.ones(len(ids), np.int8), intercept=False, is_compiled=system.is_compiled
    )
    found = search(sample, Frame.raw(sample), FLOATS, np.arange(len(ids)), MIN_MARGIN, budget)
    witness = found.active.witness
    return None if witness is None else prove_witness(system, ids[witness], budget)
