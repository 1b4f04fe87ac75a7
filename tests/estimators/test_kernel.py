"""The kernel perceptron against the book, the plain rule and scikit-learn's kernels."""

import pickle
import sys
import tracemalloc

import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from rosenblatt import InputError, Perceptron, load_model, save_model
from rosenblatt.engine.kernel import functions as kernel_functions
from rosenblatt.engine.kernel import settings as kernel_settings
from rosenblatt.engine.kernel.settings import KernelSettings
from rosenblatt.estimators.kernel import KernelPerceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
GATES, XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [-1, 1, 1, -1]
BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
SQUARE = {"kernel": "poly", "gamma": 1, "degree": 2, "coef0": 1}
NO_CACHE = 0.002  # megabytes: a line or two of the Gram matrix
CASES = [
    (2, {"shuffle": False}),
    (2, {"shuffle": True, "margin": (0.0, 3.0), "eta0": 0.5}),
    (2, {"order": "first", "fit_intercept": False}),
    (4, {"shuffle": True}),
    (4, {"shuffle": False, "margin": 2.0, "max_updates": 333}),
    (3, {"shuffle": False, "multiclass": "ovr"}),
]
every_layout = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
every_cache = pytest.mark.parametrize("cache_size", [200, NO_CACHE])


def scores_by_definition(model, X):
    distances = cdist(X, model.support_vectors_, "sqeuclidean")
    return np.squeeze(np.exp(-model.gamma_ * distances) @ model.dual_coef_.T + model.intercept_)


def test_the_books_example():
    model = KernelPerceptron("linear", average=False, order="first").fit(*BOOK)
    assert model.alpha_.tolist() == [2, 0, 5]
    assert (model.coef_.tolist(), model.intercept_.tolist()) == ([[1, 1]], [-3])
    assert (model.support_.tolist(), model.dual_coef_.tolist()) == ([0, 2], [[2, -5]])
    assert model.support_vectors_.tolist() == [[3, 3], [1, 1]]


def test_xor_with_the_square_kernel():
    model = KernelPerceptron(**SQUARE, average=False, shuffle=False).fit(GATES, XOR)
    assert (model.alpha_.tolist(), model.intercept_.tolist()) == ([8, 6, 6, 5], [-1])
    assert model.converged_
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("options", [{}, {"kernel": "poly"}, SQUARE, {"kernel": "linear"}])
def test_the_defaults_fit_small_sets_exactly(options):
    sets = [BOOK, (GATES, [0, 0, 0, 1]), (GATES, [1, 1, 1, 0]), (GATES, [0, 1, 1, 1])]
    sets += [([[3], [4]], [0, 1]), ([[10], [11]], [0, 1]), ([[1], [2], [3]], [0, 1, 2])]
    for X, y in sets + [(GATES, XOR)] * (options.get("kernel") != "linear"):
        for seed in range(8):
            model = KernelPerceptron(random_state=seed, **options).fit(X, y)
            assert model.predict(X).tolist() == y


@pytest.mark.parametrize(("k", "options"), CASES)
@every_cache
@every_layout
def test_it_is_the_plain_rule_on_the_kernels_features(layout, cache_size, k, options):
    X, y = plain.problem(k, "whole", n=600, d=2, k=k)
    with_one = np.column_stack([X, np.ones(len(X))])
    features = np.einsum("ni,nj->nij", with_one, with_one).reshape(len(X), -1)  # of (x·z + 1)²
    weights = np.arange(len(y)) % 3
    run = plain.run(features, y, max_iter=3, sample_weight=weights, **options)
    mean = np.average(run.steps, axis=0, weights=np.diff(np.arange(len(run.steps) + 1) ** 4))
    options = {"margin": 0, "intercept_step": 1, "cache_size": cache_size, **SQUARE, **options}
    for average, W in [(False, run.last), (True, mean)]:
        model = KernelPerceptron(average=average, max_iter=3, **options)
        model.fit(layout(X), y, sample_weight=weights)
        expected = np.squeeze(features @ W[:, :-1].T + W[:, -1])
        assert_allclose(model.decision_function(X), expected, atol=1e-8)
        assert [record["mistakes"] for record in model.history_] == run.mistakes
        assert [record["loss"] for record in model.history_] == run.losses


@pytest.mark.parametrize("order", ["cyclic", "first", "random"])
@pytest.mark.parametrize("multiclass", ["joint", "ovr"])
@every_cache
def test_the_linear_kernel_makes_the_primal_updates(cache_size, multiclass, order):
    X, y = plain.problem(0, "whole", n=1100, k=3)
    options = {"order": order, "multiclass": multiclass, "class_weight": {1: 2}, "max_iter": 2}
    primal = Perceptron(tol=None, random_state=5, **options)
    dual = KernelPerceptron("linear", average=False, random_state=5, **options)
    dual.set_params(cache_size=cache_size)
    for model in (primal, dual):
        model.fit(X[:800], y[:800]).partial_fit(X[800:], y[800:] + 1)
    assert_array_equal(plain.planes(dual), plain.planes(primal))
    assert (dual.n_updates_, dual.t_) == (primal.n_updates_, primal.t_)
    assert_array_equal(dual.support_vectors_, X[dual.support_])


@pytest.mark.parametrize("name", ["linear", "poly", "rbf"])
@every_cache
@every_layout
def test_named_precomputed_and_callable_kernels_agree(layout, cache_size, name):
    X, y = plain.problem(1, "normal", n=350, k=3)
    X, new, y = layout(X[:300]), X[300:], y[:300]
    options = {"gamma": 0.3, "degree": 5, "coef0": 0.5}

    def kernel(A, B):
        return pairwise_kernels(A, B, name, filter_params=True, **options)

    shared = {"cache_size": cache_size, "max_iter": 3}
    expected = KernelPerceptron(name, **options, **shared).fit(X, y).decision_function(new)
    called = KernelPerceptron(kernel, **shared).fit(X, y)
    given = KernelPerceptron("precomputed", **shared).fit(layout(kernel(X, X)), y)
    assert_allclose(called.decision_function(new), expected, 1e-7, 1e-7)
    assert_allclose(given.decision_function(kernel(new, X)), expected, 1e-7, 1e-7)


def test_a_precomputed_kernel_can_be_cross_validated_and_trained_again():
    X, y = make_moons(120, noise=0.2, random_state=0)
    gram, given = rbf_kernel(X, gamma=2), KernelPerceptron("precomputed")
    assert_array_equal(
        cross_val_score(given, gram, y), cross_val_score(KernelPerceptron(gamma=2), X, y)
    )
    given.set_params(shuffle=False, max_iter=2)
    twice = KernelPerceptron("precomputed", shuffle=False).partial_fit(gram, y).partial_fit(gram, y)
    assert_allclose(twice.alpha_, given.fit(gram, y).alpha_)
    assert_allclose(twice.decision_function(gram), given.decision_function(gram))
    with pytest.raises(InputError, match="square"):
        given.fit(X, y)


@pytest.mark.parametrize("gamma", ["scale", "auto"])
@every_layout
def test_gamma_means_what_it_does_in_svc(layout, gamma):
    X, y = plain.problem(0, "whole", n=90)
    ours = KernelPerceptron(gamma=gamma).fit(layout(X), y)
    named, numbered = (SVC(gamma=value).fit(X, y) for value in (gamma, ours.gamma_))
    assert_allclose(named.decision_function(X), numbered.decision_function(X))


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e100, 0), (1e-100, 0)])
@pytest.mark.parametrize(
    ("layout", "n"), [(np.asarray, 200), (sparse.csr_array, 200), (np.asarray, 2100)]
)
def test_offset_and_scale_change_nothing(layout, n, scale, offset):
    X, y = make_moons(n, noise=0.2, random_state=0)
    X = (X * 1024).round() / 1024
    moved = layout(X * scale + offset)
    expected = KernelPerceptron(max_iter=2).fit(X, y).decision_function(X)
    scores = KernelPerceptron(max_iter=2).fit(moved, y).decision_function(moved)
    assert_allclose(scores, expected, atol=1e-4)


@pytest.mark.parametrize(("gamma", "apart"), [("scale", 0), (1e-9, 0), (1, 1e3), (1, 1e9)])
def test_many_support_rows_keep_their_precision(gamma, apart):
    X, y = plain.problem(0, "normal", n=3500, d=3, k=5)
    X[::2, 0] += apart
    model = KernelPerceptron(gamma=gamma, max_iter=1).fit(X, y)
    assert len(model.support_) > kernel_functions.MIN_FLOAT32_ROWS
    expected = scores_by_definition(model, X[:99])
    assert_allclose(model.decision_function(X[:99]), expected, atol=1e-4 * expected.std(0).min())


def test_very_wide_sparse_rows_give_the_same_model():
    X, y = plain.problem(0, "whole", n=60)
    narrow = sparse.csr_array(X)
    wide = sparse.csr_array((narrow.data, narrow.indices * 10**5, narrow.indptr), (60, 10**6))
    scores = [KernelPerceptron(gamma=0.2).fit(Z, y).decision_function(Z) for Z in (X, wide)]
    assert_allclose(*scores)


@pytest.mark.parametrize("order", ["cyclic", "random"])
def test_memory_follows_the_cache_size(order):
    X, y = make_moons(12_000, noise=0.1, random_state=0)
    model = KernelPerceptron(order=order, cache_size=4, max_updates=300).fit(X[:2000], y[:2000])
    tracemalloc.start()
    model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6 < len(X) ** 2


def test_the_defaults_are_as_accurate_as_svc():
    X, y = load_digits(return_X_y=True)
    ours, peer = (
        m.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) for m in (KernelPerceptron(), SVC())
    )
    assert ours > peer - 0.01


def test_shrinking_skips_rows_and_keeps_the_accuracy():
    X, y = make_moons(16_000, noise=0.3, random_state=0)
    X, y, test = X[:10_500], y[:10_500], (X[10_500:], y[10_500:])
    shrunk, whole = KernelPerceptron().fit(X, y), KernelPerceptron(max_iter=3).fit(X, y)
    assert shrunk.n_iter_ == whole.n_iter_
    assert shrunk.t_ < 0.6 * whole.t_
    assert shrunk.score(*test) > whole.score(*test) - 0.005


def test_shrinking_does_not_depend_on_the_cache(monkeypatch):
    monkeypatch.setattr(kernel_settings, "SHRINKING_ROWS", 0)
    X, y = plain.problem(0, "whole", n=4000, d=2)
    y = np.where(np.arange(4000) % 3, X[:, 0] * X[:, 1] > 0, y)
    options = {"margin": 1, "intercept_step": 1, **SQUARE}
    cached, blocked = (KernelPerceptron(cache_size=c, **options).fit(X, y) for c in (200, NO_CACHE))
    assert cached.t_ < 4000 * cached.n_iter_
    assert_array_equal(cached.alpha_, blocked.alpha_)


@every_layout
def test_a_budget_bounds_the_support_and_keeps_the_accuracy(layout):
    X, y = make_moons(1500, noise=0.25, random_state=0)
    free, bound = KernelPerceptron(gamma=2), KernelPerceptron(gamma=2, budget=40)
    for start in range(0, 1000, 50):
        for model in (free, bound):
            model.partial_fit(layout(X[start : start + 50]), y[start : start + 50])
        assert len(bound.support_) <= 40
    fitted = KernelPerceptron(gamma=2, budget=40).fit(layout(X[:1000]), y[:1000])
    assert len(free.support_) > 80 > len(fitted.support_) == 40
    for model in (bound, fitted):
        assert model.score(X[1000:], y[1000:]) > free.score(X[1000:], y[1000:]) - 0.02


@pytest.mark.parametrize(
    "options", [{"budget": 20}, SQUARE, {"kernel": "linear"}, {"kernel": "precomputed"}]
)
def test_every_kernel_resumes_from_its_file(options, tmp_path):
    X, y = plain.problem(0, "whole", n=80, k=3)
    X = X @ X.T if "precomputed" in options.values() else (X + 2).astype(np.uint8)
    model = KernelPerceptron(max_iter=2, **options).fit(X, y)
    save_model(model, tmp_path / "model.npz")
    copy = load_model(tmp_path / "model.npz")
    for each in (model, copy):
        each.partial_fit(X, y)
    assert_array_equal(copy.decision_function(X), model.decision_function(X))
    assert_array_equal(copy.alpha_, model.alpha_)


def test_a_callable_kernel_is_pickled_but_not_saved(tmp_path):
    model = KernelPerceptron(rbf_kernel).fit(GATES, XOR)
    assert pickle.loads(pickle.dumps(model)).predict(GATES).tolist() == XOR
    with pytest.raises(InputError, match="kernel is a function cannot be saved"):
        save_model(model, tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "sigmoid"}, "'kernel' parameter must be one of 'linear'"),
        ({"gamma": 0}, "'gamma' parameter"),
        ({"margin": "wide"}, "'margin' parameter"),
        ({"kernel": "precomputed", "budget": 3}, "no budget"),
        ({"kernel": lambda A, B: 1.0}, "two matrices"),
        ({"kernel": lambda A, B: A @ B.T * np.nan}, "NaN"),
        ({"kernel": "poly", "degree": 2000}, "overflow"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(InputError, match=message):
        KernelPerceptron(**options).fit(GATES, XOR)


def test_the_kernel_cannot_change_between_batches():
    model = KernelPerceptron().partial_fit(GATES, XOR).set_params(gamma=7)
    with pytest.raises(InputError, match="cannot change"):
        model.partial_fit(GATES, XOR)


def test_the_plain_rule_warns_when_it_cannot_converge():
    with pytest.warns(ConvergenceWarning, match="max_iter=1000"):
        KernelPerceptron("linear", average=False).fit(GATES, XOR)


def test_the_command_and_the_estimator_share_their_defaults():
    assert KernelSettings.pick(KernelPerceptron().get_params()) == KernelSettings()


def test_without_cupy_a_gpu_model_predicts_but_does_not_train(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "cupy", None)
    save_model(KernelPerceptron().fit(GATES, XOR).set_params(device="cuda"), tmp_path / "gpu.npz")
    model = load_model(tmp_path / "gpu.npz")
    assert model.predict(GATES).tolist() == XOR
    with pytest.raises(InputError, match=r"pip install \"\.\[cuda\]\""):
        model.fit(GATES, XOR)
