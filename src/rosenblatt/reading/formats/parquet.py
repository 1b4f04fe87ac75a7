"""Parquet, through PyArrow.

Its `to_numpy` imports pandas, so arrays come out as tensors or through DLPack.
"""

from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa

from rosenblatt.errors import InputError
from rosenblatt.reading.cells import clean
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.opening import check_expansion, size_of
from rosenblatt.reading.table import Batch, Request, Row, Table, check_width, sample_size


def _floats(column: Any) -> Array:
    alone = pa.RecordBatch.from_arrays([column.cast("double", safe=False)], ["x"])
    pool = pa.system_memory_pool()  # the default pool holds on to what is freed
    return np.asarray(alone.to_tensor(null_to_nan=True, row_major=False, memory_pool=pool))[:, 0]


def _coded(column: Any) -> Coded:
    return Coded(list(map(_text, column.dictionary.to_pylist())), np.from_dlpack(column.indices))


def _text(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    return "" if value is None else str(value)


def row_group_cuts(file: IO[bytes], size: int) -> list[int]:
    """Where to cut the row groups into runs of about `size` bytes, with both ends."""
    from pyarrow.parquet import read_metadata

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
    from pyarrow.parquet import ParquetFile

    try:
        parquet = ParquetFile(file, buffer_size=1 << 16, pre_buffer=False)  # in bounded memory
        header = parquet.schema_arrow.names
        check_width(len(header))
        # A byte for each value: less than it takes in memory, as columns that repeat are common.
        check_expansion(size_of(file), parquet.metadata.num_rows * len(header))
        head = next(parquet.iter_batches(sample_size(len(header))), None)
        columns = [_plain(column).to_pylist() for column in head.columns] if head else []
    except (pa.ArrowException, OSError) as error:
        raise _damaged(error) from None
    cells = ([clean(_text(value)) for value in row] for row in zip(*columns, strict=True))
    sample = [Row(line, row) for line, row in enumerate(cells, 1)]
    batches = partial(_parquet_batches, parquet, row_groups)
    return Table(len(header), header, sample, batches, unit="Row")


def _parquet_batches(
    parquet: Any, row_groups: range | None, table: Table, request: Request
) -> Iterator[Batch]:
    done = 0
    try:
        for batch in parquet.iter_batches(max(1000, 1_000_000 // table.width), row_groups):
            lines = np.arange(done + 1, done + batch.num_rows + 1)
            done += batch.num_rows
            numbers, typed = np.empty((len(lines), len(request.numbers)), order="F"), []
            for place, column in enumerate(request.numbers):
                values = batch.column(column)
                is_ready = pa.types.is_floating(values.type) or pa.types.is_integer(values.type)
                if is_ready:
                    numbers[:, place] = _floats(values)
                if request.exact or not is_ready or np.isinf(numbers[:, place]).any():
                    typed.append([clean(_text(value)) for value in _plain(values).to_pylist()])
                    numbers[:, place] = table.floats(typed[-1], lines, column)
            encoded = (_plain(batch.column(column)) for column in request.texts)
            texts = [_coded(values.dictionary_encode("encode")) for values in encoded]
            yield Batch(numbers, texts, lines, typed)
    except (pa.ArrowException, OSError) as error:
        raise _damaged(error) from None


def _plain(column: Any) -> Any:
    """The column in a type whose values Python can print without pandas."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    return column.cast(pa.string()) if pa.types.is_temporal(column.type) else column


def _damaged(error: Exception) -> InputError:
    return InputError(
        f"It cannot be read as a Parquet table ({error}). Save it again, with one value in a cell."
    )
