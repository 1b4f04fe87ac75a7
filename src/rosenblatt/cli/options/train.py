"""The options of `rosenblatt train`, which `pipeline/options.py` checks."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.files import add_file_options
from rosenblatt.pipeline.options import CHOICES

EXAMPLES = """examples:
  rosenblatt train example:iris --split 0.6 -o model.npz
  rosenblatt train example:digits --tune --cv 5
  rosenblatt train train.libsvm --test test.libsvm --algorithm averaged --epochs 5
  rosenblatt train part1.csv part2.csv --stream --checkpoint run.npz -o model.npz
  rosenblatt train example:book --algorithm plain --order first --no-scale
  rosenblatt train example:xor --kernel rbf --plot xor.png"""


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.replace("，", ",").split(",")]


def margin(text: str) -> str | float | list[float]:
    if text == "auto":
        return text
    return found[0] if len(found := numbers(text)) == 1 else found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="labelled rows: a path, - or example:NAME")
    add("-o", "--output", metavar="MODEL", help="save the model, such as model.npz")
    add("--from", dest="from_", metavar="MODEL", help="go on from a saved model, with these rows")
    add("--plot", metavar="PICTURE", help="draw the result as PNG, SVG or PDF")
    add_json_option(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--split",
        type=float,
        metavar="TRAIN_FRACTION",
        help="the share to train on; the rest is tested",
    )
    add("--test", metavar="FILE", help="test on this file")
    parser.add_argument("--test-sheet", metavar="SHEET", help="of the --test workbook (as --sheet)")
    parser.add_argument("--cv", type=int, metavar="K", help="also cross-validate, in K folds")
    add_file_options(parser)

    add = parser.add_argument_group("uneven classes").add_argument
    add("--class-weight", choices=CHOICES["class_weight"], help="make every class count alike")
    add(
        "--threshold",
        type=float,
        metavar="P",
        help="predict the positive class from this probability",
    )
    add("--weight", metavar="COLUMN", help="the column that holds each row's weight")

    add = parser.add_argument_group("training").add_argument
    add(
        "--algorithm",
        choices=CHOICES["algorithm"],
        default="auto",
        help="auto: the averaged rule with a margin, which aims at new data",
    )
    add("--tune", action="store_true", help="choose the best of linear margins and kernels")
    add("--epochs", type=int, metavar="N", help="make N passes, unless one is clean")
    add("--max-updates", type=int, metavar="N", help="stop after N updates")
    add("--order", choices=CHOICES["order"], help="which mistake is next (cyclic)")
    add("--eta", type=float, help="the learning rate (1)")
    add("--init", type=numbers, metavar="w1,...,wn,b", help="the starting weights (0)")
    add("--margin", type=margin, metavar="M[,M]", help="update up to this score, or auto")
    add("--multiclass", choices=CHOICES["multiclass"], help="for more than two classes (joint)")
    add("--seed", type=int, default=0, help="for the split and the order (0)")
    add("--no-scale", action="store_true", help="do not standardise the features")
    add("--no-shuffle", action="store_true", help="keep the file's order in each pass")

    large = parser.add_argument_group("large data")
    add = large.add_argument
    add("--stream", action="store_true", help="use bounded memory (a very large FILE always does)")
    add("--checkpoint", metavar="PATH", help="stream, and keep saving the run so far")
    add("--resume", metavar="PATH", nargs="?", const=True, help="go on from the checkpoint")
    add = large.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help="train on a local Dask cluster of N processes")
    add("--scheduler", metavar="ADDRESS", help="train on your own Dask cluster")

    add = parser.add_argument_group("kernel (each implies --algorithm kernel)").add_argument
    add("--kernel", choices=CHOICES["kernel"], help="(rbf)")
    add("--gamma", type=float, help="of rbf and poly (from the data's variance)")
    add("--degree", type=int, help="of poly")
    add("--coef0", type=float, help="of poly")
    add("--device", choices=CHOICES["device"], help="(cpu)")
