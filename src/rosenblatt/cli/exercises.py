"""rosenblatt exercises"""

import argparse
import math
import os
import re
from fractions import Fraction
from itertools import count
from pathlib import Path

from rosenblatt.atomic import check_output, is_replaceable
from rosenblatt.cli import status
from rosenblatt.cli.console import print_json, remark
from rosenblatt.cli.options.exercises import option
from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.textbook.exercises import Request, generate
from rosenblatt.views import exercises as sheets
from rosenblatt.views.trace import formats


def run(args: argparse.Namespace) -> None:
    request = _request(args)
    names = _file_names(args)
    results = []
    with status.working(tr("Searching")) as step:
        for result in generate(request, option):
            results.append(result)
            step(len(results) / request.count)
    if names:
        (sheet, key), reach = names, request.max_coordinate + 1
        with status.working(tr("Writing the exercises")):
            questions = sheets.questions(results, formats.format_of(sheet), reach)
            answers = sheets.answers(results, formats.format_of(key), reach, _command(request))
        if not args.answers and _would_change(key, answers):
            raise InputError(
                tr(
                    "{path} already exists. To replace it, add --answers {path}, or choose "
                    "another name with -o.",
                    path=key,
                )
            )
        formats.write(answers, key)
        formats.write(questions, sheet)
        remark(
            trn(
                "Saved {n} exercise to {path}",
                "Saved {n:,} exercises to {path}",
                n=len(results),
                path=sheet,
            ),
            tr("Saved the answers to {path}", path=key),
        )
    if args.json:
        with status.working(tr("Looking for a proof")):
            found = sheets.as_json(results)
        print_json(found)


def _request(args: argparse.Namespace) -> Request:
    if not (
        span := re.fullmatch(r"(\d{1,9})(?:\s*(?:[-–~～,，:]|\.\.)\s*(\d{1,9}))?", args.updates)
    ):
        raise InputError(
            tr("--updates is '{text}'. Give a range such as 4-8, or one number.", text=args.updates)
        )
    return Request(
        args.count, args.seed, (int(span[1]), int(span[2] or span[1])), args.form,
        _inseparable(args.inseparable, args.count), args.points, args.dimensions,
        args.max_coordinate, args.order, not args.no_bias,
    )  # fmt: skip


def _inseparable(text: str, total: int) -> int:
    """Return the number that is given, or that a share comes to. Only a share of 0 gives 0."""
    if re.fullmatch(r"\d{1,9}", text):
        return int(text)
    if found := re.fullmatch(r"(\d{0,9}\.?\d{1,9})([%％]?)", text):
        share = Fraction(found[1]) / (100 if found[2] else 1)
        if share <= 1:
            return max(math.floor(share * total + Fraction(1, 2)), int(share > 0))
    raise InputError(
        tr(
            "--inseparable is '{text}'. Give a number of exercises, or a share such as 0.2 or 20%.",
            text=text,
        )
    )


def _file_names(args: argparse.Namespace) -> tuple[str, str] | None:
    """Return the sheet's name and the key's. --json alone writes no file."""
    sheet, key = args.output, args.answers
    if args.json and sheet is None and key is None:
        return None
    for path in (sheet, key):
        if path is not None:
            check_output(path)
            formats.format_of(path)
    if sheet is None:
        suffix = Path(key).suffix if key else ".html"
        names = (f"exercises{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
        sheet = next(
            name
            for name in names
            if not any(map(os.path.lexists, [name] if key else [name, _key_for(name)]))
            and name != key
        )
    key = key or _key_for(sheet)
    check_output(sheet)
    check_output(key, sheet)
    return sheet, key


def _key_for(sheet: str) -> str:
    stem, suffix = os.path.splitext(sheet)
    return f"{stem}-answers{suffix}"


def _would_change(path: str, text: str) -> bool:
    if not os.path.exists(path):
        return False
    return (
        not is_replaceable(path) or Path(path).read_bytes().decode("utf-8-sig", "replace") != text
    )


def _command(request: Request) -> str:
    """Return the command that makes these exercises."""
    words = ["rosenblatt exercises"]
    for field, value in vars(request).items():
        if field == "fit_intercept":
            words += ["--no-bias"] * (not value)
        elif field in ("count", "seed") or value != getattr(Request, field):
            words += [option(field), "{}-{}".format(*value) if field == "updates" else str(value)]
    return " ".join(words)
