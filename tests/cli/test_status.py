"""The status line: what it says, and that it leaves nothing on the screen."""

import os
import re
import subprocess
import sys
from unittest.mock import Mock

import numba
import numpy as np
import plain
import pytest

from rosenblatt.cli import status
from rosenblatt.cli.progress import Console, Training

posix = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")


@pytest.fixture
def clock(monkeypatch):
    clock = Mock(return_value=0.0)
    monkeypatch.setattr(status, "monotonic", clock)
    return clock


def test_the_clock_runs_with_no_report(clock):
    step = status.Step("Drawing")
    clock.return_value = 3725
    assert step.line() == "Drawing... 1:02:05"


def test_an_estimate_counts_down_and_goes_when_it_has_proved_wrong(clock):
    step = status.Step("Searching", may_end_early=True)
    for clock.return_value, share in [(5, 0), (15, 0.5)]:
        step(share)
    clock.return_value = 17.5
    assert step.line() == "Searching [########        ] 0:17, up to 0:08 left"
    clock.return_value = 26
    assert step.line() == "Searching [########        ] 0:26"


def test_a_resumed_run_counts_only_its_own_rows(clock):
    step = Training(Mock(settings=Mock(tol=None, max_iter=3, order="cyclic"), n_updates=105), 1000)
    step.after_pass([{"mistakes": 30}])
    for clock.return_value, share in [(1, 0.5), (3.5, 0.75)]:
        step.within_pass(share)
    assert step.facts() == ["pass 2", "0:13 left", "10.0% mistakes", "100 rows/s"]


def test_compiling_is_named_within_training(monkeypatch):
    names, working = [], status.working
    monkeypatch.setattr(status, "working", lambda what: names.append(what) or working(what))
    inner = numba.njit(lambda: 1)
    with Console().training(Mock(), 1):
        numba.njit(lambda: inner())()
        assert (names, status._steps[-1].what) == (["Compiling"], "Training")


@pytest.mark.parametrize(
    ("words", "what"),
    [
        (["train", "--stream"], "Reading"),
        (["check"], "Searching"),
        (["trace"], "Tracing"),
        (["trace", "--explain"], "Writing the trace"),
        (["trace", "--explain", "--json"], "Writing the trace"),
        (["trace", "-o", "steps.csv"], "Writing the trace"),
        (["trace", "-o", "page.html"], "Writing the trace"),
        (["trace", "--plot", "steps.png"], "Drawing"),
        (["trace", "--plot", "steps.gif", "--max-updates", 2], "Drawing"),
    ],
)
def test_slow_steps_report_a_growing_share(cli, monkeypatch, words, what):
    np.savetxt("noise.csv", np.column_stack(plain.problem(0, "normal", n=600)), "%.3g", ",")
    shares = []
    monkeypatch.setattr(status.Step, "__call__", lambda s, x: s.what == what and shares.append(x))
    limit = ["--max-updates", 20] * (words[0] == "trace")
    assert cli(words[0], "noise.csv", *limit, *words[1:]).code == 0
    assert shares == sorted(shares) and 0 < shares[-1] <= 1


def command(*words):
    """The command, with a line that is drawn at once and often, and a warning under it."""
    script = """
import sys, warnings
from rosenblatt.cli import main, status
status.DELAY, status.INTERVAL, run = 0, 0.001, main._run
def run_after_a_warning(words):
    while sys.stderr.isatty() and not sys.stderr._line.length:
        pass
    warnings.warn("A warning.")
    run(words)
main._run = run_after_a_warning
sys.exit(main.console_main())
"""
    return [sys.executable, "-c", script, *words]


def on_terminal(words, columns=30):
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    with subprocess.Popen(command(*words), stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        written = b""
        with open(ours, "rb", buffering=0) as terminal:
            try:
                while more := terminal.read(4096):
                    written += more
            except OSError:  # how Linux says that the other side has closed
                pass
    return written.decode()


def screen(written):
    """The rows that stay, after each carriage return has gone back over its row."""
    rows = []
    for text in written.split("\n"):
        row = ""
        for piece in text.split("\r"):
            row = piece + row[len(piece) :]
        rows.append(row.rstrip())
    return rows


@posix
@pytest.mark.parametrize(
    "words",
    [
        ["train", "example:iris"],
        ["predict", "model.npz", "example:iris"],
        ["check", "example:iris"],
        ["trace", "example:book", "--format", "csv"],
        ["check", "absent.csv"],
    ],
    ids=" ".join,
)
def test_a_terminal_is_left_with_what_a_pipe_gets(cli, words):
    cli("train", "example:iris", "-o", "model.npz")
    piped = subprocess.run(command(*words), capture_output=True)
    assert b"\r" not in piped.stderr
    written = on_terminal(words)
    lines = re.findall(r"\r([A-Z][\w ]+(?:\.\.\.| \[)[^\r]*)\r(?!\n)", written)
    assert lines and max(map(len, lines)) < 30
    assert sorted(screen(written)) == sorted(screen((piped.stderr + piped.stdout).decode()))
