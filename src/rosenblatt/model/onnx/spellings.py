"""Regular expressions for the other spellings of a category, such as ` yes` for `Yes`.

The reader normalises a cell and then looks it up. ONNX cannot change the letters of a string, but
it can match one against an expression in RE2's syntax. So this module inverts the normalisation.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from rosenblatt.reading.categories import Categories
from rosenblatt.reading.cells import MISSING, clean, fold, identity, in_ascii, is_number

Patterns = dict[int, str]  # For each code, an expression. No cell matches two of them.

_ASCII, _FULL_WIDTH = map(chr, range(128)), map(chr, range(0xFF01, 0xFF5F))
CHARACTERS = [*_ASCII, *_FULL_WIDTH, *"\xa0\u3000\u200b\ufeff−–—‐‑。“”‘’"]


def _escape(text: str) -> str:
    return "".join(c if c.isalnum() else f"\\x{{{ord(c):x}}}" for c in text)


def _any_of(texts: Iterable[str]) -> str:
    texts = sorted(set(texts))
    if all(len(text) == 1 for text in texts):
        return f"[{_escape(''.join(texts))}]"
    return f"(?:{'|'.join(map(_escape, texts))})"


def _any_that(test: Callable[[str], bool]) -> str:
    return _any_of(filter(test, CHARACTERS))


# The reader's own functions say what each character does.
PADDING = _any_that(lambda c: not clean(c))
PADDING_OR_QUOTE = _any_that(lambda c: not clean(c) or c == "'")
PUNCTUATION = _any_that(lambda c: fold(f"{c}!a") == "a")
SEPARATOR = _any_that(lambda c: fold(f"a{c}b") == "ab")
SPACE = _any_that(lambda c: fold(f"1{c}2") == "1 2")


def patterns(words: Sequence[str]) -> tuple[Patterns, Patterns]:
    """The spellings that the reader takes for each category. The second set overrides the first.

    The first ignores case, width and punctuation. The second ignores only padding and quotes: it
    has the marks for a missing value, and categories that are alike, such as `AA` and `Aa`.
    """
    find, forms = Categories(words).find, _forms(words)
    keys = [identity(word) for word in words]
    last = {key: code for code, key in enumerate(keys)}  # Of alike ones, the reader takes the last.
    loose = {code: _loose(clean(words[code]), key, forms) for key, code in last.items()}
    strict = defaultdict(list)
    for word in {*MISSING, *map(clean, words)}:
        if word in MISSING or find(word) != last[identity(word)]:
            strict[find(word)].append(word)
    return loose, {code: _padded(_any_of(strict[code])) for code in sorted(strict)}


def _forms(words: Sequence[str]) -> dict[str, set[str]]:
    """For each normalised piece of text, the characters that become it."""
    forms: dict[str, set[str]] = defaultdict(set)
    for character in {*CHARACTERS, *"".join(words)}:
        normal = in_ascii(character).casefold()
        forms[normal] |= {normal, character, unicodedata.normalize("NFD", character)}
    return forms


def _loose(word: str, key: Decimal | str, forms: dict[str, set[str]]) -> str:
    if isinstance(key, Decimal):
        return _padded(_escape(word) + (f"|{_number(key)}" if key.is_finite() else ""))
    if is_number(key) or fold(f"!{key}") != key:  # Without its punctuation it is another word.
        return _padded(_escape(word))
    several = sorted((piece for piece in forms if len(piece) > 1), key=lambda p: (-len(p), p))
    pieces = re.findall("|".join([*map(re.escape, several), "."]), key, re.DOTALL)
    pattern = f"{PUNCTUATION}*{SPACE}*(?i:{_text(pieces, forms)}){SPACE}*{PUNCTUATION}*"
    return f"{PADDING_OR_QUOTE}*(?:{pattern}|{_escape(word)}){PADDING_OR_QUOTE}*"


def _text(pieces: Sequence[str], forms: dict[str, set[str]]) -> str:
    """A piece is a character, or several that may have been one, as `ss` may have been `ß`."""
    pattern, previous = "", " "
    for piece in pieces:
        if fold(f"{previous}-{piece[0]}") == previous + piece[0]:
            pattern += f"{SEPARATOR}*"
        own = f"{SPACE}+" if piece == " " else _any_of({piece, *forms.get(piece, ())})
        pattern += own if len(piece) == 1 else f"(?:{own}|{_text(piece, forms)})"
        previous = piece[-1]
    return pattern


def _number(value: Decimal) -> str:
    """The usual ways to write a number, as 1, +1, 01 and 1.0 are."""
    whole, _, fraction = f"{value.copy_abs():f}".partition(".")
    sign = "-" if value < 0 else r"\+?" if value else r"[-+]?"
    if fraction := fraction.rstrip("0"):
        return rf"{sign}0*{whole.lstrip('0')}\.{fraction}0*"
    return rf"{sign}0*{whole}(?:\.0*)?"


def _padded(pattern: str) -> str:
    quoted = f"'{PADDING_OR_QUOTE}*(?:{pattern}){PADDING_OR_QUOTE}*'"
    return f"{PADDING}*(?:{pattern}|{quoted}){PADDING}*"
