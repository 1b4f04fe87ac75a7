"""Which language the command speaks, and argparse in that language."""

import argparse
import locale
import os
import re
import sys
from collections.abc import Sequence
from typing import Any

from wcwidth import wcswidth, wrap

from rosenblatt import language
from rosenblatt.language import LANGUAGES, tr, translatable, trc

# What argparse says to users, in the words of Python 3.11 to 3.14.
ARGPARSE_MESSAGES = (
    translatable("usage: "),
    translatable("positional arguments"),
    translatable("options"),
    translatable("%(heading)s:"),
    translatable("show this help message and exit"),
    translatable("%(prog)s: error: %(message)s\n"),
    translatable("argument %(argument_name)s: %(message)s"),
    translatable("unrecognized arguments: %s"),
    translatable("not allowed with argument %s"),
    translatable("ignored explicit argument %r"),
    translatable("the following arguments are required: %s"),
    translatable("expected one argument"),
    translatable("expected at least one argument"),
    translatable("ambiguous option: %(option)s could match %(matches)s"),
    translatable("invalid choice: %(value)r (choose from %(choices)s)"),
)


def chosen_language(words: Sequence[str]) -> str:
    """Read --lang before the other options, since their help and their errors need it."""
    options = words[: words.index("--")] if "--" in words else words
    named = re.findall(r"(?:^|\0)--lang?[=\0]([^\0]*)", "\0".join(options))
    if named and named[-1] in LANGUAGES:
        return named[-1]
    if os.environ.get(language.VARIABLE) or not sys.stdout.isatty():
        return language.current()
    return language.language_of(_system_locale())


def add_language_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lang",
        choices=LANGUAGES,
        help=tr("English or Chinese (ROSENBLATT_LANG, or on a terminal the system's language)"),
    )


def translate_argparse() -> None:
    """argparse looks in gettext's global catalogue, which knows nothing of --lang."""
    argparse._ = lambda message: message and tr(message)  # type: ignore[attr-defined]


class Parser(argparse.ArgumentParser):
    """argparse would name a value's type by its Python function, such as `int`."""

    def _get_value(self, action: argparse.Action, arg_string: str) -> Any:
        try:
            return super()._get_value(action, arg_string)
        except argparse.ArgumentError as error:
            if isinstance(error.__context__, argparse.ArgumentTypeError):  # It has its own words.
                raise
            name = getattr(action.type, "__name__", "")
            kinds = {
                "int": trc("type of an option", "int"),
                "float": trc("type of an option", "float"),
                "margin": trc("type of an option", "margin"),
                "numbers": trc("type of an option", "numbers"),
                "lines": trc("type of an option", "lines"),
            }
            message = tr(
                "invalid {kind} value: {value!r}", kind=kinds.get(name, name), value=arg_string
            )
            raise argparse.ArgumentError(action, message) from None


class HelpFormatter(argparse.RawDescriptionHelpFormatter):
    """Lays out lines by their width on the screen, where a Chinese character takes two columns."""

    def format_help(self) -> str:
        """Before Python 3.13, the colon of a heading is not translated."""
        return re.sub(
            r"(?m)^(\S.*):$",
            lambda found: tr("%(heading)s:") % {"heading": found[1]},
            super().format_help(),
        )

    def _format_usage(self, usage: Any, actions: Any, groups: Any, prefix: str | None) -> str:
        """argparse indents the later lines by the prefix's length, so it gets one of that width."""
        prefix = tr("usage: ") if prefix is None else prefix
        stand_in = "#" * wcswidth(prefix)
        return super()._format_usage(usage, actions, groups, stand_in).replace(stand_in, prefix, 1)

    def _split_lines(self, text: str, width: int) -> list[str]:
        return super()._split_lines(text, width) if text.isascii() else wrap(text, width)


def _system_locale() -> str:
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):  # gettext's order
        if value := os.environ.get(name):
            return value
    if sys.platform == "win32":
        import ctypes

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""
