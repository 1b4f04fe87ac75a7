"""What every algorithm offers to training, to the estimators and to the model file."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypedDict

import numpy as np

from rosenblatt.engine import seeds
from rosenblatt.engine.decisions import Goal
from rosenblatt.engine.examples import Examples
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.rows import Array
from rosenblatt.engine.scoring import leads, winners
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError

MOST_WEIGHTS = 2**29  # 4 GiB
Progress = Callable[[float], None]  # told the share of the current pass that is done


class PassRecord(TypedDict):
    mistakes: int
    loss: float


class Learner(ABC):
    """A rule and all that it has learnt, over classes numbered from 0.

    It holds one score for each class, or a single one, for the last class, if there are at most
    two. A step is a row visited in the cyclic order, and an update in the other orders.
    """

    name: ClassVar[str]
    settings_type: ClassVar[type[Settings]] = Settings
    # Whether a stall on linearly separable data is a reason to go on.
    seeks_separation: bool = False

    def __init__(self, settings: Settings, n_classes: int, width: int, seed: int = 0) -> None:
        self.settings = settings
        self.n_classes, self.width = n_classes, width
        self.generator = seeds.generator(seed)
        self.n_steps = self.n_updates = 0
        if self.n_vectors * width > MOST_WEIGHTS:
            raise InputError(
                f"{n_classes:,} classes of {width:,} features pass the limit of {MOST_WEIGHTS:,} "
                "weights. Use fewer features, for example by hashing them."
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """joblib and pickle may give read-only arrays, and training writes to them."""
        for name, value in state.items():
            borrowed = isinstance(value, np.memmap) or (
                isinstance(value, np.ndarray) and not value.flags.writeable
            )
            setattr(self, name, np.array(value) if borrowed else value)

    @property
    def n_vectors(self) -> int:
        return self.n_classes if self.n_classes > 2 else 1

    @property
    def predicts_as_it_learns(self) -> bool:
        """Whether a clean pass shows that the predictions are all right."""
        return self.name == "plain" and not self.settings.penalty

    @property
    def goal(self) -> Goal:
        joint = self.n_classes > 2 and self.settings.multiclass == "joint"
        negative, positive = self.settings.margins
        if joint and negative != positive:
            raise InputError("Uneven margins need two classes, or multiclass='ovr'.")
        return Goal(joint, self.n_classes - self.n_vectors, negative, positive)

    @abstractmethod
    def run_pass(
        self, examples: Examples, most_updates: int, progress: Progress | None = None
    ) -> PassRecord:
        """Make one pass, or end it at `most_updates`. With no mistakes, it was a clean pass.

        In the orders first and random, a pass is as many updates as there are rows.
        """

    @abstractmethod
    def scores(self, matrix: Matrix) -> Array:
        """Shape (rows, n_vectors). NaN or infinity in the matrix is refused."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """What a saved model needs beside the counts and the generator, to predict and go on."""

    @abstractmethod
    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Take back what `arrays` gave. They come from a file: pass each through `checked`."""

    @abstractmethod
    def _mix(self, mixing: Array) -> None:
        """Replace the vectors V, and all that is kept for each, by `mixing @ V`."""

    def hyperplanes(self) -> tuple[Array, Array] | None:
        """The weights (n_vectors, width) and biases that predict, if the model is linear."""
        return None

    def start_from(self, weights: Array, bias: Array) -> None:
        raise InputError(f"The {self.name} algorithm takes no starting weights.")

    def finish(self) -> None:  # noqa: B027
        """Let go of all that belongs to the examples of the passes just made."""

    def predict(self, matrix: Matrix) -> Array:
        return winners(self.scores(matrix)) * (self.n_classes > 1)

    def gets_all_right(self, examples: Examples) -> bool:
        """Looks at growing blocks of rows, since a wrong row usually comes early."""
        start, size, visits = 0, 64, examples.visits
        outright = Goal(True, self.goal.first_class, 0.0, 0.0)
        while start < len(visits):
            block = visits[start : start + size]
            scores = self.scores(Matrix(examples.matrix.X[block]))
            if not (leads(scores, examples.codes[block], outright) > 0).all():
                return False
            start += size
            size = min(4 * size, 2**20 // examples.matrix.row_length + 1)
        return True

    def add_classes(self, places: Array, n_classes: int) -> None:
        """Grow to `n_classes`, among which the present ones stand at `places`."""
        by_class = np.zeros((n_classes, self.n_vectors))
        if self.n_classes > 2:
            by_class[places, np.arange(self.n_classes)] = 1.0
        else:
            by_class[places[0]], by_class[places[-1]] = -1.0, 1.0
        self._mix(by_class if n_classes > 2 else by_class[1:] - by_class[:1])
        self.n_classes = n_classes


def checked(arrays: Mapping[str, Array], name: str, dtype: Any, *shape: int | None) -> Array:
    """The named array, if it is finite and has this type and shape (None: any length)."""
    array = arrays[name]
    fits = array.ndim == len(shape) and all(
        wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
    )
    if array.dtype != dtype or not fits or not np.isfinite(array).all():
        raise ValueError(f"the array {name!r} has the wrong type, shape or values")
    return np.require(array, requirements=["C", "W", "A"])
