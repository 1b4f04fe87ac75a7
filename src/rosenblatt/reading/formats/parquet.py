"""Parquet, through PyArrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import pyarrow as pa
from pyarrow.parquet import ParquetFile, read_metadata

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.formats.arrow import table_of_arrow
from rosenblatt.reading.opening import check_expansion, size_of
from rosenblatt.reading.table import Table, check_width, sample_size
from rosenblatt.reading.wording import detail


def row_group_cuts(file: IO[bytes], size: int) -> list[int]:
    """Where to cut the row groups into runs of about `size` bytes, with both ends."""
    try:
        metadata = read_metadata(file)
    except (pa.ArrowException, OSError):  # reading it says what is wrong
        return []
    cuts, held = [0], 0
    for group in range(metadata.num_row_groups):
        held += metadata.row_group(group).num_rows * metadata.num_columns * 8
        if held >= size or group == metadata.num_row_groups - 1:
            cuts.append(group + 1)
            held = 0
    return cuts


def open_parquet(file: IO[bytes], row_groups: range | None = None) -> Table:
    def read(size: int) -> Iterator[Any]:
        with _explain_damage():
            yield from parquet.iter_batches(size, row_groups)

    with _explain_damage():
        parquet = ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)  # in bounded memory
        schema = parquet.schema_arrow
        check_width(len(schema))
        # A byte for each value: less than it takes in memory, as columns that repeat are common.
        check_expansion(size_of(file), parquet.metadata.num_rows * len(schema))
        head = islice(parquet.iter_batches(sample_size(len(schema))), 1)
        return table_of_arrow(schema, head, read)


@contextmanager
def _explain_damage() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            tr(
                "It cannot be read as a Parquet table{detail}. Save or fetch it again.",
                detail=detail(error),
            )
        ) from None
