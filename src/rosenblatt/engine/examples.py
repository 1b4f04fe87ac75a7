"""The rows that a learner trains on."""

from typing import Any

import numpy as np

from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError

UNWEIGHTED = np.empty(0)
FAR_BEYOND_DATA = 1e15


class Examples:
    """Rows with their class indices and weights.

    `visits` lists the rows that count, in the order of the current pass. Rows with a weight of
    zero and `held_out` rows are not among them.
    """

    def __init__(
        self,
        X: Any,
        codes: Array,
        *,
        sample_weight: Array | None = None,
        class_weight: Array | None = None,
        held_out: Array | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.matrix = Matrix(X)
        self.largest = self.matrix.largest(n_jobs)
        self.codes = np.require(codes, np.int32, ["C", "W"])
        self.sample_weight = UNWEIGHTED if sample_weight is None else sample_weight
        self.class_weight = UNWEIGHTED if class_weight is None else class_weight
        self.held_out = held_out
        self.visits = np.arange(self.matrix.n_rows, dtype=np.uint32)
        if sample_weight is not None or class_weight is not None or held_out is not None:
            counted = self.weights() > 0
            if held_out is not None:
                counted[held_out] = False
            self.visits = self.visits[counted]

    def weights(self) -> Array:
        """Each row's sample weight times its class weight."""
        weights = np.ones(self.matrix.n_rows)
        if len(self.class_weight):
            weights *= self.class_weight[self.codes]
        if len(self.sample_weight):
            weights *= self.sample_weight
        return weights

    def may_overflow(self, eta: float) -> bool:
        """Whether a pass meets numbers large enough for that to be a risk."""
        heaviest = [
            weights.max() for weights in (self.sample_weight, self.class_weight) if len(weights)
        ]
        return max(self.largest, eta, *heaviest) > FAR_BEYOND_DATA

    def require_rows(self) -> None:
        if not len(self.visits):
            raise InputError("Every training row has a weight of zero. Give some a positive one.")
