"""What all commands share in talking to the user."""

import argparse
import errno
import json
import math
import os
import sys
from typing import Any, TextIO

from rosenblatt.language import tr
from rosenblatt.views.terminal import escape_control_characters


def remark(*lines: str) -> None:
    """Say something beside the result, on standard error."""
    try:
        print(*map(escape_control_characters, lines), sep="\n", file=sys.stderr)
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        silence(sys.stderr)  # the work goes on, though nobody listens


def print_file(content: bytes) -> None:
    """Print a file's UTF-8. Only a terminal gets it in its own encoding and line ends."""
    if sys.stdout.isatty():
        sys.stdout.write(content.decode())
    else:
        sys.stdout.buffer.write(content)


def is_closed_pipe(error: OSError) -> bool:
    """Windows reports one as an invalid argument."""
    invalid = sys.platform == "win32" and error.errno == errno.EINVAL
    return error.filename is None and (invalid or isinstance(error, BrokenPipeError))


def silence(stream: TextIO) -> None:
    """Or Python would complain again as it flushes on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json", action="store_true", help=tr("print the result as one JSON object")
    )


def print_json(result: dict[str, Any]) -> None:
    try:
        text = json.dumps(result, allow_nan=False)
    except ValueError:
        text = json.dumps(_finite(result))
    print(text)


def _finite(value: Any) -> Any:
    """JSON has no infinity, so a number that is too large for a float becomes null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
