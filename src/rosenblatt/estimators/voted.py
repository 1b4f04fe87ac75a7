"""The voted perceptron."""

from dataclasses import dataclass

from rosenblatt.engine.voted import VotedLearner, VotedSettings
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.parameters import inherit_help


@inherit_help
@dataclass(kw_only=True, repr=False, eq=False)
class VotedPerceptron(BasePerceptron):
    """Trains as `Perceptron` does; then each past weight vector votes once for each step it lasted.

    Y. Freund and R. Schapire, "Large margin classification using the perceptron algorithm",
    Machine Learning 37 (1999). All updates are stored, so the time to predict grows with their
    number. `decision_function` gives shares of the vote.

    It stores updates, not weights. So it takes no `penalty` or `warm_start`, and has no `coef_`.

    Examples
    --------
    >>> model = VotedPerceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> (18 * model.decision_function([[3, 3], [0, 0]])).round()
    array([16., -8.])
    """

    _learner_type = VotedLearner
    max_iter: int = VotedSettings.max_iter
