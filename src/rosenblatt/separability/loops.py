"""The inner loops: the active-set method, Gauss-Jordan elimination and the matrix product.

As written here they run on floats, decimals and fractions, without Numba. `compiled.py` compiles
the same code for floats, with its own versions of the primitives at the top.

Nothing here calls BLAS, whose order of summation depends on the processor.
"""

from typing import Any

import numpy as np

Array = np.ndarray

SATISFIED, CONTRADICTED, PAUSED = 0, 1, 2  # how `satisfy` ends
N_ACTIVE, N_STEPS, WORK = 0, 1, 2  # the places in its `counts`


def dot(a: Array, b: Array, n: int) -> Any:
    """Return the product of the first n entries."""
    return np.add.reduce(a[:n] * b[:n])


def combine(out: Array, p: Any, a: Array, q: Any, b: Array, n: int) -> None:
    """Set the first n entries of `out` to p·a + q·b. `out` may be `a` or `b`."""
    out[:n] = (a[:n] if p == 1 else p * a[:n]) + q * b[:n]


def score(matrix: Array, rows: Array, n_rows: int, vector: Array, out: Array) -> None:
    """Multiply the rows `rows[:n_rows]` of a matrix by the start of a vector."""
    out[:n_rows] = np.add.reduce(matrix[rows[:n_rows]] * vector[: matrix.shape[1]], axis=1)


def multiply(rows: Array, vectors: Array, out: Array) -> None:
    """Set `out` to the product of each row with each vector."""
    np.add.reduce(rows[:, None] * vectors, axis=2, out=out)


def expand(points: Array, centre: Array, scale: Array, one: Any, signs: Array, out: Array) -> None:
    """Set `out[i, r]` to `signs[i, r]` times point i in new units, and `one` if there is room."""
    d, signs = len(centre), signs[:, :, None]
    out[:, :, :d], out[:, :, d:] = signs * ((points - centre) / scale)[:, None], signs * one


def orthogonalise(basis: Array, lengths: Array, k: int, d: int) -> None:
    """Subtract from row k its projection on the rows before it. See `satisfy` for the layout."""
    earlier, row = basis[:k, : d + k], basis[k, : d + k]
    for _ in range(2):  # the second round removes the rounding error of the first
        shares = np.add.reduce(earlier[:, :d] * row[:d], axis=1) / lengths[:k]
        row -= np.add.reduce(shares[:, None] * earlier)


def satisfy(
    pool: Array, pool_ids: Array, shortlist: Array, margins: Array, sizes: Array,
    basis: Array, lengths: Array, solution: Array, ids: Array, counts: Array,
    goal: Any, noise: Any, max_work: int,
) -> int:  # fmt: skip
    """Activate violated rows a of `pool` until every a·v reaches `goal`, or some rows cancel.

    There are d unknowns and k active inequalities, named in `ids`. The first k rows of `basis`
    span those. Their first d entries are orthogonal vectors, with squared `lengths`. Their next k
    entries say how much of each active inequality they hold. `solution` has the same layout: v,
    and then the weights. `sizes` has the largest entry that each column has had, and a result
    counts as zero if it is below `noise` times its terms. If the goal is reached, `margins` has
    each a·v. If rows cancel, the one that could not enter is in place k of `ids` and `basis`.
    """
    n, d = pool.shape
    k, n_listed, cutoff = counts[N_ACTIVE], 0, goal
    zero = 0 * noise  # of the same type as the other numbers
    counts[WORK] = 0
    while counts[WORK] < max_work:
        # The shortlist has the rows that are still violated. When it is empty, all are scored.
        is_whole = n_listed == 0
        if is_whole:
            n_listed, cutoff = n, goal
            for i in range(n):
                shortlist[i] = i
            for j in range(d):
                cutoff -= noise * sizes[j] * abs(solution[j])
        score(pool, shortlist, n_listed, solution, margins)
        counts[WORK] += n_listed * d
        worst, least = -1, cutoff
        for i in range(n_listed):
            if margins[i] < least:
                worst, least = shortlist[i], margins[i]
        if worst < 0:
            if is_whole:
                return SATISFIED
            n_listed = 0
            continue
        n_scored, n_listed = n_listed, 0
        for i in range(n_scored):
            if margins[i] < cutoff and shortlist[i] != worst:
                shortlist[n_listed] = shortlist[i]
                n_listed += 1

        # Row k becomes the part of the new inequality that the active ones do not span.
        vector, new_weight, rest = pool[worst], zero, basis[k]
        combine(rest, zero + 1, vector, zero, vector, d)
        for j in range(d, d + k):
            rest[j] = zero
        for j in range(d):
            size = abs(vector[j])
            if size > sizes[j]:
                sizes[j] = size
        for attempt in range(3):
            before = dot(rest, rest, d)
            orthogonalise(basis, lengths, k, d)
            # Repeat it if many digits cancelled, or if the basis has begun to lose orthogonality.
            # That shows in the product with v, which the basis spans.
            after, drift = dot(rest, rest, d), dot(rest, solution, d)
            has_drifted = drift * drift > noise * noise / 1000 * after * dot(solution, solution, d)
            if 1000 * after > before and (attempt > 0 or not has_drifted):
                break

        # Move v along it until the inequality holds. A weight that reaches 0 first is dropped.
        while True:
            counts[N_STEPS] += 1
            counts[WORK] += 4 * (k + 1) * d
            error, is_independent, leaving, step = noise, False, -1, zero
            for j in range(d, d + k):
                error += noise * abs(rest[j])
            for j in range(d if k < len(ids) - 1 else 0):  # a full basis spans everything
                if abs(rest[j]) > error * sizes[j]:
                    is_independent, lengths[k] = True, dot(rest, rest, d)
                    step = (1 - dot(vector, solution, d)) / lengths[k]
                    break
            for i in range(k):
                if rest[d + i] < -error:
                    ratio = solution[d + i] / -rest[d + i]
                    if ratio < step or (leaving < 0 and not is_independent):
                        leaving, step = i, ratio if ratio > 0 else zero
            if leaving < 0 and not is_independent:
                ids[k] = pool_ids[worst]
                return CONTRADICTED
            if not is_independent:
                for j in range(d):
                    rest[j] = zero
            combine(solution, zero + 1, solution, step, rest, d + k)
            new_weight += step
            if leaving < 0:
                break
            drop(basis, lengths, k, d, d + leaving)
            counts[N_ACTIVE] = k = k - 1
            ids[leaving], solution[d + leaving], rest = ids[k], solution[d + k], basis[k]
        ids[k], solution[d + k], rest[d + k] = pool_ids[worst], new_weight, zero + 1
        counts[N_ACTIVE] = k = k + 1
    return PAUSED


def drop(basis: Array, lengths: Array, k: int, d: int, column: int) -> None:
    """Take the inequality of this column out of rows 0 to k, and put the last one in its place.

    These are Givens rotations without square roots (Gentleman, 1973). The last row of `basis`
    carries the part of the inequality that is orthogonal to all the rows so far.
    """
    first, carry = 0, basis[len(basis) - 1]
    while first < k - 1 and basis[first, column] == 0:
        first += 1
    carried, one = lengths[first], basis[first, column]
    combine(carry, one, basis[first], one - one, basis[first], d + k)
    for i in range(first + 1, k + 1):
        row, share = basis[i], basis[i, column]
        combine(basis[i - 1], one, row, -share, carry, d + k)
        if i < k:
            lengths[i - 1] = length = lengths[i] + share * share * carried
            combine(carry, lengths[i] / length, carry, share * carried / length, row, d + k)
            carried *= lengths[i] / length
    for i in range(k):
        basis[i, column] = basis[i, d + k - 1]
        basis[i, d + k - 1] = one - one


def exchange(table: Array, pivot_of: Array, start: int, stop: int, least: float) -> None:
    """Do the Gauss-Jordan steps for a range of columns, in place.

    Each column takes as its pivot the largest entry above `least` in a row that has none yet, and
    `pivot_of[row]` becomes the column. From then on, the column says how much of that original
    row each row holds. A pivot row holds a row of the inverse.
    """
    n_rows, n_columns = table.shape
    for column in range(start, stop):
        best, peak = -1, least
        for i in range(n_rows):
            if pivot_of[i] < 0 and abs(table[i, column]) > peak:
                best, peak = i, abs(table[i, column])
        if best >= 0:
            pivot_of[best], pivot = column, table[best]
            scale, pivot[column] = -1 / pivot[column], -1.0
            combine(pivot, scale, pivot, 0.0, pivot, n_columns)
            for i in range(n_rows):
                if i != best and table[i, column] != 0:
                    share, table[i, column] = table[i, column], 0.0
                    combine(table[i], 1.0, table[i], share, pivot, n_columns)
