"""ARFF, as Weka reads it."""

import numpy as np
import pytest

from rosenblatt.reading.formats.arff import open_arff
from rosenblatt.reading.table import Request

HEAD = "@relation r\n@attribute a numeric\n@attribute y {p,q}\n@data\n"


def table_of(text):
    return open_arff([text.encode()])


def cells(table):
    return [row.cells for row in table.sample.rows]


def test_attributes_declare_their_kind():
    table = table_of(
        "@RELATION r\n@attribute region {NA,EU,AS}\n@attribute genes {AA Aa aa}\n"
        "@attribute zip STRING\n@attribute 'the day' date \"yyyy-MM-dd HH:mm\"\n"
        "@attribute year date yyyy\n@attribute size real [0, 9]\n@attribute class {none,1,2}\n"
        "@data\nNA,Aa,'02134',\"2001-04-03 12:12\",2001,1.5,none\n{5 2}\n"
    )
    assert (table.nominal, table.strings) == ({0, 1, 6}, {2, 3, 4})
    assert table.names[3] == "the day"
    assert cells(table) == [
        ["NA", "Aa", "02134", "2001-04-03 12:12", "2001", "1.5", "none"],
        ["NA", "AA", "", "", "", "2", "none"],
    ]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"'it\'s, 5\% {2}'", "it's, 5% {2}"),
        (r'"a\tb\nc\\n\"d"', 'a\tb\nc\\n"d'),
        (r"'\u00e9 % kept'", "é % kept"),
        ("'{5}'", "{5}"),
    ],
)
@pytest.mark.parametrize("row", ["1, %s", "1 %s", "{0 1, 1 %s}", "1,%s,{2}", "{0 1,1 %s} {2}"])
def test_quotes_and_escapes(row, written, meant):
    head = f"@relation r\n@attribute a numeric\n@attribute y {{{written}, b}}\n@data\n"
    assert cells(table_of(head + row % written + " % comment\n")) == [["1", meant]]


def test_instance_weights():
    def batch(rows):
        table = table_of(HEAD + rows)
        return next(table.batches(table, Request([0], [1], False)))

    weighted = batch("1,p,{5}\n2,q\n{0 3, 1 q}, { 0.5 }\n{}, {0}\n4 q {2}\n{0 5}\n")
    assert weighted.weights.tolist() == [5, 1, 0.5, 0, 2, 1]
    assert weighted.numbers[:, 0].tolist() == [1, 2, 3, 0, 4, 5]
    assert batch("1,p\n").weights is None


def test_missing_values(read):
    assert np.isnan(read(HEAD + "?,p\nNaN,q\n1,p\n").X[:, 0]).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,P", "Line 6, column 2 (y): 'P' does not fit the declared type, {p, q}"),
        ("{1 r}", "Line 6, column 2 (y): 'r' does not fit"),
        ("NA,p", "Line 6, column 1 (a): 'NA' does not fit the declared type, numeric"),
        ("1,p,{-1}", "Line 6 has the weight '-1'"),
        ("1,p,{heavy}", "Line 6 has the weight 'heavy'"),
        ("1,p,{1e999}", "Line 6 has the weight"),
        ("1,{2}", "Line 6 has 1 column"),
        ("{0 1, 0 2}", "no index twice"),
    ],
)
def test_a_row_that_breaks_the_declarations(refusal, row, message):
    assert message in refusal(f"{HEAD}1,p\n{row}\n2,q\n")


def test_a_type_that_cannot_be_read(refusal):
    assert "Line 2 should be" in refusal(HEAD.replace("numeric", "relational"))
