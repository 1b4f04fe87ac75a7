"""The full answer: a verdict, with the widest hyperplane or a witness."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from rosenblatt.engine.settings import Multiclass
from rosenblatt.errors import InputError
from rosenblatt.exact import ALL_DIGITS, FEW_DIGITS, nearest_floats
from rosenblatt.labels import encode_signed
from rosenblatt.language import tr
from rosenblatt.layouts import Labels, MatrixLike, as_dense, column_names, csr, is_sparse
from rosenblatt.separability.budget import Budget, OutOfBudget
from rosenblatt.separability.decide import Proof, decide
from rosenblatt.separability.descent import descend
from rosenblatt.separability.duplicates import find_duplicates, fingerprints
from rosenblatt.separability.inputs import read_points
from rosenblatt.separability.joint import overlapping_pair
from rosenblatt.separability.result import REST, Separability, Witness
from rosenblatt.separability.rounding import only_by_rounding
from rosenblatt.separability.search import LONG_SEARCH, min_work
from rosenblatt.separability.separator import (
    Separator,
    mistake_bound,
    prove_separator,
    squared_length,
    squared_radius,
    squared_update,
)
from rosenblatt.separability.system import BLOCK_CELLS, ExactRows, System
from rosenblatt.separability.widest import improve, square_root, squared_margin
from rosenblatt.separability.witness import FEW_ROWS, Cancellation, prove_in_integers

BUDGET = 1e11
SMALL_CELLS = 2000  # a system of at most this many cells is decided whatever it costs
MAX_CLASSES = 1000
MAX_PAIRS = 2000  # of classes, to test for an overlap
MAX_CANDIDATES = 200  # rows with the largest weights in descent, to search for a witness


def check_separable(
    X: MatrixLike,
    y: Labels,
    *,
    budget: float = BUDGET,
    multiclass: Multiclass = "joint",
    fit_intercept: bool = True,
) -> Separability:
    """Prove whether the perceptron can get every row right.

    Parameters
    ----------
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        It may hold Fractions or Decimals. A float counts as the binary number that it is, so 0.1
        is not exactly Fraction(1, 10).
    y : array-like of shape (n_samples,)
        Of two classes, the greater one is positive, unless it is a negation of the other, as "-"
        is of "+".
    budget : float, default=1e11
        The limit on work, in about multiply-adds. Each class against the rest gets its own.
    multiclass : {"joint", "ovr"}, default="joint"
        The rule to ask about if there are more than two classes, as in `Perceptron`.
    fit_intercept : bool, default=True
        If False, ask about hyperplanes through the origin: the perceptron without a bias.

    Returns
    -------
    Separability
        The verdict with its proof. As a condition, it is true only if the data is separable.

    Raises
    ------
    InputError
        If a value is missing or is not a number, or if there is only one class.

    Examples
    --------
    >>> result = check_separable([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> result.verdict, result.w.tolist(), result.b, result.mistake_bound
    ('separable', [0.5, 0.5], -2.0, 117)
    """
    floats, exact = read_points(X)
    classes, codes = encode_signed(y, floats.shape[0])
    dtype = getattr(X, "dtype", None)
    result = check_classes(
        floats, codes, classes, exact, budget, multiclass, dtype=dtype, fit_intercept=fit_intercept
    )
    return replace(result, names=list(map(str, column_names(X))) or None)


def check_classes(
    X: Any, codes: np.ndarray, classes: list[Any], exact: ExactRows | None, budget: float,
    rule: str, progress: Callable[[float], None] | None = None, dtype: Any = None,
    *, fit_intercept: bool = True,
) -> Separability:  # fmt: skip
    """Do as `check_separable` does, on finite float64 data that may be the rounding of `exact`.

    `progress` is called with the share of the budget that is spent. `dtype` is the type in which
    the data was given.
    """
    if len(classes) < 2:
        raise InputError(
            tr(
                "Every row has the label {label}. Give rows of two classes or more.",
                label=classes[0],
            )
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            tr(
                "The labels have {n:,} different values, and the limit is {limit:,} classes. "
                "Check that they are classes, not measurements.",
                n=len(classes),
                limit=MAX_CLASSES,
            )
        )
    if not (isinstance(budget, Real) and budget >= 0):
        raise InputError(
            tr(
                "The budget is {budget}. Give a number of multiply-adds, such as 1e12.",
                budget=budget,
            )
        )
    if rule not in ("joint", "ovr"):
        raise InputError(tr("multiclass is {rule!r}. Choose 'joint' or 'ovr'.", rule=rule))
    is_one_problem = len(classes) == 2 or rule == "joint"
    meter = _Meter(budget, 1 if is_one_problem else len(classes), progress)
    intercept = bool(fit_intercept)
    checker = _Checker(System(X, codes, intercept=intercept, exact=exact), meter, dtype)
    if is_one_problem:
        return replace(checker.check(codes, classes), fit_intercept=intercept)
    parts = []
    for code, name in enumerate(classes):
        meter.go_to(code)
        parts.append(replace(checker.check(codes == code, [REST, name]), fit_intercept=intercept))
    return replace(_overall(parts, classes), fit_intercept=intercept)


def _overall(parts: list[Separability], classes: list[Any]) -> Separability:
    if witness := next((part.witness for part in parts if part.witness), None):
        return Separability("not separable", classes, witness=witness, per_class=parts)
    if any(part.verdict == "undecided" for part in parts):
        return Separability("undecided", classes, per_class=parts)
    planes = [part.w for part in parts if part.w is not None]
    finite = len(planes) == len(parts)
    return Separability(
        "separable",
        classes,
        w=np.array(planes) if finite else None,
        b=np.array([part.b for part in parts]) if finite else None,
        margin=min(part.margin or 0.0 for part in parts),
        mistake_bound=sum(part.mistake_bound or 0 for part in parts),
        widest=all(part.widest for part in parts),
        fits_floats=all(part.fits_floats for part in parts),
        per_class=parts,
        by_rounding=any(part.by_rounding for part in parts),
        digits=max(part.digits or 0 for part in parts) or None,
    )


class _Meter:
    """Gives out budgets of one size, and reports how much of them is spent."""

    def __init__(self, size: float, count: int, progress: Callable[[float], None] | None) -> None:
        self.size, self.count, self.progress = size, count, progress
        self.go_to(0)

    def go_to(self, problem: int) -> None:
        self.problem, self.spent = problem, 0.0

    def budget(self) -> Budget:
        is_watched = self.progress and 0 < self.size < math.inf
        return Budget(self.size, self._add if is_watched else None)

    def _add(self, work: float) -> None:
        assert self.progress
        self.spent += work
        self.progress((self.problem + min(self.spent / self.size, 1)) / self.count)


class _Checker:
    """Checks the same rows under several labellings, and does the work that they share once."""

    def __init__(self, given: System, meter: _Meter, dtype: Any) -> None:
        self.given, self.meter, self.dtype = given, meter, dtype
        self.points, self.columns = _without_empty_columns(given)

    @cached_property
    def keys(self) -> np.ndarray:
        return fingerprints(self.points)

    def check(self, codes: np.ndarray, classes: list[Any]) -> Separability:
        system = replace(self.points, codes=codes, n_classes=len(classes))
        system = replace(system, is_compiled=_is_large(system, self.meter.count))
        budget = self.meter.budget()
        proof, pool, widest = self._prove(system, budget)
        if isinstance(proof, Separator):
            return self._separable(system, proof, pool, widest, budget, classes)
        if (proof := find_duplicates(system, self.keys) or proof) is None:
            return Separability("undecided", classes)
        if len(proof.ids) <= FEW_ROWS:  # show exact weights, such as 0.5
            proof = prove_in_integers(system, proof.ids, Budget(math.inf)) or proof
        return Separability("not separable", classes, witness=self._witness(system, proof, classes))

    def _prove(self, system: System, budget: Budget) -> tuple[Proof | None, np.ndarray, bool]:
        """Return a proof if one is found, the ids that mattered, and whether it is the widest."""
        proof: Proof | None = None
        pool, widest, joint = system.spread(MAX_CANDIDATES), False, system.rivals > 1
        if system.count * (system.n_unknowns - 1) <= SMALL_CELLS:
            budget = Budget(math.inf)
        with suppress(OutOfBudget):
            if _is_wide(system) and not (proof := find_duplicates(system, self.keys)):
                proof, widest = (self._by_class if joint else _by_descent)(system, budget)
            if proof is None and joint:
                proof = overlapping_pair(system, budget, MAX_PAIRS)
            if proof is None:
                proof, pool = decide(system, budget)
        return proof, pool, widest

    def _by_class(self, system: System, budget: Budget) -> tuple[Proof | None, bool]:
        """Try each class against the rest, since their hyperplanes also solve the joint problem."""
        planes = []
        for code in range(system.n_classes):
            one = replace(system, codes=system.codes == code, n_classes=2)
            proof = self._prove(one, self.meter.budget())[0]
            if isinstance(proof, Cancellation) and len(set(system.codes[proof.ids])) == 2:
                return replace(proof, ids=system.between_two(proof.ids)), False
            if not isinstance(proof, Separator):
                return None, False
            planes.append(nearest_floats(proof.plane))
        return prove_separator(system, (planes[1:] - planes[0]).ravel(), budget), False

    def _witness(self, system: System, proof: Cancellation, classes: list[Any]) -> Witness:
        rows, (own, rivals) = system.rows(proof.ids), system.classes_of(proof.ids)
        named = [[classes[code] for code in codes] for codes in (own, rivals)]
        witness = Witness(rows.tolist(), proof.weights.tolist(), named[0], named[1])
        if len({*own, *rivals}) > 2:
            return witness
        sides = own > rivals
        # Without a bias, two rows also cancel if one is a multiple of the other.
        identical = len(rows) == 2 and bool(np.equal(*system.values(proof.ids)).all())
        witness = replace(witness, positive=sides.tolist(), identical=identical)
        if not system.intercept:
            return witness
        weights = 2 * proof.weights
        point = weights[sides] @ self.given.X[rows[sides]]
        return replace(witness, weights=weights.tolist(), point=point)

    def _separable(
        self, system: System, best: Separator, pool: np.ndarray, widest: bool, budget: Budget,
        classes: list[Any],
    ) -> Separability:  # fmt: skip
        result, binary = Separability("separable", classes, fits_floats=False), system.rivals == 1
        first = best
        if binary:
            if not widest:
                best, widest = improve(system, best, pool, budget, free_bias=system.intercept)
            margin = square_root(squared_margin(best, free_bias=system.intercept))
            result = replace(result, margin=margin, support=best.nearest.tolist(), widest=widest)
        least_bound = best
        if not _is_wide(system) and (system.intercept or not binary):
            pool = np.union1d(pool, best.nearest[: 2 * system.n_unknowns])
            least_bound, _ = improve(system, best, pool, budget, free_bias=False)
        result = self._with_bound(result, system, least_bound)
        result = replace(
            result, by_rounding=only_by_rounding(system, first, pool, budget, self.dtype)
        )
        plane = _rounded(system, best)
        if not np.isfinite(plane).all():
            return result
        w, b = self._weights(system, plane)
        result = replace(result, w=w, b=b, fits_floats=_separates_in_floats(system, plane))
        return replace(result, digits=_digits(system, plane))

    def _with_bound(self, result: Separability, system: System, best: Separator) -> Separability:
        """Add Novikoff's bound, with the R, γ and ŵ that give it."""
        longest = squared_radius(system)
        bound = mistake_bound(system, best, longest)
        radius = square_root(squared_update(system, longest))
        gamma = square_root(squared_margin(best, free_bias=False))
        if gamma and radius / gamma < 1e150:
            # Floats must give the same bound. To raise R or the bound keeps them both valid.
            while (radius / gamma) ** 2 < bound:
                radius = math.nextafter(radius, math.inf)
            bound = math.floor((radius / gamma) ** 2)
        result = replace(result, mistake_bound=bound, radius=radius, gamma=gamma)
        plane = _rounded(system, best)
        if not (np.isfinite(plane).all() and 0 < gamma < math.inf):
            return result
        w, b = self._weights(system, plane * gamma)
        w_hat = np.append(w, np.expand_dims(b, -1), axis=-1) if system.intercept else w
        return replace(result, w_hat=w_hat)

    def _weights(self, system: System, plane: np.ndarray) -> tuple[np.ndarray, Any]:
        """Return w and b for all the given columns. With more than two classes, each has a row."""
        w, b = np.zeros((system.n_classes, self.given.X.shape[1])), np.zeros(system.n_classes)
        w[1:, self.columns], b[1:] = system.split(plane)
        return (w[1], float(b[1])) if system.rivals == 1 else (w, b)


def _is_large(system: System, n_problems: int) -> bool:
    """Return whether compiled loops are likely to save more time than loading Numba takes."""
    n_cells = system.count * system.n_unknowns
    return n_problems * min_work(system) > LONG_SEARCH or n_cells > BLOCK_CELLS


def _is_wide(system: System) -> bool:
    """Return whether descent is likely to be quicker than an active set."""
    return min_work(system) > (5e8 if system.n_unknowns > system.count else 1e10)


def _without_empty_columns(system: System) -> tuple[System, Any]:
    """Return the same problem without the empty columns of sparse data, and the columns kept."""
    X, exact = system.X, system.exact
    if not is_sparse(X) or not X.nnz:
        return system, slice(None)
    columns, indices = np.unique(X.indices, return_inverse=True)
    X = csr((X.data, indices, X.indptr), (X.shape[0], len(columns)))
    narrowed = (lambda rows, some: exact(rows, columns[some])) if exact else None
    return replace(system, X=X, exact=narrowed), columns


def _by_descent(system: System, budget: Budget) -> tuple[Proof | None, bool]:
    """Return a proof if descent finds one, and whether it is the widest separator."""
    descent = descend(system, budget)
    if descent.plane.any() and (found := prove_separator(system, descent.plane, budget)):
        if descent.converged:  # its margin is approximate, but its weights show the support rows
            found = replace(found, nearest=np.union1d(found.nearest, descent.weights.nonzero()))
        return found, descent.converged
    rows = np.sort(np.argsort(-descent.weights, kind="stable")[:MAX_CANDIDATES])
    exact = system.exact
    picked = (lambda some, columns: exact(rows[some], columns)) if exact else None
    suspects = System(
        system.X[rows], system.codes[rows], 2, system.intercept, picked, is_compiled=True
    )
    proof, _ = decide(_without_empty_columns(suspects)[0], budget)
    if isinstance(proof, Cancellation):
        return replace(proof, ids=rows[proof.ids]), False
    return None, False


def _rounded(system: System, separator: Separator) -> np.ndarray:
    """Return the plane in floats, with a least margin of 1. Mere rounding errors are set to 0."""
    exact = separator.plane.dtype == object
    with np.errstate(all="ignore"):
        least = separator.least if exact else float(separator.least)
        plane = nearest_floats(separator.plane / least)
        w = plane[: system.X.shape[1]] if system.rivals == 1 else plane[:0]
        small = np.flatnonzero((abs(w) < 1e-15 * abs(w).max(initial=0)) & (w != 0))
        if len(small):
            peaks = as_dense(abs(system.X[:, small]).max(axis=0)).ravel()
            plane[small[abs(plane[small]) * peaks < 1e-15]] = 0
    if system.intercept and abs(plane[-1]) < 1e-15:
        plane[-1] = 0
    return plane + 0.0


def _digits(system: System, plane: np.ndarray) -> int:
    """Return how many digits of a plane with a least margin of 1 keep it a separator.

    With 8 digits, a score is wrong by at most 5e-8 times the lengths of the row and the plane.
    """
    return FEW_DIGITS if squared_radius(system) * squared_length(plane) < 10**13 else ALL_DIGITS


def _separates_in_floats(system: System, plane: np.ndarray) -> bool:
    """Return whether the plane separates, both exactly and when the scores are rounded."""
    with np.errstate(all="ignore"):
        computed = all((system.margins(block, plane) > 0).all() for block in system.blocks)
    return computed and prove_separator(system, plane, Budget(math.inf)) is not None
