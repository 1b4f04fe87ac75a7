"""Decides whether data is linearly separable. A solver finds an answer, which is then proven."""

from rosenblatt.separability.check import check_classes, check_separable
from rosenblatt.separability.diagnosis import Finding, diagnose
from rosenblatt.separability.result import Separability, Witness

__all__ = ["Finding", "Separability", "Witness", "check_classes", "check_separable", "diagnose"]
