"""The part of the graph that finds each word among the categories of its column."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rosenblatt.model.onnx.graph import ML, Graph, Tensor
from rosenblatt.model.onnx.spellings import Patterns, patterns
from rosenblatt.reading.categories import Categories
from rosenblatt.reading.cells import MISSING
from rosenblatt.reading.records import ABSENT, UNSEEN
from rosenblatt.reading.terms.lexicon import Lexicon

NOT_LISTED = min(ABSENT, UNSEEN) - 1
MAX_PATTERN_LENGTH = 200_000  # RE2 refuses an expression that needs over 8 MB.


def category_codes(graph: Graph, columns: Mapping[Tensor, Sequence[str]]) -> Tensor:
    """The code of each cell, as `Categories.find` gives it. The shape is (n_rows, n_columns).

    A hash table finds the exact spellings. The slower patterns run only if it misses a cell.
    """
    exact = graph.columns([_exact(graph, cells, words) for cells, words in columns.items()])
    is_other = graph.op("Equal", exact, NOT_LISTED)

    def with_other_spellings() -> Tensor:
        alike = graph.columns([_alike(graph, cells, words) for cells, words in columns.items()])
        return graph.op("Where", is_other, alike, exact)

    n_others = graph.op("ReduceSum", graph.cast(is_other, np.int64), keepdims=0)
    return graph.choose(graph.cast(n_others, bool), with_other_spellings, exact, np.int64)


def pooled_codes(graph: Graph, cells: Tensor, lexicon: Lexicon) -> Tensor:
    """The code of each cell, for a lexicon with one bucket. It follows `Strings.as_categories`."""
    codes = {word: code for code, word in enumerate(lexicon)}
    codes |= {f"{word}.0": codes[word] for word in codes if re.fullmatch("-?[0-9]*", word) and word}
    codes |= dict.fromkeys(sorted(MISSING), codes.get("", len(lexicon)))
    table = {"keys_strings": list(codes), "values_int64s": list(codes.values())}
    return graph.op("LabelEncoder", cells, domain=ML, default_int64=len(lexicon), **table)


def _exact(graph: Graph, cells: Tensor, words: Sequence[str]) -> Tensor:
    keys = sorted({*words, *MISSING})
    codes = list(map(Categories(words).find, keys))
    table = {"keys_strings": keys, "values_int64s": codes, "default_int64": NOT_LISTED}
    return graph.op("LabelEncoder", cells, domain=ML, **table)


def _alike(graph: Graph, cells: Tensor, words: Sequence[str]) -> Tensor:
    codes: Tensor | int = UNSEEN
    for group in (group for some in patterns(words) for group in _groups(some)):
        # The patterns are numbered from 1, and one match finds each bit of the number. So n
        # categories take log n matches.
        bits = []
        for bit in (1 << place for place in range(len(group).bit_length())):
            chosen = "|".join(p for number, p in enumerate(group.values(), 1) if number & bit)
            matches = graph.op("RegexFullMatch", cells, pattern=chosen)
            bits.append(graph.op("Where", matches, bit, 0))
        number = graph.op("ReduceSum", graph.columns(bits), [1], keepdims=0)
        found = graph.op("Gather", [UNSEEN, *group], number)
        codes = graph.op("Where", graph.cast(number, bool), found, codes)
    assert isinstance(codes, Tensor)
    return codes


def _groups(some: Patterns) -> Iterator[Patterns]:
    """The patterns, in groups that are short enough to join into one expression."""
    group, length = Patterns(), 0
    for code, pattern in some.items():
        if group and length + len(pattern) > MAX_PATTERN_LENGTH:
            yield group
            group, length = {}, 0
        group[code], length = pattern, length + len(pattern)
    yield group
