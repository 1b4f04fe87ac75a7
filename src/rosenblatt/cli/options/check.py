"""The options of `rosenblatt check`."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.files import add_file_options
from rosenblatt.language import tr
from rosenblatt.separability.check import BUDGET

EXAMPLES = """
  rosenblatt check example:book -o widest.npz
  rosenblatt check example:book --no-bias
  rosenblatt check example:xor --plot xor.png
  rosenblatt check example:iris --positive setosa"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help=tr("a path, - for standard input, or example:NAME")
    )
    parser.add_argument("-o", "--output", metavar="MODEL", help=tr("save the widest separator"))
    parser.add_argument(
        "--plot",
        metavar="PICTURE",
        help=tr("draw the hulls, and the margin or the point they share (.png, .svg or .pdf)"),
    )
    parser.add_argument(
        "--budget",
        metavar="WORK",
        type=float,
        default=BUDGET,
        help=tr("the most multiply-adds to spend on one question (default: %(default)g)"),
    )
    parser.add_argument(
        "--multiclass",
        choices=["joint", "ovr"],
        default="joint",
        help=tr(
            "for more than two classes: the joint rule, or each class against the rest (joint)"
        ),
    )
    parser.add_argument(
        "--no-bias", action="store_true", help=tr("no b: the hyperplane passes through the origin")
    )
    add_json_option(parser)
    add_file_options(parser)
    parser.epilog = tr("examples:") + EXAMPLES
