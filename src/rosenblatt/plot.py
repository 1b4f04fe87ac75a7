"""Plots for Python users. Each draws on `ax`, or on a new pyplot figure, and returns the Axes."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

import numpy as np
from matplotlib.axes import Axes

from rosenblatt.errors import InputError
from rosenblatt.labels import as_labels
from rosenblatt.language import Lang, in_this_language, speaking, tr
from rosenblatt.layouts import Labels, MatrixLike, column_names
from rosenblatt.textbook.result import Trace
from rosenblatt.views import training_plot
from rosenblatt.views.figure import legible
from rosenblatt.views.trace.plot import Drawing, save_plot

__all__ = ["plot_confusion", "plot_learning_curve", "plot_regions", "plot_trace", "save_plot"]
Measure = Literal["mistakes", "loss"]


class Classifier(Protocol):
    """A fitted classifier, of rosenblatt or of scikit-learn."""

    def predict(self, X: Any) -> np.ndarray: ...


def plot_trace(
    result: Trace, step: int | None = None, *, ax: Axes | None = None, lang: Lang | None = None
) -> Axes:
    """Draw a run of `trace`. With more than two features, it shows each row's score.

    Parameters
    ----------
    result : Trace
    step : int, optional
        Draw the state after this update, and the row that it corrected. By default, the whole run.
    ax : Axes, optional
    lang : {"en", "zh"}, optional

    Returns
    -------
    Axes
    """
    with speaking(lang):
        if step is not None:
            result.check_step(step)
        with legible():
            drawing, ax = Drawing(result), ax or _new_axes()
            if step is None:
                drawing.overview(ax)
            else:
                drawing.step(ax, step)
            drawing.legend(ax, earlier=step is None)
    return ax


def plot_learning_curve(
    fitted: Trace | Classifier,
    measure: Measure = "mistakes",
    *,
    ax: Axes | None = None,
    lang: Lang | None = None,
) -> Axes:
    """Draw the mistakes or the loss during training.

    Parameters
    ----------
    fitted : Trace or fitted estimator
        A trace gives a point for each update, and an estimator a point for each pass.
    measure : {"mistakes", "loss"}, default="mistakes"
    ax : Axes, optional
    lang : {"en", "zh"}, optional

    Returns
    -------
    Axes
    """
    with speaking(lang):
        if measure not in ("mistakes", "loss"):
            raise InputError(
                tr("There is no measure '{measure}'. Choose mistakes or loss.", measure=measure)
            )
        history = [] if isinstance(fitted, Trace) else _learned(fitted, "history_")
        ax = ax or _new_axes()
        with legible():
            if isinstance(fitted, Trace):
                Drawing(fitted).learning_curve(ax, measure)
            else:
                training_plot.draw_curve(ax, history, measure)
    return ax


def plot_regions(
    estimator: Classifier,
    X: MatrixLike,
    y: Labels,
    *,
    names: Sequence[str] = (),
    ax: Axes | None = None,
    lang: Lang | None = None,
) -> Axes:
    """Colour the plane by the predicted class, and draw the rows on top.

    Parameters
    ----------
    estimator : fitted classifier
    X : array-like, sparse matrix or data frame of shape (n_samples, 1 or 2)
    y : array-like of shape (n_samples,)
    names : sequence of str, optional
        The labels of the axes. By default, a data frame's column names.
    ax : Axes, optional
    lang : {"en", "zh"}, optional

    Returns
    -------
    Axes
    """
    with speaking(lang):
        rows = X.tocsr() if hasattr(X, "tocsr") else np.asarray(X, float)
        columns, y = column_names(X), as_labels(y)
        if rows.ndim != 2 or rows.shape[1] > 2 or rows.shape[0] != len(y):
            message = tr(
                "Decision regions need {n} rows of one or two features, but X has shape {shape}. "
                "With more features, plot the learning curve."
            )
            raise InputError(message.format(n=len(y), shape=rows.shape))
        codes, true = _codes(estimator, y)
        frame: Any = getattr(X, "from_pydict", type(X))  # Arrow has no constructor from a dict

        @in_this_language
        def predict_codes(grid: Any) -> Any:
            places = frame(dict(zip(columns, grid.T, strict=True))) if columns else grid
            return [codes[label] for label in estimator.predict(places).tolist()]

        ax, names = ax or _new_axes(), list(names) or columns
        with legible():
            training_plot.draw_regions(ax, rows, true, names, list(codes), predict_codes)
    return ax


def plot_confusion(
    estimator: Classifier,
    X: MatrixLike,
    y: Labels,
    *,
    ax: Axes | None = None,
    lang: Lang | None = None,
) -> Axes:
    """Draw the confusion matrix of a classifier on these rows.

    Parameters
    ----------
    estimator : fitted classifier
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    ax : Axes, optional
    lang : {"en", "zh"}, optional

    Returns
    -------
    Axes
    """
    with speaking(lang):
        codes, true = _codes(estimator, y)
        predicted = [codes[label] for label in estimator.predict(X).tolist()]
        if len(true) != len(predicted):
            message = tr("X has {n_rows} rows, but y has {n_labels}. Give one label each.")
            raise InputError(message.format(n_rows=len(predicted), n_labels=len(true)))
        counts = np.zeros((len(codes), len(codes)), int)
        np.add.at(counts, (true, predicted), 1)
        ax = ax or _new_axes()
        with legible():
            training_plot.draw_confusion(ax, counts, list(codes))
    return ax


def _codes(estimator: Any, y: Any) -> tuple[dict[Any, int], list[int]]:
    """Return a code for each known class and each new label in y, and the codes of y."""
    labels = as_labels(y).tolist()
    classes = dict.fromkeys([*np.ravel(_learned(estimator, "classes_")).tolist(), *labels])
    codes = {label: code for code, label in enumerate(classes)}
    return codes, [codes[label] for label in labels]


def _learned(estimator: Any, attribute: str) -> Any:
    if not hasattr(estimator, attribute):
        message = tr("This {estimator} has no {attribute}. Fit it first.")
        raise InputError(message.format(estimator=type(estimator).__name__, attribute=attribute))
    return getattr(estimator, attribute)


def _new_axes() -> Axes:
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]
