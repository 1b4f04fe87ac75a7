"""What a model remembers of its training file, so that other files can be read the same way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.labels import as_labels
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.cells import finder
from rosenblatt.reading.dates import CYCLES, Dates, spell_place
from rosenblatt.reading.gathering import Array

if TYPE_CHECKING:
    from rosenblatt.reading.terms.lexicon import Lexicon


@dataclass(frozen=True)
class Numbered(Sequence[str]):
    """The names x1, x2, …, made on demand: sparse data can have millions."""

    numbers: range

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, place: Any) -> Any:
        found = self.numbers[place]
        return [f"x{number}" for number in found] if isinstance(found, range) else f"x{found}"


def numbered(first: int, width: int) -> Sequence[str]:
    names = Numbered(range(first, first + width))
    return names if width > limits.COLUMNS else names[:]


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns and classes of a training file, by which other files are read.

    Attributes
    ----------
    features : sequence of str
        The columns of the file that are used.
    names : sequence of str
        The columns of X: a number's own name, and `column=word` for each category.
    categories : dict of str to list of str
        The words of each feature that has categories.
    pooled : dict of str to sequence of str
        The same for features with very many. Their rare ones share a column of X.
    texts : list of str
        The features that hold text.
    terms : sequence of str, or None
        The words and bigrams of the text. They are the last columns of X.
    dates : mapping
        Its keys are the features that hold dates or times.
    classes : list of str
        The labels as the file spells them. Of two, the positive one is last.
    label : str or None
        The name of the label column.
    """

    features: Sequence[str]  # the input columns used
    classes: list[str]  # as spelled
    class_values: Array
    label: str | None = None  # the label column's name
    named: bool = False  # whether the features' names come from a header
    categories: dict[str, list[str]] = field(default_factory=dict)  # of each feature with few
    roles: str = ""  # a letter for each column of a table: x feature, y label, - left out
    index_base: int | None = None  # the index of the first feature in a LIBSVM file
    against_rest: bool = False  # whether the first class stands for every label but the second
    # Each feature's place among the x's of `roles`. It is empty if they have the file's order.
    order: list[int] = field(default_factory=list)
    # The mean and deviation of each number column in training. The model supplies them.
    spreads: Mapping[str, tuple[float, float]] = field(default_factory=dict, repr=False)
    pooled: Mapping[str, "Lexicon"] = field(default_factory=dict, repr=False)
    texts: list[str] = field(default_factory=list)  # The longest is first.
    terms: "Lexicon | None" = field(default=None, repr=False)
    dates: Mapping[str, Dates] = field(default_factory=dict)

    # X has the plain columns (numbers, times and categories) in the order of the features. Then
    # come the cycles of dates, the pooled features, and the terms.

    @property
    def has_words(self) -> bool:
        return bool(self.categories or self.pooled or self.texts)

    @property
    def is_plain(self) -> bool:
        return not (self.pooled or self.texts or self.cycles)

    @cached_property
    def numeric(self) -> Sequence[str]:
        """The features that are numbers or dates."""
        others = {*self.categories, *self.pooled, *self.texts}
        return [name for name in self.features if name not in others] if others else self.features

    @cached_property
    def categorical(self) -> list[str]:
        """The features that have categories, pooled or not."""
        names = self.features if self.has_words else ()
        return [name for name in names if name in self.categories or name in self.pooled]

    @cached_property
    def cycles(self) -> list[tuple[str, str]]:
        return [(name, cycle) for name, dates in self.dates.items() for cycle in dates.cycles]

    @cached_property
    def plain_width(self) -> int:
        return len(self.numeric) + sum(map(len, self.categories.values()))

    @cached_property
    def first_term(self) -> int:
        n_pooled = sum(lexicon.n_codes for lexicon in self.pooled.values())
        return self.plain_width + sum(CYCLES[cycle] for _, cycle in self.cycles) + n_pooled

    @cached_property
    def width(self) -> int:
        """The number of columns of X."""
        return self.first_term + (0 if self.terms is None else self.terms.n_codes)

    def n_columns(self, name: str) -> int:
        """The columns of X that a feature has, without its cycles and the shared terms."""
        if name in self.pooled:
            return self.pooled[name].n_codes
        return 0 if name in self.texts else len(self.categories.get(name, [""]))

    def starts(self) -> list[int]:
        """The column of X at which each feature begins."""
        starts, plain, pooled = [], 0, self.first_term - sum(map(self.n_columns, self.pooled))
        for name in self.features:
            starts.append(pooled if name in self.pooled else plain)
            pooled += self.n_columns(name) * (name in self.pooled)
            plain += self.n_columns(name) * (name not in self.pooled)
        return starts

    @cached_property
    def number_columns(self) -> Array:
        """The columns of X that hold numbers or times."""
        if not self.has_words:
            return np.arange(self.plain_width)
        starts = dict(zip(self.features, self.starts(), strict=True))
        return np.array([starts[name] for name in self.numeric], np.intp)

    @cached_property
    def category_spans(self) -> list[range]:
        """For each of `categorical`, its columns of X."""
        starts = dict(zip(self.features, self.starts(), strict=True)) if self.has_words else {}
        return [range(starts[f], starts[f] + self.n_columns(f)) for f in self.categorical]

    @cached_property
    def category_starts(self) -> Array:
        return np.array([span.start for span in self.category_spans], np.intp)

    def with_labels(self, labels: Array) -> tuple["Schema", Array]:
        """This schema with any new labels as further classes, and the class of each label."""
        values, find = self.class_values.tolist(), finder(self.classes)
        classes, codes = list(self.classes), []
        for label in labels.tolist():
            code = values.index(label) if label in values else find(str(label))
            if code is None and not self.against_rest:
                code = len(classes)
                values.append(label)
                classes.append(str(label))
            codes.append(code or 0)
        if len(classes) == len(self.classes):
            return self, np.array(codes, np.int32)
        wider = replace(self, classes=classes, class_values=as_labels(values))
        return wider, np.array(codes, np.int32)

    @cached_property
    def names(self) -> Sequence[str]:
        """A name for each column of X."""
        if self.is_plain and not self.categories:
            return self.features
        names = [
            f"{feature}={word}" if word else feature
            for feature in self.features
            if feature not in self.pooled and feature not in self.texts
            for word in self.categories.get(feature, [""])
        ]
        for name, cycle in self.cycles:
            names += [f"{name}={spell_place(cycle, place)}" for place in range(CYCLES[cycle])]
        if not self.pooled and self.terms is None:
            return names
        from rosenblatt.reading.terms.names import Names

        pooled = {name: self.pooled[name] for name in self.categorical if name in self.pooled}
        return Names(names, pooled, self.terms, self.texts)

    @classmethod
    def for_arrays(cls, width: int, names: Sequence[str] | None, class_values: Any) -> "Schema":
        """The schema of a model that was fitted on arrays."""
        values = np.asarray(class_values)
        features = numbered(1, width) if names is None else [str(name) for name in names]
        return cls(features, [str(value) for value in values], values, named=names is not None)

    def to_json(self) -> dict[str, Any]:
        kind = self.class_values.dtype
        stored = self.class_values.view(np.int64) if kind.kind in "Mm" else self.class_values
        values = [v.item() if isinstance(v, np.generic) else v for v in stored.tolist()]
        if not _are_scalars(values) or not _are_words(self.classes):
            raise InputError(
                tr("These labels cannot be saved. Use text, numbers, truth values or NumPy dates.")
            )
        return {
            "features": list(self.features) if self.named or self.roles else len(self.features),
            "classes": self.classes,
            "class_values": values,
            "class_type": "str" if kind.kind in "UT" else kind.name,
            **{key: getattr(self, key) for key in _PLAIN_FIELDS},
            **{key: value for key in ("order", "texts", "dates") if (value := getattr(self, key))},
        }

    @classmethod
    def from_json(cls, saved: Any) -> "Schema":
        """The inverse of `to_json`. Anything that it could not have written is a ValueError."""
        keys = {"features", "classes", "class_values", "class_type", *_PLAIN_FIELDS}
        _require(isinstance(saved, dict) and keys <= saved.keys(), "fields")
        for key, kinds in _PLAIN_FIELDS.items():
            _require(type(saved[key]) in kinds, key)
        features, classes, roles = saved["features"], saved["classes"], saved["roles"]
        _require(saved["index_base"] in (None, 0, 1), "index_base")
        if type(features) is int:
            _require(0 < features < 1 << 40 and not saved["named"], "features")
            features = numbered(0 if saved["index_base"] == 0 else 1, features)
        else:
            _require(_are_words(features), "features")
        _require(_are_words(classes), "classes")
        _require(len(classes) == 2 or not saved["against_rest"], "classes")
        values, kind = saved["class_values"], str(saved["class_type"])
        _require(_are_scalars(values) and len(values) == len(classes), "class_values")
        _require(bool(_CLASS_TYPE.fullmatch(kind)), "class_type")
        if categories := saved["categories"]:
            _require(
                isinstance(features, list) and categories.keys() <= set(features), "categories"
            )
            _require(all(map(_are_words, categories.values())), "categories")
        fitting = roles.count("x") == len(features) and roles.count("y") == 1
        _require(not roles or (fitting and set(roles) <= set("xy-")), "roles")
        order = saved.get("order", [])
        _require(not order or sorted(order) == list(range(len(features))), "order")
        plain = {key: saved[key] for key in _PLAIN_FIELDS}
        texts = saved.get("texts", [])
        dates = {name: _checked_dates(*parts) for name, parts in saved.get("dates", {}).items()}
        if texts or dates:
            _require(_are_words(special := [*texts, *dates, *categories]), "columns")
            _require(isinstance(features, list) and set(special) <= set(features), "columns")
        values = np.array(values, kind)
        return cls(features, classes, values, order=order, texts=texts, dates=dates, **plain)


_CLASS_TYPE = re.compile(r"str|object|bool|(u?int|float)\d+|(datetime|timedelta)64\[\w+\]")
_PLAIN_FIELDS: dict[str, tuple[type, ...]] = {
    "label": (str, type(None)),
    "named": (bool,),
    "categories": (dict,),
    "roles": (str,),
    "index_base": (int, type(None)),
    "against_rest": (bool,),
}


def _checked_dates(day_first: Any, cycles: Any, limits: Any) -> Dates:
    _require(isinstance(day_first, bool | None) and set(cycles) <= CYCLES.keys(), "dates")
    _require(limits is None or (len(limits) == 2 and limits[0] <= limits[1]), "dates")
    return Dates(day_first, tuple(cycles), limits and (float(limits[0]), float(limits[1])))


def _require(holds: bool, part: str) -> None:
    if not holds:
        raise ValueError(tr("the description of the data has bad {part}", part=part))


def _are_words(items: Any) -> bool:
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        return False
    return 0 < len(items) == len(set(items))


def _are_scalars(items: Any) -> bool:
    return isinstance(items, list) and set(map(type, items)) <= {str, bool, int, float}
