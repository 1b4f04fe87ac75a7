"""From records to X, before anything is learnt about them."""

from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.records import ABSENT, Records
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.wording import listing


def one_hot(records: Records, schema: Schema) -> Any:
    """Return X, with a column for each of `schema.names`. A missing word gives NaNs if dense."""
    if not schema.is_plain:
        from rosenblatt.reading.terms.matrix import SparseLayout  # It loads Numba, which is slow.

        return SparseLayout(schema).matrix(records, records.numbers)
    if not schema.categories:
        return records.numbers
    if records.n_rows * schema.width > limits.CELLS:
        widest = sorted(schema.categories, key=lambda name: -len(schema.categories[name]))
        raise InputError(
            tr(
                "With a column for each category, the data would have {columns:,} columns of "
                "{rows:,} rows, and the limit is {limit:,} cells. Use fewer rows, or leave out the "
                "widest ({widest}) with --drop.",
                columns=schema.width,
                rows=records.n_rows,
                limit=limits.CELLS,
                widest=listing(widest, 3),
            )
        )
    X, words = np.zeros((records.n_rows, schema.width)), records.words
    X[:, schema.number_columns] = records.numbers
    X[np.arange(len(X))[:, None], schema.category_starts + np.maximum(words, 0)] = words >= 0
    if words.min(initial=0) == ABSENT:
        for span, codes in zip(schema.category_spans, words.T, strict=True):
            X[codes == ABSENT, span.start : span.stop] = np.nan
    return X
