"""The formats that PyArrow parses: large delimited text, and Parquet.

Its `to_numpy` imports pandas, so arrays come out as tensors or through DLPack.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rosenblatt.data.cells import MISSING, clean
from rosenblatt.data.gathering import Array, Coded
from rosenblatt.data.opening import check_expansion, size_of
from rosenblatt.data.table import Batch, Request, Row, Table, check_width, sample_size
from rosenblatt.errors import InputError

_WORDS = pa.dictionary(pa.int32(), pa.string())
_NULLS = [space + word for word in MISSING for space in ("", " ")]
_COMMENT_LINE = re.compile(rb"\n[ \t]*(?:#|%|//)")


def parse_block(block: bytes, separator: str, table: Table, request: Request) -> Batch | None:
    """Parse a block that has one tidy row on each line. For any other, return None."""
    if separator == " ":
        block = _single_spaced(block)
    if set(request.numbers) & set(request.texts) or _is_unusual(block, separator):
        return None
    first_line = block[: block.find(b"\n")]
    trailing = first_line.count(separator.encode()) == table.width and b'"' not in first_line
    spare = [table.width] if trailing else []
    types = dict.fromkeys(map(str, request.numbers), pa.float64())
    types |= dict.fromkeys(map(str, request.texts + spare), _WORDS)
    names = [str(column) for column in range(table.width + trailing)]
    pool = pa.system_memory_pool()  # the default pool holds on to what is freed
    try:
        parsed = csv.read_csv(
            pa.BufferReader(block),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 1),
            csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=_NULLS,
                decimal_point=table.decimal_mark or ".",
            ),
            memory_pool=pool,
        )
        (batch,) = parsed.to_batches()
    except ValueError:
        return None
    if b'"' in block and batch.num_rows != block.count(b"\n"):
        return None
    width = len(request.numbers)
    numbers = _matrix(batch.select(range(width)), batch.num_rows)
    texts = [_coded(column) for column in batch.columns[width:]]
    if trailing and any(map(clean, texts.pop().words)):
        return None
    if not np.isfinite(numbers).all() and np.isinf(numbers).any():
        return None
    maybe_blank = np.flatnonzero(np.isnan(numbers[:, :1]).all(axis=1))
    maybe_blank = maybe_blank[np.isnan(numbers[maybe_blank]).all(axis=1)]
    for words, codes in texts:
        if any("\n" in word for word in words):  # a quote left open on the last line
            return None
        if len(maybe_blank):
            maybe_blank = maybe_blank[np.array([not clean(w) for w in words])[codes[maybe_blank]]]
    return None if len(maybe_blank) else Batch(numbers, texts, np.empty(0))


def _is_unusual(block: bytes, separator: str) -> bool:
    """Whether there are comments, or quotes that PyArrow would take for part of a cell."""
    if any(mark in block for mark in b"#%/") and _COMMENT_LINE.search(b"\n" + block):
        return True
    return separator != " " and b'"' in block and f'{separator} "'.encode() in block


def _single_spaced(block: bytes) -> bytes:
    block = block.replace(b"\t", b" ")
    while b"  " in block and b'"' not in block:
        block = block.replace(b"  ", b" ")
    return block.replace(b"\n ", b"\n").replace(b" \n", b"\n").removeprefix(b" ")


def _matrix(columns: Any, rows: int) -> Array:
    if not columns.num_columns:
        return np.empty((rows, 0))
    pool = pa.system_memory_pool()
    return np.asarray(columns.to_tensor(null_to_nan=True, row_major=False, memory_pool=pool))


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
                    alone = pa.RecordBatch.from_arrays([values.cast("double", safe=False)], ["x"])
                    numbers[:, place] = _matrix(alone, len(lines))[:, 0]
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
