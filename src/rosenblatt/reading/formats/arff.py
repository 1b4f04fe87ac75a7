"""Weka's ARFF, dense or sparse. SciPy's reader takes neither sparse rows nor string columns."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from rosenblatt.errors import InputError
from rosenblatt.reading.table import Row, Table, sample_size
from rosenblatt.reading.wording import count

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.I)
_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})\s*|[^,]*),")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")


def is_arff(head: bytes) -> bool:
    return bool(re.match(rb"(?:\s++|%.*+)*+@(?:relation|attribute)\s", head, re.I))


def open_arff(blocks: Iterable[bytes]) -> Table:
    lines = _lines(blocks)
    names, nominal, zeros = [], set(), list[str]()
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.fullmatch(line):
            names.append(_unquoted(attribute[1]))
            is_nominal = attribute[2].startswith("{")
            if is_nominal:
                nominal.add(len(zeros))
            # What a sparse row leaves out is 0, which for a nominal column is its first value.
            zeros.append(_unquoted(_cells(attribute[2][1:-1])[0]) if is_nominal else "0")
        elif not line.startswith("@") or line.lower().startswith("@attribute"):
            raise InputError(f"Line {number} should be '@attribute NAME TYPE' or '@data'.")
    rows = (Row(number, _row(line, number, zeros)) for number, line in lines)
    sample = list(islice(rows, sample_size(len(names))))
    return Table(
        len(names),
        names,
        sample,
        lambda table, request: table.parse_all(chain(sample, rows), request),
        nominal=frozenset(nominal),
    )


def _lines(blocks: Iterable[bytes]) -> Iterator[tuple[int, str]]:
    lines = chain.from_iterable(block.decode().split("\n")[:-1] for block in blocks)
    for number, line in enumerate(lines, 1):
        if "%" in line and (kept := _BEFORE_COMMENT.match(line)):
            line = kept[0]
        if line := line.strip():
            yield number, line


def _row(line: str, number: int, zeros: list[str]) -> list[str]:
    if line.startswith("{") and line.endswith("}"):
        cells = zeros.copy()
        for pair in filter(str.strip, _cells(line[1:-1])):
            found = re.fullmatch(r"(\d{1,9})\s+(.+)", pair.strip())
            if not found or int(found[1]) >= len(cells):
                raise InputError(
                    f"Line {number} should hold pairs of an index below {len(cells)} and a value."
                )
            cells[int(found[1])] = _unquoted(found[2])
        return cells
    cells = _cells(line) if "," in line else line.split("\t" if "\t" in line else None)
    if len(cells) != len(zeros):
        raise InputError(
            f"Line {number} has {count(len(cells), 'column')}, but the header declares "
            f"{len(zeros)}. Give every row the same columns, with ? for a missing value."
        )
    return list(map(_unquoted, cells))


def _cells(text: str) -> list[str]:
    return _CELL.findall(text + ",") if "'" in text or '"' in text else text.split(",")


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"""\\(['"\\%])""", r"\1", cell[1:-1]).strip()
    return cell
