"""Evening out the classes among partitions, once, where they are far from even.

A shard of one class is content after a few updates and teaches nearly nothing about the boundary,
however its weights are mixed. So such partitions trade rows before the first pass.
"""

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.training.rows import RowBlock

Runs = list[tuple[int, int, int]]  # class, start, stop: among a block's rows of that class

TOLERANCE = 0.2  # how far a class's share of a partition may be off, relative to its share of all
MIN_ROWS = 10_000  # in a dealt shard: smaller ones learn less in a pass, and save no time


def is_lopsided(counts: Array) -> bool:
    """Pearson's chi-squared test, at five deviations, on what lies beyond the tolerance.

    `counts` has a row for each partition and a column for each class.
    """
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1) / counts.sum(), counts.sum(axis=0))
    beyond = np.maximum(np.abs(counts - expected) - TOLERANCE * expected, 0)
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return bool((beyond**2 / expected).sum() > freedom + 5 * np.sqrt(2 * freedom))


def plan(counts: Array) -> list[dict[int, Runs]]:
    """For each new shard, what it takes from each partition to get an equal share of each class.

    A shard is built around one partition, which keeps what it can. The rest goes in runs, so there
    are about as many pieces as partitions times classes, not partitions squared.
    """
    n_shards = int(np.clip(counts.sum() // MIN_ROWS, 1, len(counts)))
    homes = np.arange(n_shards) * len(counts) // n_shards
    shards: list[dict[int, Runs]] = [{} for _ in homes]
    for code, held in enumerate(counts.T):
        wanted = np.diff(np.arange(n_shards + 1) * held.sum() // n_shards)
        given = np.zeros_like(held)
        given[homes] = kept = np.minimum(held[homes], wanted)
        source = 0
        for shard, home, own, need in zip(shards, homes, kept, wanted - kept, strict=True):
            if own:
                shard.setdefault(int(home), []).append((code, 0, int(own)))
            while need:
                start = int(given[source])
                if count := int(min(need, held[source] - start)):
                    shard.setdefault(source, []).append((code, start, start + count))
                    given[source] += count
                    need -= count
                else:
                    source += 1
    return shards


def take(runs: Runs, block: RowBlock) -> RowBlock:
    codes = block.codes
    by_class = np.argsort(codes, kind="stable")
    firsts = codes[by_class].searchsorted([code for code, _, _ in runs])
    rows = np.concatenate(
        [by_class[first + a : first + b] for first, (_, a, b) in zip(firsts, runs, strict=True)]
    )
    return block.select(rows)


def interleave(*blocks: RowBlock) -> RowBlock:
    """One block in which each class is spread evenly, as a pass without shuffling needs."""
    whole = RowBlock.join(blocks)
    counts = np.bincount(whole.codes)
    places = np.concatenate([(np.arange(count) + 0.5) / max(count, 1) for count in counts])
    return whole.select(np.argsort(whole.codes, kind="stable")[np.argsort(places, kind="stable")])
