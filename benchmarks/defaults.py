"""`Perceptron()` against scikit-learn's, both with their defaults, on real standardised data.

`UCI_DATA` names a folder that holds keel/, 22 sets from the KEEL repository (Alcalá-Fdez et al.,
2011). The four sets that come with scikit-learn are used too.
"""

import os
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import pandas as pd
from sklearn import datasets, linear_model
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import RFECV
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from timing import heading, headline, line, race, versus

from rosenblatt import Perceptron

FOLDER = Path(os.environ.get("UCI_DATA", "data"))
KINDS = Perceptron, linear_model.Perceptron
GRID = {"penalty": [None, "l2", "l1"], "alpha": [1e-4, 1e-3]}
WRAPPERS = {
    "`AdaBoostClassifier`": partial(AdaBoostClassifier, random_state=0),
    "`RFECV`": RFECV,
    "`GridSearchCV`": partial(GridSearchCV, param_grid=GRID),
}
WRAPPED_SETS = "australian", "bupa", "heart", "ionosphere", "vehicle", "wdbc", "wine"


def real_sets():
    """The name, standardised rows and labels of each set. Words become one-hot columns."""
    for path in sorted(FOLDER.rglob("keel/*.dat*")):
        frame = pd.read_csv(path, header=None, skipinitialspace=True)
        X, y = pd.get_dummies(frame.iloc[:, :-1]), pd.factorize(frame.iloc[:, -1], sort=True)[0]
        yield path.name.split(".")[0], standardised(X.to_numpy(float)), y
    for name in ("iris", "wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        yield name, standardised(X), y


def standardised(X):
    return StandardScaler().fit_transform(X)


def compare(models, X, y, rounds):
    """The best time of each model's fit, and the number of warnings from one fit of ours."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        models[0].fit(X, y)
    return race(*(partial(model.fit, X, y) for model in models), rounds=rounds), len(caught)


def alone(sets):
    columns = "shape", "classes", "stop", "passes", "warnings", "rosenblatt", "scikit-learn"
    heading("`Perceptron().fit`", "data", *columns, "ratio", "training accuracy", "its accuracy")
    ratios, unfinished = [], []
    for name, (X, y) in sets.items():
        ours, theirs = models = [kind(random_state=0) for kind in KINDS]
        times, n_warnings = compare(models, X, y, rounds=7)
        ratios.append(times[1] / times[0])
        unfinished += [ratios[-1]] * (ours.stop_reason_ != "clean pass")
        line(
            name, f"{len(X):,} × {X.shape[1]}", len(ours.classes_), ours.stop_reason_,
            ours.n_iter_, n_warnings, *versus(*times),
            f"{ours.score(X, y):.1%}", f"{theirs.score(X, y):.1%}",
        )  # fmt: skip
    peer = "scikit-learn's default"
    headline(f"default fit on {len(sets)} real sets, geometric mean", peer, geometric_mean(ratios))
    headline("default fit, the worst without a clean pass", peer, min(unfinished))


def wrapped(sets):
    columns = "data", "warnings", "rosenblatt", "scikit-learn", "ratio"
    heading("Inside scikit-learn's tools", "tool", *columns)
    for tool, wrap in WRAPPERS.items():
        ratios = []
        for name in (name for name in WRAPPED_SETS if name in sets):
            models = [wrap(kind(random_state=0)) for kind in KINDS]
            times, n_warnings = compare(models, *sets[name], rounds=2)
            ratios.append(times[1] / times[0])
            line(tool, name, n_warnings, *versus(*times))
        headline(f"{tool} around the default", "scikit-learn's", geometric_mean(ratios))


def main():
    warnings.simplefilter("ignore")
    sets = {name: (X, y) for name, X, y in real_sets()}
    with threadpool_limits(1):  # scikit-learn's small products are no faster with more
        alone(sets)
        wrapped(sets)


if __name__ == "__main__":
    main()
