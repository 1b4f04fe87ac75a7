"""What `predict`, `evaluate` and `inspect` do with a tagger or a segmenter."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

from rosenblatt.atomic import replacing
from rosenblatt.cli import status
from rosenblatt.cli.console import print_json, remark
from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.dataset import FILE_OPTIONS
from rosenblatt.tagging.corpus import Corpus, text_lines
from rosenblatt.tagging.formats import Sentence, tagged_lines
from rosenblatt.tagging.layout import TEXT, Expected, Layout, Request
from rosenblatt.tagging.segmenter import SegmenterModel
from rosenblatt.tagging.word_list import WordList
from rosenblatt.views import tagging as view
from rosenblatt.views.terminal import escape_control_characters

TABLE_OPTIONS = {*FILE_OPTIONS, "id", "scores", "probabilities"} - {"label", "features", "encoding"}


def predict(model: Any, args: argparse.Namespace) -> None:
    n_sentences, is_terminal = 0, not args.output and sys.stdout.isatty()
    with replacing(args.output) if args.output else nullcontext(sys.stdout.buffer) as file:
        for batch, layout in _batches(model, args, labelled=False):
            n_sentences += sum(bool(sentence.tokens) for sentence in batch)
            lines = _predicted_lines(model, batch, layout)
            if is_terminal:
                cells = (map(escape_control_characters, line.split("\t")) for line in lines)
                sys.stdout.write("".join("\t".join(line) + "\n" for line in cells))
            else:
                file.write("\n".join([*lines, ""]).encode())
    if args.output:
        remark(
            trn(
                "Wrote {n:,} sentence to {path}.",
                "Wrote {n:,} sentences to {path}.",
                n=n_sentences,
                path=args.output,
            )
        )


def evaluate(model: Any, args: argparse.Namespace) -> None:
    tag_of = {str(tag): tag for tag in model.tags}  # A tagger from Python may have integers.
    figures = model.evaluate(
        ([s.tokens for s in batch], [[tag_of.get(tag, tag) for tag in s.tags] for s in batch])
        for batch, _ in _batches(model, args, labelled=True)
    )
    if args.json:
        print_json(figures)
    else:
        print(view.evaluation_report(model, figures))


def inspect(model: Any, args: argparse.Namespace) -> None:
    if args.json:
        print_json(view.inspection_as_json(model))
    else:
        print(view.inspection(model))


def request_for(
    model: Any, args: argparse.Namespace, *, segment: bool = False, labelled: bool = True
) -> Request:
    """Return how to read files for this model, which may be None."""
    segment, like = segment or isinstance(model, SegmenterModel), None
    if model and not segment:
        if model.features.words is None:
            raise InputError(
                tr(
                    "This tagger was trained on features from your own code, so it cannot read "
                    "words from a file. Use it from Python, with load_model."
                )
            )
        features, tags = model.features, set(map(str, model.tags))
        words = features.words
        second_column = features.values("column2") if features.n_columns > 1 else ()
        by_character = all(len(word) == 1 for word in words) and not "".join(words).isascii()
        like = Expected(features.n_columns, tags, model.layout, by_character, words, second_column)
    if args.words and not segment:
        raise InputError(tr("--words is for a segmenter, not a tagger. Leave it out."))
    if segment and (args.label or args.features):
        raise InputError(tr("A segmenter reads only the words. Leave out --label and --features."))
    return Request(args.format, args.label, args.features, args.encoding, segment, labelled, like)


def add_user_words(model: Any, args: argparse.Namespace) -> None:
    """Only the first item of a line counts, so jieba's dictionaries can be used."""
    if args.words:
        try:
            words = [
                w for line in text_lines(args.words, args.encoding, []) for w in line.split()[:1]
            ]
        except InputError as error:
            raise InputError(tr("{name}: {message}", name=args.words, message=error)) from None
        model.user_words = WordList([*model.user_words.words, *words])


def _batches(
    model: Any, args: argparse.Namespace, labelled: bool
) -> Iterator[tuple[list[Sentence], Layout]]:
    for name in sorted(TABLE_OPTIONS):
        if getattr(args, name, None) not in (None, False, []):
            option = name.replace("_", "-")
            raise InputError(
                tr(
                    "--{option} is for models of rows, not for a {kind}. Leave it out.",
                    option=option,
                    kind=view.kind(model),
                )
            )
    request = request_for(model, args, labelled=labelled)
    add_user_words(model, args)
    for path in args.files:
        with status.working(tr("Reading")) as progress:
            corpus = Corpus(path, request, progress)
            for batch in corpus.batches():
                yield batch, corpus.layout
        remark(*corpus.summary)


def _predicted_lines(model: Any, batch: list[Sentence], layout: Layout) -> list[str]:
    if not isinstance(model, SegmenterModel):
        pairs = zip(batch, model.predict([sentence.tokens for sentence in batch]), strict=True)
        return [line for sentence, tags in pairs for line in tagged_lines(sentence, tags, layout)]
    if layout.format == TEXT:
        return model.lines([sentence.lines[0] for sentence in batch])
    return model.lines(["".join(sentence.tokens) for sentence in batch if sentence.tokens])
