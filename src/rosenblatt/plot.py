"""Plots for Python users. Each draws on `ax`, or on a new pyplot figure, and returns the Axes."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.errors import InputError
from rosenblatt.textbook import Trace
from rosenblatt.views import training_plot
from rosenblatt.views.trace.plot import Drawing, save_plot
from rosenblatt.views.trace.words import Words

__all__ = ["plot_confusion", "plot_learning_curve", "plot_regions", "plot_trace", "save_plot"]


def plot_trace(
    result: Trace, step: int | None = None, *, ax: Axes | None = None, lang: str = "en"
) -> Axes:
    """The whole run, or the state after update `step` with the row that it corrected.

    Beyond two features, it shows each row's score.
    """
    if step is not None and not (isinstance(step, Integral) and 0 <= int(step) <= result.n_updates):
        raise InputError(f"There is no step {step}. Choose one from 0 to {result.n_updates}.")
    drawing, ax = Drawing(result, Words(lang)), ax or _new_axes()
    if step is None:
        drawing.overview(ax)
    else:
        drawing.step(ax, step)
    drawing.legend(ax, earlier=step is None)
    return ax


def plot_learning_curve(fitted: Any, measure: str = "mistakes", *, ax: Axes | None = None) -> Axes:
    """The "mistakes" or the "loss": of an estimator in each pass, of a trace after each update."""
    if measure not in ("mistakes", "loss"):
        raise InputError(f"There is no measure '{measure}'. Choose mistakes or loss.")
    ax = ax or _new_axes()
    if isinstance(fitted, Trace):
        Drawing(fitted, Words("en")).learning_curve(ax, measure)
    else:
        training_plot.draw_curve(ax, _learned(fitted, "history_"), measure)
    return ax


def plot_regions(
    estimator: Any, X: Any, y: Any, *, names: Sequence[str] = (), ax: Axes | None = None
) -> Axes:
    """What a fitted classifier of one or two features predicts, under the rows of X."""
    rows = X.tocsr() if hasattr(X, "tocsr") else np.asarray(X, float)
    if rows.ndim != 2 or rows.shape[1] > 2 or rows.shape[0] != len(y):
        raise InputError(
            f"Decision regions need {len(y)} rows of one or two features, but X has shape "
            f"{rows.shape}. With more features, plot the learning curve."
        )
    columns = list(getattr(X, "columns", ()))
    codes, true = _codes(estimator, y)

    def predict_codes(grid: Any) -> Any:
        places = type(X)(dict(zip(columns, grid.T, strict=True))) if columns else grid
        return [codes[label] for label in estimator.predict(places).tolist()]

    ax = ax or _new_axes()
    training_plot.draw_regions(ax, rows, true, list(names) or columns, list(codes), predict_codes)
    return ax


def plot_confusion(estimator: Any, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """The confusion matrix of a fitted classifier on these rows."""
    codes, true = _codes(estimator, y)
    predicted = [codes[label] for label in estimator.predict(X).tolist()]
    if len(true) != len(predicted):
        raise InputError(
            f"X has {len(predicted)} rows, but y has {len(true)}. Give one label each."
        )
    counts = np.zeros((len(codes), len(codes)), int)
    np.add.at(counts, (true, predicted), 1)
    ax = ax or _new_axes()
    training_plot.draw_confusion(ax, counts, list(codes))
    return ax


def _codes(estimator: Any, y: Any) -> tuple[dict[Any, int], list[int]]:
    """A number for each of the classifier's classes and any that it has never seen; and y's."""
    labels = np.asarray(y, object).ravel().tolist()
    classes = dict.fromkeys([*np.ravel(_learned(estimator, "classes_")).tolist(), *labels])
    codes = {label: code for code, label in enumerate(classes)}
    return codes, [codes[label] for label in labels]


def _learned(estimator: Any, attribute: str) -> Any:
    if not hasattr(estimator, attribute):
        raise InputError(f"This {type(estimator).__name__} has no {attribute}. Fit it first.")
    return getattr(estimator, attribute)


def _new_axes() -> Axes:
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]
