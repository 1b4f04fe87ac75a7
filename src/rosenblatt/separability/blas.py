"""Keeps BLAS to one thread during descent.

Descent makes thousands of small products. More threads gain little on them, and on a busy
machine they spin while they wait for each other.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

MIN_CELLS = 2000  # BLAS gives less than this to one thread anyway
_owner = threading.RLock()


@contextmanager
def one_blas_thread(n_cells: float) -> Iterator[None]:
    """Set the limit, and then put the caller's own back.

    The limit is for the whole process, so only one thread at a time changes it. A second one
    would take our limit for the caller's, and put that back.
    """
    if n_cells < MIN_CELLS or not _owner.acquire(blocking=False):
        yield
        return
    try:
        with _libraries("scipy.linalg" in sys.modules).limit(limits=1):
            yield
    finally:
        _owner.release()


@cache
def _libraries(has_scipy: bool) -> Any:
    """Finding them is slow. It is done again once SciPy has loaded its own BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
