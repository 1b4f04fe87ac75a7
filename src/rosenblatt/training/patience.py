"""Whether the plain rule should go on after a stall, when the data may be separable.

Its mistakes can stay level for a long time before a clean pass, and Novikoff's bound can be a
thousand times too high. So neither alone says when to give up. All the arithmetic here is exact,
so that the stop is the same on every processor.
"""

import sys
from fractions import Fraction
from typing import TYPE_CHECKING

from rosenblatt.engine.learner import Learner, PassRecord
from rosenblatt.engine.settings import Settings

if TYPE_CHECKING:
    from rosenblatt.separability import Finding

TRIAL_PASSES = 64  # The trend of fewer passes is mostly noise.
MAX_TRIAL_WORK = 200_000_000  # multiply-adds, when there is no proof that the data is separable
EXERCISE_WORK = 2000  # multiply-adds in a pass; so small a problem gets all its passes
HOPELESS_BOUND = 10**8  # updates; data that is proven separable with a lower one always goes on
FEW_MISTAKES = 10  # in a pass; from so few, a clean pass is likely
SMALL_SHARE = Fraction(1, 100)  # of the rows; with so few mistakes, screening makes passes cheap
CLEAR_FALL = Fraction(9, 10)


class Patience:
    """Reviews the run after a trial, and then each time that its passes have doubled."""

    def __init__(self, learner: Learner, n_rows: int) -> None:
        self.max_iter, self.n_rows = int(learner.settings.max_iter), n_rows
        self.insists = self.max_iter > Settings.max_iter  # the user has asked for a long run
        # Counted by the width, so that wide sparse data is never cheap.
        self.pass_work = max(n_rows * learner.n_features * learner.n_vectors, 1)
        self.is_separable, self.next_review = False, MAX_TRIAL_WORK // self.pass_work
        if not self.insists and self.pass_work > EXERCISE_WORK:
            self.next_review = min(self.next_review, TRIAL_PASSES)

    def learn_of(self, finding: "Finding") -> None:
        """Take in the result of the search for a proof."""
        if finding.verdict != "separable" or finding.by_rounding:
            return
        self.is_separable, bound = True, finding.mistake_bound
        is_in_reach = bound is None or bound <= max(self.max_iter * self.n_rows, HOPELESS_BOUND)
        is_sure = is_in_reach or self.insists or self.pass_work <= EXERCISE_WORK
        self.next_review = sys.maxsize if is_sure else TRIAL_PASSES

    def has_run_out(self, history: list[PassRecord]) -> bool:
        """Return whether the mistakes fall too slowly for a clean pass to come before the cap."""
        n_done = len(history)
        if n_done < max(self.next_review, 2) or n_done == self.max_iter:
            return False
        self.next_review = 2 * n_done
        earlier = _mean_mistakes(history[n_done // 4 : n_done // 2])
        recent = _mean_mistakes(history[n_done // 2 :])
        if self.is_separable and recent <= SMALL_SHARE * self.n_rows:
            return False
        fall = recent / earlier  # for each doubling of the passes
        if fall > CLEAR_FALL:
            return True
        n_doublings = (self.max_iter // n_done).bit_length() - 1
        return not self.insists and recent * fall**n_doublings > FEW_MISTAKES


def _mean_mistakes(history: list[PassRecord]) -> Fraction:
    return Fraction(sum(record["mistakes"] for record in history), len(history))
