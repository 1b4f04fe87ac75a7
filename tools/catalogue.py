"""Bring the Chinese catalogue up to date with the source, and compile it.

Run this after a change to a message. Translate what it lists in the .po file, and run it again.
"""

import sys
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

SOURCE = Path(__file__).parent.parent / "src" / "rosenblatt"
PO = SOURCE / "locale" / "zh" / "LC_MESSAGES" / "rosenblatt.po"
KEYWORDS = {"tr": (1,), "trn": (1, 2), "trc": ((1, "c"), 2), "translatable": (1,)}


def saved() -> Catalog:
    with PO.open("rb") as file:
        return read_po(file)


def updated(old: Catalog) -> Catalog:
    """Return the messages of the source, with the translations that `old` has for them."""
    new = Catalog(
        "zh",
        header_comment="# The Chinese messages of rosenblatt. They use Li Hang's terms.",
        project="rosenblatt",
        creation_date=old.creation_date,
        revision_date=old.creation_date,
        msgid_bugs_address=" ",
        last_translator=" ",
        language_team=" ",
        version=" ",
        fuzzy=False,
    )
    for file, _, text, _, context in extract_from_dir(SOURCE, keywords=KEYWORDS):
        known = old.get(text, context)
        new.add(text, known and known.string, [(file, None)], context=context)
    for message in new:
        message.flags.clear()  # Babel would take "5% of" for a format of printf.
    return new


def untranslated(catalogue: Catalog) -> list:
    return [m for m in catalogue if not (m.string[0] if m.pluralizable and m.string else m.string)]


def write(catalogue: Catalog) -> None:
    with PO.open("wb") as file:
        write_po(file, catalogue, width=None, include_lineno=False)
    with PO.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalogue)


if __name__ == "__main__":
    catalogue = updated(saved())
    write(catalogue)
    missing = untranslated(catalogue)
    for message in missing:
        print(f"{message.locations[0][0]}: {message.id!r} has no translation")
    sys.exit(bool(missing))
