"""The compiled parser of a block of LIBSVM lines."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from rosenblatt.jit import compiled, inlined
from rosenblatt.reading import limits
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.scanning.decimals import (
    Powers,
    byte_at,
    digit_at,
    is_digit_at,
    leading_digits,
    parse_decimal,
    powers_of_ten,
)
from rosenblatt.reading.scanning.words import Words, room_for, word_number

FINE, NOT_A_PAIR, HUGE_INDEX, TOO_MANY_LABELS = range(4)
_LINE_FEED, _SPACE, _HASH, _COLON, _POINT, _Q, _I, _D = b"\n #:.qid"


class Parsed(NamedTuple):
    fault: int
    stop: int  # The position of the fault in the text.
    n_lines: int
    is_sorted: bool
    values: Array
    indices: Array
    rows: Array  # For each row: the end of its pairs, its label's number, and its line from 0.
    labels: Array  # The start and stop of each distinct label in the text.
    undecided: (
        Array  # For each value that Python must parse: its index, and its position in the text.
    )


def parse(block: bytes) -> Parsed:
    """Parse whole lines. The arrays are large, but their unused part takes no memory."""
    if not block.endswith(b"\n"):  # Every scanning loop stops at a line feed.
        block += b"\n"
    most_pairs, max_rows = len(block) // 3 + 1, len(block) // 2 + 1
    values, indices = np.empty(most_pairs), np.empty(most_pairs, np.int32)
    rows, undecided = np.empty((max_rows, 3), np.int32), np.empty((most_pairs, 2), np.int32)
    labels = room_for(limits.CLASSES)
    text = np.frombuffer(block, np.uint8)
    fault, stop, n_lines, is_sorted, n_pairs, n_rows, n_labels, n_undecided = _parse(
        text, powers_of_ten(), values, indices, rows, labels, undecided
    )
    filled = values[:n_pairs], indices[:n_pairs], rows[:n_rows], labels[0][:n_labels, :2]
    return Parsed(fault, stop, n_lines, is_sorted, *filled, undecided[:n_undecided])


@compiled
def _parse(
    text: Array,
    powers: Powers,
    values: Array,
    indices: Array,
    rows: Array,
    labels: Words,
    undecided: Array,
) -> tuple[int, int, int, bool, int, int, int, int]:
    at = line = n_pairs = n_rows = n_labels = n_undecided = 0
    fault, is_sorted = FINE, True
    while at < len(text):
        start = at = _skip_spaces(text, at)
        if not _ends_line(byte_at(text, at)):
            while not _ends_word(byte_at(text, at)) and byte_at(text, at) != _COLON:
                at += 1
            if byte_at(text, at) == _COLON:  # The row has no label.
                at = start
            label = word_number(text, start, at, 0, labels, n_labels)
            if label < 0:
                fault = TOO_MANY_LABELS
                break
            n_labels, previous = max(n_labels, label + 1), -1
            while True:
                at = _skip_spaces(text, at)
                if _ends_line(byte_at(text, at)):
                    break
                start, (index, count) = at, leading_digits(text, at)
                at += count
                while is_digit_at(text, at) and index <= limits.FEATURE_INDEX:
                    index, at = index * 10 + digit_at(text, at), at + 1
                if index > limits.FEATURE_INDEX or at == start or byte_at(text, at) != _COLON:
                    if _is_query(text, start):
                        at = _skip_word(text, start)
                        continue
                    fault, at = HUGE_INDEX if index > limits.FEATURE_INDEX else NOT_A_PAIR, start
                    break
                value, stop = parse_decimal(text, at + 1, _POINT, powers)
                if value != value or not _ends_word(byte_at(text, stop)):
                    undecided[n_undecided, 0], undecided[n_undecided, 1] = n_pairs, start
                    n_undecided, stop = n_undecided + 1, _skip_word(text, stop)
                values[uint64(n_pairs)], indices[uint64(n_pairs)] = value, index
                is_sorted &= index > previous
                n_pairs, previous, at = n_pairs + 1, index, stop
            if fault:
                break
            rows[n_rows, 0], rows[n_rows, 1], rows[n_rows, 2] = n_pairs, label, line
            n_rows += 1
        while byte_at(text, at) != _LINE_FEED:
            at += 1
        at, line = at + 1, line + 1
    return fault, at, line, is_sorted, n_pairs, n_rows, n_labels, n_undecided


@inlined
def _ends_line(byte: int) -> bool:
    return (byte == _LINE_FEED) | (byte == _HASH)


@inlined
def _ends_word(byte: int) -> bool:
    return (byte <= _SPACE) | (byte == _HASH)


@inlined
def _skip_spaces(text: Array, at: int) -> int:
    while byte_at(text, at) <= _SPACE and byte_at(text, at) != _LINE_FEED:
        at += 1
    return at


@inlined
def _skip_word(text: Array, at: int) -> int:
    while not _ends_word(byte_at(text, at)):
        at += 1
    return at


@inlined
def _is_query(text: Array, at: int) -> bool:
    return (
        byte_at(text, at) == _Q
        and byte_at(text, at + 1) == _I
        and byte_at(text, at + 2) == _D
        and byte_at(text, at + 3) == _COLON
    )
