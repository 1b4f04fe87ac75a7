"""What the benchmarks share: timing side by side, and printing a table."""

import subprocess
import sys
import time

HEADLINE = "summary: "
# Linux keeps a peak for each program; getrusage's would include this process's own.
WITH_PEAK = """
import re, sys
from rosenblatt.cli.main import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def python(*words):
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def race(*contenders, rounds=3):
    """The best time of each function, in seconds. They take turns, so noise hits all alike."""
    best = [float("inf")] * len(contenders)
    for _ in range(rounds):
        for place, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[place] = min(best[place], time.perf_counter() - start)
    return best


def heading(title, *columns):
    print(f"\n### {title}\n")
    line(*columns)
    line(*["---"] * len(columns))


def line(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(seconds):
    if seconds >= 0.9995:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 9.995e-4 else f"{seconds * 1e6:.3g} µs"


def versus(ours, peer):
    """The cells for our time, the peer's time and their ratio."""
    return duration(ours), duration(peer), f"{peer / ours:.{1 if peer > ours / 5 else 2}f}×"


def headline(work, peer, ratio):
    """Give run.py a row for its summary."""
    print(f"{HEADLINE}| {work} | {peer} | {ratio:.1f} |", flush=True)
