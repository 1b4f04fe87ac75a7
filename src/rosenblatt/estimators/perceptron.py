"""The plain perceptron."""

from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike

from rosenblatt.engine.linear import PlainLearner
from rosenblatt.estimators.linear import LinearPerceptron
from rosenblatt.estimators.next_row import NextRow
from rosenblatt.estimators.parameters import PenaltyParameters, inherit_help
from rosenblatt.layouts import Labels, MatrixLike
from rosenblatt.locking import locks_of


@inherit_help
@dataclass(kw_only=True, repr=False, eq=False)
class Perceptron(LinearPerceptron, PenaltyParameters):
    """Rosenblatt's rule: for a row with y(w·x + b) <= margin, w += eta0·y·x and b += eta0·y.

    F. Rosenblatt, "The perceptron: a probabilistic model for information storage and organization
    in the brain", Psychological Review 65 (1958). It takes every parameter of scikit-learn's
    `Perceptron`. When the mistakes stall, it looks for a proof of linear separability, and goes on
    while a clean pass seems within reach. With `max_iter` above 1000, it never gives up on data
    that it has proven separable.

    Examples
    --------
    >>> model = Perceptron(order="first").fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> model.coef_, model.intercept_, model.n_updates_, model.stop_reason_
    (array([[1., 1.]]), array([-3.]), 7, 'clean pass')
    """

    _learner_type = PlainLearner
    _aims_to_converge = True
    tol: float | None = 1e-3

    def partial_fit(
        self,
        X: MatrixLike,
        y: Labels,
        classes: Labels | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        locks = locks_of(self)
        with locks.entry:  # `writes` would add a fifth to the cost of one row
            ready = None if locks.readers else self.__dict__.get("_ready")
            if not (ready and sample_weight is None and ready.learn(self, X, y, classes)):
                super().partial_fit(X, y, classes, sample_weight)
                self.__dict__["_ready"] = NextRow(self, classes) if NextRow.suits(self) else None
        return self
