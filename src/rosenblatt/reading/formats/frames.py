"""Tables in memory: pandas and Polars DataFrames, Arrow tables, and lists of dicts."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.values import cell_text
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.table import Table, check_width, sample_size

SHORT_ROWS = 20_000


def is_frame(data: object) -> bool:
    if isinstance(data, list | tuple):
        return bool(data) and isinstance(data[0], Mapping)
    return (
        _is_instance(data, "pandas", "DataFrame")
        or _is_instance(data, "polars", "DataFrame")
        or _is_instance(data, "pyarrow", "Table")
        or _is_instance(data, "pyarrow", "RecordBatch")
    )


def open_frame(data: Any, options: Options) -> Table:
    """The table in anything for which `is_frame` is true. A pandas index is not part of it."""
    if isinstance(data, list | tuple):
        return _table_of_records(data)
    import pyarrow as pa

    from rosenblatt.reading.formats.arrow import table_of_arrow

    check_width(width := data.shape[1])
    if isinstance(data, pa.Table | pa.RecordBatch):
        whole = data if isinstance(data, pa.Table) else pa.Table.from_batches([data])
    else:
        if _is_instance(data, "pandas", "DataFrame"):
            columns = _pandas_columns(data)
        else:
            columns = [_polars_column(series) for series in data.get_columns()]
        whole = pa.Table.from_arrays(columns, list(map(cell_text, data.columns)))

    def read(size: int) -> Iterator[Any]:
        for start in range(0, whole.num_rows, size):
            yield from whole.slice(start, size).combine_chunks().to_batches()

    table = table_of_arrow(whole.schema, islice(read(sample_size(width)), 1), read)
    table.is_short = whole.num_rows <= SHORT_ROWS
    return table


def _is_instance(data: object, library: str, name: str) -> bool:
    """If a library has not been imported, then nothing can be one of its objects."""
    return isinstance(data, getattr(sys.modules.get(library), name, ()))


def _table_of_records(records: Sequence[Mapping[Any, Any]]) -> Table:
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(
                tr(
                    "Row {row} is of type {kind}. Give every row as a dict.",
                    row=number,
                    kind=type(record).__name__,
                )
            )
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    check_width(len(keys))
    rows = (
        Row(number, [cell_text(record.get(key)) for key in keys])
        for number, record in enumerate(records if keys else (), 1)
    )
    sample = list(islice(rows, sample_size(len(keys))))
    return Table(
        len(keys),
        list(map(cell_text, keys)),
        Sample(sample),
        lambda table, request: table.parse_all(chain(sample, rows), request),
        unit="row",
        is_short=len(records) <= SHORT_ROWS,
    )


def _pandas_columns(frame: Any) -> list[Any]:
    """Number columns of one type are taken together, since making each a Series is slow."""
    import pyarrow as pa

    places: dict[Any, list[int]] = {}
    is_short = len(frame) <= SHORT_ROWS
    for place, kind in enumerate(frame.dtypes.tolist()):
        is_number = isinstance(kind, np.dtype) and kind.kind in "iuf" and kind.itemsize <= 8
        places.setdefault(kind if is_number and is_short else "", []).append(place)
    columns = {place: _pandas_column(frame.iloc[:, place]) for place in places.pop("", ())}
    for some in places.values():
        block = (frame if len(some) == frame.shape[1] else frame.take(some, axis=1)).to_numpy()
        columns |= zip(some, map(pa.array, np.ascontiguousarray(block.T)), strict=True)
    return [columns[place] for place in range(frame.shape[1])]


def _pandas_column(series: Any) -> Any:
    import pyarrow as pa

    if series.dtype.name == "category":
        codes = series.array.codes
        categories = _pandas_column(series.array.categories)
        if isinstance(categories, pa.ChunkedArray):
            categories = categories.combine_chunks()
        return pa.DictionaryArray.from_arrays(codes, categories, mask=codes < 0)
    # Arrow would give mixed objects one type, and so read True as 1.0 among floats.
    kind = pa.large_string() if series.dtype == object else None
    with suppress(pa.ArrowException, TypeError, UnicodeError):
        column = pa.array(series, kind, from_pandas=True)
        if not isinstance(column.type, pa.BaseExtensionType):  # such as intervals and periods
            return column
    return _text_column(series.tolist())


def _polars_column(series: Any) -> Any:
    # PyArrow cannot read these types as Polars exports them.
    if str(series.dtype) in ("Object", "Int128", "UInt128"):
        return _text_column(series.to_list())
    return series.to_arrow()


def _text_column(values: list[Any]) -> Any:
    import pyarrow as pa

    texts = [cell_text(value).encode(errors="backslashreplace") for value in values]
    return pa.array(texts, pa.large_string())
