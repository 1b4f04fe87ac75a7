"""The options of `rosenblatt inspect`."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.language import tr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("example:") + "\n  rosenblatt inspect model.npz"
    parser.add_argument(
        "model", metavar="MODEL", help=tr("a file saved by a command or by save_model")
    )
    add_json_option(parser)
