"""Models of raw records: many categories, and predicting one record at a time.

`UCI_DATA` names a folder that holds telco.csv.gz, IBM's sample of customer churn.
"""

import csv
import gzip
import os
import tempfile
from pathlib import Path

import numpy as np
from streaming import WITH_PEAK, python
from timing import duration, heading, line, race

import rosenblatt


def many_categories(folder):
    heading("200,000 rows with two columns of 900 categories", "work", "time", "peak memory")
    random = np.random.default_rng(0)
    codes, effects = random.integers(0, 900, (2, 200_000)), random.normal(size=(2, 900))
    y = effects[0, codes[0]] + effects[1, codes[1]] + random.normal(size=200_000) > 0
    rows = (f"a{a},b{b},{label:d}\n" for a, b, label in zip(*codes, y.tolist(), strict=True))
    (path := folder / "wide.csv").write_text("a,b,label\n" + "".join(rows))
    words = ("-c", WITH_PEAK, "train", path, "-o", folder / "wide.npz")
    peak = int(python(*words).split()[-1]) * 1024 / 1e6
    line("`train`, as a process", duration(*race(lambda: python(*words))), f"{peak:.0f} MB")


def one_record(folder, telco):
    heading("A model of Telco, 19 columns", "work", "time")
    model = rosenblatt.train(telco, output=(path := folder / "telco.npz"))
    with gzip.open(telco, "rt") as file:
        records = list(csv.DictReader(file))
    script = f"import rosenblatt; rosenblatt.load_model({str(path)!r}).predict({records[0]!r})"
    python("-c", script)  # compiles, if that is still to do
    line(
        "a new process loads it and predicts one dict",
        duration(*race(lambda: python("-c", script))),
    )
    seconds = race(lambda: [model.predict(record) for record in records])[0]
    line("each further dict, with numbers as text", duration(seconds / len(records)))


def main():
    with tempfile.TemporaryDirectory() as name:
        many_categories(Path(name))
        for telco in list(Path(os.environ.get("UCI_DATA", name)).rglob("telco.csv.gz"))[:1]:
            one_record(Path(name), telco)


if __name__ == "__main__":
    main()
