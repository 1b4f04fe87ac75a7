"""The model file: a NumPy .npz archive with a JSON header, and never a pickle."""

import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from rosenblatt.atomic import replacing
from rosenblatt.engine.algorithms import LEARNERS
from rosenblatt.engine.learner import checked
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.features.scaling import Scaling
from rosenblatt.model.model import Model
from rosenblatt.model.outcome import Outcome
from rosenblatt.reading import Schema

FORMAT, VERSION = "rosenblatt", 1
# We store arrays as they are, so only an archive that someone packed again can be smaller.
MOST_UNPACKED_PER_BYTE = 2000


def write_model(model: Model, path: str | os.PathLike[str]) -> None:
    learner, outcome = model.learner, model.outcome
    header = {
        "format": FORMAT,
        "version": VERSION,
        "algorithm": learner.name,
        "settings": {f.name: getattr(learner.settings, f.name) for f in fields(learner.settings)},
        "params": model.params,
        "schema": model.schema.to_json(),
        "n_steps": learner.n_steps,
        "n_updates": learner.n_updates,
        "stop_reason": outcome.stop_reason,
        "converged": outcome.converged,
    }
    history = [[record["mistakes"], record["loss"]] for record in outcome.history]
    arrays: dict[str, Any] = {
        **learner.arrays(),
        **{f.name: getattr(model.scaling, f.name) for f in fields(Scaling) if model.scaling},
        "generator": learner.generator,
        "history": np.array(history, float).reshape(-1, 2),
    }
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError("The model's weights have overflowed, so it cannot be saved.")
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
                _check_size(archive.zip, os.fstat(file.fileno()).st_size)
                return _assemble(_header(archive, path), archive)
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


def _check_size(archive: zipfile.ZipFile, size: int) -> None:
    if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_PER_BYTE * size:
        raise ValueError("it claims an absurd size")


def _header(archive: Mapping[str, Array], path: str | os.PathLike[str]) -> dict[str, Any]:
    if "header" not in archive or not (text := archive["header"].tobytes()).startswith(b"{"):
        raise _foreign(path)
    header: dict[str, Any] = json.loads(text)
    if header.get("format") != FORMAT:
        raise _foreign(path)
    if header["version"] > VERSION or header["algorithm"] not in LEARNERS:
        raise _UnreadableError(
            f"{path} was saved by a newer rosenblatt (format version {header['version']}, "
            f"algorithm {header['algorithm']}). Upgrade rosenblatt to open it."
        )
    return header


def _assemble(header: dict[str, Any], arrays: Mapping[str, Array]) -> Model:
    schema, kind = Schema.from_json(header["schema"]), LEARNERS[header["algorithm"]]
    learner = kind(kind.settings_type(**header["settings"]), len(schema.classes), schema.width)
    learner.n_steps, learner.n_updates = _count(header["n_steps"]), _count(header["n_updates"])
    learner.generator = checked(arrays, "generator", np.uint64, 1)
    learner.restore(arrays)
    scaling = None
    if "scale" in arrays:
        scaling = Scaling(*(checked(arrays, f.name, float, schema.width) for f in fields(Scaling)))
        if not (scaling.scale > 0).all():
            raise ValueError("a scale is not positive")
    outcome = Outcome(str(header["stop_reason"]), bool(header["converged"]))
    for mistakes, loss in checked(arrays, "history", float, None, 2).tolist():
        outcome.history.append({"mistakes": int(mistakes), "loss": loss})
    return Model(schema, learner, outcome, scaling, dict(header["params"]))


def _count(value: Any) -> int:
    if type(value) is not int or not 0 <= value < 2**53:
        raise ValueError(f"{value!r} is not a count")
    return value
