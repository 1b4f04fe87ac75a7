"""NumPy's files: X and y in an .npz, or one array that is a whole table."""

import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading.cells import clean
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.table import Batch, Request, Row, Table, check_width, sample_size
from rosenblatt.reading.wording import listing

_PAIRS = [
    ("x", "y"),
    ("data", "target"),
    ("data", "labels"),
    ("features", "labels"),
    ("images", "labels"),
    ("x_train", "y_train"),
    ("arr_0", "arr_1"),
]


def open_arrays(file: IO[bytes]) -> Table:
    try:
        X, y, notes = _load(file)
    except InputError:
        raise
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            "Its arrays are damaged or hold Python objects. Save arrays of numbers or strings."
        ) from None
    if any(a is not None and (a.dtype.kind not in "biufUS" or not a.ndim) for a in (X, y)):
        raise InputError("Its arrays should hold rows of real numbers or strings.")
    if not X.size:
        raise InputError("It has no data rows.")
    if y is not None and not len(y) == y.size == len(X):
        raise InputError(
            f"X has {len(X)} rows, but y has the shape {y.shape}. Give each one label."
        )
    X = X.reshape(len(X), -1)  # pictures become rows
    X = X.view(np.uint8) if X.dtype.kind == "b" else X
    check_width(X.shape[1])
    columns = [*X.T] if y is None else [*X.T, y.reshape(-1)]
    sample = _rows(columns, 0, sample_size(len(columns)))
    label = None if y is None else X.shape[1]
    batches = partial(_batches, X, columns)
    return Table(len(columns), None, sample, batches, unit="Row", notes=notes, label=label)


def _load(file: IO[bytes]) -> tuple[Array, Array | None, list[str]]:
    loaded = np.load(file, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return loaded, None, []
    keys = {key.lower(): key for key in loaded.files}
    if len(keys) == 1:
        return np.asarray(loaded[loaded.files[0]]), None, []
    for features, labels in _PAIRS:
        if features in keys and labels in keys:
            X, y = keys[features], keys[labels]
            notes = [f"Read the arrays {X} and {y}."] if len(keys) > 2 else []
            return np.asarray(loaded[X]), np.asarray(loaded[y]), notes
    raise InputError(
        f"It holds the arrays {listing(loaded.files)}, and no X and y. If it is a model, give it "
        "before the data file. If it is data, save it with numpy.savez(file, X=X, y=y)."
    )


def _texts(values: Array) -> list[str]:
    if values.dtype.kind == "S":
        values = np.char.decode(values, "utf-8", "backslashreplace")
    return [clean(str(value)) for value in values.tolist()]


def _rows(columns: list[Array], start: int, stop: int) -> list[Row]:
    rows = zip(*(_texts(column[start:stop]) for column in columns), strict=True)
    return [Row(line, list(cells)) for line, cells in enumerate(rows, start + 1)]


def _batches(X: Array, columns: list[Array], table: Table, request: Request) -> Iterator[Batch]:
    step = max(100, 1_000_000 // table.width)
    is_ready = X.dtype.kind in "iuf" and all(column < X.shape[1] for column in request.numbers)
    for start in range(0, len(X), step):
        stop = min(start + step, len(X))
        numbers = X[start:stop, request.numbers] if is_ready and not request.exact else None
        if numbers is None or np.isinf(numbers).any():
            yield table.parse(_rows(columns, start, stop), request)
            continue
        found = (np.unique(columns[c][start:stop], return_inverse=True) for c in request.texts)
        texts = [Coded(_texts(values), codes) for values, codes in found]
        yield Batch(numbers, texts, np.arange(start + 1, stop + 1))
