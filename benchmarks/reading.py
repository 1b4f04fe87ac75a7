"""Reading files, against scikit-learn's LIBSVM loader and pandas' CSV parser.

python benchmarks/reading.py [megabytes of each file, 150 by default]
"""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_svmlight_file
from timing import heading, headline, line, race, versus

from rosenblatt import read_dataset

FORMS = {"6 digits": "%.6g", "17 digits": "%.17g"}
# Linux keeps a peak for each program; getrusage's would include this process's own.
PEAK_SCRIPT = """
import re, sys
{imports}
def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
before = peak()
read(sys.argv[1])
print(peak() - before)
"""
OURS = "import rosenblatt.reading.scanning.rows; from rosenblatt import read_dataset as read"
PANDAS = "from pandas import read_csv as read"


def libsvm_text(form, rows=5000, pairs=40):
    random = np.random.default_rng(0)
    indices = np.cumsum(random.integers(1, 2**18 // pairs, (rows, pairs)), axis=1).tolist()
    values = random.normal(size=(rows, pairs)).tolist()
    pair = " %d:" + form
    return "".join(
        label + "".join(pair % both for both in zip(*row, strict=True)) + "\n"
        for label, *row in zip(random.choice(["+1", "-1"], rows), indices, values, strict=True)
    )


def csv_text(form, width, cells=200_000):
    random = np.random.default_rng(0)
    rows = random.normal(size=(cells // width, width + 1))
    rows[:, -1] = rows[:, -1] > 0
    np.savetxt(text := io.StringIO(), rows, form, ",")
    return text.getvalue()


def fill(path, text, megabytes, header=""):
    with path.open("w", newline="") as file:
        file.write(header)
        for _ in range(max(1, round(megabytes * 1e6 / len(text)))):
            file.write(text)
    return f"{path.stat().st_size / 1e6:.0f} MB"


def peak_memory(imports, path, array_bytes):
    """How far a fresh process's peak grows in reading, as a multiple of the array."""
    if sys.platform != "linux":
        return "not measured"
    script = PEAK_SCRIPT.format(imports=imports)
    grown = int(subprocess.check_output([sys.executable, "-c", script, path]))
    return f"{grown / array_bytes:.2f}×"


def compare_libsvm(path, megabytes):
    ratios = []
    heading("LIBSVM, 40 pairs a row", "values", "file", "rosenblatt", "scikit-learn", "ratio")
    for name, form in FORMS.items():
        size = fill(path, libsvm_text(form), megabytes)
        ours, (X, y) = read_dataset(path), load_svmlight_file(path)
        assert (ours.X != X).nnz == 0 and np.array_equal(ours.y, y)
        del ours, X, y
        times = race(partial(read_dataset, path), partial(load_svmlight_file, path))
        line(name, size, *versus(*times))
        ratios.append(times[1] / times[0])
    headline("reading LIBSVM, the worst", "scikit-learn", min(ratios))


def compare_csv(path, megabytes):
    ratios = []
    columns = ["rosenblatt", "pandas", "ratio", "our memory / array", "pandas' memory / array"]
    heading("CSV", "values", "features", "file", *columns)
    for name, width in [("6 digits", 20), ("17 digits", 20), ("6 digits", 1000)]:
        header = "".join(f"f{k}," for k in range(width)) + "label\n"
        size = fill(path, csv_text(FORMS[name], width), megabytes, header)
        X = read_dataset(path).X
        assert np.allclose(X, pd.read_csv(path).iloc[:, :-1], rtol=1e-9)
        memory = [peak_memory(imports, path, X.nbytes) for imports in (OURS, PANDAS)]
        del X
        times = race(partial(read_dataset, path), partial(pd.read_csv, path))
        line(name, width, size, *versus(*times), *memory)
        ratios.append(times[1] / times[0])
    headline("reading CSV, the worst", "pandas", min(ratios))


def main(megabytes=150):
    with tempfile.TemporaryDirectory() as folder:
        compare_libsvm(Path(folder, "data.svm"), megabytes)
        compare_csv(Path(folder, "data.csv"), megabytes)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
