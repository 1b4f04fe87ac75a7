import json
import os

import numpy as np
import pandas as pd
import plain
import pytest
from numpy.testing import assert_array_equal

from rosenblatt import InputError, Perceptron, VotedPerceptron, load_model, save_model


@pytest.fixture
def path(tmp_path):
    save_model(VotedPerceptron().fit(*plain.problem(0, k=3)), tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, header=(), **arrays):
    with np.load(path) as archive:
        arrays = dict(archive) | arrays
    text = json.dumps(json.loads(arrays["header"].tobytes()) | dict(header))
    with open(path, "wb") as file:
        np.savez(file, **arrays | {"header": np.frombuffer(text.encode(), np.uint8)})


@pytest.mark.parametrize("change", [{"version": 3}, {"requires": ["other"]}, {"algorithm": "new"}])
def test_a_newer_file_asks_for_an_upgrade(path, change):
    rewrite(path, change)
    with pytest.raises(InputError, match="newer rosenblatt"):
        load_model(path)


def test_foreign_files_are_named_as_such(tmp_path):
    np.savez(tmp_path / "other.npz", w=np.ones(3))
    (tmp_path / "table.csv").write_text("1,2,3")
    (tmp_path / "empty").touch()
    for file in tmp_path.iterdir():
        with pytest.raises(InputError, match="not a rosenblatt model"):
            load_model(file)


@pytest.mark.parametrize(
    "arrays",
    [
        {"weights": np.zeros((3, 4))},
        {"weights": np.full((3, 5), np.nan)},
        {"bias": np.array([print] * 3, object)},
        {"changes": np.array([[0.0, 1e6, 0, 1]])},
        {"generator": np.zeros(0, np.uint64)},
    ],
)
def test_every_array_is_checked(path, arrays):
    rewrite(path, **arrays)
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


def test_cut_and_mutated_files_give_an_error_or_the_same_model(path):
    whole, X = path.read_bytes(), plain.problem(1)[0]
    expected, rng = load_model(path).decision_function(X), np.random.default_rng(0)
    for place in rng.integers(2, len(whole), 150):
        path.write_bytes(whole[:place])
        with pytest.raises(InputError, match="cut short"):
            load_model(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        try:
            model = load_model(path)
        except InputError:
            continue
        assert_array_equal(model.decision_function(X), expected)


def test_a_failed_save_leaves_the_old_file_and_no_other(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_model(Perceptron().fit([[0], [1]], [0, 1]), path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    "y", [[False, True], [1, 2], [1.0, 2.0], ["1", "1.0"], ["a", "A"], [2**60, 2**60 + 1], [1, "a"]]
)
def test_labels_keep_their_type(path, y):
    save_model(Perceptron().fit([[0], [1]], y), path)
    predictions = load_model(path).predict([[0], [1]]).tolist()
    assert (predictions, list(map(type, predictions))) == (y, list(map(type, y)))


def test_dates_and_a_lone_class_survive(path):
    days = np.array(["2020-01-01", "2021-01-01"], "datetime64[D]")
    save_model(Perceptron().partial_fit([[1]], days[1:]), path)
    model = load_model(path).partial_fit([[-1]], days[:1])
    assert_array_equal(model.predict([[-1], [1]]), days, strict=True)


def test_labels_that_a_file_cannot_hold_are_refused(path):
    with pytest.raises(InputError, match="cannot be saved"):
        save_model(Perceptron().fit([[0], [1]], [int, str]), path)


def test_a_penalised_model_resumes_exactly(path):
    X, y = plain.problem(0, "normal")
    model = Perceptron(penalty="elasticnet", alpha=0.01).fit(X, y)
    save_model(model, path)
    resumed = load_model(path).partial_fit(X, y)
    assert_array_equal(plain.planes(resumed), plain.planes(model.partial_fit(X, y)))


def test_models_pass_between_python_and_the_commands(cli):
    frame = pd.DataFrame({"长": [3, 4, 1], "宽": [3.0, 3.5, 1.0]})
    save_model(Perceptron().fit(frame, ["是", "是", "否"]), "python.npz")
    assert load_model("python.npz").feature_names_in_.tolist() == ["长", "宽"]
    frame.assign(label=["是", "是", "否"])[["宽", "长", "label"]].to_csv("a.csv", index=False)
    assert cli("evaluate", "python.npz", "a.csv", "--json").json["accuracy"] == 1
    cli("train", "a.csv", "-o", "command.npz")
    assert load_model("command.npz").predict(frame).tolist() == ["是", "是", "否"]
    save_model(load_model("command.npz"), "again.npz")
    assert cli("predict", "again.npz", "a.csv").out == cli("predict", "command.npz", "a.csv").out
