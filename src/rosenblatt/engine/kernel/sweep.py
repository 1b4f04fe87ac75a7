"""The dual rule, compiled. Each row's score is kept current, so a visit costs no sum.

    for each row i with label y:
        if y(f_i + b) <= margin:  alpha_i += eta;  b += eta·y;  f_j += eta·y·K(i, j) for all j

With more classes, it changes the same vectors as the primal rule does.
"""

from typing import NamedTuple

from rosenblatt.engine import decisions
from rosenblatt.engine.rows import Array, add_row
from rosenblatt.engine.seeds import draw_next
from rosenblatt.engine.sweep import (
    CYCLIC,
    FINISHED,
    OVERFLOWED,
    PAUSED,
    RANDOM,
    Data,
    Rule,
    Stretch,
    correction,
)
from rosenblatt.jit import compiled

UNCACHED = -1
RECENCY = 4  # with 1, the mean would be even, and the poor first models would hold it back


class Window(NamedTuple):
    """The rows whose scores are kept current. A stretch visits them by their place here."""

    rows: Array  # their numbers among the examples
    scores: Array  # (vectors, rows), without the bias
    gram: Array  # lines of their Gram matrix
    lines: Array  # each row's line in `gram`, or UNCACHED


class Dual(NamedTuple):
    steps: Array  # (examples, vectors): alpha·y
    lags: Array  # for averaging: the sum of each step times clock ** RECENCY
    leads: Array  # each example's, at its latest visit
    bias: Array
    bias_lags: Array
    generator: Array
    scores: Array  # scratch


@compiled
def sweep(
    data: Data, rule: Rule, dual: Dual, window: Window, stretch: Stretch, drawn: bool
) -> tuple[int, int, int, float]:
    """Returns why it ended, the next position, the updates and the loss.

    It ends with UNCACHED at a mistake whose line it lacks. Fetch that, and go on with `drawn`.
    """
    goal, scores, visits = rule.goal, dual.scores, stretch.visits
    position, updates, loss = stretch.start, 0, stretch.loss
    for _ in range(stretch.most_rows):
        if position == len(visits):
            return FINISHED, position, updates, loss
        if rule.order == RANDOM and not drawn:
            draw_next(visits, position, dual.generator)
        drawn, place = False, visits[position]
        i = window.rows[place]
        for c in range(len(scores)):
            scores[c] = window.scores[c, place] + dual.bias[c]
        if not decisions.all_finite(scores):
            return OVERFLOWED, position, updates, loss
        label = data.codes[i]
        lead, _, rival = decisions.judge(goal, label, scores)
        dual.leads[i] = lead
        if lead > 0:
            position += 1
            continue
        if window.lines[place] == UNCACHED:
            return UNCACHED, position, updates, loss

        clock = float(stretch.clock + (position if rule.order == CYCLIC else updates))
        for c in range(len(scores)):
            changes, step, cost = correction(data, rule, i, label, scores, c, lead, rival)
            if not changes:
                continue
            loss += cost
            add_row((window.gram[window.lines[place]], None), step, window.scores[c])
            lag = clock**RECENCY * step
            dual.steps[i, c] += step
            dual.lags[i, c] += lag
            dual.bias[c] += step * rule.bias_input
            dual.bias_lags[c] += lag * rule.bias_input
        updates += 1
        position = position + 1 if rule.order == CYCLIC else 0
        if updates == stretch.most_updates:
            break
    return PAUSED, position, updates, loss
