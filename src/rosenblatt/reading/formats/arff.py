"""Weka's ARFF, dense or sparse. SciPy's reader takes neither sparse rows nor string columns."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.cells import is_number, plain_floats
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.table import Batch, Request, Table, sample_size
from rosenblatt.reading.wording import listing, quoted

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]++)\s*"
    rf"(?:\{{(?P<values>(?:{_QUOTED}|[^}}])*+)\}}|(?P<type>numeric|real|integer|string|date)\b)",
    re.I,
)
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})\s*|[^,]*),")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_WEIGHT = re.compile(r"""\{([^{}'"]*)\}""")
_ESCAPE = re.compile(r"""\\(u(?![dD][89a-fA-F])[0-9a-fA-F]{4}|[nrt'"\\%])""")
_MISSING = frozenset(["?", ""])


class _Attribute(NamedTuple):
    name: str
    kind: str  # "numeric", "nominal" or "string"
    values: list[str]  # those that a nominal attribute declares


class _Instance(NamedTuple):
    row: Row
    weight: float | None


def is_arff(head: bytes) -> bool:
    return bool(re.match(rb"(?:\s++|%.*+)*+@(?:relation|attribute)\s", head, re.I))


def open_arff(blocks: Iterable[bytes]) -> Table:
    lines = _lines(blocks)
    attributes = list(_attributes(lines))
    groups = _instances(lines, attributes)
    first = next(groups, [])
    return Table(
        len(attributes),
        [attribute.name for attribute in attributes],
        Sample([instance.row for instance in first[: sample_size(len(attributes))]]),
        partial(_batches, chain([first], groups)),
        nominal=frozenset(c for c, a in enumerate(attributes) if a.kind == "nominal"),
        strings=frozenset(c for c, a in enumerate(attributes) if a.kind == "string"),
    )


def _batches(groups: Iterable[list[_Instance]], table: Table, request: Request) -> Iterator[Batch]:
    for group in groups:
        rows, weights = zip(*group, strict=True)
        batch = table.parse(rows, request)
        if any(weight is not None for weight in weights):
            batch = batch._replace(weights=np.array([1.0 if w is None else w for w in weights]))
        yield batch


def _lines(blocks: Iterable[bytes]) -> Iterator[tuple[int, str]]:
    lines = chain.from_iterable(block.decode().split("\n")[:-1] for block in blocks)
    for number, line in enumerate(lines, 1):
        if "%" in line and (kept := _BEFORE_COMMENT.match(line)):
            line = kept[0]
        if line := line.strip():
            yield number, line


def _attributes(lines: Iterator[tuple[int, str]]) -> Iterator[_Attribute]:
    """Read the header, up to and including @data. A date is kept as the text that it is."""
    for number, line in lines:
        if line.lower().startswith("@data"):
            return
        if found := _ATTRIBUTE.match(line):
            name, values = _unquoted(found["name"]), found["values"]
            if values is not None:
                cells = _cells(values) if "," in values else _TOKEN.findall(values)
                yield _Attribute(name, "nominal", list(map(_unquoted, cells)))
            else:
                is_text = found["type"].lower() in ("string", "date")
                yield _Attribute(name, "string" if is_text else "numeric", [])
        elif not line.startswith("@") or line.lower().startswith("@attribute"):
            raise InputError(
                tr(
                    "Line {line} should be '@attribute NAME TYPE' or '@data'. The types that can "
                    "be read are numeric, string, date and a list such as {{a,b}}.",
                    line=number,
                )
            )


def _instances(
    lines: Iterator[tuple[int, str]], attributes: list[_Attribute]
) -> Iterator[list[_Instance]]:
    """Read the data in groups of rows, and check each value against its attribute."""
    # A sparse row leaves out zeros. For a nominal attribute, zero is its first value.
    zeros = ["0" if a.kind == "numeric" else a.values[0] if a.values else "" for a in attributes]
    size = max(100, 500_000 // max(len(attributes), 1))
    while group := [_instance(line, number, zeros) for number, line in islice(lines, size)]:
        columns = zip(*(instance.row.cells for instance in group), strict=True)
        for column, (attribute, cells) in enumerate(zip(attributes, columns, strict=True)):
            if wrong := _wrong_values(attribute, cells):
                row = next(row for row, _ in group if row.cells[column] in wrong)
                raise _wrong_value_error(attribute, row, column)
        yield group


def _wrong_values(attribute: _Attribute, cells: Iterable[str]) -> set[str]:
    values = set(cells) - _MISSING
    if attribute.kind == "nominal":
        return values.difference(attribute.values)
    if attribute.kind == "string" or plain_floats(list(values), ".") is not None:
        return set()
    return {value for value in values if value != "NaN" and not is_number(value)}


def _wrong_value_error(attribute: _Attribute, row: Row, column: int) -> InputError:
    declared = f"{{{listing(attribute.values)}}}" if attribute.kind == "nominal" else "numeric"
    return InputError(
        tr(
            "Line {line}, column {column} ({name}): {cell} does not fit the declared type, "
            "{declared}. Correct the value or the @attribute line, or write ? for a missing value.",
            line=row.line,
            column=column + 1,
            name=listing([attribute.name]),
            cell=quoted(row.cells[column]),
            declared=declared,
        )
    )


def _instance(line: str, number: int, zeros: list[str]) -> _Instance:
    weight = None
    if line.endswith("}") and (start := line.rfind("{")) > 0:
        before = line[:start].rstrip().removesuffix(",").rstrip()
        is_inside_sparse_row = before.startswith("{") and not before.endswith("}")
        if not is_inside_sparse_row and (found := _WEIGHT.fullmatch(line, start)):
            line, weight = before, _weight(found[1].strip(), number)
    if line.startswith("{") and line.endswith("}"):
        return _Instance(Row(number, _sparse_cells(line[1:-1], number, zeros)), weight)
    return _Instance(Row(number, _dense_cells(line, number, len(zeros))), weight)


def _weight(text: str, number: int) -> float:
    values = plain_floats([text], ".")
    if not values or not 0 <= values[0] < math.inf:
        raise InputError(
            tr(
                "Line {line} has the weight {weight}. Write a number that is 0 or more.",
                line=number,
                weight=quoted(text),
            )
        )
    return values[0]


def _sparse_cells(text: str, number: int, zeros: list[str]) -> list[str]:
    cells, seen = zeros.copy(), set()
    for pair in filter(str.strip, _cells(text)):
        found = re.fullmatch(r"(\d{1,9})\s+(.+)", pair.strip())
        if not found or (index := int(found[1])) >= len(cells) or index in seen:
            raise InputError(
                tr(
                    "Line {line} should hold pairs of an index below {width} and a value, with no "
                    "index twice.",
                    line=number,
                    width=len(cells),
                )
            )
        cells[index] = _unquoted(found[2])
        seen.add(index)
    return cells


def _dense_cells(line: str, number: int, width: int) -> list[str]:
    cells = _cells(line) if "," in line else line.split("\t")
    if len(cells) != width:  # Weka takes any run of commas and spaces as one separator
        tokens = _TOKEN.findall(line)
        if len(tokens) != width:
            raise InputError(
                trn(
                    "Line {line} has {n:,} column, but the header declares {width}. Give every row "
                    "the same columns, with ? for a missing value.",
                    "Line {line} has {n:,} columns, but the header declares {width}. Give every "
                    "row the same columns, with ? for a missing value.",
                    n=len(cells if "," in line else tokens),
                    line=number,
                    width=width,
                )
            )
        cells = tokens
    return list(map(_unquoted if "'" in line or '"' in line else str.strip, cells))


def _cells(text: str) -> list[str]:
    return _CELL.findall(text + ",") if "'" in text or '"' in text else text.split(",")


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return _ESCAPE.sub(_unescaped, cell[1:-1]).strip()
    return cell


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[1:] else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)
