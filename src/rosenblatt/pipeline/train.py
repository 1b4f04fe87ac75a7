"""`rosenblatt.train`: the command `rosenblatt train` as a function."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Literal

from rosenblatt.language import Lang, speaking
from rosenblatt.model.model import Model
from rosenblatt.pipeline.fit import fit
from rosenblatt.pipeline.observer import Observer
from rosenblatt.pipeline.options import Path, TrainOptions
from rosenblatt.reading.dataset import Column, Options
from rosenblatt.reading.problems import in_python_terms
from rosenblatt.reading.reader import Source


def train(
    data: Source,
    *,
    label: Column | None = None,
    positive: object = None,
    features: Column | Iterable[Column] = (),
    drop: Column | Iterable[Column] = (),
    keep: Column | Iterable[Column] = (),
    classes: object = (),
    header: bool | None = None,
    no_header: bool = False,
    comments: bool | None = None,
    skip_lines: int | Iterable[int] = (),
    index_base: Literal[0, 1] | None = None,
    encoding: str | None = None,
    sheet: Column | None = None,
    text: Column | Iterable[Column] = (),
    categorical: Column | Iterable[Column] = (),
    dates: Column | Iterable[Column] = (),
    day_first: bool | None = None,
    weight: Column | None = None,
    class_weight: Literal["balanced"] | None = None,
    threshold: float | None = None,
    tune: bool = False,
    cv: int | None = None,
    repeat: int | None = None,
    split: float | None = None,
    test: Source | None = None,
    test_sheet: Column | None = None,
    from_: Model | Path | None = None,
    algorithm: Literal["auto", "plain", "averaged", "pocket", "voted", "kernel"] = "auto",
    epochs: int | None = None,
    max_updates: int | None = None,
    order: Literal["cyclic", "first", "random"] | None = None,
    eta: float | None = None,
    init: Sequence[float] | None = None,
    margin: float | Sequence[float] | Literal["auto"] | None = None,
    multiclass: Literal["joint", "ovr"] | None = None,
    seed: int = 0,
    no_bias: bool = False,
    scale: bool = False,
    no_scale: bool = False,
    shuffle: Literal["always", "once"] | None = None,
    no_shuffle: bool = False,
    kernel: Literal["linear", "poly", "rbf"] | None = None,
    gamma: float | None = None,
    degree: int | None = None,
    coef0: float | None = None,
    device: Literal["cpu", "cuda"] | None = None,
    stream: bool = False,
    checkpoint: Path | None = None,
    resume: Path | bool | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    output: Path | None = None,
    plot: Path | None = None,
    lang: Lang | None = None,
) -> Model:
    """Fit a model to raw records. It is the model that `rosenblatt train` makes, to the bit.

    The keywords are the command's options, with `_` for `-`.

    Parameters
    ----------
    data : path, open file, DataFrame or list of dicts
        Also "example:NAME", or a list of files with the same columns.
    label, positive, features, drop, keep, classes, header, comments, skip_lines, index_base, \
encoding, sheet, text, categorical, dates, day_first : optional
        How to read the data, as in `read_dataset`. `no_header=True` is `header=False`.
    weight : str or int, optional
        The column that holds each row's weight.
    class_weight : "balanced", optional
        Make every class count as much as the others.
    threshold : float, optional
        Of two classes, predict the positive one from this probability up.
    tune : bool
        Choose among linear margins and kernels, by cross-validation on the training rows.
    cv : int, optional
        Also measure the whole procedure, by cross-validation in so many folds.
    repeat : int, optional
        Train so many times, in random orders. `report["repeat"]` has the figures of all runs, and
        the model is the first run's. By default it is the plain rule on the raw numbers, with
        `shuffle="once"`.
    split : float, optional
        Train on this share of each class, and test on the rest.
    test, test_sheet : optional
        Other data to test on, and its sheet.
    from_ : Model or path, optional
        Go on from this model, with its features and settings. It is not changed.
    algorithm : {"auto", "plain", "averaged", "pocket", "voted", "kernel"}
        "auto" is the averaged rule with a margin, which aims at new data.
    epochs, max_updates : int, optional
        Make so many passes, unless one is clean; stop after so many updates.
    order : {"cyclic", "first", "random"}, optional
        Which mistake is corrected next.
    eta : float, optional
        The learning rate.
    init : sequence of float, optional
        The starting weights w1, …, wn, b, in the data's own units.
    margin : float, pair of float or "auto", optional
        Also update rows whose score is at most this. A pair is (negative, positive).
    multiclass : {"joint", "ovr"}, optional
    seed : int
        For the split and the order.
    no_bias : bool
        Keep b at 0, so that the hyperplane goes through the origin of the data's own units.
    scale : bool
        Standardise the numbers. That is the default, except with `repeat`.
    shuffle : {"always", "once"}, optional
        Draw a new order of the rows for each pass, or one for all passes.
    no_scale, no_shuffle : bool
        Use the numbers, or the order of the rows, as they are.
    kernel, gamma, degree, coef0, device : optional
        As in `KernelPerceptron`. Each implies the algorithm "kernel".
    stream : bool
        Use bounded memory. Data that is too large for memory always does.
    checkpoint : path, optional
        Stream, and keep saving the run so far.
    resume : bool or path, optional
        Go on from the checkpoint.
    workers : int, optional
        Train on a local Dask cluster of so many processes.
    scheduler : str, optional
        Train on the Dask cluster at this address.
    output, plot : path, optional
        Where to save the model, and a picture of the result.
    lang : {"en", "zh"}, optional
        The language of errors, remarks and the picture.

    Returns
    -------
    Model
        Its `report` has the figures.

    Examples
    --------
    >>> model = train("example:iris", split=0.8)
    >>> model.predict({"sepal length": 5, "sepal width": 3, "petal length": 1, "petal width": 0.2})
    array(['setosa'], dtype='<U10')
    """
    given = {name: value for name, value in locals().items() if name not in ("data", "no_header")}
    given["header"] = False if no_header else header
    with speaking(given.pop("lang")), in_python_terms():
        options = TrainOptions(**{f.name: given.pop(f.name) for f in fields(TrainOptions)})
        return fit(data, Options.of(**given), options, Observer()).model
