"""Reading a file of sentences, in any of the formats of `layout.py`."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any, Literal

from rosenblatt.errors import InputError
from rosenblatt.language import tr, trn
from rosenblatt.reading.opening import opened, size_of, text_blocks
from rosenblatt.reading.problems import in_python_terms
from rosenblatt.reading.wording import listing
from rosenblatt.tagging import formats
from rosenblatt.tagging.examples import example_corpus
from rosenblatt.tagging.formats import Sentence
from rosenblatt.tagging.layout import (
    COLUMNS,
    CONLLU,
    FORMATS,
    TAGGED,
    TEXT,
    Layout,
    Request,
    find_layout,
    wrong_columns,
)

HEAD_LINES = 1000  # The layout is judged from these.
BATCH_CHARACTERS = 100_000
LONGEST_USUAL_SENTENCE = 500


def read_corpus(
    path: str | os.PathLike[str],
    *,
    segment: bool = False,
    label: str | int | None = None,
    features: str | int | Sequence[str | int] = (),
    format: Literal["conllu", "columns", "tagged", "text"] | None = None,
    encoding: str | None = None,
) -> tuple[list[list[Any]], list[list[str]] | None]:
    """Read sentences and their tags, as `train-tagger` does.

    Parameters
    ----------
    path : path
        CoNLL-U, CoNLL columns or word/TAG lines. Also "-" for standard input, or "example:NAME".
    segment : bool
        Read only the words, for a `Segmenter`. The file may then hold words between spaces.
    label : str or int, optional
        The column of the tags: a number from 1, or in CoNLL-U a name such as "xpos".
    features : column or list of columns, optional
        The columns of a token. The first one holds the words.
    format, encoding : str, optional
        If they are not the ones that would be found.

    Returns
    -------
    X : list of lists of words, or of tuples if a token has several columns
    y : list of lists of tags, or None with `segment`

    Examples
    --------
    >>> X, y = read_corpus("example:tags")
    >>> X[0][:3], y[0][:3]
    (['The', 'cat', 'sat'], ['DET', 'NOUN', 'VERB'])
    """
    if format not in (None, *FORMATS):
        raise InputError(
            tr(
                "The format must be one of {formats}. Got {format!r}.",
                formats=listing(FORMATS),
                format=format,
            )
        )
    columns = [features] if isinstance(features, str | int) else features
    with in_python_terms():
        X, y = Corpus(os.fspath(path), Request(format, label, columns, encoding, segment)).read()
    return X, None if segment else y


def text_lines(
    path: str,
    encoding: str | None,
    notes: list[str],
    progress: Callable[[float], None] | None = None,
) -> Iterator[str]:
    with ExitStack() as stack:
        if path.startswith("example:"):
            file: Any = io.BytesIO(example_corpus(path.removeprefix("example:")).encode())
            size, encoding = 0, "utf-8"
        else:
            file, stored = stack.enter_context(opened(path))
            size = size_of(stored) if stored.seekable() else 0
        for block in text_blocks(file, encoding, notes):
            if progress and size:
                progress(stored.tell() / size)
            yield from block.decode().split("\n")[:-1]


class Corpus:
    """One reading of a file. `layout` is known after the first batch, and `summary` at the end."""

    def __init__(
        self, path: str, request: Request, progress: Callable[[float], None] | None = None
    ) -> None:
        self.path, self.request, self.progress = path, request, progress
        self.name = tr("standard input") if path == "-" else path
        self.layout = Layout(TEXT)
        self.summary: list[str] = []

    def batches(self) -> Iterator[list[Sentence]]:
        batch: list[Sentence] = []
        size = 0
        try:
            for sentence in self._sentences():
                batch.append(sentence)
                size += 1 + sum(map(len, sentence.lines))
                if size >= BATCH_CHARACTERS:
                    yield batch
                    batch, size = [], 0
        except InputError as error:
            raise InputError(tr("{name}: {message}", name=self.name, message=error)) from None
        yield batch

    def read(self) -> tuple[list[list[Any]], list[list[str]]]:
        """Return the tokens and the tags of all sentences."""
        X, y = [], []
        shared: dict[Any, Any] = {}  # One object for equal tokens saves most of the memory.
        for sentence in chain.from_iterable(self.batches()):
            if sentence.tokens:
                X.append(list(map(shared.setdefault, sentence.tokens, sentence.tokens)))
                y.append(list(map(shared.setdefault, sentence.tags, sentence.tags)))
        if not self.request.like and (doubt := self._doubt(X, y)):
            raise InputError(tr("{name}: {message}", name=self.name, message=doubt))
        return X, y

    def _sentences(self) -> Iterator[Sentence]:
        request, notes = self.request, list[str]()
        like, lines = request.like, text_lines(self.path, request.encoding, notes, self.progress)
        head = list(islice(lines, HEAD_LINES))
        self.layout = layout = find_layout(head, request)
        is_in_lines = layout.format in (TAGGED, TEXT)
        if like and like.n_columns > 1 and is_in_lines and any(map(str.strip, head)):
            raise wrong_columns(1, like.n_columns)
        by_character = like and like.by_character and layout.format == TEXT
        n_sentences = n_tokens = n_new_tags = 0
        for sentence in formats.sentences(chain(head, lines), layout, request.labelled):
            if by_character:
                sentence = sentence._replace(tokens=list("".join(sentence.tokens)))
            n_sentences += bool(sentence.tokens)
            n_tokens += len(sentence.tokens)
            if like and sentence.tags:
                n_new_tags += sum(tag not in like.tags for tag in sentence.tags)
            yield sentence
        if request.labelled and not n_tokens:
            raise InputError(tr("It has no sentences."))
        is_plain = layout.format == TEXT and not request.labelled
        how = tr("plain lines") if is_plain else layout
        self.summary = [
            *notes,
            trn(
                "Read {n:,} sentence from {name} as {layout}.",
                "Read {n:,} sentences from {name} as {layout}.",
                n=n_sentences,
                name=self.name,
                layout=how,
            ),
        ]
        if not is_in_lines and n_tokens > LONGEST_USUAL_SENTENCE * n_sentences:
            self.summary.append(
                tr("The sentences are very long. A blank line should end each one.")
            )
        if 2 * n_new_tags > n_tokens:
            self.summary.append(
                tr(
                    "Warning: most of its tags are new to the model. Name their column with "
                    "--label."
                )
            )

    def _doubt(self, X: list[list[Any]], y: list[list[str]]) -> str | None:
        """Say why the file is probably not the training data that it was read as."""
        if self.request.segment:
            has_spaces = any(len(words) > 1 for words in X)
            return (
                None if has_spaces else tr("No line has two words. Put spaces between the words.")
            )
        tags = set(chain.from_iterable(y))
        if self.layout.format == CONLLU and tags == {"_"}:
            return tr("The column of the tags is empty. Choose another with --label, such as xpos.")
        if self.layout.format == COLUMNS and self.request.label is None and len(tags) > 20:
            words = {t if isinstance(t, str) else t[0] for t in chain.from_iterable(X)}
            if len(tags) > len(words):
                return tr(
                    "The last column has more different values than the first, so it does not "
                    "look like tags. Name the column of the tags with --label."
                )
        return None
