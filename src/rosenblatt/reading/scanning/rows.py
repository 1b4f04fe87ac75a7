"""The compiled scanner of delimited text that has one regular row on each line.

It parses only plain decimals. It returns each other cell as a word, for Python to interpret.
A block with a comment, a blank row or a row of another width is left to the slow path.
"""

import re

import numpy as np
from numba import uint64

from rosenblatt.errors import InputError
from rosenblatt.jit import compiled, inlined
from rosenblatt.reading.cells import clean
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.scanning.decimals import Powers, byte_at, parse_decimal, powers_of_ten
from rosenblatt.reading.scanning.words import Words, room_for, word_number
from rosenblatt.reading.table import Batch, Request, Table

_LINE_FEED, _SPACE, _TAB, _QUOTE, _HASH, _PERCENT, _SLASH, _TICK = b'\n \t"#%/`'
_DASH, _EQUALS, _UNDERSCORE, _STAR = b"-=_*"
_RARE_SPACES = b"\v\f\x1c\x1d\x1e\x1f"  # `str.split` splits at these too.
_WIDE_SPACE = re.compile(r"[^\S \t\n]")
_IRREGULAR = _NOWHERE = -1
_MAX_UNPARSED_WORDS = 4096  # Room for words such as NA in the number columns of a block.


def parse_block(block: bytes, separator: str, table: Table, request: Request) -> Batch | None:
    """Return the rows of the block, or None if it needs the slow path."""
    if not block.endswith(b"\n"):  # Every scanning loop stops at a line feed.
        return None
    if separator == " " and _has_rare_spaces(block):
        return None
    if separator == " " and b'"' in block:  # The slow path replaces tabs inside quotes too.
        block = block.replace(b"\t", b" ")
    text = np.frombuffer(block, np.uint8)
    n_rows = np.count_nonzero(text == _LINE_FEED)
    if n_rows * table.width > len(block):
        return None
    places = np.full((table.width, 2), _NOWHERE)
    for side, columns in enumerate((request.numbers, request.texts)):
        places[columns, side] = np.arange(len(columns))
    numbers = np.empty((n_rows, len(request.numbers)))
    texts = np.empty((len(request.texts), n_rows), np.int32)
    words = room_for(texts.size + _MAX_UNPARSED_WORDS)
    unparsed = np.empty((numbers.size, 2), np.int32)
    marks = ord(separator), ord(table.decimal_mark or ".")
    n_words, n_unparsed = _scan(
        text, *marks, powers_of_ten(), places, numbers, texts, words, unparsed
    )
    if n_words == _IRREGULAR:
        return None
    owners = words[0][:n_words, 2]  # The text column of each word.
    cells = [
        _unquoted(block[start:stop].decode()) for start, stop in words[0][:n_words, :2].tolist()
    ]
    values = np.empty(n_words)
    try:
        for word in np.flatnonzero(owners == _NOWHERE):
            values[word] = table.number(clean(cells[word]), 0, 0)
    except InputError:  # The slow path will report the line and the column.
        return None
    numbers.reshape(-1)[unparsed[:n_unparsed, 0]] = values[unparsed[:n_unparsed, 1]]
    coded = []
    for place, column in enumerate(texts):
        own = np.flatnonzero(owners == place)
        coded.append(
            Coded([cells[w] for w in own.tolist()], own.searchsorted(column).astype(np.int32))
        )
    return None if _may_have_a_blank_row(numbers, coded) else Batch(numbers, coded, np.empty(0))


def _has_rare_spaces(block: bytes) -> bool:
    if block.isascii():
        return any(byte in block for byte in _RARE_SPACES)
    return bool(_WIDE_SPACE.search(block.decode()))


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if cell.startswith('"') else cell


def _may_have_a_blank_row(numbers: Array, texts: list[Coded]) -> bool:
    rows = np.flatnonzero(np.isnan(numbers[:, :1]).all(axis=1))
    rows = rows[np.isnan(numbers[rows]).all(axis=1)]
    for words, codes in texts:
        if len(rows):
            rows = rows[np.array([not clean(word) for word in words])[codes[rows]]]
    return bool(len(rows))


@compiled
def _scan(
    text: Array, separator: int, mark: int, powers: Powers, places: Array, numbers: Array,
    texts: Array, words: Words, unparsed: Array,
) -> tuple[int, int]:  # fmt: skip
    """Fill the arrays from the text. Return the numbers of distinct words and of unparsed cells.

    `places` gives each column's index in `numbers` and in `texts`. A cell of a number column is
    unparsed if it is not a plain decimal. `unparsed` gets its flat index and its word's number.
    """
    at = n_words = n_unparsed = 0
    for row in range(len(numbers)):
        if _may_be_comment(text, at):
            return _IRREGULAR, 0
        for column in range(len(places)):
            if column:
                if byte_at(text, at) == _LINE_FEED:
                    return _IRREGULAR, 0
                at += separator != _SPACE
            start = at = _skip_padding(text, at, separator)
            number, word = places[uint64(column), 0], places[uint64(column), 1]
            value, quoted = np.nan, byte_at(text, at) == _QUOTE
            if number != _NOWHERE:
                value, at = parse_decimal(text, at + quoted, mark, powers)
            stop = at
            if quoted or not _ends_cell(byte_at(text, at), separator):
                stop = _end_of_cell(text, start, separator)
                if stop == _IRREGULAR:
                    return _IRREGULAR, 0
                rest = at + 1 if quoted else _skip_padding(text, at, separator)
                value = value if rest == stop else np.nan
            at = _skip_padding(text, stop, separator)
            if number != _NOWHERE:
                numbers[uint64(row), uint64(number)] = value
                if value != value:
                    found = word_number(text, start, stop, _NOWHERE, words, n_words)
                    if found < 0:
                        return _IRREGULAR, 0
                    unparsed[n_unparsed, 0], unparsed[n_unparsed, 1] = (
                        row * numbers.shape[1] + number,
                        found,
                    )
                    n_words, n_unparsed = max(n_words, found + 1), n_unparsed + 1
            if word != _NOWHERE:
                found = word_number(text, start, stop, word, words, n_words)
                if found < 0:
                    return _IRREGULAR, 0
                texts[word, row], n_words = found, max(n_words, found + 1)
        while byte_at(text, at) == separator:
            at = _skip_padding(text, at + 1, separator)
        if byte_at(text, at) != _LINE_FEED:
            return _IRREGULAR, 0
        at += 1
    return n_words, n_unparsed


@inlined
def _may_be_comment(text: Array, at: int) -> bool:
    """Return whether the line may be a comment or a ruled line, after any quotes and padding."""
    first = byte_at(text, at)
    while (first <= _QUOTE or first > 127) and first != _LINE_FEED:
        at += 1
        first = byte_at(text, at)
    if (first == _HASH) | (first == _PERCENT) | (first == _TICK) | (first == _LINE_FEED):
        return first != _LINE_FEED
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
    if byte_at(text, at) != _QUOTE:
        while not _ends_cell(byte_at(text, at), separator):
            at += 1
        return at
    while byte_at(text, at) == _QUOTE:  # A doubled quote closes the cell and opens it again.
        at += 1
        while byte_at(text, at) != _QUOTE:
            if byte_at(text, at) == _LINE_FEED:
                return _IRREGULAR
            at += 1
        at += 1
    follows = at if separator == _SPACE else _skip_padding(text, at, separator)
    return at if _ends_cell(byte_at(text, follows), separator) else _IRREGULAR
