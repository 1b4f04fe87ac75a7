"""How good the models of `train` are on new rows, beside the usual tools.

`UCI_DATA` names a folder that holds keel/, 22 sets from the KEEL repository (Alcalá-Fdez et al.,
2011), and telco.csv.gz, IBM's sample of customer churn.
"""

import io
import os
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from datasets import fashion_mnist
from sklearn import metrics
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from timing import duration, heading, headline, line

import rosenblatt

FOLDER = Path(os.environ.get("UCI_DATA", "data"))
DEFAULT, TUNED = "`train`", "`train --tune`"
LOGISTIC, GRID = "`LogisticRegression`", "`GridSearchCV(SVC)`, 3 × 3, `n_jobs=2`"


def ours(X, y, new, **options):
    """The model, the rows to predict, and the time that went into preparing them."""
    return rosenblatt.train(X.assign(label=y), label="label", keep=list(X), **options), new, 0


def peer(make, X, y, new):
    start = time.perf_counter()
    columns = make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    steps = make_pipeline(columns, StandardScaler())
    X, new = steps.fit_transform(X), steps.transform(new)
    seconds = time.perf_counter() - start
    return make(X.shape[1]).fit(X, y), new, seconds


def logistic(width, **options):
    return LogisticRegression(max_iter=1000, **options)


def grid(width):
    values = {"C": [1, 10, 100], "gamma": [factor / width for factor in (0.25, 1, 4)]}
    return GridSearchCV(SVC(), values, cv=3, n_jobs=2)


def folds(frame, seed=0):
    X, y = frame.iloc[:, :-1], np.unique(frame.iloc[:, -1], return_inverse=True)[1]
    for old, new in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y):
        yield X.iloc[old], y[old], X.iloc[new], y[new]


def judged(fit, X, y, new, true):
    """The accuracy, the log loss, the time, and the part of it that is preparation."""
    start = time.perf_counter()
    model, new, preparation = fit(X, y, new)
    predicted = model.predict(new)
    seconds, loss = time.perf_counter() - start, np.nan
    if hasattr(model, "predict_proba"):
        loss = metrics.log_loss(true, model.predict_proba(new), labels=model.classes_)
    return 100 * np.mean(predicted == true), loss, seconds, preparation


def keel(paths):
    contenders = {
        DEFAULT: ours,
        LOGISTIC: partial(peer, logistic),
        TUNED: partial(ours, tune=True),
        "`SVC`": partial(peer, lambda _: SVC()),
        "`HistGradientBoostingClassifier`": partial(
            peer, lambda _: HistGradientBoostingClassifier()
        ),
        GRID: partial(peer, grid),
    }
    frames = [pd.read_csv(path, header=None, skipinitialspace=True) for path in paths]
    parts = [part for frame in frames for part in folds(frame.add_prefix("x"))]
    title = f"{len(paths)} sets from KEEL, 5-fold, from a DataFrame to its predictions"
    heading(title, "", "mean accuracy", "log loss", "time for all", "without the preparation")
    for name, fit in contenders.items():  # This compiles, and starts workers.
        for part in parts if name == DEFAULT else parts[::5] if name == TUNED else parts[:1]:
            judged(fit, *part)
    results = [[judged(fit, *part) for fit in contenders.values()] for part in parts]
    times = {}
    for name, figures in zip(contenders, np.mean(results, axis=0), strict=True):
        accuracy, loss, seconds, preparation = figures
        times[name] = seconds * len(parts)
        alone = duration((seconds - preparation) * len(parts)) if preparation else ""
        loss = "" if np.isnan(loss) else f"{loss:.3f}"
        line(name, f"{accuracy:.2f}", loss, duration(times[name]), alone)
    print("\nEach peer gets standardised one-hot columns, and BLAS has one thread, which is the")
    print("quickest for them. Our times include reading, the calibration and the report.")
    headline("`train` on 22 real sets", LOGISTIC, times[LOGISTIC] / times[DEFAULT])
    headline("`train --tune` on them", "`GridSearchCV(SVC)`", times[GRID] / times[TUNED])


def telco(path):
    whole = pd.read_csv(path, na_values=" ").drop(columns="customerID")
    churns = whole.Churn == "Yes"

    def thinned(seed):
        kept = whole[churns].sample(round((~churns).sum() / 39), random_state=seed)
        return pd.concat([whole[~churns], kept]).sort_index()

    heading("Telco, 5-fold, 4 seeds", "", "AUC", "recall", "with 2.5% positives: AUC", "recall")
    for name, fit in {
        DEFAULT: ours,
        LOGISTIC: partial(peer, logistic),
        "`train --class-weight balanced`": partial(ours, class_weight="balanced"),
        f"{LOGISTIC}, balanced": partial(peer, partial(logistic, class_weight="balanced")),
    }.items():
        cells = []
        for frame_of in (lambda seed: whole, thinned):
            figures = []
            for X, y, new, true in (p for seed in range(4) for p in folds(frame_of(seed), seed)):
                model, new, _ = fit(X, y, new)
                auc = metrics.roc_auc_score(true, model.predict_proba(new)[:, 1])
                figures.append((auc, metrics.recall_score(true, model.predict(new))))
            cells += [f"{figure:.3f}" for figure in np.mean(figures, axis=0)]
        line(name, *cells)


def fashion():
    heading("Fashion-MNIST, from its bytes", "", "test accuracy", "time to train")
    X, y, X_test, y_test = fashion_mnist()
    np.savez(file := io.BytesIO(), X=X, y=y)
    for name, tune in ((DEFAULT, False), (TUNED, True)):
        start = time.perf_counter()
        model = rosenblatt.train(io.BytesIO(file.getvalue()), tune=tune)
        seconds = time.perf_counter() - start
        line(name, f"{model.score(X_test, y_test):.1%}", duration(seconds))


def main():
    warnings.simplefilter("ignore")
    with threadpool_limits(1, "blas"):  # `LogisticRegression` is far slower on two threads.
        if paths := sorted(FOLDER.rglob("keel/*.dat*")):
            keel(paths)
        for path in list(FOLDER.rglob("telco.csv.gz"))[:1]:
            telco(path)
    fashion()


if __name__ == "__main__":
    main()
