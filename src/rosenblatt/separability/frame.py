"""The units in which a search measures the length of a plane."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.separability.arithmetic import FLOATS, Arithmetic, as_fractions
from rosenblatt.separability.system import BLOCK_CELLS, System


@dataclass(frozen=True)
class Frame:
    """A row x becomes ((x - centre) / scale, 1)."""

    centre: np.ndarray
    scale: np.ndarray
    free_bias: bool = False

    @classmethod
    def raw(cls, system: System) -> "Frame":
        return cls(np.zeros(system.X.shape[1]), np.ones(system.X.shape[1]))

    @classmethod
    def standard(cls, system: System) -> "Frame":
        """Return units in which the columns of a sample have about the same size."""
        wanted = min(1000, max(16, BLOCK_CELLS // system.X.shape[1]))
        sample = np.sort(system.floats(system.spread(wanted)), axis=0)
        centre = sample[len(sample) // 2] * system.intercept
        half_range = np.maximum(sample[-1] / 2 - centre / 2, centre / 2 - sample[0] / 2)
        return cls(centre, np.ldexp(1.0, np.minimum(np.frexp(half_range)[1], 1023)))

    def with_free_bias(self) -> "Frame":
        """Return units with one scale for all columns. With a free bias, any centre will do."""
        return Frame(self.centre, np.full_like(self.scale, self.scale.max()), True)

    def inequalities(self, system: System, ids: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        convert = arithmetic.convert
        points = system.floats(ids) if arithmetic is FLOATS else convert(system.values(ids))
        points -= convert(self.centre)
        points /= convert(self.scale)
        return system.inequalities(ids, points, arithmetic.kind(1))

    def plane(self, system: System, v: np.ndarray) -> np.ndarray:
        """Convert a plane to the data's units. Floats stay floats, and other types are exact."""
        convert = as_fractions if v.dtype == object else np.asarray
        w, b = system.split(convert(v))
        w = w / convert(self.scale)
        if not system.intercept:
            return w.ravel()
        return np.column_stack([w, b - w @ convert(self.centre)]).ravel()
