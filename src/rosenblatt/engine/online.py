"""Learning from one dense row at a time, where the overhead of a call is most of the cost."""

import numpy as np

from rosenblatt.engine import sweep
from rosenblatt.engine.decisions import Goal
from rosenblatt.engine.examples import OVERFLOW_RISK
from rosenblatt.engine.learner import PassRecord
from rosenblatt.engine.linear import PlainLearner
from rosenblatt.engine.rows import Array, squared_norm
from rosenblatt.jit import compiled

DECLINED = -1.0
_FLOAT64 = np.dtype(np.float64)


class SingleRowPass:
    """A plain learner's pass over one row. All that is the same for each row is prepared once."""

    @classmethod
    def suits(cls, learner: object) -> bool:
        if type(learner) is not PlainLearner or not learner.weights.flags.c_contiguous:
            return False
        settings = learner.settings
        plain = settings.order == "cyclic" and learner.hyperplanes()[0] is learner.weights
        return plain and settings.max_updates is None and settings.eta0 < OVERFLOW_RISK

    def __init__(self, learner: PlainLearner) -> None:
        self.learner, self.weights, self.shape = learner, learner.weights, (1, learner.n_features)
        settings, k = learner.settings, learner.n_vectors
        # Passing an argument to Numba costs more than the row, so the small ones share an array.
        self._rule = np.array(
            [*learner.goal, settings.eta0, settings.fit_intercept, *[0] * k], float
        )
        self._visit = np.zeros(2, np.int32)

    def learn(self, X: Array, code: int) -> PassRecord | None:
        """Learn the row. Return None, and change nothing, if it needs the general path."""
        if X.shape != self.shape or X.dtype is not _FLOAT64 or not X.flags.carray:
            return None
        learner = self.learner
        if learner.weights is not self.weights:  # a sparse pass has put them in Fortran order
            return None
        mistakes, loss = _learn(X, code, learner.weights, learner.bias, self._rule, self._visit)
        if loss == DECLINED:
            return None
        learner.n_steps += 1
        learner.n_updates += mistakes
        return {"mistakes": mistakes, "loss": loss}


@compiled
def _learn(
    X: Array, code: int, weights: Array, bias: Array, numbers: Array, visit: Array
) -> tuple[int, float]:
    length = np.sqrt(squared_norm(X[0]))
    if not length < OVERFLOW_RISK:
        return 0, DECLINED
    visit[1], nothing = code, bias[:0]
    goal = Goal(numbers[0] != 0, int(numbers[1]), numbers[2], numbers[3])
    # `rounding_bound` has room for the rounding of the length. Adding 1 covers its underflow.
    data = sweep.Data(X, visit[1:], nothing, nothing, length + 1.0)
    rule = sweep.Rule(goal, numbers[4], numbers[5], sweep.CYCLIC, False)
    work = sweep.Workspace(weights, bias, weights[:0], nothing, visit[:0], numbers[6:])
    part = sweep.PassSlice(visit[:1], 0, 1, 1, 0, 0.0, weights[:0])
    status, _, mistakes, loss, _, _ = sweep.sweep(
        data, rule, work, part, True, None, None, None, None
    )
    return mistakes, DECLINED if status == sweep.OVERFLOWED else loss
