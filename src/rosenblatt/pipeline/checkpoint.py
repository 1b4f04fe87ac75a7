"""A streamed run, saved as it goes: a model file that also says how far training had come."""

import json
import os
import time
import zlib
from dataclasses import replace
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.model.file import read_model, write_model
from rosenblatt.model.model import Model
from rosenblatt.model.outcome import Outcome
from rosenblatt.training.sources.chunks import Position
from rosenblatt.training.sources.head_start import copy_state

LEAST_INTERVAL = 1.0  # seconds
WORK_PER_SAVE = 20  # times as long as the last save took


class Checkpoint:
    def __init__(self, path: str, options: dict[str, Any], *, resume: bool) -> None:
        """`options` are all that the result depends on, by their names on the command line."""
        self.path, self._options = path, json.loads(json.dumps(options))
        self._saved: Model | None = None
        self._due = 0.0
        if not os.path.exists(path):
            return
        saved = read_model(path)
        if not isinstance(state := saved.params.get("checkpoint"), dict):
            raise InputError(f"{path} is a model, not a checkpoint. Choose another name.")
        if not resume and not state["finished"]:
            raise InputError(
                f"{path} holds an unfinished run. Add --resume to go on with it, or delete it."
            )
        if resume:
            self._saved = saved
            for name, value in self._options.items():
                if state["options"].get(name) != value:
                    raise self._mismatch(f"another --{name.replace('_', '-')}")

    @property
    def resumes(self) -> bool:
        return self._saved is not None

    def begin(self, model: Model, rows: object, position: Position) -> Position:
        """Bring the model to where the saved run was. `rows` stands for the cached data."""
        self._model, self._learner = model, model.learner
        self._data = zlib.crc32(json.dumps([rows, model.schema.to_json()]).encode())
        saved, self._saved = self._saved, None
        if saved is None:
            return position
        state = saved.params["checkpoint"]
        if state["data"] != self._data:
            raise self._mismatch("other data")
        copy_state(saved.learner, model.learner)
        return Position(saved.outcome.history, *state["position"])

    def save_if_due(self, position: Position) -> None:
        if (start := time.monotonic()) >= self._due:
            self.save(position)
            end = time.monotonic()
            self._due = end + max(LEAST_INTERVAL, WORK_PER_SAVE * (end - start))

    def save(self, position: Position, *, finished: bool = False) -> None:
        state = {
            "options": self._options,
            "data": self._data,
            "position": [position.chunks, position.mistakes, position.loss],
            "finished": finished,
        }
        params, outcome = (
            self._model.params | {"checkpoint": state},
            Outcome(history=position.history),
        )
        so_far = replace(self._model, learner=self._learner, outcome=outcome, params=params)
        write_model(so_far, self.path)

    def _mismatch(self, difference: str) -> InputError:
        return InputError(
            f"{self.path} is the checkpoint of a run with {difference}. Repeat that run's command "
            "with --resume, or delete the checkpoint to start afresh."
        )
