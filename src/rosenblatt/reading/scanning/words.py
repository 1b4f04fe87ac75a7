"""Numbering the distinct words of a text, in compiled code."""

import numpy as np

from rosenblatt.jit import inlined
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.scanning.decimals import byte_at

# The first array has (start, stop, column) for each word. The second is a hash table of the words.
Words = tuple[Array, Array]


def room_for(count: int) -> Words:
    return np.empty((count, 3), np.int32), np.full(1 << (2 * count).bit_length(), -1, np.int32)


@inlined
def word_number(text: Array, start: int, stop: int, column: int, words: Words, seen: int) -> int:
    """Return the word's number. A new word gets the number `seen`, or -1 if there is no room."""
    places, slots = words
    slot, mask = column, len(slots) - 1
    for at in range(start, stop):
        slot = (slot * 1_000_003 + byte_at(text, at)) & 0xFFFFFFFF
    slot = (slot * 0x61C88647 >> 20) & mask
    while slots[slot] >= 0:
        known = slots[slot]
        same = places[known, 1] - places[known, 0] == stop - start and places[known, 2] == column
        for k in range(stop - start if same else 0):
            same &= text[places[known, 0] + k] == text[start + k]
        if same:
            return known
        slot = (slot + 1) & mask
    if seen == len(places):
        return -1
    slots[slot], places[seen, 0], places[seen, 1], places[seen, 2] = seen, start, stop, column
    return seen
