"""Whole `fit` calls against scikit-learn, on the same passes over noisy labels."""

import statistics
import tracemalloc
import warnings
from functools import partial

import datasets
import numpy as np
from scipy import sparse
from sklearn import linear_model
from timing import heading, headline, line, race, versus

from rosenblatt import AveragedPerceptron, Perceptron

PASSES = {"max_iter": 10, "tol": None}
COLUMNS = (20, 100, 1000)
VALUES = 20_000_000  # 160 MB as float64


def size(X):
    return X.nbytes if isinstance(X, np.ndarray) else X.data.nbytes + X.indices.nbytes


def bandwidth():
    """Bytes a second that one core reads from memory, through BLAS."""
    from threadpoolctl import threadpool_limits

    numbers = np.ones(VALUES)
    with threadpool_limits(1):
        return numbers.nbytes / race(partial(np.dot, numbers, numbers), rounds=10)[0]


def compare(name, X, y, ours, peer, limit=None, rounds=3):
    """Print a line, and return the ratio."""
    ours.fit(X, y)  # compile
    times = race(partial(ours.fit, X, y), partial(peer.fit, X, y), rounds=rounds)
    assert ours.tol is not None or ours.n_iter_ == peer.n_iter_
    share = [f"{size(X) * ours.n_iter_ / times[0] / limit:.0%}"] if limit else []
    line(name, *versus(*times), *share)
    return times[1] / times[0]


def both_orders(name, X, y, limit, n_jobs=None):
    return [
        compare(
            f"{name}, {'shuffled' if shuffle else 'in order'}",
            X,
            y,
            Perceptron(shuffle=shuffle, **PASSES),
            linear_model.Perceptron(shuffle=shuffle, n_jobs=n_jobs, **PASSES),
            limit,
        )
        for shuffle in (False, True)
    ]


def plain_rule():
    limit, means = bandwidth(), {}
    heading("Fit, 10 passes", "data", "rosenblatt", "scikit-learn", "ratio", "of bandwidth")
    for dtype in ("float64", "float32"):
        for columns in COLUMNS:
            X, y = datasets.dense(VALUES // columns, columns, dtype)
            ratios = both_orders(f"{dtype} {len(X):,} × {columns:,}", X, y, limit)
            means.setdefault(dtype, []).extend(ratios)
    X, y = datasets.text_like(300_000, 2**18, 40)
    means["sparse"] = both_orders("sparse 300,000 × 2¹⁸, 40 a row", X, y, limit)
    X, y, *_ = datasets.fashion_mnist()
    means["Fashion-MNIST"] = both_orders("Fashion-MNIST, float64", X / 255, y, limit, n_jobs=2)
    print(f"\nOne core reads {limit / 1e9:.0f} GB/s.")
    for name in ("float64", "float32", "sparse", "Fashion-MNIST"):
        mean = statistics.geometric_mean(means[name])
        headline(f"fit, {name}, geometric mean", "scikit-learn", mean)


def zipf_rows(rows, columns, each, rng):
    """CSR whose columns are drawn as words are: the n-th commonest has a share of about 1 / n."""
    shares = 1 / np.arange(1, columns + 1)
    indices = rng.choice(rng.permutation(columns), rows * each, p=shares / shares.sum())
    starts = np.arange(rows + 1) * each
    X = sparse.csr_matrix((rng.random(rows * each), indices, starts), (rows, columns))
    X.sum_duplicates()
    return X


def words():
    title = "Zipf-distributed columns, 50,000 × 2¹⁷, 10 shuffled passes"
    heading(title, "classes", "rosenblatt", "scikit-learn, `n_jobs=2`", "ratio")
    rng = np.random.default_rng(0)
    X = zipf_rows(50_000, 2**17, 100, rng)
    for classes in (2, 20):
        pair = Perceptron(**PASSES), linear_model.Perceptron(n_jobs=2, **PASSES)
        ratio = compare(classes, X, datasets.labels(X, rng, classes), *pair)
        headline(f"fit, Zipf columns, {classes} classes", "scikit-learn", ratio)


def variants():
    heading("Variants, 10 shuffled passes", "work", "rosenblatt", "scikit-learn", "ratio")
    averaged = linear_model.SGDClassifier(
        "perceptron", average=True, penalty=None, learning_rate="constant", eta0=1, **PASSES
    )
    sets = {"dense": datasets.dense(200_000, 100), "sparse": datasets.text_like(300_000, 2**18, 40)}
    averages, penalised = [], []
    for name, (X, y) in sets.items():
        averages.append(compare(f"averaged, {name}", X, y, AveragedPerceptron(**PASSES), averaged))
        for penalty in ("l2", "l1", "elasticnet"):
            pair = (
                kind(penalty=penalty, **PASSES) for kind in (Perceptron, linear_model.Perceptron)
            )
            penalised.append(compare(f"{penalty}, {name}", X, y, *pair))
    headline("averaged fit, the worst", "scikit-learn", min(averages))
    headline("fit with a penalty, the worst", "scikit-learn", min(penalised))


def stopping():
    heading("Stopping", "work", "rosenblatt", "scikit-learn", "ratio")
    for rows, columns in ((1_000_000, 20), (200_000, 100), (20_000, 1000)):
        X, y = datasets.dense(rows, columns)
        name = f"default fit, noisy {rows:,} × {columns:,}"
        compare(name, X, y, Perceptron(), linear_model.Perceptron())
    X, y = datasets.thin_margin(100_000, 20)
    ours = Perceptron(shuffle=False, tol=None, max_iter=100_000).fit(X, y)
    peer = linear_model.Perceptron(shuffle=False, tol=None, max_iter=ours.n_iter_)
    name = f"to convergence, 100,000 × 20, {ours.n_iter_:,} passes"
    headline("fit to convergence", "scikit-learn", compare(name, X, y, ours, peer, rounds=2))
    assert ours.converged_ and np.array_equal(ours.coef_, peer.coef_)


def memory():
    heading("Extra memory of a fit", "data", "X", "extra", "for each row")
    sets = {
        "float64 1,000,000 × 20": datasets.dense(1_000_000, 20),
        "float32 20,000 × 1,000": datasets.dense(20_000, 1000, np.float32),
        "sparse 300,000 × 2¹⁸": datasets.text_like(300_000, 2**18, 40),
    }
    for name, (X, y) in sets.items():
        Perceptron().fit(X, y)
        tracemalloc.start()
        Perceptron().fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        line(name, f"{size(X) / 1e6:.0f} MB", f"{peak / 1e6:.1f} MB", f"{peak / len(y):.0f} bytes")


def main():
    warnings.simplefilter("ignore")
    plain_rule()
    words()
    variants()
    stopping()
    memory()


if __name__ == "__main__":
    main()
