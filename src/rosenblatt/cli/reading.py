"""Reading a file as the options say."""

import argparse
from collections.abc import Iterator
from typing import Any

from rosenblatt.cli import status
from rosenblatt.cli.console import remark
from rosenblatt.language import tr
from rosenblatt.reading.dataset import FILE_OPTIONS, Dataset, Options
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.records import Records


class _Reading(status.Step):
    n_rows = 0

    def facts(self) -> list[str]:
        rows = tr("{rows:,} rows", rows=self.n_rows)
        return [self.time_left(), rows if self.n_rows else ""]


def watched(reader: Reader) -> Iterator[Records]:
    """The reader's batches, with their progress on the status line."""
    size = reader.size  # A pipe has none.
    with status.running(_Reading(tr("Reading"))) as step:
        for records in reader.batches():
            step.n_rows = reader.parser.n_rows
            if size:
                step(reader.bytes_read / size)
            yield records


def read_all(reader: Reader) -> Dataset:
    with status.working(tr("Reading")):  # Exact numbers are made after the last batch.
        return reader.dataset(watched(reader))


def file_options(args: argparse.Namespace, **more: Any) -> Options:
    return Options.of(**{name: getattr(args, name) for name in FILE_OPTIONS} | more)


def read_file(path: str, args: argparse.Namespace, **more: Any) -> Dataset:
    """Read the whole file, and tell the user how. `more` are further reading options."""
    data = read_all(Reader(path, file_options(args, **more)))
    remark(*data.summary)
    return data
