"""The averaged, pocket and voted forms against their definitions."""

import pickle

import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from rosenblatt import AveragedPerceptron, InputError, Perceptron, PocketPerceptron, VotedPerceptron
from rosenblatt.engine import pocket, rejection

CASES = [
    (2, {"shuffle": False}),
    (2, {"shuffle": True, "margin": (0.0, 3.0), "eta0": 0.5}),
    (2, {"order": "first", "fit_intercept": False}),
    (4, {"shuffle": True}),
    (4, {"shuffle": False, "margin": 2.0, "max_updates": 33}),
    (3, {"shuffle": False, "multiclass": "ovr"}),
]
every_case = pytest.mark.parametrize(("k", "options"), CASES)
every_layout = pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])


def runs(k, options, kind):
    for seed in range(6):
        X, y = plain.problem(seed, kind, k=k)
        yield X, y, plain.run(X, y, max_iter=4, **options)


@every_case
@every_layout
def test_averaged_is_the_mean_over_the_steps(layout, k, options):
    for X, y, expected in runs(k, options, "ties"):
        model = AveragedPerceptron(max_iter=4, tol=None, **options).fit(layout(X), y)
        assert_allclose(plain.planes(model), np.mean(expected.steps, axis=0), atol=1e-12)


def wide(X):
    """The same rows, with their columns spread among many empty ones."""
    rows = sparse.csr_array(X)
    return sparse.csr_array((rows.data, rows.indices * 4000, rows.indptr), (len(X), 20_000))


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize(
    ("kind", "penalty"),
    [(AveragedPerceptron, None), (AveragedPerceptron, "elasticnet"), (Perceptron, "elasticnet")],
)
def test_a_wide_model_computes_its_weights_only_when_they_are_read(kind, penalty, k):
    X, y = plain.problem(0, k=k)
    X[5] = 0
    model, narrow = (kind(penalty=penalty, alpha=0.01).partial_fit(x, y) for x in (wide(X), X))
    for i in range(len(y)):
        row, label = X[i : i + 1], y[i : i + 1]
        model.partial_fit(wide(row), label)
        assert model.converged_ == narrow.partial_fit(row, label).converged_
        assert_array_equal(model.decision_function(wide(X)), narrow.decision_function(X))
        assert_array_equal(model.predict(wide(row)), narrow.predict(row))
        assert "coef_" not in vars(model) or i % 7 == 1  # after loading, it is copied once
        if i % 7 == 0:
            model = pickle.loads(pickle.dumps(model))
            assert_array_equal(model.intercept_, narrow.intercept_)
            assert_array_equal(model.coef_[:, ::4000], narrow.coef_)
    with pytest.raises(InputError, match="NaN at row 0, column 4000"):
        model.predict(wide(np.array([[0, np.nan]])))
    model.coef_ = np.zeros((len(narrow.coef_), 20_000))
    assert_array_equal(np.ravel(model.decision_function(wide(X[:1]))), narrow.intercept_)


@every_case
@every_layout
def test_pocket_is_the_first_with_the_fewest_errors(layout, k, options):
    for X, y, expected in runs(k, options, "ties"):
        model = PocketPerceptron(max_iter=4, **options).fit(layout(X), y)
        best = min([expected.start, *expected.steps], key=lambda W: plain.errors(W, X, y))
        assert_array_equal(plain.planes(model), best)


@every_case
@pytest.mark.parametrize("kind", ["ties", "scales", "normal"])
@pytest.mark.parametrize("few", [0, 20])
def test_rejecting_candidates_in_batches_keeps_the_same_pocket(monkeypatch, few, kind, k, options):
    limits = {"MIN_FEATURES": 0, "MIN_WORK": 0, "BLOCK_ROWS": 7, "FEW_CANDIDATES": few}
    for name, value in limits.items():
        monkeypatch.setattr(rejection, name, value)
    monkeypatch.setattr(pocket, "WORK_IN_ONE_CALL", 1000)
    for X, y, expected in runs(k, options, kind):
        model = PocketPerceptron(max_iter=4, **options).fit(X, y)
        best = min([expected.start, *expected.steps], key=lambda W: plain.errors(W, X, y))
        assert_array_equal(plain.planes(model), best)


@every_case
@every_layout
def test_voted_counts_a_vote_for_each_step(layout, k, options):
    for X, y, expected in runs(k, options, "whole"):
        model = VotedPerceptron(max_iter=4, **options).fit(layout(X), y)
        new = plain.problem(99, "whole")[0]
        votes = [plain.votes(expected, x, options.get("multiclass", "joint")) for x in new.tolist()]
        assert_allclose(model.decision_function(new), np.squeeze(votes), atol=1e-12)


def test_voted_keeps_every_update():
    X, y = plain.problem(0, "whole", n=3000, d=2)
    expected = plain.run(X, y, max_iter=4)
    model = VotedPerceptron(max_iter=4, shuffle=False).fit(X, y)
    assert model.n_updates_ == sum(expected.mistakes) > 5000
    assert_allclose(model.decision_function([[1, -2]]), plain.votes(expected, [1, -2]))


def test_voted_starts_from_the_given_weights():
    X, y = plain.problem(1, "whole", d=2)
    expected = plain.run(X, y, max_iter=2, start=[[5.0, -4.0, 1.0]])
    model = VotedPerceptron(max_iter=2, shuffle=False).fit(X, y, [5, -4], [1])
    assert_allclose(model.decision_function(X), [plain.votes(expected, x)[0] for x in X])


def test_the_pocket_weighs_its_errors():
    X, y = [[1], [2], [3], [4], [5]], [0, 0, 1, 0, 1]
    heavy_third = PocketPerceptron().fit(X, y, sample_weight=[1, 1, 3, 1, 1])
    heavy_fourth = PocketPerceptron().fit(X, y, sample_weight=[1, 1, 1, 3, 1])
    assert heavy_third.predict(X).tolist() == [0, 0, 1, 1, 1]
    assert heavy_fourth.predict(X).tolist() == [0, 0, 0, 0, 1]
