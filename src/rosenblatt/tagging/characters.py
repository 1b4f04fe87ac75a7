"""Text as characters: their features, and the places where a word must or must not begin."""

import codecs
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.jit import compiled, inlined
from rosenblatt.model.vocabulary import pack_words, unpack_words
from rosenblatt.tagging.sentences import Sentences, starts_of
from rosenblatt.tagging.templates import EDGE, FIRST_VALUE, Templates, neighbours, ngram

FREE, BEGINS, CONTINUES = range(3)  # what a character must do in its word
KIND_NAMES = "other", "han", "numeral", "date", "digit", "latin", "mark", "space"
OTHER, HAN, NUMERAL, DATE, DIGIT, LATIN, MARK, SPACE = range(len(KIND_NAMES))
CHARACTER, KIND = range(2)
TEMPLATES = [
    ngram(CHARACTER, 1, 1),
    ngram(CHARACTER, 2, 2),
    neighbours(CHARACTER),
    ngram(KIND, 3, 1),
]
POINT, COMMA, APOSTROPHE, CURLY_APOSTROPHE, JOINER, ZERO = map(ord, ".,'’\u200d0")
BLANK, LINE_FEED = map(ord, " \n")
# Looking these up by name would take a tenth of the time of a short call.
_encode, _decode = codecs.utf_32_le_encode, codecs.utf_32_le_decode


def _kinds() -> Array:
    """Return the kind of each code point. Ranges keep it the same in every version of Python."""
    kinds = np.zeros(0x110000, np.uint8)
    ranges = {
        HAN: ["\u3400\u4dbf", "\u4e00\u9fff", "\uf900\ufaff", "\U00020000\U000323af"],
        NUMERAL: "〇○零一二三四五六七八九十百千万亿两萬億兩",
        DATE: "年月日时分秒時",
        DIGIT: ["09"],
        # Greek and Cyrillic words are kept whole too.
        LATIN: ["AZ", "az", "ÀÖ", "Øö", "ø\u024f", "\u1e00\u1eff", "Αω", "\u0400\u04ff"],
        # Accents, the joiner, variation selectors and skin tones belong to the character before.
        MARK: [
            *("\u0300\u036f", "\u200d", "\u20d0\u20ff", "\ufe00\ufe0f"),
            *("\U0001f3fb\U0001f3ff", "\U000e0020\U000e01ef"),
        ],
        # These are the characters at which `str.split` splits.
        SPACE: ["\t\r", "\x1c ", "\u2000\u200a", *"\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"],
    }
    for kind, spans in ranges.items():
        for span in spans:
            kinds[ord(span[0]) : ord(span[-1]) + 1] = kind
    return kinds


KINDS = _kinds()


class Characters(NamedTuple):
    """Texts without their white space, joined."""

    codes: Array  # the code points
    attributes: Array
    roles: Array  # FREE, BEGINS or CONTINUES
    starts: Array
    longest: int

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Characters":
        codes = np.frombuffer(bytearray(_encode("".join(texts), "surrogatepass")[0]), np.uint32)
        starts, longest = starts_of(texts)
        attributes, roles = np.empty((len(codes), 2), np.uint32), np.empty(len(codes), np.uint16)
        n = _scan(codes, starts, KINDS, attributes, roles)
        return cls(codes[:n], attributes[:n], roles[:n], starts, longest)

    def text(self) -> str:
        return _decoded(self.codes)

    def lines(self, tags: Array, begins_word: Array) -> list[str]:
        """Return each text with one space between its words."""
        spaced = np.empty(2 * len(self.codes) + len(self.starts), np.uint32)
        length = _add_spaces(self.codes, self.starts, tags, begins_word, spaced)
        return _decoded(spaced[:length]).split("\n")[:-1]


class CharacterFeatures:
    kind, n_columns = "characters", 0

    def __init__(self) -> None:
        self.table = Templates(TEMPLATES)
        self.words: dict[str, None] = {}  # those of the training data, for the scores only

    def sentences(self, text: Characters, learn: bool) -> Sentences:
        return self.table.sentences(text.attributes, text.starts, text.longest, learn)

    def names(self, features: Array) -> list[str]:
        return self.table.names(features, _spell)

    def arrays(self) -> dict[str, Array]:
        return pack_words("words", list(self.words))

    def restore(self, arrays: Mapping[str, Array]) -> None:
        self.words = dict.fromkeys(unpack_words("words", arrays))


def _spell(attribute: int, value: int) -> tuple[str, str]:
    name, number = ("char", "kind")[attribute], value - FIRST_VALUE
    if not 0 <= number < (len(KIND_NAMES) if attribute == KIND else len(KINDS)):
        return name, "<edge>" if value == EDGE else "?"
    return name, KIND_NAMES[number] if attribute == KIND else chr(number)


def _decoded(codes: Array) -> str:
    return _decode(codes.data, "surrogatepass")[0]


@inlined
def _folded(code: int) -> int:
    """Return the ASCII form of a full-width character."""
    return code - 0xFEE0 if 0xFF01 <= code <= 0xFF5E else code


@inlined
def _is_link(codes: Array, at: int, stop: int, kinds: Array, before: int) -> bool:
    """Whether the sign at `at` is inside a number or a Latin word, as in 3.14, 1,000 and don't."""
    code, after = codes[at], kinds[_folded(codes[at + 1])] if at + 1 < stop else SPACE
    if code == COMMA and before == DIGIT:
        n_digits = 0
        while at + 1 + n_digits < stop and kinds[_folded(codes[at + 1 + n_digits])] == DIGIT:
            n_digits += 1
        return n_digits == 3
    if _folded(code) == POINT:
        return before == DIGIT and after == DIGIT
    return code in (APOSTROPHE, CURLY_APOSTROPHE) and before == LATIN and after == LATIN


@compiled
def _scan(codes: Array, starts: Array, kinds: Array, attributes: Array, roles: Array) -> int:
    """Drop the white space from `codes` and `starts`, fill the last two, and count what is left."""
    n = at = 0
    for s in range(len(starts) - 1):
        before, stop, is_linked = SPACE, starts[s + 1], False
        while at < stop:
            code = _folded(codes[at])
            kind = kinds[code]
            if kind != SPACE:
                continues, is_linked = is_linked or kind == MARK, code == JOINER
                if before in (DIGIT, LATIN):
                    is_linked = is_linked or _is_link(codes, at, stop, kinds, before)
                    continues = continues or is_linked or kind in (DIGIT, LATIN)
                roles[n] = BEGINS if before == SPACE else CONTINUES if continues else FREE
                attributes[n, CHARACTER] = FIRST_VALUE + code
                attributes[n, KIND] = FIRST_VALUE + kind
                codes[n] = codes[at]
                n += 1
            if kind != MARK or before == SPACE:
                before = kind
            at += 1
        starts[s + 1] = n
    return n


@compiled
def _add_spaces(codes: Array, starts: Array, tags: Array, begins_word: Array, out: Array) -> int:
    n = 0
    for s in range(len(starts) - 1):
        for at in range(starts[s], starts[s + 1]):
            out[n] = BLANK
            n += begins_word[tags[at]] & (at > starts[s])
            out[n] = codes[at]
            n += 1
        out[n] = LINE_FEED
        n += 1
    return n
