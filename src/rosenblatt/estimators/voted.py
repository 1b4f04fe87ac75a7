"""The voted perceptron."""

from typing import Any

from rosenblatt.engine.voted import VotedLearner, VotedSettings
from rosenblatt.estimators.base import BasePerceptron


class VotedPerceptron(BasePerceptron):
    """Trains as `Perceptron` does; then each past weight vector votes once for each step it lasted.

    Y. Freund and R. Schapire, "Large margin classification using the perceptron algorithm",
    Machine Learning 37 (1999). All updates are stored, so the time to predict grows with their
    number. `decision_function` gives shares of the vote.

    The parameters and attributes are those of `Perceptron`, without `coef_`, `intercept_` and
    `warm_start`.

    Examples
    --------
    >>> model = VotedPerceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> (18 * model.decision_function([[3, 3], [0, 0]])).round()
    array([16., -8.])
    """

    _learner_type = VotedLearner

    def __init__(
        self,
        *,
        max_iter: int = VotedSettings.max_iter,
        max_updates: int | None = None,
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
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep(locals())
