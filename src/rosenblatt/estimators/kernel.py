"""The kernel perceptron."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from sklearn.utils import Tags

from rosenblatt.engine.kernel.learner import KernelLearner
from rosenblatt.engine.kernel.settings import KernelName
from rosenblatt.engine.rows import Array
from rosenblatt.estimators.advice import require_fitted
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.parameters import Margin, inherit_help
from rosenblatt.language import tr
from rosenblatt.locking import reads
from rosenblatt.training.outcome import Outcome
from rosenblatt.training.rows import TrainingRows


@inherit_help
@dataclass(repr=False, eq=False)
class KernelPerceptron(BasePerceptron):
    """The dual form: a row's score is the sum of alpha·y·K(x, row) over the training rows, plus b.

    A mistake on a row adds `eta0` to its alpha. M. Aizerman, E. Braverman and L. Rozonoer,
    "Theoretical foundations of the potential function method in pattern recognition learning",
    Automation and Remote Control 25 (1964).

    The defaults aim at accuracy on new data. `average=False` gives the plain rule.

    It stores rows, not weights, so it takes no `penalty` or `warm_start`. Two defaults depend on
    the data. `margin="auto"` is a share of what an update adds to its own row's score, or 0 in the
    plain rule. `max_iter=None` is 1000 in the plain rule or on up to 50 rows. Otherwise it goes
    from 10 down to 2 on large data, where later passes skip the rows that were clearly right.

    Parameters
    ----------
    kernel : {"rbf", "poly", "linear", "precomputed"} or callable
        A callable takes two matrices, and returns the kernel's value for each pair of rows.
    gamma : float or {"scale", "auto"}
        The coefficient of "rbf" and "poly", as in scikit-learn's `SVC`.
    degree : int
        The degree of "poly".
    coef0 : float
        The constant term of "poly".
    average : bool
        Whether to predict with a mean of the models after each step. Later ones count more.
    intercept_step : float or "auto"
        How far b moves for each unit of alpha. "auto" is K(x, x) / 32, or 1 in the plain rule.
    budget : int or None
        The greatest number of support rows to keep after each `fit` or `partial_fit`.
    cache_size : float
        Megabytes for the Gram matrix. If it needs more, it is computed in parts.
    device : {"cpu", "cuda"}
        "cuda" uses a GPU, through CuPy.

    Attributes
    ----------
    alpha_ : ndarray of shape (n_samples,)
        The coefficient of each training row. With more than two classes, its largest one.
    support_ : ndarray of shape (n_support,)
        The numbers of the rows whose alpha is not 0.
    support_vectors_ : ndarray or sparse matrix of shape (n_support, n_features)
        Those rows.
    dual_coef_ : ndarray of shape (1 or n_classes, n_support)
        Their alpha·y.
    intercept_ : ndarray of shape (1 or n_classes,)
    coef_ : ndarray of shape (1 or n_classes, n_features)
        The weights, for the linear kernel only.
    gamma_ : float
        The value of `gamma` that was used.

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
    kernel: KernelName | Callable[[Any, Any], Any] = "rbf"
    gamma: float | Literal["scale", "auto"] = "scale"
    degree: int = 3
    coef0: float = 0.0
    _: KW_ONLY
    average: bool = True
    margin: Margin | Literal["auto"] = "auto"
    max_iter: int | None = None  # type: ignore[assignment]
    intercept_step: float | Literal["auto"] = "auto"
    budget: int | None = None
    cache_size: float = 200.0
    device: Literal["cpu", "cuda"] = "cpu"

    @property
    @reads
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
    @reads
    def dual_coef_(self) -> Array:
        return self._fitted.coefficients()[0].T

    @property
    @reads
    def intercept_(self) -> Array:
        return self._fitted.coefficients()[1]

    @property
    @reads
    def coef_(self) -> Array:
        if (planes := self._fitted.hyperplanes()) is None:
            raise AttributeError(tr("coef_ is only available with the linear kernel."))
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
        require_fitted(self, "classes_")
        assert isinstance(self._learner, KernelLearner)
        return self._learner

    def _advice_at_cap(self, outcome: Outcome, rows: TrainingRows) -> str | None:
        if self.average:
            return None
        return tr("Raise max_iter, or use average=True if this kernel cannot separate the classes.")
