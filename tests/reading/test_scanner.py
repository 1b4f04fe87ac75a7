"""The compiled scanner gives what the slow path gives, or leaves the block to it."""

import os
import subprocess
import sys

FUZZ = r"""
import random
import numpy as np
from rosenblatt.reading.cells import clean
from rosenblatt.reading.splitting import split_rows
from rosenblatt.reading.guessing.layout import Layout
from rosenblatt.reading.lines import Lines
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.scanning.rows import parse_block
from rosenblatt.reading.sample import Row, Sample
from rosenblatt.reading.terms.strings import Strings
from rosenblatt.reading.table import Request, Table

CELLS = ["1", "-2.5", "1e3", " 7 ", '"4.5"', "0,5", "NA", "", "１２", "1e-320", "0.123456789012"]
CELLS += ["1e00003", "---", '"# a"', "\u3000// b"]
CELLS += ['"a ""b"" c"', '"a\nb"', '"a" b', "'a'", "1；", "好。", "\ufeffa\u3000", "2;", '""']
NOISE = [*'"a是 \t,;\n#e-.\xa0\f\x1f\0', '""', "inf", "1e999", "# ", "==="]
layout = Layout([Row(1, ["1"] * 3)], Options(comments=True))
rng, taken = random.Random(0), 0
for _ in range(20_000):
    separator, mark = rng.choice([(",", "."), (";", ","), ("\t", ""), (" ", "."), ("|", ".")])
    table = Table(3, None, Sample([Row(1, ["1"] * 3)]), None, mark)
    request = Request(rng.choice([[0, 1], [2, 0], [1], []]), rng.choice([[2], [0, 1, 2]]), False)
    request = request._replace(many=frozenset(rng.choice([[], [2], [0, 1]])))
    text = "\n".join(separator.join(rng.choices(CELLS, k=3)) for _ in range(rng.randint(1, 2)))
    for _ in range(rng.randint(0, 2)):
        place = rng.randint(0, len(text))
        text = text[:place] + rng.choice(NOISE) + text[place:]
    n_tabs = rng.choice([0, 2]) * (separator == "\t")
    block = text.encode() + b"\n"
    if quick := parse_block(block, separator, table, request, has_strays=n_tabs > 0):
        found = split_rows(text + "\n", separator=separator, n_tabs=n_tabs)
        rows = list(Lines(layout).data_rows(found))
        slow, taken = table.parse(rows, request), taken + 1
        assert np.array_equal(quick.numbers, slow.numbers, equal_nan=True), repr(text)
        assert (quick.lines[:-1] + 1).tolist() == slow.lines.tolist(), repr(text)
        for ours, theirs in zip(quick.texts, slow.texts, strict=True):
            assert Strings.of_column(ours).tolist() == theirs.cells().tolist(), repr(text)
print(taken)
"""


def test_against_the_slow_path_with_bounds_checks(request):
    folder = request.config.cache.mkdir("numba-bounds")
    env = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(folder)}
    taken = int(subprocess.check_output([sys.executable, "-X", "utf8", "-c", FUZZ], env=env))
    assert 2000 < taken < 16_000
