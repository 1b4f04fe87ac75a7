"""The base of the estimators that predict with `coef_` and `intercept_`."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from rosenblatt.engine.learner import Learner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import linear_scores, linear_winners
from rosenblatt.estimators.base import BasePerceptron, starting
from rosenblatt.layouts import as_dense
from rosenblatt.training.outcome import Outcome


class LinearPerceptron(BasePerceptron):
    """As in scikit-learn, `coef_` and `intercept_` may be replaced, and then they are the model."""

    _scores_any_order = True
    coef_: Any
    intercept_: Array
    n_jobs: int | None

    def sparsify(self) -> Self:
        """Keep only `coef_`, as a sparse matrix. Training would go on from there afresh."""
        check_is_fitted(self, "coef_")
        self.coef_ = sparse.csr_matrix(self.coef_)
        self._learner = None
        return self

    def densify(self) -> Self:
        """Make `coef_` an array again."""
        check_is_fitted(self, "coef_")
        self.coef_ = as_dense(self.coef_)
        return self

    def _scores(self, matrix: Matrix) -> Array:
        return linear_scores(matrix, *self._planes(), self.n_jobs)

    def _winners(self, matrix: Matrix) -> Array:
        return linear_winners(matrix, *self._planes(), self.n_jobs)

    def _planes(self) -> tuple[Array, Array]:
        return np.asarray(as_dense(self.coef_), np.float64), np.ascontiguousarray(
            self.intercept_, np.float64
        )

    def _resumed(self) -> Learner | None:
        if not hasattr(self, "coef_"):
            return None
        learner = super()._resumed()
        if learner and (planes := learner.hyperplanes()):
            pairs = zip(planes, (self.coef_, self.intercept_), strict=True)
            if all(ours is shown or np.array_equal(ours, shown) for ours, shown in pairs):
                return learner
        width = np.shape(self.coef_)[-1]
        learner = self._learner_type(self._settings(), len(self.classes_), width, self._seed())
        learner.start_from(
            starting("coef_", self.coef_, (learner.n_vectors, width)),
            starting("intercept_", self.intercept_, (learner.n_vectors,)),
        )
        return learner

    def _publish(self, learner: Learner, classes: Array, outcome: Outcome) -> None:
        super()._publish(learner, classes, outcome)
        planes = learner.hyperplanes()
        assert planes is not None
        self.coef_, self.intercept_ = planes
