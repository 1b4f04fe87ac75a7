"""The container of every model file: a NumPy .npz archive with a JSON header, and never a pickle.

docs/model-format.md describes it.
"""

import json
import os
import zipfile
from collections.abc import Callable, Collection, Mapping
from typing import Any, BinaryIO, TypeVar

import numpy as np

from rosenblatt.atomic import replacing
from rosenblatt.causes import in_english
from rosenblatt.engine.rows import Array
from rosenblatt.errors import InputError
from rosenblatt.language import tr, translatable
from rosenblatt.model.migration import from_version_1

FORMAT, VERSION = "rosenblatt", 2
TAGGER = "tagger"  # the part that taggers and segmenters require
# Deflate, which is all that we use, shrinks data to no less than a thousandth.
MAX_EXPANSION = 2000

Header = dict[str, Any]
T = TypeVar("T")


def write_archive(
    path: str | os.PathLike[str],
    header: Header,
    arrays: Mapping[str, Any],
    compressed: Collection[str] = (),
) -> None:
    """Write the file whole or not at all. `compressed` names the arrays to deflate."""
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise InputError(tr("The model's weights have overflowed, so it cannot be saved."))
    header = {"format": FORMAT, "version": VERSION, "arrays": sorted(arrays)} | header
    text = json.dumps(header, default=_plain_value, allow_nan=False)
    with replacing(path) as file, zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        for name, array in {"header": np.frombuffer(text.encode(), np.uint8), **arrays}.items():
            archive.compression = zipfile.ZIP_DEFLATED if name in compressed else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)


def read_archive(
    path: str | os.PathLike[str], assemble: Callable[[Header, Mapping[str, Array]], T]
) -> T:
    """What `assemble` makes of the header and the arrays. If it fails, the file is damaged."""
    with open(path, "rb") as file:
        try:
            if file.read(2) != b"PK":
                raise _foreign()
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                _check_directory(archive.zip, file)
                return assemble(*_contents(archive))
        except UnreadableError as error:
            raise InputError(error.about(path)) from None
        # zipfile, NumPy and json each have their own ways to fail on damaged bytes.
        except Exception as error:
            raise InputError(
                tr(
                    "{path} is damaged or cut short{detail}. Copy it again, or train a new model.",
                    path=path,
                    detail=in_english(f" ({error})"),
                )
            ) from error


class UnreadableError(InputError):
    """A whole file that is not ours to read. Its message is filled in where the name is known."""

    def __init__(self, message: str, needs: str = "") -> None:
        super().__init__(message, needs)

    def about(self, path: object) -> str:
        return tr(self.args[0], path=path, needs=self.args[1])

    def __str__(self) -> str:
        return self.about(tr("This pickle"))


def check_known(needed: Collection[str], known: Collection[str]) -> None:
    """Refuse a file that needs a part, or an algorithm, that this release does not have."""
    unknown = sorted(set(needed) - set(known))
    if unknown == [TAGGER]:
        raise UnreadableError(
            translatable(
                "{path} is a tagger or a segmenter, not a model of rows. Use it with train-tagger, "
                "predict, evaluate or inspect."
            )
        )
    if unknown:
        raise UnreadableError(
            translatable(
                "{path} was saved by a newer rosenblatt (it needs {needs}). "
                "Upgrade rosenblatt to open it."
            ),
            tr(", ").join(unknown),
        )


def _foreign() -> UnreadableError:
    return UnreadableError(
        translatable(
            "{path} is not a rosenblatt model. Make one with: rosenblatt train FILE -o model.npz"
        )
    )


def _plain_value(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise InputError(
        tr("{value!r} cannot be saved: a model file holds data only, never code.", value=value)
    )


def _check_directory(archive: zipfile.ZipFile, file: BinaryIO) -> None:
    """Checksums cover the arrays, but not the list of them at the end of the archive."""
    members, size = archive.infolist(), file.seek(-22, os.SEEK_END) + 22
    end = file.read(22)
    if end.startswith(b"PK\5\6") and int.from_bytes(end[10:12], "little") != len(members):
        raise ValueError("some of its arrays are lost")
    if sum(member.file_size for member in members) > MAX_EXPANSION * size:
        raise ValueError("it claims an absurd size")
    for member in members:
        archive.open(member).close()  # This compares its name with the one beside its data.


def _contents(archive: Mapping[str, Array]) -> tuple[Header, Mapping[str, Array]]:
    """The header and the arrays, in the terms of the present version."""
    if "header" not in archive or not (text := archive["header"].tobytes()).startswith(b"{"):
        raise _foreign()
    header: Header = json.loads(text)
    if header.get("format") != FORMAT:
        raise _foreign()
    if header["version"] > VERSION:
        check_known([tr("format version {version}", version=header["version"])], ())
    if header["version"] == 1:
        return from_version_1(header, archive)
    if set(archive) != {"header", *header["arrays"]}:
        raise ValueError("its arrays are not those that its header lists")
    return header, archive
