"""A seeded split that keeps each class's share."""

import numpy as np
from numpy.typing import NDArray

from rosenblatt.errors import InputError
from rosenblatt.language import tr


def stratified_split(
    codes: NDArray[np.integer], fraction: float, seed: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the training rows and the others, both ascending. Each class gets a training row."""
    sizes = np.bincount(codes)
    taken = np.maximum(np.floor(sizes * fraction).astype(np.intp), sizes > 0)
    # Rounding down left some rows over. Give them to the classes that lost the most.
    left_over = max(0, round(len(codes) * fraction) - int(taken.sum()))
    taken[np.argsort(taken - sizes * fraction, kind="stable")[:left_over]] += 1
    if taken.sum() >= len(codes):
        raise none_to_test(fraction, len(codes))
    order = np.random.default_rng(seed % 2**64).permutation(len(codes))
    order = order[np.argsort(codes[order].astype(np.min_scalar_type(len(sizes))), kind="stable")]
    training = np.zeros(len(codes), bool)
    training[order[np.arange(len(codes)) < np.repeat(sizes.cumsum() - sizes + taken, sizes)]] = True
    return np.flatnonzero(training), np.flatnonzero(~training)


def none_to_test(fraction: float, n_rows: int) -> InputError:
    return InputError(
        tr(
            "Training on {fraction:g} of {n_rows} rows leaves none to test on. Hold out a "
            "larger share, or none.",
            fraction=fraction,
            n_rows=n_rows,
        )
    )
