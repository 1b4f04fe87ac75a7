"""Reading a file as the options say."""

import argparse
from typing import Any

from rosenblatt.cli.console import remark
from rosenblatt.reading.dataset import FILE_OPTIONS, Dataset, Options
from rosenblatt.reading.reader import Reader


def file_options(args: argparse.Namespace, **more: Any) -> Options:
    return Options.of(**{name: getattr(args, name) for name in FILE_OPTIONS} | more)


def read_file(path: str, args: argparse.Namespace, **more: Any) -> Dataset:
    """Read the whole file, and tell the user how. `more` are further reading options."""
    data = Reader(path, file_options(args, **more)).dataset()
    remark(*data.summary)
    return data
