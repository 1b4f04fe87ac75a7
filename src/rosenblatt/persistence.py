"""Saving and loading, for models and estimators alike. Only estimators need scikit-learn."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rosenblatt.locking import reads
from rosenblatt.model.archive import TAGGER, Header, read_archive
from rosenblatt.model.file import assemble_model, write_model
from rosenblatt.model.model import Model

if TYPE_CHECKING:
    from rosenblatt.estimators.base import BasePerceptron
    from rosenblatt.estimators.sequence import SequenceEstimator
    from rosenblatt.tagging.model import SequenceModel


def save_model(
    estimator: "Model | BasePerceptron | SequenceEstimator", path: str | os.PathLike[str]
) -> None:
    """Save a model or a fitted estimator, with all that is needed to go on training.

    Parameters
    ----------
    estimator : Model, or one of rosenblatt's estimators
    path : path
        If writing fails, a file that is already there stays whole.
    """
    if isinstance(estimator, Model):
        reads(write_model)(estimator, path)
        return
    from rosenblatt.estimators.conversion import write_estimator
    from rosenblatt.estimators.sequence import SequenceEstimator

    if isinstance(estimator, SequenceEstimator):
        estimator._save(path)
    else:
        write_estimator(estimator, path)


def load_model(path: str | os.PathLike[str]) -> Any:
    """Open a model file. That never runs code from it.

    Parameters
    ----------
    path : path

    Returns
    -------
    Model or estimator
        The type that was saved. `train` saves a `Model`, and `train-tagger` a `Tagger` or a
        `Segmenter`.
    """
    model = read_any_model(path)
    if not isinstance(model, Model):
        from rosenblatt.estimators.segmenter import Segmenter
        from rosenblatt.estimators.tagger import Tagger

        return (Tagger if model.name == "tagger" else Segmenter)._around(model)
    if model.params is None:
        return model
    from rosenblatt.estimators.conversion import as_estimator

    return as_estimator(model)


def read_any_model(path: str | os.PathLike[str]) -> "Model | SequenceModel":
    """Open a model of rows or of sentences, without scikit-learn."""
    return read_archive(path, _assemble)


def _assemble(header: Header, arrays: Mapping[str, Any]) -> "Model | SequenceModel":
    if TAGGER not in header["requires"]:
        return assemble_model(header, arrays)
    from rosenblatt.tagging.file import assemble_tagger

    return assemble_tagger(header, arrays)
