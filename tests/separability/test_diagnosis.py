import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog

from rosenblatt.language import speaking
from rosenblatt.separability import Finding, diagnose
from rosenblatt.separability.system import System
from rosenblatt.views.verdict import one_line

pytestmark = pytest.mark.filterwarnings("error")


def ask(X, codes, joint=False, fit_intercept=True, budget=1e8):
    X, codes = X if sparse.issparse(X) else np.asarray(X), np.asarray(codes, np.int32)
    return diagnose(
        X, codes, codes.max() + 1, joint=joint, fit_intercept=fit_intercept, budget=budget
    )


def kesler(X, codes, k):
    unit = np.eye(k)
    pairs = [(x, own, rival) for x, own in zip(X, codes, strict=True) for rival in range(k)]
    return np.array(
        [np.kron(unit[own] - unit[rival], x) for x, own, rival in pairs if own != rival]
    )


def feasible(A):
    return linprog(np.zeros(A.shape[1]), -A, -np.ones(len(A)), bounds=(None, None)).status == 0


def updates_to_converge(A):
    v, count = np.zeros(A.shape[1]), 0
    while len(mistakes := np.flatnonzero(A @ v <= 0)):
        v, count = v + A[mistakes[0]], count + 1
    return count


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("k", [2, 3, 4])
def test_joint_verdicts_agree_with_linear_programming(k, fit_intercept):
    rng, verdicts = np.random.default_rng(k), set()
    for trial in range(40):
        X, codes = rng.integers(-3, 4, size=(7, 2 + trial % 2)), np.arange(7) % k
        form = sparse.csr_array if trial % 3 else np.asarray
        finding = ask(form(X.astype(np.float32)), codes, True, fit_intercept)
        points = np.c_[X, np.ones(7)] if fit_intercept else X
        A, rows = kesler(points, codes, k), list(finding.rows)
        verdicts.add(finding.verdict)
        if feasible(A):
            assert updates_to_converge(A) <= finding.mistake_bound
        else:
            assert not feasible(kesler(points[rows], codes[rows], k))
    assert verdicts == {"separable", "not separable"}


def test_three_classes_in_a_row():
    X = [[1.0], [2.0], [3.0]]
    assert ask(X, [0, 1, 2], joint=True).verdict == "separable"
    assert ask(X, [0, 1, 2]) == Finding("not separable", (0, 1, 2))


def test_through_the_origin():
    assert ask([[3.0], [4.0]], [0, 1]).mistake_bound >= 53
    assert ask([[3.0], [4.0]], [0, 1], fit_intercept=False) == Finding("not separable", (0, 1))
    assert ask([[0.0], [4.0]], [0, 1], fit_intercept=False) == Finding("not separable", (0,))


@pytest.mark.parametrize("k", [2, 5])
def test_noisy_data_is_refuted_for_less_than_a_pass(k):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400_000, 20), np.float32)
    codes = (X[:, :k] + X[:, -k:] / 2 + rng.normal(size=(len(X), k)) / 4).argmax(axis=1)
    codes = codes.astype(np.int32)
    tracemalloc.start()
    finding = ask(X, codes, joint=True, budget=X.size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert finding.verdict == "not separable" and peak < X.nbytes / 4


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_identical_rows_save_a_long_search(form):
    X, codes = np.random.default_rng(0).normal(size=(300, 200)), np.arange(300) % 3
    X[250] = X[3]
    assert ask(form(X), codes, joint=True, budget=5e7) == Finding("not separable", (3, 250))


@pytest.mark.parametrize("is_standardised", [False, True])
def test_one_hot_columns_are_refuted_without_long_integers(monkeypatch, is_standardised):
    rng = np.random.default_rng(0)
    groups = np.eye(3)[rng.integers(3, size=(300, 4))].reshape(300, -1)
    X, codes = np.c_[rng.normal(size=(300, 5)), groups], rng.integers(2, size=300)
    monkeypatch.delattr(System, "integers")
    rows = list(ask((X - X.mean(axis=0)) / X.std(axis=0) if is_standardised else X, codes).rows)
    assert rows and not feasible(kesler(np.c_[X, np.ones(300)][rows], codes[rows], 2))


def test_rounding_errors_do_not_pile_up_in_a_long_search():
    rng = np.random.default_rng(0)
    X = sparse.random_array((100_000, 200), density=0.05, rng=rng, format="csr")
    assert ask(X, X @ rng.normal(size=200) > 0, budget=8e9).verdict == "separable"


def test_wide_data_is_undecided_without_being_read():
    class Unread(sparse.csr_array):
        def __getitem__(self, key):
            raise AssertionError

    X = Unread(sparse.eye_array(5000, 100_000))
    assert ask(X, np.arange(5000) % 2, budget=1e10) == Finding("undecided")


@pytest.mark.parametrize(
    ("finding", "english", "chinese"),
    [
        (Finding("not separable", (3, 8, 16)), "not separable, see rows 4, 9 and 17", "4、9、17"),
        (Finding("not separable", (0,)), "see row 1", "第 1 行"),
        (Finding("not separable", tuple(range(100))), "7, 8 and 92 more", "另外 92 行"),
        (Finding("separable", (), 117), "at most 117 updates", "117"),
        (Finding("separable", (), 10**400 + 1), "up to 1.01e+400 updates", "大小很小"),
        (Finding("undecided"), "undecided", "未能判定"),
    ],
)
def test_in_words(finding, english, chinese):
    assert english in one_line(finding)
    with speaking("zh"):
        assert chinese in one_line(finding)


def test_very_many_classes_take_no_memory_for_all_their_pairs():
    X, codes = np.random.default_rng(0).normal(size=(40_000, 2)), np.arange(40_000) % 10_000
    tracemalloc.start()
    finding = diagnose(X, codes, 10_000, joint=True, fit_intercept=True, budget=1e11)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert finding.verdict == "not separable" and peak < 100e6
