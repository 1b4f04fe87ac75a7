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
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.parts import Miscut, Part, settle, split_file, survey
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records, join
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.wording import count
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
        return sum(both)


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
        read = partial(_read, replace(options, like=schema), split)
        self._partitions = cluster.keep(
            cluster.task(partial(read, seed + first, group, first_rows[first::step]))
            for first, group in enumerate(groups)
        )
        cluster.wait(self._partitions, lambda share: progress((1 + share) / 2))
        self.statistics, self.n_missing, counts = Statistics(schema), 0, []
        for statistics, n_missing, by_class in cluster.each(
            partial(_measure, schema), self._partitions
        ):
            self.statistics.merge(statistics)
            self.n_missing += n_missing
            counts.append(by_class)
        self._counts = np.array(counts)

    def sample(self) -> Records:
        return cluster.each(_sample, [self._partitions[self._counts.sum(axis=1).argmax()]])[0]

    def training_rows(self, transform: Transform) -> cluster.Shards:
        """The transformed rows take the place of the records."""
        sent, partitions, self._partitions = cluster.shared(transform), self._partitions, []
        self._held_out = cluster.keep(
            cluster.task(partial(_block, True), sent, p) for p in partitions
        )
        blocks = [cluster.task(partial(_block, False), sent, p) for p in partitions]
        shards = cluster.Shards(blocks, self._counts)
        traded = ", which traded rows to even out the classes" if shards.dealt else ""
        self._remark(f"Training on {count(len(shards.kept), 'partition')}{traded}.")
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
        tasks = [cluster.task(partial(_survey, group, paths[0], options)) for group in groups]
        try:
            found = cluster.fetch(tasks, progress)
        except Miscut as miscut:
            cut[miscut.args[0]] = [Part(miscut.args[0])]
        else:
            return groups, [found[place % step][place // step] for place in range(len(parts))]


def _count_partitions(paths: list[str], n_parts: int) -> int:
    """A power of two, which the usual numbers of workers divide."""
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    size = max(size, (n_parts - len(paths)) * PART_BYTES)  # Parquet grows when it is read
    return 2 ** math.ceil(math.log2(max(size / SHARD_BYTES, 1)))


def _survey(parts: list[Part], first_path: str, options: Options) -> list[Any]:
    return [survey(part, first_path, options) for part in parts]


def _read(
    options: Options, split: float | None, seed: int, parts: list[Part], first_rows: list[int]
) -> Partition:
    read = zip((Reader(part, options).dataset().records for part in parts), first_rows, strict=True)
    whole = join(r._replace(carried=[first + np.arange(r.n_rows)]) for r, first in read)
    if not split or not whole.n_rows:
        return Partition(whole, whole.take(np.arange(0)))
    return Partition(*map(whole.take, stratified_split(whole.labels, split, seed)))


def _measure(schema: Schema, partition: Partition) -> tuple[Statistics, int, Array]:
    (statistics := Statistics(schema)).add(partition.training)
    n_missing = statistics.n_missing + int(partition.held_out.missing().sum())
    return (
        statistics,
        n_missing,
        np.bincount(partition.training.labels, minlength=len(schema.classes)),
    )


def _sample(partition: Partition) -> Records:
    rows = np.random.default_rng(0).permutation(partition.training.n_rows)[:PLOTTED_ROWS]
    return partition.training.take(np.sort(rows))


def _as_block(X: Any, records: Records) -> RowBlock:
    return RowBlock(X, records.labels, records.carried[0], records.weights)


def _block(is_held_out: bool, transform: Transform, partition: Partition) -> RowBlock:
    records = partition.held_out if is_held_out else partition.training
    return _as_block(transform(records), records)
