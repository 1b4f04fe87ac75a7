"""The options of `rosenblatt export`."""

import argparse

from rosenblatt.language import tr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("example:") + "\n  rosenblatt export model.npz -o model.onnx"
    parser.add_argument(
        "model", metavar="MODEL", help=tr("a file saved by train, check or save_model")
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE.onnx", required=True, help=tr("the file to write")
    )
