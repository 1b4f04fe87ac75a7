"""Cached machine code is used until a file that it depends on changes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from rosenblatt import jit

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
    shutil.copy(jit.__file__, package)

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
