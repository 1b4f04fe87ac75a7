"""What differs between machines: files in use, containers and encodings."""

import errno
import io
import os
import sys
from pathlib import Path

import pytest

from rosenblatt import atomic, load_model
from rosenblatt.cli.main import main
from rosenblatt.training.sources import free_memory

MB = 2**20


@pytest.fixture
def hold(monkeypatch):
    """Open a file as another program would. Off Windows, imitate the refusal to replace it."""
    replace, held = os.replace, {}

    def as_on_windows(source, target):
        if (file := held.get(Path(target).name)) and not file.closed:
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = 5
            raise error
        replace(source, target)

    if sys.platform != "win32":
        monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr(atomic, "RETRY_PAUSES", (0, 0))
    yield lambda name: held.setdefault(name, open(name, "rb"))  # noqa: SIM115
    for file in held.values():
        file.close()


def test_a_save_waits_for_a_reader(cli, hold, monkeypatch):
    cli("train", "example:book", "-o", "model.npz")
    reader = hold("model.npz")
    monkeypatch.setattr(atomic.time, "sleep", lambda _: reader.close())
    assert cli("train", "example:iris", "-o", "model.npz").code == 0
    assert reader.closed and len(load_model("model.npz").classes_) == 3


def test_a_file_that_stays_open_is_named_and_left_whole(cli, hold):
    Path("model.npz").write_bytes(b"keep")
    hold("model.npz")
    outcome = cli("train", "example:book", "-o", "model.npz")
    assert outcome.code == 2 and "model.npz: Access is denied. Close any program" in outcome.err
    assert (os.listdir(), Path("model.npz").read_bytes()) == (["model.npz"], b"keep")


def test_training_goes_on_while_its_checkpoint_is_read(cli, hold):
    words = ("train", "example:iris", "--checkpoint", "run.npz", "--json")
    expected = cli(*words).json
    hold("run.npz")
    outcome = cli(*words, "-o", "model.npz")
    assert outcome.json == expected and "run.npz is open in another program" in outcome.err
    assert sorted(os.listdir()) == ["model.npz", "run.npz"]


@pytest.mark.parametrize(
    ("own", "folder", "limit", "use", "prefix"),
    [
        ("0::/job/step", "job", "memory.max", "memory.current", ""),
        ("4:memory:/job", "memory/job", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_other_processes_count(monkeypatch, tmp_path, own, folder, limit, use, prefix):
    (group := tmp_path / folder).mkdir(parents=True)
    (group / limit).write_text(f"{40_960 * MB}\n")
    (group / use).write_text(f"{40_950 * MB}\n")
    cache = f"{prefix}active_file {20 * MB}\n{prefix}inactive_file {30 * MB}\n"
    (group / "memory.stat").write_text(f"shmem {9 * MB}\n{cache}")
    (tmp_path / "own").write_text(own + "\n")
    monkeypatch.setattr(free_memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(free_memory, "_OWN_GROUPS", tmp_path / "own")
    assert free_memory.free_memory.__wrapped__() == 60 * MB


@pytest.mark.parametrize(
    ("system", "written"), [("cp1252", "utf-8"), ("ascii", "utf-8"), ("gbk", "gbk")]
)
def test_piped_chinese_is_readable(monkeypatch, system, written):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), system))
    assert main(["trace", "example:book", "--lang", "zh"]) == 0
    assert "误分类点" in pipe.getvalue().decode(written)
