"""check_separable, with its proof and widest hyperplane, against HiGHS's bare verdict.

python benchmarks/separability.py [SHARE]     a SHARE under 1 shrinks the rows, for a quick look
"""

import statistics
import sys
from functools import partial

import numpy as np
from scipy.optimize import linprog
from sklearn import datasets
from timing import duration, heading, headline, line, race, versus

from rosenblatt import check_separable
from rosenblatt.separability import diagnose

SHAPES = [(100_000, 20), (50_000, 50), (20_000, 100)]
# The least distance of a row from the planted hyperplane, and the share of labels flipped.
KINDS = {
    "wide margin": (0.1, 0),
    "thin margin": (0, 0),
    "0.2% wrong labels": (0, 0.002),
    "10% wrong labels": (0, 0.1),
}


def generate(n, d, gap, flips):
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(n, d)), rng.normal(size=d)
    w /= np.linalg.norm(w)
    y = X @ w > 0.2
    X += gap * np.where(y, 1, -1)[:, None] * w
    return X, y ^ (rng.random(n) < flips)


def ours(X, y, verdicts):
    verdicts.append(check_separable(X, y).verdict)


def highs(X, y, verdicts):
    A = np.where(y, -1, 1)[:, None] * np.column_stack([X, np.ones(len(X))])
    status = linprog(np.zeros(A.shape[1]), A, -np.ones(len(A)), bounds=(None, None)).status
    verdicts.append({0: "separable", 2: "not separable"}.get(status, "no verdict"))


def main(share=1.0):
    heading("Separability", "data", "labels", "verdict", "rosenblatt", "HiGHS", "ratio")
    ratios = []
    for n, d in SHAPES:
        for kind, recipe in KINDS.items():
            X, y = generate(int(n * share), d, *recipe)
            verdicts = []
            (our_time,) = race(partial(ours, X, y, verdicts))
            (peer_time,) = race(partial(highs, X, y, verdicts), rounds=1)
            differs = f" (HiGHS: {verdicts[-1]})" * (verdicts[-1] != verdicts[0])
            line(f"{len(X):,} × {d}", kind, verdicts[0] + differs, *versus(our_time, peer_time))
            ratios.append(peer_time / our_time)
    headline("separability, geometric mean", "HiGHS", statistics.geometric_mean(ratios))

    heading("Many rows", "data", "labels", "verdict", "rosenblatt")
    for kind, recipe in KINDS.items():
        X, y = generate(int(1_000_000 * share), 20, *recipe)
        verdicts = []
        (seconds,) = race(partial(ours, X, y, verdicts))
        line(f"{len(X):,} × 20", kind, verdicts[0], duration(seconds))

    heading("The verdict that a fit asks for", "data", "verdict", "rosenblatt")
    for name in ("iris", "wine", "breast_cancer", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        ask = partial(diagnose, X, y, y.max() + 1, joint=True, fit_intercept=True, budget=2e8)
        line(f"{name}, {len(X):,} × {X.shape[1]}", ask().verdict, duration(*race(ask)))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
