"""What `Tagger` and `Segmenter` share: scikit-learn's conventions around a model of sentences."""

import copy
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from inspect import signature
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.random import RandomState
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from rosenblatt.atomic import Name
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import COUNT, Check, Settings, require
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import seed_of
from rosenblatt.language import tr
from rosenblatt.locking import reads, writes
from rosenblatt.tagging.file import assemble_tagger, tagger_contents, write_tagger
from rosenblatt.tagging.model import DEFAULT_PASSES, MARGIN, SequenceModel


class Predictions(list[list[Any]]):
    """A list of lists that NumPy takes as one object for each sentence.

    `cross_val_predict` joins predictions with NumPy, which refuses lists of different lengths.
    """

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return np.fromiter(self, object, len(self))


def wrong_type(name: str, value: object, wanted: str) -> InputError:
    return InputError(
        tr(
            "{name} is {value}, but it must be {wanted}.",
            name=name,
            value=reprlib.repr(value),
            wanted=wanted,
        )
    )


def as_list(items: Any, name: str, wanted: str) -> list[Any]:
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise wrong_type(name, items, wanted)
    return items.tolist() if isinstance(items, np.ndarray) else list(items)


def _fitted(read: Any) -> Any:
    return property(lambda self: read(self._fitted_model()))


@dataclass(kw_only=True, repr=False, eq=False)
class SequenceEstimator(BaseEstimator):
    max_iter: int = DEFAULT_PASSES
    margin: float | Literal["auto"] = "auto"
    shuffle: bool = True
    random_state: int | RandomState | None = 0

    _checks: ClassVar[dict[str, Check]] = {"margin": MARGIN}

    history_ = _fitted(lambda model: model.outcome.history)
    stop_reason_ = _fitted(lambda model: model.outcome.stop_reason)
    n_iter_ = _fitted(lambda model: len(model.outcome.history))
    n_updates_ = _fitted(lambda model: model.learner.n_updates)
    margin_ = _fitted(lambda model: model.margin)

    @property
    @reads
    def state_features_(self) -> dict[tuple[str, Any], float]:
        """The weight of each pair of a feature's name and a tag. Keep it: it is slow to make."""
        return self._fitted_model().state_features()

    @property
    @reads
    def transition_features_(self) -> dict[tuple[Any, Any], float]:
        """The weight of each legal pair of a tag and the next, highest first."""
        return self._fitted_model().transition_features()

    @reads
    def strongest_features(self, n: int = 10) -> dict[Any, list[tuple[str, float]]]:
        """Return, for each tag, the names and weights of the `n` features that favour it most."""
        if not COUNT[0](n):
            raise InputError(tr("n must be {wanted}. Got {value!r}.", wanted=COUNT[1], value=n))
        return self._fitted_model().strongest_features(n)

    @writes
    def set_params(self, **params: Any) -> Self:
        """Set parameters by name, and return the estimator."""
        return super().set_params(**params)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def __dir__(self) -> list[str]:
        """Leave out the slow attributes, which a notebook would read to show the estimator."""
        return [name for name in super().__dir__() if name not in ("state_features_", "size_")]

    @reads
    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds what a model file does, so it is small and later releases can open it."""
        state = super().__getstate__().copy()
        return (
            state | {"_model": tagger_contents(self._with_params())} if "_model" in state else state
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_model" in state:
            state = state | {"_model": assemble_tagger(*state["_model"])}
        super().__setstate__(state)

    @classmethod
    def _around(cls, model: SequenceModel) -> Self:
        accepted = signature(cls).parameters
        estimator = cls(**{name: value for name, value in model.params.items() if name in accepted})
        estimator._model = model
        return estimator

    @reads
    def _save(self, path: Name) -> None:
        write_tagger(self._with_params(), path)

    def _with_params(self) -> SequenceModel:
        model = copy.copy(self._fitted_model())
        model.params = {k: v for k, v in self.get_params().items() if k != "user_words"}
        if isinstance(self.random_state, RandomState):
            model.params["random_state"] = None  # the learner's own generator is saved
        return model

    def _fitted_model(self) -> Any:
        try:
            return self._model
        except AttributeError:
            raise NotFittedError(
                tr("This {type} is not fitted yet. Call 'fit' first.", type=type(self).__name__)
            ) from None

    def _learn(self, model: Any, *data: Any, is_partial: bool, max_iter: int, **more: Any) -> Self:
        """Train the model, and then make it this estimator's."""
        for name, required in self._checks.items():
            require(name, getattr(self, name), required)
        settings = Settings(max_iter=max_iter, shuffle=self.shuffle)
        max_iter = 1 if is_partial else settings.max_iter
        model.learn(*data, max_iter=max_iter, margin=self.margin, shuffle=self.shuffle, **more)
        if not is_partial:
            model.compact()
        self._model = model
        return self

    def _seed(self) -> int:
        return seed_of(self.random_state)
