"""The RBF kernel perceptron on Fashion-MNIST, against scikit-learn's SVC and on a GPU.

Run as: python benchmarks/kernel.py [ROWS]
"""

import sys
import time
import tracemalloc

from datasets import fashion_mnist
from sklearn.svm import SVC
from timing import duration, heading, headline, line, race, versus

from rosenblatt import InputError
from rosenblatt.engine.kernel.devices import find_device
from rosenblatt.estimators.kernel import KernelPerceptron


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), time.perf_counter() - start


def against_svc(X, y, X_test, y_test):
    heading(f"RBF, {len(X):,} rows, both with their defaults", "", "ours", "SVC", "ratio")
    ours, peer = KernelPerceptron().fit(X, y), SVC()
    peer_fit = timed(peer.fit, X, y)[1]
    predicted, peer_predict = timed(peer.predict, X_test)
    fit, predict = race(lambda: ours.fit(X, y), lambda: ours.predict(X_test))
    line("fit", *versus(fit, peer_fit))
    line(f"predict {len(X_test):,} rows", *versus(predict, peer_predict))
    headline("RBF kernel, fit", "SVC", peer_fit / fit)
    headline("RBF kernel, predict", "SVC", peer_predict / predict)
    line("accuracy", f"{ours.score(X_test, y_test):.2%}", f"{(predicted == y_test).mean():.2%}", "")
    line("support rows", f"{len(ours.support_):,}", f"{len(peer.support_):,}", "")


def at_full_size(X, y, X_test, y_test, choices):
    """Memory is the input arrays plus the peak of all that fit and predict allocate."""
    heading(f"RBF, {len(X):,} rows", "parameters", "fit", "accuracy", "support rows", "memory")
    for name, options in choices.items():
        tracemalloc.start()
        model, seconds = timed(KernelPerceptron(**options).fit, X, y)
        accuracy = model.score(X_test, y_test)
        memory = tracemalloc.get_traced_memory()[1] + X.nbytes + X_test.nbytes
        tracemalloc.stop()
        cells = f"{accuracy:.2%}", f"{len(model.support_):,}", f"{memory / 1e9:.2f} GB"
        line(name, duration(seconds), *cells)


def on_a_gpu(X, y, X_test, y_test, choices):
    """Arrays start and end on the host, so the times include every transfer."""
    heading(f"RBF on a GPU, {len(X):,} rows", "parameters", "", "cuda", "cpu", "ratio")
    for name, options in choices.items():
        gpu, cpu = (KernelPerceptron(device=device, **options) for device in ("cuda", "cpu"))
        fits = race(lambda m=gpu: m.fit(X, y), lambda m=cpu: m.fit(X, y), rounds=2)
        predictions = race(lambda m=gpu: m.predict(X_test), lambda m=cpu: m.predict(X_test))
        line(name, "fit", *versus(*fits))
        line("", "predict", *versus(*predictions))
        line("", "accuracy", *(f"{m.score(X_test, y_test):.2%}" for m in (gpu, cpu)), "")


def main(rows=60_000):
    X, y, X_test, y_test = fashion_mnist()
    X, y, test = X[:rows] / 255, y[:rows], (X_test[: rows // 6] / 255, y_test[: rows // 6])
    sharper = {"gamma": 2.5 / (X.shape[1] * X.var())}
    choices = {
        "defaults": {},
        "2.5 × gamma": sharper,
        "the same, max_iter=5": sharper | {"max_iter": 5},
    }
    against_svc(X[: rows // 3], y[: rows // 3], *test)
    at_full_size(X, y, *test, choices)
    try:
        find_device("cuda")
    except InputError:
        print("\n[Kernels](kernels.md#on-a-gpu) has the figures for a GPU.")
    else:
        on_a_gpu(X, y, *test, choices)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
