"""Each estimator takes the parameters that have a meaning for it, and its help lists them."""

import inspect
import re

import dask.array as da
import numpy as np
import plain
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.linear_model import SGDClassifier
from sklearn.utils.class_weight import compute_class_weight

import rosenblatt
from rosenblatt import AveragedPerceptron, InputError, Perceptron, load_model, save_model
from rosenblatt.engine.algorithms import LEARNERS
from rosenblatt.engine.matrix import Matrix
from rosenblatt.engine.settings import ALGORITHMS
from rosenblatt.estimators.lookup import ESTIMATORS, estimator_class
from rosenblatt.weighting import class_weights

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
every_kind = pytest.mark.parametrize("kind", ESTIMATORS)
PENALTY = {"penalty", "alpha", "l1_ratio"}


def test_every_algorithm_has_a_name_and_an_estimator():
    assert tuple(LEARNERS) == ALGORITHMS
    for learner_type in LEARNERS.values():
        kind = estimator_class(learner_type(learner_type.settings_type(), 2, 1))
        assert type(kind().fit([[-1], [1]], [0, 1])._learner) is learner_type
        assert getattr(rosenblatt, kind.__name__) is kind


def test_what_each_algorithm_declares():
    assert {name for name, kind in LEARNERS.items() if kind.can_stream} == {"plain", "averaged"}
    assert {name for name, kind in LEARNERS.items() if not kind.is_linear_rule} == {"kernel"}


@every_kind
def test_the_help_lists_exactly_the_parameters(kind):
    section = kind.__doc__.split("Parameters\n----------\n")[1].split("\n\n")[0]
    assert sorted(re.findall(r"(?m)^(\w+) :", section)) == sorted(
        inspect.signature(kind).parameters
    )
    assert kind.__doc__.count("\nAttributes\n") == 1 and "\nclasses_ :" in kind.__doc__


def test_only_parameters_without_a_meaning_are_missing():
    everything = Perceptron().get_params().keys()
    missing = {kind.__name__: everything - kind().get_params().keys() for kind in ESTIMATORS}
    assert missing == {
        "Perceptron": set(),
        "AveragedPerceptron": set(),
        "PocketPerceptron": PENALTY,
        "VotedPerceptron": {*PENALTY, "warm_start"},
        "KernelPerceptron": {*PENALTY, "warm_start"},
    }


@every_kind
def test_early_stopping_holds_rows_out_and_stops(kind):
    X, y = plain.problem(0, "normal", n=200)
    model = kind(early_stopping=True, validation_fraction=0.25, max_iter=60).fit(X, y)
    assert model.stop_reason_ == "stall" and model.t_ == 150 * model.n_iter_ + 1


@every_kind
@pytest.mark.parametrize(
    "options", [{}, {"class_weight": "balanced"}, {"early_stopping": True}], ids=str
)
def test_rows_of_weight_zero_count_as_absent(kind, options):
    X, y = plain.problem(0, "whole", n=90)
    weights = np.random.default_rng(0).choice([0, 0, 1, 2], 90) * (np.arange(90) < 80)
    kept = weights > 0
    weighted = kind(**options).fit(X, y, sample_weight=weights)
    without = kind(**options).fit(X[kept], y[kept], sample_weight=weights[kept])
    assert (weighted.n_iter_, weighted.n_updates_) == (without.n_iter_, without.n_updates_)
    assert_allclose(weighted.decision_function(X), without.decision_function(X), atol=1e-9)


@pytest.mark.filterwarnings("error")
def test_rows_of_weight_zero_are_never_drawn_to_validate():
    X, y = np.arange(1, 11)[:, None], [0, 0, 0, 1, 0, 1, 0, 1, 1, 1]
    model = Perceptron(early_stopping=True, validation_fraction=0.2)
    assert model.fit(X, y, sample_weight=[1, 0, 0, 1, 1, 0, 0, 1, 0, 0]).n_iter_ < 30


def test_balanced_weights_leave_out_rows_of_weight_zero():
    model = Perceptron(class_weight="balanced", shuffle=False)
    model.fit([[1], [-1], [-2], [-3]], [1, 0, 0, 0], sample_weight=[1, 1, 0, 0])
    assert plain.planes(model).tolist() == [[2, 0]]


def test_balanced_weights_are_scikit_learns():
    classes, counts = np.arange(3), np.array([7, 11, 3])
    expected = compute_class_weight("balanced", classes=classes, y=np.repeat(classes, counts))
    assert_array_equal(class_weights("balanced", classes, counts), expected)
    with pytest.raises(InputError, match="a dict, 'balanced' or None"):
        class_weights("even", classes, counts)


def penalised_mean(X, y, passes, decay, charge, order):
    """Every weight is decayed at every row, and truncated when a row uses it."""
    W, steps = np.zeros((1 if y.max() == 1 else y.max() + 1, X.shape[1] + 1)), []
    w, paid, owed = W[:, :-1], np.zeros_like(W[:, :-1]), 0.0
    for _ in range(passes):
        i = updates = 0
        while i < len(y) and updates < len(y):
            cut = np.sign(w) * np.maximum(0, abs(w) - np.maximum(0, owed + np.sign(w) * paid))
            change = (cut - w) * (X[i] != 0)
            w, paid, owed = np.add(w, change, out=w), paid + change, owed + charge
            changes = plain.corrections(W.tolist(), X[i], y[i], "joint", 0.0)
            w *= decay
            for c, sign, _ in changes:
                W[c] += sign * np.append(X[i], 1)
            if changes or order == "cyclic":
                steps.append(W.copy())
            i, updates = 0 if changes and order == "first" else i + 1, updates + bool(changes)
    return np.mean(steps, axis=0)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("k", "order"), [(2, "cyclic"), (3, "cyclic"), (2, "first")])
@pytest.mark.parametrize(("penalty", "l1"), [("l2", 0), ("l1", 1), ("elasticnet", 0.15)])
@pytest.mark.parametrize("alpha", [0.001, 0.2])
def test_a_penalised_average_is_the_mean_over_the_steps(layout, k, order, penalty, l1, alpha):
    X, y = plain.problem(0, "normal", n=50, k=k)
    X[abs(X) < 0.4] = 0
    model = AveragedPerceptron(penalty=penalty, alpha=alpha, order=order, shuffle=False, max_iter=4)
    expected = penalised_mean(X, y, 4, 1 - (1 - l1) * alpha, l1 * alpha, order)
    assert_allclose(plain.planes(model.fit(layout(X), y)), expected, atol=1e-9)


def test_a_long_average_with_l2_is_scikit_learns():
    X, y = plain.problem(0, "normal", n=30_000)
    shared = {"penalty": "l2", "alpha": 0.001, "shuffle": False, "max_iter": 3, "tol": None}
    theirs = SGDClassifier("perceptron", learning_rate="constant", eta0=1, **shared)
    last = plain.planes(theirs.fit(X, y))
    assert_allclose(plain.planes(Perceptron(**shared).fit(X, y)), last, atol=1e-8)
    mean = plain.planes(theirs.set_params(average=True).fit(X, y))
    assert_allclose(plain.planes(AveragedPerceptron(**shared).fit(X, y)), mean, atol=1e-4)


def test_a_penalised_average_is_the_same_whole_in_chunks_saved_and_on_dask(tmp_path):
    X, y = plain.problem(0, "normal", n=100, k=3)
    params = {"penalty": "elasticnet", "alpha": 0.1, "shuffle": False, "max_iter": 1}
    whole = plain.planes(AveragedPerceptron(**params).fit(X, y))
    save_model(AveragedPerceptron(**params).partial_fit(X[:37], y[:37]), tmp_path / "model")
    resumed = load_model(tmp_path / "model").partial_fit(X[37:], y[37:])
    assert_array_equal(plain.planes(resumed), whole)
    mixed = rosenblatt.dask.fit(AveragedPerceptron(**params), da.from_array(X), y)
    assert_allclose(plain.planes(mixed), whole, atol=1e-12)


@pytest.mark.parametrize(
    "model",
    [*(kind() for kind in ESTIMATORS), Perceptron(penalty="l1"), AveragedPerceptron(penalty="l2")],
    ids=repr,
)
def test_a_learner_for_prediction_has_the_same_scores_and_keeps_its_weights(model):
    X, y = plain.problem(0, "normal", k=3)
    learner = model.set_params(max_iter=3).fit(X, y)._learner.for_prediction()
    assert_array_equal(learner.scores(Matrix(X)), model.decision_function(X))
    if planes := learner.hyperplanes():
        assert planes[0] is learner.hyperplanes()[0]
