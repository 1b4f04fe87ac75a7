"""What a worker does with a block of a Dask collection. None of it needs scikit-learn."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import linear_scores, linear_winners
from rosenblatt.errors import InputError
from rosenblatt.labels import encode
from rosenblatt.language import tr
from rosenblatt.training.rows import RowBlock


class Labelled(NamedTuple):
    X: Any
    codes: Array  # each row's index among `classes`
    classes: Array  # those that occur in this block


def features(block: Any) -> Any:
    """Return the block as an array or a CSR matrix."""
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
            tr(
                "Partition {index} of X has {rows:,} rows, and that of y has {labels:,} labels. "
                "Partition them alike.",
                index=index,
                rows=matrix.n_rows,
                labels=len(y),
            )
        )
    try:
        matrix.largest(1)  # refuses NaN
        classes, codes = encode(y)
    except InputError as error:
        raise InputError(tr("Partition {index}: {message}", index=index, message=error)) from None
    return Labelled(matrix.X, codes, classes)


def count_classes(block: Labelled) -> tuple[Array, Array, int]:
    """Return the block's classes, the number of rows of each, and the number of features."""
    return block.classes, np.bincount(block.codes), block.X.shape[1]


def coded(codes: Array, first_row: int, block: Labelled) -> RowBlock:
    return RowBlock(block.X, codes[block.codes], first_row + np.arange(len(block.codes)))


def linear_output(classes: Array | None, weights: Array, bias: Array, block: Any) -> Array:
    """Return the predicted classes, or the scores if `classes` is None."""
    matrix = Matrix(features(block))
    if classes is not None:
        return classes.take(linear_winners(matrix, weights, bias, 1), mode="clip")
    scores = linear_scores(matrix, weights, bias, 1)
    return scores[:, 0] if len(bias) == 1 else scores


def unless_empty(method: Callable[[Any], Array], nothing: Array, block: Any) -> Array:
    return method(block) if block.shape[0] else nothing
