"""The parameters of training, under scikit-learn's names, checked once for every interface."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self, get_args

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr, translatable

# The keys of `algorithms.LEARNERS`, for code that must not import Numba.
ALGORITHMS = ("plain", "averaged", "pocket", "voted", "kernel")
Order = Literal["cyclic", "first", "random"]
Multiclass = Literal["joint", "ovr"]
PenaltyName = Literal["l2", "l1", "elasticnet"]


class Phrase:
    """Words that are translated only when they are shown. Their fields may be phrases too."""

    def __init__(self, message: str, **values: object) -> None:
        self.message, self.values = message, values

    def __str__(self) -> str:
        return tr(self.message, **self.values)


Check = tuple[Callable[[Any], Any], Phrase]  # a test of a value, and the words for what it wants


def check(test: Callable[[Any], Any], wanted: str, **values: object) -> Check:
    return test, Phrase(wanted, **values)


def require(name: str, value: object, required: Check) -> None:
    passes, wanted = required
    if not passes(value):
        message = tr("The {name!r} parameter must be {wanted}. Got {value!r}.")
        raise InputError(message.format(name=name, wanted=wanted, value=value))


def one_of(*choices: object) -> Check:
    return check(
        lambda v: (v is None or isinstance(v, str)) and v in choices,
        translatable("one of {choices}"),
        choices=", ".join(map(repr, choices)),
    )


def either(first: Check, second: Check) -> Check:
    return check(
        lambda v: first[0](v) or second[0](v),
        translatable("{first}, or {second}"),
        first=first[1],
        second=second[1],
    )


def optional(required: Check) -> Check:
    return either(required, check(lambda v: v is None, "None"))


def _real(value: Any) -> bool:
    return isinstance(value, int | float | Real) and math.isfinite(value)


def _margin(value: Any) -> bool:
    paired = isinstance(value, tuple | list | np.ndarray) and np.shape(value) == (2,)
    return all(_real(part) and part >= 0 for part in (value if paired else [value]))


FLAG = check(lambda v: isinstance(v, bool | np.bool_), translatable("True or False"))
COUNT = check(
    lambda v: isinstance(v, int | np.integer) and v >= 1, translatable("a whole number, at least 1")
)
NUMBER = check(_real, translatable("a finite number"))
POSITIVE = check(lambda v: _real(v) and v > 0, translatable("a number above 0"))
NOT_NEGATIVE = check(lambda v: _real(v) and v >= 0, translatable("a number, at least 0"))
MARGIN = check(
    _margin, translatable("a number, at least 0, a pair (negative, positive), or 'auto'")
)
MARGIN_OR_AUTO = (either(one_of("auto"), MARGIN)[0], MARGIN[1])


@dataclass(frozen=True)
class Settings:
    order: str = "cyclic"
    shuffle: bool = True
    eta0: float = 1.0
    margin: Any = 0.0
    fit_intercept: bool = True
    multiclass: str = "joint"
    max_iter: int = 1000
    max_updates: int | None = None
    tol: float | None = 1e-3
    n_iter_no_change: int = 5
    early_stopping: bool = False
    validation_fraction: float = 0.1
    penalty: str | None = None
    alpha: float = 1e-4
    l1_ratio: float = 0.15
    n_jobs: int | None = None

    CHECKS: ClassVar[dict[str, Check]] = {
        "order": one_of(*get_args(Order)),
        "shuffle": FLAG,
        "eta0": POSITIVE,
        "margin": MARGIN,
        "fit_intercept": FLAG,
        "multiclass": one_of(*get_args(Multiclass)),
        "max_iter": COUNT,
        "max_updates": optional(COUNT),
        "tol": optional(NOT_NEGATIVE),
        "n_iter_no_change": COUNT,
        "early_stopping": FLAG,
        "validation_fraction": check(
            lambda v: _real(v) and 0 < v < 1, translatable("between 0 and 1")
        ),
        "penalty": one_of(*get_args(PenaltyName), None),
        "alpha": NOT_NEGATIVE,
        "l1_ratio": check(lambda v: _real(v) and 0 <= v <= 1, translatable("from 0 to 1")),
        "n_jobs": optional(
            check(
                lambda v: isinstance(v, Integral) and v != 0, translatable("a whole number, not 0")
            )
        ),
    }

    def __post_init__(self) -> None:
        for name, required in self.CHECKS.items():
            if (value := getattr(self, name)) is not getattr(
                type(self), name
            ):  # a default is valid
                require(name, value, required)

    @classmethod
    def pick(cls, params: Mapping[str, Any]) -> Self:
        """Build the settings from an estimator's parameters, and ignore the other parameters."""
        return cls(**{f.name: params[f.name] for f in fields(cls) if f.name in params})

    def planned(self, n_rows: int) -> Self:
        """Return these settings with the defaults that depend on the number of rows filled in."""
        return self

    @property
    def margins(self) -> tuple[float, float]:
        """The required margins of the negative and of the positive class."""
        pair = (self.margin, self.margin) if isinstance(self.margin, (float, Real)) else self.margin
        return float(pair[0]), float(pair[1])
