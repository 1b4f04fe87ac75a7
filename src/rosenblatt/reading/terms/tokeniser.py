"""The one tokeniser, for training and prediction from every source.

A token is a run of letters and digits, or any other single character that is not a space. In
scripts that are written without spaces, such as Chinese, each character is a token. Case and width
are folded. A term is a token, or a bigram: two tokens in a row, with a space between them.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import uint64

from rosenblatt.jit import compiled
from rosenblatt.reading.cells import UNSPACED
from rosenblatt.reading.gathering import Array, Coded
from rosenblatt.reading.terms.strings import SPARE_BYTES, Strings, eights

# A mark, such as an accent, joins the token before it.
SPACE, LETTER, SINGLE, MARK = range(1, 5)
_MAX_FOLDED_BYTES, _PAGE, _N_CHARACTERS = 6, 256, 0x110000
_QUOTES = str.maketrans("‘’“”", "''\"\"")
# For each character: its folded bytes, their number, and its kind. Pages are filled when needed.
_CHARACTERS = np.zeros(_N_CHARACTERS, np.uint64)


class Tokenised(NamedTuple):
    """The terms of one column, row after row."""

    terms: Strings
    hashes: Array
    ends: Array  # of each row among the terms. It begins with 0.


def tokenise(cells: Sequence[Coded | Strings]) -> list[Tokenised]:
    """All columns share their terms. The tokens of column k > 0 also count as `k:token`.

    So a word that is learnt in a title is known in the body, and may still mean another thing.
    """
    columns = list(map(Strings.of_column, cells))
    shared = [_tokenise(column, "") for column in columns]
    return shared + [_tokenise(column, f"{k}:") for k, column in enumerate(columns) if k]


def spell_term(term: str, columns: Sequence[str]) -> str:
    """The term as a reader would write it, in quotes."""
    if tagged := re.fullmatch(r"(\d+):(.+)", term):
        return f"{spell_term(tagged[2], ())} (in {columns[int(tagged[1]) % len(columns)]})"
    term = re.sub(f"(?<={UNSPACED}) (?={UNSPACED})", "", unicodedata.normalize("NFC", term))
    return f'"{term}"'


def _tokenise(cells: Strings, tag: str) -> Tokenised:
    """With a tag, there are no bigrams."""
    lead, n_rows = f" {tag}".encode(), len(cells.starts)
    n_bytes = int((cells.stops - cells.starts).sum()) + n_rows
    if n_bytes * (3 + len(lead)) >= 2**31:
        raise MemoryError
    folded = np.empty(n_bytes * (3 + len(lead)) + 2 * SPARE_BYTES, np.uint8)
    firsts, ends = np.empty(n_bytes + 2, np.int32), np.zeros(n_rows + 1, np.int64)
    firsts[0], row, packed = 1, 0, int.from_bytes(lead, "little")
    while True:
        row, unknown = _fold(
            *cells, _CHARACTERS, packed, len(lead), row, eights(folded), firsts, ends
        )
        if row == n_rows:
            break
        page = range(unknown // _PAGE * _PAGE, (unknown // _PAGE + 1) * _PAGE)
        _CHARACTERS[page.start : page.stop] = [_entry(chr(point)) for point in page]
    starts, stops = np.empty((2, 2 * int(ends[-1])), np.int32)
    n_terms = _spans(firsts, ends, not tag, starts, stops)
    terms = Strings(folded, starts[:n_terms], stops[:n_terms])
    return Tokenised(terms, terms.hashes(), ends)


def _entry(character: str) -> int:
    if "\u4e00" <= character <= "\u9fff":  # A quick way for the many Chinese characters.
        return SINGLE << 56 | 3 << 48 | int.from_bytes(character.encode(), "little")
    category = unicodedata.category(character)
    if category[0] == "Z" or category in ("Cc", "Cs") or character == "\u200b":
        return SPACE << 56
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":  # These only change how text looks.
        return MARK << 56
    kind = LETTER if category[0] in "LN" or character == "_" else SINGLE
    kind = MARK if category[0] == "M" else SINGLE if re.match(UNSPACED, character) else kind
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = plain.translate(_QUOTES).replace(" ", "").encode()
    folded = folded if 0 < len(folded) <= _MAX_FOLDED_BYTES else character.lower().encode()
    return kind << 56 | len(folded) << 48 | int.from_bytes(folded, "little")


@compiled
def _fold(
    text: Array, starts: Array, stops: Array, characters: Array, lead: int, n_lead: int,
    first_row: int, out: Array, firsts: Array, ends: Array,
) -> tuple[int, int]:  # fmt: skip
    """Write the tokens, each after `lead`. Stop at a character that is not in the table.

    `firsts` gets the start of each token, and of the next. Return the row and that character.
    """
    n_tokens = ends[first_row]
    written = np.int64(firsts[n_tokens]) - 1
    for row in range(first_row, len(starts)):
        at, stop, is_in_word = np.int64(starts[row]), np.int64(stops[row]), False
        while at < stop:
            point = int(np.int64(text[uint64(at)]))
            at += 1
            if point >= 128:
                n_more = 1 + (point >= 0xE0) + (point >= 0xF0)
                point &= 0x3F >> n_more
                for _ in range(n_more):
                    point, at = point << 6 | text[uint64(at)] & 0x3F, at + 1
                point = min(point, _N_CHARACTERS - 1)
            entry = characters[uint64(point)]
            kind, length = np.int64(entry >> uint64(56)), np.int64(entry >> uint64(48)) & 0xFF
            if kind == 0:
                return row, point
            if kind == MARK:
                out[uint64(written)] = entry
                written += length * (n_tokens > ends[row])
                continue
            # There is no branch here, as a processor cannot foresee where words end.
            begins = (kind == SINGLE) | ((kind == LETTER) & (not is_in_word))
            out[uint64(written)], firsts[uint64(n_tokens)] = lead, written + 1
            written, n_tokens = written + begins * n_lead, n_tokens + begins
            out[uint64(written)] = entry
            written, is_in_word = written + length, kind == LETTER
        ends[row + 1], firsts[n_tokens] = n_tokens, written + 1
    return len(starts), 0


@compiled
def _spans(firsts: Array, ends: Array, has_bigrams: bool, starts: Array, stops: Array) -> int:
    """Fill in the spans of the terms, and make `ends` count terms instead of tokens."""
    n_terms, first = 0, 0
    for row in range(1, len(ends)):
        last = ends[row]
        for length in range(1, 2 + has_bigrams):
            for k in range(max(last - first - length + 1, 0)):
                starts[uint64(n_terms + k)] = firsts[uint64(first + k)]
                stops[uint64(n_terms + k)] = firsts[uint64(first + k + length)] - 1
            n_terms += max(last - first - length + 1, 0)
        first, ends[row] = last, n_terms
    return n_terms
