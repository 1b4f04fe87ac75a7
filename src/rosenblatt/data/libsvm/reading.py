"""From blocks of LIBSVM text to a sparse dataset."""

import math
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from rosenblatt.data import limits
from rosenblatt.data.cells import in_ascii
from rosenblatt.data.dataset import Dataset, Options, check_exact_size, exact_value
from rosenblatt.data.gathering import Array, Coded, Pile, in_order
from rosenblatt.data.labels import LabelColumn, no_labels, too_many_classes
from rosenblatt.data.libsvm.parser import HUGE_INDEX, TOO_MANY_LABELS, Parsed, parse
from rosenblatt.data.schema import Schema, numbered
from rosenblatt.data.wording import count, quoted
from rosenblatt.errors import InputError

_LABEL = "the first word of each line"
_WORD = re.compile(rb"[^\x00- #]*")
_PAIR = re.compile(rb"(?<![^\x00- ])0*(\d+):([^\x00- ]+)")


class SparseBatch(NamedTuple):
    values: Array
    indices: Array  # as in the file, ascending in each row
    ends: Array  # of each row's pairs
    labels: Coded
    lines: Array
    text: bytes


def read_libsvm(blocks: Iterable[bytes], options: Options) -> Dataset:
    _check_options(options)
    like, label = options.like, LabelColumn(_LABEL, "Line {}".format)
    values, indices, ends = Pile(np.float64), Pile(np.int32), Pile(np.int64)
    ends.add(np.zeros(1))
    zero_line, greatest, texts = None, -1, []
    for batch in batches(blocks):
        ends.add(batch.ends + values.size)
        values.add(batch.values)
        indices.add(batch.indices)
        greatest = max(greatest, int(batch.indices.max(initial=-1)))
        if zero_line is None and batch.indices.min(initial=1) == 0:
            zero_line = _line_of(int(batch.indices.argmin()), batch.ends, batch.lines)
        if options.labelled:
            label.add(batch.labels, batch.lines)
            label.check_size()
        if options.exact:
            check_exact_size(ends.size - 1, like.width if like else greatest)
            texts.append(batch.text)
    if ends.size == 1:
        raise InputError("It has no data rows. Put one example on each line.")
    base = _index_base(like, zero_line)
    labels = no_labels(like) if like and not options.labelled else label.read(options)
    width, columns = greatest + 1 - base, indices.finish()
    if width < 1 and not like:
        raise InputError("It has labels, but no features. Add pairs such as 3:0.5.")
    columns -= base
    schema = like or Schema(
        numbered(base, width),
        labels.classes,
        labels.values,
        index_base=base,
        against_rest=labels.against_rest,
    )
    shape = (ends.size - 1, max(width, schema.width))
    X = csr_matrix((values.finish(), columns, ends.finish()), shape)
    sizes = f"{count(shape[0], 'row')}, {count(schema.width, 'feature')}"
    summary = [f"{sizes}, LIBSVM with indices from {base}.", *labels.notes]
    if width > schema.width:
        X = X[:, : schema.width]
        summary.append(f"Left out the indices above {schema.width - 1 + base}: not in the model.")
    X.has_canonical_format = True
    exact = _fractions(texts, base, schema.width) if options.exact else None
    return Dataset(X, schema, labels.classes, labels.values, labels.codes, summary, exact)


def batches(blocks: Iterable[bytes]) -> Iterator[SparseBatch]:
    first_line = 1
    for text, parsed in in_order(_parse_block, blocks):
        lines = parsed.rows[:, 2].astype(np.int64) + first_line
        ends = parsed.rows[:, 0].astype(np.int64)
        words = [text[start:stop].decode() for start, stop in parsed.labels.tolist()]
        if parsed.fault:
            raise _fault(parsed, text, first_line)
        for number, word in enumerate(words):
            if "," in word:
                raise InputError(
                    f"Line {lines[np.argmax(parsed.rows[:, 1] == number)]} has several labels "
                    f"({quoted(word)}). Multi-label data is not supported: give each row one."
                )
        for place, start in parsed.undecided.tolist():
            pair = _word_at(text, start)
            parsed.values[place] = value = _float(pair.partition(":")[2])
            if not math.isfinite(value):
                raise InputError(
                    f"Line {_line_of(place, ends, lines)}: the value in {quoted(pair)} is not a "
                    "finite number. Correct it, or remove the pair to make it 0."
                )
        values, indices = parsed.values, parsed.indices
        if not parsed.is_sorted:
            values, indices = _sorted(values, indices, ends, lines)
        yield SparseBatch(values, indices, ends, Coded(words, parsed.rows[:, 1]), lines, text)
        first_line += parsed.n_lines


def _parse_block(text: bytes) -> tuple[bytes, Parsed]:
    if not text.isascii():
        text = in_ascii(text.decode()).encode()
    return text, parse(text)


def _check_options(options: Options) -> None:
    if options.like and options.like.categories:
        raise InputError(
            "It is a LIBSVM file, but the model was trained on a table with text columns. "
            "Give a table with the same columns."
        )
    has_columns = options.label not in (None, 1, "1") or options.drop or options.keep
    if options.carry or (has_columns and not options.like):
        raise InputError(
            "It is a LIBSVM file, which has no columns to pick. Leave out --label, --drop, "
            "--keep and --id."
        )


def _index_base(like: Schema | None, zero_line: int | None) -> int:
    if like is None or like.index_base is None:
        return 1 if zero_line is None else 0
    if like.index_base == 1 and zero_line is not None:
        raise InputError(
            f"Line {zero_line} has the index 0, but the model's indices start at 1. "
            "Number the features as the training file does."
        )
    return like.index_base


def _fault(parsed: Parsed, text: bytes, first_line: int) -> InputError:
    if parsed.fault == TOO_MANY_LABELS:
        return too_many_classes(_LABEL)
    place = f"Line {first_line + parsed.n_lines}: {quoted(_word_at(text, parsed.stop))}"
    if parsed.fault == HUGE_INDEX:
        return InputError(
            f"{place} has an index above {limits.FEATURE_INDEX:,}, which is the limit. "
            "Number the features from 1, or hash them into fewer."
        )
    return InputError(
        f"{place} is not a pair such as 3:0.5. Write each line as 'label index:value …'."
    )


def _word_at(text: bytes, start: int) -> str:
    found = _WORD.match(text, start)
    return found[0].decode() if found else ""


def _float(text: str) -> float:
    try:
        return math.nan if "_" in text else float(text)
    except ValueError:
        return math.nan


def _line_of(pair: int, ends: Array, lines: Array) -> int:
    return int(lines[np.searchsorted(ends, pair, side="right")])


def _sorted(values: Array, indices: Array, ends: Array, lines: Array) -> tuple[Array, Array]:
    rows = csr_matrix((values, indices, np.append(0, ends)))
    rows.sort_indices()
    repeats = np.flatnonzero(np.diff(rows.indices) == 0) + 1
    repeats = repeats[~np.isin(repeats, ends)]
    if len(repeats):
        raise InputError(
            f"Line {_line_of(repeats[0], ends, lines)} has the index {rows.indices[repeats[0]]} "
            "twice. Give each feature one value."
        )
    return rows.data, rows.indices


def _fractions(texts: list[bytes], base: int, width: int) -> list[list[Fraction]]:
    rows, zero, fraction = [], Fraction(0), cache(exact_value)
    for line in b"".join(texts).split(b"\n"):
        content = line.partition(b"#")[0]
        if re.search(rb"[^\x00- ]", content):
            rows.append(row := [zero] * width)
            for index, value in _PAIR.findall(content):
                if int(index) - base < width:
                    row[int(index) - base] = fraction(value.decode())
    return rows
