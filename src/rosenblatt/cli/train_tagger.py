"""rosenblatt train-tagger FILE…"""

import argparse
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from rosenblatt.atomic import check_output, is_replaceable
from rosenblatt.cli import status
from rosenblatt.cli.console import print_json, remark
from rosenblatt.cli.tagging import add_user_words, request_for
from rosenblatt.engine import seeds
from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.model.model import Model
from rosenblatt.persistence import read_any_model
from rosenblatt.tagging.corpus import Corpus
from rosenblatt.tagging.file import write_tagger
from rosenblatt.tagging.layout import Expected, Layout, Request
from rosenblatt.tagging.model import DEFAULT_PASSES, MARGIN
from rosenblatt.tagging.segmenter import SegmenterModel
from rosenblatt.tagging.tagger import TaggerModel, features_for
from rosenblatt.views import tagging as view

# The options that a model remembers, for `inspect`.
RECORDED = ("segment", "split", "test", "label", "features", "words", "epochs", "margin", "seed")
TEST_NAMES = {"accuracy": "test_accuracy", "n_sentences": "n_test", "n_tokens": "n_test_tokens"}
Data = tuple[list[list[Any]], list[list[str]]]


def run(args: argparse.Namespace) -> None:
    _check_options(args)
    model = _earlier_model(args)
    request = request_for(model, args, segment=args.segment)
    (X, y), layout = _read(args.files[0], request)
    if not request.like:  # The other files must have the same columns.
        like = Expected(len(layout.features), set(chain.from_iterable(y)), layout)
        request = request if request.segment else replace(request, like=like)
    for (more_X, more_y), _ in (_read(path, request) for path in args.files[1:]):
        X, y = X + more_X, y + more_y
    test = _read(args.test, request)[0] if args.test else None
    seed = args.seed or 0
    if args.split is not None:
        (X, y), test = _split(X, y, args.split, seed)
    model = model or (SegmenterModel(seed) if args.segment else TaggerModel(features_for(X), seed))
    if args.from_ and args.seed is not None:
        model.learner.generator = seeds.generator(seed)
    add_user_words(model, args)
    _train(model, (X, y), args)
    model.layout = layout
    options = {name: getattr(args, name) for name in RECORDED} | {"from": args.from_}
    given = {name: v for name, v in options.items() if v is not False and v not in (None, [])}
    model.origin = {"source": args.files, "options": given}
    if test:
        _measure(model, test, args.output)
    if args.output:
        write_tagger(model, args.output)
        remark(tr("Saved the model to {path}", path=args.output))
    if args.json:
        print_json(view.report_as_json(model))
    else:
        print(view.training_report(model))


def _check_options(args: argparse.Namespace) -> None:
    if args.epochs is not None and args.epochs < 1:
        raise InputError(tr("--epochs must be at least 1."))
    if args.margin is not None and not MARGIN[0](args.margin):
        raise InputError(tr("--margin must be {wanted}.", wanted=MARGIN[1]))
    if args.split is not None and not 0 < args.split < 1:
        raise InputError(tr("--split must be between 0 and 1, such as 0.9."))
    if [*args.files, args.test, args.words].count("-") > 1:
        raise InputError(tr("Standard input can be read only once. Give the other data as a file."))
    check_output(args.output, args.test, args.words, *args.files)


def _earlier_model(args: argparse.Namespace) -> Any:
    if not args.from_:
        return None
    model = read_any_model(args.from_)
    if isinstance(model, Model):
        raise InputError(
            tr("{path} is a model of rows. Go on with it by train --from.", path=args.from_)
        )
    if args.segment and not isinstance(model, SegmenterModel):
        raise InputError(
            tr("{path} is a tagger, not a segmenter. Leave out --segment.", path=args.from_)
        )
    return model


def _read(path: str, request: Request) -> tuple[Data, Layout]:
    with status.working(tr("Reading")) as progress:
        corpus = Corpus(path, request, progress)
        data = corpus.read()
    remark(*corpus.summary)
    return data, corpus.layout


def _split(X: list[list[Any]], y: list[list[str]], share: float, seed: int) -> tuple[Data, Data]:
    n_train, order = round(len(X) * share), np.arange(len(X))
    if not n_train:
        raise InputError(
            trn(
                "Training on {share:g} of {n:,} sentence leaves none to train on. "
                "Choose another --split, or none.",
                "Training on {share:g} of {n:,} sentences leaves none to train on. "
                "Choose another --split, or none.",
                n=len(X),
                share=share,
            )
        )
    if n_train == len(X):
        raise InputError(
            trn(
                "Training on {share:g} of {n:,} sentence leaves none to test on. "
                "Choose another --split, or none.",
                "Training on {share:g} of {n:,} sentences leaves none to test on. "
                "Choose another --split, or none.",
                n=len(X),
                share=share,
            )
        )
    seeds.shuffle(order, seeds.generator(seed))
    first, rest = sorted(order[:n_train].tolist()), sorted(order[n_train:].tolist())
    return ([X[i] for i in first], [y[i] for i in first]), (
        [X[i] for i in rest],
        [y[i] for i in rest],
    )


def _train(model: Any, data: Data, args: argparse.Namespace) -> None:
    margin = "auto" if args.margin is None else args.margin
    settings = {"max_iter": args.epochs or DEFAULT_PASSES, "margin": margin}
    model.params |= settings | {"random_state": args.seed or 0}
    with status.working(tr("Training"), may_end_early=True) as progress:
        if isinstance(model, SegmenterModel):
            model.learn(list(map(" ".join, data[0])), progress, **settings)
        else:
            model.learn(*data, progress, scheme=model.params.get("scheme", "auto"), **settings)
        model.compact()
    model.figures = {"n_train": len(data[0]), "n_train_tokens": sum(map(len, data[0]))}


def _measure(model: Any, test: Data, output: str | None) -> None:
    if output and is_replaceable(output):  # Ctrl-C during the test must not lose the training.
        write_tagger(model, output)
    with status.working(tr("Testing")):
        figures = model.evaluate([test])
    model.figures |= {TEST_NAMES.get(name, name): value for name, value in figures.items()}
