"""NumPy's files: named arrays in an .npz, or one array that is a whole table."""

import zipfile
import zlib
from typing import IO

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.language import tr
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.formats.array_names import choose_arrays
from rosenblatt.reading.formats.arrays import table_of_arrays
from rosenblatt.reading.gathering import Array
from rosenblatt.reading.table import Table


def open_numpy(file: IO[bytes], options: Options) -> Table:
    try:
        X, y, notes = _load(file, options)
    except InputError:
        raise
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            tr("Its arrays are damaged or hold Python objects. Save arrays of numbers or strings.")
        ) from None
    return table_of_arrays(X, y, notes, options)


def _load(file: IO[bytes], options: Options) -> tuple[Array, Array | None, list[str]]:
    loaded = np.load(file, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        return loaded, None, []
    features, labels, notes = choose_arrays(loaded.files, options, "numpy.savez(file, X=X, y=y)")
    return np.asarray(loaded[features]), np.asarray(loaded[labels]) if labels else None, notes
