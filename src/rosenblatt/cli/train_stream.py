"""`rosenblatt train --stream`"""

import argparse
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial

from rosenblatt.cli.console import remark
from rosenblatt.cli.evaluate import try_test_file
from rosenblatt.cli.options.train import chosen_algorithm, given_settings
from rosenblatt.cli.progress import pass_bar
from rosenblatt.cli.train_report import Result
from rosenblatt.features.scaling import Scaling
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records
from rosenblatt.training.checkpoint import Checkpoint
from rosenblatt.training.fitting import fit_passes, new_learner, new_model
from rosenblatt.training.sources.chunks import Chunks, Position, evaluate_cache
from rosenblatt.training.sources.free_memory import reuse_freed_memory
from rosenblatt.training.sources.head_start import HeadStart
from rosenblatt.training.sources.intake import Intake

_DECISIVE = (
    "algorithm", "epochs", "max_updates", "eta", "init", "margin", "multiclass", "seed",
    "no_scale", "no_shuffle", "split",
)  # fmt: skip


def obstacle(args: argparse.Namespace) -> str | None:
    """The option that rules out streaming, if there is one."""
    if (algorithm := chosen_algorithm(args)) not in ("auto", "plain", "averaged"):
        return f"--algorithm {algorithm}"
    return None if args.order in (None, "cyclic") else f"--order {args.order}"


def open_checkpoint(args: argparse.Namespace) -> Checkpoint | None:
    if not args.checkpoint:
        return None
    options = {name: getattr(args, name) for name in _DECISIVE}
    checkpoint = Checkpoint(args.checkpoint, options, resume=bool(args.resume))
    if args.resume and not checkpoint.resumes:
        remark(f"There is no checkpoint at {args.checkpoint} yet, so training starts afresh.")
    return checkpoint


def train_streamed(
    args: argparse.Namespace,
    reading: Reader,
    pieces: Iterable[Records],
    checkpoint: Checkpoint | None,
) -> Result:
    """`reading` has begun, and `pieces` are all that it gives."""
    reuse_freed_memory()
    algorithm, options = chosen_algorithm(args), given_settings(args)
    needs_every_row = not (args.no_scale and args.no_shuffle) or args.init or args.max_updates
    head_start = None
    if not needs_every_row and not (checkpoint and checkpoint.resumes):
        learner = partial(new_learner, algorithm, options, seed=args.seed)
        head_start = HeadStart(reading.parser, learner)
    with ExitStack() as stack:
        intake = Intake(reading, stack, args.split, args.seed, checksums=bool(checkpoint))
        for piece in pieces:
            training_rows = intake.add(piece)
            if head_start:
                head_start.add(training_rows)
        settled, cache = intake.finish(), intake.training
        for line in settled.summary:
            remark(line)
        scaling = Scaling.of(intake.statistics, standardise=not args.no_scale)
        model = new_model(settled.schema, scaling, algorithm, options, args.seed, args.init)
        try_test_file(args, model)
        position = head_start.hand_over(model.learner, settled) if head_start else Position()
        if checkpoint:
            rows = cache.checksums, cache.n_chunks, settled.labels.codes.tolist()  # type: ignore[union-attr]
            position = checkpoint.begin(model, rows, position)
            checkpoint.save(position)
        save = checkpoint.save_if_due if checkpoint else None
        chunks = Chunks(cache, intake.decode, model, args.seed, position, save)
        with pass_bar(model.learner.settings.max_iter, cache.n_rows, model.learner) as callbacks:
            fit_passes(model, chunks, **callbacks)
        if checkpoint:
            checkpoint.save(chunks.position, finished=True)
        trained = evaluate_cache(model, cache, intake.decode)
        result = Result(model, settled.n_rows, intake.count_missing(), trained)
        if intake.held_out:
            result.tested = evaluate_cache(model, intake.held_out, intake.decode)
        if args.plot:
            result.sample = chunks.rows_to_plot()
        return result
