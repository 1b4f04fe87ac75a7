"""Keeps our work from harming a cluster that lacks rosenblatt, or has another version of it.

A Dask worker dies if it cannot unpickle a task. So the cluster is asked before it gets any work.
For workers that join later, our code travels as bytes, which are unpickled inside the task. There
a failure is only an error of that task.
"""

import pickle
import pkgutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import rosenblatt
from rosenblatt.errors import InputError
from rosenblatt.language import in_this_language, tr

# The question uses only the standard library, so every machine can unpickle it.
_QUESTION = pkgutil.resolve_name, "rosenblatt:__version__"


def require_same_version(client: Any) -> None:
    """Refuse a cluster in which the scheduler or a worker differs from this machine."""
    try:
        answer = client.run_on_scheduler(*_QUESTION)
    except (ImportError, AttributeError) as error:
        answer = error
    answers = {tr("The scheduler"): answer}
    for address, answer in sorted(client.run(*_QUESTION, on_error="return").items()):
        if not isinstance(answer, OSError):  # That worker has just left.
            answers[tr("The worker at {address}", address=address)] = answer
    if wrong := [name for name, answer in answers.items() if answer != _version()]:
        raise _mismatch(wrong[0], answers[wrong[0]], _version(), len(wrong) - 1)


@contextmanager
def same_version(client: Any) -> Iterator[None]:
    """Check before the work, and again if it fails: a worker may have joined since."""
    require_same_version(client)
    try:
        yield
    except (ImportError, AttributeError, TypeError):  # what unpickling other code can raise
        require_same_version(client)
        raise


def sealed(function: Callable[..., Any]) -> bytes:
    """The pickle of a function that takes a list of arguments, and runs only on our version.

    Its errors and remarks are in the caller's language, whatever that of the worker is.
    """
    return pickle.dumps(in_this_language(partial(_run, _version(), pickled(function))))


def pickled(value: Any) -> bytes:
    from distributed.protocol.pickle import dumps  # It also takes a user's own functions.

    return dumps(value)


def _run(version: str, function: bytes, arguments: list[Any]) -> Any:
    if version != _version():
        raise _mismatch(tr("A worker"), _version(), version)
    return pickle.loads(function)(*arguments)


@cache
def _version() -> str:
    return rosenblatt.__version__


def _mismatch(who: str, answer: object, needed: str, n_others: int = 0) -> InputError:
    if isinstance(answer, str):
        fault = tr("{who} has rosenblatt {version}", who=who, version=answer)
    else:
        fault = tr("{who} cannot import rosenblatt", who=who)
    if n_others:
        fault = tr("{fault}, and it is one of {n:,} that differ", fault=fault, n=n_others + 1)
    return InputError(
        tr(
            "{fault}. Install rosenblatt {version} on the scheduler and on every worker, and "
            "restart them.",
            fault=fault,
            version=needed,
        )
    )
