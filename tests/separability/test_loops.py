"""The compiled loops give the same bits on every processor, and are compiled only once."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse

from rosenblatt.separability import compiled, diagnose
from rosenblatt.separability.algebra import eliminate, products

# It prints every bit of the findings on noisy, separable, nearly collinear and toy data.
FINDINGS = """
import numpy as np
from scipy import sparse
from rosenblatt.separability import diagnose

rng = np.random.default_rng(0)
for n, d, k in [(12, 9, 2), (300, 21, 2), (300, 11, 3), (9000, 37, 2)]:
    for gap in (1, 1e-7, 1e-12):
        X = rng.integers(-999, 999, size=(n, d)) / 7
        X[:, -1] = X[:, 0] + gap * X[:, -1]
        for codes in (X[:, :k].argmax(axis=1), np.arange(n) % k):
            for rows in (X, sparse.csr_array(X)):
                found = diagnose(rows, codes, k, joint=True, fit_intercept=True, budget=2e8)
                print(found, [part.tolist() for part in found.separator or ()])
"""


def run(code, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, env=os.environ | variables, text=True)


def dot_in_eight_lanes(a, b):
    terms = [p * q for p, q in zip(a.tolist(), b.tolist(), strict=True)]
    lanes, tail = [0.0] * 8, 0.0
    for place, term in enumerate(terms):
        if place < len(terms) // 8 * 8:
            lanes[place % 8] += term
        else:
            tail += term
    for half in (4, 2, 1):
        lanes = [lanes[lane] + lanes[lane + half] for lane in range(half)]
    return lanes[0] + tail


@pytest.mark.parametrize("d", [0, 1, 7, 8, 9, 31, 200])
def test_a_compiled_sum_has_a_fixed_order_and_rounds_each_product(d):
    rng = np.random.default_rng(d)
    rows, vectors = rng.normal(size=(20, d)), rng.normal(size=(3, d))
    expected = [[dot_in_eight_lanes(row, vector) for vector in vectors] for row in rows]
    assert products(rows, vectors, True).tolist() == expected


def test_sparse_products_with_empty_rows():
    rows = sparse.csr_array([[0.0, 0], [1, 2], [0, 0], [0, 3], [0, 0]])
    assert products(rows, np.array([[5.0, 7]]), False).ravel().tolist() == [0, 19, 0, 21, 0]
    assert products(rows[:1], np.array([[5.0, 7]]), False).tolist() == [[0]]


@pytest.mark.parametrize("is_compiled", [False, True])
def test_elimination_inverts_and_finds_dependent_rows(is_compiled):
    rng = np.random.default_rng(0)
    square = rng.normal(size=(11, 11))
    table, chosen, _ = eliminate(square, 0.0, is_compiled)
    assert table[chosen] == pytest.approx(np.linalg.inv(square[chosen]))
    low_rank = rng.normal(size=(13, 4)) @ rng.normal(size=(4, 9))
    table, chosen, others = eliminate(low_rank, 1e-9, is_compiled)
    assert len(chosen) == 4 and table[others] @ low_rank[chosen] == pytest.approx(low_rank[others])


def test_an_old_processor_gets_the_same_findings(tmp_path):
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    old = run(
        FINDINGS,
        NUMBA_CPU_NAME="generic",
        NUMBA_CACHE_DIR=str(tmp_path),
        OPENBLAS_CORETYPE="Nehalem",
        NPY_DISABLE_CPU_FEATURES=" ".join(found),
    )
    assert "'separable'" in old and "'not separable'" in old
    assert old == run(FINDINGS)


def test_every_kind_of_array_uses_the_same_machine_code():
    X = np.random.default_rng(0).normal(size=(200, 6))
    frozen = X.copy()
    frozen.setflags(write=False)
    for rows in (X, frozen, np.asfortranarray(X, np.float32), X[:, ::2], sparse.csr_array(X)):
        for codes in (X[:, :3].argmax(axis=1), (X[:, 0] > 0).astype(np.uint8)):
            k = int(codes.max()) + 1
            diagnose(rows, codes, k, joint=True, fit_intercept=True, budget=1e8)
    diagnose(X, np.arange(200) % 2, 2, joint=False, fit_intercept=False, budget=1e8)
    for loop in (compiled.satisfy, compiled.expand, compiled.multiply, compiled.exchange):
        assert len(loop.signatures) == 1


def test_an_exercise_is_diagnosed_without_numba():
    code = (
        "import sys, numpy as np; from rosenblatt.separability import diagnose;"
        "X, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0]);"
        "found = diagnose(X, y, 2, joint=False, fit_intercept=True, budget=1e8);"
        "print(found.rows, 'numba' in sys.modules)"
    )
    assert run(code).strip() == "(0, 1, 2, 3) False"
