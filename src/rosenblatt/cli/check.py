"""rosenblatt check FILE"""

import argparse
import math
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np

from rosenblatt.atomic import check_output
from rosenblatt.cli import status
from rosenblatt.cli.console import print_json, remark
from rosenblatt.cli.reading import file_options, read_all
from rosenblatt.exact import shortest_decimals
from rosenblatt.language import tr
from rosenblatt.layouts import as_dense
from rosenblatt.reading import limits
from rosenblatt.reading.dataset import Dataset
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import file_rows
from rosenblatt.separability.check import check_classes
from rosenblatt.separability.result import NOT_SEPARABLE, SEPARABLE, Separability
from rosenblatt.views import verdict, verdict_report

# A file with more values than this is not read a second time for its exact digits.
TYPED_VALUES = 250_000


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.file)
    check_output(args.plot, args.file, args.output)
    if args.plot:
        from rosenblatt.views.figure import check_picture_path

        check_picture_path(args.plot)

    with ExitStack() as stack:
        reader, data = _read(args, stack)
        result, rows = _check_complete_rows(reader, data, args)
    remark(*data.summary)
    if data.exact is None:
        remark(
            tr("In a file this large, a number of more than 15 digits is first rounded to a float.")
        )
    if len(rows) < data.records.n_rows:
        remark(
            tr("Rows with a missing value were left out. The others prove it, whatever is missing.")
        )
    if args.output:
        _save(result, data, args)
    if args.plot:
        with status.working(tr("Drawing")):
            from rosenblatt.views.verdict_plot import plot_verdict

            codes = data.records.labels[rows]
            plot_verdict(args.plot, result, data.X[rows], codes, data.schema.names)
        remark(tr("Saved the picture to {path}", path=args.plot))
    result = _renumbered(result, lambda some: file_rows(data.unwanted, rows[some].tolist()))
    if args.json:
        print_json(verdict.as_json(result) | {"n_rows": data.records.n_rows})
    else:
        print(verdict_report.as_text(result, data.schema.names, first=1))


def _read(args: argparse.Namespace, stack: ExitStack) -> tuple[Reader, Dataset]:
    """Read the file, and again with its numbers as typed if it turns out to be small enough."""
    path, name = args.file, tr("standard input") if args.file == "-" else args.file
    if path == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        pipe = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))  # noqa: SIM115
        path = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "input")
        with status.working(tr("Reading")), open(path, "wb") as copy:
            shutil.copyfileobj(pipe, copy)
    data = read_all(reader := Reader(path, file_options(args), name=name))
    if data.X.size <= TYPED_VALUES and math.prod(data.X.shape) <= limits.EXACT_CELLS:
        data = read_all(Reader(path, file_options(args, exact=True, is_complete=False), name=name))
    return reader, data


def _check_complete_rows(
    reader: Reader, data: Dataset, args: argparse.Namespace
) -> tuple[Separability, np.ndarray]:
    """The verdict, and the rows that it rests on. Only "not separable" holds without all rows."""
    rows, result = np.flatnonzero(data.records.missing() == 0), None
    is_whole, codes, typed = len(rows) == data.records.n_rows, data.records.labels[rows], data.exact
    X = data.X if is_whole else data.X[rows]

    def as_typed(some: Any, columns: Any) -> np.ndarray:
        if typed is None:
            return shortest_decimals(as_dense(X[some][:, columns]))
        return np.array([typed[row] for row in rows[some]], dtype=object)[:, columns]

    if len(np.unique(codes)) == len(data.classes):
        with status.working(tr("Searching"), may_end_early=True) as step:
            result = check_classes(
                X,
                codes,
                data.classes,
                as_typed,
                args.budget,
                args.multiclass,
                step,
                fit_intercept=not args.no_bias,
            )
    if not is_whole and (result is None or result.verdict != NOT_SEPARABLE):
        reader.require_complete(data.records)
    assert result is not None
    return result, rows


def _renumbered(result: Separability, in_file: Callable[[list[int]], list[int]]) -> Separability:
    """The result with its rows numbered as in the file."""
    witness, parts = result.witness, result.per_class
    return replace(
        result,
        support=result.support and in_file(result.support),
        witness=witness and replace(witness, rows=in_file(witness.rows)),
        per_class=parts and [_renumbered(part, in_file) for part in parts],
    )


def _save(result: Separability, data: Dataset, args: argparse.Namespace) -> None:
    path = args.output
    if result.verdict != SEPARABLE:
        remark(
            tr(
                "Did not write {path}: no separator was found. `rosenblatt train` fits any data.",
                path=path,
            )
        )
        return
    from rosenblatt.model.file import write_model
    from rosenblatt.model.model import Model

    weights: Any = result.w, result.b
    model = (
        Model.from_weights(
            data.schema, *weights, multiclass=args.multiclass, fit_intercept=not args.no_bias
        )
        if result.fits_floats
        else None
    )
    if model is None or (model.predict_codes(data.X) != data.codes).any():
        remark(
            tr("Did not write {path}: floating-point numbers cannot hold the separator.", path=path)
        )
        return
    model.origin = {"source": [os.path.basename(args.file)]}
    write_model(model, path)
    remark(tr("Saved the separator to {path}", path=path))
