"""The one way in: tell the format from the content, and hand over to its reader."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import IO

from rosenblatt.data import limits
from rosenblatt.data.arff import is_arff, open_arff
from rosenblatt.data.arrays import open_arrays
from rosenblatt.data.cells import finder, in_ascii
from rosenblatt.data.dataset import Column, Dataset, Options
from rosenblatt.data.delimited import open_delimited
from rosenblatt.data.encoding import read_table
from rosenblatt.data.examples import example_text
from rosenblatt.data.opening import check_expansion, opened, seekable_copy, size_of, text_blocks
from rosenblatt.data.schema import Schema
from rosenblatt.data.table import Table
from rosenblatt.data.wording import quoted
from rosenblatt.errors import InputError

_ZIP, _XLS, _PARQUET, _NPY = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15", b"\x93NUMPY"
_PAIR = re.compile(r"(qid|[-+]?\d+):[^\s:,;|]*(,\d+)?")


def read_dataset(
    path: str | os.PathLike[str],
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

    path      a file, "-" for standard input, or "example:NAME"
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
    path = os.fspath(path)
    options = Options(
        label=label,
        positive=None if positive is None else str(positive),
        drop=_several(drop),
        keep=_several(keep),
        encoding=encoding,
        sheet=sheet,
        like=like,
        exact=exact,
        labelled=labelled or like is None,
        carry=_several(carry),
    )
    name = "standard input" if path == "-" else path
    notes: list[str] = []
    try:
        _check_positive(options)
        data = _read(path, options, notes)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    headline, *notes = data.summary + notes
    data.summary = [f"Read {name}: {headline}", *([" ".join(notes)] if notes else [])]
    return data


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


def _read(path: str, options: Options, notes: list[str]) -> Dataset:
    if path.startswith("example:"):
        text = example_text(path.removeprefix("example:"))
        return _read_text(text_blocks(io.BytesIO(text.encode()), None, notes), options)
    with ExitStack() as stack:
        stream = stack.enter_context(opened(path))
        start = stream.peek(8)
        if not start.startswith((_ZIP, _XLS, _PARQUET, _NPY)):
            return _read_text(text_blocks(stream, options.encoding, notes), options)
        file = stream if stream.seekable() else stack.enter_context(seekable_copy(stream))
        return read_table(_open_binary(file, start, options), options)


def _open_binary(file: IO[bytes], start: bytes, options: Options) -> Table:
    if start.startswith(_PARQUET):
        from rosenblatt.data.arrow import open_parquet

        return open_parquet(file)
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
        from rosenblatt.data.excel import open_workbook

        return open_workbook(file, options)
    except (zipfile.BadZipFile, zlib.error):
        raise InputError("It is damaged or cut short. Save or fetch it again.") from None


def _read_text(blocks: Iterator[bytes], options: Options) -> Dataset:
    head = next(blocks, b"")
    # Very wide rows need more than a block to be judged by.
    while head.count(b"\n") < 20 and len(head) < limits.LINE_BYTES and (more := next(blocks, b"")):
        head += more
    if re.match(rb'\s*(<[?!a-zA-Z][^>,\n]*>\s*<|\[\s*[\[{]|\{\s*"|%PDF-)', head):
        raise InputError("It is a web page, JSON or another document, not a table. Save it as CSV.")
    if _is_libsvm(head, options.like):
        from rosenblatt.data.libsvm.reading import read_libsvm  # loads Numba

        return read_libsvm(chain([head], blocks), options)
    if is_arff(head):
        return read_table(open_arff(chain([head], blocks)), options)
    return read_table(open_delimited(head, blocks, options.like), options)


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
