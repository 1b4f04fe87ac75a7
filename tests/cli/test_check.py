import io
import math
import sys
from pathlib import Path

import numpy as np
import pytest

from rosenblatt.cli import check

COLLINEAR = "x1,x2,label\n0.1,0.7,yes\n0.2,0.8,no\n0.3,0.9,yes\n"


def written(text, name="data.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def test_the_book(cli):
    result = cli("check", "example:book", "--json").json
    assert (result["verdict"], result["w"], result["b"]) == ("separable", [0.5, 0.5], -2)
    assert (result["margin"], result["mistake_bound"]) == (math.sqrt(2), 117)
    assert result["support"] == [1, 3]
    text = cli("check", "example:book").out
    assert "1 and 3" in text and "at most 117" in text


def test_the_bound_can_be_checked_by_hand(cli):
    result = cli("check", "example:book", "--json").json
    radius, gamma = result["radius"], result["gamma"]
    assert (radius**2, gamma**-2) == pytest.approx((26, 4.5), rel=1e-14)
    assert math.floor((radius / gamma) ** 2) == math.floor(radius**2 / gamma**2) == 117
    assert result["w_hat"] == pytest.approx(np.array([1, 1, -4]) / math.sqrt(18))
    text = cli("check", "example:book").out
    assert "= 26 × 4.5 = 117" in text and "(0.5, 0.5, -2) / sqrt(4.5)" in text


@pytest.mark.parametrize("words", ["book", "xor", "book --no-bias", "wine", "iris"])
@pytest.mark.parametrize(("lang", "hull"), [("en", "convex hull"), ("zh", "凸壳")])
def test_each_verdict_speaks_of_convex_hulls(cli, words, lang, hull):
    assert hull in cli("check", *f"example:{words}".split(), "--lang", lang).out


def test_without_a_bias(cli):
    file = written("x1,x2,y\n-2,-1,1\n2,0,-1\n-1,3,1\n")
    result = cli("check", file, "--no-bias", "--json", "-o", "m.npz", "--plot", "p.png").json
    assert result["w"] == pytest.approx([-4 / 7, 1 / 7]) and result["b"] == 0
    assert result["margin"] == result["gamma"] == pytest.approx(7 / math.sqrt(17))
    assert cli("evaluate", "m.npz", file, "--json").json["accuracy"] == 1
    outcome = cli("check", "example:book", "--no-bias", "--plot", "p.png")
    assert outcome.out.startswith("Not separable through the origin") and outcome.code == 0


def test_xor(cli):
    assert "curved boundary" in cli("check", "example:xor").out
    witness = cli("check", "example:xor", "--json").json["witness"]
    assert (witness["rows"], witness["weights"]) == ([1, 2, 3, 4], [0.5] * 4)


@pytest.mark.parametrize("limit", [check.TYPED_VALUES, 0], ids=["small", "large"])
@pytest.mark.parametrize("text", [COLLINEAR, "1 1:0.1 9:0.7\n0 1:0.2 9:0.8\n1 1:0.3 9:0.9\n"])
def test_typed_collinear_points(cli, monkeypatch, text, limit):
    monkeypatch.setattr(check, "TYPED_VALUES", limit)
    outcome = cli("check", written(text), "--json")
    assert outcome.json["witness"]["weights"] == [0.5, 1, 0.5]
    assert ("15 digits" in outcome.err) == (limit == 0)


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(COLLINEAR.encode())))
    outcome = cli("check", "-")
    assert outcome.out.startswith("Not separable")
    assert outcome.err.count("Read standard input") == 1


def test_digits_that_floats_lose(cli):
    file = written("x,label\n0.10000000000000000000001,a\n0.10000000000000000000002,b\n")
    outcome = cli("check", file, "--json", "-o", "model.npz")
    assert (outcome.json["verdict"], outcome.json["margin"]) == ("separable", 5e-24)
    assert "cannot hold" in outcome.err and not Path("model.npz").exists()


def test_identical_rows(cli):
    text = cli("check", written("x,z,label\n1,2,猫\n5,5,狗\n1.0,2,狗\n")).out
    assert "Rows 1 and 3 are identical, but one is labelled 猫 and the other 狗" in text


def test_each_class_against_the_rest(cli):
    result = cli("check", "example:iris", "--multiclass", "ovr", "--json").json
    assert result["verdict"] == "not separable" and result["witness"]["rows"]
    assert {part["class"]: part["verdict"] for part in result["per_class"]} == {
        "setosa": "separable",
        "versicolor": "not separable",
        "virginica": "not separable",
    }
    assert "1 of the 3 classes" in cli("check", "example:iris", "--multiclass", "ovr").out


def test_the_verdict_is_for_the_rule_that_train_uses(cli):
    file = written("x,label\n1,a\n2,b\n3,c\n")
    for options, converges in (([], True), (["--multiclass", "ovr"], False)):
        trained = cli("train", file, "--algorithm", "plain", "--json", *options).json
        checked = cli("check", file, "--json", "--plot", "hulls.png", *options).json
        assert (checked["verdict"] == "separable", trained["converged"]) == (converges, converges)
    assert cli("check", file, "-o", "model.npz").out.startswith("Separable")
    assert cli("predict", "model.npz", file).out.split()[1:] == ["a", "b", "c"]


def test_the_two_classes_that_overlap_are_named(cli):
    witness = cli("check", "example:iris", "--json").json["witness"]
    assert set(witness["labels"]) == {"versicolor", "virginica"} and len(witness["point"]) == 4


@pytest.mark.parametrize("name", ["book", "breast-cancer", "wine"])
def test_the_saved_model_gets_every_row_right(cli, name):
    assert cli("check", f"example:{name}", "-o", "model.npz").code == 0
    assert cli("evaluate", "model.npz", f"example:{name}", "--json").json["accuracy"] == 1


def test_nothing_is_saved_without_a_separator(cli):
    outcome = cli("check", "example:xor", "-o", written("precious", "model.npz"))
    assert outcome.code == 0 and "Did not write model.npz" in outcome.err
    assert Path("model.npz").read_text() == "precious"


def test_undecided_is_a_result(cli):
    assert cli("check", "example:digits", "--budget", 1, "--json").json["verdict"] == "undecided"


@pytest.mark.parametrize(
    "file", ["example:book", "example:iris", COLLINEAR, "1,$a\n2,_b$\n", "1 1:1 5:2\n0 2:1\n"]
)
def test_plots(cli, file):
    from matplotlib.image import imread

    outcome = cli("check", file if "example" in file else written(file), "--plot", "hulls.png")
    assert outcome.code == 0, outcome.err
    pixels = np.round(imread("hulls.png")[..., :3] * 255)
    for colour in ([0xE6, 0x9F, 0x00], [0x00, 0x72, 0xB2]):
        assert (pixels == colour).all(axis=2).any()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b,label\n1,2,x\n3,,y\n4,4,y\n", [], "row 2"),
        (COLLINEAR, ["-o", "data.csv"], "overwrite"),
        (COLLINEAR, ["--plot", "hulls.txt"], ".png"),
        (COLLINEAR, ["--budget", "nan"], "budget"),
    ],
)
def test_bad_input(cli, text, options, message):
    outcome = cli("check", written(text), *options)
    assert outcome.code == 2 and message in outcome.err


def test_unused_columns_are_not_listed_among_the_largest(cli):
    out = cli("check", written("1 1:1 900:2\n0 5:1\n", "wide.txt")).out
    assert "the 3 largest of the 900 features" in out and "x2 " not in out
