"""Run the benchmarks, and rewrite docs/performance.md and its chart.

python benchmarks/run.py [SUITE ...]     with names, the other sections stay as they are
"""

import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from matplotlib.figure import Figure
from timing import HEADLINE

HERE = Path(__file__).parent
PAGE, CHART = HERE.parent / "docs/performance.md", HERE.parent / "docs/images/speed.png"
SUITES = [
    "defaults", "quality", "text", "clicks", "tagging", "training", "shapes", "calls", "algorithms",
    "kernel", "separability", "reading", "records", "export", "streaming", "cluster", "textbook",
    "play",
]  # fmt: skip
LIBRARIES = [
    "numba",
    "numpy",
    "scikit-learn",
    "pandas",
    "mlpack",
    "river",
    "vowpalwabbit",
    "dask-ml",
    "fasttext",
    "nltk",
    "python-crfsuite",
    "rjieba",
    "onnxruntime",
]
TOP = """# Performance

![Speed against the peers](images/speed.png)

A figure under 1 is a loss.

| section | work | against | times as fast |
|---|---|---|--:|
{summary}

## Method

`pip install ".[bench]"`, then `python benchmarks/run.py` rewrites this page. Each section comes
from the script of its name in `benchmarks/`. Fashion-MNIST is Debian's
`dataset-fashion-mnist`, and `UCI_DATA` names a folder with the public files that the scripts name.

Contenders take turns in one run, on the same data and the same passes, and the best time of each
counts. Times are of whole calls or whole processes, with compiled code already in the disk cache.
The cores are shared: from run to run, ratios move by about a fifth, and by up to a half on large
files. Times move more.
Generated data has 10% wrong labels unless it says otherwise, so that no fit ends early. "Of
bandwidth" is the size of X times the passes, over the time, as a share of what one core reads.

{machine}
"""


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return (
        f"Measured on {os.cpu_count()} cores of {model[1] if model else platform.processor()}, "
        f"{platform.system()}, Python {platform.python_version()},\n{libraries}."
    )


def draw(summary):
    cells = [row.strip("| ").replace("`", "").split(" | ") for row in summary]
    works, ratios = [f"{work} ({peer})" for _, work, peer, _ in cells], [float(c[3]) for c in cells]
    figure = Figure(figsize=(10, 0.8 + 0.25 * len(works)), layout="constrained")
    axes, places = figure.subplots(), range(len(works))
    colours = ["#0072B2" if ratio >= 1 else "#E69F00" for ratio in ratios]
    axes.barh(places, [ratio - 1 for ratio in ratios], 0.7, left=1, color=colours)
    for place, ratio in zip(places, ratios, strict=True):
        axes.text(max(ratio, 1) * 1.08, place, f"{ratio:.1f}×", va="center", size=9)
    axes.set(xscale="log", xlim=(min(0.9, *ratios) * 0.9, max(ratios) * 2))
    axes.set(ylim=(len(works) - 0.4, -0.6), xlabel="times as fast as the peer")
    axes.set_yticks(places, works, size=8)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(CHART, dpi=110)


def main(chosen):
    old = PAGE.read_text(encoding="utf-8") if PAGE.exists() else ""
    sections = dict(re.findall(r"(?ms)^## (\w+)\n(.*?)(?=^## |\Z)", old))
    headlines = {suite: re.findall(rf"(?m)^\| \[{suite}\]\S* (.*)", old) for suite in SUITES}
    for suite in chosen or SUITES:
        command = [sys.executable, "-X", "utf8", HERE / f"{suite}.py"]
        print(output := subprocess.check_output(command, encoding="utf-8"), flush=True)
        headlines[suite] = re.findall(rf"(?m)^{HEADLINE}(.*)", output)
        sections[suite.title()] = re.sub(rf"(?m)^{HEADLINE}.*\n", "", output)
    names = [name for suite in SUITES if (name := suite.title()) in sections]
    body = "".join(f"\n## {name}\n\n{sections[name].strip()}\n" for name in names)
    summary = [f"| [{suite}](#{suite}) {row}" for suite in SUITES for row in headlines[suite]]
    top = TOP.format(summary="\n".join(summary), machine=machine())
    PAGE.write_text(top + body, encoding="utf-8")
    draw(summary)


if __name__ == "__main__":
    main(sys.argv[1:])
