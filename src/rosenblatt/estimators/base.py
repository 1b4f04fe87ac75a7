"""What all the estimators share: scikit-learn's conventions around a learner."""

import copy
import secrets
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, DataConversionWarning
from sklearn.metrics import accuracy_score
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import validate_data

from rosenblatt import labels
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import winners
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.estimators.advice import advice_at_cap, require_fitted
from rosenblatt.estimators.parameters import Parameters
from rosenblatt.language import tr
from rosenblatt.layouts import Labels, MatrixLike, as_dense
from rosenblatt.locking import reads, writes
from rosenblatt.training import loop
from rosenblatt.training.margin import typical_update_of
from rosenblatt.training.outcome import MAX_ITER, Outcome
from rosenblatt.training.split import stratified_split
from rosenblatt.weighting import checked_weights, class_weights

Load = Callable[[Settings, int], tuple[Array, loop.TrainingRows]]
_READY_TYPES = (np.ndarray, csr_array, csr_matrix)


class BasePerceptron(ClassifierMixin, BaseEstimator, Parameters):
    """A subclass names its learner, and declares its own parameters as fields of a dataclass."""

    _learner_type: ClassVar[type[Learner]]
    _scores_any_order: ClassVar[bool] = False
    _aims_to_converge: ClassVar[bool] = False  # if not, a fixed number of passes is normal
    _learner: Learner | None
    classes_: Array

    def fit(
        self,
        X: MatrixLike,
        y: Labels,
        coef_init: ArrayLike | None = None,
        intercept_init: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train until a clean pass, a stall or a cap; `stop_reason_` says which.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Labels of any type but fractional floats.
        coef_init : array-like of shape (1 or n_classes, n_features), optional
            The starting weights.
        intercept_init : array-like of shape (1 or n_classes,), optional
            The starting biases.
        sample_weight : array-like of shape (n_samples,), optional
            A factor for each row's updates. A row of weight 0 counts as absent.

        Returns
        -------
        self
        """
        y = labels.as_labels(y, DataConversionWarning)
        return self._fit(partial(self._load, X, y, sample_weight), coef_init, intercept_init)

    @writes
    def partial_fit(
        self,
        X: MatrixLike,
        y: Labels,
        classes: Labels | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Make one pass over these rows, continuing from all earlier training.

        Afterwards `history_` and `stop_reason_` describe this pass, and `converged_` is true only
        if it was clean.

        Parameters
        ----------
        X, y, sample_weight
            As for `fit`.
        classes : array-like, optional
            Labels to add as classes. It is never needed, since a new label in y adds a class.

        Returns
        -------
        self
        """
        settings, learner = self._settings(), self._resumed()
        if settings.early_stopping:
            raise InputError(tr("early_stopping should be False with partial_fit."))
        y = labels.as_labels(y, DataConversionWarning)
        X = self._features(X, y, reset=learner is None)
        known = self.classes_ if learner else labels.encode(y)[0]
        if classes is not None:
            named = labels.as_labels(classes)
            known = labels.merged(known, named) if labels.indices(named, known) is None else known
        if (codes := labels.indices(y, known)) is None:
            known = labels.merged(known, y)
            codes = labels.indices(y, known)
        assert codes is not None
        weights = checked_weights("sample_weight", sample_weight, len(y))
        by_class = class_weights(self.class_weight, known, None, complete=classes is not None)
        examples = Examples(
            X, codes, sample_weight=weights, class_weight=by_class, n_jobs=settings.n_jobs
        )
        if self._measures_margin and not settings.margins[1] and len(examples.visits):
            margin = learner.settings.margin if learner else 0
            margin = (
                margin
                if np.any(margin)
                else settings.eta0 * typical_update_of(loop.InMemory(examples))
            )
            settings = replace(settings, margin=margin)
        if learner is None:
            learner = self._learner_type(settings, len(known), X.shape[1], self._seed())
        elif len(known) > learner.n_classes:
            learner = self._copy(learner)  # here and below, so that an error changes nothing
            learner.add_classes(np.asarray(labels.indices(self.classes_, known)), len(known))
        elif settings is not learner.settings or examples.may_overflow(settings.eta0):
            learner = self._copy(learner)
        learner.settings = settings
        self._publish(learner, known, loop.train_once(learner, examples))
        self.__dict__["_checked"] = settings
        return self

    @reads
    def decision_function(self, X: MatrixLike) -> Array:
        """Score each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            With two classes, the score of `classes_[1]`.
        """
        scores = self._scores(self._matrix(X))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    @reads
    def predict(self, X: MatrixLike) -> Array:
        """Predict the class of each row. A score of exactly 0 predicts the positive class.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        best = self._winners(self._matrix(X))
        return self.classes_.take(best, mode="clip")  # partial_fit may have met one class only

    def score(self, X: MatrixLike, y: Labels, sample_weight: ArrayLike | None = None) -> float:
        """Return the share of rows that are predicted right. The parameters are as for `fit`."""
        y = labels.as_labels(y)
        predicted = self.predict(X)
        kinds = y.dtype.kind + predicted.dtype.kind
        if sample_weight is None and y.shape == predicted.shape and kinds in ("ii", "bb", "UU"):
            return float(np.mean(y == predicted))  # The metric's checks would take far longer.
        if predicted.dtype == object:  # scikit-learn's metrics refuse most Python objects
            y, predicted = y == predicted, np.ones(len(y), bool)
        return float(accuracy_score(y, predicted, sample_weight=sample_weight))

    @writes
    def set_params(self, **params: Any) -> Self:
        """Set parameters by name, and return the estimator."""
        return super().set_params(**params)

    @reads
    def __getstate__(self) -> dict[str, Any]:
        """Copy what training changes in place, since pickle reads it after the lock is released."""
        state = super().__getstate__().copy()
        state.pop("_checked", None)
        state.pop("_ready", None)
        changing = state.keys() & {"_learner", "coef_", "intercept_"}
        return state | self._copy({name: state[name] for name in changing})

    @writes
    def __setattr__(self, name: str, value: Any) -> None:
        """Set an attribute, and drop what `partial_fit` has cached between calls."""
        self.__dict__.pop("_checked", None)
        self.__dict__.pop("_ready", None)
        super().__setattr__(name, value)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @writes
    def _fit(self, load: Load, coef: Any = None, intercept: Any = None) -> Self:
        """Fit on any source of rows. After an error, the estimator is as it was before.

        `load` takes the settings and the seed. It records the features on the estimator, and
        returns the classes and the rows.
        """
        before = self.__dict__.copy()
        try:
            settings, seed = self._settings(), self._seed()
            if settings.early_stopping and settings.tol is None and not self._aims_to_converge:
                settings = replace(settings, tol=Settings.tol)
            classes, rows = load(settings, seed)
            settings = settings.planned(rows.n_rows)
            if self._measures_margin:
                settings = replace(settings, margin=settings.eta0 * typical_update_of(rows))
            learner = self._learner_type(settings, len(classes), self.n_features_in_, seed)
            if getattr(self, "warm_start", False) and hasattr(self, "coef_"):
                coef = self.coef_ if coef is None else coef
                intercept = self.intercept_ if intercept is None else intercept
            if coef is not None or intercept is not None:
                start_from(learner, coef, intercept, "_init")
            outcome = loop.train(learner, rows, after_pass=self._show if self.verbose else None)
        except BaseException:
            self.__dict__ = before
            raise
        self._publish(learner, classes, outcome)
        capped = outcome.stop_reason == MAX_ITER and not outcome.converged
        if capped and (advice := self._advice_at_cap(outcome, rows)):
            message = tr(
                "Stopped at max_iter={n} with training rows still wrong. {advice}",
                n=len(outcome.history),
                advice=advice,
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return self

    def _load(
        self, X: Any, y: Array, weights: Any, settings: Settings, seed: int
    ) -> tuple[Array, loop.InMemory]:
        """Prepare rows in memory for `_fit`. Rows of weight 0 are neither counted nor held out."""
        X = self._features(X, y, reset=True)
        classes, codes = encode_classes(y)
        weights, by_class = checked_weights("sample_weight", weights, len(y)), None
        if self.class_weight is not None:
            counted = codes if weights is None else codes[weights > 0]
            counts = np.bincount(counted, minlength=len(classes))
            by_class = class_weights(self.class_weight, classes, counts)
        examples = Examples(
            X, codes, sample_weight=weights, class_weight=by_class, n_jobs=settings.n_jobs
        )
        if settings.early_stopping:
            examples.require_rows()
            share = 1 - settings.validation_fraction
            examples.hold_out(*stratified_split(codes[examples.visits], share, seed))
        return classes, loop.InMemory(examples)

    def _copy(self, value: Any) -> Any:
        """Return a deep copy. A kernel function stays the same object, or it would seem changed."""
        return copy.deepcopy(
            value, {id(kept): kept for kept in vars(self).values() if callable(kept)}
        )

    def _settings(self) -> Settings:
        """Return the parameters as settings. They are checked again after any attribute is set."""
        if checked := self.__dict__.get("_checked"):
            return checked
        unknown = {"margin": 0.0} if self._measures_margin else {}
        return self._learner_type.settings_type.pick(vars(self) | unknown)

    @property
    def _measures_margin(self) -> bool:
        """Whether the margin is "auto", and the learner has no rule of its own for that."""
        is_auto = isinstance(self.margin, str) and self.margin == "auto"
        return is_auto and self._learner_type.settings_type.margin != "auto"

    def _seed(self) -> int:
        return seed_of(self.random_state)

    def _features(self, X: Any, y: Array | None = None, *, reset: bool = False) -> Any:
        """Return X as an array or CSR. It is not searched for NaN, since the engine does that."""
        ready = type(X) in _READY_TYPES and X.ndim == 2 and 0 not in X.shape
        ready = ready and X.dtype.kind in "fiub"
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
                tr(
                    "Found input variables with inconsistent numbers of samples: X has "
                    "{n_rows} rows and y has {n_labels} labels.",
                    n_rows=X.shape[0],
                    n_labels=len(y),
                )
            )
        return X

    def _matrix(self, X: Any) -> Matrix:
        if not hasattr(self, "classes_"):
            require_fitted(self, "classes_")
        return Matrix(self._features(X), any_order=self._scores_any_order)

    def _resumed(self) -> Learner | None:
        """Return the learner that `partial_fit` continues with, or None before any training."""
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
        print(
            tr("-- Pass {n}: {mistakes} mistakes, loss {loss:.6g}", n=len(history), **history[-1])
        )

    def _advice_at_cap(self, outcome: Outcome, rows: loop.TrainingRows) -> str | None:
        """Return what to do about stopping at `max_iter`, or None if that needs no warning."""
        # A penalty is a wish not to fit every row, so then only a missing stall is news.
        aims_to_converge = self._aims_to_converge and not getattr(self, "penalty", None)
        if self.tol is None and not aims_to_converge:
            return None
        finding = outcome.finding
        if finding and (self._measures_margin or np.any(self.margin)):
            finding = replace(finding, mistake_bound=None)  # It is for the rule with no margin.
        return advice_at_cap(finding, rows, aims_to_converge and not self.early_stopping)


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    if random_state is None:
        return secrets.randbits(63)
    return int(check_random_state(random_state).randint(2**31 - 1))


def encode_classes(y: Array) -> tuple[Array, Array]:
    """Return the classes and the codes, as `labels.encode` does, and refuse a single class."""
    classes, codes = labels.encode(y)
    if len(classes) < 2:
        raise InputError(
            tr("y has only one class, {label}. Training needs at least two.", label=classes[0])
        )
    return classes, codes


def start_from(learner: Learner, coef: Any, intercept: Any, suffix: str) -> None:
    """Give the learner the user's starting values. `suffix` ends their names in an error."""
    learner.start_from(
        _checked_start(f"coef{suffix}", coef, (learner.n_vectors, learner.n_features)),
        _checked_start(f"intercept{suffix}", intercept, (learner.n_vectors,)),
    )


def _checked_start(name: str, value: Any, shape: tuple[int, ...]) -> Array:
    array = np.zeros(shape) if value is None else np.asarray(as_dense(value), np.float64)
    if array.shape != shape and not (shape[0] == 1 and array.size == shape[-1]):
        raise InputError(
            tr(
                "Provided {name} has shape {shape}; this data needs {needed}.",
                name=name,
                shape=array.shape,
                needed=shape,
            )
        )
    if not np.isfinite(array).all():
        raise InputError(tr("Provided {name} contains NaN or infinity.", name=name))
    return np.ascontiguousarray(array).reshape(shape)
