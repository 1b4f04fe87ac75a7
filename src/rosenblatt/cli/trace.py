"""rosenblatt trace FILE"""

import argparse
import re
import shutil
import sys

from rosenblatt.cli.console import add_json_option, check_output, remark
from rosenblatt.cli.reading import add_file_options, read_file
from rosenblatt.errors import InputError
from rosenblatt.textbook import run as textbook
from rosenblatt.textbook.problem import Problem, check_size
from rosenblatt.views.trace import formats
from rosenblatt.views.trace.words import LANGUAGES

EXAMPLES = """examples:
  rosenblatt trace example:book
  rosenblatt trace example:book --form dual --lang zh -o handout.tex
  rosenblatt trace example:book --order 1,3,3,3,2,3,3,3,1,3,3 --explain
  rosenblatt trace example:and --eta 0.1 --plot steps.gif
  rosenblatt trace in.txt -o steps.html"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    parser.add_argument("file", metavar="FILE", help="labelled rows: a path, - or example:NAME")
    add_file_options(parser)

    add = parser.add_argument_group("the run").add_argument
    add("--form", choices=textbook.FORMS, default="primal", help="table 2.1 or 2.2 (primal)")
    add("--order", default="first", help="first (the default), cyclic, random, or rows: 1,3,3")
    add("--eta", default="1", help="the learning rate, such as 0.1 or 1/3 (1)")
    add("--init", type=_items, metavar="w1,...,wn,b", help="the starting weights (0)")
    add("--seed", type=int, default=0, help="for --order random (0)")
    cap = textbook.DEFAULT_CAP
    add("--max-updates", type=int, default=cap, metavar="N", help=f"stop after N updates ({cap})")

    add = parser.add_argument_group("output").add_argument
    add("--explain", action="store_true", help="show the arithmetic of each update")
    add("--lang", choices=LANGUAGES, default="en", help="English or Chinese (en)")
    add(
        "-o", "--output", metavar="OUT", help=f"write it all to a file: {' '.join(formats.FORMATS)}"
    )
    add("--plot", metavar="PICTURE", help="draw it as PNG, SVG, PDF, or an animated GIF")
    add("--format", choices=formats.FORMATS.values(), help="print it all in this format")
    add_json_option(parser)


def run(args: argparse.Namespace) -> None:
    if args.json and args.format not in (None, "json"):
        raise InputError(
            f"--json and --format {args.format} both choose what is printed. Keep one."
        )
    check_output(args.output, args.file)
    check_output(args.plot, args.file, args.output)
    if args.output:
        formats.format_of(args.output)
    if args.plot:
        from rosenblatt.views.figure import check_picture_path

        check_picture_path(args.plot, animated=True)
    order = _order(args.order)

    result = textbook.run(
        _problem(args), args.form, order, args.seed, args.max_updates, first_row=1
    )
    if args.output:
        formats.save(result, args.output, lang=args.lang, explain=args.explain)
        remark(f"Saved the trace to {args.output}")
    if args.plot:
        from rosenblatt.views.trace.plot import save_plot

        save_plot(result, args.plot, args.lang)
        remark(f"Saved the picture to {args.plot}")

    shown = {"lang": args.lang, "explain": args.explain}
    format = "json" if args.json else args.format
    if format not in (None, "text"):
        # These are files, whose encoding and line ends must not hang on the console's.
        sys.stdout.buffer.write(formats.render(result, format, **shown).encode())
    elif format is None and args.output:
        print(formats.answer(result, lang=args.lang))
    elif format is None and sys.stdout.isatty():
        print(formats.for_terminal(result, columns=shutil.get_terminal_size().columns, **shown))
    else:
        print(formats.render(result, "text", **shown), end="")
    if result.stop_reason == "cap":
        remark("To go on, raise --max-updates.")


def _problem(args: argparse.Namespace) -> Problem:
    dataset = read_file(args.file, args, exact=True)
    check_size(dataset.X.shape[0], dataset.X.shape[1], args.form)
    classes = dataset.classes
    if len(classes) != 2:
        raise InputError(
            f"A trace needs two classes, but {args.file} has {len(classes)}. "
            f"For one against the rest, name it: --positive {classes[0]}"
        )
    assert dataset.exact is not None and dataset.codes is not None
    y = (2 * dataset.codes - 1).tolist()
    return Problem(dataset.exact, y, args.eta, args.init, list(dataset.schema.names), classes)


def _items(text: str) -> list[str]:
    """Split at commas, Chinese ones too, or else at spaces."""
    return re.split(r"\s*[,，、]\s*|\s+", text.strip("()[] ").rstrip(",，"))


def _order(text: str) -> str | list[int]:
    if text in textbook.ORDERS:
        return text
    rows = [item.removeprefix("x") for item in _items(text)]
    if not all(re.fullmatch(r"\d{1,9}", row) for row in rows):
        raise InputError(
            f"There is no order '{text}'. Choose first, cyclic or random, or list the rows to "
            "correct, such as 1,3,3."
        )
    return [int(row) for row in rows]
