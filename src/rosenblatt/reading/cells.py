"""What the text of one cell means: a number, a word, or nothing."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import lru_cache

MISSING = frozenset(
    ["", "?", "？", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"]
)
# Among words these can be categories. Among numbers they can only be gaps.
_GAPS = {word.casefold() for word in MISSING} | {"none", "-", "--", "–", "—", ".", "-nan"}
_GAPS |= {"#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}  # These are Excel's errors.
PADDING = " \t\r\n\0\xa0\u3000\u200b\ufeff"
WHOLE_LINES = "\x1e"  # As a separator: each line is one cell of text, with its quotes.
# Scripts with no spaces between their words: Thai, Lao, Myanmar, Khmer, kana and Chinese. Korean
# syllables are here too, since endings are joined to each of its words.
UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)

_PLAIN = re.compile(
    r"[+-]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,4})?|inf(?:inity)?)", re.A | re.I
)
_ONLY_PLAIN_CHARACTERS = re.compile(r"[0-9.eE+-]*")
_DECIMAL_COMMA = re.compile(r"[+-]?(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+),\d+(?:e[+-]?\d+)?", re.I)
_THOUSANDS_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_THOUSANDS_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+")
_THOUSANDS_SPACE = re.compile(r"(?<=\d)[\xa0\u202f\u2009'’](?=\d{3}(?!\d))")
_SIGNS = str.maketrans("−–—‐‑。", "-----.")
_SPACE_AFTER_SIGN = re.compile(r"(?<=^[-+]) ")


def clean(cell: str) -> str:
    """Remove padding, single quotes, and the mark that ends a typed row, as in `3 3 1;`."""
    cell = cell.strip(PADDING)
    if cell[:1] == "'" == cell[-1:] and len(cell) > 1:
        cell = cell.strip("'" + PADDING)
    return cell[:-1] if cell.endswith((";", "；", "。")) and is_number(cell[:-1]) else cell


def is_gap(cell: str) -> bool:
    """Whether this stands for a missing value in a column of numbers."""
    return cell.casefold() in _GAPS


def in_ascii(text: str) -> str:
    """Full-width characters and typographic minus signs as their plain forms."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_SIGNS)


def plain_number(cell: str, mark: str = ".") -> str | None:
    """The number as `float` and `Fraction` read it, or None if the cell is not one.

    The file's decimal mark settles 1,234 and 1.234. If it is unknown (""), 1,234 is no number.
    """
    if mark != "," and _PLAIN.fullmatch(cell):
        return cell
    text = _SPACE_AFTER_SIGN.sub("", in_ascii(_THOUSANDS_SPACE.sub("", cell)))
    decimal, thousands = _DECIMAL_COMMA.fullmatch(text), _THOUSANDS_COMMAS.fullmatch(text)
    has_decimal_comma = decimal and (mark == "," or not thousands)
    if has_decimal_comma or (mark == "," and _THOUSANDS_POINTS.fullmatch(text)):
        text = text.replace(".", "").replace(",", ".")
    elif thousands and (mark == "." or not decimal):
        text = text.replace(",", "")
    return text if _PLAIN.fullmatch(text) else None


def is_number(cell: str) -> bool:
    return plain_number(cell) is not None


def plain_floats(cells: Sequence[str], mark: str) -> list[float] | None:
    """Convert the cells quickly if all are plain numbers. Otherwise return None."""
    if mark == "," or not _ONLY_PLAIN_CHARACTERS.fullmatch("".join(cells)):
        return None
    try:
        return list(map(float, cells))
    except ValueError:
        return None


def find_decimal_mark(rows: Iterable[Sequence[str]], default: str) -> str:
    """Return the decimal mark of the numbers: "" if they have both, `default` if unclear."""
    cells = {cell for row in rows for cell in row}
    with_comma = [cell for cell in cells if "," in cell and is_number(cell)]
    if not with_comma:
        return ""
    marks = set()
    for cell in [*with_comma, *(cell for cell in cells if "." in cell)]:
        if plain_number(cell, ".") == plain_number(cell, ",") is not None:
            is_comma = _DECIMAL_COMMA.fullmatch(in_ascii(_THOUSANDS_SPACE.sub("", cell)))
            marks.add("," if is_comma else ".")
    if len(marks) == 2:
        return ""
    return marks.pop() if marks else default


@lru_cache(4096)
def fold(word: str) -> str:
    """Normalise the word's case, width and punctuation. Signs stay, since A+ is not A-."""
    text = in_ascii(word).casefold()
    text = re.sub(r"(?<=[^\W\d])[\s_.-]+(?=\w)|(?<=\d)[\s_.-]+(?=[^\W\d])", "", text)
    return " ".join(text.strip(".,;:!?'\"“”‘’ ").split()) or text


def identity(word: str, mark: str = ".") -> Decimal | str:
    """Return a key that is the same for 1, +1 and 1.000, and the same for Yes and yes."""
    number = plain_number(word := clean(word), mark)
    return fold(word) if number is None else Decimal(number)


def finder(known: Sequence[str], mark: str = ".") -> Callable[[str], int | None]:
    """Return a function that finds a word's index in `known`. An exact spelling comes first."""
    spelled = {word: place for place, word in enumerate(known)}
    alike = {identity(word): place for word, place in spelled.items()}
    return lambda word: spelled[word] if word in spelled else alike.get(identity(word, mark))
