"""rosenblatt play [FILE]"""

import argparse
import threading
import webbrowser
from typing import Any

from rosenblatt.cli import status
from rosenblatt.cli.console import remark
from rosenblatt.cli.reading import read_file
from rosenblatt.cli.trace import parse_order
from rosenblatt.errors import InputError
from rosenblatt.exact import spell
from rosenblatt.language import in_this_language, tr
from rosenblatt.play.board import CAPS, MAX_POINTS, Setup
from rosenblatt.play.server import Server
from rosenblatt.reading.wording import listing
from rosenblatt.textbook.problem import Problem


def run(args: argparse.Namespace) -> None:
    server = Server(*_start(args), args.port)

    def announce() -> None:
        print(server.address, flush=True)
        remark(tr("The page is at this address, on this computer only. Ctrl-C stops it."))
        if not args.no_browser:  # Some browsers return only when they are closed.
            opening = in_this_language(_open_browser)
            threading.Thread(target=opening, args=[server.address], daemon=True).start()

    try:
        with status.working(tr("Serving the page")):
            server.run(announce)
    except KeyboardInterrupt:
        remark(tr("Stopped."))


def _open_browser(address: str) -> None:
    if not webbrowser.open(address):
        remark(tr("No browser could be opened. Copy the address into one."))


def _start(args: argparse.Namespace) -> tuple[Setup, dict[str, Any]]:
    """Return what is fixed, and the first state of the page."""
    order = parse_order(args.order)
    dataset = read_file(args.file, args, exact=True, two_classes=True)
    n_rows, n_features = dataset.X.shape
    schema = dataset.schema
    if len(schema.features) <= 2 < n_features:
        raise InputError(
            tr(
                "The page draws one or two columns of numbers, but {names} has other values. "
                "Choose other columns with --features, or write it as numbers.",
                names=listing([name for name in schema.features if name not in schema.names]),
            )
        )
    if n_features > 2:
        raise InputError(
            tr(
                "The page draws one or two features, and this has {n:,}. Choose two columns of "
                "numbers with --features, as in --features 1,2.",
                n=n_features,
            )
        )
    if n_rows > MAX_POINTS:
        raise InputError(
            tr(
                "The page holds {limit} points, and this has {n:,}. Use fewer rows, or write a "
                "page without editing: rosenblatt trace FILE -o steps.html",
                limit=MAX_POINTS,
                n=n_rows,
            )
        )
    assert dataset.exact is not None and dataset.codes is not None
    y = (2 * dataset.codes - 1).tolist()
    Problem(dataset.exact, y, args.eta, args.init)  # checks these options as `trace` does
    pairs = zip(dataset.exact, y, strict=True)
    state = {
        "points": [{"x": list(map(spell, x)), "y": sign} for x, sign in pairs],
        "eta": args.eta,
        "init": args.init or ["0"] * (n_features + 1),
        "form": args.form,
        "order": order if isinstance(order, str) else "first",
        "picks": [] if isinstance(order, str) else order,
        "cap": CAPS[0],
    }
    return Setup(n_features, list(schema.names), dataset.classes, args.seed, schema.label), state
