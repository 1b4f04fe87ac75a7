"""The options of `rosenblatt train-tagger`."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.corpus import add_corpus_options

EXAMPLES = """examples:
  rosenblatt train-tagger example:tags -o tagger.npz
  rosenblatt train-tagger train.conllu --test dev.conllu --label xpos
  rosenblatt train-tagger names.txt --split 0.9 --features 1
  rosenblatt train-tagger example:words --segment -o segmenter.npz"""


def margin(text: str) -> str | float:
    return text if text == "auto" else float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="tagged sentences: a path, - or example:NAME")
    add("--segment", action="store_true", help="learn to split text, from words between spaces")
    add("-o", "--output", metavar="MODEL", help="save the model, such as tagger.npz")
    add("--from", dest="from_", metavar="MODEL", help="go on from a saved model")
    add_json_option(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--split", type=float, metavar="TRAIN_FRACTION", help="train on this share, test the rest")
    add("--test", metavar="FILE", help="test on this file")

    group = parser.add_argument_group(
        "reading the file", "A COLUMN is a number that counts from 1, or a name in CoNLL-U."
    )
    add = group.add_argument
    add("--label", metavar="COLUMN", help="the column of the tags (the last, or upos)")
    add(
        "--features",
        metavar="COLUMNS",
        action="append",
        default=[],
        help="the column of the words, then any others, as in 1,2 (all before the tags, or form)",
    )
    add("--encoding", help="such as big5; UTF-8, UTF-16, GBK and cp1252 are found")
    add_corpus_options(group)

    add = parser.add_argument_group("training").add_argument
    add("--epochs", type=int, metavar="N", help="make N passes, unless one is clean (10)")
    add("--margin", type=margin, metavar="M", help="the lead to ask for each wrong tag (auto)")
    add("--seed", type=int, help="for the split and the order (0)")
