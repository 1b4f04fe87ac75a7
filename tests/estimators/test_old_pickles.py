"""Estimators that an earlier release pickled keep opening, whole. Never rewrite the fixtures."""

import json
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone

from rosenblatt import KernelPerceptron, load_model, save_model

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]
FOLDER = Path(__file__).with_name("pickles-0.1.0")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
LOADERS = {
    "pickle": lambda: pickle.loads((FOLDER / "models.pickle").read_bytes()),
    "joblib": lambda: joblib.load(FOLDER / "models.joblib"),
    "joblib, read-only": lambda: joblib.load(FOLDER / "models.joblib", "r"),
}


def data(case):
    layout = np.array if case["layout"] == "dense" else sparse.csr_array
    return layout(np.array(EXPECTED["X"])), np.array(EXPECTED["y"][str(case["k"])])


def assert_shows(model, X, expected, key):
    for name, value in expected.items():
        found = getattr(model, name)
        found = np.asarray(found(X) if callable(found) else found)
        # Scores and kernel values are rounded differently by different processors.
        if name == "decision_function" or (name, type(model)) == ("intercept_", KernelPerceptron):
            assert_allclose(found, value, atol=1e-12, err_msg=key)
        else:
            assert found.tolist() == value, (key, name)


@pytest.mark.parametrize("name", ["models.pickle", "models.joblib"])
def test_the_fixtures_are_old(name):
    assert b"_contest" in (FOLDER / name).read_bytes()


@pytest.mark.parametrize("loader", LOADERS)
def test_they_predict_and_go_on_with_the_same_bits(loader):
    models = LOADERS[loader]()
    assert models.keys() == EXPECTED["cases"].keys()
    for key, case in EXPECTED["cases"].items():
        model, (X, y) = models[key], data(case)
        assert_shows(model, X, case["before"], key)
        model.partial_fit(X[12:23], y[12:23]).partial_fit(X[23:], y[23:])
        assert_shows(model, X, case["after"], key)


def test_they_can_be_cloned_and_saved_and_hold_what_a_new_fit_holds(tmp_path):
    for key, model in LOADERS["pickle"]().items():
        case = EXPECTED["cases"][key]
        X, y = data(case)
        assert model.get_params() == type(model)(**case["params"]).get_params()
        assert vars(model._learner).keys() == vars(clone(model).fit(X, y)._learner).keys()
        save_model(model, tmp_path / "model.npz")
        assert_shows(load_model(tmp_path / "model.npz"), X, case["before"], key)
