"""Choosing where the training rows are kept: in memory, on disk, or on a cluster."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from types import ModuleType

from rosenblatt.engine.learner import Learner
from rosenblatt.engine.settings import Settings
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.pipeline.observer import Observer
from rosenblatt.pipeline.options import TrainOptions
from rosenblatt.reading.opening import Part
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records, join
from rosenblatt.training.sources import free_memory
from rosenblatt.training.sources.memory import MemorySource
from rosenblatt.training.sources.source import Source
from rosenblatt.training.sources.stream import StreamSource
from rosenblatt.training.split import stratified_split

ROWS_AT_ONCE = 2048  # of those that were in memory when streaming began
MAX_BYTES_WITH_MANY_WORDS = 600 << 20


def open_source(
    reader: Reader, options: TrainOptions, kind: type[Learner], settings: Settings,
    observer: Observer, stack: ExitStack,
) -> Source:  # fmt: skip
    """Rows stay in memory for as long as they fit: a pipe or a .gz does not tell its size."""
    if options.uses_cluster:
        return _on_cluster(reader, options, kind, settings, observer, stack)
    option = _option_that_needs_memory(options, kind, settings)
    if options.stream and option:
        message = tr(
            "{option} needs all the rows in memory, so it cannot stream. Use the plain or "
            "averaged rule in cyclic order, or leave out --stream and --checkpoint."
        )
        raise InputError(message.format(option=option))
    may_stream = not (option or options.cv or options.repeat)
    batches = observer.reading(reader)
    if options.stream or (may_stream and not free_memory.fits(reader.size or 0)):
        held = next(batches)
    else:
        held = join(_while_they_fit(reader, batches) if may_stream else batches)
        if not may_stream or _fits(reader):
            contents = reader.finish()
            held = reader.decode(held, contents.labels)
            rows = (
                stratified_split(held.labels, options.split, options.seed)[0]
                if options.split
                else None
            )
            return MemorySource(contents, held, rows)
    if not options.stream:
        observer.remark(tr("The data is too large to keep in memory, so it is streamed."))
    batches = chain(held.slices(held.n_rows if options.stream else ROWS_AT_ONCE), batches)
    del held
    return StreamSource(
        reader, batches, stack, options.split, options.seed, checksums=bool(options.checkpoint)
    )


def _option_that_needs_memory(
    options: TrainOptions, kind: type[Learner], settings: Settings
) -> str:
    if not kind.can_stream:
        return f"--algorithm {kind.name}"
    if settings.order != "cyclic":
        return f"--order {settings.order}"
    return "--shuffle once" if options.shuffle == "once" else ""


def _while_they_fit(reader: Reader, batches: Iterator[Records]) -> Iterator[Records]:
    for records in batches:
        yield records
        if not _fits(reader):
            return


def _fits(reader: Reader) -> bool:
    n_bytes = reader.parser.n_bytes()
    if reader.parser.has_many_words:  # These get few passes, so memory gains little over a stream.
        expected = n_bytes * (reader.size or 0) / max(reader.bytes_read, 1)
        return max(n_bytes, expected) <= MAX_BYTES_WITH_MANY_WORDS and free_memory.fits(n_bytes)
    return free_memory.fits(n_bytes)


def cluster_client() -> ModuleType:
    """The module that connects to Dask, which is an optional extra."""
    try:
        from rosenblatt.training.cluster import client
    except ImportError as error:
        raise InputError(str(error)) from None
    return client


def _on_cluster(
    reader: Reader, options: TrainOptions, kind: type[Learner], settings: Settings,
    observer: Observer, stack: ExitStack,
) -> Source:  # fmt: skip
    client, address = cluster_client(), options.scheduler
    from rosenblatt.training.cluster.shards import require_mixable
    from rosenblatt.training.sources.cluster import ClusterSource

    require_mixable(kind, settings)
    paths = [_for_workers(source, is_remote=bool(address)) for source in reader.sources]
    with observer.working(tr("Joining the cluster") if address else tr("Starting the workers")):
        stack.enter_context(
            client.joined_client(address) if address else client.local_client(options.workers)
        )
    with observer.working(tr("Reading")) as progress:
        return ClusterSource(
            paths, reader.options, options.split, options.seed, observer.remark, progress
        )


def _for_workers(source: object, *, is_remote: bool) -> str:
    """The name by which the workers find the file."""
    path = source.path if isinstance(source, Part) else "-"
    if path.startswith("example:"):
        return path
    if path == "-" or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))):
        raise InputError(
            tr(
                "Workers cannot read from a pipe or from memory. Save it as a file, or use "
                "--stream."
            )
        )
    return os.path.abspath(path) if is_remote else path
