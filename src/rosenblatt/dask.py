"""Train and predict on Dask arrays and DataFrames, with whichever Dask scheduler is in use."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial
from operator import call
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from rosenblatt import labels
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.estimators.base import BasePerceptron, encode_classes
from rosenblatt.estimators.linear import LinearPerceptron
from rosenblatt.language import tr
from rosenblatt.layouts import Labels
from rosenblatt.training.cluster import collections, versions
from rosenblatt.training.cluster import shards as cluster
from rosenblatt.weighting import class_weights

if TYPE_CHECKING:
    from dask.array import Array as DaskArray
    from dask.dataframe import DataFrame

__all__ = ["decision_function", "fit", "predict"]

Estimator = TypeVar("Estimator", bound=BasePerceptron)


def fit(estimator: Estimator, X: "DaskArray | DataFrame", y: Labels) -> Estimator:
    """Train by iterative parameter mixing, and return the same estimator, fitted.

    The result depends on the partitions and on `random_state`, not on the workers.

    Parameters
    ----------
    estimator : Perceptron or AveragedPerceptron
    X : Dask array or Dask DataFrame of shape (n_samples, n_features)
        The blocks of an array may be dense or sparse.
    y : Dask array, Dask Series or array-like of shape (n_samples,)

    Returns
    -------
    Perceptron or AveragedPerceptron
        `estimator` itself.
    """
    if not isinstance(estimator, BasePerceptron):
        raise InputError(
            tr(
                "{type} cannot be trained on a cluster. Use rosenblatt's Perceptron or "
                "AveragedPerceptron.",
                type=type(estimator).__name__,
            )
        )
    with _same_version():
        return estimator._fit(partial(_load, estimator, X, y))


def predict(estimator: BasePerceptron, X: "DaskArray | DataFrame") -> "DaskArray":
    """Predict the class of each row, lazily.

    Parameters
    ----------
    estimator : any fitted estimator of rosenblatt
    X : Dask array or Dask DataFrame of shape (n_samples, n_features)

    Returns
    -------
    Dask array of shape (n_samples,)
        It has a block for each partition of X.
    """
    return _by_partition(estimator, X, "predict")


def decision_function(estimator: BasePerceptron, X: "DaskArray | DataFrame") -> "DaskArray":
    """Score each row, lazily. The parameters are those of `predict`.

    Returns
    -------
    Dask array of shape (n_samples,) for two classes, or (n_samples, n_classes)
    """
    return _by_partition(estimator, X, "decision_function")


def _same_version() -> AbstractContextManager[None]:
    """Check the cluster that Dask would compute on, if there is one."""
    client = cluster.current_client()
    return nullcontext() if client is None else versions.same_version(client)


def _load(
    estimator: BasePerceptron, X: Any, y: Any, settings: Settings, seed: int
) -> tuple[Array, cluster.Shards]:
    """Put the rows on the workers, as `BasePerceptron._fit` needs them."""
    cluster.require_mixable(estimator._learner_type, settings)
    parts = cluster.keep(
        cluster.task(partial(collections.labelled, index), *pair)
        for index, pair in enumerate(_pairs(_whole_rows(X), y))
    )
    found, sizes, n_features = zip(*cluster.each(collections.count_classes, parts), strict=True)
    if not any(map(len, found)) or len(set(n_features)) > 1 or not n_features[0]:
        raise InputError(tr("X needs at least one row, and the same features in every partition."))
    estimator._features(_one_row(X, n_features[0]), reset=True)
    classes = encode_classes(np.concatenate([some for some in found if len(some)]))[0]
    counts, blocks, first_row = np.zeros((len(parts), len(classes)), np.int64), [], 0
    for part, own_classes, own_sizes, row in zip(parts, found, sizes, counts, strict=True):
        codes = np.asarray(labels.indices(own_classes, classes))
        row[codes] = own_sizes
        blocks.append(cluster.task(partial(collections.coded, codes, first_row), part))
        first_row += row.sum()
    class_weight = class_weights(estimator.class_weight, classes, counts.sum(axis=0))
    return classes, cluster.Shards(blocks, counts, class_weight)


def _by_partition(estimator: Any, X: Any, method: str) -> Any:
    import dask.array

    X = _whole_rows(X)
    n_features = X.shape[1] if X.shape[1] > 0 else estimator.n_features_in_  # Dask's may be NaN
    # This raises an error now, not later, if the estimator is not fitted or the columns differ.
    sample = getattr(estimator, method)(_one_row(X, n_features))
    if not isinstance(estimator, LinearPerceptron):
        job = partial(collections.unless_empty, getattr(estimator, method), sample[:0])
    else:  # the workers then need no scikit-learn
        classes = estimator.classes_ if method == "predict" else None
        job = partial(collections.linear_output, classes, *map(np.copy, estimator._planes()))
    with _same_version():
        shared = cluster.shared(job)
    blocks = [
        dask.array.from_delayed(
            cluster.task(call, shared, block), (n, *sample.shape[1:]), meta=sample[:0]
        )
        for block, n in zip(_blocks(X), _lengths(X), strict=True)
    ]
    return dask.array.concatenate(blocks)


def _whole_rows(X: Any) -> Any:
    """Check X, and join the blocks that split its rows into parts."""
    if not hasattr(X, "to_delayed") or getattr(X, "ndim", None) != 2:
        raise InputError(
            tr(
                "X should be a 2-D Dask array or a Dask DataFrame. For data in memory, call the "
                "estimator's own methods."
            )
        )
    types = X.dtypes.items() if hasattr(X, "columns") else [(None, X.dtype)]
    for name, dtype in types:
        if dtype.kind not in "fiub":
            raise InputError(
                tr("X holds {dtype}, not numbers. Encode it, or leave it out.", dtype=dtype)
                if name is None
                else tr(
                    "The column {name!r} holds {dtype}, not numbers. Encode it, or leave it out.",
                    name=name,
                    dtype=dtype,
                )
            )
    return X.rechunk({1: -1}) if hasattr(X, "chunks") and X.numblocks[1] > 1 else X


def _blocks(collection: Any) -> list[Any]:
    # Optimising may merge the partitions of y and not those of X, and reads the source twice.
    blocks = collection.to_delayed(optimize_graph=False)
    return blocks if isinstance(blocks, list) else blocks.ravel().tolist()


def _lengths(collection: Any) -> tuple[Any, ...]:
    """Return the number of rows in each partition, or NaN where Dask does not know it."""
    known = hasattr(collection, "chunks")
    return collection.chunks[0] if known else (np.nan,) * collection.npartitions


def _pairs(X: Any, y: Any) -> list[tuple[Any, Any]]:
    """Return each block of X with its labels."""
    import dask.array

    if not hasattr(y, "to_delayed"):
        y = dask.array.from_array(labels.as_labels(y), chunks=-1, name=False)
    if y.ndim != 1 and (y.ndim != 2 or y.shape[1] != 1):
        raise InputError(tr("y should be one column of labels."))
    rows, in_y = _lengths(X), _lengths(y)
    if len(rows) != len(in_y) or (rows != in_y and not np.isnan(sum(rows) + sum(in_y))):
        if np.isnan(sum(rows)):
            rows = tuple(shape[0] for shape in cluster.each(np.shape, _blocks(X)))
        if np.isnan(sum(in_y)):
            y = y.copy().compute_chunk_sizes() if hasattr(y, "chunks") else y.to_dask_array(True)
        if sum(rows) != len(y):
            raise InputError(
                tr(
                    "X has {rows:,} rows and y has {labels:,} labels.",
                    rows=sum(rows),
                    labels=len(y),
                )
            )
        y = y.rechunk({0: rows})
    return list(zip(_blocks(X), _blocks(y), strict=True))


def _one_row(X: Any, n_features: int) -> Any:
    """Return a row of zeros with X's column names, for the estimator to record or to check."""
    if not hasattr(X, "columns"):
        return np.zeros((1, n_features))
    import pandas as pd

    return pd.DataFrame(np.zeros((1, n_features)), columns=X.columns)
