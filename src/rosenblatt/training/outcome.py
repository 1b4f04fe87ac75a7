"""How a run of training ended."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rosenblatt.engine.learner import PassRecord

if TYPE_CHECKING:
    from rosenblatt.separability import Finding

CLEAN_PASS, STALL, NOT_SEPARABLE = "clean pass", "stall", "not separable"
MAX_ITER, MAX_UPDATES = "max_iter", "max_updates"


@dataclass
class Outcome:
    stop_reason: str = MAX_ITER
    converged: bool = False  # whether the model gets every training row right
    history: list[PassRecord] = field(default_factory=list)
    finding: "Finding | None" = None  # on separability, if that was looked into
