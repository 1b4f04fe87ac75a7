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


def unpack_words(name: str, arrays: Mapping[str, Array]) -> list[str]:
    text = checked(arrays, f"{name}_text", np.uint8, None).tobytes()
    ends = [0, *checked(arrays, f"{name}_ends", np.int64, None).tolist()]
    if ends != sorted(ends) or ends[-1] != len(text):
        raise ValueError(f"the words of {name!r} do not fit their text")
    return [text[start:stop].decode(errors="surrogatepass") for start, stop in pairwise(ends)]
