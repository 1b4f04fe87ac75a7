"""The model file of a tagger or a segmenter. Never rewrite the files in version-2/."""

import json
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

from rosenblatt import InputError, Segmenter, Tagger, load_model, save_model

FOLDER = Path(__file__).with_name("version-2")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))


def inputs(name, key):
    """JSON has no tuples."""
    X = EXPECTED[name][key]
    return [list(map(tuple, tokens)) for tokens in X] if name == "columns" else X


def rewritten(name, folder, change):
    arrays = dict(np.load(FOLDER / f"{name}.npz"))
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(folder / "changed.npz", **arrays)
    return folder / "changed.npz"


@pytest.mark.parametrize("name", EXPECTED)
def test_it_predicts_and_resumes_as_it_did(name):
    model, expected = load_model(FOLDER / f"{name}.npz"), EXPECTED[name]
    assert type(model) is (Segmenter if name == "segmenter" else Tagger)
    assert model.predict(inputs(name, "new")) == expected["predictions"]
    model.partial_fit(inputs(name, "more X"), expected["more y"])
    assert json.loads(json.dumps(model.strongest_features(2))) == expected["strongest afterwards"]


@pytest.mark.parametrize("name", EXPECTED)
def test_the_same_seed_gives_the_same_model_on_any_machine(name):
    saved = load_model(FOLDER / f"{name}.npz")
    fresh = type(saved)(**saved.get_params()).fit(inputs(name, "X"), EXPECTED[name]["y"])
    assert fresh.state_features_ == saved.state_features_


@pytest.mark.parametrize("name", EXPECTED)
def test_any_changed_array_gives_a_message_or_a_model_that_works(name, tmp_path):
    rng, n_refused = random.Random(0), 0

    def damage(header, arrays):
        key = rng.choice(sorted(arrays.keys() - {"header"}))
        array = arrays[key]
        if rng.random() < 0.6 and array.size:
            array.view(np.uint8).flat[rng.randrange(array.nbytes)] = rng.choice([0, 1, 127, 255])
        else:
            arrays[key] = rng.choice([array[1:], array[None], array.astype(float), array[::-1]])

    for _ in range(80):
        try:
            model = load_model(rewritten(name, tmp_path, damage))
        except InputError:
            n_refused += 1
            continue
        assert len(model.predict(inputs(name, "new"))) == len(EXPECTED[name]["new"])
        model.partial_fit(inputs(name, "more X"), EXPECTED[name]["more y"]).strongest_features()
        with suppress(InputError):  # The weights may have overflowed.
            save_model(model, tmp_path / "again.npz")
    assert 0 < n_refused < 80


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"tags": ["O"]}, "damaged"),
        ({"tags": ["O", "B-X", 3]}, "damaged"),
        ({"n_columns": 3}, "damaged"),
        ({"n_columns": 1}, "damaged"),
        ({"margin": None}, "damaged"),
        ({"layout": ["columns", 2, [5], 1, "/"]}, "damaged"),
        ({"features": "embeddings"}, "newer rosenblatt"),
        ({"scheme": "IOE"}, "newer rosenblatt"),
    ],
)
def test_a_changed_header(part, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_model(rewritten("columns", tmp_path, lambda header, _: header["tagger"].update(part)))


def test_a_file_that_is_cut_short_or_has_a_changed_byte(tmp_path):
    whole = (FOLDER / "words.npz").read_bytes()
    middle = len(whole) // 2
    for content in (
        whole[:middle],
        whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :],
    ):
        (tmp_path / "m.npz").write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            load_model(tmp_path / "m.npz")


def test_words_with_lone_surrogates(tmp_path):
    """Python makes them of bytes that are not UTF-8, and of half an emoji in JSON."""
    words, path = ["a\udc80", "\ud83d\ude00", "😀"], tmp_path / "m.npz"
    for model in (
        Tagger().fit([words], [["A", "B", "C"]]),
        Tagger().fit([[{"w": word} for word in words]], [["A", "B", "C"]]),
        Segmenter(user_words=words).fit([words]),
    ):
        save_model(model, path)
        assert load_model(path).state_features_ == model.state_features_
