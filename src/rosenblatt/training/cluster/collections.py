"""What a worker does with a block of a Dask collection. None of it needs scikit-learn."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import linear_scores, winners
from rosenblatt.errors import InputError
from rosenblatt.training.cluster.mixing import Block


class Labelled(NamedTuple):
    X: Any
    places: Array  # of each row's label among `labels`
    labels: Array  # the distinct ones of this block


def features(block: Any) -> Any:
    """An array or a CSR matrix."""
    if hasattr(block, "tocsr"):
        return block.tocsr()
    if hasattr(block, "columns"):
        plain = all(isinstance(dtype, np.dtype) for dtype in block.dtypes)
        block = block.to_numpy() if plain else block.to_numpy(np.float64, na_value=np.nan)
    array = np.asarray(block)
    return array if array.dtype.kind in "fiub" else array.astype(np.float64)


def labelled(index: int, block: Any, y: Any) -> Labelled:
    matrix, y = Matrix(features(block)), np.asarray(y).reshape(-1)
    if len(y) != matrix.n_rows:
        raise InputError(
            f"Partition {index} of X has {matrix.n_rows:,} rows, and that of y has {len(y):,} "
            "labels. Partition them alike."
        )
    try:
        matrix.largest(1)
    except InputError as error:
        raise InputError(f"Partition {index}: {error}") from None
    if y.dtype != object:
        labels = np.unique(y)
        return Labelled(matrix.X, labels.searchsorted(y), labels)
    seen: dict[Any, int] = {}
    places = np.fromiter((seen.setdefault(label, len(seen)) for label in y), np.intp, len(y))
    return Labelled(matrix.X, places, np.fromiter(seen, object, len(seen)))


def census(block: Labelled) -> tuple[Array, Array, int]:
    """The labels, how many rows have each, and the width."""
    return block.labels, np.bincount(block.places), block.X.shape[1]


def coded(codes: Array, first_row: int, block: Labelled) -> Block:
    return Block(block.X, codes[block.places], first_row + np.arange(len(block.places)))


def scores(weights: Array, bias: Array, block: Any) -> Array:
    found = linear_scores(Matrix(features(block)), weights, bias, 1)
    return found[:, 0] if len(bias) == 1 else found


def predictions(classes: Array, weights: Array, bias: Array, block: Any) -> Array:
    best = winners(linear_scores(Matrix(features(block)), weights, bias, 1))
    return classes.take(best, mode="clip")


def unless_empty(method: Callable[[Any], Array], nothing: Array, block: Any) -> Array:
    return method(block) if block.shape[0] else nothing
