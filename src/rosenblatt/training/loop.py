"""Passes until there is a reason to stop, and that reason."""

import math
import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.training import hard_rows
from rosenblatt.training.outcome import (
    CLEAN_PASS,
    MAX_ITER,
    MAX_UPDATES,
    NOT_SEPARABLE,
    STALL,
    Outcome,
)
from rosenblatt.training.rows import InMemory, RowBlock, TrainingRows

if TYPE_CHECKING:
    from rosenblatt.separability import Finding

MIN_BUDGET = 2e8  # multiply-adds that the separability check may always spend


def train(
    learner: Learner,
    rows: Examples | TrainingRows,
    *,
    progress: Progress | None = None,
    after_pass: Callable[[list[PassRecord]], None] | None = None,
) -> Outcome:
    """Run the learner's passes until one is clean, they stall for good, or a cap is reached."""
    rows = InMemory(rows) if isinstance(rows, Examples) else rows
    settings, outcome = learner.settings, Outcome()
    stall = _StallTest(learner, rows)
    # A penalty or a validation set is a wish not to fit every row.
    wants_proof = learner.seeks_separation and not (settings.penalty or settings.early_stopping)
    made: deque[PassRecord] = deque()  # passes that the loop below has yet to see

    def next_pass(allowed: int) -> PassRecord:
        # A callback may look at the learner, so it must not be ahead of the history.
        if progress or after_pass or not isinstance(rows, InMemory):
            return rows.run_pass(learner, allowed, progress)
        if not made:
            n_passes = _passes_before_a_decision(learner, rows, outcome, stall)
            made.extend(learner.run_passes(rows.examples, n_passes, allowed))
        return made.popleft()

    for record in passes(next_pass, settings, outcome, after_pass):
        if outcome.finding is None and stall.has_stalled(record):
            if not wants_proof:
                outcome.stop_reason = STALL
                break
            outcome.finding = look_for_proof(learner, rows, len(outcome.history))
        if outcome.finding and (reason := _reason_to_give_up(learner, rows, outcome)):
            outcome.stop_reason = reason
            break
    learner.finish()
    outcome.converged = _converged(learner, rows, outcome.stop_reason)
    capped = outcome.stop_reason == MAX_ITER and not outcome.converged
    if capped and wants_proof and outcome.finding is None and settings.tol is not None:
        outcome.finding = look_for_proof(learner, rows, len(outcome.history))
    return outcome


def passes(
    run_pass: Callable[[int], PassRecord],
    settings: Settings,
    outcome: Outcome,
    after_pass: Callable[[list[PassRecord]], None] | None = None,
) -> Iterator[PassRecord]:
    """Make passes until one is clean or a cap is reached, and record them in `outcome`.

    `run_pass` takes the number of updates that are still allowed. A pass that does not end the
    run is yielded, so that the caller can stop for a reason of its own.
    """
    updates_left = _allowed_updates(settings)
    while len(outcome.history) < settings.max_iter:
        record = run_pass(updates_left)
        outcome.history.append(record)
        updates_left -= record["mistakes"]
        if after_pass:
            after_pass(outcome.history)
        if not record["mistakes"] and not settings.penalty:  # a penalty moves the weights anyway
            outcome.stop_reason = CLEAN_PASS
            return
        if not updates_left:
            outcome.stop_reason = MAX_UPDATES
            return
        yield record


def train_once(learner: Learner, examples: Examples) -> Outcome:
    """One pass over a batch."""
    allowed = _allowed_updates(learner.settings)
    record = learner.run_pass(examples, allowed) if len(examples.visits) else None
    learner.finish()
    if record is None or record["mistakes"]:
        reason = MAX_UPDATES if record and record["mistakes"] == allowed else MAX_ITER
        return Outcome(reason, False, [record] if record else [])
    return Outcome(CLEAN_PASS, _converged(learner, InMemory(examples), CLEAN_PASS), [record])


def _converged(learner: Learner, rows: TrainingRows, stop_reason: str) -> bool:
    shown = stop_reason == CLEAN_PASS and learner.predicts_as_it_learns
    return shown or rows.gets_all_right(learner)


def _allowed_updates(settings: Settings) -> int:
    return min(int(settings.max_updates or sys.maxsize), sys.maxsize)


def _passes_before_a_decision(
    learner: Learner, rows: TrainingRows, outcome: Outcome, stall: "_StallTest"
) -> int:
    """Return how many passes are sure to be made, unless one is clean or the updates run out."""
    finding, n_done = outcome.finding, len(outcome.history)
    n_left = int(learner.settings.max_iter) - n_done
    if finding is None:
        return min(n_left, stall.passes_needed())
    if finding.verdict == "separable" and not finding.by_rounding:
        return n_left
    return min(n_left, max(_cheap_passes(learner, rows) - n_done, 1))


def _cheap_passes(learner: Learner, rows: TrainingRows) -> int:
    # Counted by the width, so that wide sparse data is never cheap.
    return int(MIN_BUDGET) // max(rows.n_rows * learner.n_features * learner.n_vectors, 1)


def _reason_to_give_up(learner: Learner, rows: TrainingRows, outcome: Outcome) -> str | None:
    """The reason to stop after a stall, if there is one.

    With no proof, training goes on while it is cheap, or while twice the passes cut the mistakes
    by a tenth.
    """
    finding = outcome.finding
    if finding and finding.verdict != "undecided" and not finding.by_rounding:
        return NOT_SEPARABLE if finding.verdict == "not separable" else None
    if len(outcome.history) <= _cheap_passes(learner, rows):
        return None
    mistakes = [record["mistakes"] for record in outcome.history]
    half = len(mistakes) // 2
    return STALL if min(mistakes[half:]) > 0.9 * min(mistakes[:half]) else None


class _StallTest:
    """A test, fed each pass, of whether the error rate has stopped falling by `tol`.

    It counts mistakes, not loss: a count is exact, and free of the data's scale.
    """

    def __init__(self, learner: Learner, rows: TrainingRows) -> None:
        self.learner, self.n_rows = learner, rows.n_rows
        self.best, self.idle = math.inf, 0
        self.validation: tuple[Matrix, Array, Array] | None = None
        if isinstance(rows, InMemory) and (held_out := rows.examples.held_out) is not None:
            examples = rows.examples
            matrix = Matrix(examples.matrix.X[held_out])
            self.validation = matrix, examples.codes[held_out], examples.weights()[held_out]

    def passes_needed(self) -> int:
        """Return the fewest passes after which it could report a stall, or needs the weights."""
        settings = self.learner.settings
        if settings.tol is None:
            return sys.maxsize
        return 1 if self.validation else int(settings.n_iter_no_change) - self.idle

    def has_stalled(self, record: PassRecord) -> bool:
        settings = self.learner.settings
        if settings.tol is None:
            return False
        rate = record["mistakes"] / self.n_rows
        if self.validation:
            matrix, codes, weights = self.validation
            rate = weights[self.learner.predict(matrix) != codes].sum() / weights.sum()
        self.idle = self.idle + 1 if rate > self.best - settings.tol or rate == self.best else 0
        self.best = min(self.best, rate)
        return self.idle >= settings.n_iter_no_change


def look_for_proof(
    learner: Learner, rows: TrainingRows, n_passes: int, n_pairs: int | None = None
) -> "Finding":
    """Look for a proof either way, with no more work than the passes took."""
    budget = n_passes * rows.n_values * learner.n_vectors
    is_at_hand, finding = isinstance(rows, InMemory), None
    if not is_at_hand or (hard_rows.can_decide(learner, rows) and learner.hyperplanes()):
        diagnose = partial(_diagnose, learner, max(MIN_BUDGET, budget / 4), n_pairs)
        finding = hard_rows.diagnose_hard_rows(learner, rows, diagnose)
        if finding.verdict == "not separable" or not is_at_hand:
            return finding
    whole = rows.total(partial(_diagnose, learner, max(MIN_BUDGET, budget), n_pairs))
    return finding if finding and whole.verdict == "undecided" else whole


def _diagnose(learner: Learner, budget: float, n_pairs: int | None, block: RowBlock) -> "Finding":
    from rosenblatt.separability import diagnose  # slow to import, and often not needed

    block = block.counted()
    finding = diagnose(
        block.X,
        block.codes,
        learner.n_classes,
        joint=learner.goal.joint,
        fit_intercept=bool(learner.settings.fit_intercept),
        budget=budget,
        n_pairs=n_pairs,
    )
    return replace(finding, rows=tuple(block.numbers[list(finding.rows)].tolist()))
