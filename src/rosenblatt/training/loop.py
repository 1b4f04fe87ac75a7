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
from rosenblatt.training.patience import Patience
from rosenblatt.training.rows import InMemory, RowBlock, TrainingRows

if TYPE_CHECKING:
    from rosenblatt.separability import Finding

# Multiply-adds that the search for a proof may always spend: to explain a fit, and to decide
# whether it goes on. The second is about a millisecond.
MIN_BUDGET, MIN_QUICK_BUDGET = 2e8, 4e6
NEAREST_PAIRS = 3  # If these classes do not overlap, others seldom do.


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
    stall, patience = _StallTest(learner, rows), Patience(learner, rows.n_rows)
    # A penalty or a validation set is a wish not to fit every row.
    wants_proof = learner.seeks_separation and not (settings.penalty or settings.early_stopping)
    made: deque[PassRecord] = deque()  # passes that the loop below has yet to see

    def next_pass(allowed: int) -> PassRecord:
        # A callback may look at the learner, so it must not be ahead of the history.
        if progress or after_pass or not isinstance(rows, InMemory):
            return rows.run_pass(learner, allowed, progress)
        if not made:
            # So many passes are sure to come before the next decision.
            n_done = len(outcome.history)
            n_passes = patience.next_review - n_done if outcome.finding else stall.passes_needed()
            n_passes = min(max(n_passes, 1), int(settings.max_iter) - n_done)
            made.extend(learner.run_passes(rows.examples, n_passes, allowed))
        return made.popleft()

    for record in passes(next_pass, settings, outcome, after_pass):
        if outcome.finding is None and stall.has_stalled(record):
            if not wants_proof:
                outcome.stop_reason = STALL
                break
            outcome.finding = _look_at_a_stall(learner, rows, len(outcome.history), patience)
            if outcome.finding.verdict == "not separable":
                outcome.stop_reason = NOT_SEPARABLE
                break
            patience.learn_of(outcome.finding)
        if outcome.finding and patience.has_run_out(outcome.history):
            outcome.stop_reason = STALL
            break
    learner.finish()
    outcome.converged = _converged(learner, rows, outcome.stop_reason)
    if outcome.finding and outcome.finding.verdict == "undecided" and not patience.insists:
        outcome.finding = None  # That look was a quick one. A report may take a longer one.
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
    learner.finish(may_overflow=examples.may_overflow(learner.settings.eta0))
    if record is None or record["mistakes"]:
        reason = MAX_UPDATES if record and record["mistakes"] == allowed else MAX_ITER
        return Outcome(reason, False, [record] if record else [])
    return Outcome(CLEAN_PASS, _converged(learner, InMemory(examples), CLEAN_PASS), [record])


def _converged(learner: Learner, rows: TrainingRows, stop_reason: str) -> bool:
    if stop_reason == CLEAN_PASS and learner.predicts_as_it_learns:
        return True
    # Otherwise the proof is about other weights: those with no bias, or those of one class.
    covers_all = learner.settings.fit_intercept and (learner.n_vectors == 1 or learner.goal.joint)
    return not (stop_reason == NOT_SEPARABLE and covers_all) and rows.gets_all_right(learner)


def _allowed_updates(settings: Settings) -> int:
    return min(int(settings.max_updates or sys.maxsize), sys.maxsize)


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
        is_first = self.best == math.inf  # The first pass always improves.
        return 1 if self.validation else int(settings.n_iter_no_change) - self.idle + is_first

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


def _look_at_a_stall(
    learner: Learner, rows: TrainingRows, n_passes: int, patience: Patience
) -> "Finding":
    """Look for a proof, with the work of the passes made or of those that it could save."""
    if patience.insists:
        return look_for_proof(learner, rows, n_passes)
    n_passes = max(n_passes, min(patience.next_review, patience.max_iter))
    return look_for_proof(learner, rows, n_passes, NEAREST_PAIRS, MIN_QUICK_BUDGET)


def look_for_proof(
    learner: Learner,
    rows: TrainingRows,
    n_passes: int,
    n_pairs: int | None = None,
    min_budget: float = MIN_BUDGET,
) -> "Finding":
    """Look for a proof either way, with the work of so many passes, or else `min_budget`."""
    budget = n_passes * rows.n_values * learner.n_vectors
    is_at_hand, finding = isinstance(rows, InMemory), None
    if not is_at_hand or (hard_rows.can_decide(learner, rows) and learner.hyperplanes()):
        diagnose = partial(_diagnose, learner, max(min_budget, budget / 4), n_pairs)
        finding = hard_rows.diagnose_hard_rows(learner, rows, diagnose)
        if finding.verdict == "not separable" or not is_at_hand:
            return finding
    whole = rows.total(partial(_diagnose, learner, max(min_budget, budget), n_pairs))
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
