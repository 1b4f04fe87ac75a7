"""The options of `rosenblatt evaluate`."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.corpus import add_corpus_options
from rosenblatt.cli.options.files import add_file_options
from rosenblatt.language import tr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("example:") + "\n  rosenblatt evaluate model.npz test.csv"
    parser.add_argument("model", metavar="MODEL", help=tr("a file saved by train or train-tagger"))
    parser.add_argument(
        "files", metavar="FILE", nargs="+", help=tr("labelled rows: a path, - or example:NAME")
    )
    add_file_options(parser)
    add_corpus_options(parser.add_argument_group(tr("for a tagger or a segmenter")))
    add_json_option(parser)
