"""What all commands share in talking to the user."""

import argparse
import errno
import json
import os
import sys
from typing import Any, TextIO

from rosenblatt.atomic import refuse_read_only
from rosenblatt.errors import InputError
from rosenblatt.views.terminal import inert


def remark(text: str) -> None:
    """Say something beside the result, on standard error."""
    try:
        print(inert(text), file=sys.stderr)
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        silence(sys.stderr)  # the work goes on, though nobody listens


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    invalid = sys.platform == "win32" and error.errno == errno.EINVAL
    return error.filename is None and (invalid or isinstance(error, BrokenPipeError))


def silence(stream: TextIO) -> None:
    """Or Python would complain again as it flushes on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def check_output(output: str | None, *others: str | None) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy another file."""
    if output is None:
        return
    if os.path.isdir(output) or not os.path.basename(output):
        raise InputError(f"'{output}' is not a file name. Give the name of the file to write.")
    if not os.path.isdir(os.path.dirname(output) or "."):
        raise InputError(f"The folder for {output} does not exist. Create it, or choose another.")
    if any(_same_file(output, other) for other in others if other):
        raise InputError(
            f"Writing {output} would overwrite {output}, which this command also "
            "uses. Choose another name."
        )
    refuse_read_only(output)


def _same_file(output: str, other: str) -> bool:
    if not os.path.exists(output):
        return os.path.realpath(output) == os.path.realpath(other)
    if other == "-":
        return os.path.samestat(os.stat(output), os.fstat(0))
    return os.path.exists(other) and os.path.samefile(output, other)
