"""The fonts of pictures, and which characters they can show."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from matplotlib import font_manager, get_data_path

LATIN = "DejaVu Sans"  # It comes with matplotlib.
# The usual fonts of Linux, Windows and macOS, best first. Any other font with Chinese comes next.
PREFERRED = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Source Han Sans CN",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Heiti SC",
    "Heiti TC",
    "DengXian",
    "SimHei",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Droid Sans Fallback",
    "Arial Unicode MS",
)
_SAMPLE = (
    "感知机误类点训练阵"  # Fonts for Japanese or traditional Chinese lack the simplified ones.
)
_MIN_BYTES = 500_000  # A font with thousands of characters is large, so the others are not opened.
_PLACEHOLDERS = (".", "Last Resort", "LastResort", "Adobe Blank")  # hidden fonts, or only boxes
_NORMAL_WEIGHT = 400


def families() -> list[str]:
    """Return the Latin font, and then a Chinese one if any is installed."""
    return [LATIN, font.name] if (font := chinese_font()) else [LATIN]


def chinese_font() -> font_manager.FontEntry | None:
    return _best_chinese(tuple(font_manager.fontManager.ttflist))


def can_draw(text: str) -> bool:
    """Return whether `families` has every character of the text."""
    if text.isascii():
        return True
    paths = [os.path.join(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")]
    paths += [font.fname] if (font := chinese_font()) else []
    return all(any(_has(path, character) for path in paths) for character in text)


@lru_cache(1)
def _best_chinese(listed: tuple[font_manager.FontEntry, ...]) -> font_manager.FontEntry | None:
    if font := _best_of(listed):
        return font
    # matplotlib lists the fonts only once, so it does not know those that were installed later.
    unlisted = set(font_manager.findSystemFonts()) - {font.fname for font in listed}
    for path in filter(_has_chinese, sorted(unlisted)):
        with suppress(OSError, RuntimeError):  # such as a font of bitmaps
            font_manager.fontManager.addfont(path)
    return _best_of(font_manager.fontManager.ttflist)


def _best_of(listed: Iterable[font_manager.FontEntry]) -> font_manager.FontEntry | None:
    def rank(font: font_manager.FontEntry) -> tuple[int, bool, str]:
        place = PREFERRED.index(font.name) if font.name in PREFERRED else len(PREFERRED)
        return place, font.weight not in (_NORMAL_WEIGHT, "normal"), font.name

    real = (font for font in sorted(listed, key=rank) if not font.name.startswith(_PLACEHOLDERS))
    return next((font for font in real if _has_chinese(font.fname)), None)


def _has_chinese(path: str) -> bool:
    try:
        is_large = os.path.getsize(path) >= _MIN_BYTES
        return is_large and all(_has(path, character) for character in _SAMPLE)
    except (OSError, RuntimeError):  # The list may name a font that is gone or damaged.
        return False


def _has(path: str, character: str) -> bool:
    return bool(font_manager.get_font(path).get_char_index(ord(character)))
