"""Sentences as the compiled loops take them."""

from collections.abc import Iterable, Sized
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rosenblatt.engine.rows import Array

ALL_ONES = np.empty(0, np.float32)
# The features below this number stand for those that a model does not know. Their weights stay 0.
FIRST_FEATURE = 8


class Sentences(NamedTuple):
    """A CSR matrix with a row for each token, and the row at which each sentence starts."""

    starts: Array  # int64; the last item is the number of tokens
    indptr: Array  # int64
    indices: Array  # uint32
    values: Array  # float32, or ALL_ONES
    longest: int  # the most tokens in one sentence


def starts_of(sequences: Iterable[Sized]) -> tuple[Array, int]:
    """Return where each sequence starts when they are joined, and the greatest length."""
    lengths = list(map(len, sequences))
    return np.array([0, *accumulate(lengths)], np.int64), max(lengths or [0])
