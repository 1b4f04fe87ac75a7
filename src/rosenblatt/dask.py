"""Train and predict on Dask arrays and DataFrames, with whichever Dask scheduler is in use."""

from collections.abc import Callable
from functools import partial
from operator import call
from typing import Any, TypeVar

import numpy as np
from sklearn.utils.class_weight import compute_class_weight

from rosenblatt.engine.rows import Array
from rosenblatt.engine.support import as_dense
from rosenblatt.errors import InputError
from rosenblatt.estimators import labels
from rosenblatt.estimators.base import BasePerceptron, _weights
from rosenblatt.estimators.linear import LinearPerceptron
from rosenblatt.training.cluster import collections as cluster_blocks
from rosenblatt.training.cluster import shards as cluster

__all__ = ["decision_function", "fit", "predict"]

Estimator = TypeVar("Estimator", bound=BasePerceptron)


def fit(estimator: Estimator, X: Any, y: Any) -> Estimator:
    """Train by iterative parameter mixing, and return the same estimator, fitted.

    The result depends on the partitions and on `random_state`, not on the workers.

    Parameters
    ----------
    estimator : Perceptron or AveragedPerceptron
    X : Dask array, with dense or sparse blocks, or Dask DataFrame
    y : Dask array or Series, or labels in memory
    """
    if not isinstance(estimator, BasePerceptron):
        raise InputError(
            f"{type(estimator).__name__} cannot be trained on a cluster. Use rosenblatt's "
            "Perceptron or AveragedPerceptron."
        )
    with estimator._whole_on_failure():
        settings, seed = estimator._settings(), estimator._seed()
        cluster.require_mixable(estimator._learner_type.name, settings)
        shards, classes, width = _load(estimator, _whole_rows(X), y)
        estimator._features(_one_row(X, width), reset=True)
        learner = estimator._learner_type(settings, len(classes), width, seed)
        estimator._start(learner, None, None)
        outcome = estimator._train(learner, shards)
    return estimator._conclude(learner, classes, outcome)


def predict(estimator: Any, X: Any) -> Any:
    """A lazy Dask array of each row's class, with a block for each partition of X."""
    return _by_partition(estimator, X, "predict")


def decision_function(estimator: Any, X: Any) -> Any:
    """A lazy Dask array of scores, shaped as the estimator's own method shapes them."""
    return _by_partition(estimator, X, "decision_function")


def _load(estimator: BasePerceptron, X: Any, y: Any) -> tuple[cluster.Shards, Array, int]:
    """The rows on the workers, the classes, and the width."""
    parts = cluster.keep(
        cluster.task(partial(cluster_blocks.labelled, index), *pair)
        for index, pair in enumerate(_pairs(X, y))
    )
    found, sizes, widths = zip(*cluster.each(cluster_blocks.census, parts), strict=True)
    if not any(map(len, found)) or len(set(widths)) > 1 or not widths[0]:
        raise InputError("X needs at least one row, and the same features in every partition.")
    classes = labels.encode(np.concatenate([some for some in found if len(some)]))[0]
    if len(classes) < 2:
        raise InputError(f"y has only one class, {classes[0]}. Training needs at least two.")
    estimator._check_weighted_classes(classes)
    counts, blocks, first_row = np.zeros((len(parts), len(classes)), np.int64), [], 0
    for part, own_labels, own_sizes, row in zip(parts, found, sizes, counts, strict=True):
        codes = np.asarray(labels.indices(own_labels, classes))
        row[codes] = own_sizes
        blocks.append(cluster.task(partial(cluster_blocks.coded, codes, first_row), part))
        first_row += row.sum()
    class_weight = _class_weight(estimator.class_weight, classes, counts.sum(axis=0))
    return cluster.Shards(blocks, counts, class_weight), classes, widths[0]


def _by_partition(estimator: Any, X: Any, method: str) -> Any:
    import dask.array

    X = _whole_rows(X)
    width = X.shape[1] if X.shape[1] > 0 else estimator.n_features_in_  # unless Dask lost count
    # This refuses at once an estimator that is not fitted, and columns that are not its own.
    sample = getattr(estimator, method)(_one_row(X, width))
    job: Callable[[Any], Array]
    if not isinstance(estimator, LinearPerceptron):
        job = partial(cluster_blocks.unless_empty, getattr(estimator, method), sample[:0])
    elif method == "predict":
        job = partial(cluster_blocks.predictions, estimator.classes_, *_planes(estimator))
    else:
        job = partial(cluster_blocks.scores, *_planes(estimator))
    shared = cluster.shared(job)
    blocks = [
        dask.array.from_delayed(
            cluster.task(call, shared, block), (n, *sample.shape[1:]), meta=sample[:0]
        )
        for block, n in zip(_blocks(X), _lengths(X), strict=True)
    ]
    return dask.array.concatenate(blocks)


def _planes(estimator: LinearPerceptron) -> tuple[Array, Array]:
    weights = as_dense(estimator.coef_)
    return np.array(weights, np.float64, order="C"), np.array(estimator.intercept_, np.float64)


def _whole_rows(X: Any) -> Any:
    if not hasattr(X, "to_delayed") or getattr(X, "ndim", None) != 2:
        raise InputError(
            "X should be a 2-D Dask array or a Dask DataFrame. For data in memory, call the "
            "estimator's own methods."
        )
    types = X.dtypes.items() if hasattr(X, "columns") else [(None, X.dtype)]
    for name, dtype in types:
        if dtype.kind not in "fiub":
            where = "X" if name is None else f"The column {name!r}"
            raise InputError(f"{where} holds {dtype}, not numbers. Encode it, or leave it out.")
    return X.rechunk({1: -1}) if hasattr(X, "chunks") and X.numblocks[1] > 1 else X


def _blocks(collection: Any) -> list[Any]:
    # Optimising may merge the partitions of y and not those of X, and reads the source twice.
    blocks = collection.to_delayed(optimize_graph=False)
    return blocks if isinstance(blocks, list) else blocks.ravel().tolist()


def _lengths(collection: Any) -> tuple[Any, ...]:
    """The rows in each partition; NaN where Dask does not know."""
    known = hasattr(collection, "chunks")
    return collection.chunks[0] if known else (np.nan,) * collection.npartitions


def _pairs(X: Any, y: Any) -> list[tuple[Any, Any]]:
    """Each block of X with its labels."""
    import dask.array

    if not hasattr(y, "to_delayed"):
        y = dask.array.from_array(labels.as_labels(y), chunks=-1, name=False)
    if y.ndim != 1 and (y.ndim != 2 or y.shape[1] != 1):
        raise InputError("y should be one column of labels.")
    rows, marks = _lengths(X), _lengths(y)
    if len(rows) != len(marks) or (rows != marks and not np.isnan(sum(rows) + sum(marks))):
        if np.isnan(sum(rows)):
            rows = _counted(X)
        if np.isnan(sum(marks)):
            y = y.copy().compute_chunk_sizes() if hasattr(y, "chunks") else y.to_dask_array(True)
        if sum(rows) != len(y):
            raise InputError(f"X has {sum(rows):,} rows and y has {len(y):,} labels.")
        y = y.rechunk({0: rows})
    return list(zip(_blocks(X), _blocks(y), strict=True))


def _counted(X: Any) -> tuple[int, ...]:
    return tuple(shape[0] for shape in cluster.each(np.shape, _blocks(X)))


def _one_row(X: Any, width: int) -> Any:
    """Zeros under X's column names, for the estimator to note or to check."""
    if not hasattr(X, "columns"):
        return np.zeros((1, width))
    import pandas as pd

    return pd.DataFrame(np.zeros((1, width)), columns=X.columns)


def _class_weight(given: Any, classes: Array, counts: Array) -> Array | None:
    if isinstance(given, dict):
        given = [given.get(label, 1.0) for label in classes.tolist()]
    elif given is not None:
        codes = np.arange(len(classes))
        given = compute_class_weight(given, classes=codes, y=codes, sample_weight=counts)
    return _weights("class_weight", given, len(classes))
