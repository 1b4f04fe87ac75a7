"""Data frames, lists of dicts, what Parquet declares, and open files."""

import datetime
import gzip
import io
import subprocess
import sys
from contextlib import ExitStack
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import csv, parquet

from rosenblatt import InputError
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.detection import open_source
from rosenblatt.reading.formats.frames import is_frame
from rosenblatt.reading.table import Request

SIZES = np.random.default_rng(0).normal(size=300).round(9).tolist()
TEXT = "size,n,colour,sold\n,1,,True\n" + "".join(
    f"{size!r},{k},{['red', ' 蓝色'][k % 2]},{k % 3 == 0}\n" for k, size in enumerate(SIZES)
)
STACK = ExitStack()


@pytest.fixture(autouse=True)
def close_files():
    with STACK:
        yield


def table_of(source):
    return open_source(source, Options(), [], STACK)[0]


def contents(table, numbers=(), texts=()):
    """The bytes of the numbers, and each text column's words."""
    batches = list(table.batches(table, Request(list(numbers), list(texts), False)))
    words = [
        [b.texts[k].words[code].strip() for b in batches for code in b.texts[k].codes]
        for k in range(len(texts))
    ]
    return np.vstack([batch.numbers for batch in batches]).tobytes(), words


def words(source, column=0):
    table = table_of(source)
    found = contents(table, texts=[column])[1][0]
    assert found == [row.cells[column] for row in table.sample.rows]
    return found


def as_parquet(data):
    parquet.write_table(pa.table(data), file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def pandas_frame():
    return pd.read_csv(io.StringIO(TEXT))


def arrow_table():
    return csv.read_csv(io.BytesIO(TEXT.encode()))


@pytest.mark.parametrize(
    "make",
    [
        pandas_frame,
        lambda: pandas_frame().astype(object),
        lambda: pandas_frame().convert_dtypes(),
        lambda: pandas_frame().convert_dtypes(dtype_backend="pyarrow"),
        lambda: pandas_frame().set_axis(pd.Index(range(900, 599, -1), name="key")),
        lambda: pandas_frame().to_dict("records"),
        lambda: pytest.importorskip("polars").read_csv(TEXT.encode()),
        arrow_table,
        lambda: arrow_table().to_batches()[0],
        lambda: pa.Table.from_batches(arrow_table().to_batches(7)),
        lambda: as_parquet(arrow_table()),
        lambda: io.BytesIO(gzip.compress(TEXT.encode("gbk"))),
    ],
)
def test_every_source_gives_what_the_csv_gives(make):
    table, expected = table_of(make()), table_of(io.StringIO(TEXT))
    assert table.header == expected.header
    assert [row.cells for row in table.sample.rows] == [row.cells for row in expected.sample.rows]
    assert contents(table, [0, 1], [2, 3]) == contents(expected, [0, 1], [2, 3])


def test_a_frame_of_several_batches():
    frame = pd.DataFrame(np.arange(2_500_000.0).reshape(2500, 1000))
    table = table_of(frame)
    assert table.header[:2] == ["0", "1"]
    assert contents(table, [0, 999])[0] == frame[[0, 999]].to_numpy().tobytes()


def test_what_is_a_frame():
    assert all(map(is_frame, [pd.DataFrame(), pa.table({}), [{"a": 1}], ({"a": 1},)]))
    assert not any(map(is_frame, ["a.csv", ["a.csv"], [], [[1]], np.ones((2, 2)), io.StringIO()]))


def test_lists_of_dicts():
    table = table_of(
        [
            {"a": np.float32(0.5), 7: np.True_},
            {"c": np.str_("x "), "a": float("nan"), 7: None},
            {"a": np.int64(3), "c": pd.NA},
        ]
    )
    assert table.header == ["a", "7", "c"]
    assert [row.cells for row in table.sample.rows] == [
        ["0.5", "True", ""],
        ["", "", "x"],
        ["3", "", ""],
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([{"a": 1}, [2]], "Row 2 is of type list"),
        ([{}], "no data rows"),
        (pd.DataFrame({"a": []}), "no data rows"),
        (pd.DataFrame(index=[1, 2]), "no data rows"),
        (pd.DataFrame({"a": [1, np.inf]}), r"Row 2, column 1 \(a\): 'inf' is infinite"),
        (pd.DataFrame({"a": [1, "one"]}), r"Row 2, column 1 \(a\): 'one' is not a number"),
        (pa.table({"a": [[1, 2], [3]]}), "several values"),
    ],
)
def test_bad_frames(data, message):
    with pytest.raises(InputError, match=message):
        contents(table_of(data), [0])


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, "a", 2.5, None, True, 2**70], ["1", "a", "2.5", "", "True", str(2**70)]),
        ([None, None], ["", ""]),
        ([1.0, np.nan], ["1.0", ""]),
        (np.array([0.5], np.float16), ["0.5"]),
        (pd.Categorical([3, None, 1]), ["3", "", "1"]),
        (pd.Categorical([None, None]), ["", ""]),
        (pd.Categorical(["b", None, 1]), ["b", "", "1"]),
        (pd.cut([1, 7], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
        (pd.period_range("2020-01", periods=1, freq="M"), ["2020-01"]),
        (pd.arrays.SparseArray([0, 2]), ["0", "2"]),
        (pd.to_datetime(["2020-01-02 03:04:05", None]), ["2020-01-02 03:04:05", ""]),
    ],
)
def test_pandas_types(values, expected):
    assert words(pd.DataFrame({"a": values})) == expected


def test_polars_types():
    pl = pytest.importorskip("polars")
    for dtype in (pl.Categorical, pl.Enum(["2", "1"]), pl.Object):
        assert words(pl.DataFrame([pl.Series(["1", None, "2"], dtype=dtype)])) == ["1", "", "2"]
    assert words(pl.DataFrame([pl.Series([1, None], dtype=pl.Int128)])) == ["1", ""]


@pytest.mark.parametrize("convert", [as_parquet, pa.table])
def test_the_index_and_categories_are_declared(convert):
    frame = pd.DataFrame(
        {"zip": pd.Categorical(["10", "20"]), "floor": pd.Categorical([1, 2]), "n": [1, 2]},
        index=pd.MultiIndex.from_tuples([(7, "a"), (3, "b")], names=[None, "key"]),
    )
    table = table_of(convert(frame))
    assert (table.nominal, table.row_names) == ({0, 1}, {3, 4})
    assert table_of(convert(frame.reset_index(drop=True))).row_names == set()
    assert (table_of(frame).nominal, table_of(frame).width) == ({0, 1}, 3)


def test_parquet_decimals():
    values = pa.array(map(Decimal, ["0", "100", "-1.5", "1e-10"]), pa.decimal128(38, 10))
    assert words(as_parquet({"a": values})) == ["0", "100", "-1.5", "0.0000000001"]


def test_a_time_zone_is_never_looked_up():
    times = pa.array([datetime.datetime(2020, 1, 2, 3), None], pa.timestamp("ns"))
    zoned = times.view(pa.timestamp("ns", "No/Such_Zone"))
    assert words(as_parquet({"a": zoned})) == ["2020-01-02 03:00:00Z", ""]


def test_dicts_and_parquet_import_no_frame_library(tmp_path):
    parquet.write_table(arrow_table(), tmp_path / "data")
    code = (
        "import sys, rosenblatt\n"
        "from rosenblatt.reading.formats.frames import is_frame, open_frame\n"
        "assert is_frame([{'a': 1}]) and not is_frame('a') and open_frame([{'a': 1}], None)\n"
        "assert 'pyarrow' not in sys.modules\n"
        "rosenblatt.read_dataset(sys.argv[1])\n"
        "assert not {'pandas', 'polars'} & sys.modules.keys()"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "data"]).returncode == 0


@pytest.mark.parametrize("mode", [{"mode": "rb"}, {"mode": "r", "encoding": "gbk"}])
def test_an_open_file_is_read_from_its_position_and_left_open(tmp_path, small_blocks, mode):
    (tmp_path / "data").write_bytes(("read before\n" + TEXT).encode("gbk"))
    with open(tmp_path / "data", **mode) as file:
        file.readline()
        with ExitStack() as stack:
            table, _ = open_source(file, Options(encoding="gbk"), [], stack)
            assert contents(table, texts=[2])[1] == [[""] + ["red", "蓝色"] * 150]
        del table
        assert not file.closed


def test_an_open_file_that_cannot_be_read():
    with pytest.raises(InputError, match="encoding that it was opened with"):
        table_of(io.TextIOWrapper(io.BytesIO(TEXT.encode("gbk")), "utf-8"))
    (closed := io.StringIO()).close()
    with pytest.raises(InputError, match="not open for reading"):
        table_of(closed)
