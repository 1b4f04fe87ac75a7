"""The interface that every algorithm offers to training, the estimators and the model file."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypedDict

import numpy as np

from rosenblatt.engine import seeds
from rosenblatt.engine.decisions import Goal
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import SCORES_AT_ONCE, functional_margins, winners
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.language import tr

MAX_WEIGHTS = 2**29  # 4 GiB
Progress = Callable[[float], None]  # called with the fraction of the current pass that is done
# The migration of pickles: each attribute's name in an earlier release, and its name now.
RENAMED = {"width": "n_features", "_contest": "_search", "_passes": "_trainer"}


class PassRecord(TypedDict):
    """The number of `mistakes` in one pass, and the sum of their `loss`."""

    mistakes: int
    loss: float


def check_size(n_classes: int, n_features: int) -> None:
    if (n_classes if n_classes > 2 else 1) * n_features > MAX_WEIGHTS:
        raise InputError(
            tr(
                "{n_classes:,} classes of {n_features:,} features pass the limit of "
                "{max_weights:,} weights. Use fewer features, for example by hashing them.",
                n_classes=n_classes,
                n_features=n_features,
                max_weights=MAX_WEIGHTS,
            )
        )


class Learner(ABC):
    """An algorithm and all that it has learnt. Classes are numbered from 0.

    It gives one score for each class. With one or two classes it gives a single score, which is
    that of the last class. A "step" is a visit to a row in the cyclic order, and an update in the
    other orders.

    A subclass declares what it can do, so that no other code has to test its `name`.

    Attributes
    ----------
    can_stream : bool
        Whether its passes can be made chunk by chunk, and mixed on a cluster.
    is_linear_rule : bool
        Whether a proof about linear separability explains its run.
    seeks_separation : bool
        Whether it should go on after a stall if the data is linearly separable.
    """

    name: ClassVar[str]
    settings_type: ClassVar[type[Settings]] = Settings
    can_stream: ClassVar[bool] = False
    is_linear_rule: ClassVar[bool] = False
    seeks_separation: bool = False

    def __init__(self, settings: Settings, n_classes: int, n_features: int, seed: int = 0) -> None:
        self.settings = settings
        self.n_classes, self.n_features = n_classes, n_features
        self.generator = seeds.generator(seed)
        self.n_steps = self.n_updates = 0
        check_size(n_classes, n_features)
        self._initialise()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickle, under today's names. Read-only arrays are copied, so training can go on."""
        for name, value in state.items():
            read_only = isinstance(value, np.ndarray) and not value.flags.writeable
            borrowed = read_only or isinstance(value, np.memmap)
            setattr(self, RENAMED.get(name, name), np.array(value) if borrowed else value)

    @property
    def n_vectors(self) -> int:
        return self.n_classes if self.n_classes > 2 else 1

    @property
    def predicts_as_it_learns(self) -> bool:
        """Whether a clean pass shows that the predictions are all right."""
        return False

    @property
    def max_rows_to_measure(self) -> int:
        """How many training rows a report may score, if all would take longer than training."""
        return sys.maxsize

    @property
    def goal(self) -> Goal:
        joint = self.n_classes > 2 and self.settings.multiclass == "joint"
        negative, positive = self.settings.margins
        if joint and negative != positive:
            raise InputError(
                tr("Uneven margins need two classes, or multiclass='ovr' (--multiclass ovr).")
            )
        return Goal(joint, self.n_classes - self.n_vectors, negative, positive)

    @abstractmethod
    def _initialise(self) -> None:
        """Create the state of an untrained model. The constructor calls this last."""

    @abstractmethod
    def run_pass(
        self, examples: Examples, max_updates: int, progress: Progress | None = None
    ) -> PassRecord:
        """Make one pass, and stop it early at `max_updates`. A pass with no mistake is "clean".

        In the orders first and random, a pass is as many updates as there are rows.
        """

    def run_passes(self, examples: Examples, max_passes: int, max_updates: int) -> list[PassRecord]:
        """Make from one to `max_passes` passes, just as so many calls of `run_pass` would.

        It makes none after a clean pass, or after `max_updates` in all.
        """
        return [self.run_pass(examples, max_updates)]

    @abstractmethod
    def scores(self, matrix: Matrix) -> Array:
        """Return scores of shape (n_rows, n_vectors). Refuse NaN or infinity in the matrix."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """Return the arrays to save. The counts and the generator are saved separately."""

    @abstractmethod
    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Load what `arrays` returned. They come from a file, so pass each through `checked`."""

    @abstractmethod
    def _mix(self, mixing: Array) -> None:
        """Replace the weight vectors V by `mixing @ V`, and likewise all that is kept for each."""

    def hyperplanes(self) -> tuple[Array, Array] | None:
        """Return the weights (n_vectors, n_features) and biases, or None if it is not linear."""
        return None

    def for_prediction(self) -> "Learner":
        """Return a learner with the same scores, for many calls of `scores`. Do not train it."""
        return self

    def start_from(self, weights: Array, bias: Array) -> None:
        raise InputError(tr("The {name} algorithm takes no starting weights.", name=self.name))

    def finish(self, *, may_overflow: bool = True) -> None:  # noqa: B027
        """End a run of passes, and release everything that refers to their examples.

        It refuses weights that have overflowed. Without `may_overflow`, it need not read them.
        """

    def predict(self, matrix: Matrix) -> Array:
        """Return the index of each row's class. It never holds the scores of all rows."""
        if (step := SCORES_AT_ONCE // self.n_vectors + 1) >= matrix.n_rows or self.n_vectors == 1:
            return winners(self.scores(matrix)) * (self.n_classes > 1)
        learner, starts = self.for_prediction(), range(0, matrix.n_rows, step)
        return np.concatenate([learner.predict(Matrix(matrix.X[at : at + step])) for at in starts])

    def gets_all_right(self, examples: Examples) -> bool:
        """Test the rows in batches of growing size, since a wrong row usually comes early."""
        start, size, visits = 0, 64, examples.visits
        no_margin = Goal(True, self.goal.first_class, 0.0, 0.0)
        while start < len(visits):
            block = visits[start : start + size]
            scores = self.scores(Matrix(examples.matrix.X[block]))
            if not (functional_margins(scores, examples.codes[block], no_margin) > 0).all():
                return False
            start += size
            size = min(
                4 * size, SCORES_AT_ONCE // (examples.matrix.row_length + self.n_vectors) + 1
            )
        return True

    def add_classes(self, places: Array, n_classes: int) -> None:
        """Grow to `n_classes`. `places` has the new index of each class that is already known."""
        by_class = np.zeros((n_classes, self.n_vectors))
        if self.n_classes > 2:
            by_class[places, np.arange(self.n_classes)] = 1.0
        else:
            by_class[places[0]], by_class[places[-1]] = -1.0, 1.0
        self._mix(by_class if n_classes > 2 else by_class[1:] - by_class[:1])
        self.n_classes = n_classes


def checked(
    arrays: Mapping[str, Array], name: str, dtype: Any, *shape: int | None, any_order: bool = False
) -> Array:
    """Return the named array if it is finite and has this type and shape. None is any length.

    It comes in C order. With `any_order`, an array in Fortran order stays so.
    """
    array = arrays[name]
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if array.dtype != dtype or not fits or not np.isfinite(array).all():
        raise ValueError(f"the array {name!r} has the wrong type, shape or values")
    return np.require(array, requirements=["F" if any_order and array.flags.fnc else "C", "W", "A"])
