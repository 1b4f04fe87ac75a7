"""A trained model with all that it needs to read and label new rows."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rosenblatt.engine.learner import Learner
from rosenblatt.engine.linear import PlainLearner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.features.scaling import Scaling
from rosenblatt.model.outcome import CLEAN_PASS, Outcome
from rosenblatt.reading import Schema


@dataclass
class Model:
    """Methods take rows in the file's own units, one column for each of `schema.names`."""

    schema: Schema
    learner: Learner
    outcome: Outcome
    scaling: Scaling | None = None
    params: dict[str, Any] = field(default_factory=dict)  # an estimator's

    @classmethod
    def from_weights(cls, schema: Schema, weights: Any, bias: Any) -> Self:
        """The model of hyperplanes that are known to separate the training rows."""
        learner = PlainLearner(Settings(multiclass="ovr"), len(schema.classes), schema.width)
        learner.start_from(np.array(weights, float, ndmin=2), np.array(bias, float, ndmin=1))
        return cls(schema, learner, Outcome(CLEAN_PASS, converged=True))

    def scores(self, X: Any) -> Array:
        """Shape (rows,) for two classes, else (rows, classes)."""
        scores = self.learner.scores(Matrix(self.prepare(X)))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_codes(self, X: Any) -> Array:
        """Indices into `schema.classes`."""
        return self.learner.predict(Matrix(self.prepare(X))).astype(np.intp)

    def hyperplanes(self) -> tuple[Array, Array] | None:
        """Weights and biases in the file's own units, if the model is linear."""
        planes = self.learner.hyperplanes()
        return self.scaling.to_file_units(*planes) if planes and self.scaling else planes

    def prepare(self, X: Any) -> Any:
        """The rows as the learner takes them."""
        return self.scaling.apply(X) if self.scaling else X
