"""Pictures of a trace: the boundary as it moves, or the scores and the learning curve."""

import math
import os

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from rosenblatt.atomic import replacing
from rosenblatt.language import Lang, speaking
from rosenblatt.textbook.result import Trace
from rosenblatt.views import figure as style
from rosenblatt.views.counting import Progress, between, counted, unwatched
from rosenblatt.views.figure import INK
from rosenblatt.views.plane import FEW_POINTS
from rosenblatt.views.trace.drawing import Drawing, spread
from rosenblatt.views.trace.slide import write_slide

MAX_PANELS = 12
MAX_FRAMES = 60


def save_plot(
    result: Trace,
    path: str | os.PathLike[str],
    lang: Lang | None = None,
    *,
    step: int | None = None,
) -> None:
    """Save a picture of a run of `trace`.

    Parameters
    ----------
    result : Trace
    path : str or path-like
        A .gif is animated. A .png, .svg or .pdf has a panel for each update, if there are few.
    lang : {"en", "zh"}, optional
    step : int, optional
        Save only this update, as a slide with its arithmetic. 0 is the start.
    """
    with speaking(lang):
        write_picture(result, path, unwatched, step=step)


def write_picture(
    result: Trace, path: str | os.PathLike[str], progress: Progress, *, step: int | None = None
) -> None:
    drawing = Drawing(result)
    if step is not None:
        result.check_step(step)
        write_slide(drawing, step, path)
    elif style.check_picture_path(path, animated=True) == "gif":
        _animation(drawing, path, progress)
    elif drawing.is_plane and result.n_updates < MAX_PANELS:
        _storyboard(drawing, path)
    else:
        with style.picture(path, (11, 4.8)) as figure:
            main, curve = figure.subplots(1, 2, width_ratios=(6, 5))
            drawing.overview(main)
            drawing.learning_curve(curve, progress=between(0, 0.8, progress))
            drawing.legend(figure, earlier=True)


def _storyboard(drawing: Drawing, path: str | os.PathLike[str]) -> None:
    count = drawing.result.n_updates + 1
    rows = math.ceil(count / 4)
    columns = math.ceil(count / rows)
    height = (2.9 if drawing.X.shape[1] == 2 else 2.1) + 0.3 * (drawing.result.form == "dual")
    # Many names need more room.
    scale = 1.4 if 6 < len(drawing.X) <= FEW_POINTS else 1
    size = max(3.0 * scale * columns, 8.5), scale * height * rows + 0.7
    with style.picture(path, size) as figure:
        grid = figure.add_gridspec(rows, columns)
        for k in range(count):
            ax = figure.add_subplot(grid[k])
            drawing.step(ax, k)
            if k % columns:
                ax.set_ylabel("")
            if k + columns < count:
                ax.set_xlabel("")
        drawing.legend(figure)


def _animation(drawing: Drawing, path: str | os.PathLike[str], progress: Progress) -> None:
    shown = spread(drawing.result.n_updates, MAX_FRAMES)
    images = []
    with style.styled_figure((9.6, 4.6)) as figure:
        canvas = FigureCanvasAgg(figure)
        main, curve = figure.subplots(1, 2, width_ratios=(6, 5))
        drawing.learning_curve(curve)
        drawing.legend(figure)
        (cursor,) = curve.plot([0], [0], "o", color=INK, clip_on=False, zorder=4)
        # Lay out once, for the last frame's labels, so that the axes do not move between frames.
        drawing.step(main, shown[-1])
        canvas.draw()
        figure.set_layout_engine("none")
        for k in counted(shown, progress):
            main.clear()
            drawing.step(main, k)
            cursor.set_data([k], [drawing.result.states[k].errors[0]])
            canvas.draw()
            image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            images.append(image.convert("P", palette=Image.Palette.ADAPTIVE))
    pause = max(200, min(1100, 12_000 // len(images)))
    durations = [pause] * (len(images) - 1) + [3000]
    with replacing(path) as file:
        images[0].save(
            file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0
        )
