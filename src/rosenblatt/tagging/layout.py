"""The format of a corpus, and which of its columns hold what, judged from its first lines."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.wording import listing, quoted

FORMATS = CONLLU, COLUMNS, TAGGED, TEXT = "conllu", "columns", "tagged", "text"
CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
FORM, UPOS, XPOS, HEAD = 1, 3, 4, 6
DOCUMENT_START = "-DOCSTART-"
TOKEN_ID = re.compile(r"[0-9]+([-.][0-9]+)?")


class Layout(NamedTuple):
    """Columns count from 0. `label` is None where no column has tags."""

    format: str
    width: int = 0
    features: tuple[int, ...] = (0,)
    label: int | None = None
    separator: str = "/"  # between a word and its tag, in the format TAGGED

    @classmethod
    def checked(
        cls, format: str, width: int, features: Sequence[int], label: int | None, separator: str
    ) -> "Layout":
        """Return the layout that a model file holds."""
        columns = [*features, label or 0]
        fits = all(type(c) is int and 0 <= c < max(width, 1) for c in columns)
        if format not in FORMATS or not fits or not features or separator not in ("/", "_"):
            raise ValueError("its layout is not valid")
        return cls(format, width, tuple(features), label, separator)

    def __str__(self) -> str:
        if self.format == TEXT:
            return tr("words between spaces")
        if self.format == TAGGED:
            return tr("word{separator}TAG lines", separator=self.separator)
        is_conllu = self.format == CONLLU
        names = [*map(str.upper, CONLLU_COLUMNS)] if is_conllu else range(1, self.width + 1)
        words, *others = (names[column] for column in self.features)
        if is_conllu:
            text = tr("CoNLL-U, with words in {column}", column=words)
        else:
            text = tr("CoNLL columns, with words in column {column}", column=words)
        if others:
            columns = listing(others, len(others))
            text = tr("{layout}, further features in {columns}", layout=text, columns=columns)
        if self.label is None:
            return text
        return tr("{layout} and tags in {column}", layout=text, column=names[self.label])


class Expected(NamedTuple):
    """What a model, or an earlier file, says of the next file."""

    n_columns: int
    tags: Container[str]
    layout: Layout | None
    by_character: bool = False  # whether each token of the training data is one character
    words: Container[str] = ()  # those of the training data
    second_column: Container[str] = ()  # the values that it had in training


@dataclass(frozen=True)
class Request:
    """The user's options, and what the file is read for."""

    format: str | None = None
    label: str | int | None = None
    features: Sequence[str | int] = ()
    encoding: str | None = None
    segment: bool = False
    labelled: bool = True
    like: Expected | None = None


def cells_of(line: str) -> list[str]:
    """Split a line at tabs if it has any, since a word may then hold a space, or else at spaces."""
    parts = line.split("\t" if "\t" in line.strip(" \t") else " ")
    cells = [cell for part in parts if (cell := part.strip(" \t"))]
    if len(cells) == 1 and line.startswith(("  ", " \t")):  # the token is a space
        return [" ", *cells]
    return cells if len(cells) > 1 else line.split()


def find_layout(head: Sequence[str], request: Request) -> Layout:
    lines = [line for line in head if line.strip() and not line.startswith(DOCUMENT_START)]
    lines = [line for line in lines if not line.startswith("#")] or lines
    rows = list(map(cells_of, lines))
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 0
    even = [row for row in rows if len(row) == width]
    separator = _separator(lines, request)
    if not rows:
        return Layout(TEXT)
    n_blank = sum(not line.strip() for line in head)
    form = request.format or (TAGGED if separator else _format(lines, even, n_blank, request))
    if form == CONLLU:
        return _conllu_layout([row for row in rows if len(row) == len(CONLLU_COLUMNS)], request)
    if form == COLUMNS:
        if request.labelled and (width < 2 or 2 * len(even) <= len(rows)):
            raise _no_tags()
        if all(len(cell) > 2 and cell[0] == cell[-1] == '"' for row in even for cell in row):
            raise InputError(tr("Every word and tag is in quotation marks. Save it without them."))
        return _columns_layout(even, max(width, 1), request)
    if request.label is not None or request.features:
        raise InputError(tr("--label and --features choose columns, but this file has none."))
    if form == TEXT and request.labelled and not request.segment:
        raise _no_tags()
    like = request.like and request.like.layout
    return Layout(form, separator=separator or (like.separator if like else "/"))


def _no_tags() -> InputError:
    return InputError(
        tr(
            "It has no tags that can be read. Give CoNLL-U, word/TAG lines, or a word and its tag "
            "on each line, with a tab or a space between them. To train a segmenter on words "
            "between spaces, use --segment."
        )
    )


def _most(truths: Iterable[object], share: float = 0.5) -> bool:
    found = list(map(bool, truths))
    return sum(found) > share * len(found)


def _separator(lines: Sequence[str], request: Request) -> str | None:
    """Return the sign in word/TAG, if the lines have that form."""
    rows = [line.split() for line in lines[:200]]
    items, firsts = list(chain.from_iterable(rows)), [row[0] for row in rows]
    known = request.like.tags if request.like else ()
    for sign in "/_":
        has_sign = all(_most(sign in item[1:-1] for item in some) for some in (items, firsts))
        # Text to be tagged may have slashes of its own, and must not lose what follows them.
        if has_sign and (request.labelled or _most(i.rpartition(sign)[2] in known for i in items)):
            return sign
    return None


def _format(lines: Sequence[str], even: list[list[str]], n_blank: int, request: Request) -> str:
    """`even` holds the cells of the lines that have the commonest number of them."""
    width, like = len(even[0]), request.like
    if width == len(CONLLU_COLUMNS) and _most(_is_conllu(row) for row in even):
        return CONLLU
    is_even = len(even) >= 0.9 * len(lines)
    has_sentences = len(even) >= 20 and 0 < 2 * n_blank < len(even)
    if request.segment:
        has_tags = width > 1 and _most((row[-1].isascii() for row in even), 0.9)
        if not (request.labelled and is_even and has_tags):
            return TEXT
        if _most((len(row[0]) == 1 for row in even), 0.9):
            raise InputError(
                tr(
                    "It has a character and its tag on each line, but a segmenter takes words "
                    "between spaces. Leave out --segment to train a tagger, or give --format text."
                )
            )
        return COLUMNS if has_sentences else TEXT
    if request.labelled or like is None or request.features:
        return COLUMNS
    # Some tags are words too, such as "." and "in". Plain lines have those, so they prove nothing.
    if like.n_columns > 1:
        cells = (cell for row in even for cell in row[1:] if cell not in like.words)
        has_values = any(cell in like.second_column for cell in cells)
        return COLUMNS if is_even and has_values else TEXT
    if width == 1:
        are_tokens = not like.by_character or all(len(row[0]) == 1 for row in even)
        return COLUMNS if len(even) == len(lines) > 1 and are_tokens else TEXT
    tagged = _columns_with_tags(even, range(width), like)
    has_tags = any(row[c] in like.tags and row[c] not in like.words for c in tagged for row in even)
    has_tabs = _most("\t" in line.strip() for line in lines)
    return COLUMNS if is_even and (has_tags or has_tabs or has_sentences) else TEXT


def _is_conllu(row: list[str]) -> bool:
    return bool(TOKEN_ID.fullmatch(row[0])) and (row[HEAD] == "_" or row[HEAD].isdecimal())


def _columns_with_tags(rows: list[list[str]], columns: Iterable[int], like: Expected) -> list[int]:
    return [c for c in columns if _most(row[c] in like.tags for row in rows)]


def _conllu_layout(rows: list[list[str]], request: Request) -> Layout:
    like, width = request.like, len(CONLLU_COLUMNS)
    label, features = _chosen(request, CONLLU_COLUMNS)
    if request.segment:
        return Layout(CONLLU, width, (FORM,))
    if like and like.layout and like.layout.format == CONLLU:
        label = like.layout.label if label is None else label
        features = features or like.layout.features
    elif like and label is None:
        # A column of other tags must not be overwritten.
        fitting = _columns_with_tags(rows, (UPOS, XPOS), like)
        fitting += [c for c in (UPOS, XPOS) if all(row[c] == "_" for row in rows)]
        if not fitting:
            raise InputError(
                tr(
                    "Neither UPOS nor XPOS has this model's tags. Name the column for them with "
                    "--label, such as --label misc."
                )
            )
        label = fitting[0]
    layout = Layout(CONLLU, width, features or (FORM,), UPOS if label is None else label)
    return _checked(layout, like)


def _columns_layout(rows: list[list[str]], width: int, request: Request) -> Layout:
    like = request.like
    label, features = _chosen(request, [""] * width)
    before = like.layout if like and like.layout and like.layout.format == COLUMNS else None
    if before and before.width == width:
        label, features = before.label if label is None else label, features or before.features
    elif before and before.width == width + 1 and not request.labelled:  # the tags were cut out
        features = features or tuple(c - (c > (before.label or 0)) for c in before.features)
    if label is None and request.labelled:
        label = max(_columns_with_tags(rows, range(width), like) if like else [], default=width - 1)
    if not features:
        # The columns after the tags are usually tags of a higher level, which new text lacks.
        first = int(width > 1 + request.labelled and _counts_up([row[0] for row in rows]))
        stop = width if label is None else label
        usable = range(first, stop) or range(stop + 1, width)
        features = tuple(usable[: 1 if request.segment else like.n_columns if like else None])
    return _checked(Layout(COLUMNS, width, features, label), like)


def _counts_up(cells: list[str]) -> bool:
    """Whether the cells number the tokens of each sentence."""
    numbers = [int(cell) if cell.isdecimal() and len(cell) < 10 else -9 for cell in cells]
    return _most((b in (0, 1, a + 1) for a, b in pairwise(numbers)), 0.9)


def _chosen(request: Request, names: Sequence[str]) -> tuple[int | None, tuple[int, ...]]:
    """Return the columns that --label and --features name."""

    def find(column: str | int) -> int:
        name = str(column).strip().lower()
        if name and name in names:
            return names.index(name)
        if name in map(str, range(1, len(names) + 1)):
            return int(name) - 1
        shown, n = quoted(str(column)), len(names)
        if not names[0]:
            raise InputError(
                tr("There is no column {column}. Give a number from 1 to {n}.", column=shown, n=n)
            )
        raise InputError(
            tr(
                "There is no column {column}. Give a number from 1 to {n}, or one of {names}.",
                column=shown,
                n=n,
                names=listing(names, n),
            )
        )

    listed = [part for item in request.features for part in re.split("[,，]", str(item))]
    return None if request.label is None else find(request.label), tuple(map(find, listed))


def _checked(layout: Layout, like: Expected | None) -> Layout:
    if layout.label in layout.features or not layout.features:
        raise InputError(tr("The tags cannot be features too. Change --label or --features."))
    if like and len(layout.features) != like.n_columns:
        raise wrong_columns(len(layout.features), like.n_columns)
    return layout


def wrong_columns(found: int, wanted: int) -> InputError:
    return InputError(
        trn(
            "It gives {n:,} column for each token, but the model takes {wanted}. Give those "
            "columns, or choose them with --features. For a model of words alone, train with "
            "--features 1.",
            "It gives {n:,} columns for each token, but the model takes {wanted}. Give those "
            "columns, or choose them with --features. For a model of words alone, train with "
            "--features 1.",
            n=found,
            wanted=wanted,
        )
    )
