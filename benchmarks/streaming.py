"""Streaming a LIBSVM file to a saved model, as whole processes, against Vowpal Wabbit.

python benchmarks/streaming.py [megabytes of the file, 1000 by default]

Memory is measured at twice that size, and at a tenth of twice. The files go where TMPDIR says.
"""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from timing import WITH_PEAK, duration, heading, headline, line, python, race, versus

BITS, PAIRS, DISTINCT_ROWS = 18, 40, 50_000
MODES = {"default": [], "--no-scale --no-shuffle": ["--no-scale", "--no-shuffle"]}


def noisy_rows(count):
    """Labels and pairs. A tenth of the labels are flipped, so that no pass is clean."""
    random = np.random.default_rng(0)
    indices = np.cumsum(random.integers(1, 2**BITS // PAIRS, (count, PAIRS)), axis=1)
    values = random.normal(size=(count, PAIRS))
    is_positive = (random.normal(size=2**BITS)[indices] * values).sum(axis=1) > 0
    pairs = np.stack([indices, values], axis=2).reshape(count, -1).tolist()
    return is_positive, [" %d:%.6g" * PAIRS % tuple(row) + "\n" for row in pairs]


def fill(path, rows, megabytes, after_label=""):
    """The same rows again and again, with fresh noise in the labels. Gives the number of rows."""
    (is_positive, pairs), random = rows, np.random.default_rng(1)
    labels = np.array(["-1" + after_label, "1" + after_label], object)
    pairs = np.array(pairs, object)
    total = left = round(megabytes * 1e6 / (sum(map(len, pairs)) / len(pairs) + 1.5))
    with path.open("w", newline="") as file:
        while left > 0:
            flipped = random.random(len(pairs)) < 0.1
            file.write("".join((labels[(is_positive ^ flipped) * 1] + pairs)[:left]))
            left -= len(pairs)
    return total


def training(path, passes):
    return ["train", path, "--stream", "--epochs", passes, "-o", path.with_suffix(".npz")]


def wabbit(path, passes):
    cached = ["--passes", passes, "-c", "-k", "--holdout_off"] if passes > 1 else []
    python(
        "-m", "vowpalwabbit", "-d", path, "-f", path.with_suffix(".model"), "-b", BITS,
        "--loss_function", "hinge", "--sgd", "--quiet", *cached,
    )  # fmt: skip


def against_wabbit(folder, rows, megabytes):
    ours, theirs = folder / "rows.libsvm", folder / "rows.vw"
    fill(ours, rows, megabytes)
    fill(theirs, rows, megabytes, " |")
    title = f"From {ours.stat().st_size / 1e6:,.0f} MB of text to a saved model"
    heading(title, "passes", "mode", "rosenblatt", "Vowpal Wabbit", "ratio", "MB/s")
    for passes in (1, 5):
        command = ["-m", "rosenblatt", *training(ours, passes)]
        runs = [partial(python, *command, *options) for options in MODES.values()]
        *times, peer = race(*runs, partial(wabbit, theirs, passes), rounds=2)
        for mode, seconds in zip(MODES, times, strict=True):
            line(passes, mode, *versus(seconds, peer), f"{megabytes / seconds:.0f}")
        name = "streaming, one pass" if passes == 1 else f"streaming, {passes} passes"
        headline(name, "Vowpal Wabbit", peer / times[0])
    for path in folder.iterdir():
        path.unlink()


def growth(folder, rows, megabytes):
    heading("Two passes, at two sizes", "file", "rows", "time", "peak memory", "accuracy")
    path = folder / "rows.libsvm"
    for size in (megabytes / 10, megabytes):
        count = fill(path, rows, size)
        start = time.perf_counter()
        report, peak = python("-c", WITH_PEAK, *training(path, 2), "--json").splitlines()
        seconds, accuracy = time.perf_counter() - start, json.loads(report)["train_accuracy"]
        memory = f"{int(peak) * 1024 / 1e6:.0f} MB"
        line(f"{size:,.0f} MB", f"{count:,}", duration(seconds), memory, f"{accuracy:.1%}")


def main():
    megabytes = float(sys.argv[1]) if len(sys.argv) > 1 else 1000
    rows = noisy_rows(DISTINCT_ROWS)
    with tempfile.TemporaryDirectory() as name:
        fill(small := Path(name) / "small.libsvm", rows, 1)
        python("-m", "rosenblatt", *training(small, 1))  # compiles, if that is still to do
        against_wabbit(Path(name), rows, megabytes)
        growth(Path(name), rows, 2 * megabytes)


if __name__ == "__main__":
    main()
