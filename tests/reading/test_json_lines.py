import gzip
import json

import numpy as np
from numpy.testing import assert_array_equal

from rosenblatt import train

ROWS = [
    {
        "size": k / 4,
        "shop": {"town": "ab"[k % 2], "open": k % 3 == 0},
        "at": [k % 5, 2.5],
        "y": k % 2,
    }
    for k in range(60)
]


def lines(rows):
    return "".join(json.dumps(row) + "\r\n" for row in rows)


def test_it_is_the_table_with_flat_keys(read):
    table = "size,shop.town,shop.open,at.0,at.1,y\n" + "".join(
        f"{k / 4},{'ab'[k % 2]},{k % 3 == 0},{k % 5},2.5,{k % 2}\n" for k in range(60)
    )
    for content in (
        lines(ROWS),
        "\ufeff" + lines(ROWS) + "\n",
        gzip.compress(lines(ROWS).encode()),
    ):
        data = read(content)
        assert data.schema.names == read(table).schema.names
        assert_array_equal(data.X, read(table).X)


def test_keys_may_be_absent_null_late_or_in_another_order(read, small_blocks, tmp_path):
    rows = [{"a": k + 0.5, "b": 1.5, "label": k % 2} for k in range(200)]
    rows[1:3] = {"label": 1, "a": None}, {"b": 7, "label": 0, "a": 3}
    rows[-1]["extra"] = 1
    data = read(lines(rows))
    assert_array_equal(data.X[1:3], [[np.nan, np.nan], [3, 7]])
    assert "first rows lack: extra" in data.summary[1]
    model = train([{"a": k, "b": 1, "c": 2, "y": k > 4.5} for k in (1.5, 2.5, 7.5, 8.5)])
    (tmp_path / "new").write_text('{"a": 9, "c": 2}')
    assert model.predict(tmp_path / "new").tolist() == ["True"]


def test_a_bad_line_is_named(read, refusal):
    text = lines(ROWS) + '{"size": 1, "sh\n'
    assert "Line 61 is not valid JSON" in refusal(text)
    assert len(read(text, skip_lines=61).y) == 60
    assert "Line 61 is not a JSON object" in refusal(lines(ROWS) + "[1]\n")
    assert "nested too deeply" in refusal(lines(ROWS) + "[" * 100_000)
    assert "JSON Lines" in refusal(json.dumps(ROWS, indent=1))


def test_numbers_that_a_float_cannot_hold_are_named(refusal):
    for value in ("1e999", "Infinity", "1" + "0" * 400):
        assert "Line 61" in refusal(lines(ROWS) + '{"size": ' + value + ', "y": 1}\n')
