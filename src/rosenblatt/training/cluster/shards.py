"""Shards that stay on Dask's workers, and passes over them for `training.train`."""

import pickle
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import count
from operator import call
from typing import Any
from uuid import uuid4

import numpy as np

from rosenblatt.engine.learner import Learner, PassRecord, Progress
from rosenblatt.engine.linear import AveragedLearner, PlainLearner
from rosenblatt.engine.rows import Array
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.training.cluster import dealing, mixing, versions
from rosenblatt.training.rows import RowBlock, Total

try:
    import dask
    import distributed
except ImportError as error:
    raise ImportError(
        tr('Training on a cluster needs Dask. In a clone of rosenblatt, run: pip install ".[dask]"')
    ) from error

# Mixed weights learn a class only as well as one lane does, so each needs this many of its rows.
MIN_CLASS_ROWS_IN_LANE = 2000
STRAY_ROWS = 10  # A class with fewer rows cannot be learnt, and should not slow the others down.
POLL_SECONDS, POLLS_FOR_A_CHECK = 0.5, 10
FAN_IN = 8  # results summed by one task, and the most that come to the client
SMALL_BYTES = 2**16  # weights up to this size ride in each task, which saves a round trip


def task(function: Callable[..., Any], *inputs: Any) -> Any:
    """A lazy call. Constants go in a `partial`, where Dask does not search or rebuild them."""
    name = getattr(function, "func", function).__name__
    # This is `pickle.loads(sealed)(inputs)`, in words that a worker without rosenblatt can read.
    steps = [versions.sealed(function), list(inputs)]
    return dask.delayed(reduce)(call, steps, pickle.loads, dask_key_name=f"{name}-{uuid4().hex}")


def shared(value: Any) -> Any:
    """A value that is sent once for all the tasks that use it. The scheduler keeps a copy."""
    return dask.delayed(pickle.loads)(versions.pickled(value))


def keep(tasks: Iterable[Any]) -> list[Any]:
    """Compute these and leave them on the workers. Dask makes a lost one again."""
    return list(dask.persist(*tasks, optimize_graph=False))


def current_client() -> Any:
    """The client that Dask would compute on, or None if it would use its own threads."""
    client = getattr(dask.base.get_scheduler(), "__self__", None)
    return client if isinstance(client, distributed.Client) else None


def wait(kept: list[Any], progress: Progress | None = None) -> None:
    """Wait until these are computed or one has failed, and tell the share that is done.

    Dask waits for ever if a worker cannot unpickle the data that another one sends it. So in a
    long wait, workers that may have joined are checked.
    """
    futures, checked = distributed.futures_of(kept), None  # Dask's threads leave no futures.
    for n_polls in count(1) if futures else ():
        with suppress(TimeoutError):
            distributed.wait(futures, POLL_SECONDS)
        done = [future for future in futures if future.done()]
        if progress:
            progress(len(done) / len(futures))
        if len(done) == len(futures) or any(future.status == "error" for future in done):
            return
        client = futures[0].client
        if n_polls % POLLS_FOR_A_CHECK == 0 and checked != (checked := set(client.nthreads())):
            versions.require_same_version(client)


def each(function: Callable[[Any], Any], inputs: Iterable[Any]) -> Sequence[Any]:
    return fetch([task(function, item) for item in inputs])


def fetch(tasks: Sequence[Any], progress: Progress | None = None) -> Sequence[Any]:
    with warnings.catch_warnings():
        # Scattering the weights instead would lose them with their worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        if (client := current_client()) is None:
            return dask.compute(*tasks, optimize_graph=False)
        futures = client.compute(list(tasks), optimize_graph=False)
    wait(futures, progress)
    return client.gather(futures)


def summed(tasks: Sequence[Any]) -> Any:
    """The sum of the results, by a tree whose shape depends on their number alone."""
    while len(tasks) > FAN_IN:
        tasks = [task(mixing.total, *tasks[i : i + FAN_IN]) for i in range(0, len(tasks), FAN_IN)]
    return mixing.total(*fetch(tasks))


def require_mixable(kind: type[Learner], settings: Settings) -> None:
    if not kind.can_stream:
        raise InputError(
            tr(
                "The {name} algorithm cannot be trained on a cluster. Use the plain or the "
                "averaged one.",
                name=kind.name,
            )
        )
    refused = {
        tr("the order {order!r}", order=settings.order): settings.order != "cyclic",
        tr("a cap on updates"): settings.max_updates is not None,
        "early_stopping": settings.early_stopping,
    }
    if option := next((name for name, given in refused.items() if given), None):
        raise InputError(
            tr(
                "A cluster makes whole passes over all rows, so it does not take {option}. Leave "
                "that out, or train on one machine.",
                option=option,
            )
        )


class Shards:
    """The training rows. `blocks` are lazy `RowBlock`s; `counts` has each one's rows by class."""

    def __init__(self, blocks: list[Any], counts: Array, class_weight: Array | None = None) -> None:
        filled = counts.sum(axis=1).nonzero()[0]
        blocks = [blocks[place] for place in filled]
        self.dealt = dealing.is_lopsided(counts)
        if self.dealt:
            blocks = _deal(blocks, counts[filled])
        self.kept = keep(task(partial(mixing.Shard, class_weight), block) for block in blocks)
        self.n_rows, self.n_values = mixing.total(*each(mixing.measure, self.kept)).tolist()
        sizes = counts.sum(axis=0)
        rarest = sizes[sizes >= STRAY_ROWS].min(initial=sizes.sum())
        self.n_lanes = int(np.clip(rarest // MIN_CLASS_ROWS_IN_LANE, 1, len(self.kept)))
        if not self.n_rows:
            raise InputError(
                tr("Every training row has a weight of zero. Give some a positive one.")
            )

    def run_pass(
        self, learner: Learner, max_updates: int, progress: Progress | None = None
    ) -> PassRecord:
        assert isinstance(learner, PlainLearner)
        learner.generator = mixing.next_state(learner.generator.tolist())
        start = mixing.Start(
            learner.settings, learner.n_classes, learner.weights, learner.bias,
            isinstance(learner, AveragedLearner), int(learner.generator[0]),
        )  # fmt: skip
        order = np.arange(len(self.kept))
        if learner.settings.shuffle and self.n_lanes < len(order):
            order = np.random.default_rng(start.seed).permutation(order)
        is_small = start.weights.nbytes <= SMALL_BYTES
        jobs = [partial(mixing.local_pass, start, is_last) for is_last in (False, True)]
        goes_on, ends = (self._placer(job, is_small) for job in jobs)
        changes = []
        for lane in np.array_split(order, self.n_lanes):
            so_far: list[Any] = []
            for index in lane[:-1].tolist():
                so_far = [goes_on(index, *so_far)]
            changes.append(ends(int(lane[-1]), *so_far))
        record = mixing.mix(learner, summed(changes))
        if progress:
            progress(1.0)
        return record

    def gets_all_right(self, learner: Learner) -> bool:
        start = mixing.Start.predicting(learner)
        return not self._sum(
            partial(mixing.count_wrong, start), start.weights.nbytes <= SMALL_BYTES
        )

    def total(self, job: Callable[[RowBlock], Total]) -> Total:
        return self._sum(partial(mixing.on_rows, job), False)

    def _sum(self, job: Callable[..., Any], is_small: bool) -> Any:
        return summed(list(map(self._placer(job, is_small), range(len(self.kept)))))

    def _placer(self, job: Callable[..., Any], is_small: bool) -> Callable[..., Any]:
        """A function from a shard's index, and more, to the task `job(shard, index, *more)`."""
        if is_small:
            return lambda index, *more: task(job, self.kept[index], index, *more)
        sent, holders = shared(job), self._holders()

        def near(index: int, *more: Any) -> Any:  # Unless told, Dask may move the shard instead.
            with dask.annotate(workers=holders[index], allow_other_workers=True):
                return task(call, sent, self.kept[index], index, *more)

        return near

    def _holders(self) -> list[list[str]]:
        """The workers that hold each shard: none if it is lost, or without a cluster."""
        futures = distributed.futures_of(self.kept)
        places = futures[0].client.who_has(futures) if futures else {}
        return [list(places.get(shard.key, ())) for shard in self.kept]


def _deal(blocks: list[Any], counts: Array) -> list[Any]:
    return [
        task(
            dealing.interleave,
            *(task(partial(dealing.take, runs), blocks[i]) for i, runs in sources.items()),
        )
        for sources in dealing.plan(counts)
    ]
