"""Which language the command speaks, and argparse in that language."""

import argparse
import locale
import os
import re
import sys
from collections.abc import Sequence

from wcwidth import wrap

from rosenblatt import language
from rosenblatt.language import LANGUAGES, tr, translatable

# What argparse says to users, in the words of Python 3.11 to 3.14.
ARGPARSE_MESSAGES = (
    translatable("usage: "),
    translatable("positional arguments"),
    translatable("options"),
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
    translatable("invalid %(type)s value: %(value)r"),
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


class HelpFormatter(argparse.RawDescriptionHelpFormatter):
    """Breaks lines by their width on the screen, where a Chinese character takes two columns."""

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
