"""The plain perceptron."""

from typing import Any, Self

from rosenblatt.engine.linear import PlainLearner
from rosenblatt.estimators.linear import LinearPerceptron
from rosenblatt.estimators.next_row import NextRow


class Perceptron(LinearPerceptron):
    """Rosenblatt's rule: for a row with y(w·x + b) <= margin, w += eta0·y·x and b += eta0·y.

    F. Rosenblatt, "The perceptron: a probabilistic model for information storage and organization
    in the brain", Psychological Review 65 (1958). It takes every parameter of scikit-learn's
    `Perceptron`. When the mistakes stall, it looks for a proof of linear separability, and goes on
    if it finds one.

    Parameters
    ----------
    penalty : {None, "l2", "l1", "elasticnet"}
    alpha : float, the strength of the penalty
    l1_ratio : float, the share of L1 in "elasticnet"
    fit_intercept : bool
    max_iter : int, the most passes
    tol : float or None
        Passes stall when the share of mistakes has not fallen by `tol` for `n_iter_no_change`
        of them. With None, only a clean pass or a cap stops training.
    shuffle : bool, whether the cyclic order is shuffled before each pass
    verbose : int, print a line for each pass
    eta0 : float, the learning rate
    n_jobs : int or None, the most threads; None chooses. The result never depends on it.
    random_state : int, RandomState or None
    early_stopping : bool, judge a stall on a held-out `validation_fraction` of the rows
    validation_fraction : float
    n_iter_no_change : int
    class_weight : dict, "balanced" or None
    warm_start : bool, start `fit` from the last fit's weights
    order : {"cyclic", "first", "random"}, which mistake is corrected next
    margin : float, or a pair for the negative and the positive class
    max_updates : int or None
    multiclass : {"joint", "ovr"}

    Attributes
    ----------
    coef_ : ndarray of shape (1 or n_classes, n_features)
    intercept_ : ndarray of shape (1 or n_classes,)
    classes_ : ndarray of shape (n_classes,)
    converged_ : bool, whether the model gets every training row right
    stop_reason_ : {"clean pass", "not separable", "stall", "max_iter", "max_updates"}
    history_ : list of {"mistakes": int, "loss": float}, one for each pass
    n_iter_, n_updates_ : int
    t_ : float, one more than the number of steps taken

    Examples
    --------
    >>> model = Perceptron(order="first").fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> model.coef_, model.intercept_, model.n_updates_, model.stop_reason_
    (array([[1., 1.]]), array([-3.]), 7, 'clean pass')
    """

    _learner_type = PlainLearner

    def __init__(
        self,
        *,
        penalty: str | None = None,
        alpha: float = 0.0001,
        l1_ratio: float = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        eta0: float = 1.0,
        n_jobs: int | None = None,
        random_state: Any = 0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: Any = None,
        warm_start: bool = False,
        order: str = "cyclic",
        margin: Any = 0.0,
        max_updates: int | None = None,
        multiclass: str = "joint",
    ) -> None:
        self._keep(locals())

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over these rows, going on from all before. A new label adds a class."""
        ready = self.__dict__.get("_ready")
        if ready and sample_weight is None and ready.learn(self, X, y, classes):
            return self
        super().partial_fit(X, y, classes, sample_weight)
        self.__dict__["_ready"] = NextRow.for_estimator(self, classes)
        return self
