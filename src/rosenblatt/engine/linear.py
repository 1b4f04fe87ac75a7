"""The learners that keep one weight vector for each class: plain and averaged."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rosenblatt.engine import seeds, sweep
from rosenblatt.engine.blocks import new_block
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord, Progress, checked
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.penalty import Penalty, settle
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import linear_scores, overflow
from rosenblatt.engine.screening import Screen, Screener
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.simd import CACHE_LINE, LANES
from rosenblatt.engine.threads import WORK_IN_ONE_CALL


def _aligned_zeros(count: int, width: int) -> Array:
    """Starting on a cache line, so that no SIMD load straddles two."""
    room = np.zeros(count * width + LANES)
    start = -room.ctypes.data % CACHE_LINE // room.itemsize
    return room[start : start + count * width].reshape(count, width)


class PlainLearner(Learner):
    """Predicts with the last weights. Subclasses keep more of what the same loop does."""

    name = "plain"
    seeks_separation = True
    journal_lines = 0  # a subclass that sets this gets each change through `_record`

    def __init__(self, settings: Settings, n_classes: int, width: int, seed: int = 0) -> None:
        super().__init__(settings, n_classes, width, seed)
        self.weights, self.bias = _aligned_zeros(self.n_vectors, width), np.zeros(self.n_vectors)
        self.weight_lags: Array = np.zeros((0, 0))
        self.bias_lags = np.zeros(0)
        self.penalty_paid, self.penalty_totals = np.zeros((0, 0)), np.array([1.0, 0.0])
        self._screener: Screener | None = None

    def start_from(self, weights: Array, bias: Array) -> None:
        self.weights, self.bias = weights.copy(), bias.copy()
        self.penalty_paid, self.penalty_totals = np.zeros((0, 0)), np.array([1.0, 0.0])

    def run_pass(
        self, examples: Examples, most_updates: int, progress: Progress | None = None
    ) -> PassRecord:
        settings, matrix, visits = self.settings, examples.matrix, examples.visits
        order, goal, penalty = sweep.ORDERS[settings.order], self.goal, self._penalty()
        matrix.require_shape(self.weights, self.bias)
        # A sparse row uses a few columns of every vector, so those are kept side by side.
        self.weights = np.asarray(self.weights, order="C" if matrix.dense else "F")
        cyclic = order == sweep.CYCLIC
        shuffled = cyclic and bool(settings.shuffle)
        if shuffled:
            seeds.shuffle(visits, self.generator)
        screen = self._screen(examples, shuffled) if cyclic and penalty is None else None
        data = sweep.Data.of(examples)
        rule = sweep.Rule(goal, float(settings.eta0), float(settings.fit_intercept), order)
        state = sweep.State(
            self.weights, self.bias, self.weight_lags, self.bias_lags, self.generator,
            np.empty(self.n_vectors),
        )  # fmt: skip
        several = True if self.n_vectors > 1 else None
        block = new_block(matrix.dense and cyclic and penalty is None, self.n_vectors)
        journal = np.empty((self.journal_lines * self.n_vectors, 4)) if self.journal_lines else None
        most_rows = WORK_IN_ONE_CALL // (self.n_vectors * (matrix.row_length + 20)) + 1
        most_updates = most_updates if cyclic else min(most_updates, len(visits))

        clock, position, mistakes, loss, status = self.n_steps, 0, 0, 0.0, sweep.PAUSED
        while status != sweep.FINISHED and mistakes < most_updates:
            route = visits if screen is None else visits[screen.positions]
            allowed = min(most_updates - mistakes, self.journal_lines or most_updates)
            now = clock if cyclic else self.n_steps
            stretch = sweep.Stretch(route, position, most_rows, allowed, now, loss)
            status, position, updates, loss, lines = sweep.sweep(
                data, rule, state, stretch, several, block, penalty, screen, journal
            )
            mistakes += updates
            self.n_updates += updates
            if status == sweep.OVERFLOWED or not loss < np.inf:
                raise overflow()
            done = position
            if screen is not None:
                finished = status == sweep.FINISHED
                done = len(visits) if finished else int(screen.positions[position - 1]) + 1
            if status == sweep.UNSCREENED and self._screener:
                self._screener.discard()
                screen, position = None, done
            self.n_steps = clock + (done if cyclic else mistakes)
            if journal is not None and lines:
                self._record(examples, journal[:lines])
            if progress:
                progress((done if cyclic else mistakes) / len(visits))
        if self._screener:
            self._screener.last_updates = mistakes
        return {"mistakes": mistakes, "loss": loss}

    def finish(self) -> None:
        self._screener = None
        if not all(np.isfinite(array).all() for array in self._by_vector().values()):
            raise overflow()

    def hyperplanes(self) -> tuple[Array, Array]:
        penalty = self._penalty()
        if penalty is None:
            return self.weights, self.bias
        settled = np.empty_like(self.weights)
        settle(self.weights, penalty, settled)
        return settled, self.bias

    def scores(self, matrix: Matrix) -> Array:
        return linear_scores(matrix, *self.hyperplanes(), self.settings.n_jobs)

    def arrays(self) -> dict[str, Array]:
        return {**self._by_vector(), "penalty_totals": self.penalty_totals}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        if "penalty_paid" in arrays:
            self.penalty_paid = np.zeros_like(self.weights)
        for name, blank in PlainLearner.arrays(self).items():
            setattr(self, name, checked(arrays, name, np.float64, *blank.shape))

    def _by_vector(self) -> dict[str, Array]:
        """The attributes in use that have one entry for each weight vector."""
        names = ("weights", "bias", "weight_lags", "bias_lags", "penalty_paid")
        return {name: array for name in names if len(array := getattr(self, name))}

    def _mix(self, mixing: Array) -> None:
        for name, array in self._by_vector().items():
            setattr(self, name, mixing @ array)

    def _record(self, examples: Examples, journal: Array) -> None:
        """Take the latest changes, a line (clock, row, vector, step) for each."""

    def _screen(self, examples: Examples, shuffled: bool) -> Screen | None:
        if self._screener is None or self._screener.examples is not examples:
            self._screener = Screener(examples)
        return self._screener.for_pass(self.weights, self.bias, self.goal, shuffled)

    def _penalty(self) -> Penalty | None:
        settings = self.settings
        if settings.penalty is None and self.penalty_totals[0] == 1:
            return None
        alpha = settings.alpha if settings.penalty else 0.0
        l1 = {"l2": 0.0, "l1": 1.0}.get(settings.penalty or "l2", settings.l1_ratio)
        charge = float(l1 * settings.eta0 * alpha)
        if charge and not len(self.penalty_paid):
            self.penalty_paid = np.zeros_like(self.weights)
        decay = float(max(0.0, 1.0 - (1.0 - l1) * settings.eta0 * alpha))
        return Penalty(decay, charge, self.penalty_paid, self.penalty_totals)


@dataclass(frozen=True)
class AveragedSettings(Settings):
    tol: float | None = None  # the mean goes on improving after the mistakes have stalled
    max_iter: int = 10


class AveragedLearner(PlainLearner):
    """Predicts with the mean of the weights after each step.

    A change made after t of T steps is missing from t of them, so the mean is the last weights
    less the sum of t·change / T. That sum costs one more row addition for each update.
    """

    name = "averaged"
    settings_type = AveragedSettings
    seeks_separation = False

    def __init__(self, settings: Settings, n_classes: int, width: int, seed: int = 0) -> None:
        super().__init__(settings, n_classes, width, seed)
        self.weight_lags, self.bias_lags = np.zeros(self.weights.shape), np.zeros(self.n_vectors)

    def without_average(self) -> PlainLearner:
        """The same run, predicting with its last weights."""
        plain = PlainLearner(self.settings, self.n_classes, self.width)
        plain.start_from(self.weights, self.bias)
        plain.n_steps, plain.n_updates = self.n_steps, self.n_updates
        plain.generator = self.generator
        return plain

    def hyperplanes(self) -> tuple[Array, Array]:
        steps = max(self.n_steps, 1)
        return self.weights - self.weight_lags / steps, self.bias - self.bias_lags / steps
