"""A picture of a verdict: the hulls of the classes, with the margin or the point they share."""

import os
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from scipy import sparse
from scipy.spatial import ConvexHull, QhullError

from rosenblatt.separability import Separability
from rosenblatt.views import figure
from rosenblatt.views.plane import drawable

MAX_PANELS = 12
MAX_NUMBERED = 12


def plot_verdict(
    path: str | os.PathLike[str],
    result: Separability,
    X: Any,
    codes: np.ndarray,
    names: Sequence[str],
) -> None:
    """Draw one panel, or for "ovr" one for each of the first few classes."""
    parts = list(enumerate(result.per_class[:MAX_PANELS])) if result.per_class else [(1, result)]
    across = min(len(parts), 2 if len(parts) == 4 else 3)
    down = -(-len(parts) // across)
    size = (5.0 * across, 4.6 * down) if result.per_class else (7.0, 5.6)
    with figure.picture(path, size) as canvas:
        marks: dict[str, Artist] = {}
        for place, (code, part) in enumerate(parts, start=1):
            ax = canvas.add_subplot(down, across, place)
            marks |= _draw(ax, part, X, codes == code if result.per_class else codes, names)
            title = part.verdict + (f", margin {part.margin:.4g}" if part.margin else "")
            prefix = f"{figure.shorten(part.classes[1], 16)}: " if result.per_class else ""
            ax.set_title(prefix + title, **figure.plain_text())
        notes = []
        if len(result.classes) > MAX_PANELS:
            notes.append(f"The first {MAX_PANELS} of {len(result.classes)} classes are named")
        if len(codes) > figure.MAX_POINTS:
            notes.append(f"The hulls of all {len(codes):,} rows, over a sample of them")
        if notes:
            canvas.suptitle(". ".join(notes))
        sides = ["the rest", "the class"] if result.per_class else result.classes[:MAX_PANELS]
        handles, labels = [*figure.class_handles(len(sides)), *marks.values()], [*sides, *marks]
        figure.add_legend(canvas, handles, labels, loc="outside lower center", ncols=3)


def _draw(
    ax: Axes, result: Separability, X: Any, codes: np.ndarray, names: Sequence[str]
) -> dict[str, Artist]:
    """Draw one verdict, and return the marks for the legend."""
    w = result.w if len(result.classes) == 2 else None
    if X.shape[1] <= 2:
        axes, titles = np.eye(X.shape[1]), list(names)
    else:
        axes, titles = _two_directions(X, w)
    points = drawable(X @ axes)
    hulls = [np.flatnonzero(codes == code) for code in range(len(result.classes))]
    hulls = [rows[_hull(_in_the_plane(points[rows]))] for rows in hulls]
    proof = result.witness.rows if result.witness else (result.support or [])[: figure.MAX_POINTS]
    shown = np.unique(np.concatenate([figure.sample(len(points)), *hulls, np.array(proof, int)]))
    figure.draw_points(ax, points[shown], codes[shown].astype(int), titles)
    for rows, colour in zip(hulls, cycle(figure.COLOURS)):
        ax.add_patch(Polygon(_in_the_plane(points[rows]), color=colour, alpha=0.2, linewidth=2))
    marks: dict[str, Artist] = {}
    if w is not None:
        w, b = w @ axes, float(result.b or 0)
        marks["hyperplane"] = figure.draw_boundary(ax, w, b)
        for edge in (-1, 1):
            marks["margin"] = figure.draw_boundary(ax, w, b + edge, linestyle="--", linewidth=1)
    if result.support:
        marks["support rows"] = _ring(ax, points, proof)
    if result.witness:
        marks["witness rows"] = _ring(ax, points, proof)
    if result.witness and result.witness.point is not None:
        x, y = _in_the_plane((result.witness.point @ axes)[None])[0]
        marks["shared point"] = ax.scatter(x, y, s=160, marker="*", color=figure.INK, zorder=5)
    return marks


def _in_the_plane(points: np.ndarray) -> np.ndarray:
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1])))


def _ring(ax: Axes, points: np.ndarray, rows: list[int]) -> Artist:
    places = _in_the_plane(points[rows])
    if len(rows) <= MAX_NUMBERED:
        numbers: dict[tuple[float, float], list[str]] = {}
        for row, (x, y) in zip(rows, places, strict=True):
            numbers.setdefault((x, y), []).append(str(row + 1))
        for place, here in numbers.items():
            ax.annotate(", ".join(here), place, (8, 8), textcoords="offset points", size=10)
    size = 220 if len(rows) <= MAX_NUMBERED else 60
    x, y = places.T
    return ax.scatter(x, y, s=size, facecolors="none", edgecolors=figure.INK, zorder=4)


def _hull(points: np.ndarray) -> np.ndarray:
    """Return the indices of the corners of the points' convex hull."""
    spans = np.ptp(points, axis=0)
    try:
        return ConvexHull((points - points[0]) / np.where(spans, spans, 1)).vertices
    except QhullError:  # the points lie on a line
        return np.lexsort(points.T[::-1])[[0, -1]]


def _two_directions(X: Any, w: np.ndarray | None) -> tuple[np.ndarray, list[str]]:
    """Return two orthonormal axes and their names: w if it is given, then the widest spread."""
    # Hashed features leave nearly all of millions of columns empty.
    used = np.union1d(X.indices, [0, 1]) if sparse.issparse(X) else slice(None)
    whole, X = np.zeros((X.shape[1], 2)), X[:, used]
    axes = np.random.default_rng(0).normal(size=(X.shape[1], 2))
    for _ in range(20):  # subspace iteration, which leaves sparse data sparse
        spread = X @ axes
        spread -= spread.mean(axis=0)
        axes = X.T @ (spread / (abs(spread).max() or 1))
        if w is not None:
            axes[:, 0] = w[used]
        axes, triangle = np.linalg.qr(axes)
        axes[:, 0] *= np.copysign(1, triangle[0, 0])
    whole[used] = axes
    if w is None:
        return whole, ["first principal direction", "second principal direction"]
    return whole, ["across the hyperplane", "along the hyperplane"]
