import io
import re
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from rosenblatt import InputError, load_model, read_dataset, train

START = datetime(2021, 1, 1, tzinfo=UTC)
TIMES = [START + timedelta(minutes=2711 * k) for k in range(400)]


def table(cells):
    return "when;size;label\n" + "".join(f"{c};{k % 7}.5;{k % 2}\n" for k, c in enumerate(cells))


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y/%m/%d %H:%M", "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M %p", "%d.%m.%Y %H:%M:%S", "%d-%b-%Y %H:%M", "%B %d, %Y %I:%M%p",
        "%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S +0000 %Y", "%Y年%m月%d日 %H时%M分",
        "%d/%b/%Y:%H:%M:%S +0000", "%Y%m%dT%H%M%S", "%d-%b-%y %I.%M.%S %p", "%d%b%Y %H:%M",
        "%B %d, %Y at %I:%M %p",
    ],
)  # fmt: skip
@pytest.mark.parametrize("block", [1 << 12, 1 << 20])
def test_times_in_many_forms(read, form, block, monkeypatch):
    monkeypatch.setattr("rosenblatt.reading.opening.BLOCK_BYTES", block)
    # Windows cannot give `strftime` Chinese characters.
    cells = [re.sub("%.", lambda code, t=time: t.strftime(code[0]), form) for time in TIMES]
    for some in (cells, [cell.replace("/0", "/").removeprefix("0") for cell in cells]):
        assert read(table(some)).X[:, 0].tolist() == [time.timestamp() for time in TIMES]


def test_dates_alone_times_alone_and_offsets(read):
    cells = ["2024-02", "Mar 2024", "1st April 2024", "?", "0000-00-00", "2024-05-01T08:00+08:00"]
    expected = [datetime(2024, month, 1, tzinfo=UTC).timestamp() for month in (2, 3, 4, 5)]
    assert_array_equal(read(table(cells)).X[:, 0], [*expected[:3], np.nan, np.nan, expected[3]])
    assert read(table(["0:30", "12:00 am", "下午1:00", "23:59:59"])).X[:, 0].tolist() == [
        1800, 0, 46_800, 86_399,
    ]  # fmt: skip


@pytest.mark.parametrize(
    "cells",
    [
        ["1.2.10", "1.3.11"],
        ["10-14", "5-9"],
        ["2019-20", "2020-21"],
        ["May", "June"],
        ["45:10", "12:30"],
        ["09:00-10:00", "10:00-11:00"],
        ["1:10", "1:20"],
        ["2008-09", "2009-10"],
        ["10-10-10", "5-10-10"],
    ],
)
def test_what_only_looks_like_a_date_is_a_category(read, cells):
    assert list(read(table([*cells, cells[0]] * 10)).schema.categories) == ["when"]


def test_the_order_is_settled_by_the_last_row_or_asked_about(read, refusal, small_blocks):
    cells = ["03/04/2024", "2024-03-04"] * 3000
    march, april = (datetime(2024, *day, tzinfo=UTC).timestamp() for day in ((3, 4), (4, 3)))
    assert read(table([*cells, "13/04/2024"])).X[:2, 0].tolist() == [april, march]
    assert read(table([*cells, "04/13/2024"])).X[:2, 0].tolist() == [march, march]
    assert "Line 2, column 1 (when): '03/04/2024' may have" in refusal(table(cells))
    assert read(table(cells), day_first=True).X[0, 0] == april
    assert "Use one order" in refusal(table([*cells, "04/13/2024", "13/04/2024"]))
    assert "Line 6002" in refusal(table([*cells, "2023-02-29"]), day_first=True)
    assert read("a,b,y\n03/04/2024,13/04/2024,0\n03/04/2024,01/05/2024,1\n").X[0, 0] == april


def test_a_model_remembers_the_order(tmp_path):
    text = table(time.strftime("%d/%m/%Y") for time in TIMES)
    for stream in (False, True):
        train(io.StringIO(text), output=tmp_path / "m.npz", stream=stream)
        model = load_model(tmp_path / "m.npz")
        rows = [{"when": when, "size": 1} for when in ("03/04/2021", "2021-04-03", "04/03/2021")]
        scores = [model.decision_function(row)[0] for row in rows]
        assert scores[0] == scores[1] != scores[2]
    with pytest.raises(InputError, match="may have the day or the month first"):
        train(io.StringIO(table(TIMES))).predict(rows[0])


def test_typed_times_are_the_same_as_their_text(tmp_path):
    local = [time.astimezone(timezone(timedelta(hours=8))) for time in TIMES]
    frame = pd.DataFrame(
        {"when": [*local[1:], None], "day": [t.date() for t in TIMES], "y": [0, 1] * 200}
    )
    frame.to_csv(tmp_path / "a.csv", index=False)
    expected = read_dataset(tmp_path / "a.csv").X
    assert expected[0, 0] == TIMES[1].timestamp()
    for source in (frame, frame.to_dict("records")):
        assert_array_equal(read_dataset(source).X, expected)


def test_hours_weekdays_months_and_durations_are_learnt():
    times = pd.Series(
        pd.to_datetime(np.random.default_rng(0).integers(10**9, 11 * 10**8, 3000), unit="s")
    )
    for label in (
        times.dt.hour.between(9, 17),
        times.dt.weekday > 4,
        times.dt.month.isin([1, 7, 12]),
    ):
        model = train(pd.DataFrame({"when": times, "label": label}), split=0.8)
        assert model.report["test_accuracy"] > 0.99
    weights = dict(zip(model.schema.names, model.coef_[0], strict=True))
    assert weights["when=July"] > 0 > weights["when=June"]
    days = pd.to_timedelta(np.arange(3000) % 400, "D")
    frame = pd.DataFrame({"joined": times, "seen": times + days, "label": days.days > 200})
    later = frame.assign(
        joined=frame.joined + pd.Timedelta(days=2000), seen=frame.seen + pd.Timedelta(days=2000)
    )
    assert train(frame).score(later) > 0.9


def test_a_short_span_does_not_mislead_a_later_month():
    size = np.random.default_rng(0).normal(size=500)
    frame = pd.DataFrame(
        {"when": pd.date_range("2024-02-05", periods=500, freq="5min"), "size": size}
    )
    model = train(frame.assign(label=size > 1))
    assert model.schema.dates["when"].cycles == ("hour",)
    assert model.score(frame.assign(when=frame.when + pd.Timedelta(days=90)), size > 1) > 0.95


def test_a_file_cannot_turn_the_models_order_silently():
    model = train(io.StringIO(table(time.strftime("%d/%m/%Y") for time in TIMES)))
    assert len(model.predict([{"when": "01/13/2022", "size": 1}])) == 1
    with pytest.raises(InputError, match="month first, unlike the dates in training"):
        model.predict([{"when": when, "size": 1} for when in ("01/09/2022", "01/13/2022")])


def test_dates_that_are_easily_mistaken(read, refusal):
    assert "year of two digits" in refusal(table(time.strftime("%y/%m/%d") for time in TIMES))
    rows = "".join(f"0.5,{time:%Y-%m-%d %H:%M},{k % 2}\n" for k, time in enumerate(TIMES))
    assert list(read(rows).schema.dates) == ["x2"]  # 03:54 is no LIBSVM pair
    late = table([""] * 6000 + TIMES)
    assert "use: dates=['when']" in refusal(late)
    assert read(late, dates="when").X[-1, 0] == TIMES[-1].timestamp()
    months = "".join(f"{k % 7}.5,{'mff'[k % 3]},2020-0{k % 4 + 1}\n" for k in range(60))
    assert read("size,sex,cohort\n" + months).schema.label == "cohort"


def test_a_last_column_that_is_often_empty_is_not_taken_for_the_label(refusal):
    rows = "".join(f"{k % 2}\t{k}.5\t{['', 'a', 'b', '', 'c'][k % 5]}\n" for k in range(100))
    assert "use: label=1" in refusal(rows)
