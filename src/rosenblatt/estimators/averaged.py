"""The averaged perceptron."""

from typing import Any

from rosenblatt.engine.linear import AveragedLearner, AveragedSettings
from rosenblatt.estimators.linear import LinearPerceptron


class AveragedPerceptron(LinearPerceptron):
    """Trains as `Perceptron` does, and predicts with the mean of the weights after each step.

    M. Collins, "Discriminative training methods for hidden Markov models", EMNLP 2002. The mean is
    steadier than the last weights on data that is not separable. It may get a training row wrong
    even after a clean pass, and then `converged_` is false.

    The parameters and attributes are those of `Perceptron`.

    Examples
    --------
    >>> model = AveragedPerceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> (18 * model.coef_).round(), (18 * model.intercept_).round(), model.converged_
    (array([[31., 31.]]), array([-23.]), False)
    """

    _learner_type = AveragedLearner

    def __init__(
        self,
        *,
        max_iter: int = AveragedSettings.max_iter,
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
        warm_start: bool = False,
        n_jobs: int | None = None,
        verbose: int = 0,
    ) -> None:
        self._keep(locals())
