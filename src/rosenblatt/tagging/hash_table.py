"""A hash table from keys to numbers, as an int64 array that compiled loops can search.

Each line holds a key and its number, or zeros, so no key may be 0. The last line is no slot: its
owner keeps counts there. The owner also keeps the table from getting more than half full.
"""

import numpy as np

from rosenblatt.engine import simd
from rosenblatt.engine.rows import Array
from rosenblatt.jit import compiled, inlined

PREFETCH_DISTANCE = 32


def hash_table(lines: Array, n_keys: int) -> Array:
    """Return a table with room for this many keys, and with these lines. The last stays last."""
    table = np.zeros(((1 << max(10, (3 * n_keys).bit_length())) + 1, 2), np.int64)
    insert_all(lines[:-1], table)
    table[-1] = lines[-1]
    return table


@inlined
def _home(table: Array, key: int) -> int:
    mixed = np.uint64(key ^ key >> 29) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(mixed >> np.uint64(32)) & (len(table) - 2)  # type: ignore[return-value]


@inlined
def prefetch_slot(table: Array, key: int) -> None:
    simd.prefetch(table, 2 * _home(table, key))


@inlined
def slot_of(table: Array, key: int) -> int:
    """Return the slot that holds the key, or the empty one where it belongs."""
    slot = _home(table, key)
    # The minimum is 0 for both kinds of slot. One test is easier to predict than two.
    while min(np.uint64(table[np.uint64(slot), 0] ^ key), np.uint64(table[np.uint64(slot), 0])):
        slot = (slot + 1) & (len(table) - 2)
    simd.assume(slot >= 0)
    return slot


@compiled
def insert_all(lines: Array, table: Array) -> None:
    for i in range(len(lines)):
        prefetch_slot(table, lines[min(i + PREFETCH_DISTANCE, len(lines) - 1), 0])
        if lines[i, 0]:
            slot = slot_of(table, lines[i, 0])
            table[slot, 0], table[slot, 1] = lines[i, 0], lines[i, 1]
