"""The options of `rosenblatt train-tagger`."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.corpus import add_corpus_options
from rosenblatt.language import tr

EXAMPLES = """
  rosenblatt train-tagger example:tags -o tagger.npz
  rosenblatt train-tagger train.conllu --test dev.conllu --label xpos
  rosenblatt train-tagger names.txt --split 0.9 --features 1
  rosenblatt train-tagger example:words --segment -o segmenter.npz"""


def margin(text: str) -> str | float:
    return text if text == "auto" else float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("examples:") + EXAMPLES
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help=tr("tagged sentences: a path, - or example:NAME"))
    add("--segment", action="store_true", help=tr("learn to split text, from words between spaces"))
    add("-o", "--output", metavar="MODEL", help=tr("save the model, such as tagger.npz"))
    add("--from", dest="from_", metavar="MODEL", help=tr("go on from a saved model"))
    add_json_option(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--split",
        type=float,
        metavar="TRAIN_FRACTION",
        help=tr("train on this share, test the rest"),
    )
    add("--test", metavar="FILE", help=tr("test on this file"))

    group = parser.add_argument_group(
        tr("reading the file"), tr("A COLUMN is a number that counts from 1, or a name in CoNLL-U.")
    )
    add = group.add_argument
    add("--label", metavar="COLUMN", help=tr("the column of the tags (the last, or upos)"))
    add(
        "--features",
        metavar="COLUMNS",
        action="append",
        default=[],
        help=tr(
            "the column of the words, then any others, as in 1,2 (all before the tags, or form)"
        ),
    )
    add("--encoding", help=tr("such as big5; UTF-8, UTF-16, GBK and cp1252 are found"))
    add_corpus_options(group)

    add = parser.add_argument_group(tr("training")).add_argument
    add("--epochs", type=int, metavar="N", help=tr("make N passes, unless one is clean (10)"))
    add("--margin", type=margin, metavar="M", help=tr("the lead to ask for each wrong tag (auto)"))
    add("--seed", type=int, help=tr("for the split and the order (0)"))
