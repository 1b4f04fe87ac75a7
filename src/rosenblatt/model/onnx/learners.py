"""The part of the graph that goes from the learner's rows to scores and labels."""

import math
from typing import Any

import numpy as np

from rosenblatt.engine.kernel.functions import MAX_FLOAT64_NORM
from rosenblatt.engine.kernel.learner import KernelLearner
from rosenblatt.engine.learner import Learner
from rosenblatt.engine.rows import Array
from rosenblatt.engine.voted import CLOCK, ROW, STEP, VECTOR, VotedLearner
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.layouts import as_dense
from rosenblatt.model.onnx.columns import Rows
from rosenblatt.model.onnx.graph import Graph, Tensor, check_size

# ONNX Runtime's error quotes the name of the node that failed.
NOT_FINITE = "a value is infinite or too large, or is missing and the model cannot fill it"


def learner_scores(graph: Graph, learner: Learner, rows: Rows) -> Tensor:
    """The scores, of shape (n_rows, n_vectors). Only a linear learner takes sparse rows."""
    if planes := learner.hyperplanes():
        return _refusing_non_finite(graph, _linear(graph, rows, *planes))
    assert rows.indices is None
    X = _refusing_non_finite(graph, rows.values)
    if isinstance(learner, KernelLearner):
        return _refusing_non_finite(graph, _kernel(graph, learner, X))
    if isinstance(learner, VotedLearner):
        return _voted(graph, learner, X)
    raise InputError(
        tr("A {name} model cannot be exported. Use another algorithm.", name=learner.name)
    )


def predicted_labels(graph: Graph, scores: Tensor, classes: Array, output: str) -> Tensor:
    """Each row's label. A score of 0 is positive, and a tie goes to the first class."""
    if len(classes) > 2:
        codes = graph.op("ArgMax", scores, axis=1, keepdims=0)
    else:
        is_positive = graph.op("GreaterOrEqual", graph.op("Squeeze", scores, [1]), 0.0)
        codes = graph.op("Where", is_positive, len(classes) - 1, 0)
    return graph.op("Gather", classes, codes, output=output)


def _linear(graph: Graph, rows: Rows, weights: Array, bias: Array) -> Tensor:
    """w·x + b, summed from left to right as the engine does.

    `MatMul` adds in another order, and so rounding could move a score across 0 or break a tie.
    """

    def dot(vector: Tensor | Array) -> Tensor:
        factors = vector if rows.indices is None else graph.op("Gather", vector, rows.indices)
        sums = graph.op("CumSum", graph.op("Mul", rows.values, factors), 1)
        return graph.op("Gather", sums, -1, axis=1)

    if len(bias) == 1:
        return graph.op("Add", graph.columns([dot(weights[0])]), bias)
    # This cast changes nothing. It tells skl2onnx, which sorts the nodes, that the rows come first.
    dots = graph.map(dot, graph.op("CastLike", weights, rows.values))
    # `Scan` could transpose its output too, but then ONNX Runtime crashes on a batch of no rows.
    return graph.op("Add", graph.op("Transpose", dots, perm=[1, 0]), bias)


def _kernel(graph: Graph, learner: KernelLearner, X: Tensor) -> Tensor:
    expansion, (coefficients, bias) = learner.expansion, learner.coefficients()
    kernel, op = expansion.kernel, graph.op
    if callable(kernel.function):
        raise InputError(
            tr(
                "A model whose kernel is a function cannot be exported: ONNX holds no Python "
                "code. Use a named kernel, or kernel='precomputed'."
            )
        )
    if kernel.function == "precomputed" or not len(coefficients):
        weights = np.zeros((learner.n_vectors, learner.n_features))
        np.add.at(weights.T, expansion.numbers, coefficients)
        return _linear(graph, Rows(X), weights, bias)
    support = _dense(expansion.rows)
    if kernel.function == "rbf":
        values = op("Exp", _rbf_exponents(graph, X, support, kernel.gamma))
    else:
        bases = op("Add", op("Mul", op("MatMul", X, support.T), kernel.gamma), kernel.coef0)
        values = op("Pow", bases, float(kernel.degree))
    return op("Add", op("MatMul", values, coefficients), bias)


def _rbf_exponents(graph: Graph, X: Tensor, support: Array, gamma: float) -> Tensor:
    """-gamma·|x - z|² for each row x and support row z. They are centred first, for accuracy."""
    op, centre, scale = graph.op, support.mean(axis=0), math.sqrt(2 * gamma)
    X, support = op("Mul", op("Sub", X, centre), scale), (support - centre) * scale

    def half_norms(rows: Tensor, keepdims: int) -> Tensor:
        return op("Mul", op("ReduceSum", op("Mul", rows, rows), [1], keepdims=keepdims), 0.5)

    own = np.vecdot(support, support) / 2
    if own.max() > MAX_FLOAT64_NORM:  # The quick formula below would lose its digits.
        return op("Neg", graph.map(lambda x: half_norms(op("Sub", support, x), 0), X))
    return op("Sub", op("Sub", op("MatMul", X, support.T), half_norms(X, 1)), own)


def _voted(graph: Graph, learner: VotedLearner, X: Tensor) -> Tensor:
    """The shares of the vote. It takes one row at a time, since each has a score for each step."""
    (rows, changes), op, n_steps = learner.stored(), graph.op, max(learner.n_steps, 1)
    support, (weights, bias) = _dense(rows), learner.start
    steps = np.zeros((len(changes), learner.n_vectors))
    steps[np.arange(len(changes)), changes[:, VECTOR].astype(np.intp)] = changes[:, STEP]
    lasted = np.diff(changes[:, CLOCK], prepend=0, append=n_steps)

    def votes(x: Tensor) -> Tensor:
        scores = _linear(graph, Rows(op("Unsqueeze", x, [0])), weights, bias)
        if len(changes):
            products = op("Add", op("MatMul", support, x), float(learner.settings.fit_intercept))
            moves = op("Mul", op("Gather", products, changes[:, [ROW]].astype(np.int64)), steps)
            scores = op("CumSum", op("Concat", scores, moves, axis=0), 0)
        if learner.goal.joint:
            wins = op("Equal", op("ArgMax", scores, axis=1), np.arange(learner.n_vectors))
            return op("MatMul", lasted, graph.cast(wins, np.float64))
        return op("MatMul", lasted, op("Where", op("GreaterOrEqual", scores, 0.0), 1.0, -1.0))

    return op("Div", graph.map(votes, X), float(n_steps))


def _dense(rows: Any) -> Array:
    check_size(8 * rows.shape[0] * rows.shape[1])
    return np.asarray(as_dense(rows), np.float64)


def _refusing_non_finite(graph: Graph, values: Tensor) -> Tensor:
    """The same values. As with `predict`, NaN or infinity among them is an error.

    ONNX has no assertion, so it reads past the end of an array, which is an error.
    """
    total = graph.op("ReduceSum", graph.op("Sub", values, values), keepdims=0)
    place = graph.cast(graph.op("IsNaN", total), np.int64)
    zero = graph.op("Gather", [0.0], place, name=f"{NOT_FINITE} ({place})")
    return graph.op("Add", values, zero)
