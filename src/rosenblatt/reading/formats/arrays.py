"""From arrays of features and labels to a table. NumPy, MATLAB and IDX files all come this way."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.values import cell_text
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.table import Batch, Request, Table, check_width, sample_size


def table_of_arrays(X: Any, y: Array | None, notes: list[str], options: Options) -> Table:
    """X is an array or a SciPy sparse matrix. Without y, it may hold a whole table."""
    if any(a is not None and (a.dtype.kind not in "biufUS" or not a.ndim) for a in (X, y)):
        raise InputError(
            tr("Its arrays should hold rows of real numbers or strings. Save them so.")
        )
    if 0 in X.shape:
        raise InputError(tr("It has no data rows. Put one example in each row."))
    if y is not None:
        X, y = _one_label_for_each_row(X, y, notes)
    elif X.ndim > 2 and options.for_training:
        raise InputError(tr("It holds pictures and no labels. Save them in one file, as X and y."))
    X = X.reshape(len(X), -1) if isinstance(X, np.ndarray) else X.tocsr()  # pictures become rows
    X = X.astype(np.uint8) if X.dtype.kind == "b" else X
    check_width(X.shape[1])
    width, label = (X.shape[1], None) if y is None else (X.shape[1] + 1, X.shape[1])
    sample = _rows(_columns(X, y, 0, sample_size(width))[1], 0)
    batches = partial(_batches, X, y)
    return Table(width, None, Sample(sample), batches, unit="row", notes=notes, label=label)


def _one_label_for_each_row(X: Any, y: Array, notes: list[str]) -> tuple[Any, Array]:
    """X with its examples along the first axis, and y as a vector."""
    is_vector = y.size == max(y.shape)
    if is_vector and y.size == X.shape[0]:
        return X, y.reshape(-1)
    one_hot = tr("Read the labels as one-hot, and numbered their classes from 0.")
    if len(y) == X.shape[0] and (labels := _from_one_hot(y)) is not None:
        notes.append(one_hot)
        return X, labels
    labels = y.reshape(-1) if is_vector else _from_one_hot(y.T)
    # A vector in which nothing repeats is more likely to hold the names of the columns.
    if labels is not None and len(np.unique(labels)) < len(labels) == X.shape[-1]:
        notes.append(tr("Took the examples from the last axis of X, as it has one for each label."))
        notes += [] if is_vector else [one_hot]
        return X.T if X.ndim == 2 else np.moveaxis(X, -1, 0), labels
    raise InputError(
        tr(
            "X has the shape {X}, but y has the shape {y}. Give each row of X one label, or one "
            "row of a one-hot matrix.",
            X=X.shape,
            y=y.shape,
        )
    )


def _from_one_hot(y: Array) -> Array | None:
    """Each row's class, if the row has a single 1 and the rest is 0 or -1."""
    if y.ndim != 2 or y.shape[1] < 2 or y.dtype.kind not in "biuf":
        return None
    is_one = y == 1
    is_one_hot = (is_one.sum(axis=1) == 1).all() and np.isin(y[~is_one], (0, -1)).all()
    return is_one.argmax(axis=1) if is_one_hot else None


def _columns(X: Any, y: Array | None, start: int, stop: int) -> tuple[Array, list[Array]]:
    """Some rows of X as a dense array, and all their columns, with the labels last."""
    block = X[start:stop] if isinstance(X, np.ndarray) else X[start:stop].toarray()
    return block, [*block.T] if y is None else [*block.T, y[start:stop]]


def _texts(values: Array) -> list[str]:
    return list(map(cell_text, values.tolist()))


def _rows(columns: list[Array], start: int) -> list[Row]:
    rows = zip(*map(_texts, columns), strict=True)
    return [Row(line, list(cells)) for line, cells in enumerate(rows, start + 1)]


def _batches(X: Any, y: Array | None, table: Table, request: Request) -> Iterator[Batch]:
    step = max(100, 1_000_000 // table.width)
    is_ready = X.dtype.kind in "iuf" and all(column < X.shape[1] for column in request.numbers)
    for start in range(0, X.shape[0], step):
        block, columns = _columns(X, y, start, start + step)
        numbers = block[:, request.numbers] if is_ready and not request.exact else None
        if numbers is None or np.isinf(numbers).any():
            yield table.parse(_rows(columns, start), request)
            continue
        found = (np.unique(columns[column], return_inverse=True) for column in request.texts)
        texts = [Coded(_texts(values), codes) for values, codes in found]
        yield Batch(numbers, texts, np.arange(start + 1, start + len(block) + 1))
