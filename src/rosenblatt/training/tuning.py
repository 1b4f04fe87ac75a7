"""Choosing among linear margins and RBF kernels, by cross-validation on a sample of the rows."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.kernel.learner import KernelLearner
from rosenblatt.engine.kernel.settings import SHRINKING_ROWS, KernelSettings
from rosenblatt.engine.learner import Learner, Progress
from rosenblatt.engine.linear import AveragedLearner
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.support import inner_products
from rosenblatt.reading.gathering import in_order
from rosenblatt.training.folds import N_FOLDS, FoldScores, assign_folds, fit_part
from rosenblatt.training.rows import RowBlock

MAX_ROWS = 3000  # Their matrix of distances takes 36 MB.
MAX_LINEAR_ROWS = 50_000  # if no kernel is tried
MIN_JUDGED_ROWS = 1500  # Small data is dealt into folds several times, to steady the choice.
MAX_KERNEL_WORK = 4e12  # rows² × values in a row, of the final fit
MARGIN_FACTORS = (1.0, 1 / 8, 8.0)  # of the default rule's margin
GAMMA_FACTORS = (1.0, 1 / 4, 4.0)
GAMMA_GROWTH = 0.2  # More rows bear a narrower kernel: gamma grows with this power of their number.
# The margin, as a share of K(x, x), and the passes. Their ratio acts as an SVM's C does.
KERNEL_PLANS = ((1 / 2, 8), (1.0, 3), (1 / 4, 20))


@dataclass(frozen=True)
class Candidate:
    kind: type[Learner]
    settings: Settings
    accuracy: float = 0.0

    def described(self) -> dict[str, Any]:
        settings = self.settings
        kernel = (
            {"kernel": "rbf", "gamma": settings.gamma}
            if isinstance(settings, KernelSettings)
            else {}
        )
        plan = {"margin": settings.margin, "epochs": settings.max_iter, "accuracy": self.accuracy}
        return {"algorithm": self.kind.name, **kernel, **plan}


def can_try_kernels(n_rows: int, n_values: int) -> bool:
    """Whether a kernel could be fitted to all the rows in some minutes."""
    return n_rows * (n_values + 30 * n_rows) <= MAX_KERNEL_WORK


def tune(
    sample: RowBlock, class_weight: Array | None, linear: Settings, n_classes: int, n_rows: int,
    seed: int, progress: Progress, *, kernels: bool,
) -> tuple[list[Candidate], FoldScores | None]:  # fmt: skip
    """Every candidate with its accuracy, the best first. A tie goes to the simpler one.

    `linear` holds the default rule's settings, and `n_rows` is the size of the final fit. If the
    best is a kernel, its scores are given too, which spares calibration some slow fits.
    """
    n_repeats = int(np.clip(MIN_JUDGED_ROWS // len(sample.codes), 1, 3))
    deals = [assign_folds(sample.codes, N_FOLDS, seed + repeat) for repeat in range(n_repeats)]
    order = np.arange(len(sample.codes))
    if kernels:  # The Gram matrix is large, so let each fold be one slice of it.
        order = np.argsort(deals[0], kind="stable")
        sample, deals = sample.select(order), [folds[order] for folds in deals]
    parts = [folds != fold for folds in deals for fold in range(min(N_FOLDS, len(folds)))]

    def judge(trial: tuple[Candidate, Examples]) -> tuple[Candidate, list[Learner], Any]:
        candidate, examples = trial[0], copy.copy(trial[1])
        examples.visits = examples.visits[np.argsort(order[examples.visits])]  # as they came
        right, learners, X = 0.0, [], examples.matrix.X
        settings, weights = candidate.settings, examples.weights()
        if is_kernel := isinstance(settings, KernelSettings):
            settings = replace(settings, kernel="precomputed", shrinking=False, device="cpu")
        for is_used in parts:
            learner = fit_part(
                candidate.kind(settings, n_classes, X.shape[1], seed), examples, is_used
            )
            new = np.flatnonzero(~is_used)
            is_run = new[-1] - new[0] < len(new)
            predicted = learner.predict(Matrix(X[new[0] : new[-1] + 1] if is_run else X[new]))
            right += weights[new][predicted == examples.codes[new]].sum()
            learners += [learner] * is_kernel
        accuracy = float(right / (n_repeats * weights.sum()))
        return replace(candidate, accuracy=accuracy), learners[:N_FOLDS], X

    total = len(MARGIN_FACTORS) + kernels * len(GAMMA_FACTORS) * len(KERNEL_PLANS)
    weighted = sample if class_weight is None else sample.weighted(class_weight)
    tried: list[Candidate] = []
    for candidate, learners, X in in_order(judge, _trials(weighted, linear, n_rows, kernels)):
        tried = sorted([*tried, candidate], key=lambda other: -round(other.accuracy, 12))
        if tried[0] is candidate:
            best = learners, X
        progress(len(tried) / total)
    return tried, FoldScores.of(*best, sample, deals[0]) if best[0] else None


def _trials(
    sample: RowBlock, linear: Settings, n_rows: int, kernels: bool
) -> Iterator[tuple[Candidate, Examples]]:
    """Each candidate, with the rows to try it on. For a kernel, those are the Gram matrix."""
    examples = Examples(sample.X, sample.codes, sample_weight=sample.weights)
    for factor in MARGIN_FACTORS:
        yield Candidate(AveragedLearner, replace(linear, margin=linear.margin * factor)), examples
    if not kernels:
        return
    distances, typical = _squared_distances(Matrix(sample.X))
    # As in the default rule, the margin follows the updates of the heaviest class.
    totals, sizes = np.bincount(sample.codes, examples.weights()), np.bincount(sample.codes)
    weight = float((totals / np.maximum(sizes, 1)).max())
    narrowing = max(n_rows / len(sample.codes), 1) ** GAMMA_GROWTH
    for factor in GAMMA_FACTORS if 0 < typical < np.inf else ():
        gram = distances * np.float32(-2 * factor)
        np.exp(gram, out=gram)
        examples = Examples(gram, sample.codes, sample_weight=sample.weights)
        for margin, n_passes in KERNEL_PLANS:
            settings = KernelSettings(
                gamma=float(f"{2 * factor * narrowing / typical:.3g}"),
                margin=margin * weight,
                max_iter=n_passes,
                shuffle=linear.shuffle,
                multiclass=linear.multiclass,
                shrinking=linear.shuffle and n_rows > SHRINKING_ROWS,
            )
            yield Candidate(KernelLearner, settings), examples


def _squared_distances(matrix: Matrix) -> tuple[Array, float]:
    """Between all rows, in units of their mean; and that mean."""
    X = matrix.X - matrix.X.mean(axis=0) if matrix.dense else matrix.X.astype(float)
    with np.errstate(all="ignore"):
        norms = np.vecdot(X, X) if matrix.dense else np.ravel(X.multiply(X).sum(axis=1))
        typical = float(2 * (norms.mean() - np.square(X.mean(axis=0)).sum()))
        X, norms = X * np.sqrt(2 / (typical or 1)), (norms / (typical or 1)).astype(np.float32)
        X = X.astype(np.float32)
        distances = inner_products(X, -X)
        distances += norms
        distances += norms[:, None]
    return np.maximum(distances, 0, out=distances), typical
