"""From scores to probabilities, by a fit to rows that the scores were not fitted to.

J. Platt, "Probabilistic outputs for support vector machines", 1999. With more than two classes it
is a softmax with one temperature.
"""

import math
from dataclasses import dataclass

import numpy as np

from rosenblatt.engine.learner import Learner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.training.folds import FoldScores

MIN_SLOPE = 1e-3  # for scores of size 1. Scores that tell nothing get nearly even probabilities.


@dataclass(frozen=True, eq=False)
class Calibration:
    """The logits are `slope * scores + offsets`. Two classes have one score, and so one logit."""

    slope: float
    offsets: Array

    def score_at(self, probability: float) -> float:
        """The score at which the positive class has this probability."""
        return (math.log(probability / (1 - probability)) - float(self.offsets[0])) / self.slope


def calibrate(
    final: Learner, scored: FoldScores, class_weight: Array | None, *, has_offset: bool
) -> Calibration:
    """Calibrate `final`, by learners like it that were each fitted to a part of a sample.

    The learners' scores differ in size, so each one's are divided by their size on its own
    training rows. Without an offset, the likeliest class is always the one with the best score.
    """
    sample, has_offset = scored.rows, has_offset and final.n_vectors == 1
    rows, standard = [], []
    for fold, scores in enumerate(scored.scores):
        is_new = scored.folds == fold
        centre, size = _centre_and_size(scores[~is_new], has_offset)
        rows.append(np.flatnonzero(is_new))
        standard.append((scores[is_new] - centre) / size)
    # Class weights made the learner see other shares of the classes than the data has.
    offsets = np.zeros(final.n_vectors)
    if class_weight is not None and final.n_vectors > 1:
        offsets = -np.log(class_weight)
    used = np.concatenate(rows)
    weights = np.ones(len(used)) if sample.weights is None else sample.weights[used]
    slope, offset = _fit(np.vstack(standard), sample.codes[used], weights, offsets, has_offset)
    centre, size = _centre_and_size(final.scores(Matrix(sample.X)), has_offset)
    return Calibration(slope / size, offsets + offset - slope / size * centre)


def _centre_and_size(scores: Array, has_offset: bool) -> tuple[float, float]:
    if scores.shape[1] > 1:
        scores = scores - scores.mean(axis=1, keepdims=True)
    centre = float(scores.mean()) if has_offset and scores.size else 0.0
    largest = float(np.abs(scores - centre).max(initial=0))
    if largest < 1e-300:
        return centre, 1.0
    return centre, largest * math.sqrt(np.square((scores - centre) / largest).mean())


def _fit(
    scores: Array, codes: Array, weights: Array, offsets: Array, has_offset: bool
) -> tuple[float, float]:
    """The slope and the offset of the greatest likelihood, by Newton's method."""
    # In the sums below, p and q count the parameters, i the rows and j the classes.
    inputs = [scores, np.ones_like(scores)] if has_offset else [scores]
    terms = np.array([_for_each_class(part) for part in inputs])
    fixed, (n_rows, n_classes) = _for_each_class(offsets[None]), terms[0].shape
    # Platt's targets stop short of 1, so that few rows cannot claim certainty.
    # A row of the lightest class counts as one. The others may each stand for many.
    totals, sizes = np.bincount(codes, weights), np.bincount(codes)
    unit = (totals[sizes > 0] / sizes[sizes > 0]).min()
    doubt = 1 / (totals[codes] / unit + 2)
    targets = np.repeat(doubt[:, None] / (n_classes - 1), n_classes, axis=1)
    targets[np.arange(n_rows), codes] = 1 - doubt
    weights = weights / (weights.sum() or 1)
    wanted = np.einsum("pij,ij,i->p", terms, targets, weights)
    best, step, least = np.zeros(len(terms)), np.zeros(len(terms)), math.inf
    for _ in range(100):
        logs = log_softmax(np.einsum("p,pij->ij", best + step, terms) + fixed)
        if (loss := -weights @ np.einsum("ij,ij->i", targets, logs)) > least:
            step /= 2
            continue
        best, gain, least = best + step, least - loss, loss
        if gain < 1e-6:
            break
        weighted = terms * np.exp(logs)
        means = np.einsum("pij->pi", weighted)
        hessian = np.einsum("pij,qij->pqi", weighted, terms) @ weights - (means * weights) @ means.T
        step = np.linalg.solve(hessian + 1e-9 * np.eye(len(terms)), wanted - means @ weights)
    return max(float(best[0]), MIN_SLOPE), float(best[-1]) * has_offset


def _for_each_class(logits: Array) -> Array:
    return np.hstack([np.zeros_like(logits), logits]) if logits.shape[1] == 1 else logits


def log_softmax(logits: Array) -> Array:
    """The logarithm of each class's probability. A single column is the positive class's logit."""
    logits = np.ascontiguousarray(_for_each_class(logits).T)  # NumPy is slow along a short axis.
    logits = logits - logits.max(axis=0)
    return (logits - np.log(np.exp(logits).sum(axis=0))).T
