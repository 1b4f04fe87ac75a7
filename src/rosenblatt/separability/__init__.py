"""Is the data linearly separable? A solver proposes, and only a proof decides."""

from rosenblatt.separability.check import check_classes, check_separable
from rosenblatt.separability.diagnosis import Finding, diagnose
from rosenblatt.separability.result import Separability, Witness

__all__ = ["Finding", "Separability", "Witness", "check_classes", "check_separable", "diagnose"]
