"""Quick fits on a part of some rows, to score the other rows."""

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.training import loop
from rosenblatt.training.rows import RowBlock

N_FOLDS = 3
ENOUGH_ROWS = 1000  # Once so many have been scored, the other folds are not fitted.
ENOUGH_RARE_ROWS = 100  # Of two classes, the smaller must have so many among them.
MAX_SCORES = 2**18  # Calibration keeps about a dozen arrays of this size.
MAX_JOINED_STEPS = 2**22


class FoldScores(NamedTuple):
    """Scores of some rows. `scores[k]` are by a learner that did not see those of fold k."""

    rows: RowBlock
    folds: Array
    scores: list[Array]

    @classmethod
    def of(cls, learners: Iterable[Learner], X: Any, sample: RowBlock, folds: Array) -> Self:
        """There is a learner for each fold in turn, and X has the sample as they take it."""
        scores: list[Array] = []
        n_rarest = np.bincount(sample.codes).clip(1).min()
        for learner in learners:
            if len(folds) > (max_rows := MAX_SCORES // learner.n_vectors + 100):
                kept = np.random.default_rng(0).permutation(len(folds))[:max_rows]
                X, sample, folds = X[kept], sample.select(kept), folds[kept]
            scores.append(learner.scores(Matrix(X)))
            has_rare = learner.n_vectors > 1 or n_rarest * len(scores) >= ENOUGH_RARE_ROWS * N_FOLDS
            if np.count_nonzero(folds < len(scores)) >= ENOUGH_ROWS and has_rare:
                break
        return cls(sample, folds, scores)


def score_folds(
    untrained: Learner, sample: RowBlock, class_weight: Array | None, seed: int
) -> FoldScores:
    examples = Examples(
        sample.X, sample.codes, sample_weight=sample.weights, class_weight=class_weight
    )
    folds = assign_folds(sample.codes, N_FOLDS, seed)
    parts = (folds != fold for fold in range(min(N_FOLDS, len(folds))))
    learners = (fit_part(copy.deepcopy(untrained), examples, part) for part in parts)
    return FoldScores.of(learners, sample.X, sample, folds)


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
