"""A whole model as an ONNX file: raw columns in, the label and the probabilities out."""

import json
from typing import Any, NamedTuple

import numpy as np

import rosenblatt
from rosenblatt.atomic import Name, replacing
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.language import tr, translatable, trc
from rosenblatt.model.model import Model
from rosenblatt.model.onnx.columns import input_names, read_inputs
from rosenblatt.model.onnx.graph import Graph, Tensor, declare
from rosenblatt.model.onnx.learners import learner_scores, predicted_labels
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.wording import listing


class Signature(NamedTuple):
    inputs: dict[str, str]  # the name of each column's input; none if the input is a matrix
    outputs: list[str]


def write_onnx(model: Model, path: Name) -> Signature:
    _refuse_other_columns(model.schema)
    outputs = ["label", "probabilities" if model.calibration else "scores"]
    signature = Signature(input_names(model.schema, outputs), outputs)
    content = _as_onnx(model, signature).SerializeToString()
    with replacing(path) as file:
        file.write(content)
    return signature


def _refuse_other_columns(schema: Schema) -> None:
    hashed = [name for name, lexicon in schema.pooled.items() if lexicon.n_buckets > 1]
    kinds = {
        translatable("the text in {columns}"): schema.texts,
        translatable("the dates in {columns}"): list(schema.dates),
        translatable("the hashed categories in {columns}"): hashed,
    }
    if found := [tr(kind, columns=listing(names)) for kind, names in kinds.items() if names]:
        columns = trc("between things that cannot be read", ", or ").join(found)
        raise InputError(
            tr(
                "ONNX cannot read {columns} as rosenblatt does, so the model cannot be exported. "
                "Serve it with load_model, or train one without such columns.",
                columns=columns,
            )
        )


def _as_onnx(model: Model, signature: Signature) -> Any:
    names, (label, second) = signature
    classes, learner, prefix = label_values(model.classes_), model.learner, "/"
    while any(name.startswith(prefix) for name in names.values()):
        prefix += "/"
    graph = Graph(prefix)
    inputs, rows = read_inputs(graph, model.features, names, dense=not learner.hyperplanes())
    scores = learner_scores(graph, learner, rows)
    shifted = scores if model.threshold is None else graph.op("Add", scores, model.shift)
    predicted_labels(graph, shifted, classes, label)
    if model.calibration:
        graph.op("Softmax", _logits(graph, model, scores), axis=1, output=second)
    else:
        graph.op("Identity", scores, output=second)
    n_columns = len(classes) if model.calibration else learner.n_vectors
    outputs = [
        declare(label, classes.dtype, ["rows"]),
        declare(second, np.float64, ["rows", n_columns]),
    ]
    result = graph.to_model(
        inputs, outputs, producer_name="rosenblatt", producer_version=rosenblatt.__version__
    )
    result.metadata_props.add(key="classes", value=json.dumps(classes.tolist(), ensure_ascii=False))
    return result


def _logits(graph: Graph, model: Model, scores: Tensor) -> Tensor:
    """A logit for each class. Of two classes, the negative one has 0."""
    assert model.calibration
    slope, offsets = model.calibration.slope, model.calibration.offsets
    logits = graph.op("Add", graph.op("Mul", scores, slope), offsets)
    return logits if len(offsets) > 1 else graph.op("Pad", logits, [0, 1, 0, 0])


def label_values(classes: Array) -> Array:
    """The classes as strings, 64-bit integers, doubles or truth values."""
    labels = [item.item() if isinstance(item, np.generic) else item for item in classes.tolist()]
    kinds = set(map(type, labels)) if classes.dtype.kind not in "Mm" else set()
    if kinds == {str}:
        return np.array(labels, object)
    if kinds in ({bool}, {float}) or (kinds == {int} and all(abs(n) < 2**63 for n in labels)):
        return np.array(labels)
    raise InputError(
        tr(
            "The labels {labels} cannot be exported. ONNX needs them to be all text, all 64-bit "
            "numbers or all truth values. Train with the labels as text.",
            labels=listing(list(classes)),
        )
    )
