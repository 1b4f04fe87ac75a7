"""Class weights and sample weights, from what the user gives to checked arrays."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from rosenblatt.errors import InputError
from rosenblatt.language import tr

ClassWeight = Mapping[Any, float] | Literal["balanced"] | None


def class_weights(
    given: ClassWeight, classes: np.ndarray, counts: np.ndarray | None, *, complete: bool = True
) -> np.ndarray | None:
    """Return the weight of each class, or None if `given` is None.

    `counts` has the number of rows of each class, leaving out rows of weight 0. Only "balanced"
    needs it, and it is None if the rows come in batches. `complete` says that no more classes can
    come, so that a key of `given` that is no class may be reported as a misspelling.
    """
    if given is None:
        return None
    if isinstance(given, Mapping):
        names = classes.tolist()
        if complete and (unknown := given.keys() - names) and set(names) - given.keys():
            raise InputError(
                tr("class_weight names {unknown}, which y does not hold.", unknown=unknown)
            )
        return checked_weights("class_weight", [given.get(c, 1.0) for c in names], len(names))
    if not isinstance(given, str) or given != "balanced":
        raise InputError(
            tr("class_weight must be a dict, 'balanced' or None. Got {given!r}.", given=given)
        )
    if counts is None:
        raise InputError(
            tr(
                "class_weight 'balanced' is not supported for partial_fit, which never sees all "
                "the labels. Pass a dict, for example from sklearn's compute_class_weight."
            )
        )
    return counts.sum() / np.where(counts > 0, np.count_nonzero(counts) * counts, 1)


def checked_weights(name: str, value: ArrayLike | None, count: int) -> np.ndarray | None:
    """Return `count` weights as floats, or None if `value` is None. One number serves for all."""
    if value is None:
        return None
    array = np.array(value, np.float64)
    if array.shape not in ((), (count,)):
        raise InputError(
            tr(
                "{name} has shape {shape}, expected {wanted}.",
                name=name,
                shape=array.shape,
                wanted=(count,),
            )
        )
    if not ((array >= 0) & (array < np.inf)).all():
        raise InputError(tr("{name} must be finite and not negative.", name=name))
    return array if array.ndim else np.full(count, array)
