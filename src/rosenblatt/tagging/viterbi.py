"""The Viterbi search for the best sequence of tags, with one SIMD lane for each tag.

With k tags, the arrays are:

- `weights`: float32, flat, k for each feature, and then LANES of padding.
- `transitions[tag, previous]`: index k is the edge of the sentence. An illegal pair has -inf.
  The columns LOWEST and HIGHEST hold bounds on the values in their row.
- `offsets[codes[token]]`: added to the token's scores. It holds the margin in training, and the
  tags that are ruled out in prediction.
- `lattice`: room for the scores of one sentence, and a spare row.

The rows of the last three have the same length, a multiple of LANES. Sums are in float64 and in a
fixed order. A product of two float32 is exact there, so every processor gives the same bits.
"""

from typing import Any

import numpy as np

from rosenblatt.engine import simd
from rosenblatt.engine.rows import Array
from rosenblatt.engine.simd import LANES
from rosenblatt.jit import compiled, inlined

PREFETCH_DISTANCE = 128  # in features
WEIGHTS_IN_LINE = simd.CACHE_LINE // 4
MANY_TAGS = 32  # Pruning the search pays only when there are many.
LOWEST, HIGHEST = -2, -1


@inlined
def _score_tokens(
    sentences: Any, s: int, weights: Array, n_tags: int, offsets: Array, codes: Array, out: Array
) -> None:
    starts, indptr, indices, values, _ = sentences
    width, fetched, end = out.shape[1], indptr[starts[s]], indptr[starts[s + 1]]
    last_read = (n_tags - 1) | (LANES - 1)  # Whole vectors are read, often into the next line.
    for token in range(starts[s], starts[s + 1]):
        simd.assume(token >= 0)
        first, stop = indptr[token], indptr[token + 1]
        simd.assume((first >= 0) & (fetched >= 0))
        for k in range(fetched, min(stop + PREFETCH_DISTANCE, end)):
            simd.prefetch(weights, indices[k] * n_tags)
            if n_tags > WEIGHTS_IN_LINE:
                simd.prefetch(weights, indices[k] * n_tags + WEIGHTS_IN_LINE)
            simd.prefetch(weights, indices[k] * n_tags + last_read)
        fetched = stop + PREFETCH_DISTANCE
        for block in range(0, n_tags, LANES):
            total = simd.load(offsets, codes[token] * width + block)
            if len(values):
                for k in range(first, stop):
                    row = simd.load(weights, indices[k] * n_tags + block)
                    total = simd.multiply_add(row, simd.broadcast(values[k]), total)
            else:
                for k in range(first, stop):
                    total = simd.add(simd.load(weights, indices[k] * n_tags + block), total)
            simd.store(out, (token - starts[s]) * width + block, total)


@inlined
def _add_row(source: Array, row: int, lattice: Array, t: int, n_tags: int) -> None:
    width = lattice.shape[1]
    for block in range(0, n_tags, LANES):
        at, other = t * width + block, simd.load(source, row * width + block)
        simd.store(lattice, at, simd.add(simd.load(lattice, at), other))


@inlined
def _step(transitions: Array, lattice: Array, t: int) -> None:
    """Add to the score of each tag of token t the best score of the rest of the sentence."""
    n_tags, width = len(transitions) - 1, lattice.shape[1]
    for block in range(0, n_tags, LANES):
        at, best = t * width + block, simd.broadcast(-np.inf)
        for tag in range(n_tags):
            step = simd.load(transitions, tag * width + block)
            best = simd.maximum(simd.add(step, simd.broadcast(lattice[t + 1, tag])), best)
        simd.store(lattice, at, simd.add(simd.load(lattice, at), best))


@inlined
def _step_with_pruning(transitions: Array, lattice: Array, t: int) -> None:
    """Do as `_step` does, but skip each next tag that is at best worse than another is at worst."""
    n_tags, width, spare = len(transitions) - 1, lattice.shape[1], len(lattice) - 1
    floor = -np.inf
    for tag in range(n_tags):
        floor = max(floor, transitions[tag, LOWEST] + lattice[t + 1, tag])
        lattice[spare, tag] = -np.inf
    for tag in range(n_tags):
        if transitions[tag, HIGHEST] + lattice[t + 1, tag] >= floor:
            rest = simd.broadcast(lattice[t + 1, tag])
            for block in range(0, n_tags, LANES):
                at, step = spare * width + block, simd.load(transitions, tag * width + block)
                simd.store(lattice, at, simd.maximum(simd.add(step, rest), simd.load(lattice, at)))
    _add_row(lattice, spare, lattice, t, n_tags)


@inlined
def best_path(
    sentences: Any,
    s: int,
    weights: Array,
    transitions: Array,
    offsets: Array,
    codes: Array,
    lattice: Array,
    path: Array,
) -> None:
    """Write the best tags of sentence `s` at its place in `path`.

    The scores are added up from the end, so that the tags can be chosen from the start. Of equal
    sequences, the first in alphabetical order then wins, as it does in `rule.py`.
    """
    start, length = sentences[0][s], sentences[0][s + 1] - sentences[0][s]
    n_tags = len(transitions) - 1
    _score_tokens(sentences, s, weights, n_tags, offsets, codes, lattice)
    for t in range(length - 1, -1, -1):
        simd.assume(t >= 0)
        if t == length - 1:
            _add_row(transitions, n_tags, lattice, t, n_tags)
        elif n_tags > MANY_TAGS:
            _step_with_pruning(transitions, lattice, t)
        else:
            _step(transitions, lattice, t)
    previous = n_tags
    for t in range(length):
        simd.assume(previous >= 0)
        winner, highest = 0, -np.inf
        for tag in range(n_tags):
            score = transitions[tag, previous] + lattice[t, tag]
            winner = tag if score > highest else winner
            highest = score if score > highest else highest
        path[start + t] = previous = winner


@compiled
def decode(
    sentences: Any,
    weights: Array,
    transitions: Array,
    offsets: Array,
    codes: Array,
    lattice: Array,
    path: Array,
) -> None:
    for s in range(len(sentences[0]) - 1):
        best_path(sentences, s, weights, transitions, offsets, codes, lattice, path)
