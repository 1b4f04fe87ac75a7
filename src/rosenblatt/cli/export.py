"""`rosenblatt export`: write a saved model as an ONNX file."""

import argparse

from rosenblatt.atomic import check_output
from rosenblatt.cli import status
from rosenblatt.cli.console import remark
from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.model.file import read_model
from rosenblatt.reading.wording import listing, quoted


def run(args: argparse.Namespace) -> None:
    try:
        from rosenblatt.model.onnx.file import write_onnx
    except ImportError as error:
        raise InputError(str(error)) from None
    check_output(args.output, args.model)
    model = read_model(args.model)
    with status.working(tr("Exporting")):
        inputs = write_onnx(model, args.output).inputs

    schema = model.schema
    remark(tr("Wrote {path}.", path=args.output))
    if not inputs:
        remark(
            trn(
                "Input: X, a matrix of doubles with {n:,} column.",
                "Input: X, a matrix of doubles with {n:,} columns.",
                n=schema.width,
            )
        )
    if numbers := [name for column, name in inputs.items() if column not in schema.categorical]:
        remark(tr("Inputs of doubles: {names}.", names=listing(numbers, 20)))
    if texts := [name for column, name in inputs.items() if column in schema.categorical]:
        remark(tr("Inputs of strings: {names}.", names=listing(texts, 20)))
    for column, name in inputs.items():
        if name != column:
            remark(
                tr(
                    "ONNX cannot have an input {column} here, so it is {name}.",
                    column=quoted(column),
                    name=quoted(name),
                )
            )
    if model.calibration:
        remark(
            tr(
                "Outputs: label, and probabilities of {classes}.",
                classes=listing(model.classes_.tolist()),
            )
        )
    else:
        remark(tr("Outputs: label and scores. This model has no probabilities."))
