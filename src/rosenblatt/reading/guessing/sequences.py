"""Whether a text file is a corpus for `train-tagger`, and not a table.

A table must never be refused, so each test asks for something that tables do not have.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from rosenblatt.errors import InputError
from rosenblatt.language import tr

HEAD_BYTES = 32_000
_CONLLU = re.compile(r"\d+([-.]\d+)?(\t[^\t]+){5}\t(\d+|_)\t[A-Za-z_][^\t]*(\t[^\t]+){2}")
_SPAN_TAG = re.compile(r"O|[BIESMLU]([-_]\S+)?")
_WORD_AND_TAG = re.compile(r"\S+/[^\s\d/][^\s/]{0,11}")
_CHINESE_WORD = re.compile(r"[\u3001-\u303f\u4e00-\u9fff\uff01-\uff5e“”‘’—…]{1,4}")
_SENTENCE_ENDS = frozenset(".!?。！？")


def refuse_sequence_corpus(head: bytes) -> None:
    """`head` is the start of the file, in UTF-8."""
    lines = head[:HEAD_BYTES].decode(errors="ignore").split("\n")[:-1]
    if is_sequence_corpus(lines):
        raise InputError(
            tr(
                "It holds sentences of tagged or separated words, not a table. Use rosenblatt "
                "train-tagger, with --segment to learn where words end. If it is a table, give "
                "--label."
            )
        )


def is_sequence_corpus(lines: Sequence[str]) -> bool:
    """Judge the first lines of a file: CoNLL-U, CoNLL columns, word/TAG or segmented Chinese."""
    lines = [line.strip() for line in lines[:500] if not line.startswith(("#", "-DOCSTART-"))]
    filled = list(filter(None, lines))
    if len(filled) < len(lines) and _nearly_all(map(_CONLLU.fullmatch, filled)):
        return True
    sentences = [list(map(str.split, group)) for is_text, group in groupby(lines, bool) if is_text]
    return _has_tags_in_columns(sentences) or _has_a_sentence_in_each_line(filled[:30])


def _nearly_all(truths: Iterable[object], share: float = 0.9) -> bool:
    found = list(map(bool, truths))
    return sum(found) > share * len(found)


def _has_tags_in_columns(sentences: list[list[list[str]]]) -> bool:
    """Blank lines part the rows, and the rows have tags of spans or end with full stops."""
    rows = [row for sentence in sentences for row in sentence]
    if (
        len(sentences) < 2
        or len(rows[0]) < 2
        or not _nearly_all(len(r) == len(rows[0]) for r in rows)
    ):
        return False
    tags = {row[-1] for row in rows}
    if all(map(_SPAN_TAG.fullmatch, tags)) and any(tag.startswith(("B-", "B_")) for tag in tags):
        return True
    ends = (len(s) > 2 and s[-1][0] in _SENTENCE_ENDS and s[-1][0] != s[0][0] for s in sentences)
    return _nearly_all(ends, 0.5) and _nearly_all((row[0][0].isalpha() for row in rows), 0.5)


def _has_a_sentence_in_each_line(lines: list[str]) -> bool:
    rows = list(map(str.split, lines))
    if len(set(map(len, rows))) < 2 or any("\t" in line for line in lines):
        return False
    if all(_WORD_AND_TAG.fullmatch(item) for row in rows for item in row):
        return True
    # Labelled text has its few labels at one end of the lines.
    firsts = {row[0] for row in rows}
    return (
        len(rows) >= 10
        and not any("," in line or ";" in line or "|" in line for line in lines)
        and len(firsts) > len(rows) / 2
        and _nearly_all((_CHINESE_WORD.fullmatch(row[0]) for row in rows), 0.7)
        and _nearly_all((row[-1] in _SENTENCE_ENDS for row in rows), 0.5)
        and _nearly_all((_CHINESE_WORD.fullmatch(word) for row in rows for word in row), 0.8)
    )
