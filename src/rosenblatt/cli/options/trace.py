"""The options of `rosenblatt trace`."""

import argparse
import re

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.files import add_file_options
from rosenblatt.textbook import run as textbook
from rosenblatt.views.trace import formats

EXAMPLES = """examples:
  rosenblatt trace example:book
  rosenblatt trace example:book --form dual --lang zh -o handout.tex
  rosenblatt trace example:book --order 1,3,3,3,2,3,3,3,1,3,3 --explain
  rosenblatt trace example:and --eta 0.1 --plot steps.gif
  rosenblatt trace in.txt -o steps.html"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument("file", metavar="FILE", help="labelled rows: a path, - or example:NAME")
    add_file_options(parser)

    add = parser.add_argument_group("the run").add_argument
    add("--form", choices=textbook.FORMS, default="primal", help="table 2.1 or 2.2 (primal)")
    add("--order", default="first", help="first (the default), cyclic, random, or rows: 1,3,3")
    add("--eta", default="1", help="the learning rate, such as 0.1 or 1/3 (1)")
    add("--init", type=items, metavar="w1,...,wn,b", help="the starting weights (0)")
    add("--seed", type=int, default=0, help="for --order random (0)")
    cap = textbook.DEFAULT_CAP
    add("--max-updates", type=int, default=cap, metavar="N", help=f"stop after N updates ({cap})")

    add = parser.add_argument_group("output").add_argument
    add("--explain", action="store_true", help="show the arithmetic of each update")
    add(
        "-o", "--output", metavar="OUT", help=f"write it all to a file: {' '.join(formats.FORMATS)}"
    )
    add("--plot", metavar="PICTURE", help="draw it as PNG, SVG, PDF, or an animated GIF")
    add("--format", choices=formats.FORMATS.values(), help="print it all in this format")
    add_json_option(parser)


def items(text: str) -> list[str]:
    """Split at commas, Chinese ones too, or else at spaces."""
    return re.split(r"\s*[,，、]\s*|\s+", text.strip("()[] ").rstrip(",，"))
