"""From a path to bytes, and from bytes to blocks of whole lines."""

import codecs
import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from itertools import islice
from typing import IO, Any, NamedTuple

from rosenblatt.causes import cause
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.wording import detail

BLOCK_BYTES = 1 << 20
_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "lzma"} | {
    b"BZh%d" % level: "bz2" for level in range(1, 10)
}
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
# A word with a byte outside ASCII. In GBK the second byte of a character may be in ASCII.
_NON_ASCII_WORD = re.compile(rb"[A-Za-z]{0,20}+(?:[\x80-\xff]++[0-9@-~]?[A-Za-z]{0,20}+)++")
_CONTROL_CODES = bytes([*range(9), *range(14, 26), *range(28, 32)])


class Part(NamedTuple):
    """A part of a file: a range of bytes with whole lines, or a range of Parquet row groups."""

    path: str
    start: int = 0
    stop: int | None = None  # None for the whole file


@contextmanager
def opened(source: "str | BorrowedFile") -> Iterator[tuple[io.BufferedReader, io.BufferedReader]]:
    """The bytes at a path, in standard input or in an open file: decompressed, and as stored."""
    with ExitStack() as stack:
        stored: Any = sys.stdin.buffer if source == "-" else source
        if isinstance(stored, str):
            stored = stack.enter_context(open(stored, "rb"))
        if source == "-" or not stored.seekable():
            stored = io.BufferedReader(LimitedStream(stored))
        file, start = stored, stored.peek(8)
        for magic, library in _COMPRESSIONS.items():
            if start.startswith(magic):
                file = stack.enter_context(io.BufferedReader(_Expansion(file, library)))
        yield file, stored


class BorrowedFile(io.RawIOBase):
    """The bytes of a caller's file, which stays open. A file in text mode gives UTF-8."""

    def __init__(self, file: IO[Any]) -> None:
        self._file, self._pending = file, b""
        self.is_text = isinstance(self._read(0), str)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (missing := len(buffer) - len(self._pending)) > 0 and (more := self._read(missing)):
            self._pending += more.encode(errors="backslashreplace") if self.is_text else more
        size = min(len(buffer), len(self._pending))
        buffer[:size], self._pending = self._pending[:size], self._pending[size:]
        return size

    def _read(self, size: int) -> Any:
        try:
            return self._file.read(size)
        except UnicodeError:
            raise InputError(
                tr(
                    "It is not text in the encoding that it was opened with. Open it with mode "
                    "'rb'."
                )
            ) from None
        except ValueError:
            raise InputError(tr("It is not open for reading. Open it with mode 'rb'.")) from None


class LimitedStream(io.RawIOBase):
    """The next bytes of a stream. Unlike a pipe, it fills each read and knows its position."""

    def __init__(self, stream: Any, length: int = sys.maxsize) -> None:
        self._stream, self._length, self._done = stream, length, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._done

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto(memoryview(buffer)[: self._length - self._done])
        self._done += size
        return size


@contextmanager
def temporary_space() -> Iterator[None]:
    """Explain a failure to write a temporary file."""
    try:
        yield
    except OSError as error:
        raise InputError(
            tr(
                "A temporary file in {folder} cannot be written: {cause}. Free some space there, "
                "or set TMPDIR to a folder on a larger disk.",
                folder=tempfile.gettempdir(),
                cause=cause(error),
            )
        ) from None


def discard(temporary: IO[bytes]) -> None:
    with suppress(OSError):  # Closing writes the buffer, which fails on a full disk.
        temporary.close()


@contextmanager
def seekable_copy(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        with temporary_space():
            stack.callback(discard, copy := tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
        yield copy


def check_expansion(packed: int, expanded: int) -> None:
    if expanded > max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION * packed):
        raise InputError(
            tr(
                "It expands to over {limit} times its size, which is the limit for a compressed "
                "file. If it really is data, save it uncompressed.",
                limit=limits.EXPANSION,
            )
        )


def size_of(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


class _Expansion(io.RawIOBase):
    """Decompresses, and stops at damage or at absurd growth."""

    def __init__(self, packed: IO[bytes], library: str) -> None:
        self._packed, self._expanded = packed, 0
        self._stream = import_module(library).open(packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self._stream.readinto(buffer)
        except Exception as error:  # each library has its own kinds
            raise InputError(
                tr(
                    "The compressed data is damaged or cut short{detail}. Fetch the file again.",
                    detail=detail(error),
                )
            ) from None
        self._expanded += size
        check_expansion(self._packed.tell(), self._expanded)
        return size


def text_blocks(file: IO[bytes], encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    """The text as UTF-8, in blocks of whole lines that each end with a line feed."""
    rest = b""
    for chunk in _as_utf8(file, encoding, notes):
        text = rest + chunk
        # A carriage return at the very end may be half of a Windows line end.
        end = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1
        end = _outside_quotes(text, end)
        rest = text[end:]
        if len(rest) > limits.LINE_BYTES:
            raise InputError(
                tr(
                    "A line is longer than {limit} MB, which is the limit. Put each row on a line "
                    "of its own.",
                    limit=limits.LINE_BYTES >> 20,
                )
            )
        if len(chunk) < BLOCK_BYTES // 4:  # the last chunk: keep a small file in one block
            rest = text
        elif end:
            yield _with_line_feeds(text[:end])
    if rest := rest.removesuffix(b"\x1a"):  # the end-of-file mark of old DOS programs
        yield _with_line_feeds(rest if rest.endswith(b"\n") else rest + b"\n")


def without_lines(blocks: Iterator[bytes], numbers: Sequence[int]) -> Iterator[bytes]:
    """Make these lines empty, so that the other lines keep their numbers."""
    first, skipped = 1, set(numbers)
    while first <= max(skipped, default=0) and (block := next(blocks, b"")):
        lines = block.split(b"\n")
        yield b"\n".join(b"" if n in skipped else line for n, line in enumerate(lines, first))
        first += len(lines) - 1
    yield from blocks


def _outside_quotes(text: bytes, end: int) -> int:
    """Move a cut back to the start of a quoted cell's row, if it falls inside one."""
    if b'"' not in text:
        return end
    cut, quotes = end, text.count(b'"', 0, end)
    for _ in range(1000):
        if quotes % 2 == 0:
            return cut or end
        previous = text.rfind(b"\n", 0, cut - 1) + 1
        cut, quotes = previous, quotes - text.count(b'"', previous, cut)
    return end  # a lone quote, such as an inch mark


def _with_line_feeds(text: bytes) -> bytes:
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n")
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text


def _as_utf8(file: IO[bytes], encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    """Yield the text as UTF-8. The first chunk that is not ASCII decides the encoding."""
    decoder, is_first = _decoder(encoding) if encoding else None, True
    try:
        while chunk := file.read(BLOCK_BYTES):
            if decoder is None and not chunk.isascii():
                chunk += file.readline(1024)  # so that the last word is whole
                encoding = _find_encoding(chunk)
                decoder = _decoder(encoding)
                if not encoding.startswith("utf"):
                    notes.append(
                        tr(
                            "Took the text for {encoding}; --encoding changes that.",
                            encoding=encoding,
                        )
                    )
            text = decoder.decode(chunk).encode() if decoder else chunk
            if is_first:
                text, is_first = text.removeprefix(codecs.BOM_UTF8), False
                _refuse_binary(text[:4096])
            yield text
        if decoder:
            decoder.decode(b"", final=True)
    except UnicodeError:
        raise InputError(
            tr(
                "It is not all {encoding} text. Give its --encoding, or save it as UTF-8.",
                encoding=encoding,
            )
        ) from None


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # This also refuses codecs that are not for text.
    except (LookupError, UnicodeError):
        raise InputError(
            tr(
                "There is no encoding called '{encoding}'. Try utf-8, gbk, big5 or cp1252.",
                encoding=encoding,
            )
        ) from None
    return codecs.getincrementaldecoder(encoding)()


def _find_encoding(chunk: bytes) -> str:
    """Detect the encoding from the non-ASCII words. The other words would mislead chardet."""
    from chardet import detect

    if not chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        _refuse_binary(chunk[:4096])
        lines = b"\n".join(line for line in chunk.splitlines() if not line.isascii())
        words = (found[0] for found in islice(_NON_ASCII_WORD.finditer(lines), 5000))
        chunk = b" ".join(dict.fromkeys(words)) + b"\n"
    if encoding := detect(chunk, include_encodings=_ENCODINGS, compat_names=False)["encoding"]:
        return encoding
    raise _not_text()


def _refuse_binary(start: bytes) -> None:
    if len(start) - len(start.translate(None, _CONTROL_CODES)) > 2 + len(start) // 25:
        raise _not_text()


def _not_text() -> InputError:
    return InputError(
        tr(
            "It is neither text in a known encoding nor an Excel, Parquet, NumPy, MATLAB or IDX "
            "file. Save it as CSV, or name its encoding with --encoding."
        )
    )
