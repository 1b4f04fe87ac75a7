"""How records become the learner's rows. It is learnt from the training rows alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any, Self

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.features import pooling
from rosenblatt.features.calendar import learn_dates
from rosenblatt.features.scaling import Scaling
from rosenblatt.features.statistics import Floats, Statistics
from rosenblatt.reading.one_hot import one_hot
from rosenblatt.reading.records import UNSEEN, Records
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.terms.bags import MAX_COUNT
from rosenblatt.reading.terms.matrix import Recoding, SparseLayout, Weighting

DENSE_RATIO = 4  # Rows stay dense, which is quicker, up to so many columns for each feature.
_BY_COUNT = (1 + np.log(np.arange(MAX_COUNT + 1).clip(1))).astype(np.float32).astype(float)


@dataclass(frozen=True, eq=False)
class Features:
    """Numbers are filled and scaled. Each category is a column of 0 and 1, left as it is.

    A missing or unseen category has 0 in all of its feature's columns. A date is a number, and a
    category in each of its cycles. A term has the value (1 + ln count) × IDF, and the terms of a
    row are scaled together to `text_length`.
    """

    schema: Schema
    scaling: Scaling | None = None  # It has an entry for each of the schema's plain columns.
    idf: Array | None = None  # of each term
    text_length: float = 1.0

    @classmethod
    def learn(
        cls,
        schema: Schema,
        statistics: Statistics,
        *,
        standardise: bool = True,
        centre: bool = True,
    ) -> Self:
        """`schema` is the file's. Its categories that no training row has are dropped."""
        counts = dict(zip(schema.categorical, statistics.category_counts, strict=True))
        seen = {
            name: list(compress(words, counts[name])) or words[:1]
            for name, words in schema.categories.items()
        }
        scaling, spreads = Scaling.of(statistics, standardise=standardise, centre=centre), {}
        if not statistics.is_sparse:
            figures = zip(scaling.fill.tolist(), statistics.deviation.tolist(), strict=True)
            spreads = dict(zip(schema.numeric, figures, strict=True))
        ends = zip(schema.dates.items(), statistics.earliest, statistics.latest, strict=True)
        dates = {
            name: learn_dates(known, *span, is_alone=len(schema.dates) == 1)
            for (name, known), *span in ends
        }
        own, idf = replace(schema, categories=seen, spreads=spreads, dates=dates), None
        if schema.pooled or schema.terms is not None:
            own, idf = _with_common_words(own, counts, statistics)
        placed = scaling.placed(own.number_columns, own.plain_width) if seen else scaling
        features = cls(own, placed, idf)
        # The text must be as long as the rest of the row, or it would be learnt far more slowly.
        length = math.sqrt(max(features.mean_squares(statistics), 1))
        return features if idf is None else replace(features, text_length=float(f"{length:.3g}"))

    def mean_squares(self, statistics: Statistics) -> float:
        """About the mean of |x|², without the text. The statistics spare a pass over the rows."""
        schema, zeros = self.schema, np.zeros(self.schema.plain_width)
        scaling = self.scaling or Scaling(zeros, zeros, zeros + 1)
        if schema.categories:
            scaling = scaling.of_columns(schema.number_columns)
        size = statistics.mean_squares(scaling.centre, scaling.scale)
        return size + len(schema.categorical) + len(schema.cycles)

    @cached_property
    def is_sparse(self) -> bool:
        """Whether the rows of a table become a sparse matrix."""
        schema, scaling = self.schema, self.scaling
        if not schema.is_plain or schema.width <= DENSE_RATIO * len(schema.features):
            return not schema.is_plain
        # A model of format 1 fills and standardises its categories too.
        spans = (slice(span.start, span.stop) for span in schema.category_spans)
        return not scaling or all(scaling.of_columns(span).is_identity for span in spans)

    def transform(self, records: Records) -> Any:
        """The learner's rows, for records in the terms of `schema`."""
        if self.is_sparse:
            return self._transform_sparse(self._layout, records)
        if self.schema.dates:
            records = records._replace(numbers=self._within_limits(records.numbers))
        return self.scale(one_hot(records, self.schema))

    def scale(self, X: Any) -> Any:
        """The learner's rows, for a matrix with a column for each of `schema.names`."""
        return self.scaling.apply(X) if self.scaling else X

    def transformer(self, schema: Schema) -> Callable[[Records], Any]:
        """`transform`, for records in the terms of a schema that may have more words."""
        ours = self.schema
        if (schema.categories, schema.pooled, schema.terms) == (
            ours.categories,
            ours.pooled,
            ours.terms,
        ):
            return self.transform
        lookups = []
        for name in schema.categorical:
            if name in schema.pooled:
                lookups.append(pooling.recoded(schema.pooled[name], ours.pooled[name]))
            else:
                codes = {word: code for code, word in enumerate(ours.categories[name])}
                lookups.append(np.array([codes.get(w, UNSEEN) for w in schema.categories[name]]))
        terms = np.empty(0, np.int32)
        if schema.terms is not None and ours.terms is not None:
            terms = pooling.recoded(schema.terms, ours.terms, keeps_order=True)
        recoding = Recoding.of(lookups, terms)
        if self.is_sparse:
            return partial(self._transform_sparse, SparseLayout(ours, recoding, self._weighting))
        return partial(self._transform_recoded, recoding)

    def _transform_recoded(self, recoding: Recoding, records: Records) -> Any:
        words = recoding.words[records.words + recoding.offsets]
        return self.transform(records._replace(words=words))

    def _transform_sparse(self, layout: SparseLayout, records: Records) -> Any:
        numbers = self._within_limits(records.numbers)
        if self._number_scaling and numbers.size:
            numbers = self._number_scaling.apply(numbers)
        return layout.matrix(records, numbers)

    def _within_limits(self, numbers: Array) -> Array:
        for name, dates in self.schema.dates.items():
            if dates.limits:
                numbers, column = numbers.copy(), self.schema.numeric.index(name)
                numbers[:, column] = numbers[:, column].clip(*dates.limits)
        return numbers

    @cached_property
    def _number_scaling(self) -> Scaling | None:
        return self.scaling and self.scaling.of_columns(self.schema.number_columns)

    @cached_property
    def _layout(self) -> SparseLayout:
        return SparseLayout(self.schema, None, self._weighting)

    @property
    def _weighting(self) -> Weighting | None:
        return None if self.idf is None else Weighting(_BY_COUNT, self.idf, self.text_length)

    @property
    def full_scaling(self) -> Scaling | None:
        """With an entry for each of `schema.names`."""
        schema = self.schema
        if self.scaling is None or schema.is_plain:
            return self.scaling
        return self.scaling.placed(slice(schema.plain_width), schema.width)

    def in_file_units(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        """The same hyperplanes, for rows that have not been scaled."""
        scaling = self.full_scaling
        return scaling.unscaled(weights, bias) if scaling else (weights, bias)

    def from_file_units(self, weights: Floats, bias: Floats) -> tuple[Floats, Floats]:
        scaling = self.full_scaling
        assert scaling
        return weights * scaling.scale, bias + weights @ scaling.centre


def _with_common_words(
    schema: Schema, counts: dict[str, Array], statistics: Statistics
) -> tuple[Schema, Array | None]:
    """The schema without the rare words of its lexicons, and the IDF of its terms."""
    n_classes, terms, idf = len(schema.classes), None, None
    pooled = {
        name: pooling.common_categories(lexicon, counts[name], n_classes)
        for name, lexicon in schema.pooled.items()
    }
    if schema.terms is not None:
        terms = pooling.common_terms(schema.terms, statistics.term_counts, n_classes)
        n_rows = statistics.term_counts[pooling.recoded(schema.terms, terms, keeps_order=True) >= 0]
        # Rounding to float32 hides the last bit of a logarithm, which differs between machines.
        idf = (1 + np.log((1 + statistics.n_rows) / (1 + n_rows))).astype(np.float32)
    return replace(schema, pooled=pooled, terms=terms), idf
