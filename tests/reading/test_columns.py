"""What the columns mean: labels, identifiers, categories and gaps."""

import numpy as np
import pytest

from rosenblatt import read_dataset

RANDOM = np.random.default_rng(0)
MEASURED = RANDOM.normal(size=(3, 60)).round(3)
COUNTS = RANDOM.integers(0, 8, (3, 60))
SIGNS, WORDS = [1, -1] * 30, ["M", "B", "B"] * 20


def table(*columns, header=""):
    return (
        header
        + "\n"
        + "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=False))
    )


@pytest.mark.parametrize(
    ("text", "X", "y"),
    [
        ("3 3 1\n4 3 1\n1 1 -1", [[3, 3], [4, 3], [1, 1]], [1, 1, -1]),
        ("1,-1\n2,-1\n3,1\n4,-1\n5,1", [[1], [2], [3], [4], [5]], [-1, -1, 1, -1, 1]),
        ("x,z,y\n1,7,0\n2,7,0\n3,5,1\n4,2,1", [[1, 7], [2, 7], [3, 5], [4, 2]], [0, 0, 1, 1]),
        ("1,a\n2,b\n3,c", [[1], [2], [3]], ["a", "b", "c"]),
        ("1,1\n2,2\n3,3", [[1], [2], [3]], [1, 2, 3]),
        ("1,y\n2,n", [[1], [2]], ["y", "n"]),
        ("3 -1\n4 1", [[3], [4]], [-1, 1]),
        ("1 2\n3 -1\n4 1", [[3], [4]], [-1, 1]),
        ("0,1,1\n0,0,0\n1,0,1", [[0, 1], [0, 0], [1, 0]], [1, 0, 1]),
        ("-1,-1,0\n-1,1,0\n1,1,1", [[-1, -1], [-1, 1], [1, 1]], [0, 0, 1]),
        ("1,class 1\n2,class 2", [[1], [2]], ["class 1", "class 2"]),
        ("x,y,z\n1,0,a\n2,1,b\n3,1,a", [[1, 0], [2, 1], [3, 1]], ["a", "b", "a"]),
        ("y,a,b\n0,1,1\n1,0,1\n1,0,0", [[1, 1], [0, 1], [0, 0]], [0, 1, 1]),
        ("400,410,class\n1,2,a\n3,4,b", [[1, 2], [3, 4]], ["a", "b"]),
        ("sky,play\nsun,yes\nrain,no\nsun,yes", [[0, 1], [1, 0], [0, 1]], ["yes", "no", "yes"]),
        ("sun,yes\nrain,no\nsun,yes", [[0, 1], [1, 0], [0, 1]], ["yes", "no", "yes"]),
        ("sun,yes\nrain,no", [[0, 1], [1, 0]], ["yes", "no"]),
    ],
)
def test_tiny_files_need_no_options(read, text, X, y):
    data = read(text)
    assert (data.X.tolist(), data.y.tolist()) == (X, y)


PICTURES = [[0] * 60] * 3 + list(RANDOM.integers(0, 256, (20, 60))) + [[0] * 60] * 3
CASE_NUMBERS = RANDOM.choice(10**7, 60, replace=False)


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        (table(*MEASURED, SIGNS), "xxxy"),
        (table(SIGNS, *MEASURED), "yxxx"),
        (table(WORDS, *MEASURED[:2], SIGNS), "xxxy"),
        (table(CASE_NUMBERS, WORDS, *MEASURED), "-yxxx"),
        (table(CASE_NUMBERS * 100, *MEASURED, WORDS), "xxxxy"),
        (table(list(range(10)) * 6, *PICTURES), "y" + "x" * 26),
        (table(range(1, 61), *MEASURED, SIGNS), "-xxxy"),
        (table(range(1, 61), SIGNS), "xy"),
        (table(range(1, 21), MEASURED[0], SIGNS, header="hours,b,c"), "xxy"),
        (table([f"row {k}" for k in range(60)], *MEASURED, SIGNS), "-xxxy"),
        (table(range(3), SIGNS, WORDS, WORDS, header="PassengerId,Survived,Sex,Port"), "-yxx"),
        (table(COUNTS[0], range(60), COUNTS[1], SIGNS, header="store_id,编号,grid,ok"), "x-xy"),
        (table(COUNTS[0], WORDS, SIGNS, header="Class,Sex,Survived"), "xxy"),
        (table(MEASURED[0], SIGNS, COUNTS[0], header="a,Label,b"), "xyx"),
        (table(MEASURED[0], [""] * 60, SIGNS, header="a,b,c"), "x-y"),
    ],
    ids=lambda value: value[:12] if "," not in value else "",
)
def test_roles(read, text, roles):
    assert read(text).schema.roles == roles


def test_the_numbers_that_pandas_writes_are_a_header(read):
    data = read(table(*MEASURED[:2], [0, 1, 2] * 20, header="0,1,2"))
    assert (data.features, len(data.X)) == (["0", "1"], 60)
    assert read("0,1\n5,6", like=data.schema).X.tolist() == [[5, 6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table(SIGNS, WORDS, *MEASURED), "column 1, with 1, -1; column 2, with M, B."),
        (table(WORDS, *COUNTS), "column 1, with M, B; column 4, with"),
        ("1,3,3\n1,4,3\n-1,1,1", "column 1, with 1, -1; column 3, with 3, 1."),
        (table(MEASURED[0], WORDS, SIGNS, header="a,class,b"), "(b), with 1, -1; column 2 (class)"),
        ("0,1,2\n1,0,1\n1,1,0", "Line 1 (0, 1, 2) may be a header or a row"),
        (table(*MEASURED), "The label, column 3, looks continuous"),
        (table(MEASURED[0], CASE_NUMBERS), "looks continuous"),
        (table(SIGNS, *MEASURED[:2], header="a,b,target"), "column 3 (target), looks continuous"),
        ("1,0,1\n0,1,1\n1,1,1", "only one class, '1'"),
        ("1,a\n2,\n3,b", "Line 2, column 2: the label is missing"),
        ("1,0\n2,NA\n3,1", "Line 2, column 2: the label is missing ('NA')"),
        (table(MEASURED[0], [*WORDS[:9], "NA", *WORDS]), "Line 11, column 2: the label is missing"),
        ("1,1\n2,-1\n3,l\n4,1", "Line 3, column 2: the label 'l' is unlike the others"),
        ("1,A\n2,B\n3,a", "Line 3, column 2: the labels 'a' and 'A' differ only in case"),
        (table([f"{k}%" for k in range(60)], MEASURED[0], SIGNS), "'0%' is not a plain number"),
        ("id,y\n1,0\n2,1", "No feature is left"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_doubt_is_an_error(refusal, text, message):
    assert message in refusal(text)


FLAGS = RANDOM.integers(0, 2, (4, 60))
THREE_WORDS = RANDOM.choice(["p", "q", "r"], 60)


@pytest.mark.parametrize(
    ("text", "suggested"),
    [
        (table(["male", "female"] * 30, MEASURED[0], COUNTS[0] + 36, header="sex,h,shoe"), "sex"),
        (table(*FLAGS, header="ill,F1,F2,F3"), "ill"),
        (table(WORDS, THREE_WORDS, MEASURED[0], header="happy,Class,delay"), "Class"),
        (table(MEASURED[0], COUNTS[0] % 3, FLAGS[0], header="a,class,b"), "b"),
        (table(MEASURED[0], *FLAGS[:2], THREE_WORDS, header="a,wifi,touch,price"), "price"),
        (table(MEASURED[0], *FLAGS[:2], THREE_WORDS, header="a,phone,default,job"), "default"),
        (table([0] * 6000 + [1] * 60, [1.5, 2.5] * 3030, [1, 2, 3] * 2020, header="a,b,c"), "a"),
    ],
    ids=["a size", "a series", "a name", "a coded name", "several flags", "an outcome", "sorted"],
)
def test_rivals_for_the_label(refusal, text, suggested):
    assert refusal(text).endswith(f"label='{suggested}'")


def test_a_last_column_that_needs_no_question(read):
    assert read(table(*FLAGS[:2], COUNTS[0], header="hair,eggs,class_type")).schema.roles == "xxy"
    words = RANDOM.choice(["p", "q", "r"], (4, 60))
    assert read(table(["u", "v", "w"] * 20, *words)).schema.roles == "xxxxy"


def test_named_classes_decide_only_between_rivals(read, refusal):
    text = table(["yes", "no"] * 30, MEASURED[0], WORDS, header="smoker,a,label")
    assert "No row has the label 'yes'" in refusal(text, positive="yes")
    text = table(FLAGS[0], MEASURED[0], COUNTS[0], header="kind,a,b")
    assert read(text, positive=7).schema.label == "b"


def test_the_label_among_the_features(read, refusal):
    text = table(MEASURED[0], THREE_WORDS, FLAGS[0], header="age,town,bought")
    assert "(bought), which looks like the label" in refusal(text, features="age,bought")
    assert read(text, features="age,bought", label="town").features == ["age", "bought"]


def test_options_override(read, refusal):
    text = table(range(60), WORDS, MEASURED[0], SIGNS, header="Id,Sex,Size,Sign")
    assert "Left out: Id (identifier)" in read(text).summary[0]
    assert read(text, keep=["id"], drop=[3]).features == ["Id", "Sex"]
    assert read(text, label="sex").features == read(text, label="2").features == ["Size", "Sign"]
    assert "no column 'age'" in refusal(text, drop="age")
    assert "number from 1 to 4" in refusal(text, label=0)
    assert "gave column 4 (Sign) two roles" in refusal(text, label=4, drop=["Sign"])


def test_spellings_of_a_number_are_one_class(read):
    data = read("1,+1\n2,1.000\n3,+1\n4,-1\n5,10\n6,2")
    assert data.classes == ["-1", "+1", "2", "10"]
    assert data.y.tolist() == [1, 1, 1, -1, 10, 2]
    assert data.codes.tolist() == [1, 1, 1, 0, 3, 2]


def test_spellings_of_a_word_are_one_class_and_that_is_said(read):
    data = read("1,yes\n2,Yes.\n3,yes\n4,no")
    assert data.y.tolist() == ["yes", "yes", "yes", "no"]
    assert "Read the label 'Yes.' as 'yes'" in data.summary[1]


@pytest.mark.parametrize("classes", [["-", "+"], ["<=50K", ">50K"], ["A-", "A+"], ["NA", "None"]])
def test_labels_that_only_look_alike_or_missing(read, classes):
    assert read(table(MEASURED[0], classes * 30)).classes == classes


def test_positive(read, refusal):
    two = read("1,a\n2,b", positive="A")
    assert (two.classes, two.codes.tolist(), two.y.tolist()) == (["b", "a"], [1, 0], ["a", "b"])
    three = read("1,1\n2,2\n3,3", positive=2.0)
    assert (three.classes, three.codes.tolist()) == (["not 2", "2"], [0, 1, 0])
    assert read("4,2\n5,7\n6,1", like=three.schema).codes.tolist() == [1, 0, 0]
    assert "one of 1, 2, 3" in refusal("1,1\n2,2\n3,3", positive="4")
    assert "not trained with '1'" in refusal("1,1", positive=1, like=three.schema)


def test_text_is_one_hot_and_gaps_are_nan(read):
    data = read("a,colour,b,y\n#N/A,red,1,0\n?,None,NA,1\n3,,,0\n4,Red,-,1\n")
    assert data.schema.names == ["a", "colour=None", "colour=red", "b"]
    gap = np.nan
    expected = [[gap, 0, 1, 1], [gap, 1, 0, gap], [3, gap, gap, gap], [4, 0, 1, gap]]
    assert np.array_equal(data.X, expected, equal_nan=True)


def test_a_scale_with_a_word_on_it_is_text(read):
    data = read(table([0, 1, 2, "3+"] * 15, SIGNS))
    assert data.schema.names == ["x1=0", "x1=1", "x1=2", "x1=3+"]


def test_pictures_with_the_label_in_front(read):
    digits = read_dataset("example:digits")
    data = read(table(digits.y, *digits.X.T.astype(int)))
    assert np.array_equal(data.X, digits.X)
    assert np.array_equal(data.y, digits.y)


def test_repeated_column_names_are_told_apart(read):
    text = "x,x,x\n1.5,2,0\n2.5,3,1\n"
    again = read(text, like=read(text).schema)
    assert (again.features, again.y.tolist()) == (["x", "x.2"], [0, 1])
