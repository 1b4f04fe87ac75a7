"""What every estimator promises."""

import enum
import pickle
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import plain
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris, make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import rosenblatt
from rosenblatt import load_model, save_model

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
Colour = enum.Enum("Colour", "RED GREEN")


@pytest.fixture(params=[name for name in rosenblatt.__all__ if name.endswith("Perceptron")])
def kind(request):
    return getattr(rosenblatt, request.param)


def blobs(k=2):
    return make_blobs(90, centers=[[0, 4], [4, -4], [-5, -4], [8, 6]][:k], random_state=0)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(kind):
    reason = "an update of weight 2 is not two updates"
    excused = {
        f"check_sample_weight_equivalence_on_{form}_data": reason for form in ("dense", "sparse")
    }
    results = check_estimator(kind(), expected_failed_checks=excused)
    assert sum(result["status"] == "passed" for result in results) > 50


@pytest.mark.parametrize(
    "pair",
    [
        ("否", "是"),
        (False, True),
        (2.0, 4.0),
        (1, "a"),
        ((0, 1), (1, 0)),
        (Colour.GREEN, Colour.RED),
        (np.datetime64("2020-01-01"), np.datetime64("2021-01-01")),
    ],
)
def test_labels_of_any_type_come_back_as_they_were(kind, pair):
    X, codes = blobs()
    y = [pair[code] for code in codes]
    model = kind().fit(X.tolist(), y)
    assert list(model.classes_) == list(pair)
    assert list(model.predict(X)) == y
    assert model.score(X, y[:1] * len(y)) == 0.5


def test_data_frames_are_checked_by_column_name(kind):
    X, y = blobs()
    frame, labels = pd.DataFrame(X, columns=["a", "b"]), pd.Series(y).map("xy".__getitem__)
    model = kind().fit(frame, labels.astype("category"))
    assert model.score(frame, labels) == 1
    with pytest.raises(ValueError, match="feature names"):
        model.predict(frame[["b", "a"]])


@pytest.mark.parametrize("k", [2, 4])
def test_layouts_and_types_give_one_model(kind, k):
    X, y = plain.problem(0, "whole", n=60, k=k)
    X = abs(X)
    expected = kind(max_iter=5).fit(X, y).decision_function(X)
    for form in (sparse.coo_array(X), np.asfortranarray(X), X.astype(np.uint8), X.astype(int)):
        assert_allclose(kind(max_iter=5).fit(form, y).decision_function(form), expected, 1e-4, 1e-4)


@pytest.mark.parametrize("k", [2, 3])
def test_converged_means_that_every_row_is_right(kind, k):
    verdicts = set()
    for X, y in [blobs(k), (np.ones((6, 2)), np.arange(6) % k), plain.problem(1, "normal", k=k)]:
        for passes in (1, 30):
            model = kind(max_iter=passes).fit(X, y)
            verdicts.add(model.converged_)
            assert model.score(X, y) == 1 or not model.converged_
            assert sum(record["mistakes"] for record in model.history_) == model.n_updates_
    assert verdicts == {True, False}


def test_an_uneven_margin_moves_the_boundary_away_from_its_class(kind):
    X, y, line = [[-1.0], [1.0]], [0, 1], np.linspace(-1, 1, 201)[:, None]
    shares = [kind(margin=m).fit(X, y).predict(line).mean() for m in [(6, 1), (1, 6)]]
    assert shares[0] < shares[1]


def test_the_cap_on_updates_is_exact(kind):
    model = kind(max_updates=7).fit(*plain.problem(0, "normal", k=3))
    assert (model.n_updates_, model.stop_reason_) == (7, "max_updates")


@pytest.mark.parametrize("first", [0, 1, 3])
def test_new_labels_grow_the_model(kind, first):
    X, y = blobs(4)
    model = kind().partial_fit(X[y == first], y[y == first])
    assert set(model.predict(X)) == {first}
    seen = np.isin(y, [first, 2])
    for _ in range(5):
        model.partial_fit(X[seen], y[seen])
    before = model.predict(X[seen])
    assert_array_equal(before, y[seen])
    model.partial_fit(X[:1], y[:1], classes=[0, 1, 2, 3], sample_weight=[0])
    assert_array_equal(model.predict(X[seen]), before)
    for _ in range(40):
        model.partial_fit(X, y)
    assert model.score(X, y) > 0.95


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_saved_model_resumes_exactly(kind, k, layout, tmp_path):
    X, y = plain.problem(3, "normal", n=80, k=k)
    X, y = layout(X), np.array(["猫", "dog", "=1+1"])[y]
    model = kind(max_iter=3, eta0=0.5, class_weight={"dog": 2.0}).fit(X[:40], y[:40])
    save_model(model, tmp_path / "model.npz")
    joblib.dump(model, tmp_path / "dump")
    copies = [load_model(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))]
    copies += [joblib.load(tmp_path / "dump", mode) for mode in (None, "r")]
    assert copies[0].get_params() == model.get_params()
    assert copies[0].history_ == model.history_
    for each in (model, *copies):
        each.partial_fit(X[40:], y[40:])
    for copy in copies:
        assert type(copy) is kind
        assert_array_equal(copy.decision_function(X), model.decision_function(X))
        assert_array_equal(copy.predict(X), model.predict(X))
        assert copy.n_updates_ == model.n_updates_


def test_a_refused_call_leaves_the_model_as_it_was(kind):
    X, y = blobs()
    model, twin = (kind(margin=(1, 2)).fit(X, y) for _ in range(2))
    for call, arguments in [
        (model.fit, (X[:, :1], y * 0)),
        (model.partial_fit, (X * 1e300, 1 - y)),
        (model.partial_fit, (X, y * 2)),  # a third class cannot have uneven margins
    ]:
        with pytest.raises(rosenblatt.InputError):
            call(*arguments)
    assert_array_equal(*(m.partial_fit(X, 1 - y).decision_function(X) for m in (model, twin)))


def test_new_parameters_apply_to_the_next_call_and_not_to_saving(kind, tmp_path):
    X, y = plain.problem(0, "normal", k=3)
    model = kind().partial_fit(X, y).partial_fit(X, y)
    scores, updates = model.decision_function(X), model.n_updates_
    save_model(model.set_params(multiclass="ovr", max_updates=1), tmp_path / "model")
    for each in (model, load_model(tmp_path / "model")):
        assert_array_equal(each.decision_function(X), scores)
        assert each.partial_fit(X, y[::-1]).n_updates_ == updates + 1


def test_inputs_and_global_state_are_left_alone_even_across_threads(kind):
    X, y = plain.problem(0, "normal", n=200)
    copy, state = X.copy(), np.random.get_state()[1].copy()
    with ThreadPoolExecutor(3) as pool:
        scores = list(pool.map(lambda _: kind(max_iter=5).fit(X, y).decision_function(X), range(3)))
    kind(max_iter=1, random_state=None).fit(X, y)
    assert_array_equal(scores, [scores[0]] * 3)
    assert_array_equal(X, copy)
    assert_array_equal(np.random.get_state()[1], state)


@pytest.mark.parametrize(("array", "value"), [("indices", 99), ("indices", -1), ("indptr", 10**6)])
def test_corrupt_sparse_matrices_are_refused(kind, array, value):
    X, y = blobs()
    model, corrupt = kind().fit(X, y), sparse.csr_array(X)
    getattr(corrupt, array)[5] = value
    for call in (lambda: kind().fit(corrupt, y), lambda: model.predict(corrupt)):
        with pytest.raises(ValueError, match="corrupt"):
            call()


def test_it_works_inside_scikit_learns_tools(kind):
    X, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), kind(max_iter=20))
    grid = {f"{kind.__name__.lower()}__margin": [0.0, 1.0]}
    assert GridSearchCV(pipeline, grid, cv=3, n_jobs=2).fit(X, y).best_score_ > 0.85
    probabilities = CalibratedClassifierCV(pipeline, cv=3).fit(X, y).predict_proba(X)
    assert (probabilities.argmax(axis=1) == y).mean() > 0.8
