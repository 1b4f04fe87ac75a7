"""The options of `rosenblatt export`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  rosenblatt export model.npz -o model.onnx"
    parser.add_argument("model", metavar="MODEL", help="a file saved by train, check or save_model")
    parser.add_argument(
        "-o", "--output", metavar="FILE.onnx", required=True, help="the file to write"
    )
