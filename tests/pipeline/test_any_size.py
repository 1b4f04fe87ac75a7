"""Where the rows lie does not change the quality, and the size loses no work."""

import os
import tracemalloc
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from rosenblatt import InputError, load_model, save_model, train
from rosenblatt.engine import voted
from rosenblatt.model.file import read_model

N_ROWS = 40_000


def draw(kind, random):
    """Rows in the order of the file."""
    X = random.normal(size=(N_ROWS, 6))
    score = X[:, 0] + X[:, 1]
    if kind == "many classes":
        centres = np.random.default_rng(1).normal(size=(40, 6))
        y = (X @ (centres.T / np.linalg.norm(centres, axis=1))).argmax(axis=1)
    elif kind == "nearly separable":
        y = (score > 0) ^ (np.arange(N_ROWS) % 9000 == 17)
    else:
        y = score + 0.15 * random.normal(size=N_ROWS) > (3.8 if kind == "rare" else 0)
    order = np.argsort({"drifting": score, "nearly separable": X[:, 5]}.get(kind, y), kind="stable")
    return X[order], y[order].astype(int)


def write(X, y):
    columns = {f"f{j}": column for j, column in enumerate(X.T)} | {"label": y}
    parquet.write_table(pa.table(columns), "rows.parquet", row_group_size=1000)
    return "rows.parquet"


@pytest.fixture
def sources(cli, monkeypatch):
    """Options for each source, with limits so small that these rows count as large."""
    monkeypatch.setattr("rosenblatt.reading.cache.CHUNK_BYTES", 300_000)
    monkeypatch.setattr("rosenblatt.reading.cache.BLOCKS_IN_CHUNK", 16)
    monkeypatch.setattr("rosenblatt.training.hard_rows.WHOLE_VALUES", 20_000)
    monkeypatch.setattr("rosenblatt.training.hard_rows.HARD_VALUES", 2_000)
    monkeypatch.setattr("rosenblatt.training.sources.cluster.PART_BYTES", 280_000)
    monkeypatch.setattr("rosenblatt.training.sources.cluster.SHARD_BYTES", 300_000)
    # Dask's own threads run the same graphs as its workers.
    monkeypatch.setattr("rosenblatt.training.cluster.client.local_client", lambda *_: nullcontext())
    return {"memory": {}, "stream": {"stream": True}, "cluster": {"workers": 2}}


@pytest.mark.parametrize("kind", ["sorted", "rare", "drifting", "nearly separable", "many classes"])
def test_every_source_is_as_good_as_memory(sources, kind):
    random = np.random.default_rng(0)
    path, (X, y) = write(*draw(kind, random)), draw(kind, random)
    recalls, passes, codes = {}, {}, np.unique(y, return_inverse=True)[1]
    for name, options in sources.items():
        cap = {"epochs": 5} if kind == "many classes" else {}
        models = [train(path, seed=seed, **options, **cap) for seed in range(2 if options else 4)]
        right = (np.bincount(codes, model.predict(X) == y) / np.bincount(codes) for model in models)
        recalls[name] = [np.mean(by_class) for by_class in right]
        passes[name] = max(model.n_iter_ for model in models)
    for name in sources:
        assert np.mean(recalls[name]) >= min(recalls["memory"]) - 0.015, recalls
        assert passes[name] <= 2 * passes["memory"], passes


@pytest.mark.parametrize("kind", ["nearly separable", "separable"])
def test_in_order_a_stream_stops_where_memory_does(sources, kind):
    X, y = draw("nearly separable", np.random.default_rng(0))
    if kind == "separable":
        X = X[np.abs(X[:, 0] + X[:, 1]) > 0.002]
        y = (X[:, 0] + X[:, 1] > 0).astype(int)
    options = {"no_shuffle": True, "algorithm": "plain"}
    one, other = (train(write(X, y), stream=stream, **options).report for stream in (False, True))
    assert one["verdict"] == other["verdict"] == kind.replace("nearly", "not")
    assert (one["w"], one["n_passes"]) == (other["w"], other["n_passes"])


@pytest.mark.parametrize("mode", [(), ("--stream",)])
def test_memory_follows_the_model_and_not_rows_times_classes(cli, mode):
    random = np.random.default_rng(0)
    path = write(random.normal(size=(12_000, 2)), np.arange(12_000) % 4000)
    words = ("train", path, "--epochs", 1, *mode, "-o", "m.npz", "--json")
    cli(*words)
    tracemalloc.start()
    report, evaluated = cli(*words).json, cli("evaluate", "m.npz", path, "--json").json
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 4000 * 8 / 2
    assert evaluated["accuracy"] == report["train_accuracy"]
    assert evaluated["commonest_errors"] == report["commonest_errors"]


def test_an_output_that_cannot_be_written_is_refused_first(cli):
    outcome = cli("train", "example:book", "-o", "m" * 300 + ".npz")
    assert "cannot be written" in outcome.err and "Read" not in outcome.err
    assert not os.listdir()


def test_the_model_is_saved_before_it_is_measured(cli, monkeypatch):
    def fail(*_):
        assert load_model("m.npz").converged_
        raise MemoryError

    monkeypatch.setattr("rosenblatt.pipeline.result.measure", fail)
    assert cli("train", "example:book", "-o", "m.npz").code == 2
    assert load_model("m.npz").score("example:book") == 1


@pytest.mark.parametrize("algorithm", ["plain", "averaged", "pocket", "voted", "kernel"])
@pytest.mark.parametrize("version", [1, 2])
def test_no_flipped_bit_changes_a_prediction(cli, algorithm, version):
    """A sample, densest in the zip directory. With FLIP_EVERY_BIT=1 it takes some minutes."""
    if version == 1:
        name = "command" if algorithm == "averaged" else algorithm
        whole = (Path(__file__).parents[1] / f"model/version-1/{name}.npz").read_bytes()
    else:
        rows = [{"a": k, "b": "uv"[k % 3 > 0], "label": k % 2} for k in range(6)]
        save_model(train(rows, algorithm=algorithm, epochs=2), "m.npz")
        whole = Path("m.npz").read_bytes()
    Path("m.npz").write_bytes(whole)
    model = read_model("m.npz")
    X = np.random.default_rng(0).normal(size=(5, model.n_features_in_))
    expected, is_thorough = model.decision_function(X), os.environ.get("FLIP_EVERY_BIT")
    directory = whole.index(b"PK\x01\x02")
    for bit in range(8 * len(whole)):
        if not is_thorough and bit % (7 if bit >= 8 * directory else 101):
            continue
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        Path("m.npz").write_bytes(damaged)
        try:
            scores = read_model("m.npz").decision_function(X)
        except InputError:
            continue
        assert np.array_equal(scores, expected), bit


def test_a_long_vote_is_measured_on_a_sample(cli, monkeypatch):
    random = np.random.default_rng(0)
    X = random.normal(size=(8000, 3))
    y = X[:, 0] + random.normal(size=len(X)) > 0
    y = np.where(np.arange(len(X)) % 800, y, 2)  # a rare class, far from the others
    X[y == 2, 1] += 9
    np.savetxt("rows.csv", np.column_stack([X, y]), "%.4f", ",", header="a,b,c,y", comments="")
    words = "train", "rows.csv", "--algorithm", "voted", "--epochs", 1, "-o", "m.npz"
    whole = cli(*words, "--json").json
    monkeypatch.setattr(voted, "MEASURING_WORK", 0)
    sampled = cli(*words, "--json").json
    assert "n_sampled" not in whole and sampled["n_sampled"] == pytest.approx(2000, rel=0.2)
    assert sampled["n_train"] == 8000 and sampled["n_updates"] == whole["n_updates"]
    assert sampled["train_accuracy"] == pytest.approx(whole["train_accuracy"], abs=0.03)
    for estimated, measured in zip(sampled["per_class"], whole["per_class"], strict=True):
        assert estimated["n_rows"] == measured["n_rows"]
    assert sampled["per_class"][2]["recall"] == whole["per_class"][2]["recall"] > 0
    assert "estimated from" in cli(*words).out
    assert f"of {sampled['n_sampled']:,} rows" in cli("inspect", "m.npz").out
