"""Files of many blocks, which the compiled scanner parses, and the limits."""

import bz2
import gzip
import re

import numpy as np
import pytest

from rosenblatt import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.parts import settle, split_file, survey
from rosenblatt.reading.reader import Reader
from rosenblatt.reading.scanning import rows as scanner

RANDOM = np.random.default_rng(1)
X = RANDOM.normal(size=(400, 3)) * 10.0 ** RANDOM.integers(-30, 30, (400, 3))
LINES = [f"{a!r},{b!r},{c!r},{'ab'[k % 2]}\n" for k, (a, b, c) in enumerate(X.tolist())]
TEXT = "".join(LINES)


def with_line(number, line):
    return "".join([*LINES[: number - 1], line, *LINES[number - 1 :]])


@pytest.mark.parametrize(
    "content",
    [
        "p,q,r,s\n" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", ",\n"),
        TEXT.replace(",", ", "),
        TEXT.replace(",", " \t ").replace("\n", " \n  "),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace("a", '"a"'),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode()),
        *(with_line(300, line) for line in ["\n", ",,,\n", "# 1,2,3,a\n"]),
        "".join(LINES[:300]) + "".join(LINES[300:]).replace("-", "−"),
    ],
    ids=lambda content: "",
)
def test_blocks_give_the_nearest_floats_on_the_fast_path(read, small_blocks, monkeypatch, content):
    results, parse = [], scanner.parse_block
    monkeypatch.setattr(scanner, "parse_block", lambda *a: results.append(r := parse(*a)) or r)
    data = read(content)
    assert np.array_equal(data.X, X)
    assert data.y.tolist() == ["a", "b"] * 200
    assert sum(result is not None for result in results) > len(results) / 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,2,a\n", "Line 300 has 3 columns"),
        ("1,two,3,a\n", "Line 300, column 2: 'two' is not a number"),
        ("1,2,1e999,a\n", "Line 300, column 3: '1e999' is infinite"),
        ("1,2,3,\n", "Line 300, column 4: the label is missing"),
        ('1,2,3,"a\n', "Line 300 opens a quote"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_fault_deep_in_the_file_has_its_line(refusal, small_blocks, line, message, end):
    assert message in refusal(with_line(300, line).replace("\n", end))


def test_what_first_appears_late(read, small_blocks):
    text = "a,b,c,y\n" + "1,,red,0\n" * 200 + "?,2.5,蓝色,1\n" * 2
    data = read(text.encode("gbk"))
    assert data.schema.names == ["a", "b", "c=red", "c=蓝色"]
    assert np.array_equal(data.X[199:201], [[1, np.nan, 1, 0], [np.nan, 2.5, 0, 1]], equal_nan=True)


def late_column(cells):
    rows = (f"{k % 7}.5,{cell},{k % 2}\n" for k, cell in enumerate([""] * 5000 + cells))
    return "a,b,y\n" + "".join(rows)


def test_numbers_that_begin_late_are_not_kept_as_words(tmp_path, small_blocks):
    values = [k / 8 for k in range(5000)]
    (path := tmp_path / "data").write_text(late_column([*values, "NA"]))
    reading = Reader([path], Options())
    data = reading.dataset()
    assert np.array_equal(data.X[:, 1], [np.nan] * 5000 + values + [np.nan], equal_nan=True)
    assert len(reading.parser.words.vocabularies[1].places) < 1200
    tallies = [survey(part, str(path), Options()) for part in split_file(str(path), 4000)]
    assert settle([str(path)], tallies, Options()).schema.names == ["a", "b"]


@pytest.mark.parametrize("place", [10, 3000])
def test_a_word_among_late_numbers_has_its_line(tmp_path, refusal, small_blocks, place):
    message = f"Line {5002 + place}, column 2 .b.: 'oops' is not a number"
    assert re.search(message, refusal(late_column([*range(place), "oops", *range(2000)])))
    path = str(tmp_path / "data")
    with pytest.raises(InputError, match=message):
        settle(
            [path], [survey(part, path, Options()) for part in split_file(path, 4000)], Options()
        )


def test_words_that_begin_late_are_pooled_or_asked_about(read, refusal, small_blocks, monkeypatch):
    text = late_column([f"w{k // 2}" for k in range(5000)])
    assert len(read(text).schema.pooled["b"]) == 2501
    monkeypatch.setattr("rosenblatt.reading.category_columns.MAX_VOCABULARY", 2000)
    assert "use: categorical=['b']" in refusal(text)
    assert len(read(text, categorical="b").schema.pooled["b"]) == 2501


def test_a_block_is_not_cut_inside_quotes(read, small_blocks):
    data = read('1.5,"two\nlines",0\n2.5,"three\nshort\nlines",1\n' * 200)
    assert data.X.tolist() == [[1.5, 0, 1], [2.5, 1, 0]] * 200


def test_limits(refusal, monkeypatch):
    many = range(limits.CLASSES + 1)
    assert "more than 10,000 different" in refusal("".join(f"1.5,c{k}\n" for k in many))
    codes = "".join(f"1.5,c{k % 1100},{k % 2}\n" for k in many)
    assert "is 1,000 categories" in refusal(codes, exact=True)
    assert "limit for a table" in refusal("1," * limits.COLUMNS + "1\n")
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 1 << 20)
    assert "expands to over 500 times" in refusal(bz2.compress(b"1,1\n" * 300_000))
    monkeypatch.setattr(limits, "LINE_BYTES", 1 << 20)
    assert "longer than 1 MB" in refusal("1" * (3 << 20))
    monkeypatch.setattr(limits, "CELLS", 11)
    assert "would have 4 columns" in refusal("a,b,0\nc,d,1\na,b,1", exact=True)
    monkeypatch.undo()
    monkeypatch.setattr(limits, "EXACT_CELLS", 3)
    assert "limit for exact" in refusal("1,2,0\n3,4,1", exact=True)


@pytest.mark.parametrize(("step", "n_readings"), [(50, 2), (20, 1)])
def test_scattered_bad_rows_are_found_in_one_reading(
    refusal, small_blocks, monkeypatch, step, n_readings
):
    readings, batches = [], Reader.batches
    monkeypatch.setattr(Reader, "batches", lambda self: readings.append(1) or batches(self))
    lines = ["1,two,3,a\n" if k % step == 0 else line for k, line in enumerate(LINES, 1)]
    message = refusal("".join(lines))
    assert len(readings) == n_readings
    assert message.endswith("350, 400]" if step == 50 else "Many more rows are faulty.")


def test_a_wide_table_with_many_faults_gives_a_short_error(refusal):
    rows = ["1.5," * 500 + "a", "2.5," * 500 + "b"] * 6
    rows[8] = "x," * 500 + "a"
    *shown, more, remedy = refusal("\n".join(rows)).splitlines()
    assert (len(shown), more) == (20, "… and 480 more.")
    assert remedy.endswith("skip_lines=[9]")


def test_names_are_folded_once_for_a_long_list_of_columns(read, monkeypatch):
    folded = []
    monkeypatch.setattr("rosenblatt.reading.table.fold", lambda w: folded.append(w) or w.lower())
    names = [f"g{k}" for k in range(400)]
    text = "\n".join([",".join([*names, "label"]), "1.5," * 400 + "a", "2.5," * 400 + "b"])
    assert read(text, drop=[name.upper() for name in names[1:]]).features == ["g0"]
    assert len(folded) < 10 * len(names)
