"""The options of `rosenblatt trace`."""

import argparse
import re

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.files import add_file_options
from rosenblatt.language import tr
from rosenblatt.textbook import run as textbook
from rosenblatt.views.trace import formats

EXAMPLES = """
  rosenblatt trace example:book
  rosenblatt trace example:book --form dual --lang zh -o handout.tex
  rosenblatt trace example:book --order 1,3,3,3,2,3,3,3,1,3,3 --explain
  rosenblatt trace example:and --eta 0.1 --plot steps.gif
  rosenblatt trace example:book --step 5 --plot slide.png
  rosenblatt trace in.txt -o steps.html"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("examples:") + EXAMPLES
    parser.add_argument("file", metavar="FILE", help=tr("labelled rows: a path, - or example:NAME"))
    add_file_options(parser)

    add = parser.add_argument_group(tr("the run")).add_argument
    add("--form", choices=textbook.FORMS, default="primal", help=tr("table 2.1 or 2.2 (primal)"))
    add("--order", default="first", help=tr("first (the default), cyclic, random, or rows: 1,3,3"))
    add("--eta", default="1", help=tr("the learning rate, such as 0.1 or 1/3 (1)"))
    add("--init", type=items, metavar="w1,...,wn,b", help=tr("the starting weights (0)"))
    add("--no-bias", action="store_true", help=tr("no b: the hyperplane passes through the origin"))
    add("--seed", type=int, default=0, help=tr("for --order random (0)"))
    cap = textbook.DEFAULT_CAP
    add(
        "--max-updates",
        type=int,
        default=cap,
        metavar="N",
        help=tr("stop after N updates ({cap})", cap=cap),
    )

    add = parser.add_argument_group(tr("output")).add_argument
    add("--explain", action="store_true", help=tr("show the arithmetic of each update"))
    suffixes = " ".join(formats.FORMATS)
    add(
        "-o",
        "--output",
        metavar="OUT",
        help=tr("write it all to a file: {suffixes}", suffixes=suffixes),
    )
    add("--plot", metavar="PICTURE", help=tr("draw it as PNG, SVG, PDF, or an animated GIF"))
    add(
        "--step",
        type=int,
        metavar="K",
        help=tr("with --plot: a slide of update K and its arithmetic"),
    )
    add("--format", choices=formats.FORMATS.values(), help=tr("print it all in this format"))
    add_json_option(parser)


def items(text: str) -> list[str]:
    """Split at commas, Chinese ones too, or else at spaces."""
    return re.split(r"\s*[,，、]\s*|\s+", text.strip("()[] ").rstrip(",，"))
