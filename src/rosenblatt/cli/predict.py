"""`rosenblatt predict`: label the rows of a file with a saved model."""

import argparse
import codecs
import io
import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile

import numpy as np

from rosenblatt.atomic import check_output, replacing
from rosenblatt.cli.console import print_file, remark
from rosenblatt.cli.options.corpus import refuse_corpus_options
from rosenblatt.cli.progress import Console
from rosenblatt.cli.reading import file_options
from rosenblatt.language import trn
from rosenblatt.model.inputs import transformed
from rosenblatt.model.model import Model
from rosenblatt.persistence import read_any_model
from rosenblatt.reading.opening import discard, temporary_space
from rosenblatt.reading.reader import Reader
from rosenblatt.views.spreadsheet import cell, cells, write_columns, write_csv

CELLS_AT_ONCE = 200_000
DRAFT_BYTES_IN_MEMORY = 16 << 20


def run(args: argparse.Namespace) -> None:
    check_output(args.output, args.model, args.words, *args.files)
    model = read_any_model(args.model)
    if not isinstance(model, Model):
        from rosenblatt.cli import tagging

        return tagging.predict(model, args)
    refuse_corpus_options(args)
    blocks = _csv_blocks(model, args)
    if not args.output:
        for _, text in blocks:
            print_file(text)
        return
    # Whether Excel needs a byte-order mark in front is known only at the end.
    n_rows, is_ascii = 0, True
    with ExitStack() as stack:
        stack.callback(discard, draft := SpooledTemporaryFile(DRAFT_BYTES_IN_MEMORY))  # noqa: SIM115
        for rows, text in blocks:
            n_rows, is_ascii = n_rows + rows, is_ascii and text.isascii()
            with temporary_space():
                draft.write(text)
                draft.flush()
        draft.seek(0)
        with replacing(args.output) as file:
            file.write(b"" if is_ascii else codecs.BOM_UTF8)
            shutil.copyfileobj(draft, file)
    remark(
        trn(
            "Wrote {n:,} prediction to {path}.",
            "Wrote {n:,} predictions to {path}.",
            n=n_rows,
            path=args.output,
        )
    )


def _csv_blocks(model: Model, args: argparse.Namespace) -> Iterator[tuple[int, bytes]]:
    """The output, with the number of rows in each block. The first one has the headings too."""
    classes, n_vectors = model.schema.classes, model.learner.n_vectors
    labels, ours = np.array([cell(name) for name in classes], object), ["prediction"]
    if args.scores:
        ours += ["score"] if n_vectors == 1 else [f"score {name}" for name in classes]
    if args.probabilities:
        model.logits(np.zeros((0, n_vectors)))  # A model that has none says so at once.
        ours += [f"p({name})" for name in classes]
    step, gaps, needs_headings = CELLS_AT_ONCE // (len(ours) + len(args.id)) + 1, 0, True
    for path in args.files:
        options = file_options(args, like=model.schema, labelled=False, carry=args.id)
        reader = Reader(path, options, advises=len(args.files) == 1)
        batches = reader.decoded(Console().reading(reader))
        small = (records for batch in batches for records in batch.slices(step))
        for records, X in transformed(model.features, small):
            gaps += int(np.count_nonzero(records.missing()))
            columns = [cells(column.tolist()) for column in records.carried]
            columns.append(labels[model.predict_codes(X)].tolist())
            if args.scores or args.probabilities:
                scores = model.scores(X)
                parts = [scores] * args.scores + (
                    [model.probabilities(scores)] if args.probabilities else []
                )
                columns += [list(map(repr, column)) for column in np.hstack(parts).T.tolist()]
            text = io.BytesIO()
            if needs_headings:
                theirs = [f"input {n}" if n in ours else n for n in reader.parser.carried_names]
                write_csv(text, theirs + ours, [], bom=False)
                needs_headings = False
            write_columns(text, columns)
            yield records.n_rows, text.getvalue()
        remark(*reader.finish().summary)
    if gaps:
        remark(
            trn(
                "Filled missing values from the training data in {n:,} row.",
                "Filled missing values from the training data in {n:,} rows.",
                n=gaps,
            )
        )
