"""How records become the learner's rows. It is learnt from the training rows alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any, Self

import numpy as np

from rosenblatt.features.scaling import Scaling
from rosenblatt.features.statistics import Floats, Statistics
from rosenblatt.reading.records import ABSENT, UNSEEN, Records, one_hot, sparse_rows
from rosenblatt.reading.schema import Schema

DENSE_RATIO = 4  # Rows stay dense, which is quicker, up to so many columns for each feature.


@dataclass(frozen=True, eq=False)
class Features:
    """Numbers are filled and scaled. Each category is a column of 0 and 1, left as it is.

    A missing or unseen category has 0 in all of its feature's columns.
    """

    schema: Schema
    scaling: Scaling | None = None  # It has an entry for each of `schema.names`.

    @classmethod
    def learn(cls, schema: Schema, statistics: Statistics, *, standardise: bool = True) -> Self:
        """`schema` is the file's. Its categories that no training row has are dropped."""
        names = (
            [name for name in schema.features if name in schema.categories]
            if schema.categories
            else []
        )
        seen = {
            name: list(compress(schema.categories[name], counts)) or schema.categories[name][:1]
            for name, counts in zip(names, statistics.category_counts, strict=True)
        }
        scaling, spreads = Scaling.of(statistics, standardise=standardise), {}
        if not statistics.is_sparse:
            numeric = (name for name in schema.features if name not in seen)
            figures = zip(scaling.fill.tolist(), statistics.deviation.tolist(), strict=True)
            spreads = dict(zip(numeric, figures, strict=True))
        schema = replace(schema, categories=seen, spreads=spreads)
        return cls(schema, scaling.placed(schema.number_columns, schema.width) if seen else scaling)

    @cached_property
    def is_sparse(self) -> bool:
        """Whether the rows of a table become a sparse matrix."""
        schema, scaling = self.schema, self.scaling
        if schema.width <= DENSE_RATIO * len(schema.features):
            return False
        # A model of format 1 fills and standardises its categories too.
        spans = (slice(span.start, span.stop) for span in schema.category_spans)
        return not scaling or all(scaling.of_columns(span).is_identity for span in spans)

    def transform(self, records: Records) -> Any:
        """The learner's rows, for records in the terms of `schema`."""
        if not self.is_sparse:
            return self.scale(one_hot(records, self.schema))
        schema, numbers = self.schema, records.numbers
        is_text = np.array([name in schema.categories for name in schema.features])
        values = np.empty((records.n_rows, len(is_text)))
        if self.scaling:
            numbers = self.scaling.of_columns(schema.number_columns).apply(numbers)
        values[:, ~is_text], values[:, is_text] = numbers, records.words >= 0
        columns = np.tile(np.array(schema.starts(), np.int32), (records.n_rows, 1))
        columns[:, is_text] += np.maximum(records.words, 0)
        ends = np.arange(records.n_rows + 1) * len(is_text)
        return sparse_rows(values.ravel(), columns.ravel(), ends, schema.width)

    def scale(self, X: Any) -> Any:
        """The learner's rows, for a matrix with a column for each of `schema.names`."""
        return self.scaling.apply(X) if self.scaling else X

    def transformer(self, schema: Schema) -> Callable[[Records], Any]:
        """`transform`, for records in the terms of a schema that may have more categories."""
        if schema.categories == self.schema.categories:
            return self.transform
        lookups = []
        for name in (name for name in schema.features if name in schema.categories):
            ours = {word: code for code, word in enumerate(self.schema.categories[name])}
            codes = [ours.get(word, UNSEEN) for word in schema.categories[name]]
            lookups.append(np.array([*codes, ABSENT, UNSEEN], np.int32))  # These two are -2 and -1.
        return partial(self._transform_recoded, lookups)

    def _transform_recoded(self, lookups: list[np.ndarray], records: Records) -> Any:
        codes = [lookup[words] for lookup, words in zip(lookups, records.words.T, strict=True)]
        return self.transform(records._replace(words=np.column_stack(codes)))

    def in_file_units(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        """The same hyperplanes, for rows that have not been scaled."""
        if not self.scaling:
            return weights, bias
        return self.scaling.unscaled(weights, bias)

    def from_file_units(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        assert self.scaling
        return weights * self.scaling.scale, bias + weights @ self.scaling.centre
