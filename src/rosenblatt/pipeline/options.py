"""The options of `train`, checked once for the command and for Python."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any

import numpy as np

from rosenblatt.engine import settings
from rosenblatt.engine.settings import COUNT, FLAG, NUMBER, POSITIVE, check, one_of
from rosenblatt.errors import InputError
from rosenblatt.language import tr, translatable

CHOICES = {
    "algorithm": ("auto", *settings.ALGORITHMS),
    "order": ("first", "cyclic", "random"),
    "shuffle": ("always", "once"),
    "multiclass": ("joint", "ovr"),
    "kernel": ("linear", "poly", "rbf"),
    "class_weight": ("balanced",),
    "device": ("cpu", "cuda"),
}
KERNEL_OPTIONS = ("kernel", "gamma", "degree", "coef0", "device")
# The options that change the model. A run that is resumed must have the same ones.
DECISIVE = (
    "algorithm", "epochs", "max_updates", "eta", "init", "margin", "multiclass", "seed",
    "no_scale", "no_shuffle", "no_bias", "split", "tune", "class_weight", "threshold",
)  # fmt: skip
MAX_RUNS = 100_000
CHECKS: dict[str, settings.Check] = {
    **{name: one_of(*choices) for name, choices in CHOICES.items()},
    **dict.fromkeys(("epochs", "max_updates", "degree", "workers"), COUNT),
    **dict.fromkeys(("scale", "no_scale", "no_shuffle", "no_bias", "stream", "tune"), FLAG),
    **dict.fromkeys(("eta", "gamma"), POSITIVE),
    "coef0": NUMBER,
    "cv": check(
        lambda k: isinstance(k, Integral) and int(k) >= 2,
        translatable("a whole number, at least 2"),
    ),
    "repeat": check(
        lambda n: isinstance(n, Integral) and not isinstance(n, bool) and 1 <= int(n) <= MAX_RUNS,
        translatable("a whole number from 1 to 100,000"),
    ),
    "threshold": check(
        lambda p: isinstance(p, Real) and 0 < float(p) < 1,
        translatable("between 0 and 1, such as 0.3"),
    ),
    "margin": settings.MARGIN_OR_AUTO,
    "seed": check(
        lambda seed: isinstance(seed, Integral) and int(seed) >= 0,
        translatable("a whole number, at least 0"),
    ),
    "split": check(
        lambda s: isinstance(s, Real) and 0 < float(s) < 1,
        translatable("between 0 and 1, such as 0.8"),
    ),
    "init": check(
        lambda w: (
            hasattr(w, "__len__") and all(isinstance(x, Real) and math.isfinite(x) for x in w)
        ),
        translatable("numbers, such as 1,-2,0"),
    ),
}

Path = str | os.PathLike[str]


@dataclass
class TrainOptions:
    """Those that are None take the algorithm's defaults. `rosenblatt.train` describes each."""

    algorithm: str = "auto"
    epochs: int | None = None
    max_updates: int | None = None
    order: str | None = None
    eta: float | None = None
    init: Sequence[float] | None = None
    margin: float | Sequence[float] | str | None = None
    multiclass: str | None = None
    seed: int = 0
    no_bias: bool = False
    scale: bool = False
    no_scale: bool = False
    shuffle: str | None = None
    no_shuffle: bool = False
    kernel: str | None = None
    gamma: float | None = None
    degree: int | None = None
    coef0: float | None = None
    device: str | None = None
    tune: bool = False
    cv: int | None = None
    repeat: int | None = None
    class_weight: Any = None
    threshold: float | None = None
    split: float | None = None
    test: Any = None
    test_sheet: str | int | None = None
    from_: Any = None
    stream: bool = False
    checkpoint: Path | None = None
    resume: Path | bool | None = None
    workers: int | None = None
    scheduler: str | None = None
    output: Path | None = None
    plot: Path | None = None

    def __post_init__(self) -> None:
        """Refuse what can be refused before any work, and fill in what other options imply."""
        self._check_values()
        if given := [name for name in KERNEL_OPTIONS if getattr(self, name) is not None]:
            if self.algorithm not in ("auto", "kernel"):
                message = tr("{option} goes with --algorithm kernel, not {algorithm}.")
                raise InputError(message.format(option=option(given[0]), algorithm=self.algorithm))
            self.algorithm = "kernel"
        chosen = ("algorithm", "epochs", "max_updates", "order", "eta", "init", "margin", "shuffle")
        if self.tune and (given := list(given_options(self, (*KERNEL_OPTIONS, *chosen)))):
            message = tr("--tune chooses the rule itself. Leave out {option}, or --tune.")
            raise InputError(message.format(option=option(given[-1])))
        if self.split and self.test is not None:
            raise InputError(tr("--split and --test both give rows to test on. Keep one."))
        if self.no_bias and self.threshold:
            raise threshold_is_a_bias()
        if self.scale and self.no_scale:
            raise conflict("--scale", "--no-scale")
        self._check_order()
        if self.repeat:
            self._settle_repeat()
        self._settle_large_data()

    def _check_values(self) -> None:
        for name, (passes, wanted) in CHECKS.items():
            if isinstance(value := getattr(self, name), np.ndarray):
                setattr(self, name, value := value.tolist())
            if (value is not None or getattr(TrainOptions, name) is not None) and not passes(value):
                message = tr("{option} should be {wanted}. Got {value!r}.")
                raise InputError(message.format(option=option(name), wanted=wanted, value=value))

    def _check_order(self) -> None:
        if self.shuffle and self.no_shuffle:
            raise conflict("--shuffle", "--no-shuffle")
        if (self.shuffle and self.order == "random") or (
            self.shuffle == "always" and self.order == "first"
        ):
            raise conflict(f"--shuffle {self.shuffle}", f"--order {self.order}")
        if self.shuffle == "once" and self.uses_cluster:
            raise conflict("--shuffle once", "--workers" if self.workers else "--scheduler")

    def _settle_repeat(self) -> None:
        """The defaults are the homework's: the plain rule, raw numbers, one order for each run."""
        others = ("tune", "cv", "threshold", "from_", "stream", "checkpoint", "resume")
        for name in (*others, "workers", "scheduler"):
            if getattr(self, name):
                raise conflict("--repeat", option(name))
        if self.order != "random":
            if self.no_shuffle:
                raise InputError(
                    tr("With --no-shuffle, every run of --repeat would be the same. Leave one out.")
                )
            self.shuffle = self.shuffle or "once"
        self.algorithm = "plain" if self.algorithm == "auto" else self.algorithm
        self.no_scale = not self.scale

    def _settle_large_data(self) -> None:
        if self.cv and (self.stream or self.checkpoint or self.resume or self.uses_cluster):
            raise InputError(tr("--cv needs all the rows in memory. On large data, use --split."))
        if self.workers and self.scheduler:
            raise InputError(tr("--workers and --scheduler both give a cluster. Keep one."))
        if self.resume and self.resume is not True:
            if self.checkpoint not in (None, self.resume):
                raise InputError(tr("--checkpoint and --resume name different files. Give one."))
            self.checkpoint = self.resume
        if self.resume and not self.checkpoint:
            raise InputError(tr("--resume needs the checkpoint. Name it with --checkpoint."))
        if self.checkpoint and self.uses_cluster:
            raise InputError(
                tr("A cluster takes no --checkpoint: it redoes the work of a lost worker.")
            )
        self.stream = self.stream or bool(self.checkpoint)

    @property
    def uses_cluster(self) -> bool:
        return bool(self.workers or self.scheduler)

    def settings(self) -> dict[str, Any]:
        """The learner's settings that these options give."""
        same = ("max_updates", "order", "margin", "multiclass", *KERNEL_OPTIONS)
        given = {name: getattr(self, name) for name in same} | {"eta0": self.eta}
        given = {name: value for name, value in given.items() if value is not None}
        if self.margin == "auto":  # It is computed later, from the data.
            del given["margin"]
        if self.shuffle or self.no_shuffle:
            given["shuffle"] = self.shuffle == "always"
        given |= {"fit_intercept": False} if self.no_bias else {}
        return given | ({"max_iter": self.epochs, "tol": None} if self.epochs else {})


def option(name: str) -> str:
    """The command's spelling of a field of `TrainOptions`."""
    return "--" + name.strip("_").replace("_", "-")


def conflict(first: str, second: str) -> InputError:
    return InputError(
        tr("{first} does not go with {second}. Leave one out.", first=first, second=second)
    )


def threshold_is_a_bias() -> InputError:
    return InputError(
        tr(
            "--threshold moves the hyperplane off the origin, so it does not go with --no-bias. "
            "For uneven classes, use --class-weight balanced."
        )
    )


def given_options(options: Any, names: Sequence[str]) -> dict[str, Any]:
    """Of a dataclass of options, the named ones that differ from their defaults."""
    values = ((f.name, getattr(options, f.name), f.default) for f in fields(options))
    plain = (
        (name, np.asarray(value, object).tolist(), default)
        for name, value, default in values
        if name in names
    )
    return {name: value for name, value, default in plain if value not in (default, [])}
