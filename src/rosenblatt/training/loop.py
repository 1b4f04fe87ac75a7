"""Passes until there is a reason to stop, and that reason."""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.engine.matrix import Matrix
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
    stalled = _stall_test(learner, rows)
    # A penalty or a validation set is a wish not to fit every row.
    wants_proof = learner.seeks_separation and not (settings.penalty or settings.early_stopping)
    for record in passes(
        lambda allowed: rows.run_pass(learner, allowed, progress), settings, outcome, after_pass
    ):
        if outcome.finding is None and stalled(record):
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


def _reason_to_give_up(learner: Learner, rows: TrainingRows, outcome: Outcome) -> str | None:
    """The reason to stop after a stall, if there is one.

    With no proof, training goes on while it is cheap, or while twice the passes cut the mistakes
    by a tenth.
    """
    finding = outcome.finding
    if finding and finding.verdict != "undecided" and not finding.by_rounding:
        return NOT_SEPARABLE if finding.verdict == "not separable" else None
    # Counted by the width, so that wide sparse data is never cheap.
    if len(outcome.history) * rows.n_rows * learner.n_features * learner.n_vectors <= MIN_BUDGET:
        return None
    mistakes = [record["mistakes"] for record in outcome.history]
    half = len(mistakes) // 2
    return STALL if min(mistakes[half:]) > 0.9 * min(mistakes[:half]) else None


def _stall_test(learner: Learner, rows: TrainingRows) -> Callable[[PassRecord], bool]:
    """A test, fed each pass, of whether the error rate has stopped falling by `tol`.

    It counts mistakes, not loss: a count is exact, and free of the data's scale.
    """
    settings, best, idle = learner.settings, math.inf, 0
    held_out = None
    if isinstance(rows, InMemory) and rows.examples.held_out is not None:
        examples, held_out = rows.examples, rows.examples.held_out
        validation, weights = Matrix(examples.matrix.X[held_out]), examples.weights()[held_out]

    def stalled(record: PassRecord) -> bool:
        nonlocal best, idle
        if settings.tol is None:
            return False
        if held_out is None:
            rate = record["mistakes"] / rows.n_rows
        else:
            wrong = learner.predict(validation) != examples.codes[held_out]
            rate = weights[wrong].sum() / weights.sum()
        idle = idle + 1 if rate > best - settings.tol or rate == best else 0
        best = min(best, rate)
        return idle >= settings.n_iter_no_change

    return stalled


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
