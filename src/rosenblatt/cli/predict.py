"""`rosenblatt predict`: label the rows of a file with a saved model."""

import argparse
import sys
from contextlib import nullcontext

import numpy as np

from rosenblatt.atomic import replacing
from rosenblatt.cli.console import check_output, remark
from rosenblatt.cli.reading import add_file_options, read_file
from rosenblatt.data.wording import count
from rosenblatt.model.file import read_model
from rosenblatt.views.spreadsheet import cell, cells, write_columns, write_csv

CELLS_AT_ONCE = 200_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file saved by train or check")
    parser.add_argument(
        "file", metavar="FILE", help="a path, - or example:NAME; labels are optional"
    )
    parser.add_argument("-o", "--output", metavar="CSV", help="write here, not to standard output")
    parser.add_argument(
        "--id",
        metavar="COLUMN",
        action="append",
        default=[],
        help="copy this column of FILE to the output; may be repeated",
    )
    parser.add_argument("--scores", action="store_true", help="add each row's score, w·x + b")
    add_file_options(parser)
    parser.epilog = """examples:
  rosenblatt predict model.npz new.csv
  rosenblatt predict model.npz new.xlsx --id Id --scores -o predictions.csv"""


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model, args.file)
    model = read_model(args.model)
    data = read_file(args.file, args, like=model.schema, labelled=False, carry=args.id)
    n_rows, classes = data.X.shape[0], model.schema.classes
    if isinstance(data.X, np.ndarray) and np.isnan(data.X.min()):
        gaps = int(np.isnan(data.X).any(axis=1).sum())
        remark(f"Filled missing values from the training data in {count(gaps, 'row')}.")
    # Everything that can fail comes before the first line of output.
    codes = model.predict_codes(data.X)
    scores = model.scores(data.X).reshape(n_rows, -1) if args.scores else np.empty((n_rows, 0))

    ours = ["prediction"]
    if args.scores:
        ours += ["score"] if scores.shape[1] == 1 else [f"score {name}" for name in classes]
    headings = [f"input {name}" if name in ours else name for name in data.carried] + ours
    texts = [headings, classes, *data.carried.values()]
    bom = args.output is not None and not all("".join(column).isascii() for column in texts)
    labels = np.array([cell(name) for name in classes], object)
    step = CELLS_AT_ONCE // len(headings) + 1
    with replacing(args.output) if args.output else nullcontext(sys.stdout.buffer) as file:
        write_csv(file, headings, [], bom=bom)
        for start in range(0, n_rows, step):
            some = slice(start, start + step)
            columns = [cells(column[some]) for column in data.carried.values()]
            columns.append(labels[codes[some]].tolist())
            columns += [list(map(repr, column)) for column in scores[some].T.tolist()]
            write_columns(file, columns)
    if args.output:
        remark(f"Wrote {count(n_rows, 'prediction')} to {args.output}.")
