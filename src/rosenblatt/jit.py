"""Numba compilation with the settings that all our loops share."""

import inspect
import logging
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event

# Our loops allocate nothing, so they go without Numba's runtime and its atomic reference counts.
OPTIONS: dict[str, Any] = {"fastmath": False, "error_model": "numpy", "_nrt": False}
INLINE_OPTIONS: Any = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}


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
    return numba.njit(**INLINE_OPTIONS)(function)


def inlined_sum(function: Callable[..., Any]) -> Any:
    """The same for a sum that may be reordered and fused, as SIMD needs."""
    return numba.njit(**INLINE_OPTIONS | {"fastmath": {"reassoc", "contract"}})(function)


class _CompileNotice(event.Listener):
    """Logs the first time that one of our loops is not in the disk cache."""

    told = False

    def on_start(self, happening: Any) -> None:
        module = happening.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("rosenblatt.") and not self.told:
            self.told = True
            logging.getLogger("rosenblatt").info(
                "Compiling for this kind of data. It takes a few seconds, the first time only."
            )

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@cache
def _fingerprint(folder: Path) -> str:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"
