"""rosenblatt train --workers, and --scheduler."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import nullcontext

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.datasets import dump_svmlight_file

from rosenblatt.training.cluster import client as cluster_client
from rosenblatt.training.sources import cluster as cluster_files

COMMAND = [sys.executable, "-m", "rosenblatt", "train"]


@pytest.fixture
def on_threads(monkeypatch):
    """Small partitions, and Dask's threads in place of processes, which are slow to start."""
    monkeypatch.setattr(cluster_client, "local_client", lambda n_workers: nullcontext())
    monkeypatch.setattr(cluster_files, "PART_BYTES", 50_000)
    monkeypatch.setattr(cluster_files, "SHARD_BYTES", 200_000)


def table(rows=12_000):
    """Sorted by label, with gaps, and a category that first appears near the end."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 5)).round(4)
    y = (X[:, :3] + 0.2 * rng.normal(size=(rows, 3))).argmax(axis=1)
    frame = pd.DataFrame(X * [1, 100, 1, 1, 1] + 5).add_prefix("x").round(4)
    frame = frame.assign(kind=rng.choice(["p", "q"], rows), label=np.array(["a", "b", "c"])[y])
    frame = frame.sort_values("label", ignore_index=True)
    frame.loc[::500, "x4"], frame.loc[rows - 20 :, "kind"] = np.nan, "late"
    return frame


def write(form):
    frame = table()
    if form == "libsvm":
        X = frame[["x0", "x1", "x2"]].to_numpy() - 5
        dump_svmlight_file(X, frame.label.factorize()[0], "rows.libsvm", zero_based=False)
    elif form == "parquet":
        frame.to_parquet("rows.parquet", row_group_size=500)
    elif form == "csv":
        frame.to_csv("rows.csv", index=False)
    else:
        for label, rows in frame.groupby("label"):
            rows.to_csv(f"{label}.csv.gz", index=False)
        return [f"{label}.csv.gz" for label in "abc"]
    return [f"rows.{form}"]


@pytest.mark.parametrize("form", ["csv", "libsvm", "parquet", "a file for each class"])
def test_the_report_and_the_model_are_those_of_train(cli, on_threads, form):
    files = write(form)
    alone = cli("train", *files, "--json").json
    mixed = cli("train", *files, "--workers", 2, "--json", "-o", "model.npz").json
    for key in ("n_rows", "n_filled", "features", "classes", "algorithm", "verdict"):
        assert mixed[key] == alone[key]
    assert mixed["train_accuracy"] > alone["train_accuracy"] - 0.005
    assert mixed["log_loss"] < alone["log_loss"] + 0.02
    checked = [cli("evaluate", "model.npz", file, "--json").json for file in files]
    n_right = sum(part["accuracy"] * part["n_rows"] for part in checked)
    assert n_right == pytest.approx(mixed["train_accuracy"] * 12_000)


def test_the_witness_names_rows_of_the_file(cli, on_threads):
    result = cli("train", *write("csv"), "--workers", 2, "--split", 0.8, "--json").json
    assert (result["n_train"] + result["n_test"], round(result["n_test"], -1)) == (12_000, 2_400)
    assert result["test_accuracy"] > 0.85
    witness = table().iloc[np.array(result["witness_rows"]) - 1]
    witness[["x0", "x1", "x2", "x3", "x4", "kind", "label"]].to_csv("witness.csv", index=False)
    assert cli("train", "witness.csv", "--json").json["verdict"] == "not separable"


def test_parquet_is_shared_out_by_its_size_when_read(cli, on_threads):
    pd.concat([table(10)] * 4000).to_parquet("rows.parquet", row_group_size=4000)
    assert os.path.getsize("rows.parquet") < cluster_files.SHARD_BYTES
    assert "4 partitions" in cli("train", "rows.parquet", "--workers", 2, "--epochs", 1).err


def test_a_test_file_without_labels_is_refused_before_training(cli, on_threads):
    table(100).drop(columns="label").to_csv("new.csv", index=False)
    outcome = cli("train", *write("csv"), "--workers", 2, "--test", "new.csv")
    assert "no label column" in outcome.err and "Training on" not in outcome.err


def test_line_breaks_in_cells_that_begin_late(cli, on_threads, monkeypatch):
    monkeypatch.setattr("rosenblatt.reading.parts.BLOCK_BYTES", 1000)
    frame = table()
    frame.loc[1000:, "kind"] = "one\ntwo\nthree"
    frame.to_csv("rows.csv", index=False)
    assert (
        cli("train", "rows.csv", "--workers", 2, "--epochs", 1, "--json").json["n_rows"] == 12_000
    )


def test_a_small_file_gives_one_machines_model(cli, on_threads, tmp_path):
    words = "train", "example:iris", "--split", 0.6, "--no-shuffle", "--epochs", 5, "--json"
    alone, mixed = cli(*words).json, cli(*words, "--workers", 2, "--plot", "iris.png").json
    assert np.array(mixed["w"]) == pytest.approx(np.array(alone["w"]))
    assert mixed["confusion"] == alone["confusion"]
    assert (tmp_path / "iris.png").stat().st_size


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["example:iris", "--algorithm", "pocket"], "pocket algorithm cannot"),
        (["example:iris", "--kernel", "rbf"], "kernel algorithm cannot"),
        (["example:iris", "--order", "first"], "the order 'first'"),
        (["-"], "pipe"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_refusals(cli, on_threads, words, message):
    outcome = cli("train", *words, "--workers", 2)
    assert outcome.code == 2
    assert message in outcome.err


def test_far_more_workers_than_cores_are_refused(cli):
    assert "at most" in cli("train", "example:iris", "--workers", 100_000).err


def test_a_scheduler_that_does_not_answer(cli, monkeypatch):
    monkeypatch.setattr(cluster_client, "WAIT_SECONDS", 0.3)
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        outcome = cli("train", "example:iris", "--scheduler", address)
    assert outcome.code == 2
    assert outcome.err.startswith(f"rosenblatt: error: No Dask scheduler answers at {address}.")


def test_a_workers_error_is_the_usual_message_and_nothing_else(cli, tmp_path):
    (tmp_path / "bad.libsvm").write_text("1 1:1\n-1 2:1\n" * 50 + "1 1:x\n")
    done = subprocess.run(
        [*COMMAND, "bad.libsvm", "--workers", "1"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (2, cli("train", "bad.libsvm").err)


def test_a_lost_scheduler_is_one_sentence():
    with cluster_client.local_client(1) as client:
        words = ["example:xor", "--epochs", "1000000", "--scheduler", client.scheduler.address]
        command = subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True)
        assert any(line.startswith("Training on") for line in command.stderr)
    with command:
        message = "rosenblatt: error: The connection to the Dask scheduler was lost.\n"
        assert (command.stderr.read(), command.wait()) == (message, 2)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_or_kill_leaves_no_process_and_no_file(tmp_path, monkeypatch, number):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    words = ["example:xor", "--workers", "2", "--epochs", "1000000", "-o", tmp_path / "model.npz"]
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True) as command:
        assert any(line.startswith("Training on") for line in command.stderr)
        children = psutil.Process(command.pid).children(recursive=True)
        time.sleep(0.2)
        for child in children if number == signal.SIGINT else ():  # as a terminal does
            child.send_signal(number)
        command.send_signal(number)
        assert (command.stderr.read(), command.wait()) == ("Interrupted.\n", 130)
    assert len(children) >= 2
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(children, 1)[1])
    assert not list(tmp_path.iterdir())
