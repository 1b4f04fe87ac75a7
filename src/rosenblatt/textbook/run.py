"""Run a rule on an exercise, record each update, and always come to an end."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from numbers import Integral
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.textbook import orders, rules
from rosenblatt.textbook.arrays import exact_rows, signs
from rosenblatt.textbook.exact import spell
from rosenblatt.textbook.problem import Problem
from rosenblatt.textbook.result import State, Step, StopReason, Trace

FORMS = ("primal", "dual")
ORDERS = ("first", "cyclic", "random")
DEFAULT_CAP = 10_000
MOST_UPDATES = 500_000
MOST_WEIGHTS = 5_000_000  # in all steps together
MOST_ALPHAS = 20_000_000


def trace(
    X: Any,
    y: Any,
    form: str = "primal",
    order: str | Iterable[int] = "first",
    eta: object = 1,
    *,
    init: Iterable[object] | None = None,
    seed: int = 0,
    max_updates: int = DEFAULT_CAP,
) -> Trace:
    """Run the perceptron as the textbook does, in exact arithmetic, and keep every update.

    X holds the rows, and y their labels, of which the greater is the positive class. A float
    counts as the decimal that it prints as. `form` is "primal" or "dual". `order` is "first",
    "cyclic", "random" (drawn from `seed`), or the rows to correct, counted from 0. `init` is the
    start: w1, …, wn, b.

    >>> result = trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> result.n_updates, result.w, result.b
    (7, [1, 1], -3)
    """
    rows = exact_rows(X, form)
    labels, classes = signs(y, len(rows))
    names = [str(name) for name in getattr(X, "columns", ())]
    return run(Problem(rows, labels, eta, init, names, classes), form, order, seed, max_updates)


def run(
    problem: Problem,
    form: str,
    order: str | Iterable[int],
    seed: int,
    max_updates: int,
    first_row: int = 0,
) -> Trace:
    """The user's picks, and messages about them, count rows from `first_row`."""
    if form not in FORMS:
        raise InputError(f"There is no form '{form}'. Choose primal or dual.")
    for name, value in (("The seed", seed), ("The cap on updates", max_updates)):
        if not isinstance(value, Integral) or value < 0:
            raise InputError(f"{name} is {value!r}, but must be a whole number, 0 or more.")
    dual = form == "dual"
    states = [State(problem, problem.w, problem.b, [0] * problem.n_rows if dual else None)]
    if isinstance(order, str) or not isinstance(order, Iterable):
        choose = _named_order(order, problem.n_rows, int(seed))
    else:
        choose, order = _picks(order, states, first_row), "picks"
    room = min(MOST_UPDATES, MOST_WEIGHTS // (problem.n_features + 1))
    room = min(room, MOST_ALPHAS // problem.n_rows) if dual else room

    steps: list[Step] = []
    seen = {(problem.w, problem.b, 0): 0}
    loop_start = None
    for step in islice((_dual if dual else _primal)(problem, choose), min(max_updates, room)):
        steps.append(step)
        states.append(step)
        if order in ("first", "cyclic"):
            # The future hangs on the weights, and on where the next scan begins.
            begin = (step.row + 1) % problem.n_rows if order == "cyclic" else 0
            earlier = seen.setdefault((tuple(step.whole_w), step.whole_b, begin), len(steps))
            if earlier < len(steps):
                loop_start = earlier
                break

    reason: StopReason
    if not states[-1].mistakes:
        reason = "converged"
    elif loop_start is not None:
        reason = "loop"
    else:
        reason = "size" if len(steps) == room else "cap" if len(steps) == max_updates else "picks"
    return Trace(problem, form, order, seed, states[0], steps, reason, loop_start)


def _primal(problem: Problem, choose: rules.Choose) -> Iterator[Step]:
    X, y, unit = problem.X, problem.y, problem.x_scale**2
    for row, w, b in rules.primal(X, y, choose, problem.eta, problem.w, problem.b, unit):
        yield Step(problem, tuple(w), b, None, row)


def _dual(problem: Problem, choose: rules.Choose) -> Iterator[Step]:
    y, w, unit = problem.y, problem.w, problem.x_scale**2
    sums = problem.scores(w, 0)
    for row, alpha, b in rules.dual(problem.gram, y, choose, problem.eta, sums, problem.b, unit):
        # In w = Σ alpha_i y_i x_i, one alpha has grown by eta.
        step = problem.eta * y[row]
        w = tuple([w_j + step * x_j for w_j, x_j in zip(w, problem.X[row], strict=True)])
        yield Step(problem, w, b, alpha, row)


def _named_order(order: str, n_rows: int, seed: int) -> rules.Choose:
    match order:
        case "first":
            return orders.first(n_rows)
        case "cyclic":
            return orders.cyclic(n_rows)
        case "random":
            return orders.random(n_rows, seed)
    raise InputError(
        f"There is no order '{order}'. Choose first, cyclic or random, or list the rows to correct."
    )


def _picks(picks: Iterable[int], states: Sequence[State], first_row: int) -> rules.Choose:
    """The user's own order. `states` grows as the run goes on."""
    problem, remaining = states[0].problem, iter(picks)

    def choose(is_mistake: Callable[[int], bool]) -> int | None:
        pick = next(remaining, None)
        if pick is None:
            return None
        if not isinstance(pick, Integral) or not 0 <= (row := pick - first_row) < problem.n_rows:
            raise InputError(
                f"Pick {len(states)} is row {pick}, but the rows are numbered "
                f"{first_row} to {problem.n_rows - 1 + first_row}."
            )
        if not is_mistake(row):
            score = states[-1].score(row)
            others = [str(i + first_row) for i in states[-1].mistakes]
            remedy = (
                f"Pick a misclassified row: {', '.join(others[:10])}{', ..' * bool(others[10:])}"
            )
            raise InputError(
                f"Pick {len(states)} is row {pick}, which is not a mistake: its score is "
                f"{spell(score)}, so y(w·x+b) = {spell(abs(score))} > 0. "
                f"{remedy if others else 'No mistake is left, so end the picks there'}."
            )
        return int(row)

    return choose
