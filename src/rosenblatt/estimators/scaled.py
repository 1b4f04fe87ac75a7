"""A model from the command line, as Python sees it."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_array

from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.features.scaling import Scaling
from rosenblatt.reading import Schema


class ScaledPerceptron(ClassifierMixin, BaseEstimator):
    """A fitted `estimator` behind the filling and scaling that it was trained with.

    Rows, `coef_` and `intercept_` are in the file's own units. To read a file as the commands do:
    `read_dataset(path, like=model.schema).X`.
    """

    _SHARED = ("classes_", "converged_", "history_", "n_features_in_", "n_iter_", "n_updates_")

    def __init__(self, estimator: BasePerceptron, schema: Schema, scaling: Scaling) -> None:
        self.estimator, self.schema, self.scaling = estimator, schema, scaling

    def __getattr__(self, name: str) -> Any:
        if name in ("coef_", "intercept_") and hasattr(linear := self.estimator, "coef_"):
            coef, intercept = self.scaling.to_file_units(linear.coef_, linear.intercept_)
            return coef if name == "coef_" else intercept
        if name in (*self._SHARED, "stop_reason_"):
            return getattr(self.estimator, name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train afresh, with the same filling and scaling."""
        self.estimator.fit(self._prepared(X), y, sample_weight=sample_weight)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        self.estimator.partial_fit(self._prepared(X), y, classes, sample_weight)
        return self

    def decision_function(self, X: Any) -> Array:
        return self.estimator.decision_function(self._prepared(X))

    def predict(self, X: Any) -> Array:
        return self.estimator.predict(self._prepared(X))

    def _prepared(self, X: Any) -> Any:
        if hasattr(X, "columns") and self.schema.named:
            if missing := [name for name in self.schema.names if name not in X.columns]:
                raise InputError(f"X lacks the column {missing[0]!r}, which the model uses.")
            X = X[list(self.schema.names)]
        X = check_array(X, "csr", dtype=np.float64, ensure_all_finite="allow-nan")
        if X.shape[1] != self.schema.width:
            raise InputError(f"X has {X.shape[1]} features; the model takes {self.schema.width}.")
        return self.scaling.apply(Matrix(X).X if sparse.issparse(X) else X)
