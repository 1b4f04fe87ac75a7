"""Numba compilation with the settings that all our loops share."""

import inspect
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

# Our loops allocate nothing, so they go without Numba's runtime and its atomic reference counts.
OPTIONS: dict[str, Any] = {"fastmath": False, "error_model": "numpy", "_nrt": False}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls: on first use, cached on disk, without the GIL."""
    # Numba's cache watches only the function's own file. The name makes it watch the folder.
    function.__qualname__ += "_" + _fingerprint(Path(inspect.getfile(function)).parent)
    try:
        return numba.njit(cache=True, nogil=True, **OPTIONS)(function)
    except RuntimeError:  # no folder is writable
        return numba.njit(nogil=True, **OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper into the loops of its own folder that call it."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function)


@cache
def _fingerprint(folder: Path) -> str:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"
