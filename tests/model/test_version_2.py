"""Files of format 2 keep opening, whole. Never rewrite those in version-2/."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rosenblatt import AveragedPerceptron, load_model

FOLDER = Path(__file__).with_name("version-2")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", ["rare", "balanced", "plain", "pocket", "voted", "kernel"])
def test_it_predicts_and_resumes_as_it_did(name):
    model, rows, expected = load_model(FOLDER / f"{name}.npz"), FOLDER / "rows.csv", EXPECTED[name]
    assert model.predict(rows).tolist() == expected["predictions"]
    assert_allclose(model.predict_proba(rows), expected["probabilities"], atol=1e-6)
    model.partial_fit(rows, model.classes_[np.arange(8) % 2])
    assert_allclose(
        model.decision_function(rows), expected["scores after more training"], atol=1e-6
    )


def test_an_estimator_keeps_its_type_and_parameters():
    model = load_model(FOLDER / "estimator.npz")
    assert (type(model), model.margin, model.penalty) == (AveragedPerceptron, "auto", "l1")
    assert model.coef_.tolist() == EXPECTED["estimator"]


@pytest.mark.parametrize("name", ["columns", "hashed"])
def test_text_pooled_categories_and_dates_keep_their_meaning(name):
    model, rows = load_model(FOLDER / f"{name}.npz"), FOLDER / "columns.jsonl"
    expected = json.loads((FOLDER / "columns.json").read_text())[name]
    assert_allclose(model.predict_proba(rows), expected["probabilities"], atol=1e-6)
    scores = model.partial_fit(rows, model.classes_[np.arange(12) % 2]).decision_function(rows)
    assert_allclose(scores, expected["scores after more training"], atol=1e-6)
