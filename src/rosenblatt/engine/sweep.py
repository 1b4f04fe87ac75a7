"""The primal rule, compiled: the one loop behind every linear learner.

    for each row x with label y:
        if y(w·x + b) <= margin:  w += eta·y·x;  b += eta·y

One-vs-rest does so for each class's vector. The joint rule adds the row to its own class's vector
and subtracts it from the best rival's. In the code, `margin` is the row's functional margin, as
`decisions.judge` defines it.
"""

from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine import decisions
from rosenblatt.engine.blocks import BLOCK_ROWS, fill_block, refresh_block
from rosenblatt.engine.decisions import Goal, judge
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.penalty import MIN_AVERAGED_SCALE, MIN_SCALE, fold_scale, truncate
from rosenblatt.engine.rows import (
    WEIGHTS_AHEAD,
    Array,
    Rows,
    RowView,
    add_row,
    prefetch_extent,
    row_at,
    rows_ahead,
)
from rosenblatt.engine.screening import holds
from rosenblatt.engine.seeds import draw_next
from rosenblatt.engine.simd import prefetch
from rosenblatt.jit import compiled, inlined

CYCLIC, FIRST, RANDOM = range(3)
ORDERS = {"cyclic": CYCLIC, "first": FIRST, "random": RANDOM}
PAUSED, FINISHED, OVERFLOWED, UNSCREENED = range(4)
CLOCK, ROW, VECTOR, STEP = range(4)  # the columns of the journal


class Data(NamedTuple):
    """The examples, in a form that compiled code can take."""

    rows: Rows
    codes: Array
    sample_weight: Array  # empty if all are 1
    class_weight: Array  # empty if all are 1
    largest: float  # the largest |x_j|

    @classmethod
    def of(cls, examples: Examples) -> "Data":
        weights = examples.sample_weight, examples.class_weight
        return cls(examples.matrix.rows, examples.codes, *weights, examples.largest)


class Rule(NamedTuple):
    goal: Goal
    eta: float
    bias_input: float  # 1, or 0 to leave the bias alone
    order: int
    shuffle: bool = False  # before each further pass of one call


class Workspace(NamedTuple):
    """The arrays that a sweep changes."""

    weights: Array
    bias: Array
    # For averaging, the sum of each change times its clock. Without it, `bias_lags` is empty, and
    # `weight_lags` is any unused array of the weights' type, so that the same code serves both.
    weight_lags: Array
    bias_lags: Array
    generator: Array
    scores: Array  # room for the scores of one row


class PassSlice(NamedTuple):
    """The part of a pass that one call may cover, and the whole passes that may follow it."""

    visits: Array
    start: int
    max_rows: int
    max_updates: int
    clock: int  # steps taken before the pass (cyclic), or before this call (a step is an update)
    loss: float  # of the pass so far
    # A line (updates, loss) for each pass that another may follow. Only the cyclic order has any.
    history: Array = np.empty((0, 2))


@compiled
def sweep(
    data: Data, rule: Rule, work: Workspace, part: PassSlice,
    several: Any, block: Any, penalty: Any, screen: Any, journal: Any,
) -> tuple[int, int, int, float, int, int]:  # fmt: skip
    """Apply the rule to the rows of `part`. Code for an argument that is None is not compiled.

    `journal` gets a line (clock, row, vector, step) for each change to a weight vector. Return the
    reason for stopping, the next position, the updates, the latest pass's loss, and the numbers of
    lines written to the journal and to the history. A clean pass always ends the call.
    """
    weights, bias, goal, visits = work.weights, work.bias, rule.goal, part.visits
    scores = decisions.sized(work.scores, several)
    joint = len(scores) > 1 and goal.joint
    position, updates, loss, lines = part.start, 0, part.loss, 0
    first_step, n_passes, earlier_updates = part.clock, 0, 0
    scale, owed, deficit, status, used = 1.0, 0.0, 0.0, PAUSED, BLOCK_ROWS
    cyclic, lags, averaged = rule.order == CYCLIC, work.weight_lags, len(work.bias_lags) > 0
    if penalty is not None:
        scale, owed = penalty.totals[0], penalty.totals[1]
        deficit = penalty.totals[2] if averaged else 0.0
    n_features, columns = weights.shape[1], row_at(data.rows, 0)[1]
    max_weight = -1.0  # not yet known
    max_row_sum, ahead = n_features * data.largest + 1.0, rows_ahead(data.rows)

    for _ in range(part.max_rows):
        if position == len(visits):
            if n_passes == len(part.history) or updates == earlier_updates:
                status = FINISHED
                break
            part.history[n_passes, 0], part.history[n_passes, 1] = updates - earlier_updates, loss
            first_step, n_passes, earlier_updates = first_step + position, n_passes + 1, updates
            position, loss, used, max_weight = 0, 0.0, BLOCK_ROWS, -1.0
            for place in range(len(visits) - 1 if rule.shuffle else 0):
                draw_next(visits, place, work.generator)
        if max_weight < 0:
            max_weight = decisions.largest_weight(columns, weights, bias, scale)
        if rule.order == RANDOM:  # the first mistake in a random order is a uniform draw
            draw_next(visits, position, work.generator)
            # A screen leaves all rows in the draw, so that a seed picks the same mistakes.
            if screen is not None and not screen.kept[visits[np.uintp(position)]]:
                position += 1
                continue
        prefetch_extent(data.rows, visits[np.uintp(min(position + 2 * ahead, len(visits) - 1))])
        upcoming = look_ahead(data, visits, position + ahead)
        soon = look_ahead(data, visits, position + WEIGHTS_AHEAD)
        i = visits[np.uintp(position)]
        row, label = row_at(data.rows, i), data.codes[i]
        position += 1

        if penalty is not None and penalty.charge > 0:
            if averaged:
                now = first_step + (position - 1 if cyclic else updates) - deficit
                truncate(row, weights, penalty, scale, owed, lags, now)
            else:
                truncate(row, weights, penalty, scale, owed, None, 0.0)
            owed += penalty.charge
        if block is None:
            decisions.score_quickly(row, weights, bias, scale, scores, upcoming, soon)
        else:
            if used == BLOCK_ROWS:
                fill_block(data.rows, visits, position - 1, weights, block)
                used = 0
            decisions.add_bias(block[used], bias, scores)
            used += 1
        margin, safety_gap, rival = judge(goal, label, scores)
        if not safety_gap > decisions.rounding_bound(columns, n_features, max_weight * max_row_sum):
            decisions.score_plainly(row, weights, bias, scale, scores, row[1])
            margin, safety_gap, rival = judge(goal, label, scores)
        if not decisions.all_finite(scores):
            status = OVERFLOWED
            break
        if penalty is not None:
            scale *= penalty.decay
            if scale < (MIN_AVERAGED_SCALE if averaged else MIN_SCALE):
                steps = first_step + (position - 1 if cyclic else updates)
                fold_scale(weights, scale, averaged, lags, deficit - steps * (1.0 - scale))
                scale, deficit = 1.0, 0.0
            if cyclic and margin > 0:
                deficit += 1.0 - scale
        if margin > 0:
            continue

        place = position - 1
        if screen is not None and cyclic:
            place = screen.positions[place]
        clock = first_step + (place if cyclic else updates)
        for c in range(len(scores)):
            changes, step, cost = correction(data, rule, i, label, scores, c, margin, rival)
            if not changes:
                continue
            loss += cost
            _update(work, c, row, step, rule.bias_input, scale, clock, deficit)
            max_weight += abs(step) * max(data.largest, 1.0)
            if block is not None:
                refresh_block(data.rows, visits, position - used, used, weights[c], block[:, c])
            if journal is not None:
                journal[lines, 0], journal[lines, 1] = clock, i
                journal[lines, 2], journal[lines, 3] = c, step
                lines += 1
        updates += 1
        deficit += 1.0 - scale
        if not cyclic:
            position = 0
        if screen is not None and not holds(screen, weights, bias, joint):
            status = UNSCREENED
            break
        if updates == part.max_updates:
            break

    if penalty is not None:
        penalty.totals[0], penalty.totals[1] = scale, owed
        if averaged:
            penalty.totals[2] = deficit
    return status, position, updates, loss, lines, n_passes


@inlined
def correction(
    data: Data, rule: Rule, i: int, label: int, scores: Array, c: int, margin: float, rival: int
) -> tuple[bool, float, float]:
    """Return whether the mistake on row i changes vector c, the step, and its part of the loss."""
    alone = len(scores) == 1
    sign, joint = decisions.sign_for(rule.goal, label, c), not alone and rule.goal.joint
    if joint:
        changes, cost = (c == label) | (c == rival), -margin * (c == label)
    else:
        cost = -(margin if alone else decisions.excess(rule.goal, sign, scores[c]))
        changes = alone or cost >= 0
    if not len(data.sample_weight) + len(data.class_weight):
        return changes, sign * rule.eta, cost
    weight = data.sample_weight[i] if len(data.sample_weight) else 1.0
    # One-vs-rest weighs only a vector's own class, as scikit-learn does.
    if len(data.class_weight) and (joint or alone or sign > 0):
        weight *= data.class_weight[label]
    return changes, sign * rule.eta * weight, cost


@inlined
def _update(
    work: Workspace, c: int, row: RowView, step: float, bias_input: float, scale: float,
    clock: int, deficit: float,
) -> None:  # fmt: skip
    add_row(row, step / scale, work.weights[c])
    work.bias[c] += step * bias_input
    if len(work.bias_lags):
        add_row(row, (clock - deficit) * step / scale, work.weight_lags[c])
        work.bias_lags[c] += clock * step * bias_input


@inlined
def look_ahead(data: Data, visits: Array, position: int) -> RowView:
    """Return the row at this later position, or else the last row, and prefetch its label."""
    i = visits[np.uintp(min(position, len(visits) - 1))]
    prefetch(data.codes, i)
    return row_at(data.rows, i)
