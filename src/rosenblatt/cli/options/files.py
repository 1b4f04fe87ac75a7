"""The options that say how to read a file."""

import argparse
from typing import Any

from rosenblatt.language import tr, trc


def add_file_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        tr("reading the file"),
        tr("A COLUMN is a name, or a number that counts from 1. A list has commas, as in a,b."),
    ).add_argument
    several: Any = {"action": "append", "default": []}
    add("--label", metavar="COLUMN", help=tr("the label column (usually the last)"))
    add("--features", metavar="COLUMNS", help=tr("use only these"), **several)
    add("--drop", metavar="COLUMNS", help=tr("leave these out"), **several)
    add("--keep", metavar="COLUMNS", help=tr("use these, whatever they look like"), **several)
    add("--text", metavar="COLUMNS", help=tr("read these as text: words and bigrams"), **several)
    add(
        "--categorical",
        metavar="COLUMNS",
        help=tr("read these as categories, even numbers"),
        **several,
    )
    add("--dates", metavar="COLUMNS", help=tr("read these as dates or times"), **several)
    add("--classes", metavar="LABELS", help=tr("use only the rows of these classes"), **several)
    add(
        "--positive", metavar="LABEL", help=tr("the positive class; all others become the negative")
    )
    either = argparse.BooleanOptionalAction
    add("--header", action=either, help=tr("whether the first line names the columns"))
    add(
        "--comments",
        action=either,
        help=tr("whether lines that begin with #, %% or // are comments"),
    )
    add("--day-first", action=either, help=tr("whether 03/04/2024 is in April"))
    add(
        "--skip-lines",
        metavar="LINES",
        type=lines,
        action="extend",
        default=[],
        help=trc("lines", "leave these out"),
    )
    add(
        "--index-base",
        type=int,
        choices=[0, 1],
        help=tr("the first feature's index in a LIBSVM file"),
    )
    add("--encoding", help=tr("such as big5; UTF-8, UTF-16, GBK and cp1252 are found"))
    add("--sheet", help=tr("of a workbook, by name or number; of arrays, train or test"))


def lines(text: str) -> list[int]:
    return [int(part) for part in text.replace("，", ",").split(",")]
