"""rosenblatt check FILE"""

import argparse
import io
import math
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack, redirect_stderr

import numpy as np

from rosenblatt.cli.console import check_output, print_json, remark
from rosenblatt.cli.reading import read_file
from rosenblatt.errors import InputError
from rosenblatt.exact import shortest_decimals
from rosenblatt.layouts import as_dense
from rosenblatt.reading import Dataset, limits
from rosenblatt.separability.check import check_classes
from rosenblatt.separability.result import SEPARABLE, Separability
from rosenblatt.separability.system import ExactRows
from rosenblatt.views import verdict

# A file with more values than this is not read a second time for its exact digits.
TYPED_VALUES = 250_000


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.file)
    check_output(args.plot, args.file, args.output)
    if args.plot:
        from rosenblatt.views.figure import check_picture_path

        check_picture_path(args.plot)

    data = _read(args)
    assert data.codes is not None
    result = check_classes(
        data.X, data.codes, data.classes, _as_typed(data), args.budget, args.multiclass
    )
    if args.output:
        _save(result, data, args.output)
    if args.plot:
        from rosenblatt.views.verdict_plot import plot_verdict

        plot_verdict(args.plot, result, data.X, data.codes, data.schema.names)
        remark(f"Saved the picture to {args.plot}")
    if args.json:
        print_json(verdict.as_json(result) | {"n_rows": len(data.codes)})
    else:
        print(verdict.as_text(result, data.schema.names, first=1))


def _read(args: argparse.Namespace) -> Dataset:
    """Read the file, and again with its numbers as typed if it turns out to be small enough."""
    path, name = args.file, "standard input" if args.file == "-" else args.file
    with ExitStack() as stack:
        if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
            pipe = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
            path = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "input")
            with open(path, "wb") as copy:
                shutil.copyfileobj(pipe, copy)
        stack.enter_context(redirect_stderr(io.StringIO()))  # the summary is given once, below
        try:
            data = read_file(path, args)
            data.require_complete()
            if data.X.size <= TYPED_VALUES and math.prod(data.X.shape) <= limits.EXACT_CELLS:
                data = read_file(path, args, exact=True)
        except InputError as error:
            raise InputError(str(error).replace(path, name)) from None
    for line in data.summary:
        remark(line.replace(path, name))
    if data.exact is None:
        remark("In a file this large, a number of more than 15 digits is first rounded to a float.")
    return data


def _as_typed(data: Dataset) -> ExactRows:
    if (typed := data.exact) is None:
        return lambda rows, columns: shortest_decimals(as_dense(data.X[rows][:, columns]))
    return lambda rows, columns: np.array([typed[row] for row in rows], dtype=object)[:, columns]


def _save(result: Separability, data: Dataset, path: str) -> None:
    if result.verdict != SEPARABLE:
        remark(f"Did not write {path}: no separator was found. `rosenblatt train` fits any data.")
        return
    from rosenblatt.model.file import write_model
    from rosenblatt.model.model import Model

    model = Model.from_weights(data.schema, result.w, result.b) if result.fits_floats else None
    if model is None or (model.predict_codes(data.X) != data.codes).any():
        remark(f"Did not write {path}: floating-point numbers cannot hold the separator.")
        return
    write_model(model, path)
    remark(f"Saved the separator to {path}")
