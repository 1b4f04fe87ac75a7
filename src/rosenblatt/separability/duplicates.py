"""Identical rows with different labels: the simplest and most common witness."""

import numpy as np

from rosenblatt.layouts import csr, is_sparse
from rosenblatt.separability.system import System
from rosenblatt.separability.witness import Cancellation


def fingerprints(system: System) -> np.ndarray:
    """Return a hash of each row. It uses integers, since a float sum may differ for equal rows."""
    factors = np.random.default_rng(0).integers(2**63, size=system.X.shape[1], dtype=np.uint64)
    factors = 2 * factors + 1
    keys = []
    for block in system.blocks:
        rows = system.block(block)
        if is_sparse(rows):
            bits = csr((_bits(rows.data), rows.indices, rows.indptr), rows.shape)
        else:
            bits = _bits(rows)
        keys.append(bits @ factors)
    return np.concatenate(keys)


def _bits(values: np.ndarray) -> np.ndarray:
    bits = (values + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    bits ^= bits >> 32  # round numbers differ only in their high bits
    return bits


def find_duplicates(system: System, keys: np.ndarray) -> Cancellation | None:
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return None
    order = np.lexsort((system.codes, keys))
    codes = system.codes[order]
    shared = ordered[1:][(ordered[1:] == ordered[:-1]) & (codes[1:] != codes[:-1])]
    suspects = np.flatnonzero(np.isin(keys, shared))
    key, seen = None, dict[tuple, int]()
    for row in suspects[np.argsort(keys[suspects], kind="stable")]:
        if keys[row] != key:
            key, seen = keys[row], {}
        earlier = seen.setdefault(tuple(system.values(np.array([row * system.rivals]))[0]), row)
        if system.codes[earlier] != system.codes[row]:
            return Cancellation(system.between_two(np.array([earlier, row])), np.array([0.5, 0.5]))
    return None
