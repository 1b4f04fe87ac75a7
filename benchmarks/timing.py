"""What the benchmarks share: timing side by side, and printing a table."""

import time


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
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def versus(ours, peer):
    """The cells for our time, the peer's time and their ratio."""
    return duration(ours), duration(peer), f"{peer / ours:.1f}×"
