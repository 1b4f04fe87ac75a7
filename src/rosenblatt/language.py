"""The language of messages. The translations are gettext catalogues, in locale/."""

import gettext
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any, Literal, TypeVar

from rosenblatt.errors import InputError

Lang = Literal["en", "zh"]
LANGUAGES = ("en", "zh")
VARIABLE = "ROSENBLATT_LANG"
Result = TypeVar("Result")

_chosen: ContextVar[str | None] = ContextVar("language", default=None)


def language_of(locale_name: str) -> str:
    """Return our language for a name such as zh_CN.UTF-8. It is English for all that we lack."""
    code = locale_name.strip()[:2].lower()
    return code if code in LANGUAGES else "en"


def current() -> str:
    return _chosen.get() or language_of(os.environ.get(VARIABLE, ""))


@contextmanager
def speaking(lang: str | None) -> Iterator[None]:
    """Write messages in `lang` inside this block. None keeps the current language."""
    if lang is not None and lang not in LANGUAGES:
        raise InputError(tr("There is no language '{lang}'. Choose en or zh.", lang=lang))
    token = _chosen.set(lang or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def in_this_language(function: Callable[..., Result]) -> Callable[..., Result]:
    """Wrap a function for another thread or process, which would not know the language."""
    return partial(_call, current(), function)


def tr(message: str, /, **values: object) -> str:
    """Translate a message. If `values` are given, fill them in as `str.format` does."""
    text = _catalogue(current()).gettext(message)
    return text.format(**values) if values else text


def trn(singular: str, plural: str, /, *, n: int, **values: object) -> str:
    """Translate a message whose English depends on the count `n`, and fill in the values."""
    return _catalogue(current()).ngettext(singular, plural, n).format(n=n, **values)


def trc(context: str, message: str, /) -> str:
    """Translate a short message whose English has several meanings. `context` names this one."""
    return _catalogue(current()).pgettext(context, message)


def translatable(message: str) -> str:
    """Mark a constant for the catalogue. Pass it to `tr` at the time when it is shown."""
    return message


def _call(lang: str, function: Callable[..., Result], /, *args: Any, **keywords: Any) -> Result:
    with speaking(lang):
        return function(*args, **keywords)


@cache
def _catalogue(lang: str) -> gettext.NullTranslations:
    if lang == "en":
        return gettext.NullTranslations()
    folder = os.path.join(os.path.dirname(__file__), "locale")
    return gettext.translation("rosenblatt", folder, [lang])
