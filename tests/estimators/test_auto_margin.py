import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from rosenblatt import (
    AveragedPerceptron,
    InputError,
    Perceptron,
    PocketPerceptron,
    VotedPerceptron,
    load_model,
    save_model,
)

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(0, 200, (120, 5))
Y = X[:, 0] + RANDOM.normal(0, 30, 120) > X[:, 1]
WEIGHTS = RANDOM.integers(0, 3, 120)


def expected_margin(X, weights):
    used = weights > 0
    return float(f"{np.square(X[used]).sum(axis=1).mean() * weights[used].mean():.5g}")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("form", [np.uint8, np.float32, sparse.csr_array])
@pytest.mark.parametrize(
    "kind", [Perceptron, AveragedPerceptron, PocketPerceptron, VotedPerceptron]
)
def test_it_is_the_mean_update(kind, form):
    auto, fixed = (
        kind(margin=margin, eta0=0.5, max_iter=5).fit(form(X), Y, sample_weight=WEIGHTS)
        for margin in ("auto", 0.5 * expected_margin(X, WEIGHTS))
    )
    assert_array_equal(auto.decision_function(X), fixed.decision_function(X))
    assert auto.margin == "auto" and auto.history_ == fixed.history_


def test_the_first_batch_settles_it_also_across_saving(tmp_path):
    auto = AveragedPerceptron(margin="auto").partial_fit(X[:40], Y[:40])
    fixed = AveragedPerceptron(margin=expected_margin(X[:40], np.ones(40)))
    fixed.partial_fit(X[:40], Y[:40]).partial_fit(X[40:] / 9, Y[40:])
    save_model(auto, tmp_path / "m.npz")
    for model in (load_model(tmp_path / "m.npz"), pickle.loads(pickle.dumps(auto)), auto):
        assert model.margin == "auto"
        assert_array_equal(model.partial_fit(X[40:] / 9, Y[40:]).coef_, fixed.coef_)


def test_a_nan_is_blamed_and_not_the_margin():
    with pytest.raises(InputError, match="NaN"):
        Perceptron(margin="auto").fit([[np.nan], [1]], [0, 1])
