"""From blocks of LIBSVM text to a sparse dataset."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from rosenblatt.errors import InputError
from rosenblatt.exact import as_typed
from rosenblatt.language import tr, translatable
from rosenblatt.reading import limits
from rosenblatt.reading.cells import in_ascii
from rosenblatt.reading.dataset import Options, check_exact_size
from rosenblatt.reading.gathering import Array, Coded, in_order
from rosenblatt.reading.labels import LabelColumn, too_many_classes
from rosenblatt.reading.parser import Contents, Parser, Tally
from rosenblatt.reading.problems import problem
from rosenblatt.reading.records import Records, sparse_rows
from rosenblatt.reading.scanning.pairs import HUGE_INDEX, TOO_MANY_LABELS, Parsed, parse
from rosenblatt.reading.schema import Schema, numbered
from rosenblatt.reading.table import Table
from rosenblatt.reading.wording import cell_at, line_name, quoted, rows_and_features

_LABEL = translatable("the first word of each line")
_WORD = re.compile(rb"[^\x00- #]*")
_PAIR = re.compile(rb"(?<![^\x00- ])0*(\d+):([^\x00- ]+)")


class SparseBatch(NamedTuple):
    values: Array
    indices: Array  # as in the file, ascending in each row
    ends: Array  # of each row's pairs
    labels: Coded
    lines: Array
    text: bytes


class LibsvmParser(Parser):
    def __init__(self, options: Options, names: Sequence[str]) -> None:
        super().__init__(options, names)
        _check_options(options)
        if options.labelled:
            self.label = LabelColumn(tr(_LABEL), self._place)
        self.greatest, self.n_values = -1, 0
        self.zero_line: int | None = None
        self.texts: list[bytes] = []
        self.typed_rows: list[Array] = []  # Which rows of each text are wanted.

    @property
    def stated_base(self) -> int | None:
        """The index of the first feature, if the user or the model gives it."""
        like, given = self.options.like, self.options.index_base
        return like.index_base if like and given is None else given

    @property
    def base(self) -> int:
        return int(self.zero_line is None) if self.stated_base is None else self.stated_base

    @property
    def width(self) -> int:
        return self.options.like.width if self.options.like else self.greatest + 1 - self.base

    def parse(self, content: Any, file: int) -> Iterator[Records]:
        if isinstance(content, Table):
            raise InputError(
                tr("It is a table, but {first} is LIBSVM. Give one kind.", first=self.names[0])
            )
        for batch in batches(content):
            if not len(batch.ends):
                continue
            self.greatest = max(self.greatest, int(batch.indices.max(initial=-1)))
            if self.zero_line is None and batch.indices.min(initial=1) == 0:
                self._note_zero(_line_of(int(batch.indices.argmin()), batch.ends, batch.lines))
            ends = np.append(0, batch.ends).astype(np.int32)
            X = sparse_rows(batch.values, batch.indices, ends, self.greatest + 1)
            labels, lines = batch.labels, batch.lines
            if (rows := self.wanted_rows(labels if any(labels.words) else None, lines)) is not None:
                X, labels, lines = X[rows], labels.take(rows), lines[rows]
            self.n_rows, self.n_values = self.n_rows + len(lines), self.n_values + len(X.data)
            codes = np.zeros(len(lines), np.int32)
            if self.label:
                codes = self.label.add(labels, self.marks(lines, file))
                self.label.check_size()
            if self.options.exact:
                check_exact_size(self.n_rows, self.width)
                self.texts.append(batch.text)
                self.typed_rows.append(np.isin(batch.lines, lines))
            if len(lines):
                yield Records(X, np.empty((len(lines), 0), np.int32), codes)

    def _place(self, mark: int) -> str:
        file, line = self.locate(mark)
        return file + line_name(line)

    def _note_zero(self, line: int) -> None:
        self.zero_line = line
        if self.base and self.options.index_base is not None:
            raise problem(
                tr("Line {line} has the index 0, so --index-base cannot be 1.", line=line),
                index_base=0,
            )
        if self.base:
            raise InputError(
                tr(
                    "Line {line} has the index 0, but the model's indices start at 1. If the "
                    "training file counts from 0 too, train with --index-base 0. If only this file "
                    "does, give that option here.",
                    line=line,
                )
            )

    def blank(self) -> Records:
        return Records(csr_matrix((0, 1)), np.empty((0, 0), np.int32), np.empty(0, np.int32))

    def n_bytes(self) -> int:
        return 12 * (self.n_values + self.n_rows)

    def tally(self) -> Tally:
        return super().tally()._replace(greatest_index=self.greatest, zero_line=self.zero_line)

    def absorb(self, tally: Tally) -> None:
        assert self.label
        super().absorb(tally)
        self.greatest = max(self.greatest, tally.greatest_index)
        self.zero_line = self.zero_line or tally.zero_line
        self.label.check_size()

    def finish(self) -> Contents:
        like, base, width = self.options.like, self.base, self.width
        labels = self.read_labels()
        if width < 1:
            raise InputError(tr("It has labels, but no features. Add pairs such as 3:0.5."))
        # Only an index of 0, or one of the model's last feature, shows where the indices start.
        if like and self.stated_base is None and base and self.greatest not in (-1, width):
            raise problem(
                tr(
                    "Its indices go up to {greatest:,} and the model has {width:,} features, so "
                    "they may start at 0 or at 1. Say which with --index-base.",
                    greatest=self.greatest,
                    width=width,
                ),
                index_base=int(self.greatest != width - 1),
            )
        schema = like or Schema(
            numbered(base, width),
            labels.classes,
            labels.values,
            index_base=base,
            against_rest=labels.against_rest,
        )
        size = rows_and_features(self.n_rows, width)
        headline = tr("{size}, LIBSVM with indices from {base}.", size=size, base=base)
        summary = [headline, *labels.notes]
        if self.greatest >= width + base:
            summary.append(
                tr("Left out the indices above {last}: not in the model.", last=width - 1 + base)
            )
        return Contents(schema, labels, summary, self.n_rows, self.unwanted)

    def decode(self, records: Records) -> Records:
        X, base, width = records.numbers, self.base, self.width
        if base:
            X.indices -= base
        X = sparse_rows(X.data, X.indices, X.indptr, max(X.shape[1] - base, width))
        return records._replace(numbers=X[:, :width] if X.shape[1] > width else X)

    def fractions(self, X: Any) -> list[list[Fraction]]:
        rows = _fractions(self.texts, self.base, self.width)
        return list(compress(rows, np.concatenate(self.typed_rows)))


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
                    tr(
                        "Line {line} has several labels ({labels}). Multi-label data is not "
                        "supported: give each row one.",
                        line=lines[np.argmax(parsed.rows[:, 1] == number)],
                        labels=quoted(word),
                    )
                )
        for place, start in parsed.undecided.tolist():
            pair = _word_at(text, start)
            parsed.values[place] = value = _float(pair.partition(":")[2])
            if not math.isfinite(value):
                raise InputError(
                    tr(
                        "Line {line}: the value in {pair} is not a finite number. Correct it, or "
                        "remove the pair to make it 0.",
                        line=_line_of(place, ends, lines),
                        pair=quoted(pair),
                    )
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
    if options.like and (options.like.has_words or options.like.dates):
        raise InputError(
            tr(
                "It is a LIBSVM file, but the model was trained on a table with text columns. Give "
                "a table with the same columns."
            )
        )
    has_columns = (
        options.label not in (None, 1, "1") or options.drop or options.keep or options.features
    )
    has_weights = options.weight is not None and options.for_training
    if options.carry or has_weights or (has_columns and not options.like):
        raise InputError(
            tr(
                "It is a LIBSVM file, which has no columns to pick. Leave out --label, --drop, "
                "--keep, --features, --weight and --id."
            )
        )


def _fault(parsed: Parsed, text: bytes, first_line: int) -> InputError:
    if parsed.fault == TOO_MANY_LABELS:
        return too_many_classes(tr(_LABEL))
    cell = cell_at(line_name(first_line + parsed.n_lines), _word_at(text, parsed.stop))
    if parsed.fault == HUGE_INDEX:
        return InputError(
            tr(
                "{cell} has an index above {limit:,}, which is the limit. Number the features from "
                "1, or hash them into fewer.",
                cell=cell,
                limit=limits.FEATURE_INDEX,
            )
        )
    return InputError(
        tr(
            "{cell} is not a pair such as 3:0.5. Write each line as 'label index:value …'.",
            cell=cell,
        )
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
            tr(
                "Line {line} has the index {index} twice. Give each feature one value.",
                line=_line_of(repeats[0], ends, lines),
                index=rows.indices[repeats[0]],
            )
        )
    return rows.data, rows.indices


def _fractions(texts: list[bytes], base: int, width: int) -> list[list[Fraction]]:
    rows, zero, fraction = [], Fraction(0), cache(as_typed)
    for line in b"".join(texts).split(b"\n"):
        content = line.partition(b"#")[0]
        if re.search(rb"[^\x00- ]", content):
            rows.append(row := [zero] * width)
            for index, value in _PAIR.findall(content):
                if int(index) - base < width:
                    row[int(index) - base] = fraction(value.decode())
    return rows
