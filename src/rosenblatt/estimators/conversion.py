"""Estimators to and from the `Model` that is saved."""

from inspect import signature

import numpy as np

from rosenblatt.atomic import Name
from rosenblatt.errors import InputError
from rosenblatt.estimators.advice import require_fitted
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.lookup import estimator_class
from rosenblatt.features.features import Features
from rosenblatt.language import tr
from rosenblatt.locking import reads
from rosenblatt.model.file import write_model
from rosenblatt.model.model import Model
from rosenblatt.reading.schema import Schema
from rosenblatt.training.outcome import Outcome


def as_estimator(model: Model) -> BasePerceptron:
    assert model.params is not None
    learner, schema = model.learner, model.schema
    kind = estimator_class(learner)
    params = vars(learner.settings) | model.params
    if isinstance(params.get("class_weight"), list):
        params["class_weight"] = dict(params["class_weight"])
    if isinstance(params["margin"], list):
        params["margin"] = tuple(params["margin"])
    accepted = signature(kind).parameters
    estimator = kind(**{name: value for name, value in params.items() if name in accepted})
    estimator.n_features_in_ = schema.width
    estimator._publish(learner, schema.class_values, model.outcome)
    if params.get("named_features"):
        estimator.feature_names_in_ = np.array(schema.names, object)
    return estimator


def write_estimator(estimator: BasePerceptron, path: Name) -> None:
    if not isinstance(estimator, BasePerceptron):
        raise InputError(
            tr(
                "save_model(estimator, path) takes a Model or one of rosenblatt's estimators, "
                "not a {name}.",
                name=type(estimator).__name__,
            )
        )
    # The model shares the estimator's arrays, so training must wait until they are written.
    reads(lambda _: write_model(as_model(estimator), path))(estimator)


def as_model(estimator: BasePerceptron) -> Model:
    require_fitted(estimator, "classes_")
    learner = estimator._resumed()
    assert learner is not None
    names = getattr(estimator, "feature_names_in_", None)
    schema = Schema.for_arrays(
        learner.n_features, None if names is None else list(names), estimator.classes_
    )
    params = estimator.get_params() | {"named_features": names is not None}
    if isinstance(params["random_state"], np.random.RandomState):
        params["random_state"] = None  # the learner's own generator is saved
    if isinstance(weight := params["class_weight"], dict):
        params["class_weight"] = list(weight.items())  # JSON's keys would all be text
    outcome = Outcome()
    if hasattr(estimator, "history_"):
        outcome = Outcome(estimator.stop_reason_, estimator.converged_, estimator.history_)
    return Model(Features(schema), learner, outcome, params=params)
