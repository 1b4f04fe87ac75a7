"""The options of `rosenblatt exercises`."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.language import tr
from rosenblatt.textbook.exercises import SHEET_FORMS, SHEET_ORDERS, Request
from rosenblatt.views.trace.formats import FORMATS

EXAMPLES = """
  rosenblatt exercises --count 30
  rosenblatt exercises --seed 7 --form mixed --inseparable 20% -o week3.tex
  rosenblatt exercises --points 3 --updates 2-4 --no-bias -o quiz.md"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("examples:") + EXAMPLES
    add = parser.add_argument_group(tr("the exercises")).add_argument

    def add_number(field: str, help: str) -> None:
        add(option(field), type=int, default=getattr(Request, field), metavar="N", help=help)

    add_number("count", tr("how many (%(default)s)"))
    add_number("seed", tr("another seed gives other exercises (%(default)s)"))
    updates = "{}-{}".format(*Request.updates)
    add(
        "--updates",
        default=updates,
        metavar="MIN-MAX",
        help=tr("the updates of each run (%(default)s)"),
    )
    add(
        "--form",
        choices=SHEET_FORMS,
        default="primal",
        help=tr("mixed takes both in turn (primal)"),
    )
    add(
        "--inseparable",
        default="0",
        metavar="N",
        help=tr("how many are not separable: a number, or a share such as 20%% (0)"),
    )
    add_number("points", tr("the points in each (%(default)s)"))
    add_number("dimensions", tr("the features of a point; 1 or 2 give a picture (%(default)s)"))
    add_number("max_coordinate", tr("coordinates run from -N to N (%(default)s)"))
    add(
        "--order",
        choices=SHEET_ORDERS,
        default="first",
        help=tr("which mistake is corrected next (first)"),
    )
    add("--no-bias", action="store_true", help=tr("no b: the hyperplane passes through the origin"))

    add = parser.add_argument_group(tr("output")).add_argument
    add(
        "-o",
        "--output",
        metavar="FILE",
        help=tr("the question sheet: {suffixes} (exercises.html)", suffixes=" ".join(FORMATS)),
    )
    add("--answers", metavar="FILE", help=tr("the answer key (the sheet's name, with -answers)"))
    add_json_option(parser)


def option(field: str) -> str:
    return "--" + field.replace("_", "-")
