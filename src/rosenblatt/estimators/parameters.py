"""The parameters that every estimator takes, and the help text that they share."""

import inspect
from dataclasses import dataclass
from typing import Literal, TypeVar

from numpy.random import RandomState

from rosenblatt.engine.settings import Multiclass, Order, PenaltyName
from rosenblatt.weighting import ClassWeight

_EXAMPLES = "\n\nExamples\n"
Kind = TypeVar("Kind", bound=type)
Margin = float | tuple[float, float]


@dataclass(kw_only=True, repr=False, eq=False)
class Parameters:
    """Each estimator is a dataclass that inherits these, adds its own, and may change defaults.

    The defaults are class attributes. So an estimator that was pickled before a parameter existed
    gets that parameter's default.

    Parameters
    ----------
    max_iter : int
        The greatest number of passes.
    max_updates : int or None
        The greatest number of updates.
    tol : float or None
        Training has stalled when the share of mistakes has not fallen by `tol` for
        `n_iter_no_change` passes. With None, only a clean pass or a cap stops it.
    n_iter_no_change : int
        See `tol`.
    early_stopping : bool
        Whether to judge a stall on rows that are held out from training. Where `tol` is None by
        default, None then means 0.001.
    validation_fraction : float
        The share of the rows that `early_stopping` holds out.
    eta0 : float
        The learning rate.
    margin : float, "auto", or a pair of floats for the negative and the positive class
        A row is a mistake if y·score is not above this. "auto" is `eta0` times the mean of ‖x‖².
    order : {"cyclic", "first", "random"}
        Which mistake is corrected next.
    shuffle : bool
        Whether the cyclic order is shuffled before each pass.
    random_state : int, RandomState or None
        The seed of the order and of the validation split.
    fit_intercept : bool
        Whether to learn a bias.
    multiclass : {"joint", "ovr"}
        With more than two classes: make the right class beat its best rival, or train each class
        against the rest.
    class_weight : dict, "balanced" or None
        A factor for the updates of each class. "balanced" gives all classes the same total.
    n_jobs : int or None
        The greatest number of threads for checking and scoring; None chooses. The result never
        depends on it.
    verbose : int
        If not 0, print a line for each pass.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted. Of two, the second is the positive class.
    converged_ : bool
        Whether the model gets every training row right.
    stop_reason_ : {"clean pass", "not separable", "stall", "max_iter", "max_updates"}
    history_ : list of dict
        The "mistakes" and the "loss" of each pass.
    n_iter_, n_updates_ : int
        The numbers of passes and of updates.
    t_ : float
        One more than the number of steps taken.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Present only if X had column names.
    """

    max_iter: int = 1000
    max_updates: int | None = None
    tol: float | None = None
    n_iter_no_change: int = 5
    early_stopping: bool = False
    validation_fraction: float = 0.1
    eta0: float = 1.0
    margin: Margin | Literal["auto"] = 0.0
    order: Order = "cyclic"
    shuffle: bool = True
    random_state: int | RandomState | None = 0
    fit_intercept: bool = True
    multiclass: Multiclass = "joint"
    class_weight: ClassWeight = None
    n_jobs: int | None = None
    verbose: int = 0


@dataclass(kw_only=True, repr=False, eq=False)
class PenaltyParameters(Parameters):
    """For the estimators whose weights can shrink between updates.

    Parameters
    ----------
    penalty : {"l2", "l1", "elasticnet"} or None
        The regularisation, which shrinks the weights at each row.
    alpha : float
        The strength of the penalty.
    l1_ratio : float
        The share of L1 in "elasticnet".
    """

    penalty: PenaltyName | None = None
    alpha: float = 0.0001
    l1_ratio: float = 0.15


def inherit_help(cls: Kind) -> Kind:
    """Add the Parameters and Attributes of an estimator's base classes to its docstring."""
    doc = inspect.cleandoc(cls.__doc__ or "")
    for title in ("Parameters", "Attributes"):
        heading = f"\n\n{title}\n{'-' * len(title)}\n"
        docs = [inspect.cleandoc(c.__doc__ or "") for c in cls.__mro__ if issubclass(c, Parameters)]
        sections = [text.partition(heading)[2].partition("\n\n")[0] for text in docs]
        whole = heading + "\n".join(filter(None, sections))
        doc = doc.replace(heading + sections[0], "").replace(_EXAMPLES, whole + _EXAMPLES)
    cls.__doc__ = doc
    return cls
