"""The lines of a corpus as sentences, and those sentences as lines with predicted tags."""

import re
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.wording import quoted
from rosenblatt.tagging.layout import (
    CONLLU,
    DOCUMENT_START,
    TAGGED,
    TEXT,
    TOKEN_ID,
    Layout,
    cells_of,
)

_COMMENT = re.compile(r"# ?[\w.-]+ ?=|# [A-Za-z][a-z]{2}[^\t]*$")  # a name and a value, or prose
_HEADER = re.compile(r"(?i)(id\s+)?(word|token|form|char)s?\s.*\b(tag|label|u?pos|ner|chunk)s?\s*")
# The People's Daily corpus puts brackets around a name of several words: [word/TAG word/TAG]TAG.
# Its later editions end them with ]/TAG.
_BRACKETS = re.compile(r"(?<![^\s\[])\[([^\s/\[\]][^\[\]]*/[A-Za-z]\w*)\]/?[A-Za-z]+(?![^\s\]])")


class Sentence(NamedTuple):
    """It may have no tokens: the lines of a file that hold none are kept too."""

    tokens: list[Any]
    tags: list[str]
    lines: list[str]
    places: list[int]  # in a file with columns, the index in `lines` of each token


def sentences(lines: Iterable[str], layout: Layout, labelled: bool) -> Iterator[Sentence]:
    if layout.format == TEXT:
        return (Sentence(line.split(), [], [line], []) for line in lines)
    if layout.format == TAGGED:
        return (_tagged(line, n, layout.separator) for n, line in enumerate(lines, 1))
    return _in_columns(lines, layout, labelled and layout.label is not None)


def _tagged(line: str, number: int, separator: str) -> Sentence:
    sentence, plain, n_brackets = Sentence([], [], [line], []), line, line.count("]")
    while n_brackets:  # One name may lie inside another.
        plain, n_brackets = _BRACKETS.subn(r"\1", plain)
    for item in plain.split():
        # The search leaves out the last character, since a tag may be the separator itself.
        word, _, tag = item[:-1].rpartition(separator)
        if not word:
            if line.startswith("#"):
                return Sentence([], [], [line], [])
            raise InputError(
                tr(
                    "Line {line} has {item}, which is not word{separator}TAG. Give each word its "
                    "tag.",
                    line=number,
                    item=quoted(item),
                    separator=separator,
                )
            )
        sentence.tokens.append(word)
        sentence.tags.append(tag + item[-1])
    return sentence


def _in_columns(lines: Iterable[str], layout: Layout, labelled: bool) -> Iterator[Sentence]:
    is_conllu, width, token_of = layout.format == CONLLU, layout.width, itemgetter(*layout.features)
    label = layout.label or 0
    tokens, tags, kept, places = sentence = Sentence([], [], [], [])
    for number, line in enumerate(lines, 1):
        kept.append(line)
        cells = line.split()
        if not cells or cells[0] == DOCUMENT_START:
            yield sentence
            tokens, tags, kept, places = sentence = Sentence([], [], [], [])
            continue
        if line[0] == "#" and (is_conllu or (not tokens and _is_comment(line, width))):
            continue
        if len(cells) != width or (" " in line and "\t" in line):
            if line[0] == "#" and _COMMENT.match(line):
                continue
            cells = _careful_cells(line, number, width)
        if is_conllu and not cells[0].isdecimal():
            if TOKEN_ID.fullmatch(cells[0]):
                continue  # a range of words or an empty node
            raise InputError(
                tr(
                    "Line {line} begins with {cell}. Give the word's number.",
                    line=number,
                    cell=quoted(cells[0]),
                )
            )
        if number == 1 and _HEADER.fullmatch(line):
            continue
        tokens.append(token_of(cells))
        places.append(len(kept) - 1)
        if labelled:
            tags.append(cells[label])
    yield sentence


def _is_comment(line: str, width: int) -> bool:
    """A token can begin with # too. Its line has as many columns as the others."""
    return len(cells_of(line)) != width or bool(_COMMENT.match(line))


def _careful_cells(line: str, number: int, width: int) -> list[str]:
    """Split a line whose words may hold spaces, or whose separators are mixed."""
    for cells in cells_of(line), line.split():
        if len(cells) == width:
            return cells
    raise InputError(
        trn(
            "Line {line} has {n:,} column, but the others have {width}. Give every token the same "
            "columns. If a word has a space, put tabs between the columns.",
            "Line {line} has {n:,} columns, but the others have {width}. Give every token the same "
            "columns. If a word has a space, put tabs between the columns.",
            n=len(cells_of(line)),
            line=number,
            width=width,
        )
    )


def tagged_lines(sentence: Sentence, tags: Sequence[Any], layout: Layout) -> list[str]:
    """Return the sentence's lines with these tags: in place in CoNLL-U, else in a new column."""
    if layout.format in (TEXT, TAGGED):
        pairs = zip(sentence.tokens, tags, strict=True)
        line = " ".join([f"{word}{layout.separator}{tag}" for word, tag in pairs])
        return [line] if line else sentence.lines
    lines = sentence.lines.copy()
    for place, tag in zip(sentence.places, tags, strict=True):
        line = lines[place]
        if layout.format == CONLLU:
            cells = line.split("\t")
            if len(cells) != layout.width:
                cells = _careful_cells(line, 0, layout.width)
            cells[layout.label or 0] = str(tag)
            lines[place] = "\t".join(cells)
        else:
            gap = "\t" if "\t" in line or layout.width == 1 else " "
            lines[place] = f"{line.rstrip()}{gap}{tag}"
    cells = lines[-1].split() if lines else []
    if cells[:1] == [DOCUMENT_START] and len(cells) == layout.width:  # All lines must be as wide.
        lines[-1] = lines[-1].rstrip() + ("\tO" if "\t" in lines[-1] else " O")
    return lines
