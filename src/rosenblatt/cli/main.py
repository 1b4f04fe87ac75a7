"""The `rosenblatt` command: pick the subcommand, run it, turn failures into messages."""

import argparse
import gc
import io
import logging
import os
import re
import shlex
import signal
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from importlib import import_module
from types import FrameType

import rosenblatt
from rosenblatt.causes import cause, in_english
from rosenblatt.cli import status
from rosenblatt.cli.console import is_closed_pipe, remark, silence
from rosenblatt.cli.language import (
    HelpFormatter,
    Parser,
    add_language_option,
    chosen_language,
    translate_argparse,
)
from rosenblatt.errors import InputError
from rosenblatt.language import speaking, tr, translatable
from rosenblatt.reading.problems import FileProblems
from rosenblatt.reading.wording import as_options

# Each has a module here with `run(args)`, and one in options/ with `add_arguments(parser)`.
COMMANDS = {
    "train": translatable("fit a model, report on it, and save it"),
    "train-tagger": translatable(
        "fit a model that tags words, or that splits Chinese text into words"
    ),
    "predict": translatable("label the rows or the words of a file with a saved model"),
    "evaluate": translatable("measure a saved model on a labelled file"),
    "inspect": translatable("show what a saved model is, and how it was made"),
    "export": translatable("write a saved model as an ONNX file, to predict without rosenblatt"),
    "trace": translatable("show the textbook's table, update by update, in exact arithmetic"),
    "play": translatable("open the steps in a browser, with points to add, drag and correct"),
    "check": translatable("prove whether the data is linearly separable"),
    "exercises": translatable("write a sheet of exercises to work by hand, and its answer key"),
}
SHELLS = ("bash", "zsh", "fish", "powershell")
PATHS = (
    "file",
    "files",
    "model",
    "output",
    "answers",
    "plot",
    "test",
    "checkpoint",
    "from_",
    "words",
)  # for completion
EXAMPLES = """
  rosenblatt trace example:book
  rosenblatt train example:iris --split 0.6 -o model.npz
  rosenblatt predict model.npz example:iris
  rosenblatt check example:xor
  rosenblatt train-tagger example:tags -o tagger.npz"""


class _Remarks(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        remark(record.getMessage())


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            _set_encoding(stream)
    words = list(sys.argv[1:] if argv is None else argv)
    translate_argparse()
    with speaking(chosen_language(words)):
        return _exit_code(words)


def _exit_code(words: list[str]) -> int:
    log, handler = logging.getLogger("rosenblatt"), _Remarks()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        # The status line would overwrite rows that are being typed.
        is_typed = "-" in words and sys.stdin is not None and sys.stdin.isatty()
        with nullcontext() if is_typed else status.showing():
            _run(_join_negative_values(words))
        sys.stdout.flush()
    except FileProblems as error:
        _fail(*error.lines)
        if error.remedy:
            remark(tr("If that is what you mean, run:"), "  " + _command(words, error.remedy))
        return 2
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        if not is_closed_pipe(error):
            return _fail(_system_failure(error))
        silence(sys.stdout)  # the reader has seen enough
    except MemoryError:
        return _fail(tr("There is not enough memory for this data. Use fewer rows or columns."))
    except KeyboardInterrupt:
        remark(tr("Interrupted."))
        return 130
    finally:
        log.removeHandler(handler)
    return 0


def console_main() -> int:
    """The whole process, with settings that a library must leave to its caller."""
    gc.set_threshold(200_000)  # or walking Numba's objects takes a fifth of a short command
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller, as by `>&-`
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    # We only draw into files. Jupyter names a backend that this environment may not have.
    os.environ.pop("MPLBACKEND", None)
    code = main()
    gc.freeze()  # or the exit walks them once more
    return code


def _set_encoding(stream: io.TextIOWrapper) -> None:
    """Write UTF-8 to a pipe or a file, unless the system's own encoding has Chinese too."""
    keep = stream.isatty() or "误".encode(stream.encoding, "ignore")
    stream.reconfigure(encoding=None if keep else "utf-8", errors="backslashreplace")


def _interrupt(number: int, frame: FrameType | None) -> None:
    """Raise KeyboardInterrupt, or try again soon if this is a bad place for it.

    A finaliser would lose it. LLVM's bindings may lose it too, or free an object twice.
    """
    while frame:
        module = frame.f_globals.get("__name__") or ""
        if frame.f_code.co_name == "__del__" or module.startswith("llvmlite.binding"):
            threading.Timer(0.01, signal.raise_signal, [number]).start()
            return
        frame = frame.f_back
    raise KeyboardInterrupt


def _run(words: list[str]) -> None:
    parser = Parser(
        prog="rosenblatt",
        description=tr(
            "The perceptron: the textbook's exact steps, and a fast replacement for scikit-learn's."
        ),
        epilog=tr("examples:") + EXAMPLES,
        formatter_class=HelpFormatter,
    )
    add = parser.add_argument
    add("--version", action="store_true", help=tr("show the version"))
    add("--completion", choices=SHELLS, help=tr("print a script for tab completion"))
    add_language_option(parser)
    commands = parser.add_subparsers(title=tr("commands"), metavar="COMMAND", dest="command")
    chosen = next((word for word in words if word in COMMANDS or word.startswith("--c")), "")
    for name, job in COMMANDS.items():
        command = commands.add_parser(
            name, help=tr(job), description=tr(job), formatter_class=HelpFormatter
        )
        # Only the chosen command pays for its imports.
        if chosen == name or chosen.startswith("--c"):
            add_language_option(command)
            import_module(f"rosenblatt.cli.options.{_module(name)}").add_arguments(command)
    args = parser.parse_args(words)
    if args.version:
        print("rosenblatt", rosenblatt.__version__)
    elif args.completion:
        print(_completion_script(parser, commands.choices, args.completion))
    elif args.command:
        import_module(f"rosenblatt.cli.{_module(args.command)}").run(args)
    else:
        parser.print_help(sys.stderr)
        parser.exit(2)


def _module(command: str) -> str:
    return command.replace("-", "_")


def _completion_script(
    parser: argparse.ArgumentParser, commands: Mapping[str, argparse.ArgumentParser], shell: str
) -> str:
    import shtab

    for command in commands.values():
        for action in command._actions:
            if action.dest in PATHS:
                action.complete = shtab.FILE  # type: ignore[attr-defined]
    return shtab.complete(parser, shell)


def _join_negative_values(words: Sequence[str]) -> list[str]:
    """Write `--init -1,2,0` as `--init=-1,2,0`, or argparse takes the value for an option."""
    joined: list[str] = []
    for word in words:
        if joined and re.fullmatch(r"--[a-z0-9-]+", joined[-1]) and re.match(r"-[\d.]", word):
            joined[-1] += "=" + word
        else:
            joined.append(word)
    return joined


def _command(words: list[str], more: Mapping[str, object]) -> str:
    """The user's command with more options, quoted for their shell."""
    end = words.index("--") if "--" in words else len(words)
    words = ["rosenblatt", *words[:end], *as_options(more), *words[end:]]
    if sys.platform == "win32":
        return " ".join(
            word if re.fullmatch(r"[\w./\\:=-]+", word) else f'"{word}"' for word in words
        )
    return " ".join(word if word.isidentifier() else shlex.quote(word) for word in words)


def _system_failure(error: OSError) -> str:
    if error.filename:
        return tr("{path}: {cause}.", path=error.filename, cause=cause(error))
    return in_english(str(error)) or tr("{cause}.", cause=cause(error))


def _fail(*lines: str) -> int:
    remark(*(tr("rosenblatt: error: {message}", message=line) for line in lines))
    return 2
