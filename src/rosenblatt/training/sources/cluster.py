"""Files as partitions, which the workers read for themselves."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from operator import call
from typing import Any

import numpy as np

from rosenblatt.engine.learner import Progress
from rosenblatt.engine.rows import Array
from rosenblatt.features.statistics import Statistics
from rosenblatt.language import trn
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.parts import Lexicons, Miscut, Part, settle, split_file, survey
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records, join
from rosenblatt.training.cluster import shards as cluster
from rosenblatt.training.rows import RowBlock, Total
from rosenblatt.training.sources.source import Source, Transform
from rosenblatt.training.split import stratified_split

PLOTTED_ROWS = 5_000
PART_BYTES = 2**22
SHARD_BYTES = 2**25


@dataclass
class Partition:
    """Each record carries its number among all the rows."""

    training: Records
    held_out: Records

    def __sizeof__(self) -> int:
        """Dask weighs this before it moves or spills a partition."""
        both = (_as_block(r.numbers, r).nbytes + r.words.nbytes for r in vars(self).values())
        return sum(both) + sum(r.bags.items.nbytes for r in vars(self).values() if r.bags)


class ClusterSource(Source):
    """The rows of some files, read and kept on the workers."""

    def __init__(
        self, paths: list[str], options: Options, split: float | None, seed: int,
        remark: Callable[[str], None], progress: Progress,
    ) -> None:  # fmt: skip
        # The files are read twice, and each time counts as half.
        groups, tallies = _survey_all(paths, options, lambda share: progress(share / 2))
        self.contents, step, self._remark = settle(paths, tallies, options), len(groups), remark
        labels = self.contents.labels
        schema = replace(self.contents.schema, classes=labels.classes, class_values=labels.values)
        first_rows = [0, *accumulate(tally.n_rows for tally in tallies[:-1])]
        sent = cluster.shared(replace(options, like=schema))
        self._partitions = cluster.keep(
            cluster.task(partial(_read, split, seed + first, group, first_rows[first::step]), sent)
            for first, group in enumerate(groups)
        )
        cluster.wait(self._partitions, lambda share: progress((1 + share) / 2))
        self.statistics = cluster.summed(
            [cluster.task(_statistics, sent, p) for p in self._partitions]
        )
        counts, n_missing = zip(
            *cluster.each(partial(_count, len(schema.classes)), self._partitions), strict=True
        )
        self._counts, self.n_missing = np.array(counts), self.statistics.n_missing + sum(n_missing)

    def sample(self) -> Records:
        return cluster.each(_sample, [self._partitions[self._counts.sum(axis=1).argmax()]])[0]

    def training_rows(self, transform: Transform, class_weight: Array | None) -> cluster.Shards:
        """The transformed rows take the place of the records."""
        sent, partitions, self._partitions = cluster.shared(transform), self._partitions, []
        self._held_out = cluster.keep(
            cluster.task(partial(_block, True), sent, p) for p in partitions
        )
        blocks = [cluster.task(partial(_block, False), sent, p) for p in partitions]
        shards = cluster.Shards(blocks, self._counts, class_weight)
        n = len(shards.kept)
        self._remark(
            trn(
                "Training on {n:,} partition, which traded rows to even out the classes.",
                "Training on {n:,} partitions, which traded rows to even out the classes.",
                n=n,
            )
            if shards.dealt
            else trn("Training on {n:,} partition.", "Training on {n:,} partitions.", n=n)
        )
        return shards

    def total_held_out(self, job: Callable[[RowBlock], Total]) -> Total:
        sent = cluster.shared(job)
        return cluster.summed([cluster.task(call, sent, block) for block in self._held_out])


def _survey_all(
    paths: list[str], options: Options, progress: Progress
) -> tuple[list[list[Part]], list[Any]]:
    """The parts of each partition, and the tallies of all parts in the files' order."""
    cut = {
        path: [Part(path)] if options.skip_lines else split_file(path, PART_BYTES) for path in paths
    }
    while True:
        parts = [part for path in paths for part in cut[path]]
        step = min(_count_partitions(paths, len(parts)), len(parts))
        # Each partition takes every step-th part, so a sorted file gives each of them every class.
        groups = [parts[first::step] for first in range(step)]
        try:
            kept = cluster.keep(
                cluster.task(partial(_survey, g, paths[0], options)) for g in groups
            )
            found = cluster.fetch([cluster.task(_tallies, survey) for survey in kept], progress)
        except Miscut as miscut:
            cut[miscut.args[0]] = [Part(miscut.args[0])]
            continue
        tallies = [found[place % step][place // step] for place in range(len(parts))]
        lexicons = cluster.summed([cluster.task(_lexicons, survey) for survey in kept])
        return groups, [tallies[0]._replace(lexicons=lexicons), *tallies[1:]]


def _count_partitions(paths: list[str], n_parts: int) -> int:
    """A power of two, which the usual numbers of workers divide."""
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    size = max(size, (n_parts - len(paths)) * PART_BYTES)  # Parquet grows when it is read
    return 2 ** math.ceil(math.log2(max(size / SHARD_BYTES, 1)))


def _survey(parts: list[Part], first_path: str, options: Options) -> tuple[list[Any], Lexicons]:
    tallies, lexicons = [], Lexicons()
    for part in parts:
        lexicons.merged((tally := survey(part, first_path, options)).lexicons)
        tallies.append(tally._replace(lexicons={}))
    return tallies, lexicons


def _tallies(found: tuple[list[Any], Lexicons]) -> list[Any]:
    return found[0]


def _lexicons(found: tuple[list[Any], Lexicons]) -> Lexicons:
    return found[1]


def _read(
    split: float | None, seed: int, parts: list[Part], first_rows: list[int], options: Options
) -> Partition:
    read = zip((Reader(part, options).dataset().records for part in parts), first_rows, strict=True)
    whole = join(r._replace(carried=[first + np.arange(r.n_rows)]) for r, first in read)
    if not split or not whole.n_rows:
        return Partition(whole, whole.take(np.arange(0)))
    return Partition(*map(whole.take, stratified_split(whole.labels, split, seed)))


def _statistics(options: Options, partition: Partition) -> Statistics:
    (statistics := Statistics(options.like)).add(partition.training)
    return statistics


def _count(n_classes: int, partition: Partition) -> tuple[Array, int]:
    """The training rows of each class, and the missing values in the other rows."""
    n_missing = int(partition.held_out.missing().sum())
    return np.bincount(partition.training.labels, minlength=n_classes), n_missing


def _sample(partition: Partition) -> Records:
    rows = np.random.default_rng(0).permutation(partition.training.n_rows)[:PLOTTED_ROWS]
    return partition.training.take(np.sort(rows))


def _as_block(X: Any, records: Records) -> RowBlock:
    return RowBlock(X, records.labels, records.carried[0], records.weights)


def _block(is_held_out: bool, transform: Transform, partition: Partition) -> RowBlock:
    records = partition.held_out if is_held_out else partition.training
    return _as_block(transform(records), records)
