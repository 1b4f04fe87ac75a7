"""The margin that follows the data: what an update adds to its own row's score, on average."""

import numpy as np

from rosenblatt.layouts import is_sparse
from rosenblatt.training.rows import RowBlock, TrainingRows


def typical_update(mean_squares: float, mean_weight: float) -> float:
    """It is rounded, so that it does not depend on the order in which the rows were summed."""
    return float(f"{min(mean_squares, 1e300) * mean_weight:.5g}")


def typical_update_of(rows: TrainingRows) -> float:
    squares, weight = (rows.total(_sums) / max(rows.n_rows, 1)).tolist()
    return typical_update(np.nan_to_num(squares), weight)  # Training refuses a NaN, and says where.


def _sums(block: RowBlock) -> np.ndarray:
    """The sums of |x|² and of the weights, over the rows that count."""
    block = block.counted()
    values = (block.X.data if is_sparse(block.X) else block.X).ravel()
    weight = len(block.codes) if block.weights is None else block.weights.sum()
    return np.array([np.einsum("i,i", values, values, dtype=float), weight])
