"""The options of `rosenblatt evaluate`."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.files import add_file_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  rosenblatt evaluate model.npz test.csv"
    parser.add_argument("model", metavar="MODEL", help="a file saved by train -o")
    parser.add_argument(
        "files", metavar="FILE", nargs="+", help="labelled rows: a path, - or example:NAME"
    )
    add_file_options(parser)
    add_json_option(parser)
