"""JSON Lines: an object on each line. The keys in the first megabyte name the columns."""

import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from rosenblatt.causes import in_english
from rosenblatt.language import tr
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.values import cell_text
from rosenblatt.reading.problems import bad_lines
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.table import Batch, Request, Table, check_width, sample_size
from rosenblatt.reading.wording import listing, sentences

MAX_LATE_KEYS = 100
CELLS_IN_A_BATCH = 500_000
_HALF_PAIR = re.compile(r"\\u[dD]")  # JSON can spell half of a pair, which no encoding can write.
_decode = json.JSONDecoder().raw_decode

Record = dict[str, Any]


def is_json_lines(head: bytes) -> bool:
    """Other lines may stand on top, which the reader will then name."""
    return bool(re.match(rb'(?:\s*[#`/].*\n){0,3}\s*\{ *"[^\n]*\}[ \t]*\n', head))


def open_json_lines(
    head: bytes, blocks: Iterator[bytes], options: Options, part_line: int | None
) -> Table:
    """`blocks` are the whole text, or the part of it that begins at `part_line`."""
    skipped = frozenset(options.skip_lines)
    lines, records = _records(head, 1, skipped)
    keys = dict.fromkeys(chain.from_iterable(records))
    wanted = options.like.features if options.like and options.like.named else ()
    if 2 * sum(name in keys for name in wanted) > len(wanted):  # A key that is left out is missing.
        keys |= dict.fromkeys(wanted)
    check_width(len(keys))

    def batches(table: Table, request: Request) -> Iterator[Batch]:
        number, late, step = part_line or 1, list[str](), CELLS_IN_A_BATCH // table.width
        numeric = set() if request.exact else set(request.numbers).difference(request.texts)
        for block in blocks:
            lines, records = _records(block, number, skipped)
            number += block.count(b"\n")
            late = sorted(set(late).union(*records).difference(keys))[:MAX_LATE_KEYS]
            for rows in (slice(at, at + step) for at in range(0, len(lines), step)):
                columns = [
                    (_numbers if column in numeric else _cells)(records[rows], key)
                    for column, key in enumerate(keys)
                ]
                yield table.parse_columns(columns, lines[rows], request)
        if late:
            table.notes.append(
                tr("Left out keys that the first rows lack: {keys}.", keys=listing(late))
            )

    columns = [_cells(records[: sample_size(len(keys))], key) for key in keys]
    sample = [Row(line, cells) for line, *cells in zip(lines, *columns, strict=False)]
    return Table(len(keys), list(keys), Sample(sample), batches, ".")


def _cells(records: list[Record], key: str) -> list[str]:
    return [cell_text(record.get(key)) for record in records]


def _numbers(records: list[Record], key: str) -> Any:
    """An array, if all the values are numbers or missing. Otherwise their text, to be judged."""
    values = [record.get(key) for record in records]
    if set(map(type, values)) <= {int, float, type(None)}:
        with suppress(OverflowError):
            if not np.isinf(numbers := np.array(values, float)).any():
                return numbers
    return _cells(records, key)


def _records(block: bytes, first: int, skipped: Container[int]) -> tuple[list[int], list[Record]]:
    """The number of each line that holds an object, and that object with flat keys."""
    numbers, records = [], []
    for number, line in enumerate(block.decode().split("\n"), first):
        if (line := line.strip()) and number not in skipped:
            numbers.append(number)
            records.append(_record(line, number))
    return numbers, records


def _record(line: str, number: int) -> Record:
    try:
        record, end = _decode(line)
        if type(record) is dict and end == len(line):
            is_flat = line.count("{") == 1 and "[" not in line and not _HALF_PAIR.search(line)
            return record if is_flat else dict(_flattened(record, ""))
        fault = tr("Line {line} is not a JSON object.", line=number)
    except json.JSONDecodeError as error:
        cause = in_english(error.msg.removesuffix(" at") + " ")
        fault = tr(
            "Line {line} is not valid JSON ({cause}at character {place}).",
            line=number,
            cause=cause,
            place=error.colno,
        )
    except (RecursionError, ValueError):
        fault = tr(
            "Line {line} is nested too deeply, or has a number with thousands of digits.",
            line=number,
        )
    raise bad_lines(sentences(fault, tr("Put one whole object on each line.")), [number])


def _flattened(record: Record, prefix: str) -> Iterator[tuple[str, Any]]:
    """Nested keys are joined by points. A list of strings is text; other lists count from 0."""
    for key, value in record.items():
        key = prefix + _writable(key)
        if type(value) is list and value and all(type(item) is str for item in value):
            value = " ".join(value)
        if type(value) is list:
            value = {str(place): item for place, item in enumerate(value)}
        if type(value) is dict:
            yield from _flattened(value, f"{key}.")
        else:
            yield key, _writable(value) if type(value) is str else value


def _writable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
