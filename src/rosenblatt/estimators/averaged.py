"""The averaged perceptron."""

from dataclasses import dataclass

from rosenblatt.engine.linear import AveragedLearner, AveragedSettings
from rosenblatt.estimators.linear import LinearPerceptron
from rosenblatt.estimators.parameters import PenaltyParameters, inherit_help


@inherit_help
@dataclass(kw_only=True, repr=False, eq=False)
class AveragedPerceptron(LinearPerceptron, PenaltyParameters):
    """Trains as `Perceptron` does, and predicts with the mean of the weights after each step.

    M. Collins, "Discriminative training methods for hidden Markov models", EMNLP 2002. The mean is
    steadier than the last weights on data that is not separable. It may get a training row wrong
    even after a clean pass, and then `converged_` is false.

    It takes every parameter of `Perceptron`. By default it makes 10 passes.

    Examples
    --------
    >>> model = AveragedPerceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> (18 * model.coef_).round(), (18 * model.intercept_).round(), model.converged_
    (array([[31., 31.]]), array([-23.]), False)
    """

    _learner_type = AveragedLearner
    max_iter: int = AveragedSettings.max_iter
