"""The learners, by the names that the command and the model file use."""

from rosenblatt.engine.kernel.learner import KernelLearner
from rosenblatt.engine.learner import Learner
from rosenblatt.engine.linear import AveragedLearner, PlainLearner
from rosenblatt.engine.pocket import PocketLearner
from rosenblatt.engine.voted import VotedLearner

LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner
    for learner in (PlainLearner, AveragedLearner, PocketLearner, VotedLearner, KernelLearner)
}
