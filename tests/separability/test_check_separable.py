import math
import subprocess
import sys
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import sparse
from separability import oracle
from sklearn import datasets

from rosenblatt import InputError, check_separable
from rosenblatt.separability import check, decide

pytestmark = pytest.mark.filterwarnings("error")

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]


def planted(n, d, flips=0.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    return X, (X @ rng.normal(size=d) > 0.3) ^ (rng.random(n) < flips)


def assert_witness(result, X, y):
    assert result.verdict == "not separable"
    rows, weights = np.array(result.witness.rows), np.array(result.witness.weights)
    assert len(rows) <= X.shape[1] + 2 and weights.min() > 0
    reach = abs(sparse.csr_array(X[rows]).toarray()).max(axis=0)
    for side in (False, True):
        own = np.asarray(y, bool)[rows] == side
        assert weights[own].sum() == pytest.approx(1)
        assert (abs(weights[own] @ X[rows[own]] - result.witness.point) <= 1e-9 * reach).all()


def assert_widest(result, X, y):
    """Solve the optimality conditions exactly, on the support rows that the result names."""
    assert result.verdict == "separable" and result.widest and result.fits_floats
    rows = oracle.signed(X.tolist(), y)
    best = oracle.optimum_on([rows[i] for i in result.support], rows, free_bias=True)
    assert [*result.w, result.b] == pytest.approx([float(v) for v in best], rel=1e-7, abs=0)
    assert result.margin == pytest.approx(1 / math.hypot(*best[:-1]), rel=1e-8, abs=0)


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.array,
        pd.DataFrame,
        sparse.csr_matrix,
        sparse.coo_array,
        lambda X: np.array(X, np.float32, order="F"),
        lambda X: [[Fraction(a), Decimal(b)] for a, b in X],
    ],
)
def test_the_book(form):
    result = check_separable(form(BOOK[0]), BOOK[1])
    assert (result.verdict, result.w.tolist(), result.b) == ("separable", [0.5, 0.5], -2)
    assert (result.margin, result.support, result.mistake_bound) == (math.sqrt(2), [0, 2], 117)


def test_xor_meets_in_the_middle():
    witness = check_separable(GATE, [0, 1, 1, 0]).witness
    assert (witness.rows, witness.weights) == ([0, 1, 2, 3], [0.5] * 4)
    assert witness.point.tolist() == [0.5, 0.5]


@st.composite
def awkward(draw):
    """Points of a small grid, so that many are collinear, nudged and in wild units."""
    d, n = draw(st.integers(1, 3)), draw(st.integers(2, 7))
    cell = st.tuples(st.integers(-2, 2), st.sampled_from([0, 0, 0, 0, 1e-12, -1e-15, 0.1]))
    X = np.array(draw(st.lists(cell.map(sum), min_size=n * d, max_size=n * d)), float)
    units = st.lists(st.sampled_from([1, 1, 0.1, 1e-9, 1e9]), min_size=d, max_size=d)
    X = (X.reshape(n, d) + draw(st.sampled_from([0, 0, 1e6]))) * draw(units)
    y = draw(st.lists(st.booleans(), min_size=n, max_size=n))
    assume(len(set(y)) == 2)
    return X, y


@settings(max_examples=250)
@given(awkward(), st.booleans(), st.booleans())
def test_everything_agrees_with_the_exact_oracle(data, as_sparse, is_compiled):
    X, y = data
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(check, "_is_large", lambda *_: is_compiled)
        result = check_separable(sparse.csr_array(X) if as_sparse else X, y)
    rows = oracle.signed(X.tolist(), y)
    if not oracle.solvable(rows):
        assert_witness(result, X, y)
        assert not oracle.solvable([rows[i] for i in result.witness.rows])
        return
    assert result.verdict == "separable" and result.widest
    *w, _ = oracle.shortest(rows, free_bias=True)
    assert result.margin == pytest.approx(1 / math.hypot(*w), rel=1e-12, abs=0)
    assert math.dist(result.w, w) <= 1e-12 * math.hypot(*w)
    v = oracle.shortest(rows, free_bias=False)
    bound = max(oracle.dot(a, a) for a in rows) * oracle.dot(v, v)
    assert math.floor(bound) <= result.mistake_bound <= bound * Fraction(1 + 1e-9)
    assert math.floor((result.radius / result.gamma) ** 2) == result.mistake_bound
    assert result.gamma == pytest.approx(1 / math.hypot(*v), rel=1e-9, abs=0)
    assert (
        math.dist(result.w_hat, [v_j / math.hypot(*v) for v_j in v]) < 1e-9 + 2e-15 * result.gamma
    )
    if result.fits_floats:
        assert all(oracle.dot(a, map(Fraction, [*result.w, result.b])) > 0 for a in rows)


@settings(max_examples=40)
@given(awkward())
def test_the_last_resort_decides_alone(data):
    X, y = data
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decide, "PRECISIONS", decide.PRECISIONS[-1:])
        verdict = check_separable(X, y, budget=0).verdict
    assert (verdict == "separable") == oracle.solvable(oracle.signed(X.tolist(), y))


def test_floats_are_binary_and_decimals_are_as_typed():
    typed, y = [["0.1", "0.7"], ["0.2", "0.8"], ["0.3", "0.9"]], [1, 0, 1]
    for kind in (Fraction, Decimal):
        result = check_separable([[kind(v) for v in row] for row in typed], y)
        assert result.witness.weights == [0.5, 1, 0.5]
    assert check_separable(np.array(typed, float), y).verdict == "separable"


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame, sparse.csr_array])
def test_integers_past_floats_stay_apart(form):
    result = check_separable(form([[2**60], [2**60 + 1]]), [0, 1])
    assert (result.verdict, result.margin, result.fits_floats) == ("separable", 0.5, False)


@pytest.mark.parametrize(
    ("low", "high", "fits"),
    [(1, 1 + 1e-12, True), (1, 1 + 2**-52, False), (-1.7e308, 1.7e308, True), (0, 5e-324, False)],
)
def test_says_whether_floats_can_hold_the_hyperplane(low, high, fits):
    result = check_separable([[low], [high]], [0, 1])
    assert (result.verdict, result.fits_floats) == ("separable", fits)
    assert result.margin == float((Fraction(high) - Fraction(low)) / 2)
    assert ("cannot hold" in str(result)) != fits


def test_raw_breast_cancer():
    X, y = datasets.load_breast_cancer(return_X_y=True)
    X = np.round(X * 1e7)  # whole numbers keep the oracle quick
    assert_widest(check_separable(X, y), X, y)


@pytest.mark.parametrize(("scales", "offset"), [([1], 0), ([1e-9, 1e9], 0), ([1], 1e7)])
def test_the_widest_hyperplane_in_any_units(scales, offset):
    X, y = planted(400, 8)
    X = X * np.resize(scales, 8) + offset
    assert_widest(check_separable(X, y), X, y)


def test_a_row_that_misses_its_margin_by_rounding_does_not_block_the_others():
    assert check_separable([[0, 0], [1, 0], [1, 2e9]], [1, 1, 0]).w.tolist() == [0, -1e-9]


def test_every_support_row_is_found_far_from_the_origin():
    for seed in range(8):
        X, y = planted(400, 8, seed=seed)
        assert check_separable(X + 1e7, y).support == check_separable(X, y).support


def test_digits_each_against_the_rest():
    X, y = datasets.load_digits(return_X_y=True)
    result = check_separable(X, y, multiclass="ovr")
    assert result.verdict == "not separable"
    for digit, part in enumerate(result.per_class):
        if digit < 8:
            assert part.widest and np.array_equal(X @ part.w + part.b > 0, y == digit)
        else:
            assert_witness(part, X, y == digit)


@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
def test_separable_classes_give_one_model(multiclass):
    X, y = datasets.load_wine(return_X_y=True)
    result = check_separable(X, y, multiclass=multiclass)
    assert np.array_equal((X @ result.w.T + result.b).argmax(axis=1), y)


@pytest.mark.parametrize(
    "extra",
    [
        lambda X: X[:, :0],
        lambda X: np.full(len(X), 0.1),
        lambda X: np.c_[X[:, :2], -2 * X[:, 0]],
        lambda X: np.eye(4)[X[:, :4].argmax(axis=1)],
        lambda X: (np.eye(4)[X[:, :4].argmax(axis=1)] - 0.3) / 0.7,
        lambda X: X[:, :5] @ np.arange(15).reshape(5, 3) ** 0.5,
    ],
    ids=["plain", "constant", "copied", "one-hot", "standardised one-hot", "computed"],
)
@pytest.mark.parametrize("flips", [0, 0.02])
def test_dependent_columns_need_no_slow_arithmetic(extra, flips):
    X, y = planted(8000, 40, flips)
    X = np.c_[X, extra(X)]
    result = check_separable(X, y, budget=1e8)
    if flips:
        assert_witness(result, X, y)
    else:
        assert result.widest
        assert ((X @ result.w + result.b) * (2 * y - 1)).min() == pytest.approx(1)


@pytest.mark.parametrize(("nudge", "verdict"), [(0, "not separable"), (2**-1000, "separable")])
def test_hulls_that_touch_or_nearly(nudge, verdict):
    X, _ = planted(3000, 3)
    X = np.r_[X, [[0, 1, 1], [0, -1, -1], [nudge, 0, 0]]]
    result = check_separable(X, np.r_[X[:-1, 0] > 0, True])
    assert result.verdict == verdict
    assert nudge or result.witness.rows == [3000, 3001, 3002]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_identical_rows_are_preferred_as_the_witness(form):
    X, y = planted(500, 5, flips=0.2)
    X[7, 0] = 0.0
    X[400], y[400] = X[7] * [-1, 1, 1, 1, 1], not y[7]
    result = check_separable(form(X), y)
    assert result.witness.rows == [7, 400] and "Rows 7 and 400 are identical" in str(result)


def wide(n, d, per_row):
    rng = np.random.default_rng(0)
    X = sparse.random_array((n, d), density=per_row / d, rng=rng, format="csr")
    return X, rng.random(n) < 0.4


def test_wide_sparse_data_stays_sparse():
    X, y = wide(2000, 200_000, 20)
    tracemalloc.start()
    result = check_separable(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.widest and peak < 20e6
    assert ((X @ result.w + result.b) * (2 * y - 1)).min() == pytest.approx(1)


def test_descent_finds_the_same_hyperplane_as_the_active_set(monkeypatch):
    X, y = wide(80, 300, 20)
    expected = check_separable(X, y)
    monkeypatch.setattr(check, "_is_wide", lambda system: True)
    result = check_separable(X, y)
    assert result.widest and result.support == expected.support
    assert [*result.w, result.b] == pytest.approx([*expected.w, expected.b], abs=1e-6)


def test_a_small_witness_is_found_in_wide_data():
    X, y = wide(600, 50_000, 15)
    X, y = sparse.vstack([X, (X[[1]] + X[[2]]) / 2], "csr"), np.r_[y, False]
    y[1:3] = True
    assert check_separable(X, y).witness.rows == [1, 2, 600]


def test_a_spent_budget_is_admitted():
    X, y = planted(2000, 30)
    assert check_separable(X, y, budget=1e4).verdict == "undecided"
    results = [check_separable(X, y, budget=budget) for budget in np.geomspace(1e6, 3e7, 12)]
    narrower = next(result for result in results if result.verdict == "separable")
    assert not narrower.widest and narrower.margin < results[-1].margin
    assert np.array_equal(X @ narrower.w + narrower.b > 0, y)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([1, 2], [0, 1], "rows and columns"),
        ([[1], [2, 3]], [0, 1], "differ in length"),
        ([[1], [np.nan]], [0, 1], r"X\[1, 0\] is missing"),
        (sparse.csr_array([[0, 1], [0, np.inf]]), [0, 1], r"X\[1, 1\] is missing"),
        ([[Decimal("NaN")], [1]], [0, 1], r"X\[0, 0\] is 'NaN'"),
        ([[1], [10**400]], [0, 1], "too large"),
        ([[1], ["red"]], [0, 1], r"X\[1, 0\] is 'red'"),
        ([[1], [2]], [0, 1, 1], "one label each"),
        ([[1], [2]], [0, np.nan], "missing label"),
        ([[1], [2]], ["a", None], "missing label"),
        ([[1], [2]], ["a", np.nan], "missing label"),
        ([[1], [2]], [[1], [1, 2]], "one label each"),
        ([[Decimal("1e-999999999")], [1]], [0, 1], "more than 1,000 digits"),
        ([[1], [2]], [1, 1], "two classes"),
        (np.ones((1001, 1)), np.arange(1001), "not measurements"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(InputError, match=message):
        check_separable(X, y)


def test_labels_stay_text_in_a_notebook():
    page = check_separable(GATE, ["<b>", "a", "a", "<b>"])._repr_html_()
    assert "&lt;b&gt;" in page and "<b>" not in page


def test_needs_no_heavy_imports():
    code = (
        "import sys, rosenblatt; print(rosenblatt.check_separable([[0], [1]], [0, 1]));"
        "assert not {'sklearn', 'numba', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_a_data_frame_is_answered_in_its_own_names():
    result = check_separable(pd.DataFrame({"<b>": [1, 3]}), [0, 1])
    assert "\n<b> " in str(result) and "<td>&lt;b&gt;</td>" in result._repr_html_()


def test_the_result_is_true_only_if_the_data_is_separable():
    assert check_separable(*BOOK)
    assert not check_separable(GATE, [0, 1, 1, 0])
    with pytest.raises(InputError, match="undecided"):
        bool(check_separable(*planted(2000, 30), budget=1e4))


def test_a_budget_is_a_number():
    with pytest.raises(InputError, match="budget is None"):
        check_separable([[1], [2]], [0, 1], budget=None)
