"""`rosenblatt trace` as a whole process, and the primal form against the dual."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from itertools import islice, product
from pathlib import Path

import numpy as np
from timing import duration, heading, headline, line, race, versus

from rosenblatt.textbook import orders, rules

SCRIPT = """from sklearn.linear_model import Perceptron
model = Perceptron(shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
print(model.coef_, model.intercept_)"""


def python(*words):
    return subprocess.run(
        [sys.executable, *map(str, words)], check=True, capture_output=True
    ).stdout


trace = partial(python, "-m", "rosenblatt", "trace")


def start_up(rounds):
    heading("The book's example, as a whole process", "trace", "scikit-learn script", "ratio")
    times = race(partial(trace, "example:book"), partial(python, "-c", SCRIPT), rounds=rounds)
    line(*versus(*times))
    headline("trace example:book", "a scikit-learn script", times[1] / times[0])


def long_trace(n_rows, n_updates, rounds):
    """The margin is so thin that the run ends at the cap, so the time includes the verdict."""
    X = np.random.default_rng(0).uniform(0, 10, (n_rows, 4)).round(4)
    y = np.where(X @ [3, -2, 1, 2] > 20, 1, -1)
    title = f"A trace of {n_rows} rows of 4 features, as a whole process"
    heading(title, "form", "order", "updates", "whole table", "JSON", "HTML page")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        np.savetxt(path, np.column_stack([X, y]), ["%.4f"] * 4 + ["%d"], ",")
        for form, order in product(("primal", "dual"), ("first", "cyclic", "random")):
            options = "--form", form, "--order", order, "--max-updates", n_updates
            runs = [partial(trace, path, *options, "--format", f) for f in ("text", "json", "html")]
            made = json.loads(runs[1]())["n_updates"]
            line(form, order, f"{made:,}", *map(duration, race(*runs, rounds=rounds)))


def primal_rows(X, y, n_updates):
    steps = rules.primal(X, y, orders.cyclic(len(y)), 1, [0] * len(X[0]), 0)
    return [row for row, _, _ in islice(steps, n_updates)]


def dual_rows(X, y, n_updates):
    gram = [[rules.dot(x, z) for z in X] for x in X]
    steps = rules.dual(gram, y, orders.cyclic(len(y)), 1, [0] * len(y), 0)
    return [row for row, _, _ in islice(steps, n_updates)]


def forms(shapes, n_updates, rounds):
    """Both rules in plain Python, so that time follows the count of operations."""
    title = "The two rules in cyclic order, Gram matrix included"
    heading(title, "rows × features", "updates", "dual", "primal", "primal ÷ dual")
    for n_rows, n_features in shapes:
        # Rows that are much alike, with labels unrelated to them, need many updates.
        X = np.random.default_rng(0).integers(100, 104, (n_rows, n_features)).tolist()
        y = [1, -1] * (n_rows // 2)
        dual, primal = (partial(rule, X, y, n_updates) for rule in (dual_rows, primal_rows))
        rows = dual()
        assert rows == primal()
        times = race(dual, primal, rounds=rounds)
        line(f"{n_rows:,} × {n_features:,}", f"{len(rows):,}", *versus(*times))


def main(n_rows=400, n_updates=2000, rounds=3):
    start_up(rounds)
    long_trace(n_rows, n_updates, rounds)
    forms([(n_rows, 4), (100, 100), (20, 2000)], n_updates, rounds)


if __name__ == "__main__":
    main()
