"""The fast path of `partial_fit`, for one more dense row of a known class."""

from typing import Any

import numpy as np

from rosenblatt.engine.online import SingleRowPass
from rosenblatt.training.outcome import CLEAN_PASS, MAX_ITER


class NextRow:
    """Learns one row quickly. The estimator drops it when any attribute is set."""

    @staticmethod
    def suits(estimator: Any) -> bool:
        unusual = estimator.class_weight is not None or hasattr(estimator, "feature_names_in_")
        return not unusual and SingleRowPass.suits(estimator._learner)

    def __init__(self, estimator: Any, given_classes: Any) -> None:
        self.engine, self.given_classes = SingleRowPass(estimator._learner), given_classes
        self.codes = {label: code for code, label in enumerate(estimator.classes_.tolist())}

    def learn(self, estimator: Any, X: Any, y: Any, classes: Any) -> bool:
        """Learn the row. Return False, and change nothing, if it needs the general path."""
        if type(y) is np.ndarray and y.shape == (1,) and y.dtype.kind not in "Mm":
            y = y.tolist()
        if type(X) is not np.ndarray or type(y) is not list or len(y) != 1:
            return False
        if (classes is not None and classes is not self.given_classes) or y[0].__hash__ is None:
            return False
        code = self.codes.get(y[0])
        if code is None or not (record := self.engine.learn(X, code)):
            return False
        learner, clean = self.engine.learner, not record["mistakes"]
        estimator.__dict__.update(
            converged_=clean,
            stop_reason_=CLEAN_PASS if clean else MAX_ITER,
            history_=[record],
            n_updates_=learner.n_updates,
            t_=learner.n_steps + 1.0,
        )
        return True
