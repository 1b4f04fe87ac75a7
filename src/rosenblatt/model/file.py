"""The model file: a NumPy .npz archive with a JSON header, and never a pickle.

docs/model-format.md describes it.
"""

import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, BinaryIO

import numpy as np

import rosenblatt
from rosenblatt.atomic import replacing
from rosenblatt.engine.algorithms import LEARNERS
from rosenblatt.engine.learner import checked
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.features.features import Features
from rosenblatt.features.scaling import Scaling
from rosenblatt.model.migration import from_version_1
from rosenblatt.model.model import Model
from rosenblatt.model.vocabulary import pack_words, unpack_words
from rosenblatt.reading.schema import Schema
from rosenblatt.training.outcome import Outcome

FORMAT, VERSION = "rosenblatt", 2
# The parts that this release understands. A file that requires another one is refused.
PARTS = frozenset(["schema", "learner", "scaling", "spreads"])
MAX_CLASSES_IN_FIGURES = 300  # A larger confusion matrix could outgrow the model.
# We store arrays as they are, so only an archive that someone packed again can be smaller.
MAX_EXPANSION = 2000


def write_model(model: Model, path: str | os.PathLike[str]) -> None:
    learner, outcome, scaling = model.learner, model.outcome, model.features.scaling
    schema, categories, figures = model.schema, model.schema.categories, model.figures
    if len(schema.classes) > MAX_CLASSES_IN_FIGURES:
        figures = {name: figure for name, figure in figures.items() if name != "confusion"}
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
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError("The model's weights have overflowed, so it cannot be saved.")
    header = {
        "format": FORMAT,
        "version": VERSION,
        "requires": ["schema", "learner", *["scaling"] * bool(scaling), *arrays.keys() & PARTS],
        "arrays": sorted(arrays),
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
    text = json.dumps(header, default=_plain_value, allow_nan=False)
    with replacing(path) as file:
        np.savez(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def read_model(path: str | os.PathLike[str]) -> Model:
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            raise _foreign(path)
        file.seek(0)
        try:
            with np.load(file, allow_pickle=False) as archive:
                _check_directory(archive.zip, file)
                return _assemble(*_contents(archive, path))
        except _UnreadableError as error:
            raise InputError(str(error)) from None
        # zipfile, NumPy and json each have their own ways to fail on damaged bytes.
        except Exception as error:
            raise InputError(
                f"{path} is damaged or cut short ({error}). Copy it again, or train a new model."
            ) from error


class _UnreadableError(InputError):
    """A whole file that is not ours to read."""


def _foreign(path: str | os.PathLike[str]) -> _UnreadableError:
    return _UnreadableError(
        f"{path} is not a rosenblatt model. Make one with: rosenblatt train FILE -o model.npz"
    )


def _plain_value(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise InputError(f"{value!r} cannot be saved: a model file holds data only, never code.")


def _check_directory(archive: zipfile.ZipFile, file: BinaryIO) -> None:
    """Checksums cover the arrays, but not the list of them at the end of the archive."""
    members, size = archive.infolist(), file.seek(-22, os.SEEK_END) + 22
    end = file.read(22)
    if end.startswith(b"PK\5\6") and int.from_bytes(end[10:12], "little") != len(members):
        raise ValueError("some of its arrays are lost")
    if sum(member.file_size for member in members) > MAX_EXPANSION * size:
        raise ValueError("it claims an absurd size")
    for member in members:
        archive.open(member).close()  # This compares its name with the one beside its data.


def _contents(
    archive: Mapping[str, Array], path: str | os.PathLike[str]
) -> tuple[dict[str, Any], Mapping[str, Array]]:
    """The header and the arrays, in the terms of the present version."""
    if "header" not in archive or not (text := archive["header"].tobytes()).startswith(b"{"):
        raise _foreign(path)
    header: dict[str, Any] = json.loads(text)
    if header.get("format") != FORMAT:
        raise _foreign(path)
    unknown = [f"format version {header['version']}"] * (header["version"] > VERSION)
    unknown += sorted(set(header.get("requires", ())) - PARTS)
    if unknown := unknown or [header["algorithm"]] * (header["algorithm"] not in LEARNERS):
        raise _UnreadableError(
            f"{path} was saved by a newer rosenblatt (it needs {', '.join(unknown)}). "
            "Upgrade rosenblatt to open it."
        )
    if header["version"] == 1:
        return from_version_1(header, archive)
    if set(archive) != {"header", *header["arrays"]}:
        raise ValueError("its arrays are not those that its header lists")
    return header, archive


def _assemble(header: dict[str, Any], arrays: Mapping[str, Array]) -> Model:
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
    return Model(Features(schema, scaling), learner, outcome, origin, figures, params, checkpoint)


def _count(value: Any) -> int:
    if type(value) is not int or not 0 <= value < 2**53:
        raise ValueError(f"{value!r} is not a count")
    return value
