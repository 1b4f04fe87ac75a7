"""From whatever a caller gives a model to the learner's rows."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.engine.matrix import Matrix
from rosenblatt.errors import InputError
from rosenblatt.features.features import Features
from rosenblatt.language import tr
from rosenblatt.layouts import is_sparse
from rosenblatt.reading.categories import Categories
from rosenblatt.reading.cells import is_gap, plain_number
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.dates import CLEAR, read_dates
from rosenblatt.reading.formats.frames import is_frame
from rosenblatt.reading.formats.values import cell_text
from rosenblatt.reading.reader import Reader, Source, is_file
from rosenblatt.reading.records import Records
from rosenblatt.reading.table import TEXT_IN_A_BATCH
from rosenblatt.reading.terms.bags import Bags
from rosenblatt.reading.terms.strings import Strings
from rosenblatt.reading.terms.tokeniser import tokenise

Rows = Source | Mapping[Any, Any] | ArrayLike
CELLS_AT_ONCE = 1 << 21  # of the rows of one batch
TEXTS_AT_ONCE = 1000


def transformed(features: Features, batches: Iterator[Records]) -> Iterator[tuple[Records, Any]]:
    """Batches of a bounded size, each with the learner's rows."""
    schema, scaling = features.schema, features.scaling
    for batch in batches:
        is_dense = bool(scaling and scaling.centre.any()) if batch.is_sparse else True
        width = len(schema.features) if features.is_sparse else schema.width * is_dense
        for records in batch.slices(CELLS_AT_ONCE // max(width, 1) + 1):
            yield records, features.transform(records)


class Inputs:
    def __init__(self, features: Features) -> None:
        self.features, self.schema = features, features.schema
        known = self.schema.categories
        self._categories = {n: Categories(known[n]) for n in self.schema.categorical if n in known}

    def batches(self, data: Any) -> Iterator[Any]:
        if getattr(data, "ndim", 0) == 1 and hasattr(data, "to_dict") and self.schema.named:
            is_row = self.schema.features[0] in data.index or len(self.schema.features) > 1
            data = data.to_dict() if is_row else data  # a row of a pandas DataFrame
        if (named := self._named(data)) is not data:
            for start in range(0, len(named), TEXTS_AT_ONCE):
                yield from self.batches(named[start : start + TEXTS_AT_ONCE])
            return
        if (rows := self._at_once(data)) is not None:
            yield rows
            return
        reader = self._reader(data, labelled=False)
        yield from (rows for _, rows in transformed(self.features, reader.decoded()))
        for message in reader.warnings:
            warnings.warn(message, stacklevel=5)

    def whole(self, data: Any, y: Any) -> tuple[Any, Any]:
        """All the rows, and `y`. If that is None, the labels are taken from the data."""
        data = self._named(data)
        if y is not None and (rows := self._at_once(data)) is not None:
            return rows, y
        if not self._is_matrix(data):
            dataset = self._reader(data, labelled=y is None).dataset()
            if (y := dataset.y if y is None else y) is not None:
                return self.features.transform(dataset.records), y
        raise InputError(tr("X has no label column. Give the labels as y."))

    def _named(self, data: Any) -> Any:
        """For a model of one text column, strings in a list or a Series are texts and not paths."""
        texts = self.schema.texts
        if len(texts) != 1 or len(self.schema.features) != 1:
            return data
        is_column = isinstance(data, list | tuple) or len(getattr(data, "shape", ())) == 1
        items = (data.tolist() if hasattr(data, "tolist") else data) if is_column else ()
        if items and all(isinstance(item, str) or not cell_text(item) for item in items):
            return [{texts[0]: item} for item in items]
        return data

    def _reader(self, data: Any, *, labelled: bool) -> Reader:
        data = [data] if isinstance(data, Mapping) else data
        return Reader(
            data, Options(like=self.schema, labelled=labelled, for_training=False), advises=False
        )

    def _at_once(self, data: Any) -> Any:
        """The rows of a matrix or of tidy dicts. None for all that needs the reader."""
        data = [data] if isinstance(data, Mapping) else data
        if isinstance(data, list | tuple) and (not data or isinstance(data[0], Mapping)):
            try:
                return self.features.transform(self._of_dicts(data))
            except (KeyError, TypeError, ValueError, OverflowError):  # The reader says why.
                return None
        return self._of_matrix(data) if self._is_matrix(data) else None

    def _is_matrix(self, data: Any) -> bool:
        if is_frame(data) and not isinstance(data, list | tuple):
            if not self.schema.is_plain:
                return False
            # A frame may have a column for each category already.
            names, schema = set(getattr(data, "column_names", data.columns)), self.schema
            is_one_hot = names >= set(schema.names) if schema.named else len(names) == schema.width
            return is_one_hot and schema.width > len(schema.features)
        first = data[0] if isinstance(data, list | tuple) and data else data
        return not isinstance(first, Mapping) and not is_file(first)

    def _of_dicts(self, dicts: Sequence[Mapping[str, Any]]) -> Records:
        schema, categories, n_rows = self.schema, self._categories, len(dicts)
        names = [name for name in schema.numeric if name not in schema.dates]
        numbers = np.array([_number(record[name]) for record in dicts for name in names], float)
        codes = [
            known.find(value if type(value := record[name]) is str else cell_text(value))
            for record in dicts
            for name, known in categories.items()
        ]
        records = Records(
            numbers.reshape(n_rows, len(names)),
            np.array(codes, np.int32).reshape(n_rows, len(categories)),
            np.zeros(n_rows, np.int32),
        )
        return records if schema.is_plain and not schema.dates else self._with_rest(records, dicts)

    def _with_rest(self, records: Records, dicts: Sequence[Mapping[str, Any]]) -> Records:
        """Add the dates, the pooled categories and the text."""
        schema, numbers, words, bags = self.schema, records.numbers, records.words, None

        def cells(name: str) -> list[str]:
            found = [cell_text(record[name]) for record in dicts]
            if sum(map(len, found)) > TEXT_IN_A_BATCH:
                raise ValueError("The reader takes so much text in batches.")
            return found

        for place, name in enumerate(schema.numeric):
            if name in schema.dates:
                seconds, orders = read_dates(cells(name))
                if (orders != CLEAR).any():
                    raise ValueError("The reader settles the order of day and month.")
                numbers = np.column_stack([numbers[:, :place], seconds, numbers[:, place:]])
        for place, name in enumerate(schema.categorical):
            if name in schema.pooled:
                codes = schema.pooled[name].find(Strings.of(cells(name)).as_categories().hashes())
                words = np.column_stack([words[:, :place], codes, words[:, place:]])
        if schema.terms is not None:
            parts = tokenise([Strings.of(cells(name)) for name in schema.texts])
            bags = Bags.of([(schema.terms.find(part.hashes), part.ends) for part in parts])
        return records._replace(numbers=numbers, words=words, bags=bags)

    def _of_matrix(self, X: Any) -> Any:
        if not self.schema.is_plain:
            raise InputError(
                tr(
                    "This model makes its own features of text, dates or many categories. Give it "
                    "records: a DataFrame, dicts or a file."
                )
            )
        names = self.schema.names
        if is_frame(X) and self.schema.named:
            X = np.column_stack([X[name] for name in names])
        try:
            X = Matrix(X.tocsr().astype(float)).X if is_sparse(X) else np.asarray(X, float)
        except (TypeError, ValueError):
            raise InputError(
                tr("X holds more than numbers. Give records with words as a DataFrame or as dicts.")
            ) from None
        if X.ndim != 2 or X.shape[1] != len(names):
            raise InputError(
                tr(
                    "X has the shape {shape}, but the model takes rows of {n:,} features. Give a "
                    "column for each of model.schema.names, or give a DataFrame.",
                    shape=X.shape,
                    n=len(names),
                )
            )
        return self.features.scale(X)


def _number(value: Any) -> float:
    if type(value) is not float and type(value) is not int:
        text = cell_text(value)
        value = math.nan if is_gap(text) else float(plain_number(text, "") or "")
    if math.isinf(value):
        raise ValueError(value)
    return float(value)
