import csv
import io
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rosenblatt import load_model, read_dataset

BOOK_WAY = ("--algorithm", "plain", "--order", "first", "--no-scale", "--json")


def write(name, X, y, header=None):
    rows = [",".join(map(str, [*row, label])) for row, label in zip(X, y, strict=True)]
    Path(name).write_text("\n".join([header] * bool(header) + rows), encoding="utf-8")
    return name


def test_the_books_run(cli):
    result = cli("train", "example:book", *BOOK_WAY).json
    assert (result["w"], result["b"], result["n_updates"]) == ([1, 1], -3, 7)
    assert (result["n_rows"], result["converged"], result["train_accuracy"]) == (3, True, 1)


def test_train_evaluate_and_predict_agree(cli):
    trained = cli("train", "example:iris", "--split", 0.6, "-o", "m.npz", "--json").json
    assert (trained["n_train"], trained["n_test"]) == (90, 60)
    assert [sum(row) for row in trained["confusion"]] == [20, 20, 20]
    assert trained["test_accuracy"] > 0.9
    evaluated = cli("evaluate", "m.npz", "example:iris", "--json").json
    right = 90 * trained["train_accuracy"] + 60 * trained["test_accuracy"]
    assert evaluated["accuracy"] == pytest.approx(right / 150)
    lines = csv.DictReader(io.StringIO(cli("predict", "m.npz", "example:iris").out))
    predictions, iris = [line["prediction"] for line in lines], read_dataset("example:iris")
    assert np.mean(iris.y == predictions) == evaluated["accuracy"]
    assert load_model("m.npz").predict(iris.X).tolist() == predictions


def test_the_seed_fixes_the_result(cli):
    runs = [cli("train", "example:wine", "--split", 0.5, "--seed", s).out for s in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_weights_are_shown_and_taken_in_the_files_units(cli):
    X = np.random.default_rng(0).normal([1e4, 0, 5], [100, 1e-3, 0], (50, 3))
    y = X[:, 0] + 1e5 * X[:, 1] > 1e4
    result = cli("train", write("a.csv", X, y * 1), "--json", "-o", "m.npz").json
    scores = X @ result["w"] + result["b"]
    assert ((scores > 0) == y).all()
    assert_allclose(load_model("m.npz").decision_function(X), scores, atol=1e-9)
    assert_allclose(load_model("m.npz").coef_, [result["w"]])
    started = cli("train", "a.csv", "--init", "1,1e5,0,-1e4", "--margin", 0, "--json").json
    assert started["n_updates"] == 0
    assert_allclose([*started["w"], started["b"]], [1, 1e5, 0, -1e4])


def test_scaling_and_filling_come_from_the_training_rows_alone(cli):
    train = write("train.csv", [[1, 10], [3, ""], [5, 30], [7, 50]], "aabb", "p,q,label")
    test = write("test.csv", [[1000, 1000]], "b", "p,q,label")
    assert cli("train", train, "--test", test, "-o", "m.npz", "--json").json["n_filled"] == 1
    scaling = load_model("m.npz").features.scaling
    assert_allclose([scaling.fill, scaling.scale], [[4, 30], [5**0.5, 200**0.5]])
    cli("train", write("b.csv", [[1], [2], [40], [80]], "aabb"), "--split", 0.5, "-o", "m.npz")
    assert load_model("m.npz").features.scaling.centre[0] in (20.5, 21, 40.5, 41)


def test_auto_is_right_on_every_row_when_the_rule_converges(cli):
    options = ("example:book", "--no-scale", "--no-shuffle", "--json")
    assert cli("train", *options, "--algorithm", "averaged").json["train_accuracy"] < 1
    assert cli("train", *options).json["train_accuracy"] == 1


def test_auto_averages_and_names_the_rows_when_it_cannot(cli):
    result = cli("train", "example:xor", "--json").json
    assert (result["algorithm"], result["converged"]) == ("averaged", False)
    assert "not separable, see rows 1, 2, 3 and 4" in cli("train", "example:xor").out


def test_named_rows_are_the_files_rows_after_a_split(cli):
    x = np.arange(40)
    file = write("a.csv", np.c_[x % 20 // 5 * 1.5], np.where(x % 20 < 10, x // 20, 1 - x // 20))
    dataset = read_dataset(file)
    rows = np.array(cli("train", file, "--split", 0.7, "--json").json["witness_rows"]) - 1
    spans = [dataset.X[rows][dataset.y[rows] == label] for label in (0, 1)]
    assert max(span.min() for span in spans) <= min(span.max() for span in spans)


def test_a_gap_that_rounding_opens_is_not_called_separable(cli):
    file = write("a.csv", [[0.1, 0.3], [0.2, 0.6], [0.4, 1.2]], [1, -1, 1])
    assert cli("train", file, "--json").json["verdict"] != "separable"


def test_a_thin_margin_is_explained(cli):
    file = write("a.csv", [[1000], [1001]], [-1, 1])
    plain = cli("train", file, "--no-scale", "--algorithm", "plain")
    assert "separable, but the margin is thin" in plain.out
    assert "Train without --no-scale" in cli("train", file, "--no-scale").out.splitlines()[0]


@pytest.mark.parametrize("algorithm", ["plain", "averaged", "pocket", "voted", "kernel"])
def test_every_algorithm_trains_on_libsvm_and_saves(cli, algorithm):
    Path("a.svm").write_text("+1 1:1 70:2\n-1 2:1\n+1 1:3\n-1 2:2 5:1\n" * 5)
    result = cli("train", "a.svm", "--algorithm", algorithm, "-o", "m.npz", "--json").json
    assert (result["algorithm"], result["classes"]) == (algorithm, ["-1", "+1"])
    assert cli("evaluate", "m.npz", "a.svm", "--json").json["accuracy"] == 1


def test_a_kernel_fits_xor(cli):
    assert cli("train", "example:xor", "--kernel", "rbf", "--json").json["train_accuracy"] == 1


def test_evaluate_gives_each_class_its_figures(cli):
    cli("train", write("a.csv", [[0], [10]], ["no", "yes"], "x,label"), "-o", "m.npz")
    test = write("b.csv", [[0], [0], [0], [10], [10]], ["no", "no", "yes", "yes", "eh"], "x,label")
    result = cli("evaluate", "m.npz", test, "--json").json
    assert result["confusion"] == [[2, 0, 0], [1, 1, 0], [0, 1, 0]]
    figures = [[row["precision"], row["recall"], row["f1"]] for row in result["per_class"]]
    assert figures == [[2 / 3, 1, 0.8], [0.5, 0.5, 0.5], [None, 0, 0]]
    assert "60.0% (3 of 5); always answering no gives 40.0%" in cli("evaluate", "m.npz", test).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.csv"], "missing.csv"),
        (["empty.csv"], "empty"),
        (["one.csv"], "class"),
        (["huge.csv", "--no-scale"], "overflow"),
        (["example:book", "--split", "60"], "between 0 and 1"),
        (["example:book", "--split", "0.9"], "none to test on"),
        (["example:book", "--eta", "-1"], "above 0"),
        (["example:book", "--init", "-1,2"], "Give 3"),
        (["example:iris", "--margin", "1,2"], "two classes"),
        (["example:book", "--algorithm", "plain", "--gamma", "2"], "--algorithm kernel"),
        (["example:book", "-o", "nowhere/m.npz"], "does not exist"),
        (["huge.csv", "-o", "huge.csv"], "overwrite"),
    ],
)
def test_bad_input_gets_a_message(cli, words, message):
    Path("empty.csv").touch()
    write("one.csv", [[1.5], [2.5]], "aa")
    write("huge.csv", [[1e200], [2e200]], "ab")
    outcome = cli("train", *words)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_huge_and_tiny_values_are_scaled_without_overflow(cli):
    for size in (1e300, 1e-300):
        assert cli("train", write("a.csv", [[size], [2 * size]], "ab"), "--json").json["converged"]


def test_names_cannot_steer_the_terminal(cli):
    file = write("a.csv", [[0], [1]], ["a\x1b[2J", "b"], "x\x1b[31m,label")
    outcome = cli("train", file)
    assert outcome.code == 0
    assert "\x1b" not in outcome.out + outcome.err


def test_only_the_first_run_compiles_and_none_imports_scikit_learn(tmp_path):
    script = (
        "import sys; from rosenblatt.cli.main import main; main(['train', 'example:iris']);"
        "sys.exit('sklearn' in sys.modules)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True)
        for _ in range(2)
    )
    assert (first.returncode, second.returncode) == (0, 0)
    assert (first.stderr.count(b"Compiling"), second.stderr.count(b"Compiling")) == (1, 0)


def test_the_test_rows_can_be_on_another_sheet(cli):
    book = pytest.importorskip("openpyxl").Workbook()
    sheets = {book.active: [[0, "a"], [9, "b"]], book.create_sheet("new"): [[1, "a"]] * 3}
    for sheet, rows in sheets.items():
        for row in [["x", "label"], *rows]:
            sheet.append(row)
    book.save("a.xlsx")
    result = cli("train", "a.xlsx", "--test", "a.xlsx", "--test-sheet", "new", "--json").json
    assert (result["n_train"], result["n_test"], "names" in result) == (2, 3, False)


def test_the_model_is_the_same_in_both_languages(cli):
    for lang in ("en", "zh"):
        words = "--split", 0.6, "--cv", 2, "--json", "--lang", lang, "-o", f"{lang}.npz"
        assert cli("train", "example:wine", *words).json["measured_on"] == "test"
    with np.load("en.npz") as english, np.load("zh.npz") as chinese:
        assert {k: bytes(v) for k, v in english.items()} == {
            k: bytes(v) for k, v in chinese.items()
        }
    assert "平均感知机" in cli("train", "example:wine", "--lang", "zh").out
    assert (
        "--cv 的值应为：不小于 2 的整数" in cli("train", "example:wine", "--cv=1", "--lang=zh").err
    )
