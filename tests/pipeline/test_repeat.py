"""`train --repeat`, against every order of a few rows."""

import io
import itertools
import statistics
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from wcwidth import wcswidth

from rosenblatt import load_model, train
from rosenblatt.training import loop

AND = [((0, 0), -1), ((0, 1), -1), ((1, 0), -1), ((1, 1), 1)]


def updates_in_cycles(rows):
    w, n_updates, before = np.zeros(3), 0, -1
    while n_updates > before:
        before = n_updates
        for x, y in rows:
            if y * (w @ [*x, 1]) <= 0:
                w, n_updates = w + y * np.array([*x, 1]), n_updates + 1
    return n_updates


@pytest.fixture
def noisy():
    random = np.random.default_rng(0)
    for name, n_rows in (("train.csv", 80), ("test.csv", 50)):
        X = random.normal(2, 1, (n_rows, 2))
        y = np.sign(X[:, 0] - X[:, 1] + random.normal(0, 0.7, n_rows))
        np.savetxt(name, np.column_stack([X, y]), "%.4g", ",")


def test_the_bare_command_is_the_plain_rule_in_fixed_random_cycles(cli):
    exact = Counter(map(updates_in_cycles, itertools.permutations(AND)))
    runs = cli("train", "example:and", "--repeat", 2400, "--json").json["repeat"]
    spread, values = runs["n_updates"], runs["n_updates"]["values"]
    found = Counter(values)
    assert found.keys() == exact.keys() and runs["n_converged"] == runs["n_runs"] == len(values)
    assert all(abs(found[n] - 100 * exact[n]) < 40 * exact[n] ** 0.5 for n in exact)
    figures = statistics.mean, statistics.pstdev, min, statistics.median, max
    given = [spread[name] for name in ("mean", "std", "min", "median", "max")]
    assert given == pytest.approx([figure(values) for figure in figures])
    reshuffled = train("example:and", repeat=300, shuffle="always").report["repeat"]
    assert set(reshuffled["n_updates"]["values"]) - exact.keys()


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "plain", "shuffle": "once"},
        {"algorithm": "plain", "shuffle": "once", "order": "first", "max_updates": 30},
        {"algorithm": "pocket", "order": "random", "max_updates": 20},
        {"algorithm": "averaged", "shuffle": "always"},
        {"kernel": "rbf", "shuffle": "once", "epochs": 2},
    ],
    ids=str,
)
def test_each_run_is_the_single_run_of_its_seed(noisy, options):
    runs = train("train.csv", test="test.csv", repeat=4, seed=5, **options).report["repeat"]
    assert runs["seeds"][0] == 5 and len(set(runs["seeds"])) == 4
    for run, seed in enumerate(runs["seeds"]):
        one = train("train.csv", test="test.csv", no_scale=True, seed=seed, **options).report
        assert runs["n_updates"]["values"][run] == one["n_updates"]
        for rows in ("train", "test"):
            error = runs[f"{rows}_error"]["values"][run]
            assert error == pytest.approx(1 - one[f"{rows}_accuracy"])


def test_the_histogram_counts_every_run(noisy):
    model = train("train.csv", split=0.7, repeat=200)
    runs = model.report["repeat"]
    assert runs["test_error"]["values"][0] == pytest.approx(1 - model.report["test_accuracy"])
    for spread in (runs["n_updates"], runs["test_error"]):
        bins, values = spread["histogram"], spread["values"]
        counted = [sum(b["min"] <= value <= b["max"] for value in values) for b in bins]
        assert [b["n_runs"] for b in bins] == counted and sum(counted) == 200
        assert 3 < len(bins) <= 20


def test_only_the_first_run_looks_for_a_proof(noisy, monkeypatch):
    calls, real = [], loop.look_for_proof
    monkeypatch.setattr(loop, "look_for_proof", lambda *given: calls.append(1) or real(*given))
    assert train("train.csv", repeat=30).report["repeat"]["n_converged"] == 0
    assert len(calls) == 1


def test_a_test_set_from_a_pipe_and_the_first_model(cli, noisy, monkeypatch):
    from_file = cli("train", "train.csv", "--test", "test.csv", "--repeat", 5, "--json").json
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("test.csv").read_bytes())))
    piped = cli("train", "train.csv", "--test", "-", "--repeat", 5, "--json", "-o", "m.npz")
    assert piped.json == from_file and "Saved the first run's model" in piped.err
    assert load_model("m.npz").n_updates_ == from_file["repeat"]["n_updates"]["values"][0]


def test_a_sparse_test_file(tmp_path):
    (rows := tmp_path / "a.libsvm").write_text("1 2:1\n-1 3:1\n1 1:1 2:1\n-1 1:1 3:2\n")
    runs = train(rows, test=rows, repeat=5).report["repeat"]
    assert runs["test_error"]["values"] == [0] * 5


def test_the_report_and_the_picture(cli):
    out = cli("train", "example:and", "--repeat", 50, "--plot", "runs.svg").out
    assert "plain, on the raw numbers" in out and "50 of 50 runs" in out and "#" * 40 in out
    assert "50 of 50 runs converged" in Path("runs.svg").read_text("utf-8")
    chinese = cli("train", "example:and", "--repeat", 50, "--lang", "zh").out
    spreads = chinese.split("\n\n")[1].splitlines()
    assert "中位数" in spreads[0] and len(set(map(wcswidth, spreads))) == 1


@pytest.mark.parametrize(
    "words",
    [
        *("--repeat 0", "--repeat 1000000000", "--tune", "--cv 3", "--threshold 0.3", "--stream"),
        *("--from m.npz", "--checkpoint c.npz", "--workers 2", "--no-shuffle"),
        *("--shuffle always --order first", "--shuffle once --order random", "--scale --no-scale"),
    ],
)
def test_what_is_senseless_is_refused_by_name(cli, words):
    outcome = cli("train", "example:and", "--repeat", 9, *words.split())
    assert outcome.code == 2 and words.split()[0] in outcome.err


def test_one_order_is_kept_in_going_on_where_that_is_possible(cli):
    cli("train", "example:iris", "--shuffle", "once", "-o", "m.npz")
    assert "--shuffle once needs" in cli("train", "example:iris", "--shuffle=once", "--stream").err
    assert train("example:iris", from_="m.npz").origin["options"]["shuffle"] == "once"
    assert train("example:iris", from_="m.npz", stream=True).learner.settings.shuffle
