"""Two Dask workers against dask-ml's Incremental, and against one machine's accuracy.

python benchmarks/cluster.py [SHARE_OF_THE_ROWS]
"""

import sys
import warnings

import dask.array as da
import numpy as np
from dask_ml.wrappers import Incremental
from datasets import dense, text_like
from distributed import wait
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from timing import duration, heading, headline, line, race, versus

import rosenblatt
from rosenblatt import AveragedPerceptron, Perceptron
from rosenblatt.training.cluster.client import local_client

PASSES, PARTITIONS, WORKERS = 10, 8, 2


def on_workers(client, X, y, partitions=PARTITIONS):
    """Dask arrays whose blocks lie on the workers in turn, for both contenders alike."""
    workers, rows, labels = list(client.nthreads()), [], []
    edges = np.linspace(0, len(y), partitions + 1).astype(int)
    for place in range(partitions):
        for whole, blocks in ((X, rows), (y, labels)):
            block = whole[edges[place] : edges[place + 1]]
            [sent] = client.scatter([block], workers=[workers[place % len(workers)]], hash=False)
            blocks.append(da.from_delayed(sent, block.shape, meta=block[:0]))
    arrays = client.persist([da.concatenate(rows), da.concatenate(labels)])
    wait(arrays)
    return arrays


def mixed(kind, X, y, passes=PASSES):
    return rosenblatt.dask.fit(kind(max_iter=passes, tol=None), X, y)


def incremental(X, y, classes):
    model = Incremental(linear_model.Perceptron(random_state=0), random_state=0)
    for _ in range(PASSES):
        model.partial_fit(X, y, classes=classes)
    return model.estimator_


def compare(client, name, X, y):
    """A line for each table: speed, accuracy, and the inputs of the projection."""
    cut = len(y) * 5 // 6
    test, X, y = (X[cut:], y[cut:]), X[:cut], y[:cut]
    parts, classes = on_workers(client, X, y), np.unique(y)
    ours, peer = race(lambda: mixed(Perceptron, *parts), lambda: incremental(*parts, classes))
    plain = mixed(Perceptron, *parts)
    assert plain.n_iter_ == PASSES
    models = [incremental(*parts, classes), Perceptron(max_iter=PASSES, tol=None).fit(X, y), plain]
    single = AveragedPerceptron(max_iter=PASSES)
    [alone] = race(lambda: single.fit(X, y))
    models += [single, mixed(AveragedPerceptron, *parts)]
    by_label = np.argsort(y, kind="stable")
    models.append(mixed(AveragedPerceptron, *on_workers(client, X[by_label], y[by_label])))
    headline(f"Dask: {name}", "dask-ml", peer / ours)
    return (
        [name, *versus(ours, peer)],
        [name, *(f"{model.score(*test):.2%}" for model in models)],
        [name, duration(alone / PASSES), f"{plain.coef_.nbytes + plain.intercept_.nbytes:,}"],
    )


def overhead(client, partitions):
    """Of one pass whose work is next to nothing."""
    parts = on_workers(client, *dense(100 * partitions, 5), partitions)
    short, long = race(*(lambda n=n: mixed(AveragedPerceptron, *parts, n) for n in (2, 12)))
    return (long - short) / 10


def main(share=1.0):
    warnings.simplefilter("ignore", ConvergenceWarning)
    cases = [
        ("dense, 100 features", 1_200_000, lambda n: dense(n, 100)),
        ("dense, 100 features, 10 classes", 600_000, lambda n: dense(n, 100, classes=10)),
        ("sparse, 50 of 20,000 features", 1_200_000, lambda n: text_like(n, 20_000, 50)),
    ]
    with local_client(WORKERS) as client:
        lines = [
            compare(
                client, f"{int(rows * share) * 5 // 6:,} rows, {name}", *make(int(rows * share))
            )
            for name, rows, make in cases
        ]
        few, many = overhead(client, 2), overhead(client, 64)
    tables = [
        (
            f"{PASSES} passes, {PARTITIONS} partitions on {WORKERS} workers",
            *("rosenblatt.dask.fit", "dask-ml Incremental", "speed-up"),
        ),
        (
            "Accuracy on held-out rows",
            *("Incremental", "plain, one machine", "plain, cluster", "averaged, one machine"),
            *("averaged, cluster", "averaged, cluster, sorted by label"),
        ),
        ("Inputs of the projection", "C: a pass on one core", "W: bytes of weights"),
    ]
    for (title, *columns), rows in zip(tables, zip(*lines, strict=True), strict=True):
        heading(title, "data", *columns)
        for row in rows:
            line(*row)
    each = (many - few) / 62
    heading("The scheduler's overhead", "L: for a pass", "s: for each partition")
    line(duration(few - 2 * each), duration(each))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
