"""The short path of `partial_fit`, for one more row like those before."""

from typing import Any, Self

import numpy as np

from rosenblatt.engine.online import OneAtATime
from rosenblatt.training.outcome import CLEAN_PASS, MAX_ITER


class NextRow:
    """Holds for as long as no attribute of the estimator is set."""

    @classmethod
    def for_estimator(cls, estimator: Any, classes: Any) -> Self | None:
        unusual = estimator.class_weight is not None or hasattr(estimator, "feature_names_in_")
        if unusual or not OneAtATime.suits(estimator._learner):
            return None
        return cls(OneAtATime(estimator._learner), estimator.classes_, classes)

    def __init__(self, engine: OneAtATime, known: Any, given_classes: Any) -> None:
        self.engine, self.given_classes = engine, given_classes
        self.codes = {label: code for code, label in enumerate(known.tolist())}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of the estimator may no longer share its arrays with the learner."""
        return type(None), ()

    def learn(self, estimator: Any, X: Any, y: Any, classes: Any) -> bool:
        """False, with nothing changed, if the general path is needed."""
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
