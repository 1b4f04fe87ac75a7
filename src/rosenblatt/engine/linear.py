"""The learners that keep one weight vector for each class: plain and averaged."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rosenblatt.engine import seeds, sweep
from rosenblatt.engine.blocks import new_block
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.layout import Order, aligned_copy, aligned_zeros, in_order, order_of
from rosenblatt.engine.learner import Learner, PassRecord, Progress, checked
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.penalty import Penalty, settle
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import linear_scores, overflow
from rosenblatt.engine.screening import MIN_WORK, SCANS_AT_ONCE, Screener
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.threads import WORK_IN_ONE_CALL, count_threads, started

MAX_PASSES_AT_ONCE = 1024
MIN_ROWS_TO_DRAW_AHEAD = 2**18  # The order of fewer rows stays in the cache.


class PlainLearner(Learner):
    """Predicts with the last weights. Subclasses run the same loop, and record more of it."""

    name = "plain"
    can_stream = is_linear_rule = seeks_separation = True
    journal_lines = 0  # a subclass that sets this gets each change through `_record`

    def _initialise(self) -> None:
        self.weights = aligned_zeros((self.n_vectors, self.n_features))
        self.bias = np.zeros(self.n_vectors)
        self.weight_lags: Array = np.zeros((0, 0))
        self.bias_lags = np.zeros(0)
        self.penalty_paid, self.penalty_totals = np.zeros((0, 0)), np.array([1.0, 0.0])
        self._screener: Screener | None = None

    @property
    def predicts_as_it_learns(self) -> bool:
        return type(self) is PlainLearner and not self.settings.penalty

    @property
    def is_settled(self) -> bool:
        """Whether `hyperplanes` has them at hand, and need not compute every weight."""
        return not len(self.weight_lags) and self._penalty() is None

    def start_from(self, weights: Array, bias: Array) -> None:
        self.weights, self.bias = aligned_copy(weights), bias.copy()
        self.penalty_paid, self.penalty_totals = np.zeros((0, 0)), np.array([1.0, 0.0])

    def run_pass(
        self, examples: Examples, max_updates: int, progress: Progress | None = None
    ) -> PassRecord:
        self._shuffle(examples)
        return self._run(examples, 1, max_updates, progress)[0]

    def run_passes(self, examples: Examples, max_passes: int, max_updates: int) -> list[PassRecord]:
        settings = self.settings
        if self.journal_lines or settings.order != "cyclic":
            return super().run_passes(examples, max_passes, max_updates)
        self._shuffle(examples)
        is_slow_to_shuffle = settings.shuffle and len(examples.visits) >= MIN_ROWS_TO_DRAW_AHEAD
        if not is_slow_to_shuffle or count_threads(settings.n_jobs) == 1:
            return self._run(examples, max_passes, max_updates, None)
        records: list[PassRecord] = []
        while len(records) + 1 < max_passes:  # Another core draws the next order meanwhile.
            following = started(partial(seeds.shuffled, examples.visits, self.generator))
            records += self._run(examples, 1, max_updates, None)
            order, max_updates = following.result(), max_updates - records[-1]["mistakes"]
            if not (max_updates and records[-1]["mistakes"]):
                return records
            examples.visits, self.generator[:] = order
        return records + self._run(examples, 1, max_updates, None)

    def _shuffle(self, examples: Examples) -> None:
        if self.settings.order == "cyclic" and self.settings.shuffle:
            seeds.shuffle(examples.visits, self.generator)

    def _run(
        self, examples: Examples, max_passes: int, max_updates: int, progress: Progress | None
    ) -> list[PassRecord]:
        """Make one pass, in as many compiled calls as it needs, or several passes in one call.

        The rows are already in the order of the first pass.
        """
        settings, matrix, visits = self.settings, examples.matrix, examples.visits
        order, goal = sweep.ORDERS[settings.order], self.goal
        matrix.require_shape(self.weights, self.bias)
        self._lay_out("C" if matrix.dense else "F")
        cyclic, penalty = order == sweep.CYCLIC, self._penalty()
        shuffled = cyclic and bool(settings.shuffle)
        screener = self._screener_of(examples) if penalty is None else None
        screen = screener.for_pass(self.weights, self.bias, goal, shuffled) if screener else None
        data = sweep.Data.of(examples)
        rule = sweep.Rule(
            goal, float(settings.eta0), float(settings.fit_intercept), order, shuffled
        )
        lags = self.weight_lags if len(self.weight_lags) else self.weights
        work = sweep.Workspace(
            self.weights, self.bias, lags, self.bias_lags, self.generator, np.empty(self.n_vectors)
        )
        several = True if self.n_vectors > 1 else None
        block = new_block(matrix.dense and cyclic and penalty is None, self.n_vectors)
        journal = np.empty((self.journal_lines * self.n_vectors, 4)) if self.journal_lines else None
        max_rows = WORK_IN_ONE_CALL // (self.n_vectors * (matrix.row_length + 20)) + 1
        max_updates = max_updates if cyclic else min(max_updates, len(visits))
        n_passes = min(max_passes, (max_rows - 1) // max(len(visits), 1), MAX_PASSES_AT_ONCE)
        if screener:
            n_passes = min(n_passes, screener.passes_at_once())
            max_rows = max_rows if cyclic else min(max_rows, SCANS_AT_ONCE * len(visits))
        history, n_earlier = np.empty((max(n_passes - 1, 0), 2)), 0

        clock, position, mistakes, loss, status = self.n_steps, 0, 0, 0.0, sweep.PAUSED
        while status != sweep.FINISHED and mistakes < max_updates:
            kept = None if screen is None or order == sweep.RANDOM else screen.positions
            route = visits if kept is None else visits[kept]
            start = position if kept is None else int(kept.searchsorted(position))
            allowed = min(max_updates - mistakes, self.journal_lines or max_updates)
            now = clock if cyclic else self.n_steps
            part = sweep.PassSlice(route, start, max_rows, allowed, now, loss, history)
            status, position, updates, loss, lines, n_earlier = sweep.sweep(
                data, rule, work, part, several, block, penalty, screen, journal
            )
            mistakes += updates
            self.n_updates += updates
            if status == sweep.OVERFLOWED or not loss < np.inf:
                raise overflow()
            if kept is not None and status == sweep.FINISHED:
                position = len(visits)
            elif kept is not None and position:
                position = int(kept[position - 1]) + 1
            if screener and status == sweep.UNSCREENED:
                screener.discard()
                screen = None
            if screener and not cyclic and status != sweep.FINISHED:
                has_paused = status == sweep.PAUSED and updates < allowed
                screener.count_scans(has_paused * max_rows // max(len(route), 1), updates)
                screen = screener.for_pass(self.weights, self.bias, goal, False)
            done = n_earlier * len(visits) + position
            self.n_steps = clock + (done if cyclic else mistakes)
            if journal is not None and lines:
                self._record(examples, journal[:lines])
            if progress:
                progress((done if cyclic else mistakes) / len(visits))

        records: list[PassRecord] = []
        for its_mistakes, its_loss in history[:n_earlier].tolist():
            if not its_loss < np.inf:
                raise overflow()
            records.append({"mistakes": int(its_mistakes), "loss": its_loss})
            mistakes -= int(its_mistakes)
        if screener and cyclic:
            screener.passes += n_earlier
            screener.last_updates = mistakes
        return [*records, {"mistakes": mistakes, "loss": loss}]

    def finish(self, *, may_overflow: bool = True) -> None:
        self._screener = None
        if may_overflow and not all(
            np.isfinite(array).all() for array in self._by_vector().values()
        ):
            raise overflow()

    def hyperplanes(self) -> tuple[Array, Array]:
        penalty = self._penalty()
        if penalty is None:
            return self.weights, self.bias
        settled = np.empty_like(self.weights)
        settle(self.weights, penalty, settled)
        return settled, self.bias

    def for_prediction(self) -> Learner:
        if self.is_settled or not (planes := self.hyperplanes()):
            return self
        return self._as_plain(replace(self.settings, penalty=None), *planes)

    def scores(self, matrix: Matrix) -> Array:
        if matrix.uses_few_columns and not self.is_settled:  # compute only the weights in use
            matrix.require_shape(self.weights, self.bias)
            matrix.refuse_non_finite()
            columns, matrix = matrix.without_empty_columns()
            part = copy.copy(self)
            for name, array in self._by_vector().items():
                setattr(part, name, array[:, columns] if array.ndim == 2 else array)
            return linear_scores(matrix, *part.hyperplanes(), self.settings.n_jobs)
        return linear_scores(matrix, *self.hyperplanes(), self.settings.n_jobs)

    def arrays(self) -> dict[str, Array]:
        return {**self._by_vector(), "penalty_totals": self.penalty_totals}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        if "penalty_paid" in arrays:
            self.penalty_paid = np.zeros_like(self.weights)
        if len(arrays["penalty_totals"]) == 3:
            self.penalty_totals = np.zeros(3)
        for name, blank in PlainLearner.arrays(self).items():
            setattr(self, name, checked(arrays, name, np.float64, *blank.shape, any_order=True))
        self.weights = aligned_copy(self.weights)

    def _as_plain(self, settings: Settings, weights: Array, bias: Array) -> "PlainLearner":
        """Return a plain learner with these weights, and this one's counts and generator."""
        plain = PlainLearner(settings, self.n_classes, self.n_features)
        plain.start_from(weights, bias)
        plain.n_steps, plain.n_updates = self.n_steps, self.n_updates
        plain.generator = self.generator
        return plain

    def _by_vector(self) -> dict[str, Array]:
        """Return the attributes in use that have one entry for each weight vector."""
        names = ("weights", "bias", "weight_lags", "bias_lags", "penalty_paid")
        return {name: array for name in names if len(array := getattr(self, name))}

    def _lay_out(self, order: Order) -> None:
        self.weights = in_order(self.weights, order)
        self.weight_lags = in_order(self.weight_lags, order)
        self.penalty_paid = in_order(self.penalty_paid, order)

    def _mix(self, mixing: Array) -> None:
        for name, array in self._by_vector().items():
            setattr(self, name, mixing @ array)

    def _record(self, examples: Examples, journal: Array) -> None:
        """Receive the latest changes. `journal` has a line (clock, row, vector, step) for each."""

    def _screener_of(self, examples: Examples) -> Screener | None:
        """Return the screener of these rows, or None if they are too few to gain from one."""
        if self._screener is None or self._screener.examples is not examples:
            self._screener = Screener(examples, self.n_vectors)
        return self._screener if self._screener.work >= MIN_WORK else None

    def _penalty(self) -> Penalty | None:
        settings = self.settings
        if settings.penalty is None and self.penalty_totals[0] == 1:
            return None
        alpha = settings.alpha if settings.penalty else 0.0
        l1 = {"l2": 0.0, "l1": 1.0}.get(settings.penalty or "l2", settings.l1_ratio)
        charge = float(l1 * settings.eta0 * alpha)
        if charge and not len(self.penalty_paid):
            self.penalty_paid = np.zeros_like(self.weights)
        if len(self.weight_lags) and len(self.penalty_totals) == 2:
            self.penalty_totals = np.append(self.penalty_totals, 0.0)
        decay = float(max(0.0, 1.0 - (1.0 - l1) * settings.eta0 * alpha))
        return Penalty(decay, charge, self.penalty_paid, self.penalty_totals)


@dataclass(frozen=True)
class AveragedSettings(Settings):
    tol: float | None = None  # the mean goes on improving after the mistakes have stalled
    max_iter: int = 10


class AveragedLearner(PlainLearner):
    """Predicts with the mean of the weights after each step.

    A change made after t of T steps is missing from t of them. So the mean is the last weights
    minus the sum of t·change / T. The "lags" hold the sum of t·change, which costs one more row
    addition for each update. penalty.py says how a penalty changes this.
    """

    name = "averaged"
    settings_type = AveragedSettings
    seeks_separation = False

    def _initialise(self) -> None:
        super()._initialise()
        self.weight_lags, self.bias_lags = (
            aligned_zeros(self.weights.shape),
            np.zeros(self.n_vectors),
        )

    @classmethod
    def continuing(cls, plain: PlainLearner) -> "AveragedLearner":
        """Return a learner whose mean starts as if these weights had held for all their steps."""
        learner = cls(plain.settings, plain.n_classes, plain.n_features)
        learner.start_from(*plain.hyperplanes())
        learner.n_steps, learner.n_updates = plain.n_steps, plain.n_updates
        learner.generator = plain.generator
        return learner

    def hyperplanes(self) -> tuple[Array, Array]:
        steps, lags = max(self.n_steps, 1), self.weight_lags
        if (penalty := self._penalty()) is not None:
            lags = lags + self.weights * penalty.totals[2]
        mean = aligned_zeros(lags.shape, order_of(self.weights))
        np.subtract(self.weights, np.divide(lags, steps, out=mean), out=mean)
        return mean, self.bias - self.bias_lags / steps
