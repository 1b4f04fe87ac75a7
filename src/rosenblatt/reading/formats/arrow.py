"""From Arrow's columns to a table. Parquet files and data frames both come this way.

PyArrow's `to_numpy` imports pandas, so arrays come out as tensors or through DLPack.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from rosenblatt.language import tr
from rosenblatt.reading.formats.values import cell_text
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.sample import NumberProfile, Profile, Row, Sample, middle
from rosenblatt.reading.table import TEXT_IN_A_BATCH, Batch, Request, Table

_ZERO_FRACTION = re.compile(r"\.0+$")
_NUMBER_TYPES = {pa.from_numpy_dtype(np.dtype(code)).id for code in "bhiqBHIQefd"}


def table_of_arrow(schema: Any, head: Iterable[Any], read: Callable[[int], Iterable[Any]]) -> Table:
    """`head` begins with the sample's record batch. `read(n)` gives all rows, n at a time."""
    index, categorical = _pandas_declarations(schema)
    return Table(
        len(schema),
        schema.names,
        _TypedSample(next(iter(head), None)),
        partial(_batches, read),
        unit="row",
        nominal=frozenset(
            column
            for column, field in enumerate(schema)
            if pa.types.is_dictionary(field.type) or field.name in categorical
        ),
        row_names=frozenset(column for column, name in enumerate(schema.names) if name in index),
    )


class _TypedSample(Sample):
    def __init__(self, batch: Any) -> None:
        self._columns = [] if batch is None else batch.columns
        self.lines = range(1, 1 + (0 if batch is None else batch.num_rows))

    @cached_property
    def rows(self) -> list[Row]:
        cells = zip(*map(_words, self._columns), strict=True)
        return [Row(line, list(row)) for line, row in enumerate(cells, 1)]

    def cells(self, column: int, step: int = 1) -> list[str]:
        values = self._columns[column]
        if step > 1 and _is_plain_number(values):
            return _spelled(np.from_dlpack(values)[::step])
        return _words(values)[::step]

    def profile(self, column: int, mark: str) -> Profile:
        if len(numbers := self._numbers(column)):
            return NumberProfile(numbers, len(self), partial(self.cells, column))
        counts, (words, codes) = Counter[str](), _coded(self._columns[column])
        for word, n_rows in zip(words, np.bincount(codes).tolist(), strict=True):
            counts[word] += n_rows
        return Profile(counts, mark)

    def median(self, column: int, mark: str) -> float:
        numbers = self._numbers(column, len(self) // 200 + 1)
        return middle(numbers) if len(numbers) else super().median(column, mark)

    def _numbers(self, column: int, step: int = 1) -> Array:
        """Those that are not missing, if the column is typed as numbers."""
        if not _is_number(values := self._columns[column]):
            return np.empty(0)
        numbers = _floats(values)[::step]
        return numbers[numbers == numbers]


def _pandas_declarations(schema: Any) -> tuple[set[str], set[str]]:
    """The names of the index columns and of the categorical ones, if pandas wrote the data."""
    try:
        metadata = schema.pandas_metadata
        # An index that is a range is described by a dict, and has no column.
        index = {name for name in metadata["index_columns"] if isinstance(name, str)}
        categorical = (c for c in metadata["columns"] if c["pandas_type"] == "categorical")
        return index, {column.get("field_name", column["name"]) for column in categorical}
    except (ValueError, TypeError, KeyError):
        return set(), set()


def _batches(
    read: Callable[[int], Iterable[Any]], table: Table, request: Request
) -> Iterator[Batch]:
    done = 0
    n_rows = max(1000, 1_000_000 // table.width)
    for batch in _short_batches(read(min(n_rows, 8192))) if request.many else read(n_rows):
        lines = np.arange(done + 1, done + batch.num_rows + 1)
        done += batch.num_rows
        columns = batch.columns
        for column in (*request.numbers, *request.texts):
            values = columns[column]
            if not _is_number(values) and pa.types.is_nested(_stored_type(values.type)):
                message = tr(
                    "Each cell of {column} holds several values. Give each its own column.",
                    column=table.title(column),
                )
                raise table.unusable(column, message, may_keep=False)
        numbers, typed = np.full((len(lines), len(request.numbers)), np.inf, order="F"), []
        for place, column in enumerate(request.numbers):
            if _is_number(columns[column]) and not request.exact:
                numbers[:, place] = _floats(columns[column])
        for place in np.flatnonzero(np.isinf(numbers).any(axis=0)).tolist():  # The rest go by text.
            typed.append(_words(columns[column := request.numbers[place]]))
            numbers[:, place] = table.floats(typed[-1], lines, column)
        texts = [
            _text_column(columns[c], c in request.many, c in request.dates) for c in request.texts
        ]
        yield Batch(numbers, texts, lines, typed if request.exact else ())


def _short_batches(batches: Iterable[Any]) -> Iterator[Any]:
    """Text can make rows very long."""
    for batch in batches:
        step = -(-batch.num_rows // (batch.nbytes // TEXT_IN_A_BATCH + 1)) or 1
        yield from (batch.slice(start, step) for start in range(0, batch.num_rows, step))


def _is_number(column: Any) -> bool:
    return column.type.id in _NUMBER_TYPES


def _is_plain_number(column: Any) -> bool:
    """Whether NumPy can take the column as it is."""
    return _is_number(column) and not column.null_count


def _spelled(numbers: Array) -> list[str]:
    return [repr(x) if x == x else "" for x in numbers.tolist()]


def _floats(column: Any) -> Array:
    if not column.null_count:
        return np.from_dlpack(column).astype(float, copy=False)
    alone = pa.RecordBatch.from_arrays([column.cast("double", safe=False)], ["x"])
    pool = pa.system_memory_pool()  # the default pool holds on to what is freed
    return np.asarray(alone.to_tensor(null_to_nan=True, row_major=False, memory_pool=pool))[:, 0]


def _text_column(column: Any, has_many: bool, has_dates: bool) -> Any:
    kind = column.type
    if has_dates and (pa.types.is_timestamp(kind) or pa.types.is_date(kind)):
        unit = getattr(kind, "unit", "ms")
        ticks = column if pa.types.is_timestamp(kind) else column.cast(pa.timestamp(unit))
        per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[unit]
        whole = np.frombuffer(ticks.buffers()[1], np.int64, len(ticks), 8 * ticks.offset)
        return np.where(_are_null(column), np.nan, whole // per_second)
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    if not has_many or not (is_text or pa.types.is_integer(kind)):
        return _coded(column)
    from rosenblatt.reading.terms.strings import Strings  # It loads Numba, which is slow.

    words = column.cast(pa.large_string())
    _, ends, text = words.buffers()
    ends = np.frombuffer(ends, np.int64, len(words) + 1, 8 * words.offset)
    strings = Strings.of_bytes(text or b"", ends)
    np.copyto(strings.stops, strings.starts, where=_are_null(column))
    return strings.cleaned()


def _are_null(column: Any) -> Array:
    return np.from_dlpack(column.is_null().cast(pa.uint8())).view(bool)


def _coded(column: Any) -> Coded:
    try:
        plain = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
        encoded = plain.dictionary_encode("encode")
    except pa.ArrowNotImplementedError:  # a rare type, such as UUID
        return Coded.of(_words(column))
    return Coded(_words(encoded.dictionary), np.from_dlpack(encoded.indices))


def _words(column: Any) -> list[str]:
    """The column's values as text. Neither pandas nor a time zone database is needed."""
    kind = column.type
    if pa.types.is_nested(_stored_type(kind)):
        return [str(kind)] * len(column)
    if pa.types.is_dictionary(kind):
        words = _words(column.dictionary)
        return ["" if code is None else words[code] for code in column.indices.to_pylist()]
    if pa.types.is_temporal(kind):
        zone = "Z" if pa.types.is_timestamp(kind) and kind.tz else ""
        # Arrow stores a time stamp that has a zone in UTC.
        times = (column.view(pa.timestamp(kind.unit)) if zone else column).cast(pa.string())
        return [_ZERO_FRACTION.sub("", time) + zone if time else "" for time in times.to_pylist()]
    if _is_plain_number(column):
        return _spelled(np.from_dlpack(column))
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        values = column.cast(pa.large_binary()).to_pylist()  # A file may hold invalid UTF-8.
        return list(map({word: cell_text(word) for word in set(values)}.__getitem__, values))
    return list(map(cell_text, column.to_pylist()))


def _stored_type(kind: Any) -> Any:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return getattr(kind, "storage_type", kind)
