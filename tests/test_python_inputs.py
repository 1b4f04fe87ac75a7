"""Every Python function reads labels and data frames by the same rules."""

import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import dask.array as da
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

import rosenblatt
from rosenblatt import InputError, Perceptron, check_separable, plot, trace
from rosenblatt.exact import as_stored, as_typed

X = [[3, 3], [4, 3], [1, 1]]
CLASSES_OF = {
    "fit": lambda y: Perceptron().fit(X, y).classes_.tolist(),
    "partial_fit": lambda y: Perceptron().partial_fit(X, y).classes_.tolist(),
    "dask": lambda y: rosenblatt.dask.fit(Perceptron(), da.array(X), y).classes_.tolist(),
    "check_separable": lambda y: check_separable(X, y).classes,
    "trace": lambda y: trace(X, y).problem.classes,
}
every_function = pytest.mark.parametrize("classes_of", CLASSES_OF.values(), ids=CLASSES_OF)


@every_function
@pytest.mark.parametrize("pair", [(1, "a"), (2.0, 4.0), ((0, 1), (1, 0)), (False, True)])
def test_the_same_labels_are_taken(classes_of, pair):
    assert list(map(str, classes_of([pair[1], pair[1], pair[0]]))) == list(map(str, pair))


@every_function
@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0.5, 0.5, 1.5], "pass them as strings"),
        (["a", "a", 1.5], "pass them as strings"),
        (["a", "a", None], "missing label"),
        (["a", "a", np.nan], "missing label"),
        (pd.array(["a", "a", None], "string"), "missing label"),
        ([Decimal(1), Decimal(2), Decimal("NaN")], "missing label"),
        ([[1], [1], [1, 2]], "one label each"),
        (np.eye(3), "one label each"),
    ],
)
def test_the_same_labels_are_refused(classes_of, y, message):
    with pytest.raises(InputError, match=message):
        classes_of(y)


@pytest.mark.parametrize(("positive", "negative"), ["+-", "正负", ("+1", "-1"), ("yes", "no")])
def test_a_negation_is_the_negative_class(positive, negative):
    y = [positive, positive, negative]
    assert (trace(X, y).w, trace(X, y).b) == ([1, 1], -3)
    result = check_separable(X, y)
    assert (result.classes, result.w.tolist(), result.b) == ([negative, positive], [0.5, 0.5], -2)
    assert Perceptron().fit(X, y).classes_.tolist() == sorted(set(y))


@pytest.fixture(params=["pandas", "polars", "arrow", "arrow batch"])
def frame(request):
    if request.param == "polars":
        return pytest.importorskip("polars").DataFrame
    return {"pandas": pd.DataFrame, "arrow": pa.table}.get(request.param, pa.record_batch)


def test_any_data_frame_gives_its_rows_and_names(frame):
    table, y = frame({"a": [3, 4, 1], "b": np.float32([0.3, 0.3, 0.1])}), pa.array([1, 1, -1])
    result = trace(table, y)
    assert (result.steps[0].w, result.problem.names) == ([3, Fraction(3, 10)], ["a", "b"])
    assert check_separable(table, y).names == ["a", "b"]
    ax = plot.plot_regions(Perceptron().fit(table, y), table, y, ax=Figure().subplots())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "b")


def test_large_integers_beside_floats_stay_exact(frame):
    assert check_separable(frame({"a": [2**60, 2**60 + 1], "b": [0.5, 0.5]}), [0, 1]).margin == 0.5


def test_a_number_as_typed_and_as_stored():
    assert as_typed(0.1) == as_typed("1e-1") == as_stored(Decimal("0.1")) == Fraction(1, 10)
    assert as_stored(0.1) == Fraction(3602879701896397, 2**55)
    assert as_typed(np.int64(2**62)) * 4 == 2**64
    for text in ("1e1000", "1e-999999999", "0." + "1" * 10**6):
        with pytest.raises(InputError, match="more than 1,000 digits"):
            as_typed(text)


def test_the_low_modules_need_neither_scikit_learn_nor_numba():
    code = (
        "import sys, rosenblatt.exact, rosenblatt.weighting, rosenblatt.engine.settings;"
        "rosenblatt.trace([[0], [1]], ['a', 1]);"
        "print(sorted({'sklearn', 'numba', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
