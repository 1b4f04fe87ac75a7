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
from rosenblatt.model.model import Model
from rosenblatt.model.vocabulary import pack_words, unpack_words
from rosenblatt.reading.schema import Schema
from rosenblatt.training.outcome import Outcome

# The parts that this release understands. A file that requires another one is refused.
PARTS = frozenset(
    ["schema", "learner", "scaling", "spreads", "calibration", "threshold", "class_weight"]
)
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
            *sorted(arrays.keys() & PARTS),
        ],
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


def read_model(path: str | os.PathLike[str]) -> Model:
    return read_archive(path, assemble_model)


def assemble_model(header: Header, arrays: Mapping[str, Array]) -> Model:
    check_known(header["requires"], PARTS)
    check_known([header["algorithm"]], LEARNERS)
    words = iter(unpack_words("categories", arrays))
    sizes = header["schema"]["categories"]
    categories = {name: [next(words) for _ in range(size)] for name, size in sizes.items()}
    schema, scaling = Schema.from_json(header["schema"] | {"categories": categories}), None
    if "scaling" in header["requires"]:
        scaling = Scaling(*(checked(arrays, f.name, float, schema.width) for f in fields(Scaling)))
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
    outcome = Outcome(str(header["stop_reason"]), bool(header["converged"]))
    for mistakes, loss in checked(arrays, "history", float, None, 2).tolist():
        outcome.history.append({"mistakes": int(mistakes), "loss": loss})
    origin, figures = dict(header["origin"]), dict(header["figures"])
    params, checkpoint = (header[key] and dict(header[key]) for key in ("params", "checkpoint"))
    model = Model(Features(schema, scaling), learner, outcome, origin, figures, params, checkpoint)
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
    if type(value) is not int or not 0 <= value < 2**53:
        raise ValueError(f"{value!r} is not a count")
    return value
