"""The full answer: a verdict, with the widest hyperplane or a witness."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.labels import read_labels
from rosenblatt.layouts import as_dense, csr, is_sparse
from rosenblatt.separability.arithmetic import nearest_floats
from rosenblatt.separability.budget import Budget, OutOfBudget
from rosenblatt.separability.decide import decide
from rosenblatt.separability.descent import descend
from rosenblatt.separability.inputs import read_points
from rosenblatt.separability.result import (
    NOT_SEPARABLE,
    SEPARABLE,
    UNDECIDED,
    Separability,
    Witness,
)
from rosenblatt.separability.search import least_work
from rosenblatt.separability.separator import (
    Separator,
    mistake_bound,
    prove_separator,
    squared_radius,
)
from rosenblatt.separability.system import ExactRows, System
from rosenblatt.separability.twins import find_twins, fingerprints
from rosenblatt.separability.widest import improve, square_root, squared_margin
from rosenblatt.separability.witness import Cancellation

BUDGET = 1e11
# Data of at most this many cells is decided whatever it costs.
SMALL_CELLS = 2000
MAX_CLASSES = 1000
# How many of the rows that descent blames are searched for a witness.
SUSPECTS = 200


def check_separable(X: Any, y: Any, *, budget: float = BUDGET) -> Separability:
    """Prove whether a hyperplane separates the classes, or each of several from the rest.

    X is (n, d): an array, a sparse matrix, a DataFrame or lists, which may hold Fractions or
    Decimals. A float is taken as the binary number it is, so 0.1 is not quite Fraction(1, 10).
    `budget` limits the work on each class, in about multiply-adds. Rows count from 0.

    >>> result = check_separable([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> result.verdict, result.w.tolist(), result.b, result.mistake_bound
    ('separable', [0.5, 0.5], -2.0, 117)
    """
    floats, exact = read_points(X)
    classes, codes = read_labels(y, floats.shape[0])
    names = [str(name) for name in getattr(X, "columns", ())]
    return replace(check_classes(floats, codes, classes, exact, budget), names=names or None)


def check_classes(
    X: Any, codes: np.ndarray, classes: list[Any], exact: ExactRows | None, budget: float = BUDGET
) -> Separability:
    """As `check_separable`, on finite float64 data that may be the rounding of `exact`."""
    if len(classes) < 2:
        raise InputError(f"Every row has the label {classes[0]}. Give rows of two classes or more.")
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The labels have {len(classes):,} different values, and the limit is "
            f"{MAX_CLASSES:,} classes. Check that they are classes, not measurements."
        )
    if not (isinstance(budget, Real) and budget >= 0):
        raise InputError(f"The budget is {budget}. Give a number of multiply-adds, such as 1e12.")
    checker = _Checker(System(X, codes, exact=exact), budget)
    if len(classes) == 2:
        return checker.check(codes == 1, classes)
    parts = [checker.check(codes == code, ["the rest", name]) for code, name in enumerate(classes)]
    return _overall(parts, classes)


def _overall(parts: list[Separability], classes: list[Any]) -> Separability:
    for part in parts:
        if part.witness:
            return Separability(NOT_SEPARABLE, classes, witness=part.witness, per_class=parts)
    if any(part.verdict == UNDECIDED for part in parts):
        return Separability(UNDECIDED, classes, per_class=parts)
    planes = [part.w for part in parts if part.w is not None]
    finite = len(planes) == len(parts)
    return Separability(
        SEPARABLE,
        classes,
        w=np.array(planes) if finite else None,
        b=np.array([part.b for part in parts]) if finite else None,
        margin=min(part.margin or 0.0 for part in parts),
        mistake_bound=sum(part.mistake_bound or 0 for part in parts),
        widest=all(part.widest for part in parts),
        fits_floats=all(part.fits_floats for part in parts),
        per_class=parts,
    )


class _Checker:
    """Checks one split of the rows after another, and shares what does not depend on labels."""

    def __init__(self, given: System, budget: float) -> None:
        self.given, self.budget = given, budget
        self.points, self.columns = _without_empty_columns(given)

    @cached_property
    def keys(self) -> np.ndarray:
        return fingerprints(self.points)

    def check(self, positive: np.ndarray, classes: list[Any]) -> Separability:
        system = replace(self.points, codes=positive)
        budget = Budget(self.budget)
        proof: Separator | Cancellation | None = None
        pool, widest = system.spread(SUSPECTS), False
        with suppress(OutOfBudget):
            if _is_wide(system):
                proof = find_twins(system, self.keys)
                if proof is None:
                    proof, widest = _by_descent(system, budget)
            if proof is None:
                small = system.count * (system.width - 1) <= SMALL_CELLS
                proof, pool = decide(system, Budget(math.inf) if small else budget)
        if isinstance(proof, Separator):
            return self._separable(system, proof, pool, widest, budget, classes)
        proof = find_twins(system, self.keys) or proof
        if proof is None:
            return Separability(UNDECIDED, classes)
        return Separability(NOT_SEPARABLE, classes, witness=self._witness(proof, positive))

    def _witness(self, proof: Cancellation, positive: np.ndarray) -> Witness:
        sides, weights = positive[proof.ids], 2 * proof.weights
        point = weights[sides] @ self.given.X[proof.ids[sides]]
        return Witness(proof.ids.tolist(), weights.tolist(), sides.tolist(), point)

    def _separable(
        self,
        system: System,
        best: Separator,
        pool: np.ndarray,
        widest: bool,
        budget: Budget,
        classes: list[Any],
    ) -> Separability:
        if not widest:
            best, widest = improve(system, best, pool, budget, free_bias=True)
        quickest = best
        if not _is_wide(system):
            pool = np.union1d(pool, best.nearest[: 2 * system.width])
            quickest, _ = improve(system, best, pool, budget, free_bias=False)
        result = Separability(
            SEPARABLE,
            classes,
            margin=square_root(squared_margin(best, free_bias=True)),
            support=best.nearest.tolist(),
            mistake_bound=mistake_bound(system, quickest, squared_radius(system)),
            widest=widest,
            fits_floats=False,
        )
        plane = _rounded(system, best)
        if not np.isfinite(plane).all():
            return result
        w = np.zeros(self.given.X.shape[1])
        w[self.columns] = plane[:-1]
        fits = _separates_in_floats(system, plane)
        return replace(result, w=w, b=float(plane[-1]), fits_floats=fits)


def _is_wide(system: System) -> bool:
    """Whether descent is likely to be quicker than an active set."""
    return least_work(system) > (5e8 if system.width > system.count else 1e10)


def _without_empty_columns(system: System) -> tuple[System, Any]:
    """The same problem on the columns that sparse data uses, and which those are."""
    X, exact = system.X, system.exact
    if not is_sparse(X) or not X.nnz:
        return system, slice(None)
    columns, indices = np.unique(X.indices, return_inverse=True)
    X = csr((X.data, indices, X.indptr), (X.shape[0], len(columns)))
    narrowed = (lambda rows, some: exact(rows, columns[some])) if exact else None
    return replace(system, X=X, exact=narrowed), columns


def _by_descent(system: System, budget: Budget) -> tuple[Separator | Cancellation | None, bool]:
    """A proof if descent leads to one, and whether it is the widest separator."""
    descent = descend(system, budget)
    if descent.plane.any() and (found := prove_separator(system, descent.plane, budget)):
        if descent.converged:  # it only approaches the margin, but knows which rows hold it
            found = replace(found, nearest=np.union1d(found.nearest, descent.weights.nonzero()))
        return found, descent.converged
    rows = np.sort(np.argsort(-descent.weights, kind="stable")[:SUSPECTS])
    exact = system.exact
    picked = (lambda some, columns: exact(rows[some], columns)) if exact else None
    suspects = System(system.X[rows], system.codes[rows], exact=picked)
    proof, _ = decide(_without_empty_columns(suspects)[0], budget)
    if isinstance(proof, Cancellation):
        return replace(proof, ids=rows[proof.ids]), False
    return None, False


def _rounded(system: System, separator: Separator) -> np.ndarray:
    """The plane in floats, with the nearest rows at ±1, and 0 for the solver's dust."""
    exact = separator.plane.dtype == object
    with np.errstate(all="ignore"):
        least = separator.least if exact else float(separator.least)
        plane = nearest_floats(separator.plane / least)
        small = np.flatnonzero(
            (abs(plane[:-1]) < 1e-15 * abs(plane[:-1]).max()) & (plane[:-1] != 0)
        )
        if len(small):
            peaks = as_dense(abs(system.X[:, small]).max(axis=0)).ravel()
            plane[small[abs(plane[small]) * peaks < 1e-15]] = 0
    if abs(plane[-1]) < 1e-15:
        plane[-1] = 0
    return plane + 0.0


def _separates_in_floats(system: System, plane: np.ndarray) -> bool:
    """Both in truth and as a computer works the scores out."""
    with np.errstate(all="ignore"):
        computed = all((system.margins(block, plane) > 0).all() for block in system.blocks)
    return computed and prove_separator(system, plane, Budget(math.inf)) is not None
