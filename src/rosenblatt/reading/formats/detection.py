"""Telling a format from the content, and opening it with its own reader."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import limits, opening
from rosenblatt.reading.cells import in_ascii
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.arff import is_arff, open_arff
from rosenblatt.reading.formats.delimited import open_delimited
from rosenblatt.reading.formats.examples import example_text
from rosenblatt.reading.formats.frames import is_frame, open_frame
from rosenblatt.reading.formats.idx import IDX_STARTS, open_idx
from rosenblatt.reading.formats.json_lines import is_json_lines, open_json_lines
from rosenblatt.reading.formats.npz import open_numpy
from rosenblatt.reading.guessing.sequences import refuse_sequence_corpus
from rosenblatt.reading.opening import (
    BorrowedFile,
    LimitedStream,
    Part,
    check_expansion,
    opened,
    seekable_copy,
    size_of,
    text_blocks,
    without_lines,
)
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Table

_ZIP, _XLS, PARQUET, _NPY = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1\x15", b"\x93NUMPY"
_MATLAB = b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT"
BINARY_STARTS = _ZIP, _XLS, PARQUET, _NPY, *_MATLAB, *IDX_STARTS
_PAIR = re.compile(r"(qid|[-+]?\d+):[^\s:,;|]*(,\d+)?")
_ENDS_IN_DATE = re.compile(r"(\d[-/.]\w{1,3}[-/.]\d{1,4}|\b\d{8})$")


def open_source(
    source: Part | IO[Any] | Any, options: Options, notes: list[str], stack: ExitStack
) -> tuple[Table | Iterator[bytes], IO[bytes]]:
    """A table or the blocks of LIBSVM text, and the stream whose position shows the progress.

    The source is a `Part`, a frame, or an open file, which is read from its position and left open.
    """
    if is_frame(source):
        return open_frame(source, options), io.BytesIO()
    if isinstance(source, Part):
        part = source
        if part.path.startswith("example:"):
            example = io.BytesIO(example_text(part.path.removeprefix("example:")).encode())
            return _open_text(text_blocks(example, None, notes), options), example
        stream, stored = stack.enter_context(opened(part.path))
    else:
        part, borrowed = Part("-"), BorrowedFile(source)  # it has no path, like standard input
        stream, stored = stack.enter_context(opened(borrowed))
        options = replace(options, encoding="utf-8") if borrowed.is_text else options
    start = stream.peek(16)
    if start.startswith(IDX_STARTS):
        return open_idx(stream, None if part.path == "-" else part.path, options), stored
    if start.startswith(BINARY_STARTS):
        file = stream if stream.seekable() else stack.enter_context(seekable_copy(stream))
        return _open_binary(file, start, part, options), stored
    blocks = text_blocks(stream, options.encoding, notes)
    if not part.stop:
        return _open_text(blocks, options), stored
    # The top of the file gives the layout. A part near the top needs its line, to skip the header.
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
    if start.startswith(_MATLAB):
        from rosenblatt.reading.formats.matlab import open_matlab

        return open_matlab(file, options)
    try:
        members = zipfile.ZipFile(file).infolist() if start.startswith(_ZIP) else []
        check_expansion(size_of(file), sum(member.file_size for member in members))
        file.seek(0)
        names = [member.filename for member in members]
        if start.startswith(_NPY) or any(name.endswith(".npy") for name in names):
            return open_numpy(file, options)
        if names and not any(name.startswith("xl/") or name == "content.xml" for name in names):
            raise InputError(
                tr("It is a zip archive, not a workbook. Unpack it, and give the data file.")
            )
        from rosenblatt.reading.formats.excel import open_workbook

        return open_workbook(file, options)
    except (zipfile.BadZipFile, zlib.error):
        raise InputError(tr("It is damaged or cut short. Save or fetch it again.")) from None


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
    following = [] if part else list(islice(blocks, 1))
    blocks = part or chain([head], following, blocks)
    if is_json_lines(head):
        return replace(open_json_lines(head, blocks, options, part_line), is_short=not following)
    if re.match(rb'\s*(<[?!a-zA-Z][^>,\n]*>\s*<|\[\s*[\[{]|\{\s*"|%PDF-)', head):
        raise InputError(
            tr(
                "It is a web page, JSON or another document, not a table. Save it as CSV, or as "
                "JSON Lines, which has one object on each line."
            )
        )
    if options.label is None and options.like is None:
        refuse_sequence_corpus(head)
    if _is_libsvm(head, options.like):
        return without_lines(blocks, options.skip_lines)
    if is_arff(head):
        return open_arff(without_lines(blocks, options.skip_lines))
    return replace(open_delimited(head, blocks, options, part_line), is_short=not following)


def _is_libsvm(head: bytes, like: Schema | None) -> bool:
    """Whether most of what follows the first word of a line is index:value pairs."""
    pairs = others = lines = 0
    for found in re.finditer(rb"(?m)^[^#\n]+", head):
        words = in_ascii(found[0][:500].decode(errors="ignore")).split()[:10]
        others += len(words) == 1 and bool(re.search("[,;|]", words[0]))
        others += 2 * bool(words and _ENDS_IN_DATE.search(words[0]))  # Then 03:54 is a time.
        if words and not (like and _PAIR.fullmatch(words[0])):
            del words[0]  # the label, which a prediction file may lack
        paired = sum(bool(_PAIR.fullmatch(word)) for word in words)
        pairs, others, lines = pairs + paired, others + len(words) - paired, lines + 1
        if pairs + others > 200 or lines > 10_000:
            break
    if lines and not pairs and not others:  # labels alone, which are rows of zeros
        return like is not None and like.index_base is not None and like.width > 1
    return pairs > 0 and pairs >= others
