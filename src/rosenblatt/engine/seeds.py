"""Random order from SplitMix64 (Steele, Lea and Flood, 2014).

Its state is one number, which a saved model can hold, and its stream is the same everywhere.
"""

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.jit import compiled, inlined


def generator(seed: int) -> Array:
    return np.array([seed % 2**64], np.uint64)


@inlined
def draw_next(visits: Array, position: int, state: Array) -> None:
    """Swap a random row from `position` onward into `position`: a Fisher-Yates step."""
    z = state[0] + np.uint64(0x9E3779B97F4A7C15)
    state[0] = z
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    # The top 64 bits of z times the count, in two halves.
    half, count = np.uint64(32), np.uint64(len(visits) - position)
    offset = ((z >> half) * count + ((np.uint32(z) * count) >> half)) >> half
    here = np.uint64(position)
    visits[here], visits[here + offset] = visits[here + offset], visits[here]


@compiled
def shuffle(visits: Array, state: Array) -> None:
    for position in range(len(visits) - 1):
        draw_next(visits, position, state)


def shuffled(visits: Array, state: Array) -> tuple[Array, Array]:
    """Return what `shuffle` would make of both arrays, and leave them as they are."""
    visits, state = visits.copy(), state.copy()
    shuffle(visits, state)
    return visits, state
