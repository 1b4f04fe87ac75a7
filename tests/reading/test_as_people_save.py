"""Small files as they are typed from a book, and tables with what people leave around them."""

from pathlib import Path

import numpy as np
import pytest

from rosenblatt import read_dataset

BOOK = [[3, 3], [4, 3], [1, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "3 3 1;\n4 3 1;\n1 1 -1;\n",
        "3,3,1;\n4,3,1\n1,1,-1;\n",
        "3，3，1。\n4，3，1。\n1，1，—1。\n",
        "3,3,+ 1\n4,3,1\n1,1,- 1\n",
        "3 3 -> 1\n4 3 -> 1\n1 1 -> -1\n",
        "x1 x2 y\n--------\n3 3 1\n4 3 1\n1 1 -1\n--------\n",
        "x1 3 3 1\nx2 4 3 1\nx3 1 1 -1\n",
        "点,x1,x2,y\nA,3,3,1\nB,4,3,1\nC,1,1,-1\n",
        "i,x1,x2,y\n1,3,3,1\n2,4,3,1\n3,1,1,-1\n",
        '"V1" "V2" "V3"\n"1" 3 3 1\n"2" 4 3 1\n"3" 1 1 -1\n',
        "   a  b  c\n0  3  3  1\n1  4  3  1\n2  1  1 -1\n",
        "0,1,2\n3,3,1\n4,3,1\n1,1,-1\n",
        ",Unnamed: 0.1,Unnamed: 0,a,b,y\n0,0,0,3,3,1\n1,1,1,4,3,1\n2,2,2,1,1,-1\n",
        "a,b,c,备注\n3,3,1,正例\n4,3,1,\n1,1,-1,负例\n",
        "a,b,c,,w,b\n3,3,1,,1,-3\n4,3,1,,,\n1,1,-1,,,\n",
    ],
)
def test_the_books_example_however_it_is_written(read, text):
    data = read(text)
    assert (data.X.tolist(), data.y.tolist()) == (BOOK, [1, 1, -1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[3,3,1]\n[4,3,1]\n[1,1,-1]\n", "Line 1, column 1: '[3' brings a bracket"),
        ("（3，3），1\n（4，3），1\n（1，1），-1\n", "bracket"),
        ("3 3 1 # good\n4 3 1 # good\n1 1 -1 # bad\n", "comment"),
        ("3,3,1\n4,3,1 # good\n1,1,-1\n", "Line 2, column 3"),
        ("3,3 1\n4,3 1\n1,1 -1\n", "may be two numbers"),
        ("x1,3,4,1,0\nx2,3,3,1,2\ny,1,1,-1,-1\n", "Transpose"),
        ("yes,3,3\nyes,4,3\nno,1,1\nno,0,2\n", "column 1, with yes, no; column 3, with"),
        ("a,b,class\nr,s,p\nq,t,e\na,b,class\nq,s,p\nr,t,e\n", "Line 4 repeats the header"),
        ("编号,a,y\n1,3,1\n2,4,1\n3,1,-1\n4,1,-1\n平均值,2.25,0\n", "Line 6 looks like"),
        ("age,Attrition,car\n" + "30,Yes,1\n40,No,0\n50,No,1\n" * 4, "column 2 (Attrition)"),
    ],
)
def test_what_would_be_misread_is_refused(refusal, text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("x1", range(1, 41), True),
        ("index", [30, 22, 41, 27], True),
        ("index", range(4), False),
        ("day", [3, 7, 1, 9, 12, 15, 22, 30, 25, 18, 2, 5], True),
        ("day", range(1, 15), False),
        ("custid", range(1000, 1090, 3), False),
        ("姓名", [f"张{row % 30}" for row in range(40)], False),
    ],
)
def test_identifiers_are_told_from_features(read, name, values, is_feature):
    rows = (f"{value},{row % 3}.5,{row % 2}\n" for row, value in enumerate(values))
    assert read(f"{name},b,y\n" + "".join(rows)).features == [name, "b"][not is_feature :]


def test_row_names_that_r_saved_twice(read):
    rows = (f'"{row}",{row},{row % 3}.5,{row % 2}\n' for row in range(1, 41))
    assert read('"","X","b","y"\n' + "".join(rows)).features == ["b"]


def test_remarks_can_be_kept(read):
    assert read("a,y,notes\n1,0,dry\n2,1,wet\n", keep="notes").features == ["a", "notes"]


def test_excels_errors_are_missing_values_and_not_categories(read):
    data = read("a,y\n#DIV/0!,1\n#DIV/0!,1\n1,0\n2,0\n")
    np.testing.assert_array_equal(data.X, [[np.nan], [np.nan], [1], [2]])


@pytest.mark.parametrize(
    ("text", "X"),
    [
        (",x1,x2\n0,2,5\n1,3,4\n", [[2, 5], [3, 4]]),
        (",X1,X2\n0,2,5\n1,3,4\n", [[2, 5], [3, 4]]),
        ("x2,x1,y\n5,2\n4,3\n", [[2, 5], [3, 4]]),
        ("1 2\n3 1\n4 0\n", [[1, 2], [3, 1], [4, 0]]),
    ],
)
def test_points_to_predict(read, text, X):
    like = read("x1,x2,y\n3,3,1\n4,3,1\n1,1,-1\n").schema
    assert read(text, like=like, labelled=False).X.tolist() == X


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2 3\n2 5\n3 4\n0 0\n", "dimension and the count"),
        ("x2,x1,a,b\n5,2\n4,3\n", "Line 1 has 4 columns"),
    ],
)
def test_doubtful_points_are_refused(read, refusal, text, cause):
    like = read("x1,x2,y\n3,3,1\n4,3,1\n1,1,-1\n").schema
    assert cause in refusal(text, like=like, labelled=False)


def test_a_workbook_in_the_old_format():
    """Written by xlwt: a page of notes, then a merged title, a gap and a number stored as text."""
    data = read_dataset(Path(__file__).with_name("melons.xls"))
    assert (data.features, data.y.tolist()) == (["密度", "含糖率"], ["是", "是", "否", "否"])
    expected = [[0.697, 0.46], [0.774, np.nan], [-0.5, 0.091], [2, 0.267]]
    np.testing.assert_array_equal(data.X, expected)


def test_a_lone_missing_value_keeps_its_row(read):
    schema = read("x,label\n1.5,a\n2.5,b").schema
    assert str(read('x\n""\n3\n', like=schema).X.tolist()) == "[[nan], [3.0]]"


def test_the_chinese_list_comma_separates(read):
    assert read("3、3、1\n4、3、1\n1、1、-1").X.tolist() == [[3, 3], [4, 3], [1, 1]]
