"""The compiled scanner of delimited text that has only regular rows.

It parses only plain decimals. It returns each other cell as a word, for Python to interpret.
A block with a comment, a blank row or a row of another width is left to the slow path.
"""

import re
from csv import field_size_limit
from typing import NamedTuple

import numpy as np
from numba import uint64

from rosenblatt.errors import InputError
from rosenblatt.jit import compiled, inlined
from rosenblatt.reading.cells import WHOLE_LINES, clean
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.scanning.decimals import Powers, byte_at, parse_decimal, powers_of_ten
from rosenblatt.reading.scanning.words import Words, room_for, word_number
from rosenblatt.reading.table import Batch, Request, Table
from rosenblatt.reading.terms.strings import Strings, with_spare_bytes

_LINE_FEED, _SPACE, _TAB, _QUOTE, _HASH, _PERCENT, _SLASH, _TICK = b'\n \t"#%/`'
_DASH, _EQUALS, _UNDERSCORE, _STAR, _ZERO = b"-=_*0"
_RARE_SPACES = b"\v\f\x1c\x1d\x1e\x1f"  # `str.split` splits at these too.
_WIDE_SPACE = re.compile(r"[^\S \t\n]")
_WHOLE_LINES = ord(WHOLE_LINES)
_IRREGULAR = _NOWHERE = -1
_MAX_UNPARSED_WORDS = 4096  # Room for words such as NA in the number columns of a block.


class Syntax(NamedTuple):
    separator: int
    mark: int  # the decimal mark
    has_strays: bool  # whether a quote counts only around a whole cell, within one line
    has_free_start: bool  # whether a line that begins with a hashtag is a row
    max_quoted: int  # The slow path says what to do about a longer cell.


def parse_block(
    block: bytes, separator: str, table: Table, request: Request, has_strays: bool = False
) -> Batch | None:
    """Return the rows of the block, or None if it needs the slow path.

    Its `lines` count from 0, and end with the number of lines.
    """
    if not block.endswith(b"\n"):  # Every scanning loop stops at a line feed.
        return None
    if separator == " " and _has_rare_spaces(block):
        return None
    if separator == " " and b'"' in block:  # The slow path replaces tabs inside quotes too.
        block = block.replace(b"\t", b" ")
    text = with_spare_bytes(block)
    n_rows = int(np.count_nonzero(text == _LINE_FEED))
    if b'"' not in block and n_rows * table.width > len(block):
        return None
    n_rows = min(n_rows, len(block) // table.width + 1)
    coded = [column for column in request.texts if column not in request.many]
    many = [column for column in request.texts if column in request.many]
    places = np.full((table.width, 3), _NOWHERE)
    for side, columns in enumerate((request.numbers, coded, many)):
        places[columns, side] = np.arange(len(columns))
    numbers, lines = np.empty((n_rows, len(request.numbers))), np.zeros(n_rows + 1, np.int64)
    texts, spans = (
        np.empty((len(coded), n_rows), np.int32),
        np.empty((len(many), 2, n_rows), np.int32),
    )
    words = room_for(texts.size + _MAX_UNPARSED_WORDS)
    unparsed = np.empty((numbers.size, 2), np.int32)
    marks = ord(separator), ord(table.decimal_mark or ".")
    syntax = Syntax(*marks, has_strays, request.has_free_start, field_size_limit())
    n_rows, n_words, n_unparsed = _scan(
        text[: len(block)], syntax, powers_of_ten(), places, numbers, texts, spans, lines, words,
        unparsed,
    )  # fmt: skip
    if n_rows == _IRREGULAR:
        return None
    numbers = numbers[:n_rows]
    owners = words[0][:n_words, 2]  # The text column of each word.
    cells = Strings(text, words[0][:n_words, 0], words[0][:n_words, 1]).tolist()
    values = np.empty(n_words)
    try:
        for word in np.flatnonzero(owners == _NOWHERE):
            values[word] = table.number(clean(cells[word]), 0, 0)
    except InputError:  # The slow path will report the line and the column.
        return None
    numbers.reshape(-1)[unparsed[:n_unparsed, 0]] = values[unparsed[:n_unparsed, 1]]
    found: dict[int, Coded | Strings] = {}
    for place, column in enumerate(coded):
        own = np.flatnonzero(owners == place)
        codes = own.searchsorted(texts[place, :n_rows]).astype(np.int32)
        found[column] = Coded([cells[word] for word in own.tolist()], codes)
    for column, (starts, stops) in zip(many, spans, strict=True):
        found[column] = Strings(text, starts[:n_rows], stops[:n_rows]).cleaned()
    batch = Batch(numbers, [found[column] for column in request.texts], lines[: n_rows + 1])
    return None if _may_have_a_blank_row(batch) else batch


def _has_rare_spaces(block: bytes) -> bool:
    if block.isascii():
        return any(byte in block for byte in _RARE_SPACES)
    return bool(_WIDE_SPACE.search(block.decode()))


def _may_have_a_blank_row(batch: Batch) -> bool:
    rows = np.flatnonzero(np.isnan(batch.numbers[:, :1]).all(axis=1))
    rows = rows[np.isnan(batch.numbers[rows]).all(axis=1)]
    for column in batch.texts:
        if len(rows) and isinstance(column, Strings):
            rows = rows[column.starts[rows] == column.stops[rows]]
        elif len(rows):
            rows = rows[np.array([not clean(word) for word in column.words])[column.codes[rows]]]
    return bool(len(rows))


@compiled
def _scan(
    text: Array, syntax: Syntax, powers: Powers, places: Array, numbers: Array, texts: Array,
    spans: Array, lines: Array, words: Words, unparsed: Array,
) -> tuple[int, int, int]:  # fmt: skip
    """Fill the arrays from the text. Return the numbers of rows, distinct words and unparsed cells.

    `places` gives each column's index in `numbers`, `texts` and `spans`. A cell of a number column
    is unparsed if it is not a plain decimal. `unparsed` gets its flat index and its word's number.
    """
    at = row = line = n_words = n_unparsed = 0
    separator = syntax.separator
    while at < len(text):
        if row == len(numbers) or _may_be_comment(text, at, syntax.has_free_start):
            return _IRREGULAR, 0, 0
        has_stray_quote = False
        for column in range(len(places)):
            if column:
                if byte_at(text, at) == _LINE_FEED:
                    return _IRREGULAR, 0, 0
                at += separator != _SPACE
            start = at = _skip_padding(text, at, separator)
            number, word = places[uint64(column), 0], places[uint64(column), 1]
            value, quoted = np.nan, (byte_at(text, at) == _QUOTE) & (separator != _WHOLE_LINES)
            if number != _NOWHERE:
                value, at = parse_decimal(text, at + quoted, syntax.mark, powers)
            stop, parsed = at, at
            if quoted:
                at, stop, n_breaks = _unquote(text, start, syntax)
                if at == _IRREGULAR:
                    return _IRREGULAR, 0, 0
                start, line = start + (stop < at), line + n_breaks
                value = value if parsed == stop < at else np.nan
                has_stray_quote |= stop == at
            elif not _ends_cell(byte_at(text, at), separator):
                at = stop = _end_of_cell(text, at, separator)
                value = value if _skip_padding(text, parsed, separator) == stop else np.nan
            at = _skip_padding(text, at, separator)
            if number != _NOWHERE:
                numbers[uint64(row), uint64(number)] = value
                if value != value:
                    found = word_number(text, start, stop, _NOWHERE, words, n_words)
                    if found < 0:
                        return _IRREGULAR, 0, 0
                    unparsed[n_unparsed, 0] = row * numbers.shape[1] + number
                    unparsed[n_unparsed, 1] = found
                    n_words, n_unparsed = max(n_words, found + 1), n_unparsed + 1
            if word != _NOWHERE:
                found = word_number(text, start, stop, word, words, n_words)
                if found < 0:
                    return _IRREGULAR, 0, 0
                texts[word, row], n_words = found, max(n_words, found + 1)
            span = places[uint64(column), 2]
            if span != _NOWHERE:
                spans[uint64(span), 0, uint64(row)] = start
                spans[uint64(span), 1, uint64(row)] = stop
        while byte_at(text, at) == separator and not has_stray_quote:
            at = _skip_padding(text, at + 1, separator)
        if byte_at(text, at) != _LINE_FEED:
            return _IRREGULAR, 0, 0
        at, row, line = at + 1, row + 1, line + 1
        lines[row] = line
    return row, n_words, n_unparsed


@inlined
def _may_be_comment(text: Array, at: int, has_free_start: bool) -> bool:
    """Return whether the line may be a comment or a ruled line, after any quotes and padding."""
    first = byte_at(text, at)
    while (first <= _QUOTE or first > 127) and first != _LINE_FEED:
        at += 1
        first = byte_at(text, at)
    if first == _LINE_FEED:
        return False
    if (first == _HASH) | (first == _PERCENT) | (first == _TICK):
        is_hashtag = (first == _HASH) & (_ZERO <= byte_at(text, at + 1) < 128)
        return not (has_free_start and is_hashtag)
    if byte_at(text, at + 1) != first:
        return False
    is_rule = (first == _DASH) | (first == _EQUALS) | (first == _UNDERSCORE) | (first == _STAR)
    return (first == _SLASH) | (is_rule & (byte_at(text, at + 2) == first))


@inlined
def _skip_padding(text: Array, at: int, separator: int) -> int:
    while byte_at(text, at) == _SPACE or (separator == _SPACE and byte_at(text, at) == _TAB):
        at += 1
    return at


@inlined
def _ends_cell(byte: int, separator: int) -> bool:
    return (byte == separator) | (byte == _LINE_FEED) | ((separator == _SPACE) & (byte == _TAB))


@inlined
def _end_of_cell(text: Array, at: int, separator: int) -> int:
    while not _ends_cell(byte_at(text, at), separator):
        at += 1
    return at


@inlined
def _unquote(text: Array, start: int, syntax: Syntax) -> tuple[int, int, int]:
    """For a cell that begins with a quote: its end, the end of its content, and its line feeds.

    Doubled quotes are made single in place. With `has_strays`, a cell that is not wholly quoted is
    taken as it stands, and then both ends are the same.
    """
    at, separator, n_breaks, n_doubled, n_tabs = start + 1, syntax.separator, 0, 0, 0
    may_break = (not syntax.has_strays) & (separator != _SPACE)
    while at < len(text) - 1 and (may_break or byte_at(text, at) != _LINE_FEED):
        byte = byte_at(text, at)
        if byte == _QUOTE:
            if byte_at(text, at + 1) != _QUOTE:
                break
            at, n_doubled = at + 1, n_doubled + 1
        at, n_breaks, n_tabs = at + 1, n_breaks + (byte == _LINE_FEED), n_tabs + (byte == _TAB)
    is_closed = byte_at(text, at) == _QUOTE
    is_padded = is_closed and separator != _SPACE and not n_breaks
    follows = _skip_padding(text, at + 1, separator) if is_padded else at + is_closed
    if not is_closed or not _ends_cell(byte_at(text, follows), separator):
        stop = _end_of_cell(text, start, separator) if syntax.has_strays else _IRREGULAR
        return stop, stop, 0
    if at - start > syntax.max_quoted or (n_tabs and syntax.has_strays):
        return _IRREGULAR, 0, 0
    source = start + 1
    for target in range(start + 1, at - n_doubled if n_doubled else 0):
        text[uint64(target)] = byte = byte_at(text, source)
        source += 1 + (byte == _QUOTE)
    return at + 1, at - n_doubled, n_breaks
