"""The base of the estimators that predict with `coef_` and `intercept_`."""

from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
from scipy import sparse

from rosenblatt.engine.learner import Learner
from rosenblatt.engine.linear import PlainLearner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import linear_scores, linear_winners
from rosenblatt.estimators.advice import require_fitted
from rosenblatt.estimators.base import BasePerceptron, start_from
from rosenblatt.layouts import as_dense
from rosenblatt.locking import reads, writes
from rosenblatt.training.outcome import Outcome

PLANES = "coef_", "intercept_"
MAX_EAGER_WEIGHTS = 2**14  # Computing so many costs less than the rest of a call.


class _DeferredPlane:
    """Computes `coef_` and `intercept_` when one is read, if `partial_fit` has put that off.

    It has no `__set__`, so the estimator's own attribute of that name is found first.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, estimator: Any, owner: type) -> Any:
        return self if estimator is None else _compute_plane(estimator, self.name)


@reads
def _compute_plane(estimator: Any, name: str) -> Any:
    attributes = vars(estimator)
    if learner := attributes.get("_learner"):
        for key, plane in zip(PLANES, learner.hyperplanes(), strict=True):
            attributes.setdefault(key, plane)
    if name not in attributes:
        raise AttributeError(f"{type(estimator).__name__!r} object has no attribute {name!r}")
    return attributes[name]


@dataclass(kw_only=True, repr=False, eq=False)
class LinearPerceptron(BasePerceptron):
    """As in scikit-learn, `coef_` and `intercept_` may be replaced, and then they are the model.

    Parameters
    ----------
    warm_start : bool
        Whether `fit` starts from the weights of the last fit.

    Attributes
    ----------
    coef_ : ndarray of shape (1 or n_classes, n_features)
        The weights that predict.
    intercept_ : ndarray of shape (1 or n_classes,)
        The biases that predict.
    """

    _scores_any_order = True
    warm_start: bool = False
    coef_ = cast(Any, _DeferredPlane())
    intercept_ = cast(Any, _DeferredPlane())

    @writes
    def sparsify(self) -> Self:
        """Make `coef_` a sparse matrix, and forget the rest of the training state."""
        require_fitted(self, "coef_")
        self.coef_ = sparse.csr_matrix(self.coef_)
        self._learner = None
        return self

    @writes
    def densify(self) -> Self:
        """Make `coef_` an array again."""
        require_fitted(self, "coef_")
        self.coef_ = as_dense(self.coef_)
        return self

    def _scores(self, matrix: Matrix) -> Array:
        if matrix.uses_few_columns and self._is_deferred():
            return super()._scores(matrix)
        return linear_scores(matrix, *self._planes(), self.n_jobs)

    def _winners(self, matrix: Matrix) -> Array:
        if matrix.uses_few_columns and self._is_deferred():
            return super()._winners(matrix)
        return linear_winners(matrix, *self._planes(), self.n_jobs)

    def _is_deferred(self) -> bool:
        """Whether nobody has read or replaced the weights since `partial_fit` put them off."""
        return vars(self).keys().isdisjoint(PLANES) and bool(vars(self).get("_learner"))

    def _planes(self) -> tuple[Array, Array]:
        weights = self.coef_ if type(self.coef_) is np.ndarray else as_dense(self.coef_)
        return np.asarray(weights, np.float64), np.ascontiguousarray(self.intercept_, np.float64)

    def _resumed(self) -> Learner | None:
        if self._is_deferred():
            return self._learner
        if not hasattr(self, "coef_"):
            return None
        learner = super()._resumed()  # it is of use only if `coef_` has not been replaced
        if learner and (planes := learner.hyperplanes()):
            pairs = zip(planes, (self.coef_, self.intercept_), strict=True)
            if all(ours is shown or np.array_equal(ours, shown) for ours, shown in pairs):
                return learner
        n_features = np.shape(self.coef_)[-1]
        learner = self._learner_type(self._settings(), len(self.classes_), n_features, self._seed())
        start_from(learner, self.coef_, self.intercept_, "_")
        return learner

    def _publish(self, learner: Learner, classes: Array, outcome: Outcome) -> None:
        goes_on = learner is vars(self).get("_learner")
        super()._publish(learner, classes, outcome)
        assert isinstance(learner, PlainLearner)
        if goes_on and learner.weights.size > MAX_EAGER_WEIGHTS and not learner.is_settled:
            for name in PLANES:
                self.__dict__.pop(name, None)
            return
        self.coef_, self.intercept_ = learner.hyperplanes()
