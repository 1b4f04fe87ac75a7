"""A real cluster: worker processes on loopback."""

import ipaddress
import os
import sys

import dask
import dask.array as da
import numpy as np
import psutil
import pytest
from scipy import sparse

import rosenblatt
from rosenblatt import AveragedPerceptron, Perceptron
from rosenblatt.training.cluster import shards
from rosenblatt.training.cluster.client import local_client
from rosenblatt.training.sources import cluster as cluster_files

fit = rosenblatt.dask.fit


@pytest.fixture(scope="module")
def client():
    with local_client(2) as client:
        yield client


def collections(by_label=False, rows=40_000, parts=10):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 8))
    y = (X[:, :3] + 0.3 * rng.normal(size=(rows, 3))).argmax(axis=1)
    order = np.argsort(y) if by_label else slice(None)
    return da.from_array(X[order], (rows // parts, -1)), da.from_array(y[order], rows // parts)


@pytest.mark.skipif(
    os.name == "nt" and "WINEPREFIX" in os.environ, reason="under Wine, psutil finds no ports"
)
def test_every_port_is_on_loopback(client):
    ours = [psutil.Process(), *psutil.Process().children(recursive=True)]
    ports = [c.laddr for p in ours for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert len(ports) >= 3
    assert all(ipaddress.ip_address(port.ip).is_loopback for port in ports)


def test_the_share_of_finished_tasks_is_told(client):
    shares = []
    assert shards.fetch([shards.task(abs, -n) for n in range(3)], shares.append) == [0, 1, 2]
    assert shares == sorted(shares) and shares[-1] == 1


def test_workers_do_without_scikit_learn(client):
    X, y = collections()
    model = fit(Perceptron(), X, y)
    assert (rosenblatt.dask.predict(model, X) == y).mean().compute() > 0.7
    assert not any(client.run(lambda: "sklearn" in sys.modules).values())


@pytest.mark.parametrize("width", [100, 20_000], ids=["weights in each task", "weights shared"])
def test_only_weights_travel(client, width):
    def block(seed):
        rng, each = np.random.default_rng(seed), 50
        starts = np.arange(10_001) * each
        parts = rng.normal(size=starts[-1]), rng.integers(width, size=starts[-1]), starts
        return sparse.csr_array(parts, (10_000, width))

    def received():
        logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log))
        return sum(transfer["total"] for log in logs.values() for transfer in log)

    X = da.arange(6, chunks=1).map_blocks(
        lambda seed: block(seed[0]), chunks=(10_000, width), new_axis=1, meta=block(0)[:0]
    )
    y = da.arange(60_000, chunks=10_000) % 2
    model, marks = AveragedPerceptron(max_iter=6, verbose=1), []
    model._show = lambda history: marks.append(received())
    fit(model, X, y)
    assert marks[-1] - marks[0] < block(0).data.nbytes / 2


def test_the_command_joins_a_scheduler_and_leaves_it_running(client, cli, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_files, "PART_BYTES", 50_000)
    monkeypatch.setattr(cluster_files, "SHARD_BYTES", 100_000)
    X, y = collections(by_label=True, rows=5_000)
    np.savetxt("rows.csv", np.c_[X.compute(), y.compute()], "%.4f", ",")
    words = "train", "rows.csv", "--epochs", 3, "--json"
    joined = cli(*words, "--scheduler", client.scheduler.address).json
    assert joined == cli(*words, "--workers", 1).json
    assert client.submit(abs, -1).result() == 1


@pytest.mark.parametrize("by_label", [False, True])
def test_a_killed_worker_changes_nothing(client, by_label):
    X, y = collections(by_label)
    with dask.config.set(scheduler="sync"):
        alone = fit(AveragedPerceptron(max_iter=4), X, y)
    client.wait_for_workers(2, timeout=60)
    killed = []

    def kill(history):
        if len(history) == 2:
            held = client.run(
                lambda dask_worker: (
                    sum(str(key).startswith("Shard") for key in dask_worker.data),
                    psutil.Process().pid,
                )
            )
            n_shards, pid = max(held.values())
            psutil.Process(pid).kill()
            killed.append(n_shards)

    model = AveragedPerceptron(max_iter=4, verbose=1)
    model._show = kill
    fit(model, X, y)
    assert killed[0] > 0
    assert np.array_equal(model.coef_, alone.coef_)
    assert np.array_equal(model.intercept_, alone.intercept_)
    assert model.history_ == alone.history_
