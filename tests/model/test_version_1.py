"""Files that earlier releases wrote keep opening, whole. Never rewrite those in version-1/."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rosenblatt import InputError, load_model, save_model

FOLDER = Path(__file__).with_name("version-1")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
WORDS = json.loads((FOLDER / "expected-words.json").read_text())
every_file = pytest.mark.parametrize(
    "name", ["plain", "averaged", "pocket", "voted", "kernel", "command"]
)


@every_file
def test_it_predicts_and_resumes_as_it_did(name):
    model, X, expected = load_model(FOLDER / f"{name}.npz"), EXPECTED["rows"], EXPECTED[name]
    assert model.predict(X).tolist() == expected["predictions"]
    assert_allclose(model.decision_function(X), expected["scores"], atol=1e-9)
    model.partial_fit(X, model.classes_[np.arange(len(X)) % 2])
    assert_allclose(model.decision_function(X), expected["scores after more training"], atol=1e-9)


def test_the_commands_model_still_reads_its_files(cli):
    Path("new.csv").write_text("colour,size\nblue,70\nred,30\n")
    assert cli("predict", FOLDER / "command.npz", "new.csv").out.split() == [
        "prediction",
        "+1",
        "-1",
    ]


@every_file
def test_it_is_the_same_after_saving_again(name, tmp_path):
    save_model(model := load_model(FOLDER / f"{name}.npz"), tmp_path / "again.npz")
    again, X = load_model(tmp_path / "again.npz"), EXPECTED["rows"]
    assert type(again) is type(model)
    assert np.array_equal(again.decision_function(X), model.decision_function(X))


@pytest.mark.parametrize("name", ["words", "words-kernel"])
def test_standardised_categories_quotes_and_the_order_of_classes_keep_their_meaning(cli, name):
    model = load_model(FOLDER / f"{name}.npz")
    assert model.classes_.tolist() == ["+", "-"]
    assert_allclose(model.decision_function(FOLDER / "words.csv"), WORDS[name], atol=1e-9)
    assert "0.1.0" in cli("inspect", FOLDER / f"{name}.npz").out


def test_an_unfinished_checkpoint_resumes_to_the_same_model(cli):
    shutil.copy(FOLDER / "checkpoint.npz", "run.npz")
    words = ("train", FOLDER / "checkpoint.csv", "--epochs", 6, "--split", 0.8, "--json")
    result, expected = cli(*words, "--resume", "run.npz").json, WORDS["checkpoint"]
    for key in ("classes", "names", "w", "n_updates", "confusion"):
        assert result[key] == expected[key]


@every_file
def test_mutated_contents_give_a_result_or_a_message(cli, name):
    """Checksums catch damaged bytes, so this changes the contents and packs them properly."""
    shutil.copy(FOLDER / f"{name}.npz", "model.npz")
    Path("new.csv").write_text("size,colour\n70,blue\n" if name == "command" else "1,2,3\n")
    with np.load("model.npz") as archive:
        whole = dict(archive)
    rng, codes = np.random.default_rng(0), set()
    oddities = [None, -1, 0, 2**62, 1e308, "x", "linear", [], {}, [1, 2, 3], True]
    for _ in range(120):
        header, arrays = json.loads(whole["header"].tobytes()), dict(whole)
        if rng.random() < 0.6:
            part = [header, header["schema"], header["settings"], header["params"]][rng.integers(4)]
            part[rng.choice(list(part))] = oddities[rng.integers(len(oddities))]
        else:
            key = rng.choice(list(arrays))
            array = np.atleast_1d(arrays[key])
            arrays[key] = [array[:-1], array.T, array[::-1], array * 0, array * 99][rng.integers(5)]
        np.savez(
            "model.npz", **arrays | {"header": np.frombuffer(json.dumps(header).encode(), "B")}
        )
        codes.add(cli("predict", "model.npz", "new.csv").code)
        try:
            model = load_model("model.npz")
            model.partial_fit(EXPECTED["rows"], model.classes_[np.arange(8) % 2])
        except ValueError as error:
            assert isinstance(error, InputError) or "sklearn" in type(error).__module__
    assert codes == {0, 2}
