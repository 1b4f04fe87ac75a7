"""One update as a slide of 1920 by 1080 pixels: its picture, and beside it the arithmetic."""

import os
import re
from itertools import islice

from matplotlib import rcParams
from matplotlib.figure import Figure
from wcwidth import wcswidth

from rosenblatt.language import tr, trc
from rosenblatt.views.document import Line, Math, Working, unicode_line
from rosenblatt.views.figure import picture, plain_text
from rosenblatt.views.trace.drawing import Drawing
from rosenblatt.views.trace.formulas import vector
from rosenblatt.views.trace.working import alphas, loss, working

# The page is small, so that the usual sizes of text are large on a screen: 12 points look like 20.
_SIZE, _DPI = (8.0, 4.5), 240
_LEFT, _TOP, _WIDTH, _HEIGHT = 0.47, 0.86, 0.52, 0.83  # the arithmetic, in shares of the page
_FONT_SIZES = (14, 13, 12, 11, 10, 9, 8, 7, 6)
_MAX_FEATURES = 4
_LETTER_WIDTH, _LINE_HEIGHT, _NAME_SIZE, _GAP = 0.55, 1.25, 0.8, 0.35  # in font sizes
# Where a line may break, best first: before an equals sign or a clause, before a term, anywhere.
_BREAKS = (r"(?= = )|(?<=，)|(?<=,)(?= [a-z∇]{2})", r"(?= \+ )", "(?= )")


def write_slide(drawing: Drawing, k: int, path: str | os.PathLike[str]) -> None:
    with picture(path, _SIZE) as figure:
        rcParams["savefig.dpi"] = _DPI  # `picture` puts the settings back
        shown = _working(drawing, k)
        ax = figure.subplots()
        figure.set_layout_engine("constrained", rect=(0.01, 0.11, _LEFT - 0.03, 0.77))
        figure.draw_without_rendering()  # so that the names are placed for the axes' true size
        drawing.step(ax, k, has_heading=False)
        drawing.legend(figure, step=k, loc="lower left", ncols=3, fontsize=9, columnspacing=1.0)
        title = unicode_line(shown.title)
        size = min(19, 0.94 * 72 * _SIZE[0] / (1.1 * _LETTER_WIDTH * wcswidth(title)))
        figure.text(0.03, 0.965, title, size=size, weight="bold", va="top", **plain_text())
        _write_lines(figure, [(name, unicode_line(line)) for name, line in shown.lines])


def _working(drawing: Drawing, k: int) -> Working:
    result = drawing.result
    if k:
        return working(result, k, next(islice(alphas(result), k, None)), _MAX_FEATURES)
    start = result.start
    w, b = vector(start.w, _MAX_FEATURES), vector([start.b])
    lines: list[tuple[str, Line]] = [(trc("line of working", "weights"), [Math(f"w = {w}")])]
    if result.problem.fit_intercept:
        lines.append((tr("bias"), [Math(f"b = {b}")]))
    return Working([trc("state", "Start")], [*lines, (tr("loss"), loss(start))])


def _write_lines(figure: Figure, lines: list[tuple[str, str]]) -> None:
    """Write each line under its name, in the largest size that fits."""
    width, height = 72 * _SIZE[0] * _WIDTH, 72 * _SIZE[1]
    for size in _FONT_SIZES:
        wrapped = [_wrap(line, int(width / size / _LETTER_WIDTH)) for _, line in lines]
        count = sum(map(len, wrapped)) + _NAME_SIZE * len(lines)
        if size * (count * _LINE_HEIGHT + _GAP * len(lines)) <= _HEIGHT * height:
            break
    top, step = _TOP, size * _LINE_HEIGHT / height
    for (name, _), pieces in zip(lines, wrapped, strict=True):
        top -= _NAME_SIZE * step
        figure.text(_LEFT, top, name, size=_NAME_SIZE * size, color="#555555", **plain_text())
        for piece in pieces:
            top -= step
            figure.text(_LEFT, top, piece, size=size, **plain_text())
        top -= _GAP * size / height


def _wrap(line: str, columns: int, breaks: tuple[str, ...] = _BREAKS) -> list[str]:
    if wcswidth(line) <= columns or not breaks:
        return [line]
    pieces = [""]
    for part in re.split(breaks[0], line):
        if wcswidth(pieces[-1] + part) <= columns:
            pieces[-1] += part
        else:
            pieces += _wrap("  " * any(pieces) + part, columns, breaks[1:])
    return [piece for piece in pieces if piece.strip()]
