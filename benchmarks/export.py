"""Exported models in ONNX Runtime, beside the models themselves.

`UCI_DATA` names a folder that holds keel/, 22 sets from the KEEL repository (Alcalá-Fdez et al.,
2011), and the files in `TABLES`.
"""

import os
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from timing import duration, heading, line, race

import rosenblatt
from rosenblatt.reading.reader import Options, Reader

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read when the library loads.
import onnxruntime

FOLDER = Path(os.environ.get("UCI_DATA", "data"))
TABLES = {
    "adult.data.gz": {},
    "breast-cancer.csv": {},
    "credit_lantz.csv": {"label": "default"},
    "crx.data": {},
    "ex6data1.mat": {},
    "letter_numbered_header.data.gz": {"label": "1", "header": True},
    "mushrooms.csv": {"label": "type"},
    "occupancy_train.txt.gz": {"drop": "date"},
    "telco.csv.gz": {},
    "titanic_train.csv": {},
    "zip_1000.train.gz": {"label": "1"},
}
MODELS = {"default": {}, "kernel": {"algorithm": "kernel"}}
ROWS_AT_ONCE, TIMED_ROWS = 1000, 300


def exported(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder:
        rosenblatt.export_onnx(model, path := Path(folder) / "model.onnx")
        return onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])


def raw_columns(path, model, session, options):
    """The file's rows as the session takes them: words as spelled, and numbers not yet filled."""
    schema, options = model.schema, {"header": options.get("header")}
    reader = Reader(path, Options(like=schema, labelled=False, **options))
    numbers = np.vstack([batch.numbers for batch in reader.decoded()])
    if session.get_inputs()[0].shape[1:]:
        return {"X": numbers}
    names = schema.numeric
    columns = dict(zip(names, numbers.T.copy(), strict=True))
    if schema.categorical:
        carry = [str(column + 1) for column in reader.parser.roles.categorical]
        reader = Reader(path, Options(like=schema, labelled=False, carry=carry, **options))
        cells = np.hstack([batch.carried for batch in reader.decoded()])
        columns |= zip((n for n in schema.features if n in schema.categorical), cells, strict=True)
    return columns


def part(columns, start, length):
    return {name: values[start : start + length] for name, values in columns.items()}


def compared(path, options):
    """The rows, the labels that differ, and the greatest difference of a probability."""
    model = rosenblatt.train(path, split=0.5, **options)
    session = exported(model)
    columns = raw_columns(path, model, session, options)
    labels, probabilities = model.predict(path), model.predict_proba(path)
    starts = range(0, len(labels), ROWS_AT_ONCE)
    answers = [session.run(None, part(columns, start, ROWS_AT_ONCE)) for start in starts]
    their_labels, theirs = map(np.concatenate, zip(*answers, strict=True))
    return len(labels), (their_labels != labels).sum(), np.abs(theirs - probabilities).max()


def agreement(groups):
    title = "ONNX Runtime against `predict`, on every row; trained on half of the rows"
    heading(title, "sets", "model", "rows", "other labels", "largest difference of a probability")
    for group, sets in groups.items():
        for name, more in MODELS.items() if sets else ():
            results = [compared(path, options | more) for path, options in sets.items()]
            rows, n_other, gaps = zip(*results, strict=True)
            line(f"{len(sets)} {group}", name, f"{sum(rows):,}", sum(n_other), f"{max(gaps):.0e}")


def one_row(path, options):
    """The time of ONNX Runtime, and that of `predict_proba` on a dict."""
    model = rosenblatt.train(path, **options)
    session = exported(model)
    columns = raw_columns(path, model, session, options)
    feeds = [part(columns, row, 1) for row in range(TIMED_ROWS)]
    dicts = [{name: values.item() for name, values in feed.items()} for feed in feeds]
    times = race(
        lambda: [session.run(None, feed) for feed in feeds],
        lambda: [model.predict_proba(record) for record in dicts],
    )
    return [duration(seconds / TIMED_ROWS) for seconds in times]


def last_column(path):
    return str(pd.read_csv(path, header=None, nrows=1).shape[1])


def main():
    warnings.simplefilter("ignore")
    tables = {path: TABLES[path.name] for path in sorted(FOLDER.rglob("*")) if path.name in TABLES}
    keel = {path: {"label": last_column(path)} for path in sorted(FOLDER.rglob("keel/*.dat*"))}
    agreement({"tables": tables, "from KEEL": keel})
    for path in (path for path in tables if path.name == "telco.csv.gz"):
        heading("One row of Telco, 19 columns", "model", "ONNX Runtime", "`predict_proba`")
        for name, options in MODELS.items():
            line(name, *one_row(path, options))


if __name__ == "__main__":
    main()
