"""The command as a process, in unkind surroundings."""

import errno
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import plain
import pytest

import rosenblatt
from rosenblatt import Perceptron

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, limits or fork")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
PATIENCE = 120  # seconds after which a process counts as hung
MELONS = "密度,含糖率,好瓜\n0.7,0.46,是\n0.77,0.38,是\n0.24,0.27,否\n0.34,0.1,否\n"

PRELUDE = """
import signal, sys
from rosenblatt.cli.main import console_main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
"""


def start(*words, before="", **environment):
    """The command, after the Python statements `before`."""
    script = f"{PRELUDE}{before}\nsys.exit(console_main())"
    return subprocess.Popen(
        [sys.executable, "-c", script, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | environment,
    )


def finish(process, code=0):
    try:
        out, err = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    assert b"Traceback" not in err
    assert process.returncode == code, err
    return out, err


@posix
@pytest.mark.parametrize(
    "words",
    [
        ("train", "--epochs", 10**9, "-o", "model.npz"),
        ("train", "--epochs", 10**9, "--algorithm", "pocket", "--max-updates", 10**12),
        ("train", "--epochs", 10**9, "--kernel", "linear"),
        ("train", "--epochs", 10**9, "--stream"),
        ("trace", "--order", "random", "--max-updates", 400_000, "--explain"),
    ],
)
def test_ctrl_c_ends_a_long_command(words):
    np.savetxt("noise.csv", np.column_stack(plain.problem(0, "normal", n=2000)), "%.3g", ",")
    process = start(words[0], "noise.csv", *words[1:])
    process.stderr.readline()
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    assert b"Interrupted" in finish(process, 130)[1]
    assert os.listdir() == ["noise.csv"]


CTRL_C_IN_LLVM = """
from numba.core.codegen import JITCodeLibrary as Library
hook, pending = Library._object_compiled_hook, [signal.SIGINT]
def interrupted(*args):
    if pending:
        signal.raise_signal(pending.pop())
    hook(*args)
Library._object_compiled_hook = interrupted
"""
# LLVM has freed a module that it linked, and llvmlite has yet to note that.
CTRL_C_AFTER_A_FREE = """
from llvmlite.binding import ModuleRef
detach, pending = ModuleRef.detach, [signal.SIGINT]
def interrupted(module):
    if pending and sys._getframe(1).f_code.co_name == "link_modules":
        signal.raise_signal(pending.pop())
    detach(module)
ModuleRef.detach = interrupted
"""


@pytest.mark.parametrize("before", [CTRL_C_IN_LLVM, CTRL_C_AFTER_A_FREE], ids=["callback", "free"])
def test_ctrl_c_in_the_compiler_is_not_lost_and_does_not_crash(tmp_path, before):
    process = start("train", "example:book", before=before, NUMBA_CACHE_DIR=str(tmp_path))
    assert b"Interrupted" in finish(process, 130)[1]


@posix
@pytest.mark.parametrize(
    ("before", "code"),
    [
        ("import os; os.fsync = lambda _: os.kill(os.getpid(), 9)", -9),
        ("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))", 2),
    ],
    ids=["killed", "no room"],
)
def test_a_save_that_breaks_off_leaves_the_old_model(cli, before, code):
    cli("train", "example:book", "-o", "model.npz")
    old = Path("model.npz").read_bytes()
    finish(start("train", "example:and", "-o", "model.npz", before=before), code)
    assert Path("model.npz").read_bytes() == old


@pytest.mark.parametrize(
    "words",
    [("train",), ("check",), ("trace",), ("predict", "model.npz")],
    ids=lambda words: words[0],
)
def test_no_output_overwrites_the_input(cli, words):
    Path("a.csv").write_text(MELONS, encoding="utf-8")
    cli("train", "a.csv", "-o", "model.npz")
    assert "overwrite" in cli(*words, "a.csv", "-o", "./a.csv").err
    assert Path("a.csv").read_text(encoding="utf-8") == MELONS


def test_a_read_only_file_is_not_replaced(cli):
    Path("model.npz").write_bytes(b"keep")
    Path("model.npz").chmod(0o444)
    assert "read-only" in cli("train", "example:book", "-o", "model.npz").err
    with pytest.raises(PermissionError):
        rosenblatt.save_model(Perceptron().fit([[0], [1]], [0, 1]), "model.npz")
    assert (os.listdir(), Path("model.npz").read_bytes()) == (["model.npz"], b"keep")


def bomb(path):
    import gzip

    path.write_bytes(gzip.compress(b"0" * 2**24) * 600)


TOO_BIG = {
    "compressed bomb": (bomb, ["train"]),
    "index": (lambda path: path.write_text(f"1 {10**12}:1\n-1 1:1\n"), ["train"]),
    "labels": (
        lambda path: path.write_text("".join(f"0.5,1.5,w{i}\n" for i in range(10**6))),
        ["train", "--label", "3"],
    ),
    "weights": (
        lambda path: path.write_text("".join(f"{i % 99} {2**26}:1\n" for i in range(999))),
        ["train"],
    ),
    "Gram table": (
        lambda path: path.write_text("0.5,1,1\n1.5,2,-1\n" * 25_000),
        ["trace", "--form", "dual"],
    ),
}


@linux
@pytest.mark.parametrize("case", TOO_BIG)
def test_sizes_past_the_limits_are_refused_under_a_cap(case):
    write, words = TOO_BIG[case]
    write(Path("big"))
    caps = (
        "from resource import *; setrlimit(RLIMIT_DATA, (2**31,) * 2); "
        "setrlimit(RLIMIT_CPU, (60, 60))"
    )
    err = finish(start(*words, "big", before=caps, OPENBLAS_NUM_THREADS="1"), 2)[1]
    assert b"limit" in err


def test_mutated_data_files_give_a_result_or_a_message(cli):
    rng, codes = np.random.default_rng(0), set()
    for text in (MELONS * 3, "+1 1:0.5 7:2\n-1 2:1e-3 # note\n" * 4):
        Path("a").write_text(text, encoding="utf-8")
        for _ in range(60):
            data = np.frombuffer(text.encode(), np.uint8).copy()
            data[rng.integers(0, len(data), 2)] = rng.choice(list(b'\0\n\r ",:;-e9#\xff'), 2)
            Path("a").write_bytes(data[: rng.integers(len(data) // 2, len(data) + 1)].tobytes())
            codes |= {cli(command, "a").code for command in ("train", "check")}
    assert codes == {0, 2}


@pytest.mark.parametrize("console", ["ascii", "gbk", "cp1252"])
def test_chinese_folders_and_any_console(console):
    Path("数据").mkdir()
    Path("数据/西瓜.csv").write_text(MELONS, encoding="gbk")
    file, model = "数据/西瓜.csv", "数据/模型.npz"
    for words in [
        ("train", file, "-o", model),
        ("predict", model, file),
        ("trace", file, "--lang", "zh"),
        ("check", file),
        ("trace", "--help"),
    ]:
        out, err = finish(start(*words, PYTHONIOENCODING=console))
        assert out
        assert b"\x1b" not in out + err


def test_a_closed_pipe_is_no_error():
    process = start("trace", "example:xor", "--order", "random", "--explain")
    process.stdout.read(10)
    process.stdout.close()
    assert (process.wait(PATIENCE), b"Error" in process.stderr.read()) == (0, False)


def test_a_closed_pipe_on_windows_is_no_error():
    windows = (
        "import rosenblatt.cli.main as cli; sys.platform = 'win32'\n"
        f"def closed(words): raise OSError({errno.EINVAL}, 'Invalid argument')\n"
        "cli._run = closed"
    )
    assert finish(start(before=windows)) == (b"", b"")


def test_the_model_is_saved_though_nobody_reads_the_remarks():
    process = start("train", "example:book", "-o", "model.npz")
    process.stderr.close()
    assert b"100.0%" in process.stdout.read()
    assert (process.wait(PATIENCE), os.listdir()) == (0, ["model.npz"])


def test_closed_streams_are_no_error():
    assert finish(start("check", "example:xor", before="sys.stdout = None"))[0] == b""
    out = finish(start("check", "example:xor", "--json", before="sys.stderr = None"))[0]
    assert out.startswith(b"{")


def test_help_version_and_completion(cli):
    assert cli("--version").out == f"rosenblatt {rosenblatt.__version__}\n"
    assert "--no-shuffle" in cli("--completion", "bash").out
    assert cli().code == 2
    commands = ("train", "predict", "evaluate", "trace", "check")
    heavy = "import atexit; atexit.register(lambda: print('numba' in sys.modules))"
    for command in commands:
        out = finish(start(command, "--help", before=heavy))[0].decode()
        assert f"  rosenblatt {command} " in out
        assert out.split()[-1] == "False"


def test_it_works_with_nowhere_to_cache():
    nowhere = "from numba.core import caching; caching.CacheImpl._locator_classes = []"
    assert b"100.0%" in finish(start("train", "example:book", before=nowhere))[0]


def test_processes_share_a_cold_cache(cli, tmp_path):
    words, cache = ("train", "example:iris", "--json"), {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    outputs = [finish(process)[0] for process in [start(*words, **cache) for _ in range(3)]]
    out, err = finish(start(*words, **cache))
    assert b"Compiling" not in err
    outputs.append(out)
    assert {output.decode().strip() for output in outputs} == {cli(*words).out.strip()}


LARGEST = """
import numpy as np
from rosenblatt.engine.matrix import Matrix
print([Matrix(np.array([[1, -3, 2]], kind)).largest() for kind in "fd"])
"""


def largest_of_two_types(cache, before=""):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    return subprocess.check_output(
        [sys.executable, "-c", before + LARGEST], env=environment
    ).strip()


def test_cached_code_for_other_types_is_not_run(tmp_path):
    """A race between processes can leave the cache so."""
    largest_of_two_types(tmp_path)
    first, second = tmp_path.rglob("*.nbc")
    first.write_bytes(second.read_bytes())
    assert largest_of_two_types(tmp_path) == b"[3.0, 3.0]"


@posix
def test_it_works_with_no_room_for_the_cache(tmp_path):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    assert largest_of_two_types(tmp_path, no_room) == b"[3.0, 3.0]"


def large_fit():
    X, y = plain.problem(0, "normal", n=200_000, d=20)
    return Perceptron(max_updates=200_000).fit(X, y).decision_function(X).sum()


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fit_after_a_fork():
    expected, context = large_fit(), multiprocessing.get_context("fork")
    child = context.Process(target=lambda: sys.exit(int(large_fit() != expected)))
    child.start()
    child.join(PATIENCE)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("backend", ["module://matplotlib_inline.backend_inline", "inline"])
def test_the_backend_of_a_notebook_in_another_environment(backend):
    finish(start("check", "example:book", "--plot", "book.png", MPLBACKEND=backend))
    assert Path("book.png").stat().st_size
