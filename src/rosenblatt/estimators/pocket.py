"""The pocket perceptron."""

from dataclasses import dataclass

from rosenblatt.engine.pocket import PocketLearner, PocketSettings
from rosenblatt.estimators.linear import LinearPerceptron
from rosenblatt.estimators.parameters import inherit_help


@inherit_help
@dataclass(kw_only=True, repr=False, eq=False)
class PocketPerceptron(LinearPerceptron):
    """Trains as `Perceptron` does, and keeps the weights with the fewest training errors seen.

    S. Gallant, "Perceptron-based learning algorithms", IEEE Transactions on Neural Networks 1
    (1990): the pocket algorithm with ratchet. Each update is a candidate that may cost a look at
    every row, so `max_updates` has a default. `partial_fit` judges the pocket on each new batch.

    It takes no `penalty`, because it chooses its weights by their training errors alone.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [4], [5]], [-1, -1, 1, -1, 1]
    >>> PocketPerceptron().fit(X, y).score(X, y)
    0.8
    """

    _learner_type = PocketLearner
    max_updates: int | None = PocketSettings.max_updates
