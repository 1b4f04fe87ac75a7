"""Splitting independent work over threads. Numba's own `parallel` is unsafe after a fork."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Thread
from typing import TypeVar

from rosenblatt.language import in_this_language

Result = TypeVar("Result")

# Work is counted in multiply-adds.
MIN_WORK_PER_THREAD = 1_500_000
WORK_IN_ONE_CALL = 50_000_000  # Ctrl-C has to wait for a compiled call
DEFAULT_MAX_THREADS = 8


def count_threads(n_jobs: int | None) -> int:
    """Return the number of threads. `n_jobs` is as in scikit-learn, but None is automatic."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(cores, DEFAULT_MAX_THREADS) if n_jobs is None else max(1, cores + 1 + n_jobs)


def started(job: Callable[[], Result]) -> Future[Result]:
    """Run the job on another thread. Unlike an executor, that does not delay or mind an exit."""
    future = Future[Result]()

    def work() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    Thread(target=in_this_language(work), daemon=True).start()
    return future


def in_parts(
    job: Callable[[int, int], Result], count: int, work_each: int, n_jobs: int | None
) -> list[Result]:
    """Call `job(start, stop)` on ranges that cover `count` items, in threads if that is faster."""
    work = count * work_each
    if work < 2 * MIN_WORK_PER_THREAD:
        return [job(0, count)]
    threads = min(count_threads(n_jobs), work // MIN_WORK_PER_THREAD)
    parts = threads * -(-work // (threads * WORK_IN_ONE_CALL))
    edges = [count * part // parts for part in range(parts + 1)]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(in_this_language(job), edges, edges[1:]))
