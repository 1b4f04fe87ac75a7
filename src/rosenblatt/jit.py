"""Numba compilation with the settings that all our loops share."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Our loops allocate nothing, so they go without Numba's runtime and its atomic reference counts.
OPTIONS: dict[str, Any] = {"fastmath": False, "error_model": "numpy", "_nrt": False}
INLINE_OPTIONS: Any = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls: on first use, cached on disk, without the GIL."""
    # Numba's cache watches only the function's own file. The name makes it watch the layer.
    function.__qualname__ += "_" + _fingerprint(function.__module__.split(".")[1])
    dispatcher: Any = numba.njit(nogil=True, **OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _QuickCache(function)
    return dispatcher


class _QuickCache(FunctionCache):
    """Loads machine code without first importing the whole compiler, a third of a short command."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            loaded = self._load_overload(sig, target_context)
            # Processes that compile at once can give one file name to code for different types.
            return loaded if loaded and loaded.signature.args == tuple(sig) else None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next process's time
            super().save_overload(sig, data)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper into the loops of its own layer that call it."""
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
def _fingerprint(layer: str) -> str:
    sources = [Path(__file__), *sorted(Path(__file__).with_name(layer).rglob("*.py"))]
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"
