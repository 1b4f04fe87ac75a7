"""Small calls, prediction, and the commands as whole processes."""

import itertools
import os
import tempfile
import warnings
from functools import partial
from pathlib import Path
from unittest.mock import patch

import datasets
import numpy as np
from river import linear_model as river
from river.multiclass import OneVsRestClassifier
from sklearn import linear_model
from sklearn.datasets import dump_svmlight_file, load_iris
from timing import duration, heading, headline, line, python, race, versus

from rosenblatt import AveragedPerceptron, Perceptron

TRAIN = """import sys, joblib, pandas as pd
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import confusion_matrix
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
X = pd.read_csv(sys.argv[1]); y = X.pop("label")
rule = SGDClassifier("perceptron", penalty=None, learning_rate="constant", eta0=1, average=True,
                     max_iter=10, tol=None)
model = make_pipeline(StandardScaler(), rule).fit(X, y)
print(confusion_matrix(y, model.predict(X)), rule.coef_); joblib.dump(model, sys.argv[2])"""
LOAD = """import sys, joblib, pandas as pd
X = pd.read_csv(sys.argv[1]); y = X.pop("label"); predicted = joblib.load(sys.argv[2]).predict(X)
"""
PREDICT = LOAD + "pd.DataFrame({'prediction': predicted}).to_csv(sys.stdout, index=False)"
EVALUATE = LOAD + "from sklearn import metrics; print(metrics.classification_report(y, predicted))"


def compare(name, peer_name, ours, peer, calls=1, rounds=5):
    def repeated(function):
        return lambda: [function() for _ in range(calls)]

    ours(), peer()
    times = [seconds / calls for seconds in race(repeated(ours), repeated(peer), rounds=rounds)]
    line(name, peer_name, *versus(*times))
    headline(name, peer_name, times[1] / times[0])


def in_python():
    heading("In Python", "work", "peer", "rosenblatt", "its time", "ratio")
    kinds, (X, y) = (Perceptron, linear_model.Perceptron), load_iris(return_X_y=True)
    fits = [partial(kind(max_iter=10, tol=None).fit, X, y) for kind in kinds]
    compare("fit on 150 rows, 10 passes", "scikit-learn", *fits, calls=100)
    fits = [partial(kind().fit, X, y) for kind in kinds]
    compare("fit on 150 rows, defaults", "scikit-learn", *fits, calls=20)

    X, y = datasets.dense(200_000, 100)
    models = [kind(max_iter=1, tol=None).fit(X, y) for kind in kinds]
    one_row = [partial(model.predict, X[:1]) for model in models]
    compare("predict one row", "scikit-learn", *one_row, calls=2000)
    batch = [partial(model.predict, X) for model in models]
    compare("predict 200,000 × 100", "scikit-learn", *batch, rounds=10)

    rows = itertools.cycle([(X[i : i + 1], y[i : i + 1]) for i in range(2000)])
    dicts = itertools.cycle([(dict(enumerate(X[i].tolist())), bool(y[i])) for i in range(2000)])
    ours, theirs = Perceptron().partial_fit(X[:9], y[:9]), river.Perceptron()
    learning = lambda: ours.partial_fit(*next(rows)), lambda: theirs.learn_one(*next(dicts))
    compare("partial_fit on one row of 100", "river", *learning, calls=2000)
    one_sparse_row()


def one_sparse_row():
    X, y = datasets.text_like(1500, 2**20, 100, classes=20)
    pairs = [(X[i], y[i : i + 1]) for i in range(len(y))]
    rows = itertools.cycle(pairs)
    dicts = itertools.cycle(
        [(dict(zip(x.indices.tolist(), x.data.tolist(), strict=True)), int(c[0])) for x, c in pairs]
    )
    ours = AveragedPerceptron().partial_fit(*next(rows), classes=range(20))
    theirs = OneVsRestClassifier(river.Perceptron())
    learning = lambda: ours.partial_fit(*next(rows)), lambda: theirs.learn_one(*next(dicts))
    name = "averaged partial_fit on one sparse row, 20 classes × 2²⁰"
    compare(name, "river, one-vs-rest", *learning, calls=250)


def commands(folder):
    heading("Whole processes", "work", "peer", "rosenblatt", "its time", "ratio")
    file, ours, theirs = (Path(folder, name) for name in ("data.csv", "model.npz", "model.joblib"))
    command, peer = partial(python, "-m", "rosenblatt"), "pandas and scikit-learn"
    for rows, columns in ((150, 4), (800_000, 20)):
        X, y = datasets.dense(rows, columns)
        header = "".join(f"f{j}," for j in range(columns)) + "label"
        np.savetxt(file, np.column_stack([X, y]), "%.6g", ",", header=header, comments="")
        size = os.path.getsize(file)
        name = f"a {size / 1e6:.0f} MB CSV" if size > 1e6 else f"a CSV of {rows} rows"
        jobs = [
            ("train", (file, "--epochs", 10, "-o", ours), TRAIN),
            ("predict", (ours, file), PREDICT),
            ("evaluate", (ours, file), EVALUATE),
        ]
        for job, words, script in jobs:
            pair = partial(command, job, *words), partial(python, "-c", script, file, theirs)
            compare(f"{job} on {name}", peer, *pair, rounds=3)


def first_runs(folder):
    heading(
        "The first `train` on a kind of data, which compiles", "data", "first run", "later runs"
    )
    X, y = datasets.text_like(300, 1000, 10)
    dump_svmlight_file(X, y, libsvm := os.path.join(folder, "rows.libsvm"))
    for name, file in (
        ("AND, 4 rows", "example:and"),
        ("iris", "example:iris"),
        ("LIBSVM", libsvm),
    ):
        with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
            run = partial(python, "-m", "rosenblatt", "train", file)
            line(name, duration(*race(run, rounds=1)), duration(*race(run)))


def main():
    warnings.simplefilter("ignore")
    in_python()
    with tempfile.TemporaryDirectory() as folder:
        commands(folder)
        first_runs(folder)


if __name__ == "__main__":
    main()
