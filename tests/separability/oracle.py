"""Slow, exact answers that share nothing with the product."""

from fractions import Fraction
from itertools import combinations


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def signed(X, y, bias=True):
    return [
        [Fraction(v) * (1 if label else -1) for v in [*row, *[1] * bias]]
        for row, label in zip(X, y, strict=True)
    ]


def solvable(rows):
    """Whether some v has a·v > 0 for every row a, by Fourier and Motzkin's elimination."""
    while rows and rows[0]:
        kept = {tuple(a[1:]) for a in rows if a[0] == 0}
        up = [[v / a[0] for v in a[1:]] for a in rows if a[0] > 0]
        down = [[v / -a[0] for v in a[1:]] for a in rows if a[0] < 0]
        rows = list(kept | {tuple(map(sum, zip(p, q, strict=True))) for p in up for q in down})
    return not rows


def solve(matrix, right):
    rows = [[*map(Fraction, row), Fraction(v)] for row, v in zip(matrix, right, strict=True)]
    for i in range(len(rows)):
        pivot = next((j for j in range(i, len(rows)) if rows[j][i]), None)
        if pivot is None:
            return None
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [v / rows[i][i] for v in rows[i]]
        for j, row in enumerate(rows):
            if j != i:
                rows[j] = [v - row[i] * p for v, p in zip(row, rows[i], strict=True)]
    return [row[-1] for row in rows]


def optimum_on(support, rows, free_bias):
    """The shortest v with a·v ≥ 1, if these rows hold it: the Karush-Kuhn-Tucker conditions."""
    parts = [a[:-1] for a in support] if free_bias else support
    matrix, right = [[dot(p, q) for q in parts] for p in parts], [1] * len(parts)
    if free_bias:
        signs = [a[-1] for a in support]
        matrix = [*([*row, sign] for row, sign in zip(matrix, signs, strict=True)), [*signs, 0]]
        right.append(0)
    if (solution := solve(matrix, right)) is None:
        return None
    alpha, bias = solution[: len(parts)], solution[len(parts) :]
    v = [dot(alpha, column) for column in zip(*parts, strict=True)] + bias
    return v if min(alpha) >= 0 and all(dot(a, v) >= 1 for a in rows) else None


def shortest(rows, free_bias):
    supports = (s for size in range(1, len(rows[0]) + 1) for s in combinations(rows, size))
    return next(filter(None, (optimum_on(support, rows, free_bias) for support in supports)))
