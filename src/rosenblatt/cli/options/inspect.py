"""The options of `rosenblatt inspect`."""

import argparse

from rosenblatt.cli.console import add_json_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  rosenblatt inspect model.npz"
    parser.add_argument("model", metavar="MODEL", help="a file saved by a command or by save_model")
    add_json_option(parser)
