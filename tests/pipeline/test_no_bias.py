"""With --no-bias, the hyperplane goes through the origin of the file's own units."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rosenblatt import InputError, export_onnx, load_model, train

PLAIN = ("--algorithm", "plain", "--no-shuffle", "--no-scale", "--no-bias")
X = np.random.default_rng(0).normal([30, 0.4], [10, 0.2], (300, 2))
FRAME = pd.DataFrame(X, columns=["a", "b"]).assign(label=(X[:, 0] > 80 * X[:, 1]) * 1)
ORIGIN = {"a": 0.0, "b": 0.0}


@pytest.fixture
def data():
    FRAME.to_csv("rows.csv", index=False)
    return "rows.csv"


def test_the_homework(cli):
    Path("a.csv").write_text("-2,-1,1\n2,0,-1\n-1,3,1\n")
    result = cli("train", "a.csv", *PLAIN, "--json").json
    assert (result["w"], result["b"], result["n_updates"]) == ([-3, 2], 0, 2)
    for start in ("-3,2", "-3,2,0"):
        assert cli("train", "a.csv", *PLAIN, "--init", start, "--json").json["n_updates"] == 0


@pytest.mark.parametrize(
    "options",
    [
        {},
        *({"algorithm": name} for name in ("plain", "averaged", "pocket", "voted")),
        {"kernel": "linear"},
        {"cv": 3},
        {"tune": True},
        {"stream": True},
        {"checkpoint": "run.npz"},
        {"class_weight": "balanced"},
        {"repeat": 2, "scale": True},
    ],
    ids=str,
)
def test_the_origin_scores_zero(data, options):
    model = train(data, no_bias=True, output="m.npz", **options)
    assert model.report["train_accuracy"] > 0.9 and model.report.get("b", 0) == 0
    tie = 1 if options.get("algorithm") == "voted" else 0  # A score of 0 is a positive vote.
    for each in (model, load_model("m.npz"), train(data, from_="m.npz")):
        assert each.decision_function(ORIGIN) == tie
    assert train(data, **options).decision_function(ORIGIN) != tie


def test_a_rare_class_brings_no_threshold():
    rare = FRAME.assign(label=(X[:, 0] > 250 * X[:, 1]) * 1)
    assert train(rare).threshold == 0.5
    model = train(rare, no_bias=True)
    assert model.intercept_ == 0 and model.predict_proba(ORIGIN).tolist() == [[0.5, 0.5]]


def test_onnx_has_no_bias(tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    export_onnx(train(FRAME, no_bias=True), tmp_path / "m.onnx")
    session = runtime.InferenceSession(tmp_path / "m.onnx")
    zeros = {
        given.name: np.zeros([1] * len(given.shape), "f8" if "double" in given.type else "f4")
        for given in session.get_inputs()
    }
    assert_allclose(session.run(["probabilities"], zeros)[0], [[0.5, 0.5]])


def test_the_verdict_is_about_hyperplanes_through_the_origin(cli):
    # The book's (3, 3) and (1, 1) are on one ray, in different classes.
    result = cli("train", "example:book", "--no-bias", "--json").json
    assert (result["verdict"], result["witness_rows"]) == ("not separable", [1, 3])
    out = cli("train", "example:book", "--no-bias").out
    assert "through the origin, not separable" in out and "with no bias" in out


def test_what_would_bring_a_bias_is_refused(data):
    with_bias, without = train(data, checkpoint="run.npz"), train(data, no_bias=True)
    for options, message in [
        ({"no_bias": True, "threshold": 0.3}, "`threshold` moves the hyperplane"),
        ({"from_": without, "threshold": 0.3}, "`threshold` moves the hyperplane"),
        ({"no_bias": True, "from_": with_bias}, "has a bias"),
        ({"no_bias": True, "init": [1, 1, 1]}, "b is 0"),
        ({"no_bias": True, "resume": "run.npz"}, "another `no_bias`"),
    ]:
        with pytest.raises(InputError, match=message):
            train(data, **options)
    assert train(data, from_=without, no_bias=True).intercept_ == 0
