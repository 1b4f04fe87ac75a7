"""A pass of the rule in `rule.py`, compiled. `viterbi.py` describes the arrays."""

from typing import Any

from rosenblatt.engine import simd
from rosenblatt.engine.rows import Array
from rosenblatt.jit import compiled, inlined
from rosenblatt.tagging.viterbi import HIGHEST, LOWEST, best_path

INDICES_IN_LINE, MAX_PREFETCHED = simd.CACHE_LINE // 4, 512


@inlined
def _add(weights: Array, lags: Array, place: Any, amount: float, step: int) -> None:
    """The mean of the weights over n steps is `weights - lags / n`."""
    weights[place] += amount
    lags[place] += step * amount


@inlined
def _prefetch(sentences: Any, tags: Array, visits: Array, visit: int) -> None:
    """Start loading the next sentence, and the place of the one after it."""
    starts, indptr, indices, _, _ = sentences
    soon, later = visits[min(visit + 1, len(visits) - 1)], visits[min(visit + 2, len(visits) - 1)]
    simd.prefetch(indptr, starts[later])
    simd.prefetch(indptr, starts[later + 1])
    simd.prefetch(tags, starts[soon])
    first = indptr[starts[soon]]
    for k in range(first, min(indptr[starts[soon + 1]], first + MAX_PREFETCHED), INDICES_IN_LINE):
        simd.prefetch(indices, k)


@compiled
def sweep(
    sentences: Any,
    tags: Array,
    visits: Array,
    step: int,
    state: Any,
    margins: Array,
    lattice: Array,
    path: Array,
) -> tuple[int, int]:
    """Visit these sentences. Return the numbers of sentences and of tokens that were wrong."""
    starts, indptr, indices, values, _ = sentences
    weights, lags, transitions, transition_lags = state
    n_tags = edge = transitions.shape[0] - 1
    n_mistakes = n_wrong_tags = 0
    for visit, s in enumerate(visits):
        _prefetch(sentences, tags, visits, visit)
        best_path(sentences, s, weights, transitions, margins, tags, lattice, path)
        stop, n_wrong_before = starts[s + 1], n_wrong_tags
        right_before = rival_before = edge
        for token in range(starts[s], stop + 1):
            right = tags[token] if token < stop else edge
            rival = path[token] if token < stop else edge
            if right != rival or right_before != rival_before:
                _add(transitions, transition_lags, (right, right_before), 1.0, step)
                _add(transitions, transition_lags, (rival, rival_before), -1.0, step)
                raised, lowered = transitions[right, right_before], transitions[rival, rival_before]
                transitions[right, HIGHEST] = max(transitions[right, HIGHEST], raised)
                transitions[rival, LOWEST] = min(transitions[rival, LOWEST], lowered)
            if right != rival:
                n_wrong_tags += 1
                for k in range(indptr[token], indptr[token + 1]):
                    value = values[k] if len(values) else 1.0
                    _add(weights, lags, indices[k] * n_tags + right, value, step)
                    _add(weights, lags, indices[k] * n_tags + rival, -value, step)
            right_before, rival_before = right, rival
        n_mistakes += n_wrong_tags > n_wrong_before
        step += 1
    return n_mistakes, n_wrong_tags
