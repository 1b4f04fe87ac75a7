"""The verdict: search in ever more precise numbers until what is found can be proven."""

from fractions import Fraction

import numpy as np

from rosenblatt.separability.arithmetic import DECIMALS, FLOATS, FRACTIONS
from rosenblatt.separability.budget import OBJECT_COST, Budget
from rosenblatt.separability.frame import Frame
from rosenblatt.separability.integers import unit_columns, untangle
from rosenblatt.separability.search import Attempt, Scan, batch_size, least_work, search
from rosenblatt.separability.separator import Separator, prove_separator
from rosenblatt.separability.system import System
from rosenblatt.separability.witness import Cancellation, prove_witness

# Any plane that separates will do, so the search may stop short of the margin 1 that it aims at.
CLEAR = Fraction(1, 4)
LADDER = (FLOATS, *DECIMALS, FRACTIONS)


def decide(system: System, budget: Budget) -> tuple[Separator | Cancellation, np.ndarray]:
    """A proof either way, and the ids that mattered most. Raises OutOfBudget."""
    budget.require(least_work(system))
    frame = Frame.standard(system)
    pool = system.spread(3 * batch_size(system))
    for arithmetic in LADDER:
        attempt = search(system, frame, arithmetic, pool, CLEAR, budget)
        proof: Separator | Cancellation | None
        if attempt.active.witness is None:
            proof = prove_separator(system, attempt.plane, budget)
        else:
            proof = prove_witness(system, attempt.active.witness, budget)
        pool = np.union1d(attempt.pool, np.array(attempt.active.ids, np.intp))
        if proof is None and arithmetic is FLOATS:
            proof = _refute_untangled(system, attempt, pool, budget)
        if proof is not None:
            return proof, pool
    raise AssertionError("What is found in fractions is true.")


def _refute_untangled(
    system: System, attempt: Attempt, pool: np.ndarray, budget: Budget
) -> Cancellation | None:
    """Try floats again on a sample, in columns that they can tell apart.

    Columns computed from other columns are common, and far too slow to leave to long decimals.
    """
    with FLOATS.context():
        violated = Scan(system, budget).worst(attempt.plane, CLEAR, 2 * batch_size(system))
    ids = np.union1d(pool, violated)
    budget.spend(2 * len(ids) * system.width * OBJECT_COST)
    vectors, _ = unit_columns(untangle(system.integers(ids), budget))
    sample = System(vectors, np.ones(len(ids), np.int8), intercept=False)
    found = search(sample, Frame.raw(sample), FLOATS, np.arange(len(ids)), CLEAR, budget)
    witness = found.active.witness
    return None if witness is None else prove_witness(system, ids[witness], budget)
