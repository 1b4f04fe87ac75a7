"""Inputs that the loops were not tuned to, against the best peer for each."""

import contextlib
import io
import warnings
from functools import partial

import datasets
import mlpack
import numpy as np
import pandas as pd
from sklearn import linear_model
from timing import duration, heading, headline, line, race

from rosenblatt import Perceptron

PASSES = 10


def inputs():
    X, y = datasets.dense(200_000, 50)
    yield "2 columns, 2,000,000 rows", *datasets.dense(2_000_000, 2)
    yield "20,000 columns, 1,000 rows", *datasets.dense(1000, 20_000)
    yield "100 classes, 20,000 × 100", *datasets.dense(20_000, 100, classes=100)
    yield "sparse, 500,000 × 2²⁰, 5 a row", *datasets.text_like(500_000, 2**20, 5)
    yield "sparse, 20 classes, 50,000 × 2¹⁷", *datasets.text_like(50_000, 2**17, 100, classes=20)
    yield "Fortran order, 200,000 × 50", np.asfortranarray(X), y
    yield "int64, the same", (X * 100).astype(np.int64), y
    yield "uint8, the same", (X * 20 + 128).astype(np.uint8), y
    yield "DataFrame, the same", pd.DataFrame(X).add_prefix("x"), pd.Series(y)
    yield "string labels, the same", X, np.array(["spam", "ham"])[y]
    yield "object labels, the same", X, np.array(["spam", "ham"], object)[y]


def with_mlpack(X, y):
    with contextlib.redirect_stdout(io.StringIO()):
        mlpack.perceptron(training=X, labels=y, max_iterations=PASSES, copy_all_inputs=True)


def main():
    warnings.simplefilter("ignore")
    columns = "rosenblatt", "best peer", "its time", "ratio", "predict", "scikit-learn's", "ratio"
    heading(f"Fit with {PASSES} passes in order, then predict", "data", *columns)
    fits, predictions = [], []
    for name, X, y in inputs():
        ours = Perceptron(max_iter=PASSES, tol=None, shuffle=False).fit(X, y)
        theirs = linear_model.Perceptron(max_iter=ours.n_iter_, tol=None, shuffle=False, n_jobs=-1)
        peers = {"scikit-learn": partial(theirs.fit, X, y)}
        if not hasattr(X, "nnz") and np.asarray(y).dtype.kind == "i":
            peers["mlpack"] = partial(with_mlpack, X, y)
        fit, *others = race(partial(ours.fit, X, y), *peers.values(), rounds=2)
        best, peer = min(zip(others, peers, strict=True))
        predict, rival = race(partial(ours.predict, X), partial(theirs.predict, X), rounds=5)
        fits.append(best / fit)
        predictions.append(rival / predict)
        line(
            name, duration(fit), peer, duration(best), f"{fits[-1]:.1f}×",
            duration(predict), duration(rival), f"{predictions[-1]:.1f}×",
        )  # fmt: skip
    headline("fit on other shapes, the worst", "best peer", min(fits))
    headline("predict on other shapes, the worst", "scikit-learn", min(predictions))


if __name__ == "__main__":
    main()
