"""The verdict: search with more and more precise numbers until the result can be proven."""

from fractions import Fraction

import numpy as np

from rosenblatt.separability.arithmetic import DECIMALS, FLOATS, FRACTIONS
from rosenblatt.separability.blas import one_blas_thread
from rosenblatt.separability.budget import OBJECT_COST, Budget
from rosenblatt.separability.frame import Frame
from rosenblatt.separability.integers import decorrelate, unit_columns
from rosenblatt.separability.search import Attempt, Scan, batch_size, min_work, search
from rosenblatt.separability.separator import Separator, prove_separator
from rosenblatt.separability.system import System
from rosenblatt.separability.witness import Cancellation, prove_witness

# The search aims at a margin of 1, but any separating plane is enough, so it may stop at this one.
MIN_MARGIN = Fraction(1, 4)
PRECISIONS = (FLOATS, *DECIMALS, FRACTIONS)
Proof = Separator | Cancellation


def decide(system: System, budget: Budget) -> tuple[Proof, np.ndarray]:
    """Return a proof either way, and the ids that mattered most. It may raise OutOfBudget."""
    budget.require(min_work(system))
    with one_blas_thread(system.count * system.n_unknowns):
        return _decide(system, budget)


def _decide(system: System, budget: Budget) -> tuple[Proof, np.ndarray]:
    frame = Frame.standard(system)
    pool = system.spread(3 * batch_size(system))
    for arithmetic in PRECISIONS:
        attempt = search(system, frame, arithmetic, pool, MIN_MARGIN, budget)
        proof: Proof | None
        if attempt.active.witness is None:
            proof = prove_separator(system, attempt.plane, budget)
        else:
            proof = prove_witness(system, attempt.active.witness, budget)
        pool = np.union1d(attempt.pool, np.array(attempt.active.ids, np.intp))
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
    with FLOATS.context():
        violated = Scan(system, budget).worst(attempt.plane, MIN_MARGIN, 2 * batch_size(system))
    ids = np.union1d(pool, violated)
    budget.spend(2 * len(ids) * system.n_unknowns * OBJECT_COST)
    vectors, _ = unit_columns(decorrelate(system.integers(ids), budget))
    sample = System(vectors, np.ones(len(ids), np.int8), intercept=False)
    found = search(sample, Frame.raw(sample), FLOATS, np.arange(len(ids)), MIN_MARGIN, budget)
    witness = found.active.witness
    return None if witness is None else prove_witness(system, ids[witness], budget)
