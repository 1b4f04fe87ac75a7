"""Streaming against training in memory, on files that are cut into many small chunks."""

import errno
import gzip
import io
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from rosenblatt import AveragedPerceptron, read_dataset, save_model
from rosenblatt.model.file import read_model
from rosenblatt.pipeline import checkpoint
from rosenblatt.reading import cache
from rosenblatt.training.sources import free_memory as memory

RANDOM = np.random.default_rng(0)
X = (RANDOM.normal(size=(3000, 6)) * (RANDOM.random((3000, 6)) < 0.8)).round(3)
Y = (X @ [1, -2, 0.5, 0, 1, 3] + RANDOM.normal(size=3000) > 0).astype(int)
HEADER = "a,b,c,d,e,f,label\n"
AS_IT_IS = ("--no-scale", "--no-shuffle")


def table(X=X, y=Y):
    return [",".join(map(str, [*row, k])) + "\n" for row, k in zip(X.tolist(), y, strict=True)]


def libsvm(X=X, y=Y, base=1):
    pairs = (" ".join(f"{j}:{v}" for j, v in enumerate(row, base) if v) for row in X.tolist())
    return [f"{label} {row}\n" for label, row in zip(y, pairs, strict=True)]


def write(name, *lines):
    Path(name).write_text("".join(lines), encoding="utf-8")
    return name


def saved(path):
    model = read_model(path)
    arrays = model.learner.arrays() | {
        "scale": model.features.scaling.scale,
        "fill": model.features.scaling.fill,
    }
    mistakes = [record["mistakes"] for record in model.outcome.history]
    return {name: a.tobytes() for name, a in arrays.items()}, model.learner.n_steps, mistakes


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr("rosenblatt.reading.opening.BLOCK_BYTES", 8192)
    monkeypatch.setattr(cache, "CHUNK_BYTES", 30_000)
    monkeypatch.setattr(cache, "BLOCKS_IN_CHUNK", 64)


COLOURS = [f"{'rgb'[k % 3]},{line}" for k, line in enumerate(table())]
FILES = {
    "table": [HEADER, *table()],
    "late class": [*table(), "1,2,3,4,5,6,2\n" * 9],
    "late spelling": [*libsvm(), "+1 1:1\n"],
    "late gap": [*table(), "1,?,3,4,5,6,1\n"],
    "late category": [*COLOURS, "k,1,2,3,4,5,6,1\n" * 3, "?,1,2,3,4,5,6,1\n"],
    "late numbers": ["g," + HEADER, *("," + line for line in table()), "2.5,1,2,3,4,5,6,1\n" * 99],
    "many late numbers": [
        "g," + HEADER,
        *("," + line for line in table() * 2),
        *(f"{k / 1024},{line}" for k, line in enumerate(table())),
    ],
    "libsvm": libsvm(),
    "late index": [*libsvm(), "1 900:2\n0 3:1 5000:1\n"],
    "late zero": [*libsvm(), "1 0:2\n"],
    "sorted": sorted(libsvm()),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("options", [AS_IT_IS, ("--no-shuffle", "--algorithm", "plain")])
def test_unshuffled_it_gives_the_same_bits_and_report(cli, monkeypatch, name, options):
    words = ("train", write("data", *FILES[name]), *options, "--epochs", 3, "--json")
    expected = cli(*words, "-o", "memory.npz").json
    for size in (7_000, 10**7):
        monkeypatch.setattr(cache, "CHUNK_BYTES", size)
        report = cli(*words, "--stream", "-o", "stream.npz").json
        assert report.pop("log_loss") == pytest.approx(expected["log_loss"])  # summed by chunks
        assert report.items() <= expected.items()
        assert saved("stream.npz") == saved("memory.npz")


@pytest.mark.parametrize("options", [("--max-updates", 500), ("--init", "1,1,1,1,1,1,1"), ()])
def test_it_stops_where_training_in_memory_does(cli, options):
    words = ("train", write("data", *libsvm()), *AS_IT_IS, *options, "--json")
    one, other = cli(*words).json, cli(*words, "--stream").json
    assert [one[key] == other[key] for key in ("w", "stop_reason", "n_passes")] == [True] * 3


@pytest.mark.parametrize("form", [table, libsvm])
def test_a_file_sorted_by_label_trains_as_well(cli, form):
    y = np.where(X[:, 3] > 1.7, 2, Y)
    order = np.argsort(y, kind="stable")
    words = ("train", write("data", *form(X[order], y[order])), "--epochs", 10, "--json")
    gap = cli(*words).json["train_accuracy"] - cli(*words, "--stream").json["train_accuracy"]
    assert abs(gap) < 0.005


def test_files_pipes_and_parquet_give_one_model(cli, monkeypatch):
    def trained(*files):
        assert cli("train", *files, "--stream", "--epochs", 2, "-o", "m.npz").code == 0
        return saved("m.npz")

    expected = trained(write("all.csv", HEADER, *table()))
    swapped = ["b,a,c,d,e,f,label\n", *table(X[1000:2000, [1, 0, 2, 3, 4, 5]], Y[1000:2000])]
    parts = write("1", HEADER, *table()[:1000]), write("2", *swapped), write("3", *table()[2000:])
    assert trained(*parts) == expected
    assert np.array_equal(read_dataset(list(parts)).X, X)
    columns = dict(zip("abcdef", X.T, strict=True), label=Y)
    parquet.write_table(pa.table(columns), "all.parquet", row_group_size=700)
    assert trained("all.parquet") == expected
    packed = gzip.compress(Path("all.csv").read_bytes())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(packed)))
    monkeypatch.setattr("rosenblatt.reading.formats.detection.seekable_copy", None)
    assert cli("train", "-", "--stream", "--epochs", 2, "-o", "piped.npz").code == 0
    assert saved("piped.npz") == expected
    for command in (["predict"], ["evaluate"]):
        assert cli(*command, "m.npz", *parts).out == cli(*command, "m.npz", "all.csv").out != ""


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (["p,q,label\n1,2,0\n"], "second: Its columns (p, q, label) are not those of first"),
        (libsvm(), "second: It is LIBSVM"),
        ([*table(), "1,2,3,4,5,6,\n"], "in second, Line 3001, column 7 (label): the label is"),
        ([*table(), "1,2,x,4,5,6,1\n"], "second: Line 3001, column 3: 'x' is not a number"),
    ],
)
def test_a_fault_names_its_file_and_harms_no_model(cli, second, message):
    files = write("first", HEADER, *table()), write("second", *second)
    outcome = cli("train", *files, "--stream", "-o", write("m.npz", "old"))
    assert (outcome.code, Path("m.npz").read_text()) == (2, "old")
    assert message in outcome.err


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_what_does_not_fit_streams_unasked(cli, monkeypatch, pack):
    Path("data").write_bytes(pack("".join(libsvm()).encode()))
    words = ("train", "data", "--epochs", 2, "--json")
    assert "streamed" not in cli(*words).err
    monkeypatch.setattr(memory, "ALWAYS_FITS", 0)
    monkeypatch.setattr(memory, "free_memory", lambda: 400_000)
    outcome = cli(*words)
    assert "streamed" in outcome.err
    assert outcome.json == cli(*words, "--stream").json
    assert cli(*words, "--algorithm", "pocket").json["n_rows"] == 3000


def test_a_containers_limit_counts(monkeypatch, tmp_path):
    (tmp_path / "job/step").mkdir(parents=True)
    write(tmp_path / "job/step/memory.max", "max\n")
    write(tmp_path / "job/memory.max", "1000000\n")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_GROUPS", write(tmp_path / "own", "0::/job/step\n"))
    assert memory.free_memory.__wrapped__() < 1_000_000


def test_memory_does_not_grow_with_the_rows(cli, monkeypatch):
    monkeypatch.setattr(cache, "BLOCKS_IN_CHUNK", 4)
    monkeypatch.setattr("rosenblatt.model.ranking.MAX_EXACT_SCORES", 2000)

    def peak(copies, *words):
        write("data", *libsvm() * copies)
        tracemalloc.start()
        assert cli(*words).code == 0
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    train = ("train", "data", "--stream", "--epochs", 2, "-o", "m.npz")
    for words in (train, ("evaluate", "m.npz", "data"), ("predict", "m.npz", "data", "-o", "p")):
        peak(1, *words)
        assert peak(20, *words) < peak(2, *words) + 1_500_000  # X grows by 3,300,000


def test_split_test_and_plot(cli):
    lines = [*table()[:1500], "1,?,3,4,5,6,2\n", *table()[1500:]]
    words = ("train", write("data", *lines), "--stream", "--classes", "0,1,2", "--json")
    result = cli(*words, "--split", 0.7).json
    assert (result["n_train"] + result["n_test"], result["n_filled"]) == (3001, 1)
    assert abs(result["n_train"] - 2100) < 100 and result["test_accuracy"] > 0.85
    assert sum(result["confusion"][2]) == 0  # the only row of its class trains
    result = cli(*words, "--test", "data", "--plot", "p.svg").json
    assert result["test_accuracy"] == result["train_accuracy"]
    assert "<svg" in Path("p.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("options", [(), ("--split", 0.8)])
def test_a_stall_is_explained_by_rows_of_the_file(cli, options):
    result = cli("train", write("data", *table()), "--stream", *options, "--json").json
    rows = np.array(result["witness_rows"]) - 1
    assert result["verdict"] == "not separable"
    assert cli("check", write("few", *table(X[rows], Y[rows])), "--label", 7, "--json").json[
        "verdict"
    ] == ("not separable")


def test_a_separable_sample_proves_nothing(cli):
    lines = table(np.tile([[1.0], [-1.0]], (9000, 1)), [1, 0] * 9000)
    result = cli("train", write("data", *lines, "1,0\n"), "--stream", "--json").json
    assert result["verdict"] != "separable"


def test_a_late_index_0_counts_for_a_model_from_python(cli):
    late = X.copy()
    late[:2900, 0] = 0
    save_model(model := AveragedPerceptron().fit(late, Y), "m.npz")
    result = cli("evaluate", "m.npz", write("data", *libsvm(late, base=0)), "--json").json
    assert result["accuracy"] == model.score(late, Y)


@pytest.mark.parametrize(
    "words", [("--algorithm", "pocket"), ("--kernel", "rbf"), ("--order", "first")]
)
def test_what_cannot_stream_is_refused(cli, words):
    assert "cannot stream" in cli("train", "example:iris", "--stream", *words).err


@pytest.mark.parametrize(
    "words", ["train example:iris --stream", "train -", "predict m.npz example:iris -o out.csv"]
)
def test_a_full_disk_is_explained(cli, monkeypatch, words):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    cli("train", "example:iris", "-o", "m.npz")
    parquet.write_table(pa.table({"x": [1, 2], "y": [0, 1]}), piped := io.BytesIO())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped.getvalue())))
    monkeypatch.setattr("rosenblatt.cli.predict.DRAFT_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: io.BufferedWriter(Full()))
    outcome = cli(*words.split())
    assert outcome.code == 2 and "No space left" in outcome.err and "TMPDIR" in outcome.err


@pytest.mark.parametrize("options", [(), AS_IT_IS, ("--split", 0.8, "--epochs", 4)])
def test_an_interrupted_run_resumes_to_the_same_model(cli, monkeypatch, options):
    words = ("train", write("data", *libsvm()), *options, "--json")
    expected = cli(*words, "--stream", "-o", "whole.npz").json
    saves = iter(range(1, 10**6))

    def save_and_stop(self):
        self.save()
        if next(saves) % 13 == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(checkpoint.Checkpoint, "_save_if_due", save_and_stop)
    words += ("--checkpoint", "run.npz", "-o", "m.npz")
    assert cli(*words).code == 130
    before = Path("run.npz").read_bytes()
    assert "Add --resume" in cli(*words).err
    assert "another --eta" in cli(*words, "--resume", "--eta", 2).err
    assert "other data" in cli("train", write("other", *libsvm(-X)), *words[2:], "--resume").err
    assert Path("run.npz").read_bytes() == before
    while (outcome := cli(*words, "--resume")).code == 130:
        pass
    assert outcome.json == expected == cli(*words, "--resume").json
    assert saved("m.npz") == saved("whole.npz")


def test_a_killed_run_leaves_no_cache_and_resumes(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "CHUNK_BYTES", 16 << 20)
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    words = ["train", write("data", *libsvm()), "--epochs", "600", "--checkpoint"]
    with subprocess.Popen([sys.executable, "-m", "rosenblatt", *words, "run.npz"]) as process:
        while not Path("run.npz").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert len(read_model("run.npz").outcome.history) < 600
    assert not list(scratch.iterdir())
    assert cli(*words, "run.npz", "--resume", "-o", "m.npz").code == 0
    assert cli(*words, "other.npz", "-o", "whole.npz").code == 0
    assert saved("m.npz") == saved("whole.npz")


@pytest.mark.parametrize("options", [(), ("--stream",)])
def test_a_test_file_without_labels_is_refused_before_training(cli, options):
    files = write("data", HEADER, *table()), "--test", write("new", "a,b,c,d,e,f\n1,2,3,4,5,6\n")
    assert "no label column" in cli("train", *files, *options, "-o", "m.npz").err
    assert not Path("m.npz").exists()
