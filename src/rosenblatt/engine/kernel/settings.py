"""The parameters of the kernel perceptron."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

from rosenblatt.engine.settings import (
    COUNT,
    FLAG,
    NUMBER,
    POSITIVE,
    Check,
    Settings,
    one_of,
    optional,
)
from rosenblatt.errors import InputError

KERNELS = ("linear", "poly", "rbf", "precomputed")
TOY_ROWS = 50  # so few are an exercise, to be fitted exactly
PLANNED_STEPS = 40_000
SHRINKING_ROWS = 10_000


def plan(n_rows: int) -> tuple[int, float]:
    """For an average: the passes, and the margin as a share of an update's effect on its own row.

    Few passes keep wrong labels from being learnt. Their ratio to the margin acts as an SVM's C.
    """
    if n_rows <= TOY_ROWS:
        return Settings.max_iter, 1 / 16
    passes = min(max(PLANNED_STEPS // n_rows, 2), 10)
    return passes, min(passes / 16, 1 / 2)


def _either(first: Check, second: Check) -> Check:
    return lambda v: first[0](v) or second[0](v), f"{first[1]}, or {second[1]}"


_AUTO: Check = (one_of("auto")[0], "'auto'")


@dataclass(frozen=True)
class KernelSettings(Settings):
    """Without `average`, all that is left to us takes the value of the plain rule."""

    kernel: Any = "rbf"
    gamma: Any = "scale"
    degree: int = 3
    coef0: float = 0.0
    average: bool = True
    margin: Any = "auto"
    intercept_step: Any = "auto"
    max_iter: Any = None  # `planned` makes it a number
    shrinking: bool = False  # whether later passes leave out rows that were far from wrong
    tol: float | None = None
    budget: int | None = None
    cache_size: float = 200.0
    device: str = "cpu"

    CHECKS: ClassVar[dict[str, Check]] = Settings.CHECKS | {
        "kernel": _either(one_of(*KERNELS), (callable, "a function")),
        "gamma": _either(one_of("scale", "auto"), POSITIVE),
        "degree": COUNT,
        "coef0": NUMBER,
        "average": FLAG,
        "margin": _either(_AUTO, Settings.CHECKS["margin"]),
        "intercept_step": _either(_AUTO, POSITIVE),
        "max_iter": optional(COUNT),
        "shrinking": FLAG,
        "budget": optional(COUNT),
        "cache_size": POSITIVE,
        "device": one_of("cpu", "cuda"),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.budget and self.kernel == "precomputed":
            raise InputError("A precomputed kernel keeps no rows, so it takes no budget.")

    @property
    def margins(self) -> tuple[float, float]:
        """The learner works out "auto", which depends on the data."""
        return (0.0, 0.0) if isinstance(self.margin, str) else super().margins

    def planned(self, n_rows: int) -> Self:
        """These settings with a number of passes, which training needs."""
        if self.max_iter or not self.average:
            return replace(self, max_iter=self.max_iter or Settings.max_iter)
        shrinking = n_rows > SHRINKING_ROWS and self.order == "cyclic" and self.shuffle
        return replace(self, max_iter=plan(n_rows)[0], shrinking=shrinking)
