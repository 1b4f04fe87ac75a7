"""The options of `rosenblatt play`."""

import argparse

from rosenblatt.cli.options.files import add_file_options
from rosenblatt.cli.options.trace import items
from rosenblatt.language import tr
from rosenblatt.textbook.run import FORMS

EXAMPLES = """
  rosenblatt play
  rosenblatt play example:xor --lang zh
  rosenblatt play points.csv --form dual --eta 0.5
  rosenblatt play example:iris --features 1,2 --positive setosa"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("examples:") + EXAMPLES
    add = parser.add_argument
    add(
        "file",
        metavar="FILE",
        nargs="?",
        default="example:book",
        help=tr("points with one or two features: a path or example:NAME (the book's points)"),
    )
    add("--port", type=int, default=0, help=tr("the port on this computer (any free one)"))
    add("--no-browser", action="store_true", help=tr("only print the page's address"))
    add_file_options(parser)

    add = parser.add_argument_group(tr("the run")).add_argument
    add("--form", choices=FORMS, default="primal", help=tr("table 2.1 or 2.2 (primal)"))
    add("--order", default="first", help=tr("first (the default), cyclic, random, or rows: 1,3,3"))
    add("--eta", default="1", help=tr("the learning rate, such as 0.1 or 1/3 (1)"))
    add("--init", type=items, metavar="w1,w2,b", help=tr("the starting weights (0)"))
    add("--seed", type=int, default=0, help=tr("for --order random (0)"))
