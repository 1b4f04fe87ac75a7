"""The status line: one line at the end of a terminal, which says what a slow command is doing.

A thread draws it, so its clock runs while nobody reports. It is erased before any other output.
"""

import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import (
    AbstractContextManager,
    ExitStack,
    contextmanager,
    redirect_stderr,
    redirect_stdout,
    suppress,
)
from time import monotonic
from typing import Any, TextIO, TypeVar

from wcwidth import clip, ljust, width

from rosenblatt.language import in_this_language, tr

DELAY, INTERVAL = 1.5, 0.2  # seconds before the first line, and between lines
BAR_WIDTH = 16


class Step:
    """A part of a command. Call it with the share done. A call only notes that, so it is cheap."""

    def __init__(self, what: str, *, may_end_early: bool = False) -> None:
        self.what, self.may_end_early, self.started = what, may_end_early, monotonic()
        # The first and the last report, as (done, time). A resumed run does not begin at 0.
        self.first: tuple[float, float] | None = None
        self.last = (0.0, self.started)

    def __call__(self, done: float) -> None:
        self.last = done, monotonic()
        self.first = self.first or self.last

    def share(self) -> float:
        return self.last[0]

    def pace(self) -> float:
        """How much is done in a second, or 0 if that is not known yet."""
        (done_then, then), (done, now) = self.first or self.last, self.last
        return (done - done_then) / (now - then) if now - then > INTERVAL else 0

    def time_left(self, goal: float = 1) -> str:
        """An estimate, or nothing if there is none or it has already proved wrong."""
        (done, then), pace = self.last, self.pace()
        left = then + (goal - done) / pace - monotonic() if pace > 0 else 0
        if left <= 0:
            return ""
        if self.may_end_early:
            return tr("up to {time} left", time=_clock(left + 1))
        return tr("{time} left", time=_clock(left + 1))

    def facts(self) -> list[str]:
        return [self.time_left()]

    def line(self) -> str:
        bar = "#" * int(min(self.share(), 1) * BAR_WIDTH)
        head = f"{self.what} [{bar:{BAR_WIDTH}}]" if self.first else f"{self.what}..."
        facts = filter(None, [_clock(monotonic() - self.started), *self.facts()])
        return head + " " + tr(", ").join(facts)


AnyStep = TypeVar("AnyStep", bound=Step)
_steps: list[Step] = []  # The last one is shown.


def working(what: str, *, may_end_early: bool = False) -> AbstractContextManager[Step]:
    """A context around a step that may be slow. Call what it gives with the share done."""
    return running(Step(what, may_end_early=may_end_early))


@contextmanager
def running(step: AnyStep) -> Iterator[AnyStep]:
    _steps.append(step)
    try:
        yield step
    finally:
        with suppress(ValueError):  # A generator's step may outlive its command.
            _steps.remove(step)


@contextmanager
def showing() -> Iterator[None]:
    """Keep the line up to date while a command runs, if standard error is a terminal."""
    with ExitStack() as stack:
        stack.callback(_steps.clear)
        stack.enter_context(working(tr("Working")))
        if sys.stderr.isatty():
            line = _Line(sys.stderr)
            stack.enter_context(redirect_stderr(_Shared(sys.stderr, line, ends_it=False)))
            if not _is_file(sys.stdout):
                # What goes into a pipe may reach the terminal at any later time.
                stack.enter_context(redirect_stdout(_Shared(sys.stdout, line, ends_it=True)))
            stack.callback(line.end)
            threading.Thread(target=in_this_language(line.keep_drawing), daemon=True).start()
        yield


class _Line:
    def __init__(self, terminal: TextIO) -> None:
        self.terminal, self.lock, self.ended = terminal, threading.RLock(), threading.Event()
        self.length = 0  # in columns of the screen, where a Chinese character takes two
        self.is_free = True  # False while other text has no line end yet

    def keep_drawing(self) -> None:
        self.ended.wait(DELAY)
        while not self.ended.is_set():
            with self.lock:
                if self.is_free and not self.ended.is_set():
                    self.put("".join(step.line() for step in _steps[-1:]))
            self.ended.wait(INTERVAL)

    def put(self, text: str) -> None:
        """Replace the text. The cursor is left at its start."""
        if text or self.length:
            text = clip(text, 0, _columns(self.terminal) - 1)  # A wrapped line cannot be erased.
            padded, self.length = ljust(text, self.length), max(width(text), self.length)
            with suppress(OSError):  # The work goes on if the terminal has gone.
                self.terminal.write(f"\r{padded}\r")
                self.terminal.flush()
            self.length = width(text)

    def end(self) -> None:
        with self.lock:
            self.ended.set()
            self.put("")


class _Shared:
    """A stream that shares the terminal with the line. It covers warnings and logs too."""

    def __init__(self, stream: Any, line: _Line, *, ends_it: bool) -> None:
        self._stream, self._line, self._ends_it = stream, line, ends_it

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._stream, name)
        return _Shared(value, self._line, ends_it=self._ends_it) if name == "buffer" else value

    def write(self, text: Any) -> int:
        with self._line.lock:
            if self._ends_it:
                self._line.end()
            elif text:
                self._line.put("")
                self._line.is_free = text[-1:] in ("\n", b"\n")
            return self._stream.write(text)


def _is_file(stream: TextIO) -> bool:
    """Whether what is written there can never reach a terminal."""
    try:
        found = os.fstat(stream.fileno())
        return stat.S_ISREG(found.st_mode) or (stat.S_ISCHR(found.st_mode) and not stream.isatty())
    except (OSError, ValueError):
        return False


def _columns(terminal: TextIO) -> int:
    try:
        return os.get_terminal_size(terminal.fileno()).columns or 80
    except (OSError, ValueError):
        return 80


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
