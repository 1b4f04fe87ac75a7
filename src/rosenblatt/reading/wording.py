"""Small pieces of the reader's messages."""

from collections.abc import Mapping, Sequence


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def listing(items: Sequence[object], most: int = 6) -> str:
    shown = ", ".join(brief(str(item)) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def quoted(text: str) -> str:
    return f"'{brief(text)}'"


def brief(text: str) -> str:
    text = text.replace("\n", "\\n")
    return text if len(text) <= 40 else text[:39] + "…"


def as_options(options: Mapping[str, object]) -> list[str]:
    """The words that give these options on a command line."""
    words = []
    for name, value in options.items():
        option = "--" + ("no-" if value is False else "") + name.replace("_", "-")
        items = list(map(str, value if isinstance(value, list) else [value]))
        if isinstance(value, bool):
            words.append(option)
            continue
        if not any("," in item for item in items):  # Otherwise the option is repeated.
            items = [",".join(items)]
        for item in items:
            words += [f"{option}={item}"] if item.startswith("-") else [option, item]
    return words
