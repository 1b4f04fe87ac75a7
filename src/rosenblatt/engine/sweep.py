"""The primal rule, compiled: the one loop behind every linear learner.

    for each row x with label y:
        if y(w·x + b) <= margin:  w += eta·y·x;  b += eta·y

One-vs-rest does so for each class's vector. The joint rule adds the row to its own class's vector
and takes it from the best rival's.
"""

from typing import Any, NamedTuple

import numpy as np

from rosenblatt.engine import decisions
from rosenblatt.engine.blocks import BLOCK_ROWS, fill_block, refresh_block
from rosenblatt.engine.decisions import Goal, judge
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.penalty import shrink, truncate
from rosenblatt.engine.rows import Array, Row, Rows, add_row, row_at, rows_ahead
from rosenblatt.engine.screening import holds
from rosenblatt.engine.seeds import draw_next
from rosenblatt.engine.simd import prefetch
from rosenblatt.jit import compiled, inlined

CYCLIC, FIRST, RANDOM = range(3)
ORDERS = {"cyclic": CYCLIC, "first": FIRST, "random": RANDOM}
PAUSED, FINISHED, OVERFLOWED, UNSCREENED = range(4)


class Data(NamedTuple):
    rows: Rows
    codes: Array
    sample_weight: Array  # empty if all are 1
    class_weight: Array  # the same
    largest: float  # of |x_j|

    @classmethod
    def of(cls, examples: Examples) -> "Data":
        weights = examples.sample_weight, examples.class_weight
        return cls(examples.matrix.rows, examples.codes, *weights, examples.largest)


class Rule(NamedTuple):
    goal: Goal
    eta: float
    bias_input: float  # 1, or 0 to leave the bias alone
    order: int


class State(NamedTuple):
    weights: Array
    bias: Array
    weight_lags: Array  # for averaging: the sum of each change times its clock; else empty
    bias_lags: Array
    generator: Array
    scores: Array  # scratch


class Stretch(NamedTuple):
    """The part of a pass that one call may cover."""

    visits: Array
    start: int
    most_rows: int
    most_updates: int
    clock: int  # steps taken before the pass (cyclic), or before this call (a step is an update)
    loss: float  # of the pass so far


@compiled
def sweep(
    data: Data, rule: Rule, state: State, stretch: Stretch,
    several: Any, block: Any, penalty: Any, screen: Any, journal: Any,
) -> tuple[int, int, int, float, int]:  # fmt: skip
    """Apply the rule along `stretch`. What is None among the last five is compiled away.

    `journal` gets a line (clock, row, vector, step) for each change to a weight vector. Returns
    why it ended, the next position, the updates, the loss, and the lines written.
    """
    weights, bias, goal, visits = state.weights, state.bias, rule.goal, stretch.visits
    scores = decisions.sized(state.scores, several)
    joint = len(scores) > 1 and goal.joint
    position, updates, loss, lines = stretch.start, 0, stretch.loss, 0
    scale, owed, status, used = 1.0, 0.0, PAUSED, BLOCK_ROWS
    if penalty is not None:
        scale, owed = penalty.totals[0], penalty.totals[1]
    width, columns = weights.shape[1], row_at(data.rows, 0)[1]
    reach = decisions.largest_weight(columns, weights, bias, scale)
    longest, ahead = width * data.largest + 1.0, rows_ahead(data.rows)

    for _ in range(stretch.most_rows):
        if position == len(visits):
            status = FINISHED
            break
        if rule.order == RANDOM:  # the first mistake in a random order is a uniform draw
            draw_next(visits, position, state.generator)
        upcoming = look_ahead(data, visits, position + ahead)
        i = visits[np.uintp(position)]
        row, label = row_at(data.rows, i), data.codes[i]
        position += 1

        if penalty is not None and penalty.charge > 0:
            truncate(row, weights, penalty, scale, owed)
            owed += penalty.charge
        if block is None:
            decisions.score_quickly(row, weights, bias, scale, scores, upcoming)
        else:
            if used == BLOCK_ROWS:
                fill_block(data.rows, visits, position - 1, weights, block)
                used = 0
            decisions.add_bias(block[used], bias, scores)
            used += 1
        lead, clearness, rival = judge(goal, label, scores)
        if not clearness > decisions.slack(columns, width, reach * longest):
            decisions.score_plainly(row, weights, bias, scale, scores)
            lead, clearness, rival = judge(goal, label, scores)
        if not decisions.all_finite(scores):
            status = OVERFLOWED
            break
        if penalty is not None:
            scale = shrink(weights, penalty, scale)
        if lead > 0:
            continue

        place = position - 1
        if screen is not None:
            place = screen.positions[place]
        clock = stretch.clock + (place if rule.order == CYCLIC else updates)
        for c in range(len(scores)):
            changes, step, cost = correction(data, rule, i, label, scores, c, lead, rival)
            if not changes:
                continue
            loss += cost
            _update(state, c, row, step, rule.bias_input, scale, clock)
            reach += abs(step) * max(data.largest, 1.0)
            if block is not None:
                refresh_block(data.rows, visits, position - used, used, weights[c], block[:, c])
            if journal is not None:
                journal[lines, 0], journal[lines, 1] = clock, i
                journal[lines, 2], journal[lines, 3] = c, step
                lines += 1
        updates += 1
        if rule.order != CYCLIC:
            position = 0
        if screen is not None and not holds(screen, weights, bias, joint):
            status = UNSCREENED
            break
        if updates == stretch.most_updates:
            break

    if penalty is not None:
        penalty.totals[0], penalty.totals[1] = scale, owed
    return status, position, updates, loss, lines


@inlined
def correction(
    data: Data, rule: Rule, i: int, label: int, scores: Array, c: int, lead: float, rival: int
) -> tuple[bool, float, float]:
    """Whether the mistake on row i changes vector c, by what step, and its part of the loss."""
    alone = len(scores) == 1
    sign, joint = decisions.sign_for(rule.goal, label, c), not alone and rule.goal.joint
    if joint:
        changes, cost = (c == label) | (c == rival), -lead * (c == label)
    else:
        cost = -(lead if alone else decisions.excess(rule.goal, sign, scores[c]))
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
    state: State, c: int, row: Row, step: float, bias_input: float, scale: float, clock: int
) -> None:
    add_row(row, step / scale, state.weights[c])
    state.bias[c] += step * bias_input
    if len(state.bias_lags):
        add_row(row, clock * step, state.weight_lags[c])
        state.bias_lags[c] += clock * step * bias_input


@inlined
def look_ahead(data: Data, visits: Array, position: int) -> Row:
    """The row that is visited at this later position, or the last. Its label is asked for."""
    i = visits[np.uintp(min(position, len(visits) - 1))]
    prefetch(data.codes, i)
    return row_at(data.rows, i)
