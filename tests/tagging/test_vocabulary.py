from hypothesis import given, settings
from hypothesis import strategies as st

from rosenblatt.model.vocabulary import pack_words, unpack_words
from rosenblatt.tagging.templates import FIRST_VALUE, UNKNOWN
from rosenblatt.tagging.vocabulary import Vocabulary
from rosenblatt.tagging.words import AFFIXES

# characters of 1 to 4 bytes, a lone surrogate, and the one that parts the texts
TEXTS = st.lists(st.lists(st.sampled_from("abé我😀\ud800\0"), max_size=6).map("".join))


def pieces(text):
    return [text[:n] if n > 0 else text[n:] for n in AFFIXES.tolist()]


@settings(deadline=None)
@given(TEXTS, TEXTS, TEXTS)
def test_it_numbers_as_a_dict_does(first, second, new):
    vocabulary, plain = Vocabulary(), {}
    for texts in first, second:
        expected = [
            [plain.setdefault(piece, FIRST_VALUE + len(plain)) for piece in pieces(text)]
            for text in texts
        ]
        assert vocabulary.numbers(texts, True, AFFIXES).tolist() == expected
    assert vocabulary.texts == list(plain)
    expected = [[plain.get(piece, UNKNOWN) for piece in pieces(text)] for text in new]
    loaded = Vocabulary(unpack_words("w", pack_words("w", vocabulary.texts)))
    assert loaded.numbers(new, False, AFFIXES).tolist() == expected


def test_it_grows():
    vocabulary, texts = Vocabulary(), list(map(str, range(20_000)))
    for start in range(0, len(texts), 500):
        vocabulary.numbers(texts[start : start + 500], True)
    numbers = vocabulary.numbers([*texts, "new"], False).ravel().tolist()
    assert numbers == [*range(FIRST_VALUE, FIRST_VALUE + len(texts)), UNKNOWN]
