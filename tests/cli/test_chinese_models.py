"""predict, evaluate, inspect, export and train-tagger with --lang zh."""

import errno
import io
import os
import re
import time
from pathlib import Path

import numpy as np
import pytest
from wcwidth import wcswidth

import rosenblatt
from rosenblatt.atomic import refuse_read_only
from rosenblatt.causes import cause
from rosenblatt.cli import status
from rosenblatt.language import speaking

# Commands, options, examples of files, and the names of formats and measures.
NAMES = re.compile(r"--?[a-z-]+|\w*\.(npz|csv|txt|onnx)|rosenblatt|train-tagger|[A-Z]{2,}", re.A)


def english(text):
    return re.findall("[A-Za-z]{2,}", NAMES.sub("", text))


@pytest.fixture
def table(cli):
    rng = np.random.default_rng(0)
    rows = [
        f"{'青黑'[i % 2]},{rng.normal(k):.2f},{'甲乙丙'[k]}" for i in range(30) for k in range(3)
    ]
    Path("瓜.csv").write_text("\n".join(["色泽,密度,类别", *rows, ""]), "utf-8")
    return "瓜.csv"


def test_a_model_of_rows(cli, table):
    for lang in ("en", "zh"):
        outcome = cli("train", table, "--tune", "--split", 0.7, "-o", f"{lang}.npz", "--lang", lang)
        assert outcome.code == 0, outcome.err
    assert Path("en.npz").read_bytes() == Path("zh.npz").read_bytes()
    shown = cli("inspect", "en.npz", "--lang", "zh").out
    assert set(english(shown)) <= {"averaged", "kernel", "rbf"}  # the values of options
    facts = shown.split("\n\n")[0].splitlines()
    assert len({wcswidth(re.match(".*?： *", line)[0]) for line in facts}) == 1 < len(facts)
    measured = cli("evaluate", "en.npz", table, "--lang", "zh").out
    assert "召回率" in measured and english(measured) == []


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("张/B-PER 三/I-PER 来/O\n李/B-PER 走/O\n", []),
        ("我们 学习 感知机\n老师 讲 算法\n", ["--segment"]),
    ],
)
def test_a_model_of_sentences(cli, text, options):
    Path("a.txt").write_text(text * 5, "utf-8")
    train = ["train-tagger", "a.txt", "--split", 0.8, *options, "-o"]
    cli(*train, "en.npz")
    for words in (
        [*train, "zh.npz"],
        ["evaluate", "en.npz", "a.txt"],
        ["predict", "en.npz", "a.txt", "-o", "b.txt"],
        ["inspect", "en.npz"],
    ):
        outcome = cli(*words, "--lang", "zh")
        shown = re.sub(r"\S+=\S+", "", outcome.out + outcome.err)  # the names of features
        assert outcome.code == 0 and shown and english(shown) == []
    assert Path("en.npz").read_bytes() == Path("zh.npz").read_bytes()


def test_a_source_with_no_name_is_translated_when_shown(cli):
    rosenblatt.train([{"x": x, "y": x > 2} for x in range(6)], output="m.npz")
    assert re.search("数据来源： *表格", cli("inspect", "m.npz", "--lang", "zh").out)
    assert re.search("Source: *the table", cli("inspect", "m.npz").out)
    with speaking("zh"):
        assert "1 个特征，2 个类" in repr(rosenblatt.load_model("m.npz"))


@pytest.mark.parametrize(
    "words",
    [
        ["inspect", "absent.npz"],
        ["inspect", "."],
        ["inspect", "cut.npz"],
        ["train-tagger", "cut.npz", "--epochs", "多"],
        ["train-tagger", "cut.npz", "--split", "半"],
        ["train-tagger", "cut.npz", "--margin", "-1"],
    ],
    ids=" ".join,
)
def test_errors_hold_no_words_of_the_system_or_of_a_library(cli, words):
    Path("cut.npz").write_bytes(b"PK\3\4")
    outcome = cli(*words, "--lang", "zh")
    assert outcome.code == 2 and set(english(outcome.err.splitlines()[-1])) <= {"auto"}


def test_the_causes_of_system_errors(tmp_path):
    rare, locked = OSError(errno.EXDEV, os.strerror(errno.EXDEV)), PermissionError(13, "In use")
    locked.winerror = 32
    (tmp_path / "a").touch(0o444)
    assert cause(rare) == os.strerror(errno.EXDEV)
    with speaking("zh"):
        assert "EXDEV" in cause(rare) and english(cause(rare)) == []
        assert "关闭" in cause(locked)
        with pytest.raises(PermissionError) as refusal:
            refuse_read_only(tmp_path / "a")
        assert "只读" in cause(refusal.value)


def test_usage_lines_up_under_its_first_line(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    first, second, *rest = cli("predict", "--help", "--lang", "zh").out.splitlines()
    assert wcswidth(first.partition("[")[0]) == second.index("[")
    assert "选项：" in rest


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_status_line_is_cut_and_erased_by_columns(monkeypatch):
    monkeypatch.setattr(status, "_columns", lambda terminal: 10)
    line = status._Line(terminal := Terminal())
    for text in ("正在读取文件", "正在", ""):
        line.put(text)
    assert terminal.getvalue() == "\r正在读取 \r" + "\r正在     \r" + "\r    \r"


def test_the_thread_that_draws_the_status_line_knows_the_language(monkeypatch):
    monkeypatch.setattr(status, "DELAY", 0)
    monkeypatch.setattr(status.Step, "pace", lambda step: 0.001)
    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    with speaking("zh"), status.showing():
        while "0:0" not in terminal.getvalue():
            time.sleep(0.01)
    assert "，还需 " in terminal.getvalue()
