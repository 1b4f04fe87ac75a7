"""Reading a file for a model that was trained on another."""

import json

import numpy as np
import pytest

from rosenblatt.reading.schema import Schema

TRAINING = "Id,Size,Colour,Grade\n1,1.5,red,+1\n2,2.5,blue,-1\n3,3.5,red,+1\n"


@pytest.fixture
def schema(read):
    return Schema.from_json(json.loads(json.dumps(read(TRAINING).schema.to_json())))


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("Id,Size,Colour,Grade\n9,7.5,red,1.0", [1]),
        ("grade,COLOUR,note, size\n-1,Red,hello,7.5", [-1]),
        ("Size,Colour\n7.5,red", None),
        ("Size,Colour,Grade\n7.5,red,?", None),
        ("Size,Colour,Grade\n7.5,red,", None),
        ("Size;Colour\n7,5;red", None),
        ("9,7.5,red,1", [1]),
        ("9,7.5,red", None),
        ("7.5,red,1", [1]),
        ("7.5 red", None),
    ],
)
def test_one_row_in_any_layout(read, schema, text, y):
    data = read(text, like=schema)
    assert data.X.tolist() == [[7.5, 0, 1]]
    assert (data.y if y is None else data.y.tolist()) == y
    assert data.classes == ["-1", "+1"]


def test_unseen_categories_and_classes(read, schema):
    data = read("Size,Colour,Grade\n1,green,0\n2,blue,1", like=schema)
    assert data.X.tolist() == [[1, 0, 0], [2, 1, 0]]
    assert (data.classes, data.codes.tolist()) == (["-1", "+1", "0"], [2, 1])
    assert "never seen green" in data.summary[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Size,Grade\n1,1", "lacks 1 column that the model needs: Colour"),
        ("Size,Size,Colour\n1,2,red", "More than one column is called Size"),
        ("Size,Colour\nbig,red", "Line 2, column 1 (Size): 'big' is not a number"),
        ("Size,Colour\n", "no data rows"),
        ("1,2,3,4,5", "It has 5 columns, but the model needs 2 features"),
        ("7.5", "It has 1 column"),
        ("Size,Colour,Grade\n1,red,1\n2,red,", "Line 3, column 3 (Grade): the label is missing"),
        ("1 1:0.5", "trained on a table with text columns"),
    ],
)
def test_a_file_that_does_not_fit(refusal, schema, text, message):
    assert message in refusal(text, like=schema)


def test_one_feature_and_one_value(read):
    schema = read("petal length,y\n1,0\n2,1").schema
    for text in ("2.5", "petal length\n2.5", "2.5,1"):
        assert read(text, like=schema).X.tolist() == [[2.5]]


def test_a_missing_last_value_is_not_a_trailing_separator(read):
    data = read("5,", like=read("1,2,0\n3,4,1").schema)
    assert np.array_equal(data.X, [[5, np.nan]], equal_nan=True)


def test_a_table_of_words_alone(read):
    schema = read("sky,wind,play\nsun,low,yes\nrain,high,no\nsun,high,no").schema
    for text in ("sun,low", "wind,sky\nlow,sun", "sun,low,yes"):
        assert read(text, like=schema).X.tolist() == [[0, 1, 0, 1]]


def test_a_shifted_file_is_not_read_silently(read, refusal):
    schema = read("1.5,2.5,0\n3.5,4.5,1").schema
    shifted = "1,1.5,1\n2,3.5,4.5\n3,0.5,7"
    assert "does not hold the model's classes" in refusal(shifted, like=schema, labelled=False)
    assert read(shifted, like=schema, drop=[1]).X.tolist() == [[1.5, 1], [3.5, 4.5], [0.5, 7]]
    with_id = read("id,a,b,y\n1,0,0,0\n2,0,1,1").schema
    assert "the label or the identifier" in refusal("1,0,0\n2,0,1", like=with_id)


@pytest.mark.parametrize(
    "text", ["7,8,b", "b,7,8", "p,q,kind\n7,8,b", "id,p,q,kind\n1,7,8,b", "b 1:7 2:8"]
)
@pytest.mark.parametrize("names", [None, ["p", "q"]])
def test_a_model_fitted_on_arrays(read, names, text):
    data = read(text, like=Schema.for_arrays(2, names, np.array(["a", "b"])))
    assert (data.X @ np.eye(2)).tolist() == [[7, 8]]
    assert data.codes.tolist() == [1]


def test_a_libsvm_model_reads_a_table(read):
    schema = read("+1 1:1\n-1 2:1").schema
    assert read("7,8,-1", like=schema).y.tolist() == [-1]
    assert read("7,8", like=schema).X.tolist() == [[7, 8]]


@pytest.mark.parametrize("values", [[False, True], [0.5, 2.0], [3, 7], ["a", "b"]])
def test_class_values_survive_json(values):
    saved = Schema.for_arrays(10**7, None, np.array(values)).to_json()
    schema = Schema.from_json(json.loads(json.dumps(saved)))
    assert schema.class_values.dtype == np.array(values).dtype
    assert (schema.class_values.tolist(), schema.names[-1]) == (values, "x10000000")


@pytest.mark.parametrize(
    "damage",
    [
        {"features": []},
        {"features": ["Size", "Size"]},
        {"features": -1},
        {"classes": ["one"]},
        {"class_values": [1, None]},
        {"categories": {"Other": ["a"]}},
        {"categories": {"Colour": []}},
        {"roles": "xy"},
        {"index_base": 2},
        {"named": "yes"},
    ],
)
def test_a_damaged_schema_is_refused(schema, damage):
    with pytest.raises(ValueError, match="bad"):
        Schema.from_json(schema.to_json() | damage)
