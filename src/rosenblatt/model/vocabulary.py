"""A list of words as two arrays of a model file: their UTF-8 bytes, and where each one ends."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from rosenblatt.engine.learner import checked
from rosenblatt.engine.rows import Array


def pack_words(name: str, words: Sequence[str]) -> dict[str, Array]:
    encoded = [word.encode(errors="surrogatepass") for word in words]
    return {
        f"{name}_text": np.frombuffer(b"".join(encoded), np.uint8),
        f"{name}_ends": np.cumsum(list(map(len, encoded)), dtype=np.int64),
    }


def checked_words(name: str, arrays: Mapping[str, Array]) -> tuple[Array, Array]:
    """The bytes of the words, and their ends, which begin with 0."""
    text = checked(arrays, f"{name}_text", np.uint8, None)
    ends = np.append(0, checked(arrays, f"{name}_ends", np.int64, None))
    if (ends[1:] < ends[:-1]).any() or ends[-1] != len(text):
        raise ValueError(f"the words of {name!r} do not fit their text")
    return text, ends


def unpack_words(name: str, arrays: Mapping[str, Array]) -> list[str]:
    text, ends = checked_words(name, arrays)
    if text.all():  # No word has a zero, so zeros can part them. One split is much faster.
        return _decoded(np.insert(text, ends[1:], 0)).split("\0")[:-1]
    return [_decoded(text[start:stop]) for start, stop in pairwise(ends.tolist())]


def _decoded(text: Array) -> str:
    return text.tobytes().decode(errors="surrogatepass")
