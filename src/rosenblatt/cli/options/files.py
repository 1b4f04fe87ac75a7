"""The options that say how to read a file."""

import argparse


def add_file_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading the file", "A COLUMN is a name, or a number that counts from 1."
    )
    group.add_argument("--label", metavar="COLUMN", help="the label column (usually the last)")
    group.add_argument(
        "--positive", metavar="LABEL", help="the positive class; all others become the negative"
    )
    group.add_argument(
        "--drop",
        metavar="COLUMN",
        action="append",
        default=[],
        help="leave it out; may be repeated",
    )
    group.add_argument(
        "--keep",
        metavar="COLUMN",
        action="append",
        default=[],
        help="use it although it looks like an identifier or free text; may be repeated",
    )
    group.add_argument("--encoding", help="such as big5; UTF-8, UTF-16, GBK and cp1252 are found")
    group.add_argument("--sheet", help="a workbook's sheet, by name or number (default: the first)")
