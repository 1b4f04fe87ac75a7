"""The options of `rosenblatt predict`."""

import argparse

from rosenblatt.cli.options.corpus import add_corpus_options
from rosenblatt.cli.options.files import add_file_options
from rosenblatt.language import tr

EXAMPLES = """
  rosenblatt predict model.npz new.csv
  rosenblatt predict model.npz new.xlsx --id Id --scores -o predictions.csv
  rosenblatt predict tagger.npz new.conllu -o tagged.conllu"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help=tr("a file saved by train, train-tagger or check")
    )
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        help=tr("a path, - or example:NAME; labels are optional"),
    )
    parser.add_argument(
        "-o", "--output", metavar="OUTPUT", help=tr("write here, not to standard output")
    )
    parser.add_argument(
        "--id",
        metavar="COLUMN",
        action="append",
        default=[],
        help=tr("copy this column of FILE to the output; may be repeated"),
    )
    parser.add_argument("--scores", action="store_true", help=tr("add each row's score, w·x + b"))
    parser.add_argument(
        "--probabilities", action="store_true", help=tr("add a column p(LABEL) for each class")
    )
    add_file_options(parser)
    add_corpus_options(parser.add_argument_group(tr("for a tagger or a segmenter")))
    parser.epilog = tr("examples:") + EXAMPLES
