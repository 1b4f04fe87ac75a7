"""What lets pieces of a file be read apart and joined."""

import pickle

import numpy as np
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pyarrow import parquet

from rosenblatt import InputError, read_dataset
from rosenblatt.features.scaling import Scaling
from rosenblatt.features.statistics import Statistics
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.parts import settle, split_file, survey
from rosenblatt.reading.records import Records

ROWS = [(k / 8, "red" if k < 280 else "blue", k // 100) for k in range(300)]
CSV = (
    "A long title " * 20
    + "\n\nsize,colour,label\n"
    + "".join("{},{},{}\n".format(*row) for row in ROWS)
)
LIBSVM = "".join(f"{k // 100} {(k + 1) % 290}:{k}\n" for k in range(300))


def settled(path, size):
    parts = split_file(path, size)
    tallies = [pickle.loads(pickle.dumps(survey(part, path, Options()))) for part in parts]
    return parts, settle([path], tallies, Options())


@pytest.mark.parametrize("size", [100, 700])
@pytest.mark.parametrize(
    "text", [CSV, CSV.replace("\n", "\r\n"), LIBSVM, None], ids=lambda text: ""
)
def test_parts_add_up_to_the_file(tmp_path, text, size):
    path = str(tmp_path / "data")
    if text:
        (tmp_path / "data").write_bytes(text.encode())
    else:
        columns = dict(zip(["size", "colour", "label"], zip(*ROWS, strict=True), strict=True))
        parquet.write_table(pa.table(columns), path, row_group_size=50)
    whole, (parts, found) = read_dataset(path), settled(path, size)
    assert len(parts) > 2
    assert (found.schema.to_json(), found.n_rows) == (whole.schema.to_json(), 300)
    read = [read_dataset(part, like=found.schema) for part in parts]
    dense = [d.X if isinstance(d.X, np.ndarray) else d.X.toarray() for d in (whole, *read)]
    assert np.array_equal(np.vstack(dense[1:]), dense[0])
    assert np.array_equal(np.concatenate([data.codes for data in read]), whole.codes)


def test_a_fault_in_a_part_has_its_line_in_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr("rosenblatt.reading.opening.BLOCK_BYTES", 512)
    (tmp_path / "data").write_text(LIBSVM + "1 two\n")
    with pytest.raises(InputError, match="Line 301"):
        settled(str(tmp_path / "data"), 700)


@pytest.mark.parametrize("size", [1, 1e300, 1e-300])
def test_statistics_do_not_depend_on_the_cuts(size):
    random = np.random.default_rng(0)
    X = random.normal([0, 1e6, 3], [1, 1, 0], (200, 3))
    X[:, 0] *= np.geomspace(1e-4, 1, 200)
    X[:60, 1] = np.nan
    added, merged = Statistics(), Statistics()
    for rows in np.split(X * size, [0, 1, 50, 120]):
        added.add(as_records(rows))
        (alone := Statistics()).add(as_records(rows))
        merged.merge(alone)
    mean = np.nanmean(X, axis=0)
    deviation = np.where(np.isnan(X), mean, X).std(axis=0)
    for statistics in (added, merged):
        scaling = Scaling.of(statistics)
        assert_allclose(scaling.centre / size, mean)
        assert_allclose(scaling.scale, [*deviation[:2] * size, 1])
        assert statistics.n_missing == 60
    (whole := Statistics()).add(as_records(X * size))
    assert np.array_equal(Scaling.of(added).scale, Scaling.of(whole).scale)
    assert np.array_equal(Scaling.of(added).centre, Scaling.of(whole).centre)


def as_records(X):
    return Records(X, np.empty((len(X), 0), int), np.zeros(len(X), int))
