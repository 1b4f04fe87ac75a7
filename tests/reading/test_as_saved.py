"""One small table, saved in the ways that people save it."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from rosenblatt import InputError, read_dataset

HEADER = "height,weight,kind\n"
BODY = "1.5,1200.25,yes\n-2.25,30,no\n3,0.125,yes\n0.5,25,no\n"
TABLE = HEADER + BODY
X = [[1.5, 1200.25], [-2.25, 30], [3, 0.125], [0.5, 25]]
Y = ["yes", "no", "yes", "no"]
EUROPEAN = TABLE.replace(",", ";").replace(".", ",")


def numbered(header, form):
    return header + "".join(form.format(k, line) for k, line in enumerate(BODY.split(), 1))


SAVINGS = {
    "clean": TABLE,
    "no header": BODY,
    "semicolons": TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t"),
    "pipes": TABLE.replace(",", "|"),
    "aligned": TABLE.replace(",", "   ").replace("\n", " \n "),
    "spaces and tabs": BODY.replace(",y", "\ty").replace(",n", "\tn").replace(",", " "),
    "space after comma": TABLE.replace(",", ", "),
    "windows": TABLE.replace("\n", "\r\n"),
    "old mac": TABLE.replace("\n", "\r"),
    "doubled returns": TABLE.replace("\n", "\r\r\n"),
    "no last line end": TABLE.strip(),
    "dos end mark": TABLE + "\x1a",
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas and spaces": EUROPEAN.replace(";", " "),
    "decimal commas in quotes": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands commas": TABLE.replace("1200.25", '"1,200.25"'),
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\xa0200"),
    "blank lines": "\n\n" + TABLE.replace("no\n", "no\n  \n,,\n"),
    "comments": "# one, two, three\n" * 300 + TABLE.replace("no\n", "no\n% it's \"odd\n"),
    "comment as wide as a row": ("# two words\n" + BODY + "#of three words\n").replace(",", " "),
    "title": "Measured in May\n\n" + TABLE,
    "title and no header": "Measured in May\n" + BODY,
    "padded title": "Measured in May,,\nYear,2024,\n,,\n" + TABLE,
    "units": HEADER + "cm,kg,\n" + BODY,
    "dashes for units": HEADER + "-,-,-\n" + BODY,
    "group headings": "size,size,result\n" + TABLE,
    "excel hint": "sep=;\n" + EUROPEAN,
    "code fence": "```csv\n" + TABLE + "```\n",
    "trailing separators": TABLE.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",\n"),
    "margin": numbered("," + HEADER, ",{1}\n"),
    "numpy header": "# " + TABLE,
    "pandas index": numbered("," + HEADER, "{},{}\n"),
    "pandas index twice": numbered(",Unnamed: 0," + HEADER, "{0},{0},{1}\n"),
    "pandas numbered columns": numbered(",0,1,2\n", "{},{}\n"),
    "R row names": numbered('"height","weight","class"\n', '"{}",{}\n').replace(",", " "),
    "number sign": numbered("#," + HEADER, "{},{}\n"),
    "dimension and count": "2 4\n" + BODY.replace(",", " "),
    "full-width commas": TABLE.replace(",", "，"),
    "some full-width commas": TABLE.replace(",30", "，30"),
    "full-width digits": TABLE.replace("30", "３０"),
    "unicode minus": TABLE.replace("-", "−"),
    "exponents": TABLE.replace("30", "+3.0E+01"),
    "utf-8 with mark": BODY.encode("utf-8-sig"),
    "utf-16": TABLE.replace("\n", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(TABLE.encode()),
    "bz2": bz2.compress(TABLE.encode()),
    "xz": lzma.compress(TABLE.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_every_saving_gives_the_same_data(read, saving):
    data = read(SAVINGS[saving], exact=True)
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)
    assert data.exact == [[Fraction(value) for value in row] for row in X]
    assert data.X.flags.c_contiguous
    assert read(SAVINGS[saving], like=data.schema).X.tolist() == X


@pytest.mark.parametrize(
    "saving", ["title", "padded title", "units", "group headings", "numpy header"]
)
def test_the_header_is_found_among_other_lines(read, saving):
    assert read(SAVINGS[saving]).features == ["height", "weight"]


def test_skipped_lines_are_reported(read):
    assert "Skipped 1 title line: 2." in read(SAVINGS["units"]).summary[1]
    assert "Skipped 302 comment lines" in read(SAVINGS["comments"]).summary[1]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("身高,体重,及格\n1,2,是\n3,4,否\n", "utf-8"),
        ("身高,体重,及格\n1,2,是\n3,4,否\n", "gbk"),
        ("身高,体重,及格\n1,2,是\n3,4,否\n", "utf-16"),
        ("größe,höhe,art\n1,2,café\n3,4,thé\n", "cp1252"),
    ],
)
def test_encodings_are_found(read, text, encoding):
    header, *rows = (line.split(",") for line in text.split())
    data = read(text.encode(encoding))
    assert (data.features, data.y.tolist()) == (header[:2], [row[2] for row in rows])


def test_an_encoding_can_be_named(read, refusal):
    text = "1,да\n2,нет\n".encode("cp1251")
    assert read(text, encoding="cp1251").classes == ["да", "нет"]
    assert "not all utf-8 text" in refusal(text, encoding="utf-8")
    assert "no encoding called 'zip'" in refusal(text, encoding="zip")


def test_quoted_cells_hold_separators_quotes_and_line_breaks(read):
    data = read('x,note,y\n1,"a, ""b""",1\n2,"two\nlines",0\n3,plain,1\n')
    assert data.schema.categories == {"note": ['a, "b"', "plain", "two\nlines"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("# nothing\n", "only comments"),
        (HEADER, "no data rows"),
        ("1\n2\n3\n", "only one column"),
        (TABLE + "1,no\n", "Line 6 has 2 columns, but the table has 3"),
        (TABLE + "1,2,no,4\n", "Line 6 has 4 columns"),
        ("1.5,no\n" + BODY, "Line 1 has 2 columns"),
        (TABLE.replace("30", "thirty"), "Line 3, column 2 (weight): 'thirty' is not a number"),
        (BODY.replace("1.5", "abc"), "Line 1, column 1: 'abc' is not a number"),
        ("x,kind\nabc,a\n2,b\n3,c\n", "Line 2, column 1 (x): 'abc' is not a number"),
        (TABLE.replace("30", "3_0"), "'3_0' is not a number"),
        (TABLE.replace("30", "-inf"), "Line 3, column 2 (weight): '-inf' is infinite"),
        (TABLE.replace("30", "1e999"), "infinite or too large"),
        (TABLE.replace("30,no", '30,"no'), "Line 3 opens a quote"),
        ("a\tb\ty\n1,200\t1\t1\n2,500\t2\t0\n", "decimal comma or a thousands separator"),
        ("2 5\n" + BODY.replace(",", " "), "promises 5 rows, but there are 4"),
        ("id,x,y\n1,3,1\n2,4,1\n3,1,-1\nTotal,8,1\n", "Line 5 looks like a row of totals"),
        (TABLE + TABLE, "Line 6, column 1 (height): 'height' is not a number"),
        (bytes(range(256)) * 4, "neither text"),
        (bytes(4096), "neither text"),
        (np.random.default_rng(0).bytes(5000), "neither text"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        (gzip.compress(TABLE.encode())[:-12], "damaged or cut short"),
        (b"PK\x03\x04 and no more", "damaged or cut short"),
        (b"PAR1\x15 and no more", "cannot be read as a Parquet table"),
        (b"\xd0\xcf\x11\xe0 and no more", "cannot be read as a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_files_are_refused_with_the_place(refusal, content, message):
    assert message in refusal(content)


def test_standard_input(monkeypatch):
    packed = io.BytesIO(gzip.compress(TABLE.encode()))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(packed))
    data = read_dataset("-")
    assert data.X.tolist() == X
    assert data.summary == ["Read standard input: 4 rows, 2 features, label in column 3 (kind)."]


def test_exact_values_are_as_typed(read, refusal):
    typed = read("0.1,1\n0.30000000000000001,-1\n", exact=True).exact
    assert typed == [[Fraction(1, 10)], [Fraction(30000000000000001, 10**17)]]
    assert "row 2 has a missing value in column b" in refusal("a,b,y\n1,2,1\n3,?,0\n", exact=True)
    assert "limit for exact" in refusal("1e-9999,1\n2,-1\n", exact=True)


def test_the_gates_and_the_book():
    assert read_dataset("example:book").X.tolist() == [[3, 3], [4, 3], [1, 1]]
    assert read_dataset("example:and").y.tolist() == [-1, -1, -1, 1]
    assert read_dataset("example:xor").y.tolist() == [-1, 1, 1, -1]
    with pytest.raises(InputError, match="Choose from book, and, xor, iris"):
        read_dataset("example:nope")


@pytest.mark.parametrize("name", ["iris", "wine", "breast-cancer", "digits"])
def test_examples_are_those_of_scikit_learn(name):
    from sklearn import datasets

    theirs = getattr(datasets, f"load_{name.replace('-', '_')}")()
    ours = read_dataset(f"example:{name}")
    assert np.array_equal(ours.X, theirs.data)
    assert np.array_equal(ours.y, theirs.target_names[theirs.target])


def test_heavy_libraries_load_only_for_their_format(tmp_path):
    (tmp_path / "big.csv").write_text("1.5,2.5,a\n3.5,4.5,b\n" * 150_000)
    script = """if True:
        import sys
        from rosenblatt import read_dataset
        heavy = {"numba", "pandas", "pyarrow", "scipy", "sklearn", "python_calamine"}
        for name in "example:book", "example:iris", "big.csv":
            read_dataset(name)
            print(sorted(heavy & set(sys.modules)))"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["[]", "[]", "['numba', 'scipy']"]
