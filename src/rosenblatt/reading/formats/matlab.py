"""MATLAB's .mat files of versions 5 to 7, through SciPy."""

import math
import struct
import warnings
import zlib
from typing import IO, Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.sparse import issparse

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.array_names import choose_arrays
from rosenblatt.reading.formats.arrays import table_of_arrays
from rosenblatt.reading.opening import check_expansion, size_of
from rosenblatt.reading.table import Table

_SAVE = "save('data.mat', 'X', 'y', '-v7')"
_HEADER_BYTES = 128
_COMPRESSED = 15  # the type of a data element that holds a zlib stream


def open_matlab(file: IO[bytes], options: Options) -> Table:
    header = file.read(_HEADER_BYTES)
    if header.startswith(b"MATLAB 7.3"):
        raise InputError(
            tr("MATLAB's version 7.3 files cannot be read. Save it with {code}.", code=_SAVE)
        )
    try:
        _check_compressed_elements(file, "<" if header.endswith(b"IM") else ">")
        # SciPy only warns of a variable that it cannot read.
        with warnings.catch_warnings(action="error", category=UserWarning):
            X, y, notes = _load(file, options)
    except (InputError, MemoryError):
        raise
    except Exception:  # SciPy raises many kinds
        raise InputError(
            tr(
                "It is damaged, or holds objects such as tables. Fetch it again, or save plain "
                "matrices with {code}.",
                code=_SAVE,
            )
        ) from None
    if y is not None and y.shape == (1, X.shape[0]) and X.shape[0] == X.shape[-1] > 1:
        raise InputError(
            tr(
                "X is square and y is a row, so the examples may be X's rows or its columns. Save "
                "X with an example in each row, and y as a column."
            )
        )
    return table_of_arrays(X, y, notes, options)


def _check_compressed_elements(file: IO[bytes], byte_order: str) -> None:
    """The file does not state its expanded size, so this measures it before SciPy allocates."""
    file_bytes, expanded = size_of(file), 0
    while tag := file.read(8):
        kind, length = struct.unpack(byte_order + "II", tag)
        end = file.tell() + length
        if end > file_bytes:
            raise EOFError
        stream = zlib.decompressobj()
        while kind == _COMPRESSED and (packed := file.read(min(end - file.tell(), 1 << 14))):
            expanded += len(stream.decompress(packed))
            check_expansion(file_bytes, expanded)
        file.seek(end)


def _load(file: IO[bytes], options: Options) -> tuple[Any, Any, list[str]]:
    variables = {name: (shape, kind) for name, shape, kind in whosmat(file) if name[:2] != "__"}
    features, labels, notes = choose_arrays(list(variables), options, _SAVE)
    names = [features, labels] if labels else [features]
    for name in names:
        shape, kind = variables[name]
        # A sparse matrix is read as a dense table, so its zeros count too.
        if math.prod(shape) > max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION * size_of(file)):
            raise InputError(
                tr(
                    "As a table, {name} would have {cells:,} cells, which is over {limit} times "
                    "the size of the file. Save sparse data as LIBSVM.",
                    name=name,
                    cells=math.prod(shape),
                    limit=limits.EXPANSION,
                )
            )
        if kind in ("struct", "object", "function", "opaque"):
            raise InputError(
                tr(
                    "{name} is not a matrix. Save plain matrices with {code}.",
                    name=name,
                    code=_SAVE,
                )
            )
    loaded = loadmat(file, variable_names=names, spmatrix=False)
    X, y = _plain(loaded[features]), _labels(_plain(loaded[labels])) if labels else None
    return X, y, notes


def _plain(matrix: Any) -> Any:
    """The matrix with its sparse indices checked, or a cell array as the values in it."""
    if issparse(matrix):
        matrix = matrix.tocsc()
        matrix.check_format(full_check=True)
    elif matrix.dtype == object:
        values = [cell.item() if cell.size else "" for cell in matrix.flat]
        return np.array(values).reshape(matrix.shape)
    return matrix


def _labels(y: Any) -> Any:
    """MATLAB keeps whole numbers as doubles, but a class should be spelled 1 and not 1.0."""
    y = y.toarray() if issparse(y) else y
    is_whole = y.dtype.kind == "f" and (np.abs(y) < 2**53).all() and (y == np.round(y)).all()
    return y.astype(np.int64) if is_whole else y
