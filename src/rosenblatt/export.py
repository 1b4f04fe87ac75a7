"""Exporting to ONNX, for models and estimators alike. Only estimators need scikit-learn."""

import os
from typing import TYPE_CHECKING

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.locking import reads
from rosenblatt.model.model import Model

if TYPE_CHECKING:
    from rosenblatt.estimators.base import BasePerceptron


def export_onnx(model: "Model | BasePerceptron", path: str | os.PathLike[str]) -> None:
    """Write a model or a fitted estimator as an ONNX file. It needs the extra `onnx`.

    The file has an input for each column of the table that the model uses, under its name. A model
    of a matrix has the one input `X`. The outputs are `label` and `probabilities`, or `label` and
    `scores` if the model has no probabilities.

    Parameters
    ----------
    model : Model, or one of rosenblatt's estimators
    path : path
        If writing fails, a file that is already there stays whole.
    """
    from rosenblatt.model.onnx.file import write_onnx

    if isinstance(model, Model):
        reads(write_onnx)(model, path)
        return
    from rosenblatt.estimators.base import BasePerceptron
    from rosenblatt.estimators.conversion import as_model

    if not isinstance(model, BasePerceptron):
        raise InputError(
            tr(
                "export_onnx(model, path) takes a Model or one of rosenblatt's estimators, not a "
                "{type}. Open a saved model with load_model. Convert a pipeline with skl2onnx, "
                "after register_skl2onnx().",
                type=type(model).__name__,
            )
        )
    reads(lambda estimator: write_onnx(as_model(estimator), path))(model)
