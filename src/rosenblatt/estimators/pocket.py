"""The pocket perceptron."""

from typing import Any

from rosenblatt.engine.pocket import PocketLearner, PocketSettings
from rosenblatt.estimators.linear import LinearPerceptron


class PocketPerceptron(LinearPerceptron):
    """Trains as `Perceptron` does, and keeps the weights with the fewest training errors seen.

    S. Gallant, "Perceptron-based learning algorithms", IEEE Transactions on Neural Networks 1
    (1990): the pocket algorithm with ratchet. Each update is a candidate that may cost a look at
    every row, so `max_updates` has a default. `partial_fit` judges the pocket on each new batch.

    The parameters and attributes are those of `Perceptron`.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [4], [5]], [-1, -1, 1, -1, 1]
    >>> PocketPerceptron().fit(X, y).score(X, y)
    0.8
    """

    _learner_type = PocketLearner

    def __init__(
        self,
        *,
        max_iter: int = 1000,
        max_updates: int | None = PocketSettings.max_updates,
        tol: float | None = None,
        n_iter_no_change: int = 5,
        eta0: float = 1.0,
        margin: Any = 0.0,
        order: str = "cyclic",
        shuffle: bool = True,
        random_state: Any = 0,
        fit_intercept: bool = True,
        multiclass: str = "joint",
        class_weight: Any = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep(locals())
