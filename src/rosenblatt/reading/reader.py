"""The one way in: tell the format from the content, and hand over to its reader."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from rosenblatt.errors import InputError
from rosenblatt.reading.cells import finder
from rosenblatt.reading.dataset import Column, Dataset, Options
from rosenblatt.reading.formats.detection import open_source
from rosenblatt.reading.opening import (
    Part,
)
from rosenblatt.reading.records import Gathered, Parser, Records, Settled
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Table
from rosenblatt.reading.table_parser import TableParser
from rosenblatt.reading.wording import count, quoted

Source = str | os.PathLike[str] | Part


def read_dataset(
    path: Source | list[Any],
    *,
    label: Column | None = None,
    positive: object = None,
    drop: Column | Iterable[Column] = (),
    keep: Column | Iterable[Column] = (),
    encoding: str | None = None,
    sheet: Column | None = None,
    like: Schema | None = None,
    exact: bool = False,
    labelled: bool = True,
    carry: Column | Iterable[Column] = (),
) -> Dataset:
    """Read a table or a LIBSVM file into `X`, `y` and `features`.

    Columns and sheets are given by name, or by number from 1 as on the command line.

    path      a file, "-" for standard input, or "example:NAME"; or a list of them
    label     the label column, if it is not the one that would be found
    positive  the positive class; all others become the negative one
    drop      columns to leave out
    keep      columns to use although they look like identifiers or free text
    like      the `schema` of a training file or a model, whose columns and classes to match
    exact     also give X as fractions, in `exact`; a missing value is then an error
    labelled  False, with `like`, leaves the labels unread
    carry     columns to give as text in `carried`

    >>> data = read_dataset("example:book")
    >>> data.features, data.y.tolist()
    (['x1', 'x2'], [1, 1, -1])
    """
    options = make_options(
        label=label, positive=positive, drop=drop, keep=keep, encoding=encoding, sheet=sheet,
        like=like, exact=exact, labelled=labelled, carry=carry,
    )  # fmt: skip
    reading = Reader(path if isinstance(path, list) else [path], options)
    return reading.dataset(reading.gather(reading.pieces()))


def make_options(**given: Any) -> Options:
    """From the keywords of `read_dataset`."""
    given |= {name: _several(given.get(name, ())) for name in ("drop", "keep", "carry")}
    if given.get("positive") is not None:
        given["positive"] = str(given["positive"])
    given.setdefault("for_training", given.get("like") is None)
    if given.get("like") is None:
        given["labelled"] = True
    return Options(**given)


class Reader:
    """One run through files that hold the same columns, piece by piece."""

    parser: Parser  # from the first piece on

    def __init__(self, sources: Sequence[Source], options: Options) -> None:
        self.parts = [s if isinstance(s, Part) else Part(os.fspath(s)) for s in sources]
        self.is_whole = not any(isinstance(source, Part) for source in sources)
        self.names = ["standard input" if p.path == "-" else p.path for p in self.parts]
        self.name = self.names[0] if len(sources) == 1 else count(len(sources), "file")
        self.options, self.notes = options, list[str]()
        self.bytes_read = 0

    @property
    def size(self) -> int | None:
        """Of the files as they are stored, if that is known."""
        paths = [part.path for part in self.parts]
        return sum(map(os.path.getsize, paths)) if all(map(os.path.isfile, paths)) else None

    def pieces(self) -> Iterator[Records]:
        for file, part in enumerate(self.parts):
            with _named(self.names[file]), ExitStack() as stack:
                _check_positive(self.options)
                content, stored = open_source(part, self.options, self.notes, stack)
                if not file:
                    self.parser = _encoder(content, self.options, self.names)
                before, rows = self.bytes_read, self.parser.n_rows
                for piece in self.parser.pieces(content, file) if part.stop != 0 else ():
                    self.bytes_read = before + stored.tell()
                    yield piece
                if self.is_whole and self.parser.n_rows == rows:
                    raise InputError("It has no data rows. Put one example on each line.")

    def settle(self) -> Settled:
        with _named(self.name):
            settled = self.parser.settle()
        headline, *notes = dict.fromkeys(settled.summary + self.notes)
        summary = [f"Read {self.name}: {headline}", *([" ".join(notes)] if notes else [])]
        return settled._replace(summary=summary)

    def matrix(self, piece: Records) -> Any:
        with _named(self.name):
            return self.parser.matrix(piece)

    def gather(self, pieces: Iterable[Records]) -> Records:
        gathered = None
        for piece in pieces:
            gathered = gathered or Gathered(self.parser.blank())
            gathered.add(piece)
        return gathered.finish() if gathered else self.parser.blank()

    def dataset(self, whole: Records) -> Dataset:
        """From the piece that holds every row."""
        schema, labels, summary, _ = self.settle()
        codes = None if labels.codes is None else labels.codes[whole.labels]
        data = Dataset(self.matrix(whole), schema, labels.classes, labels.values, codes, summary)
        if not whole.n_rows:
            data.codes = whole.labels
        carried = (column.tolist() for column in whole.carried)
        data.carried = dict(zip(self.parser.carried_names, carried, strict=True))
        if self.options.exact:
            with _named(self.name):
                data.require_complete()
                data.exact = self.parser.fractions(data.X)
        return data


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _encoder(content: Table | Iterator[bytes], options: Options, names: list[str]) -> Parser:
    if isinstance(content, Table):
        return TableParser(content, options, names)
    from rosenblatt.reading.formats.libsvm import LibsvmParser  # loads Numba

    return LibsvmParser(options, names)


def _several(columns: Column | Iterable[Column]) -> list[Column]:
    return [columns] if isinstance(columns, str | int) else list(columns)


def _check_positive(options: Options) -> None:
    like, positive = options.like, options.positive
    if (
        like
        and positive is not None
        and (len(like.classes), finder(like.classes)(positive)) != (2, 1)
    ):
        raise InputError(
            f"The model was not trained with {quoted(positive)} as its positive class. "
            "Leave out --positive, or train with it."
        )
