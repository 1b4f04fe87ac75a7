"""Run a rule on an exercise, record each update, and stop at a loop or a limit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from numbers import Integral
from typing import Literal

from rosenblatt.errors import InputError
from rosenblatt.exact import spell
from rosenblatt.language import tr, trc
from rosenblatt.layouts import Labels, MatrixLike, column_names
from rosenblatt.textbook import orders, rules
from rosenblatt.textbook.arrays import exact_rows, signs
from rosenblatt.textbook.problem import Problem
from rosenblatt.textbook.result import Step, StopReason, Trace, TraceState

FORMS = ("primal", "dual")
ORDERS = ("first", "cyclic", "random")
Number = float | Fraction | Decimal | str
DEFAULT_CAP = 10_000
MAX_UPDATES = 500_000
MAX_WEIGHTS = 5_000_000  # in all steps together
MAX_ALPHAS = 20_000_000


def trace(
    X: MatrixLike,
    y: Labels,
    form: Literal["primal", "dual"] = "primal",
    order: Literal["first", "cyclic", "random"] | Iterable[int] = "first",
    eta: Number = 1,
    *,
    init: Iterable[Number] | None = None,
    seed: int = 0,
    max_updates: int = DEFAULT_CAP,
    fit_intercept: bool = True,
) -> Trace:
    """Run the perceptron as the textbook does, in exact arithmetic, and keep every update.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The rows. A float counts as the decimal that it prints as, so 0.1 is one tenth.
    y : array-like of shape (n_samples,)
        Labels of two classes. The greater one is the positive class, unless it is a negation of
        the other, as "-" is of "+" and "负" is of "正".
    form : {"primal", "dual"}, default="primal"
        Algorithm 2.1 or 2.2 of the book. Both make the same updates.
    order : {"first", "cyclic", "random"} or iterable of int, default="first"
        Which mistake is corrected next, or the rows to correct, counted from 0.
    eta : number or str, default=1
        The learning rate, such as 0.1 or "1/3".
    init : iterable of numbers, optional
        The starting values w1, …, wn, and b if there is a bias. By default they are all 0.
    seed : int, default=0
        The seed of the random order.
    max_updates : int, default=10000
        Stop after this many updates.
    fit_intercept : bool, default=True
        If False, there is no bias: b stays 0, and the hyperplane passes through the origin.

    Returns
    -------
    Trace
        Every update, and the reason for stopping.

    Raises
    ------
    InputError
        If the data or a parameter is not valid, or a chosen row is not a mistake.

    Examples
    --------
    >>> result = trace([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> result.n_updates, result.w, result.b
    (7, [1, 1], -3)
    """
    rows = exact_rows(X, form)
    labels, classes = signs(y, len(rows))
    names = [str(name) for name in column_names(X)]
    problem = Problem(rows, labels, eta, init, names, classes, fit_intercept=fit_intercept)
    return run(problem, form, order, seed, max_updates)


def run(
    problem: Problem,
    form: str,
    order: str | Iterable[int],
    seed: int,
    max_updates: int,
    first_row: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> Trace:
    """Run the rule. In a list of rows to correct, and in errors, rows count from `first_row`.

    `progress` is called with the share of the allowed updates that has been made.
    """
    if form not in FORMS:
        raise InputError(tr("There is no form '{form}'. Choose primal or dual.", form=form))
    check_seed(seed)
    if not isinstance(max_updates, Integral) or max_updates < 0:
        raise InputError(
            tr(
                "The cap on updates is {cap!r}, but must be a whole number, 0 or more.",
                cap=max_updates,
            )
        )
    dual = form == "dual"
    states = [TraceState(problem, problem.w, problem.b, [0] * problem.n_rows if dual else None)]
    if isinstance(order, str) or not isinstance(order, Iterable):
        choose = _named_order(order, problem.n_rows, int(seed))
    else:
        choose, order = _picks(order, states, first_row), "picks"
    room = min(MAX_UPDATES, MAX_WEIGHTS // (problem.n_features + 1))
    room = min(room, MAX_ALPHAS // problem.n_rows) if dual else room

    steps: list[Step] = []
    seen = {(problem.w, problem.b, 0): 0}
    loop_start, allowed = None, min(max_updates, room)
    for step in islice((_dual if dual else _primal)(problem, choose), allowed):
        steps.append(step)
        states.append(step)
        progress(len(steps) / allowed)
        if order in ("first", "cyclic"):
            # All later updates depend only on the weights and on where the next scan begins.
            begin = (step.row + 1) % problem.n_rows if order == "cyclic" else 0
            earlier = seen.setdefault((tuple(step.scaled_w), step.scaled_b, begin), len(steps))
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


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(
            tr("The seed is {seed!r}, but must be a whole number, 0 or more.", seed=seed)
        )


def _primal(problem: Problem, choose: rules.Choose) -> Iterator[Step]:
    X, y, unit = problem.X, problem.y, problem.unit
    for row, w, b in rules.primal(X, y, choose, problem.eta, problem.w, problem.b, unit):
        yield Step(problem, tuple(w), b, None, row)


def _dual(problem: Problem, choose: rules.Choose) -> Iterator[Step]:
    y, w, unit = problem.y, problem.w, problem.unit
    sums = problem.scores(w, 0)
    for row, alpha, b in rules.dual(problem.gram, y, choose, problem.eta, sums, problem.b, unit):
        # In w = Σ alpha_i y_i x_i, one alpha has grown by eta.
        step = problem.eta * y[row]
        w = tuple([w_j + step * x_j for w_j, x_j in zip(w, problem.X[row], strict=True)])
        yield Step(problem, w, b, alpha, row)


def _named_order(order: str, n_rows: int, seed: int) -> rules.Choose:
    if order == "random":
        return orders.random(n_rows, seed)
    if order in ORDERS:
        return (orders.first if order == "first" else orders.cyclic)(n_rows)
    raise InputError(
        tr(
            "There is no order '{order}'. Choose first, cyclic or random, or list the rows to "
            "correct.",
            order=order,
        )
    )


def _picks(picks: Iterable[int], states: Sequence[TraceState], first_row: int) -> rules.Choose:
    """Choose the rows that the user listed. The caller adds to `states` after each update."""
    problem, remaining = states[0].problem, iter(picks)

    def choose(is_mistake: Callable[[int], bool]) -> int | None:
        pick = next(remaining, None)
        if pick is None:
            return None
        if not isinstance(pick, Integral) or not 0 <= (row := pick - first_row) < problem.n_rows:
            raise InputError(
                tr(
                    "Pick {k} is row {row}, but the rows are numbered {first} to {last}.",
                    k=len(states),
                    row=pick,
                    first=first_row,
                    last=problem.n_rows - 1 + first_row,
                )
            )
        if not is_mistake(row):
            raise _not_a_mistake(states[-1], len(states), int(row), first_row)
        return int(row)

    return choose


def _not_a_mistake(state: TraceState, k: int, row: int, first_row: int) -> InputError:
    score, others = state.score(row), [str(i + first_row) for i in state.mistakes]
    if others:
        listed = trc("list", ", ").join(others[:10] + [".."] * (len(others) > 10))
        remedy = tr("Pick a misclassified row: {rows}.", rows=listed)
    else:
        remedy = tr("No mistake is left, so end the picks there.")
    margin = "y(w·x+b)" if state.problem.fit_intercept else "y(w·x)"
    test = f"{margin} = {spell(max(score, -score))} > 0"
    return InputError(
        tr(
            "Pick {k} is row {row}, which is not a mistake: its score is {score}, so {test}. "
            "{remedy}",
            k=k,
            row=row + first_row,
            score=spell(score),
            test=test,
            remedy=remedy,
        )
    )
