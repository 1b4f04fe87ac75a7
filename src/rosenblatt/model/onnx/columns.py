"""The graph's inputs, and their way to the learner's rows. It follows `Features.transform`."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.features.features import Features
from rosenblatt.features.scaling import Scaling
from rosenblatt.model.onnx.categories import category_codes, pooled_codes
from rosenblatt.model.onnx.graph import Graph, Tensor, declare
from rosenblatt.reading.records import ABSENT
from rosenblatt.reading.schema import Schema

MATRIX = "X"  # the only input of a model that has no table


class Rows(NamedTuple):
    """The learner's rows. With `indices`, they are sparse: each value has its column there."""

    values: Tensor
    indices: Tensor | None = None


def input_names(schema: Schema, outputs: Collection[str]) -> dict[str, str]:
    """The name of each column's input. It is empty if the model takes a matrix."""
    if not (schema.named or schema.roles or schema.has_words):
        return {}
    # No input may have the name of an output, or an empty one.
    names = {column: column for column in schema.features}
    for column in names.keys() & {*outputs, ""}:
        while names[column] in names:
            names[column] = f"input {names[column]}"
    return names


def read_inputs(
    graph: Graph, features: Features, names: dict[str, str], *, dense: bool
) -> tuple[list[Any], Rows]:
    """The declarations of the inputs, and the rows. Without `dense`, those may be sparse."""
    schema, scaling = features.schema, features.full_scaling
    if not names:
        matrix = declare(MATRIX, np.float64, ["rows", schema.width])
        return [matrix], Rows(_scaled(graph, MATRIX, scaling))
    inputs = [
        declare(name, object if column in schema.categorical else np.float64, ["rows"])
        for column, name in names.items()
    ]
    if not schema.categorical:
        return inputs, Rows(_scaled(graph, graph.columns(list(names.values())), scaling))
    values, indices = _entries(graph, features, names)
    # A model of format 1 standardises its categories, so their zeros do not stay zero.
    spans = schema.category_spans
    if dense or (scaling and not all(scaling.of_columns(span).is_identity for span in spans)):
        return inputs, Rows(_scaled(graph, _one_hot(graph, schema, values, indices), scaling))
    scaling = scaling and scaling.of_columns(schema.starts())
    return inputs, Rows(_scaled(graph, values, scaling), indices)


def _entries(graph: Graph, features: Features, names: dict[str, str]) -> tuple[Tensor, Tensor]:
    """A value and its column of X for each row and feature. Each kind of column is read here."""
    schema, op = features.schema, graph.op
    words = [column for column in names if column in schema.categories]
    numbers = list(schema.numeric)

    # A category has the value 1, at the offset of its code. An unseen one has the value 0.
    parts = (
        [category_codes(graph, {names[c]: schema.categories[c] for c in words})] if words else []
    )
    parts += [
        graph.columns([pooled_codes(graph, names[c], own)]) for c, own in schema.pooled.items()
    ]
    codes, words = op("Concat", *parts, axis=1), [*words, *schema.pooled]
    values, offsets = graph.cast(op("GreaterOrEqual", codes, 0), np.float64), op("Max", codes, 0)
    if not features.is_sparse:
        values = op("Where", op("Equal", codes, ABSENT), np.nan, values)

    # A number is its own value, at the offset 0.
    if numbers:
        values = op("Concat", values, graph.columns([names[column] for column in numbers]), axis=1)
        offsets = op("Pad", offsets, [0, 0, 0, len(numbers)])

    places = {column: place for place, column in enumerate(words + numbers)}
    order = [places[column] for column in names]
    values, offsets = (op("Gather", part, order, axis=1) for part in (values, offsets))
    return values, op("Add", offsets, schema.starts())


def _one_hot(graph: Graph, schema: Schema, values: Tensor, indices: Tensor) -> Tensor:
    """Dense rows. It multiplies, so that a missing word gives NaN in all of its columns."""
    columns = np.arange(schema.width)
    order = np.argsort(starts := np.array(schema.starts()))
    feature = order[np.searchsorted(starts[order], columns, "right") - 1]
    values, indices = (graph.op("Gather", part, feature, axis=1) for part in (values, indices))
    return graph.op("Mul", values, graph.cast(graph.op("Equal", indices, columns), np.float64))


def _scaled(graph: Graph, X: Tensor, scaling: Scaling | None) -> Tensor:
    if scaling is None:
        return X
    X = graph.op("Where", graph.op("IsNaN", X), scaling.fill, X)
    return graph.op("Div", graph.op("Sub", X, scaling.centre), scaling.scale)
