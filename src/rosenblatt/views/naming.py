"""Where the names of a few points go in a picture, so that they cover neither points nor names."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from rosenblatt.views.plane import Point

Box = tuple[float, float, float, float]  # left, bottom, right, top
_DIRECTIONS = ((0, 1), (1, 1), (-1, 1), (1, 0), (-1, 0), (0, -1), (1, -1), (-1, -1))
_DISTANCES = (0.8, 2.0, 3.2, 4.4)  # from a point to the edge of its name, in heights of the text
_LETTER_WIDTH = 0.55


def place_names(
    places: Sequence[Point],
    names: Mapping[int, str],
    frame: Box,
    height: float,
    lines: Sequence[Sequence[Point]] = (),
) -> list[tuple[int, str, Point, bool]]:
    """Return a row, its name, the offset of the name's centre, and whether it needs a leader line.

    Rows too close to tell apart share one name, such as "x₁, x₄". Lengths are in any one unit, and
    `height` is that of the text. Names keep off the `lines`, each a pair of ends, if they can.
    """
    groups: dict[int, list[str]] = {}
    for row, name in names.items():
        near = (other for other in groups if math.dist(places[row], places[other]) < height / 4)
        groups.setdefault(next(near, row), []).append(name)
    taken = [_box(place, 0.45 * height, 0.45 * height) for place in places]
    crossed = [
        _box(dot, 0, 0) for ends in lines if ends for dot in np.linspace(ends[0], ends[1], 80)
    ]
    found = []
    for row, members in groups.items():
        text, (x, y) = ", ".join(members), places[row]
        half = _LETTER_WIDTH * height * len(text.replace("_", "")) / 2, 0.55 * height
        choices = []
        for distance in _DISTANCES:
            for across, up in _DIRECTIONS:
                gap = distance * height / math.hypot(across, up)
                offset = across * (gap + half[0]), up * (gap + half[1])
                box = _box((x + offset[0], y + offset[1]), *half)
                faults = sum(_overlap(box, other) for other in taken) + (not _is_inside(box, frame))
                is_crossed = any(_overlap(box, dot) for dot in crossed)
                choices.append(((faults, distance, is_crossed), offset, box))
        (_, distance, _), offset, box = min(choices, key=lambda choice: choice[0])
        taken.append(box)
        is_crowded = any(height / 4 <= math.dist((x, y), other) < 1.5 * height for other in places)
        found.append((row, text, offset, is_crowded or distance > _DISTANCES[0]))
    return found


def _box(centre: Point, half_width: float, half_height: float) -> Box:
    x, y = centre
    return x - half_width, y - half_height, x + half_width, y + half_height


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _is_inside(box: Box, frame: Box) -> bool:
    return frame[0] <= box[0] and frame[1] <= box[1] and box[2] <= frame[2] and box[3] <= frame[3]
