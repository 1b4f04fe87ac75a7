"""The units in which a search measures the length of a plane."""

from dataclasses import dataclass

import numpy as np

from rosenblatt.separability.algebra import get_loops
from rosenblatt.separability.arithmetic import FLOATS, Arithmetic, as_fractions
from rosenblatt.separability.system import System


@dataclass(frozen=True)
class Frame:
    """A row x becomes ((x - centre) / scale, bias_input)."""

    centre: np.ndarray
    scale: np.ndarray
    bias_input: int = 1

    @classmethod
    def raw(cls, system: System) -> "Frame":
        return cls(np.zeros(system.X.shape[1]), np.ones(system.X.shape[1]))

    @classmethod
    def standard(cls, system: System, ids: np.ndarray) -> "Frame":
        """Return units in which the columns of these rows have about the same size."""
        sample = system.floats(ids)
        sample.sort(axis=0)
        centre = sample[len(sample) // 2] * system.intercept
        half = centre / 2
        half_range = np.maximum(sample[-1] / 2 - half, half - sample[0] / 2)
        return cls(centre, np.ldexp(1.0, np.minimum(np.frexp(half_range)[1], 1023)))

    def with_free_bias(self, arithmetic: Arithmetic) -> "Frame":
        """Return units with one scale for all columns, in which the bias adds nothing to a length.

        Its input is so large that its square is lost in rounding. Any centre will then do.
        """
        scale = np.full_like(self.scale, self.scale.max())
        return Frame(self.centre, scale, 2 ** (arithmetic.digits * 5 // 3))

    def inequalities(self, system: System, ids: np.ndarray, arithmetic: Arithmetic) -> np.ndarray:
        convert = arithmetic.convert
        points = system.floats(ids) if arithmetic is FLOATS else convert(system.values(ids))
        out = np.empty((len(ids), system.rivals, system.n_unknowns // system.rivals), points.dtype)
        units = convert(self.centre), convert(self.scale), arithmetic.kind(self.bias_input)
        get_loops(system.is_compiled and arithmetic is FLOATS).expand(
            points, *units, system.signs(ids), out
        )
        return out.reshape(len(ids), system.n_unknowns)

    def plane(self, system: System, v: np.ndarray) -> np.ndarray:
        """Convert a plane to the data's units. Floats stay floats, and other types are exact."""
        convert = as_fractions if v.dtype == object else np.array
        plane = convert(v)
        w, b = system.split(plane)
        w /= convert(self.scale)
        if system.intercept:
            b[:] = b * self.bias_input - (w * convert(self.centre)).sum(axis=1)
        return plane
