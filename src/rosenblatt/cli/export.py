"""`rosenblatt export`: write a saved model as an ONNX file."""

import argparse

from rosenblatt.atomic import check_output
from rosenblatt.cli import status
from rosenblatt.cli.console import remark
from rosenblatt.errors import InputError
from rosenblatt.model.file import read_model
from rosenblatt.reading.wording import count, listing, quoted


def run(args: argparse.Namespace) -> None:
    try:
        from rosenblatt.model.onnx.file import write_onnx
    except ImportError as error:
        raise InputError(str(error)) from None
    check_output(args.output, args.model)
    model = read_model(args.model)
    with status.working("Exporting"):
        inputs, outputs = write_onnx(model, args.output)

    schema = model.schema
    remark(f"Wrote {args.output}.")
    if not inputs:
        remark(f"Input: X, a matrix of doubles with {count(schema.width, 'column')}.")
    for kind, is_text in (("doubles", False), ("strings", True)):
        if names := [name for c, name in inputs.items() if (c in schema.categorical) == is_text]:
            remark(f"Inputs of {kind}: {listing(names, 20)}.")
    for column, name in inputs.items():
        if name != column:
            remark(f"ONNX cannot have an input {quoted(column)} here, so it is {quoted(name)}.")
    if model.calibration:
        remark(f"Outputs: label, and probabilities of {listing(model.classes_.tolist())}.")
    else:
        remark(f"Outputs: {' and '.join(outputs)}. This model has no probabilities.")
