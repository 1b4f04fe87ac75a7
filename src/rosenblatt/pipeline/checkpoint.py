"""A streamed run, saved as it goes: a model file that also says how far training had come."""

import json
import os
import time
import zlib
from dataclasses import replace

import numpy as np

from rosenblatt.atomic import FileInUseError
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.model.file import read_model, write_model
from rosenblatt.model.model import Model
from rosenblatt.pipeline.observer import Observer
from rosenblatt.pipeline.options import DECISIVE, TrainOptions, option
from rosenblatt.reading.dataset import Options
from rosenblatt.training.outcome import Outcome
from rosenblatt.training.rows import TrainingRows
from rosenblatt.training.sources.chunks import Chunks, Position
from rosenblatt.training.sources.source import Source
from rosenblatt.training.sources.stream import StreamSource

MIN_INTERVAL = 1.0  # seconds
WORK_PER_SAVE = 20  # times as long as the last save took


class Checkpoint:
    def __init__(self, options: TrainOptions, observer: Observer) -> None:
        assert options.checkpoint
        self.path, self._due = options.checkpoint, 0.0
        self._options = {n: np.asarray(getattr(options, n), object).tolist() for n in DECISIVE}
        self._observer = observer
        self.saved: Model | None = None  # The run to go on with, if there is one.
        if not os.path.exists(self.path):
            if options.resume:
                message = tr("There is no checkpoint at {path} yet, so training starts afresh.")
                observer.remark(message.format(path=self.path))
            return
        saved = read_model(self.path)
        if (state := saved.checkpoint) is None:
            raise InputError(
                tr("{path} is a model, not a checkpoint. Choose another name.", path=self.path)
            )
        if not options.resume and not state["finished"]:
            message = tr(
                "{path} holds an unfinished run. Add --resume to go on with it, or delete it."
            )
            raise InputError(message.format(path=self.path))
        if options.resume:
            self.saved = saved
            for name, value in self._options.items():
                if state["options"].get(name, getattr(TrainOptions, name)) != value:
                    raise self._mismatch(tr("another {option}", option=option(name)))

    def with_same_classes(self, reading: Options) -> Options:
        """Options that give the positive class that the saved run had."""
        assert self.saved
        classes = self.saved.schema.classes
        return (
            replace(reading, positive=classes[1])
            if len(classes) == 2 and not reading.positive
            else reading
        )

    def with_same_features(self, model: Model, source: Source) -> Model:
        """Check that the saved run had these rows, and give the model its features."""
        assert isinstance(source, StreamSource) and source.contents.labels.codes is not None
        cache, codes = source.cache, source.contents.labels.codes.tolist()
        schema = source.contents.schema.to_json()
        self._data = _fingerprint(cache.checksums, cache.n_chunks, codes, schema)
        self._position = Position()
        if (saved := self.saved) and (state := saved.checkpoint):
            # Another release may have cut the same rows into another number of chunks.
            tried = (cache.n_chunks, *range(1, 20 * cache.n_chunks + 1000))
            fits = (
                n for n in tried if _fingerprint(cache.checksums, n, codes, schema) == state["data"]
            )
            if (n_chunks := next(fits, None)) is None:
                raise self._mismatch(tr("other data"))
            model = replace(
                model,
                features=saved.features,
                class_weight=saved.class_weight,
                threshold=saved.threshold,
            )
            self._position = Position(saved.outcome.history, *state["position"])
            self._position.chunks = self._position.chunks * cache.n_chunks // n_chunks
        return model

    def follow(self, model: Model, rows: TrainingRows) -> None:
        """Bring the learner and the passes to where the saved run was, and save from now on."""
        assert isinstance(rows, Chunks)
        if self.saved:
            model.learner = self.saved.learner
            # In version 1, `auto` had the plain rule's `tol`, and stopped as that rule does.
            model.learner.seeks_separation |= model.learner.settings.tol is not None
        self._model = replace(model)  # The end of the fit may give `model` another learner.
        self._rows, rows.position, rows.after_chunk = rows, self._position, self._save_if_due
        self.save()

    def save(self, *, finished: bool = False) -> None:
        at = self._rows.position
        state = {
            "options": self._options,
            "data": self._data,
            "position": [at.chunks, at.mistakes, at.loss],
            "finished": finished,
        }
        model = replace(self._model, outcome=Outcome(history=at.history), checkpoint=state)
        try:
            write_model(model, self.path)
        except FileInUseError:  # The earlier checkpoint is whole, and the run is worth more.
            message = tr("{path} is open in another program, so it was not updated.")
            self._observer.remark(message.format(path=self.path))

    def keep_calibration(self, model: Model) -> None:
        """Let the finished checkpoint predict as the model does."""
        if model.learner is self._model.learner:
            self._model.calibration = model.calibration
            self.save(finished=True)

    def _save_if_due(self) -> None:
        if (start := time.monotonic()) >= self._due:
            self.save()
            end = time.monotonic()
            self._due = end + max(MIN_INTERVAL, WORK_PER_SAVE * (end - start))

    def _mismatch(self, difference: str) -> InputError:
        message = tr(
            "{path} is the checkpoint of a run with {difference}. Repeat that run's command "
            "with --resume, or delete the checkpoint to start afresh."
        )
        return InputError(message.format(path=self.path, difference=difference))


def _fingerprint(checksums: object, n_chunks: int, codes: list[int], schema: object) -> int:
    return zlib.crc32(json.dumps([[checksums, n_chunks, codes], schema]).encode())
