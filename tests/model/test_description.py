"""An edited header gives a report or a short error, and never a traceback."""

import json

import numpy as np
import pytest

ABSENT = object()
VALUES = [ABSENT, None, "text", 3, -0.5, float("nan"), 10**400, [], [None], {}]


def edits(value):
    """Yield copies of the value, each with one place changed."""
    yield from VALUES
    if isinstance(value, dict):
        for key in value.keys() - {"per_class", "per_type", "confusion"}:
            rest = {name: item for name, item in value.items() if name != key}
            yield from (rest if new is ABSENT else rest | {key: new} for new in edits(value[key]))
    elif isinstance(value, list) and value:
        yield from ([new, *value[1:]] for new in edits(value[0]) if new is not ABSENT)


@pytest.mark.parametrize(
    "words",
    [
        ["train", "example:iris", "--positive", "virginica", "--tune", "--split", 0.6],
        ["train", "example:iris", "--positive", "virginica", "--cv", 2, "--threshold", 0.99],
        ["train-tagger", "example:words", "--segment", "--split", 0.5],
    ],
    ids=["tuned", "folded", "segmenter"],
)
def test_inspect_on_values_of_wrong_types(cli, words):
    assert cli(*words, "-o", "m.npz").code == 0
    with np.load("m.npz") as archive:
        arrays = dict(archive)
    header, codes = json.loads(arrays["header"].tobytes()), set()
    for key in ("origin", "figures", "stop_reason", "checkpoint"):
        for new in (new for new in edits(header.get(key)) if new is not ABSENT):
            text = json.dumps(header | {key: new}).encode()
            np.savez("edited.npz", **arrays | {"header": np.frombuffer(text, np.uint8)})
            outcome = cli("inspect", "edited.npz")
            codes.add(outcome.code)
            if outcome.code:
                assert outcome.err.count("\n") == 1 and "edited.npz is damaged" in outcome.err
    assert codes == {0, 2}
