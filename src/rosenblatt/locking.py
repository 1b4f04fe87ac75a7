"""Decorators that let many threads read an object at once, or one thread change it.

Compiled loops run without the GIL and check no bounds, so a model must not change under them.
"""

import os
import time
import weakref
from collections.abc import Callable
from functools import wraps
from threading import RLock, get_ident
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])
POLL_SECONDS = 2e-4


class _Locks:
    def __init__(self, owner: object) -> None:
        key, forget = id(owner), _LOCKS.pop
        self.owner = weakref.ref(owner, lambda _: forget(key, None))
        self.entry = RLock()  # a writer keeps it, and a reader only passes through
        self.readers: set[int] = set()  # the threads that are reading


# By the owner's id. They are kept outside it, so that its copies and pickles have no locks.
_LOCKS: dict[int, _Locks] = {}
if hasattr(os, "register_at_fork"):  # the threads that hold them do not exist in a child
    os.register_at_fork(after_in_child=_LOCKS.clear)


def locks_of(owner: object) -> _Locks:
    return _LOCKS.get(id(owner)) or _LOCKS.setdefault(id(owner), _Locks(owner))


def reads(method: Method) -> Method:
    """Run the method when no other thread is changing its first argument."""

    @wraps(method)
    def call(*args: Any, **keywords: Any) -> Any:
        locks, thread = _LOCKS.get(id(args[0])) or locks_of(args[0]), get_ident()
        if thread in locks.readers:  # a waiting writer must not stop a call inside another
            return method(*args, **keywords)
        try:
            with locks.entry:
                locks.readers.add(thread)
            return method(*args, **keywords)
        finally:
            locks.readers.discard(thread)

    return cast(Method, call)


def writes(method: Method) -> Method:
    """Run the method when no other thread is reading or changing its first argument."""

    @wraps(method)
    def call(*args: Any, **keywords: Any) -> Any:
        locks = locks_of(args[0])
        with locks.entry:
            # It polls, because a signal from each reader would slow the prediction of one row.
            while locks.readers and locks.readers - {get_ident()}:
                time.sleep(POLL_SECONDS)
            return method(*args, **keywords)

    return cast(Method, call)
