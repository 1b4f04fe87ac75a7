"""An exported model answers in ONNX Runtime as it does here."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from runtime import session
from scipy import sparse

import rosenblatt
from rosenblatt import InputError, KernelPerceptron, Perceptron, export_onnx, load_model, train
from rosenblatt.estimators.lookup import ESTIMATORS
from rosenblatt.model.file import read_model
from rosenblatt.model.onnx import categories, graph
from rosenblatt.reading.categories import Categories

HERE = Path(__file__).parent
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore:.*has never seen"
)


@pytest.fixture
def export(tmp_path):
    def run(model):
        export_onnx(model, tmp_path / "model.onnx")
        return session(str(tmp_path / "model.onnx"))

    return run


def feed(served, frame):
    return {
        column.name: frame[column.name].to_numpy(float if "double" in column.type else object)
        for column in served.get_inputs()
    }


def assert_same(model, served, X):
    inputs = feed(served, X) if isinstance(X, pd.DataFrame) else {"X": np.asarray(X, float)}
    labels, second = served.run(None, inputs)
    assert labels.tolist() == model.predict(X).tolist()
    if served.get_outputs()[1].name == "probabilities":
        assert_allclose(second, model.predict_proba(X), atol=1e-9)
    else:
        assert_allclose(second, model.decision_function(X).reshape(len(X), -1), atol=1e-9)


def table(n_classes=2, n_towns=4, seed=0):
    """Numbers and words in turn, with missing values of both kinds."""
    rng, n = np.random.default_rng(seed), 200
    age, pay, plan = rng.normal(40, 9, n), rng.normal(3e4, 5e3, n), rng.integers(0, 3, n)
    town = rng.integers(0, n_towns, n)
    score = (age - 40) / 9 + plan + town % 2 + rng.normal(size=n)
    frame = pd.DataFrame(
        {
            "age": np.where(rng.random(n) < 0.1, np.nan, age),
            "套餐": np.array(["基本", "Plus", "Self-made"])[plan],
            "pay / year": pay,
            "town": np.where(rng.random(n) < 0.1, "", [f"town {k}" for k in town]),
        }
    )
    return frame.assign(y=[f"c{k}" for k in score.argsort().argsort() * n_classes // n])


def numbers(n_classes=2):
    X = np.random.default_rng(0).normal(size=(120, 5))
    return X, (X[:, 0] + X[:, 1] ** 2).argsort().argsort() * n_classes // len(X)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"no_scale": True},
        {"class_weight": "balanced"},
        {"multiclass": "ovr"},
        {"algorithm": "pocket", "epochs": 3},
        {"algorithm": "voted"},
        {"algorithm": "voted", "multiclass": "ovr"},
        {"algorithm": "kernel"},
        {"algorithm": "kernel", "kernel": "linear"},
        {"algorithm": "kernel", "kernel": "poly", "coef0": -0.5},
    ],
    ids=str,
)
def test_a_table_gets_the_same_answers(export, options, n_classes):
    model, new = train(table(n_classes), label="y", **options), table(n_towns=6, seed=1)
    served = export(model)
    assert [(i.name, i.type, i.shape) for i in served.get_inputs()] == [
        ("age", "tensor(double)", ["rows"]),
        ("套餐", "tensor(string)", ["rows"]),
        ("pay / year", "tensor(double)", ["rows"]),
        ("town", "tensor(string)", ["rows"]),
    ]
    assert [output.name for output in served.get_outputs()] == ["label", "probabilities"]
    classes = json.loads(served.get_modelmeta().custom_metadata_map["classes"])
    assert classes == model.classes_.tolist()
    assert_same(model, served, new)
    assert_same(model, served, new[:1])


@pytest.mark.parametrize("algorithm", ["auto", "kernel"])
@pytest.mark.parametrize("features", ["town", "age", "town,age", "age,town"])
def test_each_mix_of_columns_with_many_categories(export, features, algorithm):
    model = train(table(n_towns=40), label="y", features=features, algorithm=algorithm)
    assert_same(model, export(model), table(n_towns=50, seed=1))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("algorithm", ["auto", "kernel"])
def test_no_rows_give_no_answers(export, algorithm, n_classes):
    served = export(train(table(n_classes), label="y", algorithm=algorithm))
    assert [part.shape for part in served.run(None, feed(served, table()[:0]))] == [
        (0,),
        (0, n_classes),
    ]


def test_the_threshold_decides(export):
    model = train(frame := table(), label="y", threshold=0.2)
    assert_same(model, served := export(model), frame)
    labels, probabilities = served.run(None, feed(served, frame))
    assert_array_equal(labels == "c1", probabilities[:, 1] >= 0.2)
    assert (probabilities[labels == "c1", 1] < 0.5).any()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_scores_of_zero_and_ties_fall_as_they_do_here(export, n_classes):
    """With weights in tenths, the order of the sum decides many rows."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 4, (2000, 400)) * (rng.random((2000, 400)) < 0.1) * 1.0
    model = Perceptron(max_iter=1).fit(X, np.arange(len(X)) % n_classes)
    model.coef_ = rng.integers(-3, 4, model.coef_.shape) / 10
    model.intercept_ = np.zeros(len(model.coef_))
    X[0] = 0
    scores = model.decision_function(X).reshape(len(X), -1)
    gaps = np.abs(scores[:, 0] - (scores[:, 1] if n_classes > 2 else 0))
    assert ((gaps > 0) & (gaps < 1e-12)).sum() > 10
    assert_same(model, served := export(model), X)
    assert served.run(["label"], {"X": X[:1]})[0] == [n_classes == 2]


WORDS = [
    *["Yes", "No", "Self-emp", "A+", "A-", "<=50K", "10-19", "n.a", "b (c)", "it's", "a_", "1 2"],
    *["AA", "Aa", "aa", "'NA'", "null", "是", "（否）", "Straße", "Été", "m²", "25–34", "ΟΔΟΣ"],
    *["1", "01", "-2", "0", "0.5", "1e3", "1,5", "inf", "5!", "...", "*", "\\", "True"],
]


def respelled(word, rng):
    word = rng.choice([str, str, str.lower, str.upper, str.title])(word)
    for _ in range(rng.randrange(3)):
        place = rng.choice([0, len(word), rng.randint(0, len(word))])
        word = word[:place] + rng.choice(" \t\u3000_-.!'") + word[place:]
    return rng.choice(["{}", "{}", " {}\xa0", "'{}'"]).format(word)


def codes_in_onnx(words, cells):
    nodes = graph.Graph("/")
    codes = categories.category_codes(nodes, {"cells": words})
    ends = [graph.declare("cells", object, ["n"])], [graph.declare(codes, np.int64, ["n", 1])]
    served = session(nodes.to_model(*ends).SerializeToString())
    return served.run(None, {"cells": np.array(cells, object)})[0][:, 0].tolist()


@pytest.mark.parametrize("max_length", [categories.MAX_PATTERN_LENGTH, 2000])
def test_other_spellings_are_found_as_the_reader_finds_them(monkeypatch, max_length):
    monkeypatch.setattr(categories, "MAX_PATTERN_LENGTH", max_length)
    rng, find = random.Random(0), Categories(WORDS).find
    text = [*WORDS[: WORDS.index("1")], "True", "NA", "?", "nan", "Maybe"]
    cells = [respelled(word, rng) for word in text for _ in range(200)]
    cells += ["ＹＥＳ", "是。", "(否)", "E\u0301te\u0301", "m2", "25-34", "", " ", "' '", *WORDS]
    cells += [" 1", "1.0", "+1", "001", " 01", "-2.00", "2", "-0", ".5", "0.50", "1000", "1.5"]
    cells += ["'-2'", "10", "5", " 5!", " ... ", " * ", " \\", " inf"]
    assert dict(zip(cells, codes_in_onnx(WORDS, cells), strict=True)) == {c: find(c) for c in cells}


def test_a_thousand_long_categories():
    words = [f"Department of the Interior, Office {number} North" for number in range(1000)]
    assert codes_in_onnx(words, [f" {word.upper()}" for word in words]) == list(range(1000))


def test_integer_and_boolean_categories(export):
    frame = table().assign(grade=pd.Categorical(np.arange(200) % 3), paid=np.arange(200) % 4 == 0)
    model = train(frame, label="y", features="grade,paid,age")
    assert model.schema.categories.keys() == {"grade", "paid"}
    served = export(model)
    for grade, paid in [("2", "True"), ("2.0", "true"), ("+2", "TRUE")]:
        found = served.run(None, {"grade": [grade], "paid": [paid], "age": [30.0]})[1]
        assert_allclose(found, model.predict_proba({"grade": 2, "paid": True, "age": 30}))


def test_columns_with_the_graphs_own_names(cli):
    frame = table().assign(a=lambda f: f.age**2, b=lambda f: f.age % 3)
    frame.columns = ["label", "probabilities", "input label", "/0", "y", "X", "//1"]
    model = train(frame, label="y", output="m.npz")
    assert "so it is 'input input label'" in cli("export", "m.npz", "-o", "m.onnx").err
    served = session("m.onnx")
    names = {"label": "input input label", "probabilities": "input probabilities"}
    found = served.run(["probabilities"], feed(served, frame.rename(columns=names)))[0]
    assert_allclose(found, model.predict_proba(frame))


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_an_estimator_gives_scores(export, kind, n_classes):
    X, y = numbers(n_classes)
    for model in kind().fit(X, y), kind().fit(sparse.csr_matrix(X * (X > 0)), y):
        served = export(model)
        assert [output.name for output in served.get_outputs()] == ["label", "scores"]
        assert_same(model, served, X)
    model = kind().fit(frame := pd.DataFrame(X, columns=list("abcde")), y)
    assert_same(model, export(model), frame)


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_an_estimator_that_has_met_one_class(export, kind):
    X = numbers()[0]
    model = kind().partial_fit(X[:1], ["only"])
    assert_same(model, export(model), X)


def test_a_precomputed_kernel(export):
    X, y = numbers(3)
    model = KernelPerceptron("precomputed").fit(gram := (X @ X.T + 1) ** 2, y)
    assert_same(model, export(model), gram)


def test_rbf_keeps_its_digits_on_rows_that_lie_far_apart(export):
    X, y = numbers()
    X[::2, 4] += 1e7
    model = KernelPerceptron(gamma=0.5).fit(X, y)
    found = export(model).run(None, {"X": X})[1]
    assert_allclose(found[:, 0], model.decision_function(X), atol=1e-6)


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["否", "是"]),
        np.array(["a", "b"], object),
        np.array([3, 7], np.uint8),
        np.array([-1, 2**60], object),
        np.array([False, True]),
        np.array([0, 1], np.float32),
    ],
    ids=str,
)
def test_labels_keep_their_type(export, labels):
    X, y = numbers()
    model = Perceptron().fit(X, labels[y])
    found = export(model).run(None, {"X": X})[0].tolist()
    assert list(map(repr, found)) == list(map(repr, model.predict(X).tolist()))


@pytest.mark.parametrize("name", ["words", "words-kernel", "command"])
def test_format_1_fills_and_standardises_its_categories(export, name):
    model = load_model(HERE / f"version-1/{name}.npz")
    rng, known = np.random.default_rng(0), model.schema.categories
    frame = pd.DataFrame(
        {
            column: rng.choice(
                [*known[column], "", " ? ", "new"] if column in known else [np.nan, -1, 2, 50], 99
            )
            for column in model.schema.features
        }
    )
    assert known
    assert_same(model, export(model), frame)


@pytest.mark.parametrize("name", ["plain", "averaged", "pocket", "voted", "kernel"])
def test_the_command_takes_a_saved_estimator(cli, name):
    outcome = cli("export", path := HERE / f"version-1/{name}.npz", "-o", "m.onnx")
    assert "label and scores. This model has no probabilities." in outcome.err
    rows = json.loads((HERE / "version-1/expected.json").read_text())["rows"]
    assert_same(load_model(path), session("m.onnx"), rows)


def test_libsvm_takes_a_matrix_and_a_table_without_a_header_takes_columns(cli):
    X, y = numbers()
    lines = (
        f"{c} " + " ".join(f"{j}:{v}" for j, v in enumerate(x, 1))
        for x, c in zip(X, y, strict=True)
    )
    Path("a.svm").write_text("\n".join(lines))
    cli("train", "a.svm", "-o", "m.npz")
    assert "X, a matrix of doubles with 5 columns" in cli("export", "m.npz", "-o", "m.onnx").err
    assert_same(read_model("m.npz"), session("m.onnx"), X)

    np.savetxt("a.csv", np.column_stack([X, y]), delimiter=",")
    cli("train", "a.csv", "-o", "m.npz")
    assert "Inputs of doubles: x1, x2, x3, x4, x5." in cli("export", "m.npz", "-o", "m.onnx").err
    frame = pd.DataFrame(X, columns=["x1", "x2", "x3", "x4", "x5"])
    assert_same(read_model("m.npz"), session("m.onnx"), frame)


@pytest.mark.skipif(
    os.name == "nt" and "WINEPREFIX" in os.environ, reason="an error of ONNX Runtime crashes Wine 8"
)
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_value_that_predict_refuses_is_an_error_there_too(export, kind, value):
    X, y = numbers()
    served = export(model := kind().fit(X, y))
    X[7, 2] = value
    with pytest.raises(ValueError):
        model.predict(X)
    with pytest.raises(Exception, match="a value is infinite"):
        served.run(["label"], {"X": X})


@pytest.mark.parametrize(
    ("model", "labels", "message"),
    [
        (KernelPerceptron(lambda A, B: A @ B.T), [0, 1], "kernel is a function"),
        (Perceptron(), np.array(["2020", "2021"], "datetime64[ns]"), "labels 2020-01-01"),
        (Perceptron(), np.array([1, "a"], object), "labels 1, a"),
        (Perceptron(), np.array([1, 2**63], np.uint64), "64-bit"),
    ],
)
def test_what_onnx_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, model, labels, message):
    X, y = numbers()
    (path := tmp_path / "m.onnx").write_text("old")
    with pytest.raises(InputError, match=message):
        export_onnx(model.fit(X, np.asarray(labels)[y]), path)
    assert path.read_text() == "old"


def test_support_rows_past_the_limit_of_a_file_are_refused(export):
    X = sparse.eye(100, 10_000_000, format="csr")
    with pytest.raises(InputError, match=r"needs 8\.0 GB"):
        export(KernelPerceptron("poly").fit(X, np.arange(100) % 2))


def test_other_objects_are_refused(export):
    with pytest.raises(InputError, match=r"not a str\. Open a saved model with load_model"):
        export("model.npz")
    with pytest.raises(ValueError, match="not fitted"):
        export(Perceptron())


def test_the_command_keeps_the_model_and_names_a_bad_file(cli):
    rosenblatt.train("example:iris", output="m.npz")
    assert "would overwrite" in cli("export", "m.npz", "-o", "m.npz").err
    Path("a.csv").write_text("1,2\n")
    outcome = cli("export", "a.csv", "-o", "m.onnx")
    assert outcome.code == 2 and "a.csv" in outcome.err and not Path("m.onnx").exists()


def test_the_command_needs_onnx_and_not_scikit_learn(tmp_path):
    def without(package, output):
        script = (
            f"import sys; sys.modules[{package!r}] = None; from rosenblatt.cli.main import main; "
            "sys.exit(main())"
        )
        words = ["export", HERE / "version-2/kernel.npz", "-o", tmp_path / output]
        return subprocess.run([sys.executable, "-c", script, *words], capture_output=True)

    refused = without("onnx", "a.onnx")
    assert refused.returncode == 2 and b'pip install ".[onnx]"' in refused.stderr
    assert without("sklearn", "a.onnx").returncode == without("sklearn", "b.onnx").returncode == 0
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()
