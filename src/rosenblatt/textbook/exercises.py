"""Makes exercises that can be worked by hand: draw small points, and keep those whose run fits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from random import Random
from typing import Any, Literal

from rosenblatt.errors import InputError
from rosenblatt.language import tr, trc
from rosenblatt.textbook.problem import Problem
from rosenblatt.textbook.result import Trace
from rosenblatt.textbook.rules import dot
from rosenblatt.textbook.run import FORMS, check_seed, run

SHEET_FORMS = (*FORMS, "mixed")
SHEET_ORDERS = ("first", "cyclic")  # a student cannot repeat a random order
MAX_COUNT, MAX_POINTS, MAX_DIMENSIONS, MAX_COORDINATE, MAX_UPDATES = 10_000, 12, 6, 99, 100
# The search for one exercise gives up after so much work: about the rows that it has tested.
_PATIENCE, _WORK_OF_A_TRY = 3_000_000, 60
_Rows = list[tuple[int, ...]]


@dataclass(frozen=True)
class Request:
    """What the exercises should be like. The fields are the parameters of `exercises`."""

    count: int = 5
    seed: int = 0
    updates: tuple[int, int] = (4, 8)
    form: str = "primal"
    inseparable: int = 0
    points: int = 4
    dimensions: int = 2
    max_coordinate: int = 5
    order: str = "first"
    fit_intercept: bool = True


def exercises(
    count: int = Request.count,
    *,
    seed: int = Request.seed,
    updates: int | tuple[int, int] = Request.updates,
    form: Literal["primal", "dual", "mixed"] = "primal",
    inseparable: int = Request.inseparable,
    points: int = Request.points,
    dimensions: int = Request.dimensions,
    max_coordinate: int = Request.max_coordinate,
    order: Literal["first", "cyclic"] = "first",
    fit_intercept: bool = True,
) -> list[Trace]:
    """Make exercises with small whole numbers, each on different points. All start at zero.

    Parameters
    ----------
    count : int, default=5
    seed : int, default=0
        The same seed gives the same exercises, on every machine.
    updates : int or (int, int), default=(4, 8)
        The fewest and the most updates until a run converges or is seen to loop.
    form : {"primal", "dual", "mixed"}, default="primal"
        "mixed" takes the two forms in turn.
    inseparable : int, default=0
        How many of the exercises are not separable.
    points : int, default=4
    dimensions : int, default=2
    max_coordinate : int, default=5
        The largest size of a coordinate, of either sign.
    order : {"first", "cyclic"}, default="first"
    fit_intercept : bool, default=True
        As in `trace`.

    Returns
    -------
    list of Trace
        The question is in `X` and `y`, and the answer in `w`, `b`, `n_updates` and the table.

    Raises
    ------
    InputError
        If a parameter is not valid, or too few such exercises can be found.

    Examples
    --------
    >>> [result.n_updates for result in exercises(3, updates=6)]
    [6, 6, 6]
    """
    span: Any = tuple(updates) if isinstance(updates, Sequence) else (updates, updates)
    request = Request(
        count,
        seed,
        span,
        form,
        inseparable,
        points,
        dimensions,
        max_coordinate,
        order,
        fit_intercept,
    )
    return list(generate(request))


def generate(request: Request, spell_option: Callable[[str], str] = str) -> Iterator[Trace]:
    """Yield the exercises. `spell_option` turns a field's name into the one that errors use."""
    _check(request, spell_option)
    uniform = Random(int(request.seed)).random  # the only method that every Python shares

    def between(low: int, high: int) -> int:
        return low + int(uniform() * (high - low + 1))

    seen: set[frozenset[tuple[int, ...]]] = set()
    loops_left = request.inseparable
    for number in range(request.count):
        should_loop = between(1, request.count - number) <= loops_left
        loops_left -= should_loop
        if (problem := _search(request, should_loop, seen, between)) is None:
            raise _too_few(request, should_loop, len(seen), spell_option)
        form = FORMS[number % 2] if request.form == "mixed" else request.form
        yield run(problem, form, request.order, 0, request.updates[1])


def _search(
    request: Request,
    should_loop: bool,
    seen: set[frozenset[tuple[int, ...]]],
    between: Callable[[int, int], int],
) -> Problem | None:
    """Return a problem on points that are not in `seen`, and add them to it."""
    (fewest, most), reach, work = request.updates, request.max_coordinate, 0
    while work < _PATIENCE:
        work += _WORK_OF_A_TRY
        X = [
            tuple(between(-reach, reach) for _ in range(request.dimensions))
            for _ in range(request.points)
        ]
        y = (_plant_loop if should_loop else _plant_hyperplane)(X, request.fit_intercept, between)
        points = frozenset(X)
        if len(points) < len(X) or len(set(y)) < 2 or points in seen:
            continue
        sizes = [max(map(abs, row)) for row in X]
        # Without a bias, the origin is a mistake whatever w is: that is no exercise.
        if max(sizes) > reach or not (request.fit_intercept or all(sizes)):
            continue
        problem = Problem(X, y, classes=("-1", "+1"), fit_intercept=request.fit_intercept)
        result = run(problem, "primal", request.order, 0, most)
        work += result.n_updates * (request.points + 4)
        if result.n_updates >= fewest and result.stop_reason == (
            "loop" if should_loop else "converged"
        ):
            seen.add(points)
            return problem
    return None


def _plant_hyperplane(X: _Rows, has_bias: bool, between: Callable[[int, int], int]) -> list[int]:
    """Return the labels that a random hyperplane gives. With a bias, it passes by a row."""
    w = [between(-9, 9) for _ in X[0]]
    threshold = dot(w, X[between(0, len(X) - 1)]) if has_bias else 0
    return [1 if dot(w, row) > threshold else -1 for row in X]


def _plant_loop(X: _Rows, has_bias: bool, between: Callable[[int, int], int]) -> list[int]:
    """Return random labels, and move one row so that a few updates add up to zero.

    Points that are only drawn at random take too many updates to come back to a state.
    """
    y = [2 * between(0, 1) - 1 for _ in X]
    moved = between(0, len(X) - 1)
    others = [row for row in range(len(X)) if row != moved]
    loop = [others[between(0, len(others) - 1)] for _ in range(between(2, 5))]
    if not has_bias or y[moved] + sum(y[row] for row in loop) == 0:
        X[moved] = tuple(
            -y[moved] * sum(y[row] * X[row][j] for row in loop) for j in range(len(X[0]))
        )
    return y


def _check(request: Request, spell_option: Callable[[str], str]) -> None:
    def require(field: str, value: object, low: int, high: int) -> None:
        if not (isinstance(value, Integral) and low <= int(value) <= high):
            raise InputError(
                tr(
                    "{option} is {value!r}, but must be a whole number from {low:,} to {high:,}.",
                    option=spell_option(field),
                    value=value,
                    low=low,
                    high=high,
                )
            )

    check_seed(request.seed)
    require("count", request.count, 1, MAX_COUNT)
    require("inseparable", request.inseparable, 0, request.count)
    require("points", request.points, 2, MAX_POINTS)
    require("dimensions", request.dimensions, 1, MAX_DIMENSIONS)
    require("max_coordinate", request.max_coordinate, 1, MAX_COORDINATE)
    for value in request.updates:
        require("updates", value, 1, MAX_UPDATES)
    if len(request.updates) != 2 or request.updates[0] > request.updates[1]:
        raise InputError(
            tr(
                "{option} needs two numbers: the fewest updates, and then the most.",
                option=spell_option("updates"),
            )
        )
    for field, choices in (("form", SHEET_FORMS), ("order", SHEET_ORDERS)):
        if (value := getattr(request, field)) not in choices:
            raise InputError(
                tr(
                    "{option} is {value!r}. Choose one of {choices}.",
                    option=spell_option(field),
                    value=value,
                    choices=trc("list", ", ").join(choices),
                )
            )


def _too_few(
    request: Request, should_loop: bool, found: int, spell_option: Callable[[str], str]
) -> InputError:
    names = {field: spell_option(field) for field in vars(request)}
    places = (2 * request.max_coordinate + 1) ** request.dimensions - (not request.fit_intercept)
    if places < request.points:
        return InputError(
            tr(
                "There is room for only {n} different points. Lower {points}, or raise "
                "{max_coordinate}.",
                n=places,
                **names,
            )
        )
    if should_loop and request.points < 3 and request.fit_intercept:
        return InputError(
            tr(
                "Two different points are always separable. Raise {points}, or leave out "
                "{inseparable}.",
                **names,
            )
        )
    if request.dimensions == 1 and not (request.fit_intercept or should_loop) and not found:
        return InputError(
            tr(
                "Without a bias, one feature needs just 1 update. Raise {dimensions}, or lower "
                "{updates}.",
                **names,
            )
        )
    values = names | {"fewest": request.updates[0], "most": request.updates[1], "found": found}
    if should_loop:
        return InputError(
            tr(
                "Too few inseparable exercises loop after {fewest} to {most} updates. Widen "
                "{updates}, change {points} or {max_coordinate}, or lower {inseparable}.",
                **values,
            )
        )
    if found:
        return InputError(
            tr(
                "Only {found} different exercises of {fewest} to {most} updates were found. Lower "
                "{count}, widen {updates}, or raise {max_coordinate} or {points}.",
                **values,
            )
        )
    return InputError(
        tr(
            "No exercise of {fewest} to {most} updates was found. Widen {updates}, or change "
            "{max_coordinate} or {points}: larger ones make longer runs.",
            **values,
        )
    )
