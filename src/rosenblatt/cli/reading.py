"""Reading a file as the options say."""

import argparse
from typing import Any

from rosenblatt.cli.console import remark
from rosenblatt.reading import Dataset, read_dataset
from rosenblatt.reading.reader import Reader, make_options


def file_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options as `read_dataset` takes them."""
    names = ("label", "positive", "drop", "keep", "encoding", "sheet")
    return {name: getattr(args, name) for name in names}


def begin_reading(paths: list[str], args: argparse.Namespace, **more: Any) -> Reader:
    return Reader(paths, make_options(**file_options(args) | more))


def read_file(path: str | list[str], args: argparse.Namespace, **more: Any) -> Dataset:
    """Read as the options say, and tell the user how. `more` goes to `read_dataset`."""
    data = read_dataset(path, **file_options(args) | more)
    for line in data.summary:
        remark(line)
    return data
