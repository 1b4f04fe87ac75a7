import csv
import io
from pathlib import Path

import numpy as np
import pytest

from rosenblatt import read_dataset
from rosenblatt.model.file import write_model
from rosenblatt.model.model import Model
from rosenblatt.views.spreadsheet import cell, cells, write_csv


def save(training, w, b):
    Path("train").write_text(training, encoding="utf-8")
    write_model(Model.from_weights(read_dataset("train").schema, w, b), "model.npz")


def predict(cli, text, *options):
    Path("new").write_text(text, encoding="utf-8")
    return cli("predict", "model.npz", "new", *options)


@pytest.fixture
def book(cli):
    save("x1,x2,y\n3,3,+1\n4,3,+1\n1,1,-1\n", [1, 1], -3)


def test_labels_are_spelled_as_in_training_and_zero_is_positive(cli, book):
    outcome = predict(cli, "X2,x1,y\n0,1,?\n2,1,1.0\n5,5,-1\n")
    assert outcome.out == "prediction\n-1\n+1\n+1\n"
    assert "3 rows, 2 features" in outcome.err


def test_identifiers_and_scores(cli, book):
    outcome = predict(
        cli, "Id,x1,x2\n007,1,0.5\n=1+1,4,4\n", "--id", "id", "--id", "x2", "--scores"
    )
    assert outcome.out == "Id,x2,prediction,score\n007,0.5,-1,-1.5\n'=1+1,4,+1,5.0\n"


def test_a_score_for_each_of_several_classes(cli):
    save("1,a\n2,b\n3,c\n", [[-1], [0], [1]], [0, 1, -2])
    lines = predict(cli, "5\n", "--scores").out.splitlines()
    assert lines == ["prediction,score a,score b,score c", "c,-5.0,1.0,3.0"]


def test_a_file_for_excel_is_marked_as_utf8_when_it_must_be(cli, book):
    assert predict(cli, "1,1\n", "-o", "out.csv").out == ""
    assert Path("out.csv").read_bytes() == b"prediction\n-1\n"
    save("1,否\n2,是\n", [1], -1.5)
    predict(cli, "2\n", "-o", "out.csv")
    assert Path("out.csv").read_bytes() == "prediction\n是\n".encode("utf-8-sig")


def test_libsvm_rows_of_any_width(cli):
    save("1 1:1\n0 2:1\n", [1, -1], 0)
    assert predict(cli, "0 1:2 9:5\n2:1\n").out == "prediction\n1\n0\n"


def test_missing_values_are_filled_and_counted(cli):
    Path("train").write_text("a,b,y\n0,10,no\n1,12,no\n8,11,yes\n9,13,yes\n")
    assert cli("train", "train", "-o", "model.npz").code == 0
    outcome = predict(cli, "a,b\n9,?\n0,11\n")
    assert outcome.out == "prediction\nyes\nno\n"
    assert "missing values" in outcome.err


def test_many_rows_keep_their_order(cli, book, monkeypatch):
    monkeypatch.setattr("rosenblatt.reading.opening.BLOCK_BYTES", 4096)
    monkeypatch.setattr("rosenblatt.cli.predict.CELLS_AT_ONCE", 700)
    X = np.random.default_rng(0).integers(0, 4, (3000, 2)).tolist()
    text = "id,x1,x2\n" + "".join(f"r{k},{a},{b}\n" for k, (a, b) in enumerate(X))
    expected = [f"r{k},{'+1' if a + b >= 3 else '-1'}" for k, (a, b) in enumerate(X)]
    assert predict(cli, text, "--id", "id").out.split()[1:] == expected


def test_a_failure_harms_no_file(cli, book):
    Path("out.csv").write_text("old")
    outcome = predict(cli, "x1,x2\n1,2\n3,four\n5,6\n", "-o", "out.csv")
    assert (outcome.code, Path("out.csv").read_text()) == (2, "old")
    assert "Line 3, column 2 (x2)" in outcome.err
    assert predict(cli, "1,2\n", "-o", "new").code == 2
    assert Path("new").read_text() == "1,2\n"


@pytest.mark.parametrize("text", ["=A1", "+A1", "-2+3", "@SUM(1)", " =A1", "＝A1", "-inf"])
def test_text_never_becomes_a_formula(text):
    write_csv(file := io.BytesIO(), [text], [[text]], bom=False)
    assert list(csv.reader(file.getvalue().decode().splitlines())) == [["'" + text]] * 2
    assert cells(["plain", text]) == ["plain", cell(text)]


def test_numbers_and_plain_text_are_left_alone():
    texts = ["-1", "+1", "-2.5e-3", "-", "+", "a=b", 'say "a,b"', "two\nlines"]
    write_csv(file := io.BytesIO(), texts, [], bom=False)
    assert list(csv.reader(io.StringIO(file.getvalue().decode()))) == [texts]
    assert cell("a;=B1") == '"a;\'=B1"'
