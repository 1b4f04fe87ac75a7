"""Numbers at the limits of floats: far from 0, tiny, or apart only by rounding."""

import re
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from rosenblatt import InputError, KernelPerceptron, Perceptron, check_separable
from rosenblatt.separability import diagnose

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
XOR = [0, 1, 1, 0]


def save(X, y):
    rows = (",".join(map(repr, [*row, label])) for row, label in zip(X.tolist(), y, strict=True))
    with open("rows.csv", "w") as file:
        print(*rows, sep="\n", file=file)
    return "rows.csv"


def halves(factor):
    X = np.random.default_rng(0).normal(size=(60, 2))
    return (X + np.sign(X[:, :1]) + 5) * factor, (X[:, 0] > 0).astype(int).tolist()


def xor_with_sum(offset=0, dtype=np.float64):
    X = np.array([[0.1, 0.1], [0.1, 0.7], [0.7, 0.1], [0.7, 0.7]], dtype) + offset
    X[:, 1] *= 1 + 2 * (offset > 0)
    return np.column_stack([X, X.sum(axis=1)])


@pytest.mark.parametrize("command", ["train", "check"])
def test_printed_weights_of_unix_seconds_get_every_row_right(cli, command):
    rng = np.random.default_rng(0)
    X = np.column_stack([1_700_000_000 + rng.integers(100, size=100), rng.normal(size=100)])
    y = (X[:, 0] - 1_700_000_050 + 7 * X[:, 1] > 0).astype(int)
    out = cli(command, save(X, y.tolist())).out
    *w, b = map(Fraction, re.findall(r"(?m)^(?:x\d|\(bias\)) +(\S+)$", out))
    assert ((X.astype(object) @ w + b > 0) == y).all()


def test_weights_that_are_too_large_for_floats(cli):
    rows = save(*halves(1e-310))
    result = cli("train", rows, "--json", "-o", "model.npz").json
    assert result["train_accuracy"] == 1 and None in result["w"] and result["b"] is not None
    assert cli("evaluate", "model.npz", rows, "--json").json["accuracy"] == 1
    assert all(row["effect"] for row in cli("inspect", "model.npz", "--json").json["strongest"])
    assert "too large for a float" in cli("train", rows).out
    assert "too small to draw" in cli("train", rows, "--plot", "rows.png").err
    assert cli("check", rows, "--json").json["verdict"] == "separable"


@pytest.mark.parametrize("factor", [1e-160, 1e-170, 1e-310])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_features_that_are_too_small_for_a_kernel(cli, factor, form):
    X, y = halves(factor)
    with pytest.raises(InputError, match="Scale them up"):
        KernelPerceptron().fit(form(X), y)
    assert cli("train", save(X, y), "--kernel", "rbf", "--json").json["train_accuracy"] == 1


@pytest.mark.parametrize("X", [xor_with_sum(), xor_with_sum(dtype=np.float32)], ids=["64", "32"])
def test_only_rounding_separates_xor_with_a_sum(X):
    result = check_separable(X, XOR)
    assert result.by_rounding and "only by rounding errors" in str(result)
    with pytest.warns(ConvergenceWarning, match="Only rounding errors"):
        Perceptron().fit(X, XOR)


@pytest.mark.parametrize("command", ["train", "check", "trace"])
@pytest.mark.parametrize("offset", [0, 1000])
def test_the_commands_say_so_too(cli, command, offset):
    assert "only by rounding errors" in cli(command, save(xor_with_sum(offset), XOR)).out


@pytest.mark.parametrize(
    "X",
    [
        [[1.7e9], [1.7e9 + 0.001], [1.8e9]],
        [[0], [1e-30], [1]],
        [[0, 0.3], [1, 0.1 + 0.2], [2, 0.1 + 0.2]],
    ],
    ids=["Unix milliseconds", "small beside large", "a needless column of errors"],
)
def test_a_thin_gap_that_is_real(X):
    X, y = np.array(X), np.array([0, 1, 1])
    assert check_separable(X, y).by_rounding is False
    finding = diagnose(X, y, 2, joint=False, fit_intercept=True, budget=2e8)
    assert (finding.verdict, finding.by_rounding) == ("separable", False)
