"""The geometry of a picture in two dimensions, for plots and the HTML page alike."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.exact import as_integers
from rosenblatt.language import tr

Point = tuple[float, float]
Limits = tuple[float, float]
FEW_POINTS = 12  # up to this many points are named in the picture, which needs more room
_MAX_COORDINATE = 1e300  # so that the margins and the ticks do not overflow


def drawable(values: Any) -> np.ndarray:
    """Return the numbers as floats, or refuse them if they are too large to draw."""
    with suppress(OverflowError):
        floats = np.asarray(values, float)
        if (abs(floats) <= _MAX_COORDINATE).all():
            return floats
    raise InputError(tr("The numbers are too large to draw. Rescale the data."))


def limits(values: Any, *, origin: bool = False) -> Limits:
    """Return an axis range that holds the values with a margin, even if they are all equal.

    With `origin`, the range of a few points near 0 includes 0. The first boundaries of a run pass
    close to the origin. The more points there are, the less of the axis they give up for that.
    """
    values = drawable(values)
    low, high = float(values.min()), float(values.max())
    is_few = len(values) <= FEW_POINTS
    if origin and is_few and max(low, -high) <= (FEW_POINTS / len(values) - 1) * (high - low):
        low, high = min(low, 0), max(high, 0)
    room = (min(0.3, 2 / len(values)) if is_few else 0.08) * (high - low)
    if room < 1 / _MAX_COORDINATE:
        room = max(1.0, abs(high) / 10)
    return low - room, high + room


def round_step(span: Limits, max_steps: int) -> Decimal:
    """Return the least of 1, 2, 5, 10, 20, … that crosses the span in at most so many steps."""
    least = Decimal(span[1] - span[0]) / max_steps
    return next(
        step for n in (1, 2, 5, 10) if (step := Decimal(n).scaleb(least.adjusted())) >= least
    )


def multiples(step: Decimal, span: Limits) -> list[Decimal]:
    """Return the multiples of `step` in the span, without trailing zeros."""
    low, high = (Fraction(end) / Fraction(step) for end in span)
    return [(n * step).normalize() for n in range(math.ceil(low), math.floor(high) + 1)]


def convex_hull(points: Iterable[Point]) -> list[Point]:
    """Return the corners in order, by Andrew's monotone chain. Points on a line give its ends."""

    def half(ordered: Iterable[Point]) -> list[Point]:
        chain: list[Point] = []
        for x, y in ordered:
            while len(chain) > 1:
                (ax, ay), (bx, by) = chain[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                chain.pop()
            chain.append((x, y))
        return chain[:-1]

    ordered = sorted(set(points))
    return half(ordered) + half(reversed(ordered)) or ordered


def cut(w: Sequence[Any], b: Any, xlim: Limits, ylim: Limits) -> tuple[list[Point], ...]:
    """Cut a box by w·x + b = 0. Return the line's ends, and the positive and negative polygons.

    The line is empty if it misses the box, or if w = 0. One weight gives a vertical line.
    """
    # Integers are as exact as fractions, and far quicker.
    plane = [np.asarray(v).item() for v in (w[0], [*w, 0][1], b)]
    (w1, w2, bias), _ = as_integers(np.array(plane, object))
    (left, right, bottom, top), unit = as_integers(np.array([*xlim, *ylim], float))
    corners = [(left, bottom), (right, bottom), (right, top), (left, top)]
    scores = [w1 * x + w2 * y + bias * unit for x, y in corners]
    outline = []
    for here, there in ((0, 1), (1, 2), (2, 3), (3, 0)):
        (x, y), (next_x, next_y) = corners[here], corners[there]
        score, next_score = scores[here], scores[there]
        outline.append(((x / unit, y / unit), score))
        if score * next_score < 0:
            near, far = abs(score), abs(next_score)
            total = (near + far) * unit
            crossing = (far * x + near * next_x) / total, (far * y + near * next_y) / total
            outline.append((crossing, 0))
    line = [point for point, score in outline if score == 0]
    # A score of 0 predicts the positive class, so w = 0 and b = 0 make the whole box positive.
    return (
        line if len(line) == 2 else [],
        [point for point, score in outline if score >= 0] if max(scores) >= 0 else [],
        [point for point, score in outline if score <= 0] if min(scores) < 0 else [],
    )
