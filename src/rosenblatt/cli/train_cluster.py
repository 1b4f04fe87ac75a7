"""rosenblatt train --workers N, or --scheduler ADDRESS"""

import argparse
import os

from rosenblatt.cli.console import remark
from rosenblatt.cli.evaluate import try_test_file
from rosenblatt.cli.options.train import chosen_algorithm, given_settings
from rosenblatt.cli.progress import pass_bar
from rosenblatt.cli.reading import file_options
from rosenblatt.cli.train_report import Result
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.features.scaling import Scaling
from rosenblatt.reading.wording import count
from rosenblatt.training.fitting import fit_passes, new_model

PLOTTED_ROWS = 5_000


def train_on_cluster(args: argparse.Namespace) -> Result:
    try:
        from rosenblatt.training.cluster import client as cluster_client
        from rosenblatt.training.cluster import shards as cluster
        from rosenblatt.training.sources import cluster as cluster_files
    except ImportError as error:
        raise InputError(str(error)) from None
    algorithm, options = chosen_algorithm(args), given_settings(args)
    cluster.require_mixable("plain" if algorithm == "auto" else algorithm, Settings.pick(options))
    paths = [_for_workers(path, elsewhere=bool(args.scheduler)) for path in args.files]
    with (
        cluster_client.joined_client(args.scheduler)
        if args.scheduler
        else cluster_client.local_client(args.workers)
    ):
        files = cluster_files.Files(paths, file_options(args), args.split, args.seed)
        for line in files.summary:
            remark(line)
        scaling = Scaling.of(files.statistics, standardise=not args.no_scale)
        model = new_model(files.schema, scaling, algorithm, options, args.seed, args.init)
        try_test_file(args, model)
        sample = files.sample(PLOTTED_ROWS) if args.plot else None
        shards = files.into_shards(scaling)
        traded = ", which traded rows to even out the classes" if shards.dealt else ""
        remark(f"Training on {count(len(shards.kept), 'partition')}{traded}.")
        with pass_bar(model.learner.settings.max_iter) as callbacks:
            fit_passes(model, shards, **callbacks)
        trained, tested = cluster_files.evaluate(model, shards), files.evaluate(model)
    return Result(model, files.n_rows, files.n_missing, trained, tested, sample)


def _for_workers(path: str, elsewhere: bool) -> str:
    """The name by which the workers find the file."""
    if path.startswith("example:"):
        return path
    if path == "-" or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))):
        raise InputError("Workers cannot read from a pipe. Save it as a file, or use --stream.")
    return os.path.abspath(path) if elsewhere else path
