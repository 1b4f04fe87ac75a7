"""The perceptron: the textbook's exact steps, and a fast replacement for scikit-learn's."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rosenblatt.errors import InputError as InputError
    from rosenblatt.estimators.averaged import AveragedPerceptron as AveragedPerceptron
    from rosenblatt.estimators.interop import register_eli5 as register_eli5
    from rosenblatt.estimators.interop import register_skl2onnx as register_skl2onnx
    from rosenblatt.estimators.interop import skops_types as skops_types
    from rosenblatt.estimators.kernel import KernelPerceptron as KernelPerceptron
    from rosenblatt.estimators.perceptron import Perceptron as Perceptron
    from rosenblatt.estimators.pocket import PocketPerceptron as PocketPerceptron
    from rosenblatt.estimators.segmenter import Segmenter as Segmenter
    from rosenblatt.estimators.tagger import Tagger as Tagger
    from rosenblatt.estimators.voted import VotedPerceptron as VotedPerceptron
    from rosenblatt.export import export_onnx as export_onnx
    from rosenblatt.model.model import Model as Model
    from rosenblatt.persistence import load_model as load_model
    from rosenblatt.persistence import save_model as save_model
    from rosenblatt.pipeline.train import train as train
    from rosenblatt.reading.dataset import Dataset as Dataset
    from rosenblatt.reading.reader import read_dataset as read_dataset
    from rosenblatt.reading.schema import Schema as Schema
    from rosenblatt.separability import Separability as Separability
    from rosenblatt.separability import Witness as Witness
    from rosenblatt.separability import check_separable as check_separable
    from rosenblatt.tagging.corpus import read_corpus as read_corpus
    from rosenblatt.textbook import Step as Step
    from rosenblatt.textbook import Trace as Trace
    from rosenblatt.textbook import TraceState as TraceState
    from rosenblatt.textbook import trace as trace
    from rosenblatt.textbook.exercises import exercises as exercises

# Imported on first use, so that a command pays for Numba or scikit-learn only if it needs them.
_HOMES = {
    "AveragedPerceptron": "estimators.averaged",
    "Dataset": "reading.dataset",
    "InputError": "errors",
    "KernelPerceptron": "estimators.kernel",
    "Model": "model.model",
    "Perceptron": "estimators.perceptron",
    "PocketPerceptron": "estimators.pocket",
    "Schema": "reading.schema",
    "Segmenter": "estimators.segmenter",
    "Separability": "separability",
    "Step": "textbook",
    "Tagger": "estimators.tagger",
    "Trace": "textbook",
    "TraceState": "textbook",
    "VotedPerceptron": "estimators.voted",
    "Witness": "separability",
    "check_separable": "separability",
    "exercises": "textbook.exercises",
    "export_onnx": "export",
    "load_model": "persistence",
    "read_corpus": "tagging.corpus",
    "read_dataset": "reading.reader",
    "register_eli5": "estimators.interop",
    "register_skl2onnx": "estimators.interop",
    "save_model": "persistence",
    "skops_types": "estimators.interop",
    "trace": "textbook",
    "train": "pipeline.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in ("dask", "plot"):
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
