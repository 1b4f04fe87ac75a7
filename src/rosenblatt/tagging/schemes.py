"""Tags that mark spans, such as B-PER and I-PER: which sequences are legal, and what they mean."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array

# Each scheme's letters for the first, an inner, the last and the only token of a span.
# IOB1, as in CoNLL-2003, writes B only where a span follows another of its type.
SCHEMES = {"BIO": "BIIB", "IOB1": "IIII", "BIOES": "BIES", "BMES": "BMES", "BILOU": "BILU"}
_TAG = re.compile(r"([BIESMLU])([-_].+)?")
Span = tuple[int, int, str]  # the start, the stop, and the type with its hyphen


@lru_cache(4096)
def parse(tag: Any) -> tuple[str, str]:
    """Return the letter, and the type with its hyphen. A tag of another form counts as O."""
    found = _TAG.fullmatch(tag) if isinstance(tag, str) else None
    return (found[1], found[2] or "") if found else ("O", "")


def fits(scheme: str, tags: Sequence[Any]) -> bool:
    """Whether the scheme has the letters of all these tags."""
    return all(tag == "O" or parse(tag)[0] in "B" + SCHEMES[scheme] for tag in tags)


def recognise(tags: Sequence[Any], counts: Array) -> str | None:
    """Return the scheme that the transitions break least, if the tags are those of a scheme.

    `counts` says how often each tag follows another, in the layout of `legal_transitions`.
    """
    letters = {parse(tag)[0] for tag in tags} - {"O"}
    if not letters & set("BSU") and letters != {"I"}:
        return None
    faults = {s: counts[~legal_transitions(s, tags)].sum() for s in SCHEMES if fits(s, tags)}
    best = min(faults, key=faults.__getitem__, default=None)
    # Bare letters may mean something else, so the data has to show that they mark spans.
    is_bare = not any(parse(tag)[1] for tag in tags)
    return None if best and is_bare and 20 * faults[best] > counts.sum() else best


def strays(tags: Sequence[Any]) -> list[Any]:
    """Return the tags that are of no scheme, if most of the others mark spans of some type."""
    odd = [tag for tag in tags if tag != "O" and parse(tag)[0] == "O"]
    return odd if sum(bool(parse(tag)[1]) for tag in tags) > len(odd) else []


def legal_transitions(scheme: str | None, tags: Sequence[Any]) -> Array:
    """Return whether the tag of each column may follow that of each row. The last is the edge."""
    if scheme is None:
        return np.ones((len(tags) + 1, len(tags) + 1), bool)
    letters, types = map(np.array, zip(*map(parse, [*tags, "O"]), strict=True))
    is_open = np.isin(letters, list("BIM"))[:, None]
    goes_on = np.isin(letters, list("B" if scheme == "IOB1" else "IMEL"))
    same_span = is_open & (types[:, None] == types)
    if scheme in ("BIO", "IOB1"):
        return ~goes_on | same_span
    return np.where(goes_on, same_span, ~is_open)


def missing_tags(scheme: str | None, tags: Sequence[Any]) -> set[str]:
    """Return the tags to add, if with these a sentence of one token would have no legal tag."""
    if scheme is None or any(parse(tag)[0] in "O" + SCHEMES[scheme][3] for tag in tags):
        return set()
    return {SCHEMES[scheme][3] + parse(tag)[1] for tag in tags}


def spans(tags: Sequence[Any]) -> Iterator[Span]:
    """Read the spans as conlleval does: a tag that cannot go on with a span begins a new one."""
    start, current = 0, None
    for at, (letter, kind) in enumerate([*map(parse, tags), ("O", "")]):
        if letter not in "IMEL" or kind != current:
            if current is not None:
                yield start, at, current
            start, current = at, None if letter == "O" else kind
        if letter in "ELSU":
            yield start, at + 1, kind
            current = None


def repaired(scheme: str, tags: Sequence[str]) -> list[str]:
    """Return legal tags for the spans that these tags have."""
    first, inner, last, only = list(SCHEMES[scheme])
    legal, before = ["O"] * len(tags), None
    for start, stop, kind in spans(tags):
        letters = only if stop - start == 1 else first + inner * (stop - start - 2) + last
        if scheme == "IOB1" and before == (start, kind):
            letters = "B" + letters[1:]
        legal[start:stop], before = [letter + kind for letter in letters], (stop, kind)
    return legal
