"""Saving and loading, for models and estimators alike. Only estimators need scikit-learn."""

import os
from typing import TYPE_CHECKING, Any

from rosenblatt.locking import reads
from rosenblatt.model.file import read_model, write_model
from rosenblatt.model.model import Model

if TYPE_CHECKING:
    from rosenblatt.estimators.base import BasePerceptron


def save_model(estimator: "Model | BasePerceptron", path: str | os.PathLike[str]) -> None:
    """Save a model or a fitted estimator, with all that is needed to go on training.

    Parameters
    ----------
    estimator : Model, or one of rosenblatt's estimators
    path : path
        If writing fails, a file that is already there stays whole.
    """
    if isinstance(estimator, Model):
        reads(write_model)(estimator, path)
    else:
        from rosenblatt.estimators.conversion import write_estimator

        write_estimator(estimator, path)


def load_model(path: str | os.PathLike[str]) -> Any:
    """Open a model file. That never runs code from it.

    Parameters
    ----------
    path : path

    Returns
    -------
    Model or estimator
        The type that was saved. The commands save a `Model`.
    """
    model = read_model(path)
    if model.params is None:
        return model
    from rosenblatt.estimators.conversion import as_estimator

    return as_estimator(model)
