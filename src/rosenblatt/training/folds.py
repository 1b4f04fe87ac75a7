"""Quick fits on a part of some rows, to score the other rows."""

import copy

import numpy as np

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner
from rosenblatt.engine.rows import Array
from rosenblatt.training import loop

MAX_JOINED_STEPS = 2**22


def assign_folds(codes: Array, n_folds: int, seed: int) -> Array:
    """The fold of each row, from 0. Every class is spread evenly over the folds."""
    order = np.random.default_rng(seed % 2**64).permutation(len(codes))
    folds = np.empty(len(codes), np.intp)
    folds[order[np.argsort(codes[order], kind="stable")]] = np.arange(len(codes)) % n_folds
    return folds


def fit_part(learner: Learner, examples: Examples, is_used: Array) -> Learner:
    """Train on the rows for which `is_used` is true, and return a learner that predicts."""
    part, settings = copy.copy(examples), learner.settings
    part.visits = examples.visits[is_used[examples.visits]]
    n_steps = len(part.visits) * settings.max_iter
    has_set_passes = settings.tol is None and settings.max_updates is None
    is_shuffled = settings.shuffle and settings.order == "cyclic"
    if learner.can_stream and has_set_passes and is_shuffled and 0 < n_steps <= MAX_JOINED_STEPS:
        # One long pass does the work of many short ones, with less time spent between them.
        part.visits = np.tile(part.visits, settings.max_iter)
        learner.run_pass(part, n_steps)
        learner.finish()
    elif n_steps:
        learner.seeks_separation = False  # No proof is wanted here.
        loop.train(learner, part)
    return learner.for_prediction()
