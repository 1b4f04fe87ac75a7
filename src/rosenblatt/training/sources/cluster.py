"""Files as partitions, which the workers read for themselves."""

import math
import os
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from operator import call
from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.features.scaling import Scaling
from rosenblatt.features.statistics import Statistics
from rosenblatt.model.evaluation import Evaluation
from rosenblatt.model.model import Model
from rosenblatt.reading import Schema, read_dataset
from rosenblatt.reading.parts import Miscut, Part, settle, split_file, survey
from rosenblatt.training.cluster import shards as cluster
from rosenblatt.training.cluster.mixing import Block, Shard, Start, one_in
from rosenblatt.training.split import stratified_split

PART_BYTES = 2**22
SHARD_BYTES = 2**25


@dataclass
class Partition:
    training: Block
    held_out: Block | None

    def __sizeof__(self) -> int:
        return self.training.nbytes + (self.held_out.nbytes if self.held_out else 0)


class Files:
    """The rows of some files, read and kept on the workers."""

    def __init__(
        self, paths: list[str], options: dict[str, Any], split: float | None, seed: int
    ) -> None:
        groups, tallies = _survey_all(paths, options)
        step = len(groups)
        settled = settle(paths, tallies, **options)
        self.schema, self.summary, self.n_rows = settled.schema, settled.summary, settled.n_rows
        first_rows = [0, *accumulate(tally.n_rows for tally in tallies[:-1])]
        read = partial(_read, self.schema, options, split)
        self.partitions = cluster.keep(
            cluster.task(partial(read, seed + first, group, first_rows[first::step]))
            for first, group in enumerate(groups)
        )
        measure = partial(_measure, len(self.schema.classes))
        self.statistics, self.n_missing = Statistics(), 0
        counts = []
        for statistics, n_missing, by_class in cluster.each(measure, self.partitions):
            self.statistics.merge(statistics)
            self.n_missing += n_missing
            counts.append(by_class)
        self.counts = np.array(counts)
        self.held_out = cluster.keep(cluster.task(_held_out, p) for p in self.partitions if split)

    def sample(self, most_rows: int) -> tuple[Any, Array]:
        """Some training rows, in the file's own units."""
        fullest = self.partitions[self.counts.sum(axis=1).argmax()]
        return cluster.each(partial(_sample, most_rows), [fullest])[0]

    def into_shards(self, scaling: Scaling) -> cluster.Shards:
        """The scaled training rows, which take the place of the unscaled ones."""
        sent = cluster.shared(scaling)
        blocks = [cluster.task(_scaled, sent, partition) for partition in self.partitions]
        self.partitions = []
        return cluster.Shards(blocks, self.counts)

    def evaluate(self, model: Model) -> Evaluation | None:
        """On the held-out rows, if there are any."""
        if not self.held_out:
            return None
        sent = cluster.shared(partial(_test, model))
        return cluster.summed([cluster.task(call, sent, block) for block in self.held_out])


def evaluate(model: Model, shards: cluster.Shards) -> Evaluation:
    """On the training rows."""
    job = partial(_test_shard, model.schema.classes)
    return shards.sum_over(job, Start.predicting(model.learner))


def _survey_all(paths: list[str], options: dict[str, Any]) -> tuple[list[list[Part]], list[Any]]:
    """The parts of each partition, and the tallies of all parts in the files' order."""
    cut = {path: split_file(path, PART_BYTES) for path in paths}
    while True:
        parts = [part for path in paths for part in cut[path]]
        step = min(_count_partitions(paths, len(parts)), len(parts))
        # Each partition takes every step-th part, so a sorted file gives each of them every class.
        groups = [parts[first::step] for first in range(step)]
        tasks = [cluster.task(partial(_survey, group, paths[0], options)) for group in groups]
        try:
            found = cluster.fetch(tasks)
        except Miscut as miscut:
            cut[miscut.args[0]] = [Part(miscut.args[0])]
        else:
            return groups, [found[place % step][place // step] for place in range(len(parts))]


def _count_partitions(paths: list[str], n_parts: int) -> int:
    """A power of two, which the usual numbers of workers divide."""
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path))
    size = max(size, (n_parts - len(paths)) * PART_BYTES)  # Parquet grows when it is read
    return 2 ** math.ceil(math.log2(max(size / SHARD_BYTES, 1)))


def _survey(parts: list[Part], first_path: str, options: dict[str, Any]) -> list[Any]:
    return [survey(part, first_path, **options) for part in parts]


def _read(
    schema: Schema, options: dict[str, Any], split: float | None, seed: int,
    parts: list[Part], first_rows: list[int],
) -> Partition:  # fmt: skip
    blocks = []
    for part, first_row in zip(parts, first_rows, strict=True):
        data = read_dataset(part, like=schema, **options)
        assert data.codes is not None
        blocks.append(Block(data.X, data.codes, first_row + np.arange(len(data.codes))))
    whole = Block.join(blocks)
    if not split or not len(whole.codes):
        return Partition(whole, whole if split else None)
    return Partition(*map(whole.select, stratified_split(whole.codes, split, seed)))


def _measure(n_classes: int, partition: Partition) -> tuple[Statistics, int, Array]:
    statistics, unseen = Statistics(), Statistics()
    statistics.add(partition.training.X)
    if partition.held_out:
        unseen.add(partition.held_out.X)
    by_class = np.bincount(partition.training.codes, minlength=n_classes)
    return statistics, statistics.n_missing + unseen.n_missing, by_class


def _held_out(partition: Partition) -> Block | None:
    return partition.held_out


def _sample(most_rows: int, partition: Partition) -> tuple[Any, Array]:
    X, codes, _ = partition.training
    rows = one_in(math.ceil(len(codes) / most_rows), np.arange(len(codes)))
    return X[rows], codes[rows]


def _scaled(scaling: Scaling, partition: Partition) -> Block:
    return partition.training._replace(X=scaling.apply(partition.training.X))


def _test(model: Model, block: Block) -> Evaluation:
    return Evaluation.of(model.schema.classes, block.codes, model.predict_codes(block.X))


def _test_shard(classes: list[str], start: Start, shard: Shard, index: int) -> Evaluation:
    predicted = start.learner().predict(shard.examples.matrix)
    return Evaluation.of(classes, shard.examples.codes, predicted)
