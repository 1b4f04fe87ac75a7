"""What a user can do about an estimator that is not fitted, or that stopped at `max_iter`."""

from typing import TYPE_CHECKING

import numpy as np
from sklearn.utils.validation import check_is_fitted

from rosenblatt.language import tr
from rosenblatt.layouts import as_dense
from rosenblatt.training.rows import InMemory, TrainingRows, scattered

if TYPE_CHECKING:
    from rosenblatt.separability import Finding

MAX_SCALED = 3.0  # At most a ninth of a standardised column's values are larger (Chebyshev).
MAX_QUANTILE = 5.2  # the largest value that a normal QuantileTransformer gives
MIN_SCALED = 0.01
SAMPLED_ROWS = 1000


def require_fitted(estimator: object, attribute: str) -> None:
    message = tr(
        "This %(name)s instance is not fitted yet. Call 'fit' with appropriate arguments before "
        "using this estimator."
    )
    check_is_fitted(estimator, attribute, msg=message)


def advice_at_cap(finding: "Finding | None", rows: TrainingRows, aims_to_converge: bool) -> str:
    if finding and finding.by_rounding:
        return tr(
            "Only rounding errors separate the classes, so more passes will not help. "
            "Use AveragedPerceptron or PocketPerceptron."
        )
    if finding and finding.verdict == "not separable":
        return tr(
            "The data is not linearly separable, so no number of passes will do. "
            "Use AveragedPerceptron or PocketPerceptron."
        )
    remedy = tr("max_iter or standardise the features") if _is_unscaled(rows) else "max_iter"
    if not aims_to_converge:
        return tr("The mistakes were still falling. Raise {remedy}.", remedy=remedy)
    if finding is None or finding.verdict == "undecided":
        return tr(
            "It is not known whether the data is linearly separable: ask check_separable. If "
            "it is, raise {remedy}; if not, use AveragedPerceptron or PocketPerceptron.",
            remedy=remedy,
        )
    if finding.mistake_bound:
        return tr(
            "The data is linearly separable, by a margin that may take {bound:,} updates. "
            "Raise {remedy}, or take the separator from check_separable.",
            bound=finding.mistake_bound,
            remedy=remedy,
        )
    return tr(
        "The data is linearly separable. "
        "Raise {remedy}, or take the separator from check_separable.",
        remedy=remedy,
    )


def _is_unscaled(rows: TrainingRows) -> bool:
    """Return whether the features are far from the size that any usual scaler gives them."""
    if not isinstance(rows, InMemory):
        return False  # It is not worth a pass over a cluster.
    X, largest = rows.examples.matrix.X, rows.examples.largest
    if largest <= MAX_QUANTILE:
        return largest < MIN_SCALED
    picks = scattered(np.arange(X.shape[0])) < SAMPLED_ROWS / X.shape[0]
    sample = X[np.flatnonzero(picks)].astype(float)
    often_large = np.flatnonzero(np.ravel((abs(sample) > MAX_SCALED).mean(axis=0)) > 0.25)
    # A scaler for sparse data does not centre, but it does make the deviation 1.
    return bool((abs(as_dense(sample[:, often_large]).std(axis=0) - 1) > 0.15).any())
