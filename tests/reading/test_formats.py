"""Excel, Parquet, NumPy and ARFF."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

FRAME = pd.DataFrame(
    {"size": [0.1, None, 3.0], "n": [1, 7, 2], "colour": ["red", "blue", None], "kind": [2, 4, 2]}
)
X = [[0.1, 1, 0, 1], [np.nan, 7, 1, 0], [3, 2, np.nan, np.nan]]


def saved(save, *args, **kwargs):
    save(file := io.BytesIO(), *args, **kwargs)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


ARFF = """% a comment
@RELATION things
@attribute size numeric
@attribute 'n' integer
@attribute colour{red, 'blue'}
@attribute kind {2,4}
@data
0.1, 1, "red", 2 % another
{0 ?, 1 7, 2 'blue', 3 4}
3,2,?,2
"""


@pytest.mark.parametrize(
    "content",
    [
        saved(FRAME.to_excel, index=False),
        saved(FRAME.to_excel, startrow=3, startcol=2),
        saved(FRAME.to_parquet),
        saved(
            FRAME.astype({"colour": "category", "kind": "category"}).set_axis([7, 3, 5]).to_parquet
        ),
        ARFF,
    ],
    ids=["xlsx", "xlsx with margins", "parquet", "parquet with an index", "arff"],
)
def test_formats_agree(read, content):
    data = read(content)
    assert np.array_equal(data.X, X, equal_nan=True)
    assert (data.features, data.classes) == (["size", "n", "colour"], ["2", "4"])
    assert data.y.tolist() == [2, 4, 2]


def test_sheets(read, refusal):
    book = workbook(
        Notes=[["Read me"]], Train=[[1, True], [2, False]], Test=[[3, 1], ["x", 0], [4, 0]]
    )
    data = read(book)
    assert (data.X.tolist(), data.classes) == ([[1], [2]], ["FALSE", "TRUE"])
    assert "Read the sheet Train" in data.summary[1]
    assert "Row 2, column 1: 'x' is not a number" in refusal(book, sheet="test")
    assert read(book, sheet="3").X.tolist() == [[1], [2]]
    assert "Choose from Sheet, Notes, Train, Test" in refusal(book, sheet="Other")


def test_a_vast_sheet_is_refused(refusal):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    assert "past the limit" in refusal(saved(book.save))


@pytest.mark.parametrize("far_value", [None, 1])
def test_far_cells_that_do_not_matter(read, refusal, far_value):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Data=[[1, 0], [2, 1]], Other=[[1, 2]])))
    for sheet in book:
        sheet["XFD1048576"].font = openpyxl.styles.Font(bold=True)
    book["Other"]["XFD1048576"] = far_value
    assert read(saved(book.save)).X.tolist() == [[1], [2]]
    book["Data"]["XFD1"] = book["Data"]["A1048576"] = 1
    assert "'Data' reach to column XFD and row 1048576" in refusal(saved(book.save))


def merged(rows, *ranges):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in ranges:
        book.active.merge_cells(cells)
    return saved(book.save)


def test_cells_merged_downwards_are_repeated(read):
    rows = [
        ["My fruit"],
        [],
        ["size", "n", "kind"],
        [1.5, 7, "a"],
        [2.5],
        [3.5, 8, "b"],
        [],
        [4.5, 9],
    ]
    data = read(merged(rows, "A1:C2", "B4:B5", "C4:C5", "A6:A7", "B6:B7", "C6:C12"))
    assert data.features == ["size", "n"]
    assert data.X.tolist() == [[1.5, 7], [2.5, 7], [3.5, 8], [4.5, 9]]
    assert data.y.tolist() == ["a", "a", "b", "b"]


def test_a_header_of_two_rows(read):
    rows = [["colour", "size", None, "kind"], [None, "width", "height"]]
    rows += [["red", 1.5, 2, "a"], ["blue", 3.5, 4, "b"]] * 2
    data = read(merged(rows, "A1:A2", "B1:C1", "D1:D2"))
    assert (data.features, data.y.tolist()) == (["colour", "width", "height"], ["a", "b"] * 2)


def test_parquet_values_are_checked(read, refusal):
    frame = pd.DataFrame({"a": [1, np.inf], "b": ["0.1", "2"], "y": [True, False]})
    assert "Row 2, column 1 (a): 'inf' is infinite" in refusal(saved(frame.to_parquet))
    data = read(saved(frame.to_parquet), drop="a", exact=True)
    assert (data.X.tolist(), str(data.exact[0][0])) == ([[0.1], [2]], "1/10")


def test_numpy_files(read, refusal):
    pictures, y = np.arange(48, dtype=np.uint8).reshape(12, 2, 2), np.array(["a", "b"] * 6)
    data = read(saved(np.savez_compressed, X=pictures, y=y))
    assert np.array_equal(data.X, pictures.reshape(12, 4))
    assert np.array_equal(data.y, y)
    assert read(saved(np.savez, X=pictures), like=data.schema).y is None
    assert read(saved(np.save, [[0.5, 1], [1.5, -1]])).y.tolist() == [1, -1]
    assert "y has the shape (3,)" in refusal(saved(np.savez, X=pictures, y=y[:3]))
    assert "Python objects" in refusal(saved(np.savez, X=pictures, y=y.astype(object)))
    assert "no X and y" in refusal(saved(np.savez, weights=pictures, header=y))
    assert "Row 2, column 1: 'inf'" in refusal(saved(np.savez, X=[[1], [np.inf]], y=[0, 1]))


def test_arff_declares_categories_and_its_errors_have_lines(read, refusal):
    head = "@relation r\n@attribute a {1,2}\n@attribute y {p,q}\n@data\n"
    assert read(head + "1,p\n2,q\n").schema.names == ["a=1", "a=2"]
    assert "Line 6 has 3 columns" in refusal(head + "1,p\n2,q,3\n")
    assert "Line 5 should hold pairs" in refusal(head + "{2 p}\n")
    assert "no data rows" in refusal(head)
