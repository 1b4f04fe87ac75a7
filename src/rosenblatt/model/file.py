"""A `Model` as the header and arrays of a model file, and back."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

import rosenblatt
from rosenblatt.engine.algorithms import LEARNERS
from rosenblatt.engine.learner import checked
from rosenblatt.engine.rows import Array
from rosenblatt.features.features import Features
from rosenblatt.features.scaling import Scaling
from rosenblatt.model.archive import Header, check_known, read_archive, write_archive
from rosenblatt.model.calibration import Calibration
from rosenblatt.model.description import check_description, is_count
from rosenblatt.model.model import Model
from rosenblatt.model.vocabulary import checked_words, pack_words, unpack_words
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.terms.lexicon import MAX_CODES, Lexicon
from rosenblatt.training.outcome import Outcome

# The parts that this release understands. A file that requires another one is refused.
PARTS = frozenset(
    ["schema", "learner", "scaling", "spreads", "calibration", "threshold", "class_weight"]
) | {"dates", "pooled", "terms"}
MAX_CLASSES_IN_FIGURES = 300  # A larger confusion matrix could outgrow the model.


def write_model(model: Model, path: str | os.PathLike[str]) -> None:
    learner, outcome, scaling = model.learner, model.outcome, model.features.scaling
    schema, categories, figures = model.schema, model.schema.categories, model.figures
    if len(schema.classes) > MAX_CLASSES_IN_FIGURES:
        figures = {
            name: figure
            for name, figure in figures.items()
            if name not in ("confusion", "per_class")
        }
    history = [[record["mistakes"], record["loss"]] for record in outcome.history]
    arrays: dict[str, Any] = {
        **learner.arrays(),
        **{f.name: getattr(scaling, f.name) for f in fields(Scaling) if scaling},
        **pack_words("categories", [word for words in categories.values() for word in words]),
        "generator": learner.generator,
        "history": np.array(history, float).reshape(-1, 2),
    }
    if schema.spreads:
        arrays["spreads"] = np.array(
            [schema.spreads.get(name, (0.0, 0.0)) for name in schema.features]
        )
    lexicons = _lexicons(model.features, arrays)
    if model.calibration:
        arrays["calibration"] = np.append(model.calibration.slope, model.calibration.offsets)
    if model.threshold is not None:
        arrays["threshold"] = np.array([model.threshold], float)
    if model.class_weight is not None:
        arrays["class_weight"] = model.class_weight
    header = {
        "requires": [
            "schema",
            "learner",
            *["scaling"] * bool(scaling),
            *sorted((arrays | lexicons).keys() & PARTS),
            *["dates"] * bool(schema.dates),
        ],
        **lexicons,
        "schema": schema.to_json() | {"categories": {c: len(categories[c]) for c in categories}},
        "algorithm": learner.name,
        "settings": vars(learner.settings),
        "n_steps": learner.n_steps,
        "n_updates": learner.n_updates,
        "stop_reason": outcome.stop_reason,
        "converged": outcome.converged,
        "params": model.params,
        "checkpoint": model.checkpoint,
        "origin": {"version": rosenblatt.__version__} | model.origin,
        "figures": figures,
    }
    write_archive(path, header, arrays)


def _lexicons(features: Features, arrays: dict[str, Any]) -> Header:
    """Add the arrays of the pooled features and the terms, and return their part of the header."""
    schema, header = features.schema, dict[str, Any]()
    for place, (name, lexicon) in enumerate(schema.pooled.items()):
        arrays |= _pack_lexicon(f"pooled_{place}", lexicon)
        header.setdefault("pooled", {})[name] = lexicon.n_buckets
    if schema.terms is not None:
        arrays |= _pack_lexicon("terms", schema.terms) | {"idf": features.idf}
        header["terms"] = {"n_buckets": schema.terms.n_buckets, "length": features.text_length}
    return header


def _features_with_lexicons(
    schema: Schema, header: Header, arrays: Mapping[str, Array]
) -> Features:
    pooled = {
        name: _unpack_lexicon(f"pooled_{place}", arrays, n_buckets)
        for place, (name, n_buckets) in enumerate(header.get("pooled", {}).items())
    }
    free = set(schema.numeric).difference(schema.dates) if pooled else set()
    if not pooled.keys() <= free or bool(schema.texts) != ("terms" in header):
        raise ValueError("its words do not fit its columns")
    if not schema.texts:
        return Features(replace(schema, pooled=pooled))
    terms = _unpack_lexicon("terms", arrays, header["terms"]["n_buckets"])
    idf, length = (
        checked(arrays, "idf", np.float32, terms.n_codes),
        float(header["terms"]["length"]),
    )
    if not (idf > 0).all() or not 0 < length < np.inf:
        raise ValueError("the weights of its terms are out of range")
    return Features(replace(schema, pooled=pooled, terms=terms), None, idf, length)


def read_model(path: str | os.PathLike[str]) -> Model:
    return read_archive(path, assemble_model)


def assemble_model(header: Header, arrays: Mapping[str, Array]) -> Model:
    check_known(header["requires"], PARTS)
    check_known([header["algorithm"]], LEARNERS)
    words = iter(unpack_words("categories", arrays))
    sizes = header["schema"]["categories"]
    categories = {name: [next(words) for _ in range(size)] for name, size in sizes.items()}
    schema, scaling = Schema.from_json(header["schema"] | {"categories": categories}), None
    features = _features_with_lexicons(schema, header, arrays)
    schema = features.schema
    if "scaling" in header["requires"]:
        width = schema.plain_width
        scaling = Scaling(*(checked(arrays, f.name, float, width) for f in fields(Scaling)))
        if not (scaling.scale > 0).all():
            raise ValueError("a scale is not positive")
    if "spreads" in header["requires"]:
        pairs = checked(arrays, "spreads", float, len(schema.features), 2).tolist()
        schema = replace(schema, spreads=dict(zip(schema.features, map(tuple, pairs), strict=True)))
    kind = LEARNERS[header["algorithm"]]
    learner = kind(kind.settings_type(**header["settings"]), len(schema.classes), schema.width)
    learner.n_steps, learner.n_updates = _count(header["n_steps"]), _count(header["n_updates"])
    learner.generator = checked(arrays, "generator", np.uint64, 1)
    learner.restore(arrays)
    check_description(header)
    outcome = Outcome(str(header["stop_reason"]), bool(header["converged"]))
    for mistakes, loss in checked(arrays, "history", float, None, 2).tolist():
        outcome.history.append({"mistakes": int(mistakes), "loss": loss})
    origin, figures = dict(header["origin"]), dict(header["figures"])
    params, checkpoint = (header[key] and dict(header[key]) for key in ("params", "checkpoint"))
    features = replace(features, schema=schema, scaling=scaling)
    model = Model(features, learner, outcome, origin, figures, params, checkpoint)
    if "calibration" in header["requires"]:
        numbers = checked(arrays, "calibration", float, 1 + learner.n_vectors)
        model.calibration = Calibration(float(numbers[0]), numbers[1:])
    if "threshold" in header["requires"]:
        model.threshold = checked(arrays, "threshold", float, 1).item()
    if "class_weight" in header["requires"]:
        model.class_weight = checked(arrays, "class_weight", float, len(schema.classes))
    if (model.calibration and model.calibration.slope <= 0) or not 0 < (model.threshold or 0.5) < 1:
        raise ValueError("its probabilities are out of range")
    return model


def _count(value: Any) -> int:
    if not is_count(value):
        raise ValueError(f"{value!r} is not a count")
    return value


def _pack_lexicon(name: str, lexicon: Lexicon) -> dict[str, Array]:
    text, ends = lexicon.arrays()
    return {f"{name}_text": text, f"{name}_ends": ends.astype(np.int64)}


def _unpack_lexicon(name: str, arrays: Mapping[str, Array], n_buckets: Any) -> Lexicon:
    text, ends = checked_words(name, arrays)
    if len(text) >= 2**31 or len(ends) - 1 + _count(n_buckets) > MAX_CODES:
        raise ValueError(f"the words of {name!r} do not fit their text")
    return Lexicon(text, ends[1:], n_buckets)
