"""Estimators to and from the model file that the commands use."""

import os
from inspect import signature
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

import rosenblatt
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.scaled import ScaledPerceptron
from rosenblatt.model.file import read_model, write_model
from rosenblatt.model.model import Model
from rosenblatt.model.outcome import Outcome
from rosenblatt.reading import Schema

_ESTIMATORS = {
    "plain": "Perceptron",
    "averaged": "AveragedPerceptron",
    "pocket": "PocketPerceptron",
    "voted": "VotedPerceptron",
    "kernel": "KernelPerceptron",
}


def save_model(estimator: BasePerceptron | ScaledPerceptron, path: str | os.PathLike[str]) -> None:
    """Save a fitted estimator, with all that `partial_fit` needs to go on.

    If writing fails, a file already at `path` stays whole.
    """
    if isinstance(estimator, ScaledPerceptron):
        model = _as_model(estimator.estimator, estimator.schema)
        model.scaling = estimator.scaling
    elif isinstance(estimator, BasePerceptron):
        model = _as_model(estimator)
    else:
        raise InputError(
            "save_model(estimator, path) takes one of rosenblatt's estimators, "
            f"not a {type(estimator).__name__}."
        )
    write_model(model, path)


def load_model(path: str | os.PathLike[str]) -> Any:
    """The fitted estimator in a model file. Opening one never runs code from it.

    A model that `rosenblatt train` made comes as a `ScaledPerceptron`, which takes rows in the
    file's own units.
    """
    model = read_model(path)
    learner, schema = model.learner, model.schema
    kind = getattr(rosenblatt, _ESTIMATORS[learner.name])
    params = vars(learner.settings) | model.params
    if isinstance(params.get("class_weight"), list):
        params["class_weight"] = dict(params["class_weight"])
    if isinstance(params["margin"], list):
        params["margin"] = tuple(params["margin"])
    accepted = signature(kind).parameters
    estimator = kind(**{name: value for name, value in params.items() if name in accepted})
    estimator.n_features_in_ = schema.width
    estimator._publish(learner, schema.class_values, model.outcome)
    if model.scaling:
        return ScaledPerceptron(estimator, schema, model.scaling)
    if params.get("named_features"):
        estimator.feature_names_in_ = np.array(schema.names, object)
    return estimator


def _as_model(estimator: BasePerceptron, schema: Schema | None = None) -> Model:
    check_is_fitted(estimator, "classes_")
    learner = estimator._resumed()
    assert learner is not None
    names = getattr(estimator, "feature_names_in_", None)
    if schema is None:
        schema = Schema.for_arrays(
            learner.width, None if names is None else list(names), estimator.classes_
        )
    params = estimator.get_params() | {"named_features": names is not None}
    if isinstance(params["random_state"], np.random.RandomState):
        params["random_state"] = None  # the learner's own generator is saved
    if isinstance(weight := params["class_weight"], dict):
        params["class_weight"] = list(weight.items())  # JSON's keys would all be text
    outcome = Outcome()
    if hasattr(estimator, "history_"):
        outcome = Outcome(estimator.stop_reason_, estimator.converged_, estimator.history_)
    return Model(schema, learner, outcome, params=params)
