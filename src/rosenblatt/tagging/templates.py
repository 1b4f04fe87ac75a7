"""Feature templates: from the attributes of tokens to numbered features, with integers only.

An attribute, such as a word's suffix, is a number. An n-gram of attributes is packed into one key,
and a hash table gives the key's first feature. Its further features, one for each further place in
the window, follow it. So each n-gram is looked up once, and its weights lie together in memory.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rosenblatt.engine import simd
from rosenblatt.engine.learner import checked
from rosenblatt.engine.rows import Array
from rosenblatt.jit import compiled, inlined
from rosenblatt.tagging.hash_table import PREFETCH_DISTANCE, hash_table, prefetch_slot, slot_of
from rosenblatt.tagging.sentences import ALL_ONES, FIRST_FEATURE, Sentences

UNKNOWN, EDGE, FIRST_VALUE = 0, 1, 2  # values of attributes; EDGE is outside the sentence
# A key has the template's number, from 1, in its low bits. The n-gram's parts share the others.
TEMPLATE_BITS, VALUE_BITS = 6, 57
TEMPLATE_MASK = (1 << TEMPLATE_BITS) - 1
# The columns of a plan, which is a list of templates as an array. The first two are the window.
START, WIDTH, N_PARTS, PARTS = range(4)


class Template(NamedTuple):
    """An n-gram of up to three parts, each an attribute and its distance from the first part."""

    parts: tuple[tuple[int, int], ...]
    window: range = range(1)  # the places of the first part, counted from the token to be tagged


def ngram(attribute: int, n: int, reach: int) -> Template:
    """The n-grams of one attribute that lie within `reach` tokens on either side."""
    return Template(tuple((attribute, i) for i in range(n)), range(-reach, reach + 2 - n))


def neighbours(attribute: int) -> Template:
    """The pair of the tokens before and after."""
    return Template(((attribute, 0), (attribute, 2)), range(-1, 0))


class Templates:
    """A list of templates, and the features that they have met."""

    def __init__(self, templates: Sequence[Template]) -> None:
        self.templates = templates
        self._plan = np.zeros((len(templates), PARTS + 6), np.int64)
        for line, (parts, window) in zip(self._plan, templates, strict=True):
            line[: PARTS + 2 * len(parts)] = window.start, len(window), len(parts), *np.ravel(parts)
        self._per_token = int(self._plan[:, WIDTH].sum())
        self._table: Array = self._table_of(np.zeros(0, np.int64))

    @property
    def n_features(self) -> int:
        return self._table.item(-1, 1)

    def sentences(self, attributes: Array, starts: Array, longest: int, learn: bool) -> Sentences:
        """`attributes` is uint32, with a row for each token. With `learn`, new n-grams are kept."""
        indices = np.empty(len(attributes) * self._per_token, np.uint32)
        keys = np.empty(longest * len(self._plan) + self._per_token + PREFETCH_DISTANCE, np.int64)
        done, plan = 0, self._plan
        while (
            done := _find(attributes, starts, done, plan, self._table, learn, keys, indices)
        ) >= 0:
            self._table = hash_table(self._table, len(self._table))
        indptr = np.arange(0, len(indices) + 1, self._per_token, dtype=np.int64)
        return Sentences(starts, indptr, indices, ALL_ONES, longest)

    def keys(self) -> tuple[Array, Array]:
        """Return the keys in the order of their features, and the first feature of each."""
        by_feature = np.zeros(self.n_features, np.int64)
        by_feature[self._table[:-1, 1]] = self._table[:-1, 0]
        firsts = np.flatnonzero(by_feature)
        return by_feature[firsts], firsts

    def arrays(self, used: Array) -> tuple[dict[str, Array], Array]:
        """Return what to save of the features that are `used`, and which features that keeps."""
        keys, firsts = self.keys()
        needed = np.logical_or.reduceat(used, firsts) if len(keys) else used[:0]
        kept = np.append(np.ones(FIRST_FEATURE, bool), needed.repeat(self._widths(keys)))
        return {"ngrams": keys[needed]}, kept

    def restore(self, arrays: Mapping[str, Array]) -> None:
        keys = checked(arrays, "ngrams", np.int64, None)
        numbers = keys & TEMPLATE_MASK
        if not ((keys > 0) & (numbers > 0) & (numbers <= len(self._plan))).all():
            raise ValueError("a feature has no template")
        table = self._table_of(keys)
        if np.count_nonzero(table[:-1, 0]) < len(keys):
            raise ValueError("it has a feature twice")
        self._table = table

    def names(self, features: Array, spell: Callable[[int, int], tuple[str, str]]) -> list[str]:
        """Name these features. `spell` gives the name of an attribute and the text of its value."""
        keys, firsts = self.keys()
        owners, names = np.searchsorted(firsts, features, "right") - 1, []
        for key, j in zip(keys[owners].tolist(), (features - firsts[owners]).tolist(), strict=True):
            parts, window = self.templates[(key & TEMPLATE_MASK) - 1]
            bits, pieces = VALUE_BITS // len(parts), []
            for i, (attribute, distance) in enumerate(parts):
                name, text = spell(attribute, key >> (TEMPLATE_BITS + i * bits) & ((1 << bits) - 1))
                place = window[j] + distance
                pieces.append(f"{name}[{place:+}]={text}" if place else f"{name}={text}")
            names.append(" ".join(pieces))
        return names

    def _widths(self, keys: Array) -> Array:
        return self._plan[:, WIDTH][(keys & TEMPLATE_MASK) - 1]

    def _table_of(self, keys: Array) -> Array:
        """The last line counts the keys and the features, so both change with the table."""
        firsts = np.cumsum(np.append(FIRST_FEATURE, self._widths(keys)))
        lines = np.column_stack([np.append(keys, len(keys)), firsts])
        return hash_table(lines, len(keys))


@inlined
def _make_keys(attributes: Array, start: int, length: int, plan: Array, keys: Array) -> None:
    """Write the keys of one sentence, template after template."""
    at = 0
    for number in range(len(plan)):
        count, n_parts = length + plan[number, WIDTH] - 1, plan[number, N_PARTS]
        bits = VALUE_BITS // n_parts
        for part in range(n_parts):
            attribute = plan[number, PARTS + 2 * part]
            first = plan[number, START] + plan[number, PARTS + 2 * part + 1]
            simd.assume((at >= 0) & (attribute >= 0))
            for i in range(count):
                inside = np.uint64(first + i) < np.uint64(length)
                value = attributes[np.uint64(start + first + i), attribute] if inside else EDGE
                # The rare values that do not fit their bits share the last one that does.
                value = min(value, (1 << bits) - 1) << (TEMPLATE_BITS + part * bits)
                keys[at + i] = value | (keys[at + i] if part else number + 1)
        at += count


@compiled
def _find(
    attributes: Array,
    starts: Array,
    first_sentence: int,
    plan: Array,
    table: Array,
    learn: bool,
    keys: Array,
    indices: Array,
) -> int:
    """Write each token's features. Return the sentence at which the table was full, or -1."""
    per_token, n_slots = len(indices) // max(len(attributes), 1), len(table) - 1
    for s in range(first_sentence, len(starts) - 1):
        start, length = starts[s], starts[s + 1] - starts[s]
        if not length:
            continue
        _make_keys(attributes, start, length, plan, keys)
        for i in range(PREFETCH_DISTANCE):
            prefetch_slot(table, keys[i])
        at, column = 0, start * per_token
        for number in range(len(plan)):
            width = plan[number, WIDTH]
            for i in range(at, at + length + width - 1):
                simd.assume(i >= 0)
                prefetch_slot(table, keys[i + PREFETCH_DISTANCE])
                slot = slot_of(table, keys[i])
                if learn and not table[slot, 0]:
                    if 2 * table[n_slots, 0] >= n_slots:
                        return s
                    table[slot, 0], table[slot, 1] = keys[i], table[n_slots, 1]
                    table[n_slots, 0] += 1
                    table[n_slots, 1] += width
                keys[i] = table[slot, 1]
            for j in range(width):
                place = column + j
                for i in range(at + j, at + j + length):
                    simd.assume((i >= 0) & (place >= 0))
                    indices[place] = keys[i] + j
                    place += per_token
            at, column = at + length + width - 1, column + width
    return -1
