"""The files that the page saves, as bytes. The browser chooses where they go."""

import io
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from rosenblatt.errors import InputError
from rosenblatt.exact import spell
from rosenblatt.language import tr
from rosenblatt.play.board import Board, not_understood
from rosenblatt.reading.reader import read_dataset
from rosenblatt.views.spreadsheet import write_csv
from rosenblatt.views.trace.formats import FORMATS, encoded, render

POINTS = "points.csv"
STEPS = {f"steps{suffix}": format for suffix, format in FORMATS.items()}


def download(board: Board, name: str) -> bytes:
    if not board.rows:
        raise InputError(tr("There is nothing to save yet. Add a point first."))
    if name == POINTS:
        return _points(board)
    if name not in STEPS:
        raise not_understood()
    return encoded(render(board.trace(), STEPS[name]), STEPS[name])


def _points(board: Board) -> bytes:
    """Keep the user's names, unless the file would then need options to be read as it was."""
    setup = board.setup
    plain = [f"x{j + 1}" for j in range(setup.n_features)]
    # With labels that are numbers, a last row can pass for a row of totals.
    labels = setup.classes, ("-1", "+1"), ("negative", "positive")
    for names, classes in product((setup.names, plain), labels):
        content = _csv(board, names, classes)
        with suppress(InputError):
            found = read_dataset(io.BytesIO(content), exact=True)
            assert found.codes is not None
            if found.exact == board.rows and (2 * found.codes - 1).tolist() == board.y:
                return content
    return _csv(board, setup.names, setup.classes)  # as with one class, which no command reads


def _csv(board: Board, names: Sequence[str], classes: Sequence[str]) -> bytes:
    rows = [[*map(spell, x), classes[y > 0]] for x, y in zip(board.rows, board.y, strict=True)]
    file, label = io.BytesIO(), "label" if "y" in names else "y"
    if names is board.setup.names:
        label = board.setup.label or label
    write_csv(file, [*names, label], rows, bom=not "".join([*names, label, *classes]).isascii())
    return file.getvalue()
