"""Rejects many of the pocket's candidates at once, from matrix products.

An update adds step·(x·z + 1) to one score of a row z. So the products of a block of rows with the
rows of a batch of updates give every candidate's scores. They are summed in another order than the
plain sums, so a row counts as wrong only if it is wrong by more than rounding can explain. The
counts are then lower bounds, and a candidate that is not rejected still gets its exact count.
"""

import numpy as np

from rosenblatt.engine.decisions import rounding_bound
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.rows import Array
from rosenblatt.engine.sweep import ROW, STEP, VECTOR
from rosenblatt.jit import compiled, inlined_sum

# These constants change the speed of a fit, but never its result.
MIN_FEATURES, MIN_WORK = 32, 2_000_000  # the work of scoring all rows once, in multiply-adds
BLOCK_ROWS, BLOCK_CELLS = 512, 2**21
FEW_CANDIDATES = 32  # weight vectors in all; so few are quicker to score directly


def is_worthwhile(examples: Examples, n_vectors: int) -> bool:
    matrix = examples.matrix
    is_large = matrix.n_features >= MIN_FEATURES and len(matrix.values) * n_vectors >= MIN_WORK
    return matrix.dense and is_large and not examples.may_overflow(1.0)


def count_sure_errors(
    examples: Examples, row_weights: Array, visits: Array, to_beat: float, journal: Array,
    weights: Array, bias: Array, bias_input: float, errors: Array,
) -> int:  # fmt: skip
    """Count errors on the first of `visits`, until few candidates are left below `to_beat`.

    `weights` and `bias` are those before the journal. Add to `errors` a lower bound on the errors
    after each line, and return the number of rows that were counted.
    """
    X, n_features = examples.matrix.X, examples.matrix.n_features
    used, places = np.unique(journal[:, ROW].astype(np.intp), return_inverse=True)
    factors = np.vstack([weights, X[used]])
    max_weight = max(abs(weights).max(), abs(bias).max())
    max_weight += abs(journal[:, STEP]).sum() * max(examples.largest, 1.0)
    magnitude = float(max_weight) * (n_features * examples.largest + 1.0)
    size, start = min(BLOCK_ROWS, BLOCK_CELLS // n_features + 1), 0
    while start < len(visits) and np.count_nonzero(errors < to_beat) * len(bias) > FEW_CANDIDATES:
        block = visits[start : start + size]
        with np.errstate(all="ignore"):
            products = factors @ X.take(block, axis=0).astype(float, copy=False).T
            scores = products[: len(bias)] + bias[:, None]
        _add_errors(
            journal, places, products[len(bias) :], bias_input, scores, examples.codes[block],
            row_weights[block], n_features, magnitude, to_beat, errors, np.empty((2, len(block))),
        )  # fmt: skip
        start += len(block)
    return start


@compiled
def _add_errors(
    journal: Array, places: Array, products: Array, bias_input: float, scores: Array, codes: Array,
    row_weights: Array, n_features: int, magnitude: float, to_beat: float, errors: Array,
    scratch: Array,
) -> None:  # fmt: skip
    """Add one block's sure errors to `errors`. `scores` has the shape (n_vectors, n_rows)."""
    # Each line rounds a weight and a score once more, as two more features would.
    bound = rounding_bound(None, n_features + 2 * len(journal) + 8, magnitude)
    own, best = scratch[0], scratch[1]
    first_class = int(len(scores) == 1)  # With one vector, the other class has the score 0.
    for z in range(len(own)):
        own[z] = scores[codes[z] - first_class, z] if codes[z] >= first_class else 0.0
    for line in range(len(journal)):
        vector, step = int(journal[line, VECTOR]), journal[line, STEP]
        changed, product = scores[vector], products[places[line]]
        for z in range(len(own)):
            score = changed[z] + step * (product[z] + bias_input)
            changed[z], own[z] = score, score if codes[z] == vector + first_class else own[z]
        if errors[line] < to_beat:
            best[:] = 0.0 if first_class else -np.inf
            for c in range(len(scores)):
                for z in range(len(own)):
                    best[z] = max(best[z], scores[c, z])
            errors[line] += _weight_of_wrong(own, best, bound, row_weights)


@inlined_sum
def _weight_of_wrong(own: Array, best: Array, bound: float, row_weights: Array) -> float:
    total = 0.0
    for z in range(len(own)):
        total += row_weights[z] * (best[z] - own[z] > bound)
    return total
