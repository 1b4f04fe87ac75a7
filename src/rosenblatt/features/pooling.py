"""Which words of a lexicon get a weight of their own."""

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.reading.terms.lexicon import Lexicon

# In each column, and in the text. Past this, the rarest words are left out.
MAX_WORDS, MAX_WEIGHTS = 1 << 20, 1 << 23
# A term of one row seldom comes again, so it is kept only while the model is small anyway.
MAX_TERMS_WITH_SINGLES = 1 << 16
MIN_CATEGORY_ROWS = 2


def common_terms(lexicon: Lexicon, counts: Array, n_classes: int) -> Lexicon:
    """`counts` are the training rows with each code. The other terms are ignored."""
    least = 1 if np.count_nonzero(counts) <= MAX_TERMS_WITH_SINGLES else 2
    return _common(lexicon, counts, least, n_classes, lexicon.n_buckets)


def common_categories(lexicon: Lexicon, counts: Array, n_classes: int) -> Lexicon:
    """The others share a weight, from which a category that is new will profit."""
    return _common(lexicon, counts, MIN_CATEGORY_ROWS, n_classes, lexicon.n_buckets or 1)


def _common(lexicon: Lexicon, counts: Array, least: int, n_classes: int, n_buckets: int) -> Lexicon:
    counts, max_words = counts[: len(lexicon)], min(MAX_WORDS, MAX_WEIGHTS // n_classes)
    if len(counts) > max_words:
        least = max(least, np.partition(counts, -max_words - 1)[-max_words - 1] + 1)
    return lexicon.select(np.flatnonzero(counts >= least), n_buckets)


def recoded(theirs: Lexicon, ours: Lexicon, *, keeps_order: bool = False) -> Array:
    """Our code for each of theirs. With `keeps_order`, a word that we lack gets no bucket."""
    codes = ours.find(theirs.strings.hashes())
    ours.release()
    if keeps_order:
        codes[codes >= len(ours)] = -1
    return np.append(codes, len(ours) + np.arange(theirs.n_buckets)).astype(np.int32)
