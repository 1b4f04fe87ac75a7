"""The options of `rosenblatt train`, which `pipeline/options.py` checks."""

import argparse

from rosenblatt.cli.console import add_json_option
from rosenblatt.cli.options.files import add_file_options
from rosenblatt.language import tr
from rosenblatt.pipeline.options import CHOICES

EXAMPLES = """
  rosenblatt train example:iris --split 0.6 -o model.npz
  rosenblatt train example:digits --tune --cv 5
  rosenblatt train train.libsvm --test test.libsvm --algorithm averaged --epochs 5
  rosenblatt train part1.csv part2.csv --stream --checkpoint run.npz -o model.npz
  rosenblatt train example:book --algorithm plain --order first --no-scale
  rosenblatt train example:and --repeat 2000 --plot runs.png
  rosenblatt train example:xor --kernel rbf --plot xor.png"""


def numbers(text: str) -> list[float]:
    return [float(part) for part in text.replace("，", ",").split(",")]


def margin(text: str) -> str | float | list[float]:
    if text == "auto":
        return text
    return found[0] if len(found := numbers(text)) == 1 else found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = tr("examples:") + EXAMPLES
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help=tr("labelled rows: a path, - or example:NAME"))
    add("-o", "--output", metavar="MODEL", help=tr("save the model, such as model.npz"))
    add(
        "--from",
        dest="from_",
        metavar="MODEL",
        help=tr("go on from a saved model, with these rows"),
    )
    add("--plot", metavar="PICTURE", help=tr("draw the result as PNG, SVG or PDF"))
    add_json_option(parser)
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--split",
        type=float,
        metavar="TRAIN_FRACTION",
        help=tr("the share to train on; the rest is tested"),
    )
    add("--test", metavar="FILE", help=tr("test on this file"))
    parser.add_argument(
        "--test-sheet", metavar="SHEET", help=tr("of the --test workbook (as --sheet)")
    )
    parser.add_argument("--cv", type=int, metavar="K", help=tr("also cross-validate, in K folds"))
    parser.add_argument(
        "--repeat",
        type=int,
        metavar="N",
        help=tr(
            "train N times in random orders, and show the spread. By default it is the plain "
            "rule on the raw numbers, with --shuffle once. -o saves the first run"
        ),
    )
    add_file_options(parser)

    add = parser.add_argument_group(tr("uneven classes")).add_argument
    add("--class-weight", choices=CHOICES["class_weight"], help=tr("make every class count alike"))
    add(
        "--threshold",
        type=float,
        metavar="P",
        help=tr("predict the positive class from this probability"),
    )
    add("--weight", metavar="COLUMN", help=tr("the column that holds each row's weight"))

    add = parser.add_argument_group(tr("training")).add_argument
    add(
        "--algorithm",
        choices=CHOICES["algorithm"],
        default="auto",
        help=tr("auto: the averaged rule with a margin, which aims at new data"),
    )
    add("--tune", action="store_true", help=tr("choose the best of linear margins and kernels"))
    add("--epochs", type=int, metavar="N", help=tr("make N passes, unless one is clean"))
    add("--max-updates", type=int, metavar="N", help=tr("stop after N updates"))
    add("--order", choices=CHOICES["order"], help=tr("which mistake is next (cyclic)"))
    add("--eta", type=float, help=tr("the learning rate (1)"))
    add("--init", type=numbers, metavar="w1,...,wn,b", help=tr("the starting weights (0)"))
    add("--margin", type=margin, metavar="M[,M]", help=tr("update up to this score, or auto"))
    add("--multiclass", choices=CHOICES["multiclass"], help=tr("for more than two classes (joint)"))
    add("--seed", type=int, default=0, help=tr("for the split and the order (0)"))
    add("--no-bias", action="store_true", help=tr("keep b = 0: a hyperplane through the origin"))
    add("--scale", action="store_true", help=tr("standardise the features, with --repeat too"))
    add("--no-scale", action="store_true", help=tr("do not standardise the features"))
    add(
        "--shuffle",
        choices=CHOICES["shuffle"],
        help=tr("a new order for each pass (always), or one for all (once)"),
    )
    add("--no-shuffle", action="store_true", help=tr("keep the file's order in each pass"))

    large = parser.add_argument_group(tr("large data"))
    add = large.add_argument
    add(
        "--stream",
        action="store_true",
        help=tr("use bounded memory (a very large FILE always does)"),
    )
    add("--checkpoint", metavar="PATH", help=tr("stream, and keep saving the run so far"))
    add("--resume", metavar="PATH", nargs="?", const=True, help=tr("go on from the checkpoint"))
    add = large.add_mutually_exclusive_group().add_argument
    add("--workers", type=int, metavar="N", help=tr("train on a local Dask cluster of N processes"))
    add("--scheduler", metavar="ADDRESS", help=tr("train on your own Dask cluster"))

    add = parser.add_argument_group(tr("kernel (each implies --algorithm kernel)")).add_argument
    add("--kernel", choices=CHOICES["kernel"], help=tr("the kernel function (rbf)"))
    add("--gamma", type=float, help=tr("of rbf and poly (from the data's variance)"))
    add("--degree", type=int, help=tr("of poly"))
    add("--coef0", type=float, help=tr("of poly"))
    add("--device", choices=CHOICES["device"], help=tr("where the kernel is computed (cpu)"))
