"""The options of `rosenblatt train`, and the settings that they stand for."""

import argparse
import math
from collections.abc import Callable
from typing import Any

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.files import add_file_options
from rosenblatt.engine import settings
from rosenblatt.errors import InputError

EXAMPLES = """examples:
  rosenblatt train example:iris --split 0.6 -o model.npz
  rosenblatt train train.libsvm --test test.libsvm --algorithm averaged --epochs 5
  rosenblatt train part1.csv part2.csv --stream --checkpoint run.npz -o model.npz
  rosenblatt train example:book --algorithm plain --order first --no-scale
  rosenblatt train example:xor --kernel rbf --plot xor.png"""
KERNEL_OPTIONS = ("kernel", "gamma", "degree", "coef0", "device")


def _typed(parse: Callable[[str], Any], check: settings.Check) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            if check[0](value := parse(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} should be {check[1]}")

    return convert


def _numbers(text: str) -> list[float]:
    return [float(part) for part in text.replace("，", ",").split(",")]


def _one_or_two(text: str) -> float | list[float]:
    numbers = _numbers(text)
    return numbers[0] if len(numbers) == 1 else numbers


COUNT, POSITIVE = _typed(int, settings.COUNT), _typed(float, settings.POSITIVE)
SEED = _typed(int, (lambda seed: seed >= 0, "a whole number, at least 0"))
FRACTION = _typed(float, (lambda share: 0 < share < 1, "between 0 and 1, such as 0.8"))
MARGIN = _typed(_one_or_two, settings.Settings.CHECKS["margin"])
WEIGHTS = _typed(_numbers, (lambda w: all(map(math.isfinite, w)), "numbers, such as 1,-2,0"))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="labelled rows: a path, - or example:NAME")
    add("-o", "--output", metavar="MODEL", help="save the model, such as model.npz")
    add("--plot", metavar="PICTURE", help="draw the result as PNG, SVG or PDF")
    add_json_option(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add("--split", type=FRACTION, metavar="TRAIN_FRACTION", help="test on the other rows")
    add("--test", metavar="FILE", help="test on this file")
    parser.add_argument("--test-sheet", metavar="SHEET", help="of the --test workbook (as --sheet)")
    add_file_options(parser)

    add = parser.add_argument_group("training").add_argument
    add(
        "--algorithm",
        choices=["auto", "plain", "averaged", "pocket", "voted", "kernel"],
        default="auto",
        help="auto: weights that get every row right if the rule converges, else averaged ones",
    )
    add("--epochs", type=COUNT, metavar="N", help="make N passes, unless one is clean")
    add("--max-updates", type=COUNT, metavar="N", help="stop after N updates")
    add("--order", choices=["first", "cyclic", "random"], help="which mistake is next (cyclic)")
    add("--eta", type=POSITIVE, help="the learning rate (1)")
    add("--init", type=WEIGHTS, metavar="w1,...,wn,b", help="the starting weights (0)")
    add("--margin", type=MARGIN, metavar="M[,M]", help="update up to this score: negative,positive")
    add("--multiclass", choices=["joint", "ovr"], help="for more than two classes (joint)")
    add("--seed", type=SEED, default=0, help="for the split and the order (0)")
    add("--no-scale", action="store_true", help="do not standardise the features")
    add("--no-shuffle", action="store_true", help="keep the file's order in each pass")

    large = parser.add_argument_group("large data")
    add = large.add_argument
    add("--stream", action="store_true", help="use bounded memory (a very large FILE always does)")
    add("--checkpoint", metavar="PATH", help="stream, and keep saving the run so far")
    add("--resume", metavar="PATH", nargs="?", const=True, help="go on from the checkpoint")
    add = large.add_mutually_exclusive_group().add_argument
    add("--workers", type=COUNT, metavar="N", help="train on a local Dask cluster of N processes")
    add("--scheduler", metavar="ADDRESS", help="train on your own Dask cluster")

    add = parser.add_argument_group("kernel (each implies --algorithm kernel)").add_argument
    add("--kernel", choices=["linear", "poly", "rbf"], help="(rbf)")
    add("--gamma", type=POSITIVE, help="of rbf and poly (from the data's variance)")
    add("--degree", type=COUNT, help="of poly")
    add("--coef0", type=_typed(float, settings.NUMBER), help="of poly")
    add("--device", choices=["cpu", "cuda"], help="(cpu)")


def chosen_algorithm(args: argparse.Namespace) -> str:
    given = [name for name in KERNEL_OPTIONS if getattr(args, name) is not None]
    if given and args.algorithm not in ("auto", "kernel"):
        raise InputError(f"--{given[0]} goes with --algorithm kernel, not {args.algorithm}.")
    return "kernel" if given else args.algorithm


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Those left out take the algorithm's defaults."""
    same = ("max_updates", "order", "margin", "multiclass", *KERNEL_OPTIONS)
    options = {name: getattr(args, name) for name in same} | {"eta0": args.eta}
    given = {name: value for name, value in options.items() if value is not None}
    given["shuffle"] = not args.no_shuffle
    return given | ({"max_iter": args.epochs, "tol": None} if args.epochs else {})
