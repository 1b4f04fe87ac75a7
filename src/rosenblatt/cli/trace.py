"""rosenblatt trace FILE"""

import argparse
import re
import shutil
import sys

from rosenblatt.atomic import check_output
from rosenblatt.cli import status
from rosenblatt.cli.console import print_file, remark
from rosenblatt.cli.options.trace import items
from rosenblatt.cli.reading import read_file
from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.textbook import run as textbook
from rosenblatt.textbook.problem import Problem, check_size
from rosenblatt.textbook.result import Trace
from rosenblatt.views.trace import formats


def run(args: argparse.Namespace) -> None:
    if args.json and args.format not in (None, "json"):
        raise InputError(
            tr(
                "--json and --format {format} both choose what is printed. Keep one.",
                format=args.format,
            )
        )
    if args.step is not None and not args.plot:
        raise InputError(tr("--step draws a slide. Name its file too, as in --plot slide.png."))
    check_output(args.output, args.file)
    check_output(args.plot, args.file, args.output)
    if args.output:
        formats.format_of(args.output)
    if args.plot:
        from rosenblatt.views.figure import check_picture_path

        check_picture_path(args.plot, animated=args.step is None)
    order = parse_order(args.order)

    problem = _problem(args)
    with status.working(tr("Tracing"), may_end_early=True) as step:
        result = textbook.run(
            problem, args.form, order, args.seed, args.max_updates, first_row=1, progress=step
        )
    if args.step is not None:
        result.check_step(args.step)
    with status.working(tr("Looking for a proof")):
        found = result.separability
    if args.output:
        with status.working(tr("Writing the trace")) as step:
            formats.save(result, args.output, explain=args.explain, progress=step)
        remark(tr("Saved the trace to {path}", path=args.output))
    if args.plot:
        with status.working(tr("Drawing")) as step:
            from rosenblatt.views.trace.plot import write_picture

            write_picture(result, args.plot, step, step=args.step)
        remark(tr("Saved the picture to {path}", path=args.plot))
    with status.working(tr("Writing the trace")) as step:
        _print(result, args, step)
    is_hopeless = found is not None and (found.verdict == "not separable" or found.by_rounding)
    if result.stop_reason == "cap" and not is_hopeless:
        remark(tr("To go on, raise --max-updates."))


def _print(result: Trace, args: argparse.Namespace, step: status.Step) -> None:
    format = "json" if args.json else args.format
    if format not in (None, "text"):
        print_file(formats.render(result, format, progress=step, explain=args.explain).encode())
    elif format is None and args.output:
        print(formats.answer(result))
    elif format is None and sys.stdout.isatty():
        print(
            formats.for_terminal(
                result, columns=shutil.get_terminal_size().columns, explain=args.explain
            )
        )
    else:
        print(formats.render(result, "text", progress=step, explain=args.explain), end="")


def _problem(args: argparse.Namespace) -> Problem:
    dataset = read_file(args.file, args, exact=True, two_classes=True)
    check_size(dataset.X.shape[0], dataset.X.shape[1], args.form)
    assert dataset.exact is not None and dataset.codes is not None
    y = (2 * dataset.codes - 1).tolist()
    names, has_bias = list(dataset.schema.names), not args.no_bias
    return Problem(
        dataset.exact, y, args.eta, args.init, names, dataset.classes, fit_intercept=has_bias
    )


def parse_order(text: str) -> str | list[int]:
    if text in textbook.ORDERS:
        return text
    rows = [item.removeprefix("x") for item in items(text)]
    if not all(re.fullmatch(r"\d{1,9}", row) for row in rows):
        raise InputError(
            tr(
                "There is no order '{order}'. Choose first, cyclic or random, or list the rows to "
                "correct, such as 1,3,3.",
                order=text,
            )
        )
    return [int(row) for row in rows]
