"""What all the estimators share: scikit-learn's conventions around a learner."""

import copy
import secrets
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import winners
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.estimators import labels
from rosenblatt.layouts import as_dense
from rosenblatt.training import loop
from rosenblatt.training.outcome import MAX_ITER, Outcome
from rosenblatt.training.split import stratified_split


class BasePerceptron(ClassifierMixin, BaseEstimator):
    """A subclass names its learner, and hands its parameters to `_keep` in `__init__`."""

    _learner_type: ClassVar[type[Learner]]
    _scores_any_order: ClassVar[bool] = False
    _learner: Learner | None
    classes_: Array
    class_weight: Any
    random_state: Any
    verbose: int

    def fit(
        self,
        X: Any,
        y: Any,
        coef_init: Any = None,
        intercept_init: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        """Train until a clean pass, a stall or a cap; `stop_reason_` says which.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,), labels of any type
        coef_init : array-like of shape (1 or n_classes, n_features), the starting weights
        intercept_init : array-like of shape (1 or n_classes,), the starting biases
        sample_weight : array-like of shape (n_samples,), which scales each row's update
        """
        with self._whole_on_failure():
            settings, seed = self._settings(), self._seed()
            y = labels.as_labels(y)
            X = self._features(X, y, reset=True)
            classes, codes = labels.encode(y)
            if len(classes) < 2:
                raise InputError(
                    f"y has only one class, {classes[0]}. Training needs at least two."
                )
            self._check_weighted_classes(classes)
            learner = self._learner_type(settings.planned(len(y)), len(classes), X.shape[1], seed)
            self._start(learner, coef_init, intercept_init)
            held_out = None
            if settings.early_stopping:
                held_out = stratified_split(codes, 1 - settings.validation_fraction, seed)[1]
            examples = self._examples(X, classes, codes, sample_weight, settings, held_out)
            outcome = self._train(learner, examples)
        return self._conclude(learner, classes, outcome)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over these rows, going on from all before.

        A label that is new adds a class, so `classes` is never needed. `history_` and
        `stop_reason_` then speak of this pass, and `converged_` needs it to have been clean.
        """
        if isinstance(self.class_weight, str):
            raise InputError(
                "class_weight 'balanced' is not supported for partial_fit, which never sees all "
                "the labels. Pass a dict, for example from sklearn's compute_class_weight."
            )
        settings, learner = self._settings(), self._resumed()
        if settings.early_stopping:
            raise InputError("early_stopping should be False with partial_fit.")
        y = labels.as_labels(y)
        X = self._features(X, y, reset=learner is None)
        known = self.classes_ if learner else labels.encode(y)[0]
        if classes is not None:
            if labels.indices(named := labels.as_labels(classes), known) is None:
                known = labels.merged(known, named)
            self._check_weighted_classes(known)
        codes = labels.indices(y, known)
        if codes is None:
            known = labels.merged(known, y)
            codes = labels.indices(y, known)
        examples = self._examples(X, known, codes, sample_weight, settings)
        if learner is None:
            learner = self._learner_type(settings, len(known), X.shape[1], self._seed())
        elif len(known) > learner.n_classes:
            learner = copy.deepcopy(learner)  # here and below: a failure must leave the model whole
            learner.add_classes(np.asarray(labels.indices(self.classes_, known)), len(known))
        elif settings is not learner.settings or examples.may_overflow(settings.eta0):
            learner = copy.deepcopy(learner)
        learner.settings = settings
        self._publish(learner, known, loop.train_once(learner, examples))
        self.__dict__["_checked"] = settings
        return self

    def decision_function(self, X: Any) -> Array:
        """Scores of shape (n_samples,) for `classes_[1]`, or (n_samples, n_classes)."""
        scores = self._scores(self._matrix(X))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: Any) -> Array:
        """The class of each row. A score of exactly 0 predicts the positive class."""
        best = self._winners(self._matrix(X))
        return self.classes_.take(best, mode="clip")  # partial_fit may have met one class only

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are predicted right."""
        y = labels.as_labels(y)
        predicted = self.predict(X)
        if predicted.dtype == object:  # scikit-learn's metrics know few types
            y, predicted = y == predicted, np.ones(len(y), bool)
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

    def __setattr__(self, name: str, value: Any) -> None:
        """Forget what `partial_fit` keeps ready between calls."""
        self.__dict__.pop("_checked", None)
        self.__dict__.pop("_ready", None)
        super().__setattr__(name, value)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Store the arguments of `__init__` unchanged, as scikit-learn requires."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def _settings(self) -> Settings:
        """The parameters, checked anew only after an attribute has been set."""
        return self.__dict__.get("_checked") or self._learner_type.settings_type.pick(vars(self))

    @contextmanager
    def _whole_on_failure(self) -> Iterator[None]:
        before = self.__dict__.copy()
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _check_weighted_classes(self, classes: Array) -> None:
        if isinstance(self.class_weight, dict):
            named, present = set(self.class_weight), set(classes.tolist())
            if named - present and present - named:  # likely a misspelling
                raise InputError(f"class_weight names {named - present}, which y does not hold.")

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        if self.random_state is None:
            return secrets.randbits(63)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _features(self, X: Any, y: Array | None = None, *, reset: bool = False) -> Any:
        """X as an array or CSR matrix. The engine looks for NaN, as it reads X anyway."""
        ready = type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "fiub"
        if ready and reset:
            self.__dict__.pop("feature_names_in_", None)
            self.n_features_in_ = X.shape[1]
        elif not (
            ready
            and X.shape[1] == getattr(self, "n_features_in_", None)
            and not hasattr(self, "feature_names_in_")
        ):
            X = validate_data(self, X, accept_sparse="csr", ensure_all_finite=False, reset=reset)
            if X.dtype.kind not in "fiub":
                X = X.astype(np.float64)
        if y is not None and len(y) != X.shape[0]:
            raise InputError(
                f"Found input variables with inconsistent numbers of samples: X has "
                f"{X.shape[0]} rows and y has {len(y)} labels."
            )
        return X

    def _matrix(self, X: Any) -> Matrix:
        if not hasattr(self, "classes_"):
            check_is_fitted(self, "classes_")
        return Matrix(self._features(X), any_order=self._scores_any_order)

    def _examples(
        self,
        X: Any,
        classes: Array,
        codes: Any,
        sample_weight: Any,
        settings: Settings,
        held_out: Array | None = None,
    ) -> Examples:
        class_weight = self.class_weight
        if isinstance(class_weight, dict):
            class_weight = [class_weight.get(label, 1.0) for label in classes.tolist()]
        elif class_weight is not None:
            class_weight = compute_class_weight(
                class_weight, classes=np.arange(len(classes)), y=codes
            )
        return Examples(
            X,
            codes,
            sample_weight=_weights("sample_weight", sample_weight, len(codes)),
            class_weight=_weights("class_weight", class_weight, len(classes)),
            held_out=held_out,
            n_jobs=settings.n_jobs,
        )

    def _start(self, learner: Learner, coef: Any, intercept: Any) -> None:
        if getattr(self, "warm_start", False) and hasattr(self, "coef_"):
            coef = self.coef_ if coef is None else coef
            intercept = self.intercept_ if intercept is None else intercept
        if coef is not None or intercept is not None:
            learner.start_from(
                starting("coef_init", coef, (learner.n_vectors, learner.width)),
                starting("intercept_init", intercept, (learner.n_vectors,)),
            )

    def _train(self, learner: Learner, rows: Examples | loop.Passes) -> Outcome:
        return loop.train(learner, rows, after_pass=self._show if self.verbose else None)

    def _conclude(self, learner: Learner, classes: Array, outcome: Outcome) -> Self:
        self._publish(learner, classes, outcome)
        if outcome.stop_reason == MAX_ITER and not outcome.converged:
            self._warn_of_cap(learner, outcome)
        return self

    def _resumed(self) -> Learner | None:
        """The learner that `partial_fit` goes on with."""
        return getattr(self, "_learner", None)

    def _scores(self, matrix: Matrix) -> Array:
        assert self._learner is not None
        return self._learner.scores(matrix)

    def _winners(self, matrix: Matrix) -> Array:
        return winners(self._scores(matrix))

    def _publish(self, learner: Learner, classes: Array, outcome: Outcome) -> None:
        """Set the fitted attributes."""
        self._learner = learner
        self.__dict__.update(
            classes_=classes,
            converged_=outcome.converged,
            stop_reason_=outcome.stop_reason,
            history_=outcome.history,
            n_iter_=len(outcome.history),
            n_updates_=learner.n_updates,
            t_=learner.n_steps + 1.0,
        )

    def _show(self, history: list[PassRecord]) -> None:
        last = history[-1]
        print(f"-- Pass {len(history)}: {last['mistakes']} mistakes, loss {last['loss']:.6g}")

    def _warn_of_cap(self, learner: Learner, outcome: Outcome) -> None:
        """For the other algorithms, a set number of passes is the plan."""
        if learner.name != "plain" and learner.settings.tol is None:
            return
        finding = outcome.finding
        if finding is None or finding.verdict == "undecided":
            known = (
                "It is not known whether the data is linearly separable: ask check_separable. If "
                "it is, raise max_iter or standardise the features; if not, use "
                "AveragedPerceptron or PocketPerceptron."
            )
        elif finding.verdict == "separable":
            bound = None if any(learner.settings.margins) else finding.mistake_bound
            needs = f", by a margin that may take {bound:,} updates" if bound else ""
            known = (
                f"The data is linearly separable{needs}. Raise max_iter, standardise the features, "
                "or take the separator from check_separable."
            )
        else:
            known = (
                "The data is not linearly separable, so no number of passes will do. Use "
                "AveragedPerceptron or PocketPerceptron."
            )
        warnings.warn(
            f"Stopped at max_iter={len(outcome.history)} with training rows still wrong. {known}",
            ConvergenceWarning,
            stacklevel=4,
        )


def starting(name: str, value: Any, shape: tuple[int, ...]) -> Array:
    """Weights or biases that the user gave, as a float64 array of this shape."""
    if value is None:
        return np.zeros(shape)
    array = np.asarray(as_dense(value), np.float64)
    if array.shape != shape and not (shape[0] == 1 and array.size == shape[-1]):
        raise InputError(f"Provided {name} has shape {array.shape}; this data needs {shape}.")
    if not np.isfinite(array).all():
        raise InputError(f"Provided {name} contains NaN or infinity.")
    return np.ascontiguousarray(array).reshape(shape)


def _weights(name: str, value: Any, count: int) -> Array | None:
    if value is None:
        return None
    array = np.array(value, np.float64)
    if array.ndim == 0:
        array = np.full(count, array)
    if array.shape != (count,):
        raise InputError(f"{name} has shape {array.shape}, expected {(count,)}.")
    if not ((array >= 0) & (array < np.inf)).all():
        raise InputError(f"{name} must be finite and not negative.")
    return array
