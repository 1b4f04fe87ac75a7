"""Marks that keep the points of a plot apart: their names, and those that share a place."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from rosenblatt.views.figure import plain_text
from rosenblatt.views.naming import place_names

_FONT_SIZE = 12
_LEADER = {"arrowstyle": "-", "color": "#777777", "linewidth": 0.7, "shrinkA": 0, "shrinkB": 4}


def name_points(
    ax: Axes, places: np.ndarray, names: Mapping[int, str], lines: Sequence[Line2D] = ()
) -> None:
    """Write the names of some of the points, once the limits of the axes are set."""
    to_points = 72 / ax.figure.dpi
    # The layout may yet shrink the axes, to make room for titles.
    spots, *ends = (
        (ax.transData.transform(np.reshape(xy, (-1, 2))) * to_points * 0.9).tolist()
        for xy in [places, *(line.get_xydata() for line in lines)]
    )
    frame = tuple(np.array(ax.bbox.extents) * to_points * 0.9)
    for row, text, offset, has_leader in place_names(spots, names, frame, _FONT_SIZE, ends):
        ax.annotate(
            text, places[row], offset, textcoords="offset points", ha="center", va="center",
            size=_FONT_SIZE, arrowprops=_LEADER if has_leader else None, zorder=6,
            in_layout=False, **plain_text(),
        )  # fmt: skip


def show_hidden_points(ax: Axes) -> None:
    """Just after `draw_points`, enlarge each point that one of a later class would hide."""
    layers: dict[tuple[float, ...], int] = {}
    for dots in reversed(ax.collections):
        places = list(map(tuple, np.asarray(dots.get_offsets()).tolist()))
        size = dots.get_sizes()[0]  # type: ignore[attr-defined]
        dots.set(sizes=[size * (1 + 0.7 * layers.get(place, 0)) ** 2 for place in places])
        layers |= {place: layers.get(place, 0) + 1 for place in places}
