"""Algorithms 2.1 and 2.2 of Li Hang's 《统计学习方法》, on any type of number.

Labels are +1 and -1. Each rule yields its state after every update, and ends when `choose` finds
no mistake. On data that is not separable, it never ends.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import mul
from typing import Any

Number = Any
Vector = Sequence[Number]
# Given the test "is row i a mistake?", name the row to correct next. See orders.py.
Choose = Callable[[Callable[[int], bool]], int | None]


def dot(u: Vector, v: Vector) -> Number:
    # Not sum(), which from Python 3.12 on does not add floats plainly from left to right.
    total = 0
    for product in map(mul, u, v):
        total += product
    return total


def primal(
    X: Sequence[Vector], y: Vector, choose: Choose, eta: Number, w: Vector, b: Number, unit: int = 1
) -> Iterator[tuple[int, Vector, Number]]:
    """Algorithm 2.1. Yields the corrected row, w and b.

    `unit` is 1 in the book. If X was multiplied by s, `unit = s²` scales b to match. With
    `unit = 0` there is no bias.
    """

    def is_mistake(i: int) -> bool:
        return y[i] * (dot(w, X[i]) + b) <= 0

    while (i := choose(is_mistake)) is not None:
        step = eta * y[i]
        w = [w_j + step * x_j for w_j, x_j in zip(w, X[i], strict=True)]
        b = b + step * unit
        yield i, w, b


def dual(
    G: Sequence[Vector],
    y: Vector,
    choose: Choose,
    eta: Number,
    sums: Vector,
    b: Number,
    unit: int = 1,
) -> Iterator[tuple[int, Vector, Number]]:
    """Algorithm 2.2, on the Gram matrix G[i][j] = x_i·x_j. Yields the corrected row, alpha and b.

    `sums[i]` is the book's Σ_j alpha_j y_j x_j·x_i. It starts at w·x_i, which is 0 in the book,
    and is kept up to date, since an update changes only one of its terms.
    """
    alpha = [0] * len(y)

    def is_mistake(i: int) -> bool:
        return y[i] * (sums[i] + b) <= 0

    while (i := choose(is_mistake)) is not None:
        step = eta * y[i]
        alpha[i] += eta
        b = b + step * unit
        sums = [total + step * product for total, product in zip(sums, G[i], strict=True)]
        yield i, alpha.copy(), b
