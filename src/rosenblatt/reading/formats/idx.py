"""MNIST's IDX files. The images are in one file, and their labels in another beside it."""

import math
import re
from pathlib import Path
from typing import IO

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.arrays import table_of_arrays
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.opening import opened
from rosenblatt.reading.table import Table

_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
# A file begins with two zeros, the type of its values and the number of its dimensions.
IDX_STARTS = tuple(bytes([0, 0, code, n_dims]) for code in _TYPES for n_dims in range(1, 5))
_LABELS_NAME = {"images": "labels", "idx2": "idx1", "idx3": "idx1", "idx4": "idx1"}
_IMAGES_NAME = {"labels": "images", "idx1": "idx3"}


def open_idx(file: IO[bytes], path: str | None, options: Options) -> Table:
    """`path` is None if the file has no name, as standard input has none."""
    X = _read_array(file)
    if X.ndim == 1:
        if images := _partner(path, _IMAGES_NAME):
            raise InputError(
                tr(
                    "It holds only labels. Give the images file, {file}, and keep the labels "
                    "beside it.",
                    file=images,
                )
            )
        raise InputError(
            tr("It holds only labels. Give the images file, and keep the labels beside it.")
        )
    if not options.labelled:
        return table_of_arrays(X, None, [], options)
    labels = _partner(path, _LABELS_NAME)
    if labels is None:
        raise InputError(
            tr(
                "It holds images, whose labels are found by the file's name. Give the path of a "
                "file named like train-images-idx3-ubyte, with train-labels-idx1-ubyte beside it."
            )
        )
    if not labels.is_file():
        raise InputError(
            tr("It holds images and no labels. Put {file} in the same folder.", file=labels.name)
        )
    try:
        with opened(str(labels)) as (stream, _):
            y = _read_array(stream)
    except InputError as error:
        raise InputError(tr("Its labels file, {file}: {error}", file=labels, error=error)) from None
    if y.shape != (len(X),):
        raise InputError(
            tr(
                "It holds {images:,} images, but {file} holds {values:,} values. Put the labels of "
                "these images beside it.",
                images=len(X),
                file=labels.name,
                values=y.size,
            )
        )
    return table_of_arrays(X, y, [tr("Read the labels from {file}.", file=labels.name)], options)


def _read_array(file: IO[bytes]) -> Array:
    if (start := file.read(4)) in IDX_STARTS:
        dtype, sizes = np.dtype(_TYPES[start[2]]), file.read(4 * start[3])
        shape = [int.from_bytes(sizes[k : k + 4]) for k in range(0, 4 * start[3], 4)]
        values = file.read()
        if values and len(values) == math.prod(shape) * dtype.itemsize:
            array = np.frombuffer(values, dtype).reshape(shape)
            return array.astype(dtype.newbyteorder("="), copy=False)
    raise InputError(tr("It is not a whole IDX file. Fetch it again."))


def _partner(path: str | None, renames: dict[str, str]) -> Path | None:
    """The other file of the pair, or the path that it should have. None if the name says nothing.

    Programs that unpack these files change a hyphen to a dot, and one file may still be packed.
    """
    if path is None:
        return None
    own = Path(path)
    name = re.sub("|".join(renames), lambda found: renames[found[0]], own.name)
    if name == own.name:
        return None
    if (exact := own.with_name(name)).is_file():
        return exact
    similar = (file for file in own.parent.iterdir() if _stem(file.name) == _stem(name))
    return min(filter(Path.is_file, similar), default=exact)


def _stem(name: str) -> str:
    return re.sub(r"\.(gz|bz2|xz)$|[-._]", "", name.lower())
