"""Model files of earlier format versions, in the terms of the present one."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

import numpy as np

from rosenblatt.engine.rows import Array
from rosenblatt.model.vocabulary import pack_words
from rosenblatt.reading.schema import Schema


def from_version_1(
    header: dict[str, Any], arrays: Mapping[str, Array]
) -> tuple[dict[str, Any], Mapping[str, Array]]:
    """Version 1 has its categories in the header, and a checkpoint among its `params`.

    Its categories are filled and standardised like numbers, which the arrays go on saying.
    """
    schema, params = Schema.from_json(header["schema"]), dict(header["params"])
    categories = schema.categories
    added = pack_words("categories", [word for words in categories.values() for word in words])
    is_scaled = any(name in arrays for name in ("fill", "centre", "scale"))
    if is_scaled and arrays["centre"].any():  # Only then is each scale a deviation.
        starts = schema.starts()
        deviations = np.where(arrays["scale"] == 1, 0, arrays["scale"])  # 1 stands in for 0.
        added["spreads"] = np.column_stack([arrays["centre"], deviations])[starts]
        added["spreads"][[name in categories for name in schema.features]] = 0
    is_estimator = "named_features" in params and not is_scaled
    return header | {
        "requires": ["scaling"] * is_scaled + ["spreads"] * ("spreads" in added),
        "schema": header["schema"] | {"categories": {c: len(categories[c]) for c in categories}},
        "params": params if is_estimator else None,
        "checkpoint": params.get("checkpoint"),
        "origin": {"version": "0.1.0"},
        "figures": {},
    }, ChainMap(added, arrays)  # type: ignore[arg-type]
