"""Changing the import from scikit-learn's Perceptron is enough."""

import pickle

import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.datasets import load_digits

from rosenblatt import Perceptron

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
SAME_PASSES = {"shuffle": False, "tol": None, "max_iter": 7}


def both(**params):
    params = SAME_PASSES | params
    return Perceptron(multiclass="ovr", **params), linear_model.Perceptron(**params)


def test_every_parameter_is_there_with_its_default():
    assert linear_model.Perceptron().get_params().items() <= Perceptron().get_params().items()


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"eta0": 0.3, "fit_intercept": False},
        {"class_weight": "balanced"},
        {"class_weight": {1: 2.5}},
        {"penalty": "l2", "alpha": 0.01},
        {"penalty": "l2", "alpha": 0.3},
        {"penalty": "l2", "alpha": 2.0},
        {"penalty": "l1", "alpha": 0.01},
        {"penalty": "elasticnet", "alpha": 0.01, "l1_ratio": 0.4},
    ],
)
def test_the_coefficients_are_scikit_learns(k, params):
    X, y = plain.problem(0, "normal", n=101, d=12, k=k)
    weight = np.random.default_rng(0).uniform(0.5, 2, len(y))
    ours, theirs = (model.fit(X, y, sample_weight=weight) for model in both(**params))
    assert_allclose(plain.planes(ours), plain.planes(theirs), 1e-9 * ("penalty" in params))
    assert (ours.n_iter_, ours.t_) == (theirs.n_iter_, theirs.t_)


def test_the_coefficients_on_digits_are_scikit_learns():
    ours, theirs = (model.fit(*load_digits(return_X_y=True)) for model in both())
    assert_array_equal(plain.planes(ours), plain.planes(theirs))


def test_warm_starts_and_starting_weights():
    X, y = plain.problem(1, "normal", k=3)
    ours, theirs = (
        model.fit(X, y, np.ones((3, 5)), np.arange(3.0)).fit(X[::-1], y).partial_fit(X, y)
        for model in both(warm_start=True)
    )
    assert_array_equal(plain.planes(ours), plain.planes(theirs))


def test_weights_set_by_hand_are_the_model():
    X, y = plain.problem(2, "normal")
    ours, theirs = both()
    for model in (ours, theirs):
        model.classes_, model.coef_, model.intercept_ = (
            np.array([0, 1]),
            np.ones((1, 5)),
            np.ones(1),
        )
    assert_array_equal(ours.predict(X), theirs.predict(X))
    for model in (ours, theirs):
        model.partial_fit(X, y)
        model.coef_ = model.coef_ * 3
        model.partial_fit(X, y)
    assert_array_equal(plain.planes(ours), plain.planes(theirs))


def test_sparsify_saves_room_and_keeps_the_predictions():
    X = sparse.random_array((50, 20_000), density=0.0005, format="csr", rng=0)
    model = Perceptron(penalty="l1").fit(X, np.arange(50) % 2)
    scores, size = model.decision_function(X), len(pickle.dumps(model))
    assert sparse.issparse(model.sparsify().coef_)
    assert len(pickle.dumps(model)) < size / 10
    assert_array_equal(model.decision_function(X), scores)
    assert isinstance(model.densify().coef_, np.ndarray)


def test_early_stopping_trains_on_part_and_waits_as_told():
    X, y = plain.problem(0, "normal", n=200)
    model = Perceptron(early_stopping=True, validation_fraction=0.25, tol=1, n_iter_no_change=3)
    model.fit(X, y)
    assert (model.stop_reason_, model.n_iter_, model.t_) == ("stall", 4, 4 * 150 + 1)


def test_verbose_prints_each_pass(capsys):
    Perceptron(verbose=1, shuffle=False).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    assert capsys.readouterr().out.splitlines()[::5] == [
        "-- Pass 1: 2 mistakes, loss 7",
        "-- Pass 6: 0 mistakes, loss 0",
    ]
