"""A trained model, with all that it needs to read and label new records."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord
from rosenblatt.engine.linear import PlainLearner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import winners
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.features.features import Features
from rosenblatt.labels import as_labels, encode
from rosenblatt.language import tr
from rosenblatt.locking import reads, writes
from rosenblatt.model.calibration import Calibration, log_softmax
from rosenblatt.model.inputs import Inputs, Rows
from rosenblatt.reading.problems import in_python_terms
from rosenblatt.reading.schema import Schema
from rosenblatt.training.loop import train_once
from rosenblatt.training.outcome import CLEAN_PASS, Outcome
from rosenblatt.weighting import checked_weights


@dataclass(eq=False, repr=False)
class Model:
    """Fitted features, a learner and its labels. `train` and `load_model` give one.

    Its methods take raw records, whose columns are matched by name: a DataFrame, a dict or a list
    of dicts, a path or an open file. They also take an array or a sparse matrix with a column
    for each of `schema.names`. All values are in the training file's own units.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels. Of two, the positive one is last.
    coef_ : ndarray of shape (1 or n_classes, n_features_in_)
        The weights of a linear model, one for each of `schema.names`.
    intercept_ : ndarray of shape (1 or n_classes,)
    schema : Schema
        The columns, their categories and the classes.
    report : dict
        What `rosenblatt train --json` prints.
    converged_, stop_reason_, history_, n_iter_, n_updates_
        As in `Perceptron`.
    """

    features: Features
    learner: Learner
    outcome: Outcome = field(default_factory=Outcome)
    origin: dict[str, Any] = field(default_factory=dict)  # the version, source and options
    figures: dict[str, Any] = field(default_factory=dict)  # those of the report
    params: dict[str, Any] | None = None  # an estimator's, if this is the model of one
    checkpoint: dict[str, Any] | None = None  # how far an unfinished run had come
    calibration: Calibration | None = None
    threshold: float | None = None  # the probability from which the positive class is predicted
    class_weight: Array | None = None  # what the learner was trained with

    @classmethod
    def from_weights(
        cls,
        schema: Schema,
        weights: ArrayLike,
        bias: ArrayLike,
        *,
        multiclass: Any = "ovr",
        fit_intercept: bool = True,
    ) -> Self:
        """The model of hyperplanes that are known to separate the training rows."""
        settings = Settings(multiclass=multiclass, fit_intercept=fit_intercept)
        learner = PlainLearner(settings, len(schema.classes), schema.width)
        learner.start_from(np.array(weights, float, ndmin=2), np.array(bias, float, ndmin=1))
        return cls(Features(schema), learner, Outcome(CLEAN_PASS, converged=True))

    @reads
    def predict(self, X: Rows) -> Array:
        """The class of each row. A score of exactly 0 predicts the positive class.

        Parameters
        ----------
        X : DataFrame, dict, list of dicts, path, open file, array or sparse matrix

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return self.classes_[np.concatenate(list(map(self.predict_codes, self._rows(X))))]

    @reads
    def decision_function(self, X: Rows) -> NDArray[np.float64]:
        """The scores of each row.

        Parameters
        ----------
        X : DataFrame, dict, list of dicts, path, open file, array or sparse matrix

        Returns
        -------
        ndarray of shape (n_rows,) for `classes_[1]`, or else (n_rows, n_classes)
        """
        scores = np.concatenate(list(map(self.scores, self._rows(X))))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    @reads
    def predict_proba(self, X: Rows) -> NDArray[np.float64]:
        """The probability of each class.

        Parameters
        ----------
        X : DataFrame, dict, list of dicts, path, open file, array or sparse matrix

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            The columns are in the order of `classes_`.
        """
        return np.concatenate([self.probabilities(self.scores(part)) for part in self._rows(X)])

    @reads
    def score(self, X: Rows, y: ArrayLike | None = None) -> float:
        """The share of rows that are predicted right.

        Parameters
        ----------
        X : DataFrame, dict, list of dicts, path, open file, array or sparse matrix
        y : array-like of shape (n_rows,), optional
            The labels, unless X has the label column.
        """
        rows, codes, _ = self._labelled(X, y)
        return float(np.mean(self.predict_codes(rows) == codes))

    @writes
    def partial_fit(
        self,
        X: Rows,
        y: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make one pass over these rows. The features stay as they are; a new label adds a class.

        Parameters
        ----------
        X : DataFrame, dict, list of dicts, path, open file, array or sparse matrix
        y : array-like of shape (n_rows,), optional
            The labels, unless X has the label column.
        classes : array-like, optional
            Labels to add, although no row may have them.
        sample_weight : array-like of shape (n_rows,), optional
            Scales each row's update.
        """
        rows, codes, schema = self._labelled(X, y)
        if classes is not None:
            schema = schema.with_labels(encode(as_labels(classes))[0])[0]
        weights = checked_weights("sample_weight", sample_weight, len(codes))
        learner = copy.deepcopy(self.learner)  # A failure must leave the model whole.
        model = replace(self, learner=learner, figures={}, checkpoint=None).with_schema(schema)
        examples = Examples(rows, codes, sample_weight=weights, class_weight=model.class_weight)
        model.outcome = train_once(model.learner, examples)
        self.__dict__ = vars(model)
        return self

    def with_schema(self, schema: Schema) -> "Model":
        """The model for a schema that may have more classes. It shares the learner, which grows."""
        model = replace(self, features=replace(self.features, schema=schema))
        n_new = len(schema.classes) - len(self.classes_)
        if n_new:
            self.learner.add_classes(np.arange(self.learner.n_classes), len(schema.classes))
            model.calibration = model.threshold = None  # They were for the earlier classes.
            if self.class_weight is not None:
                model.class_weight = np.pad(self.class_weight, (0, n_new), constant_values=1)
        return model

    @property
    def shift(self) -> float:
        """What is added to the learner's score, so that a score of 0 is at the threshold."""
        if self.calibration is None or self.threshold is None:
            return 0.0
        return -self.calibration.score_at(self.threshold)

    def scores(self, rows: Any) -> Array:
        """For rows that `features` has made. The shape is (n_rows, 1 or n_classes)."""
        scores = self._predictor.scores(Matrix(rows))
        return scores if self.threshold is None else scores + self.shift

    def predict_codes(self, rows: Any) -> Array:
        """For rows that `features` has made, the places of their classes in `classes_`."""
        codes = (
            self._predictor.predict(Matrix(rows))
            if self.threshold is None
            else winners(self.scores(rows))
        )
        return codes.astype(np.intp)

    def logits(self, scores: Array) -> Array:
        if self.calibration is None:
            raise InputError(
                tr(
                    "This model has no probabilities: it is an unfinished run, or it was saved by "
                    "an earlier release, by check or from an estimator, or it has gained a class "
                    "since. Train it again with train."
                )
            )
        return self.calibration.slope * (scores - self.shift) + self.calibration.offsets

    def probabilities(self, scores: Array) -> Array:
        return np.exp(log_softmax(self.logits(scores)))

    @reads
    def hyperplanes(self) -> tuple[Array, Array] | None:
        """The weights and biases in the file's own units, if the model is linear."""
        planes = self.learner.hyperplanes()
        return planes and self.features.in_file_units(planes[0], planes[1] + self.shift)

    @property
    @reads
    def report(self) -> dict[str, Any]:
        schema = self.schema
        report = {
            "features": schema.features[:],
            "classes": schema.classes,
            "label": schema.label,
            "threshold": self.threshold,
            "algorithm": self.learner.name,
            "converged": self.converged_,
            "stop_reason": self.stop_reason_,
            "n_updates": self.n_updates_,
            "n_passes": self.n_iter_,
        }
        report |= copy.deepcopy(self.figures)
        if schema.pooled or schema.texts:  # There may be millions of weights.
            return report
        if planes := self.hyperplanes():
            w, b = (part.tolist() if len(part) > 1 else part[0].tolist() for part in planes)
            has_names = schema.categories or schema.cycles
            report |= {"w": w, "b": b} | ({"names": schema.names} if has_names else {})
        return report

    @property
    def schema(self) -> Schema:
        return self.features.schema

    @property
    def classes_(self) -> Array:
        return self.schema.class_values

    @property
    def n_features_in_(self) -> int:
        return self.schema.width

    @property
    def coef_(self) -> Array:
        return self._plane(0)

    @property
    def intercept_(self) -> Array:
        return self._plane(1)

    @property
    def converged_(self) -> bool:
        return self.outcome.converged

    @property
    def stop_reason_(self) -> str:
        return self.outcome.stop_reason

    @property
    def history_(self) -> list[PassRecord]:
        return self.outcome.history

    @property
    def n_iter_(self) -> int:
        return len(self.outcome.history)

    @property
    def n_updates_(self) -> int:
        return self.learner.n_updates

    def __repr__(self) -> str:
        sizes = tr(
            "{features:,} features, {classes:,} classes",
            features=len(self.schema.features),
            classes=len(self.classes_),
        )
        return f"<rosenblatt.Model: {self.learner.name}, {sizes}>"

    @writes
    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        # Another thread's first prediction may add cached values to them while pickle reads them.
        return state | {"features": copy.deepcopy(self.features)}

    @cached_property
    def _predictor(self) -> Learner:
        learner = self.learner.for_prediction()
        if type(learner) is PlainLearner and self.features.is_sparse:  # as `run_pass` lays them out
            learner = copy.copy(learner)
            learner.weights = np.asfortranarray(learner.weights)
        return learner

    @cached_property
    def _inputs(self) -> Inputs:
        return Inputs(self.features)

    def _plane(self, part: int) -> Array:
        if (planes := self.hyperplanes()) is None:
            raise AttributeError(
                tr("A {name} model has no weights of this kind.", name=self.learner.name)
            )
        return planes[part]

    def _rows(self, X: Rows) -> Iterator[Any]:
        with in_python_terms():
            yield from self._inputs.batches(X)

    def _labelled(self, X: Rows, y: Any) -> tuple[Any, Array, Schema]:
        """The learner's rows, their classes, and the schema with any new ones added."""
        with in_python_terms():
            rows, y = self._inputs.whole(X, y)
        labels, places = encode(as_labels(y))
        if len(places) != rows.shape[0] or not len(places):
            raise InputError(
                tr(
                    "X has {rows:,} rows, and y has {labels:,} labels.",
                    rows=rows.shape[0],
                    labels=len(places),
                )
            )
        schema, codes = self.schema.with_labels(labels)
        return rows, codes[places], schema
