"""A limit on work, so that the same data always gets the same answer, whatever the clock says."""

from dataclasses import dataclass

# What one step on Python's own numbers costs, in multiply-adds on floats.
OBJECT_COST = 100


class OutOfBudget(Exception):
    """The next step would cost more than is left."""


@dataclass
class Budget:
    left: float  # about multiply-adds on floats

    def require(self, work: float) -> None:
        if work > self.left:
            raise OutOfBudget

    def spend(self, work: float) -> None:
        """Pay before the work is done."""
        self.require(work)
        self.left -= work
