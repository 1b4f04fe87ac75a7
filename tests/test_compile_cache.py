"""Cached machine code is used only if it is whole, up to date and made for this processor."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rosenblatt import errors, jit, language

FILES = {
    "limits.py": "OFFSET = 1\n",
    "low/helper.py": (
        "from ..jit import inlined\nfrom ..limits import OFFSET\n"
        "@inlined\ndef shifted(x):\n    return x + OFFSET\n"
    ),
    "high/loop.py": (
        "from rosenblatt.jit import compiled\nfrom rosenblatt.low import (\n    helper,\n)\n"
        "@compiled\ndef run(x):\n    return helper.shifted(x)\n"
    ),
    "high/neighbour.py": "TEXT = 'a'\n",
    "views/report.py": "from rosenblatt.high.loop import run\nTEXT = 'a'\n",
}
RUN = "from rosenblatt.views.report import run; print(run(10), len(run.stats.cache_hits))"


def test_an_edit_recompiles_only_the_code_that_depends_on_it(tmp_path):
    package = tmp_path / "rosenblatt"
    for name, text in FILES.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).with_name("__init__.py").touch()
        (package / name).write_text(text)
    shutil.copy(language.__file__, package)
    shutil.copytree(jit.__path__[0], package / "jit", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(errors.__file__, package)

    def result_and_cache_hits(name, old, new):
        Path(package, name).write_text(FILES[name].replace(old, new))
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path)}
        output = subprocess.check_output([sys.executable, "-B", "-c", RUN], env=environment)
        return tuple(map(int, output.split()))

    assert result_and_cache_hits("limits.py", "1", "1") == (11, 0)
    assert result_and_cache_hits("views/report.py", "'a'", "'b'") == (11, 1)
    assert result_and_cache_hits("high/neighbour.py", "'a'", "'b'") == (11, 1)
    assert result_and_cache_hits("low/helper.py", "+", "-") == (9, 0)
    assert result_and_cache_hits("limits.py", "1", "2") == (8, 0)


LOOP = """
from rosenblatt.jit import compiled
@compiled
def double(x):
    return 2 * x
print(double(2), double(0.25), len(double.stats.cache_hits))
"""


@pytest.fixture
def hits(tmp_path):
    """Run a loop on two types in a new process, and count those that came from the cache."""
    (tmp_path / "loop.py").write_text(LOOP)

    def run(**more):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)} | more
        output = subprocess.check_output([sys.executable, tmp_path / "loop.py"], env=environment)
        assert output.split()[:2] == [b"4", b"0.5"]
        return int(output.split()[2])

    return run


def flip_a_bit(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


def test_a_damaged_cache_heals(hits, tmp_path):
    assert hits() == 0
    for damage in (lambda _: b"", lambda old: old[:999], lambda old: old[::-1], flip_a_bit):
        for file in tmp_path.rglob("*.nb?"):
            file.write_bytes(damage(file.read_bytes()))
        assert hits() == 0
    assert hits() == 2


def test_code_for_another_processor_is_never_run(hits, tmp_path):
    other = {"NUMBA_CPU_NAME": "generic"}
    hits()
    ours = set(tmp_path.rglob("*.nbc"))
    assert hits(**other) == 0
    assert (hits(), hits(**other)) == (2, 2)
    theirs = set(tmp_path.rglob("*.nbc")) - ours
    for source in theirs:
        for file in ours:
            file.write_bytes(source.read_bytes())
        assert hits() == 0


def test_a_disabled_compiler_is_one_sentence():
    done = subprocess.run(
        [sys.executable, "-m", "rosenblatt", "train", "example:iris"],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert "NUMBA_DISABLE_JIT is set" in done.stderr
