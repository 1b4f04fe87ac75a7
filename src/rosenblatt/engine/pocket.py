"""The pocket algorithm with ratchet: keep the weights with the fewest training errors so far."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rosenblatt.engine import decisions, rejection
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.learner import PassRecord, Progress, checked
from rosenblatt.engine.linear import PlainLearner
from rosenblatt.engine.rows import Array, add_row, row_at, rows_ahead
from rosenblatt.engine.scoring import functional_margins, linear_scores, winners
from rosenblatt.engine.settings import Settings
from rosenblatt.engine.sweep import CLOCK, ROW, STEP, VECTOR, Data, look_ahead
from rosenblatt.engine.threads import WORK_IN_ONE_CALL
from rosenblatt.jit import compiled


@dataclass(frozen=True)
class PocketSettings(Settings):
    tol: float | None = None  # the pocket goes on improving after the mistakes have stalled
    max_updates: int | None = 10_000


class PocketLearner(PlainLearner):
    """Replays each update from the journal, and counts that candidate's errors.

    A candidate is rejected as soon as it has as many errors as the pocket. The rows with the worst
    margin under the pocket's weights are tried first, so that usually happens early. On large dense
    data, `rejection` does most of that for many candidates at once.
    """

    name = "pocket"
    settings_type = PocketSettings
    can_stream = False
    journal_lines = 256

    def _initialise(self) -> None:
        super()._initialise()
        self.pocket = self._copy_of_last()
        self._search: _PocketSearch | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickle, without the `journal_lines` that earlier releases chose for each data set."""
        super().__setstate__({name: state[name] for name in state if name != "journal_lines"})

    def start_from(self, weights: Array, bias: Array) -> None:
        super().start_from(weights, bias)
        self.pocket = self._copy_of_last()

    def run_pass(
        self, examples: Examples, max_updates: int, progress: Progress | None = None
    ) -> PassRecord:
        if self._search is None or self._search.examples is not examples:
            self._search = _PocketSearch(self, examples)
        record = super().run_pass(examples, max_updates, progress)
        if not record["mistakes"]:  # the pocket may have no errors, yet a row with a score of 0
            self.pocket = self._copy_of_last()
        return record

    def finish(self, *, may_overflow: bool = True) -> None:
        self._search = None
        super().finish(may_overflow=may_overflow)

    def hyperplanes(self) -> tuple[Array, Array]:
        return self.pocket

    def arrays(self) -> dict[str, Array]:
        return {**super().arrays(), "pocket_weights": self.pocket[0], "pocket_bias": self.pocket[1]}

    def restore(self, arrays: Mapping[str, Array]) -> None:
        super().restore(arrays)
        self.pocket = (
            checked(arrays, "pocket_weights", np.float64, *self.weights.shape),
            checked(arrays, "pocket_bias", np.float64, *self.bias.shape),
        )

    def _mix(self, mixing: Array) -> None:
        super()._mix(mixing)
        self.pocket = mixing @ self.pocket[0], mixing @ self.pocket[1]

    def _record(self, examples: Examples, journal: Array) -> None:
        if self._search:
            self._search.replay(journal)

    def _copy_of_last(self) -> tuple[Array, Array]:
        return self.weights.copy(), self.bias.copy()


class _PocketSearch:
    """The search for weights with fewer errors than the pocket's, on one set of examples."""

    def __init__(self, learner: PocketLearner, examples: Examples) -> None:
        self.learner, self.examples = learner, examples
        self.row_weights = examples.weights()
        # The filters sum the weights in other orders, so they must let a near tie through.
        is_whole = (self.row_weights == np.rint(self.row_weights)).all()
        self.slack = 1.0 if is_whole else 1.0 + 2 * len(self.row_weights) * decisions.EPSILON
        self.candidate = learner._copy_of_last()
        self._assess(learner.pocket)
        if learner.n_updates:  # on new rows, the last weights may be better than the pocket
            self.replay(np.zeros((1, 4)))

    def replay(self, journal: Array) -> None:
        learner, examples, visits = self.learner, self.examples, self.hardest_first
        several = True if learner.n_vectors > 1 else None
        bias_input = float(learner.settings.fit_intercept)
        # Each line's errors so far. They are infinite if the same update changes another vector.
        errors = np.where(np.append(np.diff(journal[:, CLOCK]) == 0, False), np.inf, 0.0)
        if rejection.is_worthwhile(examples, learner.n_vectors):
            n_counted = rejection.count_sure_errors(
                examples, self.row_weights, visits, self.errors * self.slack, journal,
                *self.candidate, bias_input, errors,
            )  # fmt: skip
            visits = visits[n_counted:]
        max_rows = WORK_IN_ONE_CALL // (learner.n_vectors * (examples.matrix.row_length + 20)) + 1
        while len(journal):
            lines, is_better = _next_better(
                Data.of(examples), self.row_weights, visits, self.errors * self.slack, journal,
                errors, *self.candidate, bias_input, several, np.empty(learner.n_vectors), max_rows,
            )  # fmt: skip
            if is_better:
                self._assess((self.candidate[0].copy(), self.candidate[1].copy()), self.errors)
            journal, errors = journal[lines:], errors[lines:]

    def _assess(self, planes: tuple[Array, Array], to_beat: float = np.inf) -> None:
        """Count the errors in a fixed order of rows, and keep the planes if they have fewer."""
        examples, learner = self.examples, self.learner
        counted = np.sort(examples.visits)
        scores = linear_scores(examples.matrix, *planes, learner.settings.n_jobs)
        wrong = counted[(winners(scores) != examples.codes)[counted]]
        errors = float(self.row_weights[wrong].sum())
        if errors < to_beat:
            learner.pocket, self.errors = planes, errors
            margins = functional_margins(scores, examples.codes, learner.goal)
            self.hardest_first = counted[np.argsort(margins[counted])]


@compiled
def _next_better(
    data: Data, row_weights: Array, visits: Array, to_beat: float, journal: Array, known: Array,
    weights: Array, bias: Array, bias_input: float, several: Any, scratch: Array, max_rows: int,
) -> tuple[int, bool]:  # fmt: skip
    """Apply the journal until the errors seem below `to_beat`, or about `max_rows` are scored.

    `known` has each line's errors on the rows that are not in `visits`, or a lower bound on them.
    Return the number of lines used, and whether the last of them seems better.
    """
    scores = decisions.sized(scratch, several)
    max_weight = decisions.largest_weight(row_at(data.rows, 0)[1], weights, bias, 1.0)
    max_row_sum, ahead = weights.shape[1] * data.largest + 1.0, rows_ahead(data.rows)
    for line in range(len(journal)):
        vector, step = int(journal[line, VECTOR]), journal[line, STEP]
        add_row(row_at(data.rows, int(journal[line, ROW])), step, weights[vector])
        bias[vector] += step * bias_input
        max_weight += abs(step) * max(data.largest, 1.0)
        errors, position = known[line], 0
        while errors < to_beat and position < len(visits):
            i, upcoming = visits[position], look_ahead(data, visits, position + ahead)
            row = row_at(data.rows, i)
            decisions.score_quickly(row, weights, bias, 1.0, scores, upcoming, row)
            best = decisions.exact_winner(row, weights, bias, max_weight * max_row_sum, scores)
            errors, position = errors + row_weights[i] * (best != data.codes[i]), position + 1
        max_rows -= position
        if errors < to_beat or max_rows < 0:
            return line + 1, errors < to_beat
    return len(journal), False
