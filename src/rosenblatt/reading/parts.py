"""Cutting a file into parts that different machines can read, and joining what they find."""

import copy
import os
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.arff import is_arff
from rosenblatt.reading.formats.detection import BINARY_STARTS, PARQUET
from rosenblatt.reading.opening import BLOCK_BYTES, Part, opened
from rosenblatt.reading.parser import Contents, Tally
from rosenblatt.reading.reader import Reader


class Lexicons(dict[int, Any]):
    """Those of some parts, by column. They are large, so the workers add them up."""

    def __add__(self, other: Mapping[int, Any]) -> "Lexicons":
        return copy.deepcopy(self).merged(other)

    def merged(self, other: Mapping[int, Any]) -> "Lexicons":
        if self:
            from rosenblatt.reading.terms.lexicon import merge_lexicons

            merge_lexicons(self, other)
        else:
            self.update(other)
        return self


class Miscut(Exception):
    """The file is valid, but a part is not. For example, it was cut inside a quoted cell."""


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


def survey(part: Part, first: str, options: Options) -> Tally:
    """What a part holds, in the columns of the file `first`. The options are `read_dataset`'s."""
    reader = Reader([Part(first, 0, 0), part], options)
    try:
        deque(reader.batches(), 0)
    except InputError:  # Read from the top, so that the error has the right line number.
        deque(Reader([Part(first, 0, 0), part.path], options).batches(), 0)
        if part.stop:
            raise Miscut(part.path) from None
        raise
    return reader.parser.tally()


def settle(paths: Sequence[str], tallies: Iterable[Tally], options: Options) -> Contents:
    """The schema of the files, from the survey of all their parts, in order."""
    reader = Reader([Part(path, 0, 0) for path in paths], options)
    deque(reader.batches(), 0)
    try:
        for tally in tallies:
            reader.parser.absorb(tally)
        return reader.finish()
    except InputError:  # Read from the top, so that the error has the right line number.
        deque((whole := Reader(paths, options)).batches(), 0)
        whole.finish()
        raise
