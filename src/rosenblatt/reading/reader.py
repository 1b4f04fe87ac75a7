"""The one way in: tell the format from the content, and hand over to its reader."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, Any

from rosenblatt.errors import InputError
from rosenblatt.reading import limits, opening
from rosenblatt.reading.cells import finder, in_ascii
from rosenblatt.reading.dataset import Column, Dataset, Options
from rosenblatt.reading.formats.arff import is_arff, open_arff
from rosenblatt.reading.formats.arrays import open_arrays
from rosenblatt.reading.formats.delimited import open_delimited
from rosenblatt.reading.formats.examples import example_text
from rosenblatt.reading.opening import (
    LimitedStream,
    Part,
    check_expansion,
    opened,
    seekable_copy,
    size_of,
    text_blocks,
)
from rosenblatt.reading.records import Gathered, Parser, Records, Settled
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Table
from rosenblatt.reading.table_parser import TableParser
from rosenblatt.reading.wording import count, quoted

_ZIP, _XLS, PARQUET, _NPY = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15", b"\x93NUMPY"
BINARY_STARTS = _ZIP, _XLS, PARQUET, _NPY
_PAIR = re.compile(r"(qid|[-+]?\d+):[^\s:,;|]*(,\d+)?")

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
                content, stored = _open(part, self.options, self.notes, stack)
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


def _open(
    part: Part, options: Options, notes: list[str], stack: ExitStack
) -> tuple[Table | Iterator[bytes], IO[bytes]]:
    """A table or the blocks of LIBSVM text, and the stream whose position shows the progress."""
    if part.path.startswith("example:"):
        example = io.BytesIO(example_text(part.path.removeprefix("example:")).encode())
        return _open_text(text_blocks(example, None, notes), options), example
    stream, stored = stack.enter_context(opened(part.path))
    start = stream.peek(8)
    if start.startswith(BINARY_STARTS):
        file = stream if stream.seekable() else stack.enter_context(seekable_copy(stream))
        return _open_binary(file, start, part, options), stored
    blocks = text_blocks(stream, options.encoding, notes)
    if not part.stop:
        return _open_text(blocks, options), stored
    # The top of the file gives the layout. Only there must a part know its line, to skip a header.
    file = stack.enter_context(open(part.path, "rb"))  # noqa: SIM115
    line = 1 + file.read(min(part.start, opening.BLOCK_BYTES)).count(b"\n")
    file.seek(part.start)
    stretch = io.BufferedReader(LimitedStream(file, part.stop - part.start))
    own = text_blocks(stretch, options.encoding, notes)
    return _open_text(blocks, options, own, line), stretch


def _open_binary(file: IO[bytes], start: bytes, part: Part, options: Options) -> Table:
    if start.startswith(PARQUET):
        from rosenblatt.reading.formats.parquet import open_parquet

        return open_parquet(file, range(part.start, part.stop) if part.stop else None)
    try:
        members = zipfile.ZipFile(file).infolist() if start.startswith(_ZIP) else []
        check_expansion(size_of(file), sum(member.file_size for member in members))
        file.seek(0)
        names = [member.filename for member in members]
        if start.startswith(_NPY) or any(name.endswith(".npy") for name in names):
            return open_arrays(file)
        if names and not any(name.startswith("xl/") or name == "content.xml" for name in names):
            raise InputError(
                "It is a zip archive, not a workbook. Unpack it, and give the data file."
            )
        from rosenblatt.reading.formats.excel import open_workbook

        return open_workbook(file, options)
    except (zipfile.BadZipFile, zlib.error):
        raise InputError("It is damaged or cut short. Save or fetch it again.") from None


def _open_text(
    blocks: Iterator[bytes],
    options: Options,
    part: Iterator[bytes] | None = None,
    part_line: int | None = None,
) -> Table | Iterator[bytes]:
    head = next(blocks, b"")
    # Very wide rows need more than a block to be judged by.
    while head.count(b"\n") < 20 and len(head) < limits.LINE_BYTES and (more := next(blocks, b"")):
        head += more
    if re.match(rb'\s*(<[?!a-zA-Z][^>,\n]*>\s*<|\[\s*[\[{]|\{\s*"|%PDF-)', head):
        raise InputError("It is a web page, JSON or another document, not a table. Save it as CSV.")
    blocks = part or chain([head], blocks)
    if _is_libsvm(head, options.like):
        return blocks
    if is_arff(head):
        return open_arff(blocks)
    return open_delimited(head, blocks, options.like, part_line)


def _is_libsvm(head: bytes, like: Schema | None) -> bool:
    """Whether most of what follows the first word of a line is index:value pairs."""
    pairs = others = lines = 0
    for found in re.finditer(rb"(?m)^[^#\n]+", head):
        words = in_ascii(found[0][:500].decode(errors="ignore")).split()[:10]
        others += len(words) == 1 and bool(re.search("[,;|]", words[0]))
        if words and not (like and _PAIR.fullmatch(words[0])):
            del words[0]  # the label, which a prediction file may lack
        paired = sum(bool(_PAIR.fullmatch(word)) for word in words)
        pairs, others, lines = pairs + paired, others + len(words) - paired, lines + 1
        if pairs + others > 200 or lines > 10_000:
            break
    if lines and not pairs and not others:  # labels alone, which are rows of zeros
        return like is not None and like.index_base is not None and like.width > 1
    return pairs > 0 and pairs >= others
