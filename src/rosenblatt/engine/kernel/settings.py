"""The parameters of the kernel perceptron."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self, get_args

from rosenblatt.engine import settings
from rosenblatt.engine.settings import COUNT, FLAG, POSITIVE, Check, Settings, either, one_of
from rosenblatt.errors import InputError
from rosenblatt.language import tr, translatable

KernelName = Literal["linear", "poly", "rbf", "precomputed"]
KERNELS = get_args(KernelName)
TOY_ROWS = 50  # a set this small is taken for an exercise, and is fitted exactly
PLANNED_STEPS = 40_000
SHRINKING_ROWS = 10_000


def plan(n_rows: int) -> tuple[int, float]:
    """Return the default number of passes and the default margin of an averaged model.

    The margin is a share of what an update adds to its own row's score. With few passes, wrong
    labels are not learnt. The ratio of passes to margin acts as an SVM's C does.
    """
    if n_rows <= TOY_ROWS:
        return Settings.max_iter, 1 / 16
    passes = min(max(PLANNED_STEPS // n_rows, 2), 10)
    return passes, min(passes / 16, 1 / 2)


_AUTO = settings.check(one_of("auto")[0], "'auto'")


@dataclass(frozen=True)
class KernelSettings(Settings):
    """Without `average`, each automatic setting takes its value in the plain rule."""

    kernel: Any = "rbf"
    gamma: Any = "scale"
    degree: int = 3
    coef0: float = 0.0
    average: bool = True
    margin: Any = "auto"
    intercept_step: Any = "auto"
    max_iter: Any = None  # `planned` makes it a number
    shrinking: bool = False  # whether later passes leave out rows that were clearly right
    tol: float | None = None
    budget: int | None = None
    cache_size: float = 200.0
    device: str = "cpu"

    CHECKS: ClassVar[dict[str, Check]] = Settings.CHECKS | {
        "kernel": either(one_of(*KERNELS), settings.check(callable, translatable("a function"))),
        "gamma": either(one_of("scale", "auto"), POSITIVE),
        "degree": COUNT,
        "coef0": settings.NUMBER,
        "average": FLAG,
        "margin": settings.MARGIN_OR_AUTO,
        "intercept_step": either(_AUTO, POSITIVE),
        "max_iter": settings.optional(COUNT),
        "shrinking": FLAG,
        "budget": settings.optional(COUNT),
        "cache_size": POSITIVE,
        "device": one_of("cpu", "cuda"),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.budget and self.kernel == "precomputed":
            raise InputError(tr("A precomputed kernel keeps no rows, so it takes no budget."))

    @property
    def margins(self) -> tuple[float, float]:
        """The required margins. "auto" depends on the data, so the learner computes it."""
        return (0.0, 0.0) if isinstance(self.margin, str) else super().margins

    def planned(self, n_rows: int) -> Self:
        """Return these settings with a number for `max_iter`."""
        if self.max_iter or not self.average:
            return replace(self, max_iter=self.max_iter or Settings.max_iter)
        shrinking = n_rows > SHRINKING_ROWS and self.order == "cyclic" and self.shuffle
        return replace(self, max_iter=plan(n_rows)[0], shrinking=shrinking)
