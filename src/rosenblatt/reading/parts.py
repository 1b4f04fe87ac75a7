"""Cutting a file into parts that different machines can read, and joining what they find."""

import os
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.reading.formats.arff import is_arff
from rosenblatt.reading.formats.detection import BINARY_STARTS, PARQUET
from rosenblatt.reading.opening import BLOCK_BYTES, Part, opened
from rosenblatt.reading.reader import Reader, make_options
from rosenblatt.reading.records import Settled, Tally


class Miscut(Exception):
    """The file named is sound, but a part is not: it was cut inside a quoted cell, say."""


def split_file(path: str, size: int) -> list[Part]:
    """Parts of about `size` bytes: whole lines of plain text, or Parquet's row groups."""
    if not os.path.isfile(path):
        return [Part(path)]
    with opened(path) as (file, stored):
        head = file.read(BLOCK_BYTES) if file is stored else None
        if head and head.startswith(PARQUET):
            from rosenblatt.reading.formats.parquet import row_group_cuts

            cuts = row_group_cuts(file, size)
        elif head and _has_a_row_on_each_line(head):
            cuts, end = [0], os.path.getsize(path)
            while cuts[-1] < end:
                file.seek(cuts[-1] + size - 1)
                file.readline()
                cuts.append(min(file.tell(), end))
        else:
            cuts = []
    return [Part(path, *span) for span in pairwise(cuts)] if len(cuts) > 2 else [Part(path)]


def _has_a_row_on_each_line(head: bytes) -> bool:
    if head.startswith(BINARY_STARTS) or b"\0" in head or b"\n" not in head or is_arff(head):
        return False
    return not any(line.count(b'"') % 2 for line in head.split(b"\n")[:-1])


def survey(part: Part, first: str, **options: Any) -> Tally:
    """What a part holds, in the columns of the file `first`. The options are `read_dataset`'s."""
    reading = Reader([Part(first, 0, 0), part], make_options(**options))
    try:
        deque(reading.pieces(), 0)
    except InputError:  # only a reading from the top knows the number of the line
        deque(Reader([Part(first, 0, 0), part.path], reading.options).pieces(), 0)
        if part.stop:
            raise Miscut(part.path) from None
        raise
    return reading.parser.tally()


def settle(paths: Sequence[str], tallies: Iterable[Tally], **options: Any) -> Settled:
    """The schema of the files, from the survey of all their parts, in order."""
    reading = Reader([Part(path, 0, 0) for path in paths], make_options(**options))
    deque(reading.pieces(), 0)
    try:
        for tally in tallies:
            reading.parser.absorb(tally)
        return reading.settle()
    except InputError:  # as above
        deque((whole := Reader(paths, reading.options)).pieces(), 0)
        whole.settle()
        raise
