"""The dual rule, compiled. Each row's score is kept up to date, so a visit needs no sum.

    for each row i with label y:
        if y(f_i + b) <= margin:  alpha_i += eta;  b += eta·y;  f_j += eta·y·K(i, j) for all j

With more classes, it changes the same vectors as the primal rule does.
"""

from typing import NamedTuple

from rosenblatt.engine import decisions
from rosenblatt.engine import sweep as primal
from rosenblatt.engine.rows import Array, add_row
from rosenblatt.engine.seeds import draw_next
from rosenblatt.engine.sweep import CYCLIC, Data, PassSlice, Rule, correction
from rosenblatt.jit import compiled

UNCACHED = -1
RECENCY = 4  # with 1, the poor early models would count in the mean as much as the later ones


class Window(NamedTuple):
    """The rows whose scores are kept up to date. A `PassSlice` visits them by their place here."""

    rows: Array  # their numbers among the examples
    scores: Array  # (vectors, rows), without the bias
    gram: Array  # lines of their Gram matrix
    lines: Array  # each row's line in `gram`, or UNCACHED


class Dual(NamedTuple):
    steps: Array  # (examples, vectors): alpha·y
    lags: Array  # for averaging: the sum of each step times clock ** RECENCY
    functional_margins: Array  # of each example, at its latest visit
    bias: Array
    bias_lags: Array
    generator: Array
    scores: Array  # room for the scores of one row


@compiled
def sweep(
    data: Data, rule: Rule, dual: Dual, window: Window, part: PassSlice, drawn: bool
) -> tuple[int, int, int, float]:
    """Apply the rule. Return the reason for stopping, the next position, the updates and the loss.

    It stops with UNCACHED at a mistake whose line of the Gram matrix is missing. Fetch that line,
    and call it again with `drawn` true, so that it does not draw another random row.
    """
    goal, scores, visits = rule.goal, dual.scores, part.visits
    position, updates, loss = part.start, 0, part.loss
    for _ in range(part.max_rows):
        if position == len(visits):
            return primal.FINISHED, position, updates, loss
        if rule.order == primal.RANDOM and not drawn:
            draw_next(visits, position, dual.generator)
        drawn, place = False, visits[position]
        i = window.rows[place]
        for c in range(len(scores)):
            scores[c] = window.scores[c, place] + dual.bias[c]
        if not decisions.all_finite(scores):
            return primal.OVERFLOWED, position, updates, loss
        label = data.codes[i]
        margin, _, rival = decisions.judge(goal, label, scores)
        dual.functional_margins[i] = margin
        if margin > 0:
            position += 1
            continue
        if window.lines[place] == UNCACHED:
            return UNCACHED, position, updates, loss

        clock = float(part.clock + (position if rule.order == CYCLIC else updates))
        for c in range(len(scores)):
            changes, step, cost = correction(data, rule, i, label, scores, c, margin, rival)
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
        if updates == part.max_updates:
            break
    return primal.PAUSED, position, updates, loss
