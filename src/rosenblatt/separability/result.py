"""What `check_separable` returns."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import Lang, speaking, tr, translatable

SEPARABLE, NOT_SEPARABLE, UNDECIDED = "separable", "not separable", "undecided"
REST = translatable("the rest")  # the other class, when each class is set against the rest


@dataclass(frozen=True, eq=False)
class Witness:
    """Rows that no model can all get right.

    The weighted sum of (score of the row's label - score of its rival) is 0 for every linear
    model, so the differences cannot all be positive. If the rows are of two classes, this says
    that their weighted means are the same point. Without a bias, it says that the weighted mean
    of y·x is the origin.

    Attributes
    ----------
    rows : list of int
        Ascending, counted from 0. With three classes or more, a row may come once for each rival.
    weights : list of float
        If there is a `point`, the weights of each class add up to 1. Otherwise all do.
    labels, rivals : list
        Each row's class, and the class that it has to beat.
    positive : list of bool or None
        Whether each row is of the later of the two classes. None if there are more.
    point : ndarray of shape (n_features,) or None
        A point in the convex hulls of both classes. None if there are more, or without a bias.
    identical : bool
        Whether it is just two identical rows with different labels.
    """

    rows: list[int]
    weights: list[float]
    labels: list[Any]
    rivals: list[Any]
    positive: list[bool] | None = None
    point: np.ndarray | None = None
    identical: bool = False


@dataclass(frozen=True, eq=False)
class Separability:
    """A proven verdict. Attributes that do not apply are None.

    As a condition, it is true if the data is separable and false if it is not. An undecided result
    raises InputError there.

    Attributes
    ----------
    verdict : {"separable", "not separable", "undecided"}
    classes : list
        With two, the second is the positive one.
    w : ndarray of shape (n_features,) or (n_classes, n_features)
    b : float or ndarray of shape (n_classes,)
        The widest hyperplane, scaled so that the support rows score ±1. For the joint rule, weights
        that give each row's own class the highest score; they need not be the widest.
    margin : float
        The distance from the hyperplane to the nearest row. For "ovr", the least of all classes.
    support : list of int
        The rows at that distance, counted from 0.
    mistake_bound : int
        Novikoff's bound on the updates of the plain rule, from zero and in any order.
    radius, gamma : float
        R and γ of that theorem: `mistake_bound` is `floor((radius / gamma) ** 2)`. The bias counts
        as a coordinate, so `gamma` is not `margin`. For "ovr", they are in `per_class`.
    w_hat : ndarray of shape (n_features + fit_intercept,), or a row of these for each class
        The weights and then the bias, of length 1 together, whose least margin is `gamma`.
    fit_intercept : bool
        False if the verdict is about hyperplanes through the origin.
    widest : bool
        False if the budget ran out before the widest hyperplane was found.
    fits_floats : bool
        False if `w` and `b`, rounded to floats, no longer separate the classes.
    digits : int
        How many significant digits of `w` and `b` are enough to separate them: 8, or all 17.
    by_rounding : bool
        True if the gap between the classes is no wider than rounding errors in the data.
    witness : Witness
        The proof that the data is not separable.
    per_class : list of Separability
        For "ovr", the result of each class against the rest, in the order of `classes`.
    names : list of str
        The names of the columns, if X was a data frame.
    """

    verdict: Literal["separable", "not separable", "undecided"]
    classes: list[Any]
    w: np.ndarray | None = None
    b: float | np.ndarray | None = None
    margin: float | None = None
    support: list[int] | None = None
    mistake_bound: int | None = None
    widest: bool | None = None
    fits_floats: bool | None = None
    witness: Witness | None = None
    per_class: list["Separability"] | None = None
    names: list[str] | None = None
    digits: int | None = None
    by_rounding: bool | None = None
    radius: float | None = None
    gamma: float | None = None
    w_hat: np.ndarray | None = None
    fit_intercept: bool = True

    def __bool__(self) -> bool:
        if self.verdict == UNDECIDED:
            raise InputError(tr("Separability is undecided. Raise the budget, or test `.verdict`."))
        return self.verdict == SEPARABLE

    def render(self, *, lang: Lang | None = None) -> str:
        """Return the report that `print` shows.

        Parameters
        ----------
        lang : {"en", "zh"}, optional
            By default, the language that ROSENBLATT_LANG names.
        """
        from rosenblatt.views.verdict_report import as_text

        with speaking(lang):
            return as_text(self, self.names)

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        from rosenblatt.views.verdict_report import as_html

        return as_html(self)
