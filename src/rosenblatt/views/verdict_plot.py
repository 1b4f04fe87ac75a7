"""A picture of a verdict: the hulls of the classes, with the margin or the point they share."""

import os
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from scipy import sparse
from scipy.spatial import ConvexHull, QhullError

from rosenblatt.language import tr, trc
from rosenblatt.separability import Separability
from rosenblatt.views import figure
from rosenblatt.views.annotation import name_points, show_hidden_points
from rosenblatt.views.document import unicode_formula
from rosenblatt.views.plane import drawable, limits
from rosenblatt.views.trace.formulas import are_numbered, feature
from rosenblatt.views.verdict import in_a_word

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
            title = _title(part)
            if result.per_class:
                title = tr(
                    "{label}: {verdict}", label=figure.shorten(part.classes[1], 16), verdict=title
                )
            ax.set_title(title, **figure.plain_text())
        notes = []
        if len(result.classes) > MAX_PANELS:
            notes.append(
                tr(
                    "The first {shown} of {n} classes are named",
                    shown=MAX_PANELS,
                    n=len(result.classes),
                )
            )
        if len(codes) > figure.MAX_POINTS:
            notes.append(tr("The hulls of all {n:,} rows, over a sample of them", n=len(codes)))
        if notes:
            canvas.suptitle("\n".join(notes))
        sides = (
            [tr("the rest"), tr("the class")] if result.per_class else result.classes[:MAX_PANELS]
        )
        handles, labels = [*figure.class_handles(len(sides)), *marks.values()], [*sides, *marks]
        figure.add_legend(canvas, handles, labels, loc="outside lower center", ncols=3)


def _title(result: Separability) -> str:
    title = in_a_word(result.verdict)
    if not result.fit_intercept:
        title = tr("{verdict} without a bias", verdict=title)
    if result.margin:
        title = tr("{verdict}, margin {margin:.4g}", verdict=title, margin=result.margin)
    return title


def _draw(
    ax: Axes, result: Separability, X: Any, codes: np.ndarray, names: Sequence[str]
) -> dict[str, Artist]:
    """Draw one verdict, and return the marks for the legend."""
    w = result.w if len(result.classes) == 2 else None
    if X.shape[1] <= 2:
        axes, titles = np.eye(X.shape[1]), list(names)
        if are_numbered(names):
            titles = [unicode_formula(feature(j)) for j in range(len(names))]
    else:
        axes, titles = _two_directions(X, w)
    points = drawable(X @ axes)
    hulls = [np.flatnonzero(codes == code) for code in range(len(result.classes))]
    hulls = [rows[_hull(_in_the_plane(points[rows]))] for rows in hulls]
    proof = result.witness.rows if result.witness else (result.support or [])[: figure.MAX_POINTS]
    shown = np.unique(np.concatenate([figure.sample(len(points)), *hulls, np.array(proof, int)]))
    figure.draw_points(ax, points[shown], codes[shown].astype(int), titles)
    show_hidden_points(ax)
    for rows, colour in zip(hulls, cycle(figure.COLOURS)):
        ax.add_patch(Polygon(_in_the_plane(points[rows]), color=colour, alpha=0.2, linewidth=2))
    marks: dict[str, Artist] = {}
    if not result.fit_intercept:
        marks |= _without_bias(ax, result, _in_the_plane(points))
    lines = []
    if w is not None:
        w, b = w @ axes, float(result.b or 0)
        lines = [figure.draw_boundary(ax, w, b)]
        lines += [
            figure.draw_boundary(ax, w, b + edge, linestyle="--", linewidth=1) for edge in (-1, 1)
        ]
        marks |= {tr("hyperplane"): lines[0], trc("legend", "margin"): lines[1]}
    if result.support:
        marks[tr("support rows")] = _ring(ax, points, proof, lines)
    if result.witness:
        marks[tr("witness rows")] = _ring(ax, points, proof, lines)
    if result.witness and result.witness.point is not None:
        x, y = _in_the_plane((result.witness.point @ axes)[None])[0]
        # On identical rows, a large star would hide them.
        size = 30 if result.witness.identical else 160
        marks[tr("shared point")] = ax.scatter(x, y, s=size, marker="*", color=figure.INK, zorder=5)
    return marks


def _without_bias(ax: Axes, result: Separability, places: np.ndarray) -> dict[str, Artist]:
    """Show the origin, and of a witness the hull of its y·x, which holds the origin."""
    marks: dict[str, Artist] = {}
    signed = np.zeros((1, 2))
    if (witness := result.witness) and witness.positive is not None:
        signed = places[witness.rows] * np.where(witness.positive, 1, -1)[:, None]
        hull = Polygon(signed[_hull(signed)], fill=False, edgecolor=figure.INK, linestyle=":")
        marks[tr("hull of their y·x")] = ax.add_patch(hull)
    across, up = np.concatenate([places, signed]).T
    ax.set(xlim=limits(across), ylim=limits(up))
    marks[tr("origin")] = ax.scatter(0, 0, s=120, marker="+", color=figure.INK, zorder=5)
    return marks


def _in_the_plane(points: np.ndarray) -> np.ndarray:
    return np.pad(points, ((0, 0), (0, 2 - points.shape[1])))


def _ring(ax: Axes, points: np.ndarray, rows: list[int], lines: list[Line2D]) -> Artist:
    places = _in_the_plane(points[rows])
    if len(rows) <= MAX_NUMBERED:
        name_points(ax, places, {place: str(row + 1) for place, row in enumerate(rows)}, lines)
    size = 330 if len(rows) <= MAX_NUMBERED else 60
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
        return whole, [tr("first principal direction"), tr("second principal direction")]
    return whole, [tr("across the hyperplane"), tr("along the hyperplane")]
