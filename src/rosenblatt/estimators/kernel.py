"""The kernel perceptron."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rosenblatt.engine.kernel.learner import KernelLearner
from rosenblatt.engine.learner import Learner
from rosenblatt.engine.rows import Array
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.training.outcome import Outcome


class KernelPerceptron(BasePerceptron):
    """The dual form: a row's score is the sum of alpha·y·K(x, row) over the training rows, plus b.

    A mistake on a row adds `eta0` to its alpha. M. Aizerman, E. Braverman and L. Rozonoer,
    "Theoretical foundations of the potential function method in pattern recognition learning",
    Automation and Remote Control 25 (1964).

    The defaults aim at accuracy on new data. `average=False` gives the plain rule.

    Parameters
    ----------
    kernel : "rbf", "poly", "linear", "precomputed" or a function of two matrices
    gamma, degree, coef0 : as in scikit-learn's `SVC`
    average : predict with a mean of all the models along the way, in which later ones count more
    margin : a number, a pair (negative, positive), or "auto": 0 in the plain rule, else a
        share of what an update adds to its own row's score
    intercept_step : how far b moves for each unit of alpha, or "auto": 1 in the plain rule, else
        K(x, x) / 32
    max_iter : the most passes, or None: 1000 in the plain rule or on up to 50 rows, else from 10
        down to 2 on large data, where passes after the first skip rows that were far from wrong
    budget : the most support rows to keep after each `fit` or `partial_fit`
    cache_size : megabytes for the Gram matrix, which is never built if it needs more
    device : "cpu", or "cuda" for a GPU through CuPy

    The other parameters are those of `Perceptron`.

    Attributes
    ----------
    alpha_ : (n_samples,), each training row's share; with more than two classes, its largest
    support_ : (n_support,), the numbers of the rows whose alpha is not 0
    support_vectors_ : (n_support, n_features), those rows
    dual_coef_ : (1 or n_classes, n_support), their alpha·y
    intercept_ : (1 or n_classes,)
    coef_ : (1 or n_classes, n_features), for the linear kernel only
    gamma_ : the number that `gamma` came to

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
    >>> KernelPerceptron().fit(X, y).predict(X)
    array([-1,  1,  1, -1])
    >>> plain = KernelPerceptron("poly", gamma=1, degree=2, coef0=1, average=False, shuffle=False)
    >>> plain.fit(X, y).alpha_, plain.intercept_
    (array([8., 6., 6., 5.]), array([-1.]))
    """

    _learner_type = KernelLearner
    kernel: Any

    def __init__(
        self,
        kernel: Any = "rbf",
        gamma: float | str = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        *,
        average: bool = True,
        margin: Any = "auto",
        max_iter: int | None = None,
        max_updates: int | None = None,
        tol: float | None = None,
        n_iter_no_change: int = 5,
        eta0: float = 1.0,
        order: str = "cyclic",
        shuffle: bool = True,
        random_state: Any = 0,
        fit_intercept: bool = True,
        intercept_step: float | str = "auto",
        multiclass: str = "joint",
        class_weight: Any = None,
        budget: int | None = None,
        cache_size: float = 200.0,
        device: str = "cpu",
        verbose: int = 0,
    ) -> None:
        self._keep(locals())

    @property
    def alpha_(self) -> Array:
        alpha = np.zeros(self._fitted.n_rows)
        np.add.at(alpha, self.support_, np.abs(self.dual_coef_).max(axis=0))
        return alpha

    @property
    def support_(self) -> Array:
        return self._fitted.expansion.numbers.copy()

    @property
    def support_vectors_(self) -> Any:
        return self._fitted.expansion.rows.astype(np.float64)

    @property
    def dual_coef_(self) -> Array:
        return self._fitted.coefficients()[0].T

    @property
    def intercept_(self) -> Array:
        return self._fitted.coefficients()[1]

    @property
    def coef_(self) -> Array:
        if (planes := self._fitted.hyperplanes()) is None:
            raise AttributeError("coef_ is only available with the linear kernel.")
        return planes[0]

    @property
    def gamma_(self) -> float:
        return self._fitted.expansion.kernel.gamma

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.kernel, str) and self.kernel == "precomputed"
        return tags

    @property
    def _fitted(self) -> KernelLearner:
        check_is_fitted(self, "classes_")
        assert isinstance(self._learner, KernelLearner)
        return self._learner

    def _warn_of_cap(self, learner: Learner, outcome: Outcome) -> None:
        """For an average, a set number of passes is the plan."""
        if not self._fitted.settings.average:
            warnings.warn(
                f"Stopped at max_iter={len(outcome.history)} with training rows still wrong. Raise "
                "max_iter, or use average=True if this kernel cannot separate the classes.",
                ConvergenceWarning,
                stacklevel=4,
            )
