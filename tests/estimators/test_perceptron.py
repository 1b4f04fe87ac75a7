"""Published answers, and the reasons for stopping."""

import copy
import pickle
from functools import partial

import numpy as np
import plain
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import maxabs_scale, minmax_scale, normalize, robust_scale, scale

from rosenblatt import AveragedPerceptron, InputError, Perceptron
from rosenblatt.engine.decisions import Goal
from rosenblatt.training import hard_rows
from rosenblatt.training.rows import RowBlock

BOOK = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
GATE = [[0, 0], [0, 1], [1, 0], [1, 1]]
AND, NAND, XOR = (GATE, [0, 0, 0, 1]), (GATE, [1, 1, 1, 0]), (GATE, [0, 1, 1, 0])
THREE_FOUR, TEN_ELEVEN = ([[3], [4]], [0, 1]), ([[10], [11]], [0, 1])
SEPALS = load_iris().data[:100, :2], load_iris().target[:100]


@pytest.mark.parametrize(
    ("data", "order", "planes", "updates"),
    [
        (BOOK, "first", [1, 1, -3], 7),
        ((sparse.csr_matrix(BOOK[0]), BOOK[1]), "cyclic", [1, 1, -3], 7),
        (AND, "cyclic", [3, 2, -4], 18),
        (NAND, "cyclic", [-3, -2, 4], 18),
        (THREE_FOUR, "cyclic", [2, -7], 53),
        (TEN_ELEVEN, "cyclic", [2, -21], 445),
    ],
)
def test_known_answers(data, order, planes, updates):
    model = Perceptron(order=order, shuffle=False).fit(*data)
    assert (plain.planes(model).tolist(), model.n_updates_) == ([planes], updates)
    assert (model.converged_, model.stop_reason_) == (True, "clean pass")


def test_the_iris_sepals_take_1562_updates_in_floats():
    assert Perceptron(shuffle=False).fit(*SEPALS).n_updates_ == 1562


@pytest.mark.parametrize("data", [NAND, THREE_FOUR, TEN_ELEVEN, SEPALS, ([[1], [2], [3]], "abc")])
@pytest.mark.parametrize("seed", range(3))
def test_defaults_finish_separable_data(data, seed):
    X, y = data[0], list(data[1])
    assert Perceptron(random_state=seed).fit(X, y).score(X, y) == 1


def test_without_a_proof_it_goes_on_while_the_mistakes_fall():
    assert Perceptron().fit(*load_digits(return_X_y=True)).converged_
    rng = np.random.default_rng(0)
    X = rng.random((2000, 400))
    scores = X @ rng.normal(size=400)
    assert Perceptron().fit(X, scores > np.median(scores)).converged_


def test_it_goes_on_when_only_a_small_share_of_separable_rows_is_wrong():
    X = np.random.default_rng(1).random((10_000, 2))
    model = Perceptron().fit(X, X[:, 0] + 0.1 > 2 * X[:, 1])
    assert model.converged_
    assert model.n_iter_ > 64


@pytest.mark.filterwarnings("error")
def test_it_gives_up_on_a_bound_out_of_reach_unless_max_iter_is_raised():
    X, y = load_breast_cancer(return_X_y=True)  # separable, with a bound of 200 million updates
    model = Perceptron().fit(scale(X), y)
    assert (model.stop_reason_, model.converged_) == ("stall", False)
    assert model.n_iter_ <= 128
    with pytest.warns(ConvergenceWarning, match="is linearly separable"):
        assert Perceptron(max_iter=1500).fit(scale(X), y).n_iter_ == 1500


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize(
    "scaler",
    [
        scale,
        minmax_scale,
        maxabs_scale,
        robust_scale,
        normalize,
        partial(scale, with_mean=False),
        partial(normalize, norm="l1"),
        None,
    ],
)
def test_scaling_is_advised_only_for_unscaled_data(layout, scaler):
    X, y = load_breast_cancer(return_X_y=True)
    with pytest.warns(ConvergenceWarning) as caught:
        Perceptron(max_iter=3).fit(layout(scaler(X) if scaler else X), y)
    assert ("standardise" in str(caught[0].message)) == (scaler is None)


@pytest.mark.filterwarnings("error")
def test_a_penalty_warns_only_of_a_stall_that_has_not_come():
    assert Perceptron(penalty="l2", tol=None, max_iter=3).fit(*XOR).n_iter_ == 3
    with pytest.warns(ConvergenceWarning, match="Raise max_iter.$"):
        Perceptron(penalty="l2", max_iter=3).fit(*XOR)


@pytest.mark.parametrize("k", [2, 4])
def test_hard_rows_are_ranked_by_sums_that_are_the_same_on_every_processor(k):
    X, y = plain.problem(0, "normal", n=50, d=37, k=k)
    weights = np.random.default_rng(1).normal(size=(k if k > 2 else 1, 37))
    goal = Goal(False, k - len(weights), 0.0, 0.0)
    block = RowBlock(X, y.astype(np.int32), np.arange(50))
    hard = hard_rows._hard_rows((weights, np.zeros(len(weights))), goal, 50, block)
    signs = np.where(y[:, None] == np.arange(goal.first_class, k), 1, -1)
    # Eight lanes, folded in halves, and then the last five products. Nothing is fused.
    terms = (X[:, None] * weights).transpose(2, 0, 1)
    lanes = sum(terms[:32].reshape(4, 8, 50, -1))
    for half in (4, 2, 1):
        lanes = lanes[:half] + lanes[half:]
    scores = lanes[0] + sum(terms[32:])
    assert hard.margins.tolist() == (signs * scores).min(axis=1).tolist()


def test_one_vs_rest_cannot_single_out_a_middle_class():
    model = Perceptron(multiclass="ovr").fit([[1], [2], [3]], [0, 1, 2])
    assert model.stop_reason_ == "not separable"


def test_a_stall_on_inseparable_data_ends_at_once():
    model = Perceptron().fit(*XOR)
    assert (model.stop_reason_, model.converged_) == ("not separable", False)
    assert model.n_iter_ < 20


def test_separability_is_judged_on_the_rows_and_the_model_that_count():
    X, y = [[10], [11], [12]], [0, 1, 0]
    assert Perceptron().fit(X, y, sample_weight=[1, 1, 0]).converged_
    assert Perceptron(fit_intercept=False).fit(*TEN_ELEVEN).stop_reason_ == "not separable"


def test_averaging_stops_at_a_stall():
    assert AveragedPerceptron(tol=0.001).fit(*XOR).stop_reason_ == "stall"


def test_the_warning_at_the_cap_says_what_is_known():
    with pytest.warns(ConvergenceWarning, match="is linearly separable, by a margin"):
        model = Perceptron(max_iter=50).fit(*TEN_ELEVEN)
    assert (model.stop_reason_, model.converged_, model.n_iter_) == ("max_iter", False, 50)
    with pytest.warns(ConvergenceWarning, match="not linearly separable"):
        Perceptron(max_iter=2).fit(*XOR)
    with pytest.warns(ConvergenceWarning, match="not known"):
        assert Perceptron(max_iter=40, tol=None).fit(*XOR).n_iter_ == 40


def test_a_cap_at_the_last_update_has_converged():
    model = Perceptron(order="first", max_updates=7).fit(*BOOK)
    assert (model.stop_reason_, model.converged_) == ("max_updates", True)


def test_history_has_the_mistakes_and_loss_of_each_pass():
    history = Perceptron(shuffle=False).fit(*BOOK).history_
    assert [record["mistakes"] for record in history] == [2, 1, 1, 2, 1, 0]
    assert [record["loss"] for record in history] == [7, 4, 1, 7, 2, 0]


@pytest.mark.parametrize(("k", "options"), [(2, {"margin": (0, 0.1)}), (4, {"eta0": 0.1})])
def test_row_by_row_is_the_plain_rule(k, options):
    X, y = plain.problem(0, "ties", n=300, d=19, k=k)
    model, classes, mistakes = Perceptron(**options), range(k), 0
    for i in range(len(y)):
        model.partial_fit(X[i : i + 1], y[i : i + 1] if i % 2 else [y[i]], classes)
        mistakes += model.history_[0]["mistakes"]
        assert model.converged_ == (model.history_[0]["mistakes"] == 0)
        if i == 100:
            model = pickle.loads(pickle.dumps(model))
            with pytest.raises(InputError, match="NaN"):
                model.partial_fit(X[:1], y[:1], sample_weight=0).partial_fit(X[:1] * np.nan, y[:1])
    expected = plain.run(X, y, max_iter=1, **options)
    assert plain.planes(model).tolist() == expected.last.tolist()
    assert (model.n_updates_, mistakes, model.t_) == (*expected.mistakes * 2, 301)


def test_row_by_row_heeds_new_weights_parameters_and_labels():
    one, model = np.ones((1, 1)), Perceptron(fit_intercept=False).partial_fit([[1], [-1]], [1, 0])
    model.coef_ = np.array([[5.0]])
    assert model.partial_fit(one, [0]).partial_fit(one, [0]).coef_ == 3
    assert model.set_params(eta0=2).partial_fit(one, [0]).coef_ == 1
    assert model.partial_fit(one, [7]).classes_.tolist() == [0, 1, 7]


def test_row_by_row_after_a_shallow_copy_has_learnt_a_sparse_row():
    X, y = plain.problem(0, "normal", n=40, d=24, k=3)
    model = Perceptron(shuffle=False).partial_fit(X[:9], y[:9])
    copy.copy(model).partial_fit(sparse.csr_array(X[9:10]), y[9:10])
    expected = plain.run(X, y, max_iter=1, start=plain.planes(model).tolist())
    for i in range(len(y)):
        model.partial_fit(X[i : i + 1], y[i : i + 1])
    assert plain.planes(model).tolist() == expected.last.tolist()


def test_a_model_unpickled_from_read_only_buffers_goes_on():
    model, buffers = Perceptron().partial_fit(*BOOK), []
    data = pickle.dumps(model, 5, buffer_callback=buffers.append)
    twin = pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])
    twin.partial_fit(*BOOK)
    assert plain.planes(twin).tolist() == plain.planes(model.partial_fit(*BOOK)).tolist()


@pytest.mark.parametrize("kind", [int, bool, str, float, object])
def test_score_is_the_share_of_right_labels(kind):
    model, y = Perceptron().fit(GATE, np.array(AND[1], kind)), np.array(XOR[1], kind)
    assert model.score(GATE, y) == 0.25
    assert model.score(GATE, y, sample_weight=[3, 1, 1, 1]) == 0.5
    with pytest.raises(ValueError, match=r"inconsistent|broadcast"):
        model.score(GATE, y[:3])


def test_a_score_of_zero_predicts_the_positive_class():
    assert Perceptron(order="first").fit(*BOOK).predict([[1.5, 1.5]]).tolist() == [1]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("size", "options"), [(1e200, {}), (1e10, {"eta0": 1e300, "max_updates": 1})]
)
def test_overflow_is_an_error(layout, size, options):
    model = Perceptron(**options)
    with pytest.raises(InputError, match="overflow"):
        model.fit(layout(np.array(GATE[1:]) * size), XOR[1][1:])
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, sparse.csr_array])
def test_nan_is_refused_with_its_place(layout):
    X = layout(np.array([[0, 1], [1, 0], [2, np.nan]]))
    for call in (lambda: Perceptron().fit(X, BOOK[1]), lambda: Perceptron().fit(*BOOK).predict(X)):
        with pytest.raises(InputError, match="NaN at row 2, column 1"):
            call()


@pytest.mark.parametrize(
    "params",
    [{"order": "last"}, {"eta0": 0}, {"margin": -1}, {"max_iter": 1.5}, {"tol": float("nan")}],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        Perceptron(**params).fit(*BOOK)
