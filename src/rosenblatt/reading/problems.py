"""What is wrong with a file, and the options with which it can be read all the same."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.wording import listing, sentences

# Quoted text is matched too, so that an option's name inside a user's cell is left alone.
_OPTION = re.compile(r"(?<!\w)'[^'\n]*'|“[^”\n]*”|(?<![\w/\\-])--([a-z][a-z0-9]*(?:-[a-z]+)*)")
MAX_SKIPPED = 10  # The most lines that a remedy skips for one fault.
MAX_SHOWN = 20  # The most problems that an error lists.
TRIAL_BYTES = 64 << 20  # The search for more problems goes this far beyond the first one.
_OTHER_NAMES = {"id": "carry", "from": "from_"}
_FLAGS = ("header", "comments", "day_first", "stream", "resume")


class Problem(NamedTuple):
    """One fault, or one question that the file leaves open."""

    message: str
    remedy: Mapping[str, Any] = {}  # reading options that get past it
    advice: str = ""  # a sentence that offers the remedy, to be shown only if the remedy works


class FileProblems(InputError):
    """One or more problems. `remedy` holds the options that get past all of them, if any do."""

    def __init__(self, *problems: Problem, remedy: Mapping[str, Any] | None = None) -> None:
        super().__init__(*problems)
        self.problems, self.remedy = problems, remedy or {}

    @property
    def lines(self) -> list[str]:
        shown = self.problems[:MAX_SHOWN]
        lines = [sentences(p.message, p.advice) if self.remedy else p.message for p in shown]
        if n_more := len(self.problems) - len(shown):
            lines.append(tr("… and {n:,} more.", n=n_more))
        return lines

    def __str__(self) -> str:
        return "\n".join(self.lines)


def problem(message: str, advice: str = "", /, **remedy: Any) -> FileProblems:
    return FileProblems(Problem(message, remedy, advice))


def bad_lines(message: str, lines: Iterable[int]) -> FileProblems:
    """Return the error for these lines. It offers to skip them only if they are few."""
    first, *others = sorted(set(lines))
    if len(others) >= MAX_SKIPPED:
        more = tr("At least {n:,} more rows are like it.", n=len(others))
        return problem(sentences(message, more))
    if others:
        shown = listing(others, MAX_SKIPPED)
        more = trn("See also line {lines}.", "See also lines {lines}.", n=len(others), lines=shown)
        message = sentences(message, more)
    advice = tr("To go on without such rows, use --skip-lines.")
    return problem(message, advice, skip_lines=[first, *others])


class Checks:
    """Runs several checks, and then raises all their problems together.

    Each check stands in a `with checks.each():` block, inside `with Checks() as checks:`.
    """

    def __init__(self) -> None:
        self._problems: list[Problem] = []

    def __enter__(self) -> "Checks":
        return self

    def __exit__(self, kind: type | None, *details: object) -> None:
        if self._problems and kind is None:
            raise FileProblems(*self._problems)

    @contextmanager
    def each(self) -> Iterator[None]:
        try:
            yield
        except FileProblems as error:
            self._problems += error.problems


class BadRows:
    """Collects the bad rows of many blocks, so that the file is not read again for each block."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self._n_blocks = self._n_bytes = 0

    @contextmanager
    def collecting(self) -> Iterator[None]:
        try:
            yield
        except FileProblems as error:
            self.problems += error.problems
            self._n_blocks += 1
            if not all("skip_lines" in found.remedy for found in error.problems):
                raise FileProblems(*self.problems) from None
            if self._n_blocks > MAX_SKIPPED:
                more = tr("Many more rows are faulty.")
                raise problem(sentences(self.problems[0].message, more)) from None

    def may_read_on(self, n_bytes: int) -> bool:
        """Count the bytes of one more block, and return whether the search should go on."""
        self._n_bytes += n_bytes
        return self._n_bytes <= TRIAL_BYTES


@contextmanager
def in_python_terms() -> Iterator[None]:
    """Make errors name Python's arguments, where they would name the command's options."""
    try:
        yield
    except InputError as error:
        message = as_arguments(str(error))
        if isinstance(error, FileProblems) and error.remedy:
            given = ", ".join(f"{name}={value!r}" for name, value in error.remedy.items())
            message += "\n" + tr("If that is what you mean, use: {given}", given=given)
        raise InputError(message) from None


def as_arguments(text: str) -> str:
    """The text with `label` for --label, header=False for --no-header, and so on."""

    def argument(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        name = found[1].replace("-", "_")
        if name.removeprefix("no_") in _FLAGS:
            return f"{name.removeprefix('no_')}={name in _FLAGS}"
        return f"`{_OTHER_NAMES.get(name, name)}`"

    return _OPTION.sub(argument, text)
