"""Accuracy and time of each algorithm on real data.

UCI_DATA names a folder that holds the files below, at any depth; those not found are left out.
"""

import os
import time
import warnings
from pathlib import Path

import numpy as np
from datasets import fashion_mnist
from sklearn import linear_model
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from timing import duration, heading, line

import rosenblatt

FILES = {
    "sonar": "sonar.all-data",
    "banknote": "data_banknote_authentication.txt",
    "ionosphere": "ionosphere.data",
    "heart": "heart_scale",
}
EXAMPLES = ("breast-cancer", "iris", "wine", "digits")
NAMES = [f"{kind}Perceptron" for kind in ("", "Averaged", "Pocket", "Voted", "Kernel")]
SEEDS = range(5)


def real_sets():
    folder = os.environ.get("UCI_DATA")
    for name, file in FILES.items():
        for path in list(Path(folder).rglob(file))[:1] if folder else []:
            yield name, rosenblatt.read_dataset(path)
    for name in EXAMPLES:
        yield name, rosenblatt.read_dataset(f"example:{name}")


def estimator(kind, standardise=True):
    def run(data, train, test):
        X = data.X.toarray() if hasattr(data.X, "toarray") else data.X
        X = StandardScaler().fit(X[train]).transform(X) if standardise else X
        return kind().fit(X[train], data.codes[train]).predict(X[test])

    return run


def cross_validation():
    sets = dict(real_sets())
    title = f"Accuracy in 5-fold cross-validation, mean of {len(SEEDS)} shufflings"
    heading(title, "defaults of", *sets, "mean", "time for a fold")
    contenders = {
        "scikit-learn's `Perceptron`": estimator(linear_model.Perceptron, standardise=False),
        "the same, standardised": estimator(linear_model.Perceptron),
    } | {f"`{name}`, standardised": estimator(getattr(rosenblatt, name)) for name in NAMES}
    for name, run in contenders.items():
        means, times = [], []
        for data in sets.values():
            scores = []
            for seed in SEEDS:
                folds = StratifiedKFold(5, shuffle=True, random_state=seed)
                for train, test in folds.split(data.X, data.codes):
                    start = time.perf_counter()
                    scores.append(np.mean(run(data, train, test) == data.codes[test]))
                    times.append(time.perf_counter() - start)
            means.append(100 * np.mean(scores))
        line(name, *(f"{m:.1f}" for m in [*means, np.mean(means)]), duration(np.median(times)))


def fashion():
    heading("Fashion-MNIST, 60,000 rows", "defaults of", "test accuracy", "fit", "predict 10,000")
    X, y, X_test, y_test = fashion_mnist()
    X, X_test = X / 255, X_test / 255
    kinds = {"scikit-learn's `Perceptron`": lambda: linear_model.Perceptron(n_jobs=2)}
    for name, kind in (kinds | {f"`{n}`": getattr(rosenblatt, n) for n in NAMES}).items():
        kind().fit(X[:100], y[:100]).predict(X[:100])  # compile
        start = time.perf_counter()
        model = kind().fit(X, y)
        fitted = time.perf_counter()
        accuracy = model.score(X_test, y_test)
        times = fitted - start, time.perf_counter() - fitted
        line(name, f"{accuracy:.1%}", *map(duration, times))


def main():
    warnings.simplefilter("ignore")
    cross_validation()
    fashion()


if __name__ == "__main__":
    main()
