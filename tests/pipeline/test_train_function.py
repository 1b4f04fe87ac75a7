"""`rosenblatt.train`, and the `Model` that it gives."""

import io
import pickle
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rosenblatt
from rosenblatt import InputError, Model, Perceptron, load_model, read_dataset, save_model, train
from rosenblatt.cli.options.train import add_arguments

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "months": RANDOM.integers(1, 72, 400),
        "plan": RANDOM.choice(["basic", "plus", "年卡", None], 400),
        "spend": np.where(RANDOM.random(400) < 0.1, np.nan, RANDOM.normal(50, 9, 400).round(2)),
        "town": [f"town {k}" for k in RANDOM.integers(0, 40, 400)],
    }
)
FRAME["Churn"] = np.where(
    FRAME.months + 30 * (FRAME.plan == "plus") + RANDOM.normal(0, 9, 400) < 40, "yes", "no"
)
wide_or_narrow = pytest.mark.parametrize("drop", [[], ["town"]], ids=["sparse", "dense"])


@pytest.fixture(autouse=True)
def churn():
    FRAME.to_csv("churn.csv", index=False)


@wide_or_narrow
@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("", {}),
        ("--split 0.8 --seed 3", {"split": 0.8, "seed": 3}),
        ("--stream --split 0.8 --epochs 3", {"stream": True, "split": 0.8, "epochs": 3}),
        ("--kernel rbf --no-shuffle", {"kernel": "rbf", "no_shuffle": True}),
        ("--algorithm voted --margin 1,2", {"algorithm": "voted", "margin": [1.0, 2.0]}),
    ],
)
def test_the_command_and_the_function_make_the_same_file(cli, drop, words, options):
    dropped = ["--drop", *drop] if drop else []
    report = cli("train", "churn.csv", *words.split(), *dropped, "-o", "a.npz", "--json").json
    model = train("churn.csv", drop=drop, output="b.npz", **options)
    assert model.report == report == load_model("b.npz").report
    assert Path("a.npz").read_bytes() == Path("b.npz").read_bytes()
    for data in (FRAME, FRAME.to_dict("records"), io.StringIO(FRAME.to_csv(index=False))):
        assert train(data, drop=drop, **options).report == report


def test_it_takes_every_option_of_the_command():
    import argparse
    import inspect

    add_arguments(parser := argparse.ArgumentParser())
    options = set(vars(parser.parse_args(["file"]))) - {"files", "json"}
    assert options == set(inspect.signature(train).parameters) - {"data", "no_header", "lang"}


@wide_or_narrow
def test_every_kind_of_input_gets_the_scores_of_the_printed_weights(drop):
    model = train(FRAME, drop=drop)
    weights = dict(zip(model.report["names"], model.report["w"], strict=True))
    filled = FRAME.fillna({"spend": FRAME.spend.mean()})
    expected = [
        model.report["b"]
        + sum(weights.get(name, 0) * row[name] for name in ("months", "spend"))
        + sum(weights.get(f"{name}={row[name]}", 0) for name in ("plan", "town"))
        for row in filled.to_dict("records")
    ]
    X = read_dataset("churn.csv", like=model.schema).X
    mixed = FRAME[FRAME.columns[::-1]].rename(columns=str.upper)
    inputs = [FRAME, mixed, pa.table(FRAME), FRAME.to_dict("records"), mixed.to_dict("records")]
    inputs += [
        "churn.csv",
        Path("churn.csv"),
        X,
        X.tolist(),
        pd.DataFrame(X, columns=model.schema.names),
    ]
    for data in inputs:
        assert_allclose(model.decision_function(data), expected, atol=1e-9)
        assert_array_equal(model.predict(data), np.where(np.array(expected) >= 0, "yes", "no"))
    assert model.score(FRAME) == model.score(X, FRAME.Churn) == model.report["train_accuracy"]
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_one_record():
    model, record = train(FRAME), {"months": 3, "plan": "basic", "spend": 50.0, "town": "town 1"}
    typed = {"months": " 3", "plan": "Basic", "spend": "50", "town": "town 1", "other": 1}
    assert model.decision_function(record) == model.decision_function([typed])
    assert model.decision_function(record | {"plan": "new"}) == model.decision_function(
        record | {"plan": None}
    )
    assert model.predict([]).shape == (0,)
    for bad, message in [
        ({"months": 3}, "lacks 3 columns"),
        (record | {"months": "three"}, r"Row 1, column 1 \(months\): 'three' is not a number"),
        (record | {"spend": float("inf")}, "infinite"),
        ([[3, "basic", 50, "town 1"]], "DataFrame or as dicts"),
        ([[1, 2]], "shape"),
    ]:
        with pytest.raises(InputError, match=message):
            model.predict(bad)
    with pytest.warns(UserWarning, match="lie far"):
        model.predict(FRAME.assign(spend=FRAME.spend * 100))


@pytest.mark.parametrize("stream", [False, True])
def test_categories_come_from_the_training_rows_and_are_not_scaled(stream):
    frame = FRAME.assign(town=[f"town {k // 2}" for k in range(400)])
    model = train(frame, keep="town", split=0.5, stream=stream)
    assert 120 < len(model.schema.categories["town"]) < 180
    assert set(
        model.features.transform(read_dataset(frame, like=model.schema).records)[:, 5:].data
    ) <= {0, 1}
    right = sum(
        model.report[f"n_{part}"] * model.report[f"{part}_accuracy"] for part in ("train", "test")
    )
    assert model.score(frame) * 400 == pytest.approx(right)


def test_memory_follows_the_file_and_not_the_categories():
    codes = RANDOM.integers(0, 900, (2, 20_000))
    frame = pd.DataFrame({"a": [f"a{k}" for k in codes[0]], "b": [f"b{k}" for k in codes[1]]})
    frame.assign(label=codes[0] % 2).to_csv("wide.csv", index=False)
    train("wide.csv", epochs=1)
    tracemalloc.start()
    assert train("wide.csv").report["train_accuracy"] == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 1800 * 8 / 10


@pytest.mark.parametrize("algorithm", ["plain", "averaged"])
@pytest.mark.parametrize("mode", [(), ("--stream",)])
def test_going_on_is_like_making_more_passes(cli, algorithm, mode):
    words = ("train", "churn.csv", "--no-shuffle", "--algorithm", algorithm, *mode, "--json")
    cli(*words, "--epochs", 2, "-o", "m.npz")
    resumed = cli(
        "train", "churn.csv", *mode, "--from", "m.npz", "--epochs", 3, "-o", "m.npz", "--json"
    )
    whole = cli(*words, "--epochs", 5).json
    assert [resumed.json[key] for key in ("w", "b", "n_updates")] == [
        whole[key] for key in ("w", "b", "n_updates")
    ]


@pytest.mark.parametrize("algorithm", ["auto", "pocket", "voted", "kernel"])
def test_going_on_learns_a_new_class_and_keeps_the_old_model(algorithm):
    first = train("example:iris", classes=["setosa", "versicolor"], algorithm=algorithm)
    before = first.report
    model = train("example:iris", from_=first)
    assert model.classes_.tolist() == ["setosa", "versicolor", "virginica"]
    assert model.score("example:iris") > 0.85
    assert first.report == before
    with pytest.raises(InputError, match="`no_scale` does not go with `from_`"):
        train("example:iris", from_=first, no_scale=True)


def test_partial_fit_takes_records_and_new_labels():
    model = train(FRAME, positive="no")
    updates = model.n_updates_
    assert model.partial_fit(FRAME).n_updates_ > updates
    assert model.classes_.tolist() == ["yes", "no"] and model.score(FRAME) > 0.8
    assert model.partial_fit(FRAME[:1], ["maybe"]).classes_.tolist() == ["yes", "no", "maybe"]


def test_a_commands_model_needs_no_scikit_learn(cli):
    cli("train", "churn.csv", "-o", "m.npz")
    script = """if True:
        import sys, rosenblatt
        model = rosenblatt.load_model("m.npz")
        print(model.predict({"months": 3, "plan": "basic", "spend": 50, "town": "town 1"})[0])
        print({"sklearn", "pandas", "matplotlib"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [
        "yes",
        "set()",
    ]


def test_inspect(cli):
    Path("private").mkdir()
    FRAME.to_csv("private/churn.csv", index=False)
    report = cli(
        "train", "private/churn.csv", "--split", 0.8, "--drop", "town", "-o", "m.npz", "--json"
    ).json
    shown = cli("inspect", "m.npz").out
    for part in (
        "Churn",
        "no (negative), yes (positive)",
        "churn.csv",
        "--drop town --split 0.8",
        "年卡",
        rosenblatt.__version__,
        "Test accuracy",
    ):
        assert part in shown
    assert b"private" not in Path("m.npz").read_bytes()
    described = cli("inspect", "m.npz", "--json").json
    assert described.items() >= report.items()
    strongest = described["strongest"][0]
    effect = report["w"][0] * described["columns"][0]["deviation"]
    assert {"name": "months", "effect": pytest.approx(effect)} in described["strongest"]
    assert abs(strongest["effect"]) >= abs(effect)
    save_model(Perceptron(eta0=2).fit([[0], [1]], [0, 1]), "e.npz")
    assert "eta0=2" in cli("inspect", "e.npz").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": 2}, "`split` should be between 0 and 1"),
        ({"algorithm": "best"}, "`algorithm` should be one of"),
        ({"label": "nope"}, "Give `label` a number"),
        ({"stream": True, "algorithm": "pocket"}, "needs all the rows in memory"),
        ({"output": "churn.csv"}, "would overwrite"),
    ],
)
def test_errors_name_pythons_arguments(options, message):
    with pytest.raises(InputError, match=message) as caught:
        train("churn.csv", **options)
    assert "--" not in str(caught.value)


def test_the_types_that_are_returned_are_public():
    assert type(train("example:book")) is Model
    assert type(data := read_dataset("example:book")) is rosenblatt.Dataset
    assert type(data.schema) is rosenblatt.Schema
    assert all(getattr(rosenblatt, name).__doc__ for name in rosenblatt.__all__)


def test_a_row_of_a_frame_is_one_record():
    frame = pd.DataFrame({"x": range(8), "kind": list("uv") * 4, "label": list("aaaabbbb")})
    assert train(frame).predict(frame.iloc[7]).tolist() == ["b"]
