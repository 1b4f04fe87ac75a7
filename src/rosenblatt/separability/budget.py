"""A limit on work, not on time, so that the same data always gets the same answer."""

from collections.abc import Callable
from dataclasses import dataclass

# The cost of one operation on Python's own numbers, in multiply-adds on floats.
OBJECT_COST = 100
WORK_IN_ONE_CALL = 300_000_000  # Ctrl-C has to wait for a compiled call


class OutOfBudget(Exception):
    """The next step would cost more than is left."""


@dataclass
class Budget:
    left: float  # about multiply-adds on floats
    on_spend: Callable[[float], None] | None = None  # is told of each piece of work

    def require(self, work: float) -> None:
        if work > self.left:
            raise OutOfBudget

    def spend(self, work: float) -> None:
        """Subtract the work. Call this before doing it, if its amount is known."""
        self.require(work)
        self.left -= work
        if self.on_spend:
            self.on_spend(work)
