"""Writing a file whole or not at all."""

import errno
import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rosenblatt.causes import IN_USE, READ_ONLY, cause
from rosenblatt.errors import InputError
from rosenblatt.language import tr

Name = str | os.PathLike[str]
RETRY_PAUSES = (0.01, 0.02, 0.05, *[0.1] * 50)  # seconds
_BUSY_CODES = (5, 32)  # Windows' codes for "access denied" and "sharing violation"


class FileInUseError(PermissionError):
    """Windows does not replace a file while another program has it open."""


def refuse_read_only(path: str | os.PathLike[str]) -> None:
    """POSIX would replace such a file. Windows would not, nor delete our read-only draft."""
    if os.path.isfile(path) and not os.stat(path).st_mode & stat.S_IWUSR:
        raise PermissionError(errno.EACCES, READ_ONLY, os.fspath(path))


def is_replaceable(path: Name) -> bool:
    """A device or a pipe must be written to, not replaced."""
    return os.path.isfile(path) or not os.path.exists(path)


def _draft_for(target: Path) -> Path:
    return target.with_name(f".{os.urandom(6).hex()}.part")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Give a binary file that takes the place of `path` only if the block ends well."""
    if not is_replaceable(path):
        with open(path, "wb") as file:
            yield file
        return
    refuse_read_only(path)
    target = Path(path).resolve()
    draft = _draft_for(target)
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, target)
    except OSError as error:
        kind = FileInUseError if isinstance(error, FileInUseError) else OSError
        raise kind(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, target: Path) -> None:
    """Replace the target, and wait a little if it is in use. Most readers soon close it."""
    for pause in (*RETRY_PAUSES, 0):
        try:
            return os.replace(draft, target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _BUSY_CODES:
                raise
        time.sleep(pause)
    raise FileInUseError(errno.EACCES, IN_USE)


def check_output(output: Name | None, *others: Name | None) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy another file."""
    if output is None:
        return
    if os.path.isdir(output) or not os.path.basename(output):
        raise InputError(
            tr("'{output}' is not a file name. Give the name of the file to write.", output=output)
        )
    if not os.path.isdir(os.path.dirname(output) or "."):
        raise InputError(
            tr(
                "The folder for {output} does not exist. Create it, or choose another.",
                output=output,
            )
        )
    if any(_same_file(output, other) for other in others if other):
        raise InputError(
            tr(
                "Writing {output} would overwrite {output}, which this command also uses. Choose "
                "another name.",
                output=output,
            )
        )
    refuse_read_only(output)
    if is_replaceable(output):
        try:  # Only trying shows what permissions, the file system and its limits allow.
            (draft := _draft_for(Path(output).resolve())).touch(exist_ok=False)
            draft.unlink()
            if not os.path.lexists(output):
                Path(output).touch(exist_ok=False)
                os.unlink(output)
        except OSError as error:
            raise InputError(
                tr(
                    "{output} cannot be written: {cause}. Choose another place.",
                    output=output,
                    cause=cause(error),
                )
            ) from None


def _same_file(output: Name, other: Name) -> bool:
    if not os.path.exists(output):
        return os.path.realpath(output) == os.path.realpath(other)
    if other == "-":
        return os.path.samestat(os.stat(output), os.fstat(0))
    return os.path.exists(other) and os.path.samefile(output, other)
