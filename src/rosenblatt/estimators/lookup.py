"""Finds the estimator that wraps a learner."""

from rosenblatt.engine.learner import Learner
from rosenblatt.estimators.averaged import AveragedPerceptron
from rosenblatt.estimators.base import BasePerceptron
from rosenblatt.estimators.kernel import KernelPerceptron
from rosenblatt.estimators.perceptron import Perceptron
from rosenblatt.estimators.pocket import PocketPerceptron
from rosenblatt.estimators.voted import VotedPerceptron

ESTIMATORS = (Perceptron, AveragedPerceptron, PocketPerceptron, VotedPerceptron, KernelPerceptron)


def estimator_class(learner: Learner) -> type[BasePerceptron]:
    """Return the estimator class whose learners are of this type."""
    return next(kind for kind in ESTIMATORS if kind._learner_type is type(learner))
