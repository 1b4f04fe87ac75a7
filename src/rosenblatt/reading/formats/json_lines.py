"""JSON Lines: an object on each line. The keys in the first megabyte name the columns."""

import json
import re
from collections.abc import Container, Iterator
from typing import Any

from rosenblatt.reading.cells import clean
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.problems import bad_lines
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.table import Batch, Request, Table, check_width, sample_size
from rosenblatt.reading.wording import listing

MAX_LATE_KEYS = 100


class _Number(str):
    """A number as it was typed."""


_decode = json.JSONDecoder(parse_float=_Number, parse_int=_Number, parse_constant=_Number).decode


def is_json_lines(head: bytes) -> bool:
    """Other lines may stand on top, which the reader will then name."""
    return bool(re.match(rb'(?:\s*[#`/].*\n){0,3}\s*\{ *"[^\n]*\}[ \t]*\n', head))


def open_json_lines(
    head: bytes, blocks: Iterator[bytes], options: Options, part_line: int | None
) -> Table:
    """`blocks` are the whole text, or the part of it that begins at `part_line`."""
    skipped = frozenset(options.skip_lines)
    first = list(_objects(iter([head]), 1, skipped))
    keys = dict.fromkeys(key for _, cells in first for key in cells)
    wanted = options.like.features if options.like and options.like.named else ()
    if 2 * sum(name in keys for name in wanted) > len(wanted):  # A key that is left out is missing.
        keys |= dict.fromkeys(wanted)
    check_width(len(keys))
    late: dict[str, None] = {}

    def row(line: int, cells: dict[str, str]) -> Row:
        if not cells.keys() <= keys.keys() and len(late) < MAX_LATE_KEYS:
            late.update((key, None) for key in cells if key not in keys)
        return Row(line, [cells.get(key, "") for key in keys])

    def batches(table: Table, request: Request) -> Iterator[Batch]:
        found = _objects(blocks, part_line or 1, skipped)
        yield from table.parse_all((row(*pair) for pair in found), request)
        if late:
            table.notes.append(f"Left out keys that the first rows lack: {listing(list(late))}.")

    sample = [row(*pair) for pair in first[: sample_size(len(keys))]]
    return Table(len(keys), [_as_text(key) for key in keys], Sample(sample), batches, ".")


def _objects(
    blocks: Iterator[bytes], number: int, skipped: Container[int]
) -> Iterator[tuple[int, dict[str, str]]]:
    for block in blocks:
        for line in block.decode().split("\n")[:-1]:
            if line and not line.isspace() and number not in skipped:
                yield number, _cells(line, number)
            number += 1


def _cells(line: str, number: int) -> dict[str, str]:
    cells: dict[str, str] = {}
    try:
        if type(record := _decode(line)) is dict:
            _flatten(record, "", cells)
            return cells
        fault = "is not a JSON object"
    except json.JSONDecodeError as error:
        fault = f"is not valid JSON ({error.msg.removesuffix(' at')} at character {error.colno})"
    except RecursionError:
        fault = "is nested too deeply"
    raise bad_lines(f"Line {number} {fault}. Put one whole object on each line.", [number])


def _flatten(record: dict[str, Any], prefix: str, cells: dict[str, str]) -> None:
    """Nested keys are joined by points. A list of strings is text; other lists count from 0."""
    for key, value in record.items():
        kind = type(value)
        if kind is list and all(type(item) is str for item in value):
            kind, value = str, " ".join(value) or None
            if value is None:
                continue
        if kind is str:
            cells[prefix + key] = clean(_as_text(value))
        elif kind is dict or kind is list:
            inner = value if kind is dict else {str(k): item for k, item in enumerate(value)}
            _flatten(inner, f"{prefix}{key}.", cells)
        else:
            cells[prefix + key] = "" if value is None else str(value)


def _as_text(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no encoding can write."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
