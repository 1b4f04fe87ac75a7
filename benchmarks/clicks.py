"""A generated click log, from a file to a saved model, against Vowpal Wabbit.

python benchmarks/clicks.py [rows, 5,000,000 by default]
"""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from timing import WITH_PEAK, duration, heading, headline, line, python, race

SIZES = [10**6] * 3 + [10**5] * 3 + [10**4] * 4 + [1000] * 3 + [300, 100, 30, 20, 10, 5, 3]
TEST_ROWS, ROWS_AT_ONCE = 500_000, 250_000
WABBITS = {"its defaults": [], "`-b 22`": ["-b", 22]}


def write_log(stem, n_rows, seed):
    """As CSV, and in Vowpal Wabbit's format. Each value is 8 hexadecimal digits, as Criteo's are.

    Values follow Zipf's law, and a click follows a logistic model with a weight for each value.
    """
    world, random, clicks = np.random.default_rng(0), np.random.default_rng(seed), []
    spellings = [np.frombuffer(world.bytes(4 * n).hex().encode(), "S8") for n in SIZES]
    weights = [world.normal(0, 0.3, n) for n in SIZES]
    with stem.with_suffix(".csv").open("wb") as csv, stem.with_suffix(".vw").open("wb") as vw:
        csv.write(",".join(["click", *(f"C{k + 1}" for k in range(len(SIZES)))]).encode() + b"\n")
        for start in range(0, n_rows, ROWS_AT_ONCE):
            count = min(ROWS_AT_ONCE, n_rows - start)
            codes = [((n + 1) ** random.random(count)).astype(int) - 1 for n in SIZES]
            logits = sum(w[own] for w, own in zip(weights, codes, strict=True)) - 1.5
            clicks.append(random.logistic(size=count) < logits)
            cells = np.column_stack([s[own] for s, own in zip(spellings, codes, strict=True)])
            for file, labels, separator in ((csv, "01", ","), (vw, ["-1 |", "+1 |"], " ")):
                parts = np.array(list(labels), "S")[clicks[-1] * 1], separator.encode() + cells
                columns = [part.view(np.uint8).reshape(count, -1) for part in parts]
                file.write(np.hstack([*columns, np.full((count, 1), 10, np.uint8)]).tobytes())
    return np.concatenate(clicks)


def main():
    n_rows = int(sys.argv[1]) if sys.argv[1:] else 5_000_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_log(folder / "log", n_rows, 1)
        clicks = write_log(folder / "test", TEST_ROWS, 2)
        train = ["train", folder / "log.csv", "-o", folder / "model.npz"]
        python("-m", "rosenblatt", *train)  # compiles, if that is still to do
        peak = int(python("-c", WITH_PEAK, *train).split()[-1]) * 1024 / 1e6
        wabbit = partial(python, "-m", "vowpalwabbit", "--quiet", "--loss_function", "logistic")
        runs = [
            partial(wabbit, "-d", folder / "log.vw", "-f", folder / f"{k}.model", *options)
            for k, options in enumerate(WABBITS.values())
        ]
        ours, *peers = race(partial(python, "-m", "rosenblatt", *train), *runs, rounds=2)
        size = (folder / "log.csv").stat().st_size / 1e6
        title = f"{n_rows:,} rows of 20 columns ({size:,.0f} MB), three with a million values"
        heading(title, "", "time", "ratio", "AUC on new rows", "peak memory")
        words = "evaluate", folder / "model.npz", folder / "test.csv", "--json"
        auc = json.loads(python("-m", "rosenblatt", *words))["auc"]
        line("`train`", duration(ours), "", f"{auc:.4f}", f"{peak:.0f} MB")
        for k, (settings, seconds) in enumerate(zip(WABBITS, peers, strict=True)):
            scores = folder / "scores.txt"
            wabbit("-t", "-d", folder / "test.vw", "-i", folder / f"{k}.model", "-p", scores)
            auc = roc_auc_score(clicks, np.loadtxt(scores))
            cells = duration(seconds), f"{seconds / ours:.1f}×", f"{auc:.4f}", ""
            line(f"Vowpal Wabbit, logistic, one pass, {settings}", *cells)
        headline("a click log", "Vowpal Wabbit", peers[-1] / ours)


if __name__ == "__main__":
    main()
