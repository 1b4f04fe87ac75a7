"""The rows that a learner trains on."""

from typing import Any

import numpy as np

from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.language import tr

UNWEIGHTED = np.empty(0)
OVERFLOW_RISK = 1e15  # a pass over smaller numbers than this cannot overflow


class Examples:
    """Rows with their class indices and weights.

    `visits` lists the rows to train on, in the order of the current pass. It leaves out the rows
    of weight zero, and the `held_out` rows, which are for validation.
    """

    def __init__(
        self,
        X: Any,
        codes: Array,
        *,
        sample_weight: Array | None = None,
        class_weight: Array | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.matrix = Matrix(X)
        self.largest = self.matrix.largest(n_jobs)
        self.codes = np.require(codes, np.int32, ["C", "W"])
        self.sample_weight = UNWEIGHTED if sample_weight is None else sample_weight
        self.class_weight = UNWEIGHTED if class_weight is None else class_weight
        self.held_out: Array | None = None
        self.visits = np.arange(self.matrix.n_rows, dtype=np.uint32)
        if sample_weight is not None or class_weight is not None:
            self.visits = self.visits[self.weights() > 0]

    def hold_out(self, training: Array, validation: Array) -> None:
        """Set some rows aside for validation. Both arguments are positions in `visits`."""
        self.visits, self.held_out = self.visits[training], self.visits[validation]

    def weights(self) -> Array:
        """Return each row's sample weight times its class weight."""
        weights = np.ones(self.matrix.n_rows)
        if len(self.class_weight):
            weights *= self.class_weight[self.codes]
        if len(self.sample_weight):
            weights *= self.sample_weight
        return weights

    def may_overflow(self, eta: float) -> bool:
        """Return whether the features, the weights or `eta` are large enough to risk overflow."""
        heaviest = [w.max() for w in (self.sample_weight, self.class_weight) if len(w)]
        return max(self.largest, eta, *heaviest) > OVERFLOW_RISK

    def require_rows(self) -> None:
        if not len(self.visits):
            raise InputError(
                tr("Every training row has a weight of zero. Give some a positive one.")
            )
