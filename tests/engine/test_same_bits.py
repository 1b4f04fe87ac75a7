"""Speed never changes the answer."""

import numpy as np
import plain
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from rosenblatt import AveragedPerceptron, Perceptron, PocketPerceptron, load_model, save_model
from rosenblatt.engine import linear, matrix, screening, seeds, sweep, threads

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

problems = st.builds(
    plain.problem,
    st.integers(0, 10**6),
    st.sampled_from(["ties", "ties", "whole", "normal", "scales"]),
    st.integers(5, 40),
    st.sampled_from([1, 2, 3, 7, 8, 9, 20, 33, 70]),
    st.sampled_from([2, 2, 3, 5]),
)
options = st.fixed_dictionaries(
    {
        "max_iter": st.integers(1, 6),
        "order": st.sampled_from(["cyclic", "cyclic", "first"]),
        "shuffle": st.booleans(),
        "random_state": st.integers(0, 9),
        "eta0": st.sampled_from([1.0, 0.1]),
        "margin": st.sampled_from([0.0, 0.0, 0.1]),
        "multiclass": st.sampled_from(["joint", "ovr"]),
        "fit_intercept": st.booleans(),
        "max_updates": st.sampled_from([None, None, 11]),
    }
)


def wide_indices(X):
    rows = sparse.csr_array(X)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    return rows


@pytest.mark.parametrize(
    ("dtype", "layout"),
    [
        (np.float64, np.asarray),
        (np.float32, np.asfortranarray),
        (np.float64, sparse.csr_matrix),
        (np.float32, wide_indices),
    ],
)
@settings(max_examples=150)
@given(problem=problems, options=options, weighted=st.booleans())
def test_the_engine_is_the_plain_rule(dtype, layout, problem, options, weighted):
    X, y = problem[0].astype(dtype), problem[1]
    weight = (np.arange(len(y)) % 4) * 0.3 if weighted else None
    expected = plain.run(X, y, sample_weight=weight, **options)
    model = Perceptron(tol=None, **options).fit(layout(X), y, sample_weight=weight)
    assert_array_equal(plain.planes(model), expected.last)
    assert [record["mistakes"] for record in model.history_] == expected.mistakes
    assert_allclose(
        [record["loss"] for record in model.history_], expected.losses, 1e-9, 1e-12 * (X**2).sum()
    )
    predictions = [plain.predict(expected.last.tolist(), x) for x in X.tolist()]
    assert model.predict(layout(X)).tolist() == predictions


@pytest.mark.parametrize("k", [3, 7, 8, 9, 16, 17, 24, 25, 33, 50])
def test_sparse_rows_give_each_class_its_plain_sum(k, tmp_path):
    X, y = plain.problem(k, "ties", n=100, d=13, k=k)
    X[::7] = 0
    options, rows = {"max_iter": 3, "shuffle": True, "random_state": 0}, sparse.csr_array(X)
    expected = plain.run(X, y, **options).last.tolist()
    model = Perceptron(tol=None, **options).fit(rows, y)
    assert plain.planes(model).tolist() == expected
    save_model(model, tmp_path / "model.npz")
    scores = [[plain.score(w, x) for w in expected] for x in X.tolist()]
    for fitted in (model, load_model(tmp_path / "model.npz"), model.fit(X, y)):
        assert fitted.decision_function(rows).tolist() == scores
        assert fitted.decision_function(rows[1:2]).tolist() == scores[1:2]


@pytest.mark.parametrize(
    ("k", "dtype", "order"), [(2, np.int64, "C"), (4, np.int32, "C"), (2, np.int64, "F")]
)
def test_integers_are_scored_as_their_floats(monkeypatch, k, dtype, order):
    X, y = plain.problem(0, "whole", n=200, d=19, k=k)
    model = AveragedPerceptron().fit(X, y)
    integers = np.asarray(X.astype(dtype) * (np.iinfo(dtype).max // 3), order=order)
    expected = model.decision_function(integers.astype(float))
    monkeypatch.setattr(matrix, "MAX_CONVERTED", 0)
    assert matrix.Matrix(integers, any_order=True).values.dtype == dtype
    assert_allclose(model.decision_function(integers), expected, rtol=1e-12)
    planes = plain.planes(model).tolist()
    assert model.predict(integers).tolist() == [plain.predict(planes, x) for x in integers.tolist()]


@pytest.mark.parametrize("k", [2, 4])
def test_sums_that_cancel_are_redone_plainly(k):
    """Long runs on a few tenths meet many scores whose sign is the order's doing."""
    for seed in range(12):
        X, y = plain.problem(seed, "ties", n=150, d=24, k=k)
        options = {"max_iter": 8, "shuffle": False, "fit_intercept": False}
        model = Perceptron(tol=None, **options).fit(X, y)
        assert_array_equal(plain.planes(model), plain.run(X, y, **options).last)


@pytest.mark.parametrize(
    ("kind", "extra"),
    [
        (Perceptron, {}),
        (AveragedPerceptron, {}),
        (Perceptron, {"penalty": "elasticnet", "alpha": 0.01}),
    ],
)
@settings(max_examples=40)
@given(problem=problems, size=st.integers(1, 9))
def test_dense_sparse_and_chunks_agree(kind, extra, problem, size):
    X, y = problem
    whole = kind(max_iter=1, shuffle=False, **extra).fit(X, y)
    chunked = kind(shuffle=False, **extra)
    for turn, start in enumerate(range(0, len(y), size)):
        layout = sparse.csr_array if turn % 2 else np.asarray
        chunked.partial_fit(layout(X[start : start + size]), y[start : start + size], np.unique(y))
    assert_array_equal(plain.planes(chunked), plain.planes(whole))


@settings(max_examples=40)
@given(problem=problems, options=options)
def test_short_calls_and_threads_change_nothing(problem, options):
    X, y = problem
    expected = AveragedPerceptron(**options).fit(X, y)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linear, "WORK_IN_ONE_CALL", 100)
        patch.setattr(threads, "MIN_WORK_PER_THREAD", 10)
        model = AveragedPerceptron(n_jobs=3, **options).fit(X, y)
        scores = model.decision_function(X)
    assert_array_equal(plain.planes(model), plain.planes(expected))
    assert_array_equal(scores, expected.decision_function(X))


@pytest.mark.parametrize(
    ("kind", "extra"),
    [
        (Perceptron, {}),
        (Perceptron, {"early_stopping": True, "validation_fraction": 0.4}),
        (AveragedPerceptron, {"tol": 0.01, "n_iter_no_change": 3}),
        (AveragedPerceptron, {"penalty": "elasticnet", "alpha": 0.01}),
    ],
)
@settings(max_examples=40)
@given(problem=problems, options=options, draws_ahead=st.booleans())
def test_many_passes_in_one_call_change_nothing(kind, extra, problem, options, draws_ahead):
    X, y = np.tile(problem[0], (2, 1)), np.tile(problem[1], 2)
    options |= extra | {"max_iter": 10 * options["max_iter"]}
    with pytest.MonkeyPatch.context() as patch:
        if draws_ahead:
            patch.setattr(linear, "MIN_ROWS_TO_DRAW_AHEAD", 0)
        model = kind(**options, n_jobs=2).fit(X, y)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(linear, "MAX_PASSES_AT_ONCE", 1)
        expected = kind(**options).fit(X, y)
    assert_array_equal(plain.planes(model), plain.planes(expected))
    for name in ("history_", "stop_reason_", "t_", "n_updates_"):
        assert getattr(model, name) == getattr(expected, name)
    assert model._learner.generator == expected._learner.generator


def test_short_passes_share_a_call_of_limited_work(monkeypatch):
    calls, real = [], sweep.sweep
    monkeypatch.setattr(sweep, "sweep", lambda *args: calls.append(1) or real(*args))
    model, (X, y) = AveragedPerceptron(max_iter=100), plain.problem(0, n=200)
    assert (model.fit(X, y).n_iter_, len(calls)) == (100, 1)
    monkeypatch.setattr(linear, "WORK_IN_ONE_CALL", 55_000)  # Ctrl-C is heard between calls
    assert (model.fit(X, y).n_iter_, len(calls)) == (100, 11)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("k", "options"),
    [
        (2, {"shuffle": False}),
        (2, {"shuffle": True, "margin": (0.5, 2.0)}),
        (2, {"shuffle": False, "max_updates": 5000}),
        (2, {"order": "first", "max_updates": 3000}),
        (2, {"order": "random", "max_updates": 20_000}),
        (3, {"order": "first", "max_updates": 5000}),
        (3, {"order": "random", "max_updates": 20_000}),
        (3, {"shuffle": False}),
        (3, {"shuffle": True, "multiclass": "ovr"}),
    ],
)
def test_screening_makes_the_same_updates(monkeypatch, layout, k, options):
    rng = np.random.default_rng(k)
    X = rng.normal(size=(20_000, 4)).round(2)
    y = np.digitize(X @ rng.normal(size=4), [-0.3, 0.4][: k - 1])
    if options.get("multiclass") == "ovr":
        y[::3] = 2
        X = np.column_stack([X, y == 2])
    screens, build = [], screening.Screener.for_pass

    def watched(*args):
        screens.append(build(*args))
        return screens[-1]

    monkeypatch.setattr(screening.Screener, "for_pass", watched)
    fast = AveragedPerceptron(max_iter=150, tol=None, **options).fit(layout(X), y)
    assert any(screen and len(screen.positions) < len(y) / 2 for screen in screens)
    monkeypatch.setattr(screening.Screener, "for_pass", lambda *_: None)
    full = AveragedPerceptron(max_iter=150, tol=None, **options).fit(layout(X), y)
    assert_array_equal(plain.planes(fast), plain.planes(full))
    assert (fast.history_, fast.t_) == (full.history_, full.t_)


def test_unsorted_and_repeated_sparse_entries_mean_their_sum():
    X = sparse.csr_array(([1.0, 3.0, 2.0, 3.0, 4.0, 1.0, 1.0], [1, 0, 1, 1, 0, 1, 0], [0, 3, 5, 7]))
    before = X.indices.copy()
    model = Perceptron(order="first").fit(X, [1, 1, -1])
    assert plain.planes(model).tolist() == [[1, 1, -3]]
    assert_array_equal(X.indices, before)


def test_shuffles_are_uniform():
    state, seen = seeds.generator(0), {}
    for _ in range(6000):
        visits = np.arange(3, dtype=np.uint32)
        seeds.shuffle(visits, state)
        seen[visits.tobytes()] = seen.get(visits.tobytes(), 0) + 1
    assert len(seen) == 6
    assert all(900 < count < 1100 for count in seen.values())


def test_the_random_order_draws_uniformly_among_the_mistakes():
    # From w = 1, rows 0, 1 and 4 are mistakes, and the update tells which was drawn.
    X, y = np.array([[1.0], [2], [3], [4], [5]]), np.array([0, 0, 1, 1, 0])
    drawn = [
        1 - Perceptron(order="random", max_updates=1, random_state=seed).fit(X, y, [1]).coef_[0, 0]
        for seed in range(900)
    ]
    rows, counts = np.unique(drawn, return_counts=True)
    assert rows.tolist() == [1, 2, 5]
    assert all(250 < count < 350 for count in counts)


def test_a_tie_of_weighted_errors_gives_one_pocket_dense_or_sparse():
    random, X = np.random.default_rng(40), np.zeros((700, 1000))
    X[:, :4] = random.integers(-2, 3, (700, 4))
    y = (X[:, :4] @ random.normal(size=(4, 3)) + random.normal(size=(700, 3))).argmax(axis=1)
    pocket = PocketPerceptron(max_updates=600, class_weight={0: 0.1, 1: 0.2, 2: 0.3})
    assert_array_equal(pocket.fit(X, y).coef_.copy(), pocket.fit(sparse.csr_array(X), y).coef_)
