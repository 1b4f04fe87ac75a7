"""Numba compilation with the settings that all our loops share."""

import hashlib
import logging
import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

from rosenblatt.errors import InputError
from rosenblatt.jit.compiler import LeanCompiler
from rosenblatt.language import tr

# Our loops allocate nothing, so they do not need Numba's runtime and its reference counts.
OPTIONS: dict[str, Any] = {"fastmath": False, "error_model": "numpy", "_nrt": False}
OPTIONS |= {"no_cfunc_wrapper": True, "pipeline_class": LeanCompiler}
INLINE_OPTIONS: Any = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
_IMPORT = re.compile(r"\n(?:from (\.[\w.]*|rosenblatt[\w.]*) )?import (\([^)]*|.*)")


def compiled(function: Callable[..., Any]) -> Any:
    """Compile a loop that Python calls: on first use, cached on disk, without the GIL."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return _refuse_to_run
    # Numba's cache watches only the function's own file. With this name it watches its imports.
    function.__qualname__ += "_" + _fingerprint(function.__module__)
    dispatcher: Any = numba.njit(nogil=True, **OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        dispatcher._cache = _QuickCache(function)
    return dispatcher


def _refuse_to_run(*args: Any) -> None:
    raise InputError(
        tr(
            "NUMBA_DISABLE_JIT is set, but rosenblatt's loops work only when they are "
            "compiled. Unset that variable."
        )
    )


class _QuickCache(FunctionCache):
    """Loads machine code without importing the compiler, which takes a third of a short command."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk, the next process just compiles again
            super().save_overload(sig, data)


class _CheckedFiles(IndexDataCacheFile):
    """One file for each key, which holds the argument types and the processor.

    Numba's own files are numbered in an index, so processes that write at once can swap them.
    These need no index. Each starts with a checksum of its key and its code, so a file that is
    damaged or out of date is compiled again.
    """

    def load(self, key: Any) -> Any:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:32], content[32:]
        return pickle.loads(code) if checksum == self._checksum(key, code) else None

    def save(self, key: Any, data: Any) -> None:
        code = self._dump(data)
        with self._open_for_write(self._path(key)) as file:
            file.write(self._checksum(key, code) + code)

    def _path(self, key: Any) -> Path:
        name = zlib.crc32(repr((key, self._version)).encode())
        return Path(self._cache_path, self._index_name).with_suffix(f".{name:08x}.nbc")

    def _checksum(self, key: Any, code: bytes) -> bytes:
        label = repr((key, self._version, self._source_stamp)).encode()
        return hashlib.sha256(label + code).digest()


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper into the loops that call it."""
    return numba.njit(**INLINE_OPTIONS)(function)


def inlined_sum(function: Callable[..., Any]) -> Any:
    """Compile as `inlined` does, and allow a sum to be reordered and fused, as SIMD needs."""
    return numba.njit(**INLINE_OPTIONS | {"fastmath": {"reassoc", "contract"}})(function)


class _CompileNotice(event.Listener):
    """Logs the first time that one of our loops is not in the disk cache."""

    told = False

    def on_start(self, happening: Any) -> None:
        module = happening.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("rosenblatt.") and not self.told:
            self.told = True
            logging.getLogger("rosenblatt").info(
                tr("Compiling for this kind of data. It takes a few seconds, the first time only.")
            )

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@cache
def _fingerprint(module: str) -> str:
    """Return a checksum of the module and of all our modules that it imports, at any depth."""
    modules = [module]
    for name in modules:
        modules += sorted(_read_module(name)[1].difference(modules))
    return f"{zlib.crc32(b''.join(_read_module(name)[0] for name in modules)):08x}"


@cache
def _read_module(name: str) -> tuple[bytes, set[str]]:
    """Return a module's source, and the names that it imports from our package.

    Compiled code can use only global names, so only imports that are not indented count. A regular
    expression finds them, because parsing would slow start-up. A name that is no module is empty.
    """
    stem = Path(__file__).parents[2].joinpath(*name.split("."))
    for path, package in ((f"{stem}.py", name.rpartition(".")[0]), (stem / "__init__.py", name)):
        with suppress(FileNotFoundError, NotADirectoryError):
            source, imported = Path(path).read_bytes(), set()
            for origin, listed in _IMPORT.findall("\n" + source.decode()):
                base = origin and resolve_name(origin, package)
                names = re.findall(r"[\w.]+", listed)
                imported |= {base, *(f"{base}.{n}" if base else n for n in names)}
            return source, {found for found in imported if found.startswith("rosenblatt")}
    return b"", set()
