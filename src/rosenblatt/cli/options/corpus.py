"""The options that only taggers and segmenters have."""

import argparse
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.tagging.layout import FORMATS


def add_corpus_options(group: Any) -> None:
    add = group.add_argument
    add(
        "--format",
        choices=FORMATS,
        help=tr("CoNLL-U, CoNLL columns, word/TAG lines or plain lines"),
    )
    add("--words", metavar="FILE", help=tr("words that a segmenter keeps whole, one on each line"))


def refuse_corpus_options(args: argparse.Namespace) -> None:
    for name in ("format", "words"):
        if getattr(args, name):
            raise InputError(
                tr("--{option} is for the models of train-tagger. Leave it out.", option=name)
            )
