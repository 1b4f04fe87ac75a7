"""Decorators that let many threads read an object at once, or one thread change it.

Compiled loops run without the GIL and check no bounds, so a model must not change under them.
"""

import os
import weakref
from collections.abc import Callable
from functools import wraps
from threading import RLock, get_ident
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


class _Locks:
    def __init__(self, owner: object) -> None:
        key, forget = id(owner), _LOCKS.pop
        self.owner = weakref.ref(owner, lambda _: forget(key, None))
        self.entry = RLock()  # a writer keeps it, and a reader only passes through
        self.readers: dict[int, Any] = {}  # each reading thread, and a lock that it holds till done


# By the owner's id. They are kept outside it, so that its copies and pickles have no locks.
_LOCKS: dict[int, _Locks] = {}
if hasattr(os, "register_at_fork"):  # the threads that hold them do not exist in a child
    os.register_at_fork(after_in_child=_LOCKS.clear)


def reads(method: Method) -> Method:
    """Run the method when no other thread is changing its first argument."""

    @wraps(method)
    def call(self: object, *args: Any, **keywords: Any) -> Any:
        locks = _LOCKS.get(id(self)) or _LOCKS.setdefault(id(self), _Locks(self))
        if (thread := get_ident()) in locks.readers:
            return method(self, *args, **keywords)
        with (reading := RLock()):
            try:
                with locks.entry:
                    locks.readers[thread] = reading
                return method(self, *args, **keywords)
            finally:
                locks.readers.pop(thread, None)

    return cast(Method, call)


def writes(method: Method) -> Method:
    """Run the method when no other thread is reading or changing its first argument."""

    @wraps(method)
    def call(self: object, *args: Any, **keywords: Any) -> Any:
        locks = _LOCKS.get(id(self)) or _LOCKS.setdefault(id(self), _Locks(self))
        with locks.entry:
            if locks.readers:
                for reading in list(locks.readers.values()):
                    with reading:  # wait for its end
                        pass
            return method(self, *args, **keywords)

    return cast(Method, call)
