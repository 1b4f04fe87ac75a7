"""A tagger or a segmenter as the header and arrays of a model file, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import rosenblatt
from rosenblatt.atomic import Name
from rosenblatt.engine.learner import checked
from rosenblatt.engine.rows import Array
from rosenblatt.model.archive import TAGGER, Header, check_known, write_archive
from rosenblatt.model.description import check_description, is_count
from rosenblatt.model.vocabulary import pack_words, unpack_words
from rosenblatt.tagging import schemes
from rosenblatt.tagging.given import GivenFeatures
from rosenblatt.tagging.layout import Layout
from rosenblatt.tagging.learner import Entries
from rosenblatt.tagging.model import SequenceModel
from rosenblatt.tagging.segmenter import SegmenterModel
from rosenblatt.tagging.sentences import FIRST_FEATURE
from rosenblatt.tagging.tagger import MAX_TAGS, TaggerModel
from rosenblatt.tagging.word_list import WordList
from rosenblatt.tagging.words import WordFeatures
from rosenblatt.training.outcome import Outcome

WHOLE_TYPES = (np.uint8, np.int8, np.int16, np.int32)
MAX_WEIGHT = 1e30  # A larger one could become infinite as a float32.


def write_tagger(model: SequenceModel, path: Name) -> None:
    header, arrays = tagger_contents(model)
    # These two shrink the least, and expanding them would add half to the time of loading.
    write_archive(path, header, arrays, compressed=arrays.keys() - {"entry_lags", "ngrams"})


def tagger_contents(model: SequenceModel) -> tuple[Header, dict[str, Array]]:
    learner, features = model.learner, model.features
    arrays, entries = model.pruned()
    history = [[record["mistakes"], record["loss"]] for record in model.outcome.history]
    arrays |= features.arrays() | {
        "entry_counts": _narrowed(np.bincount(entries.features)),
        "entry_tags": _narrowed(entries.tags),
        "entry_weights": _narrowed(entries.weights),
        "entry_lags": _narrowed(entries.lags),
        "transitions": np.stack([learner.transitions, learner.transition_lags]),
        "generator": learner.generator.copy(),
        "history": np.array(history, float).reshape(-1, 2),
    }
    if isinstance(model, SegmenterModel):
        arrays |= pack_words("user_words", sorted(model.user_words.words))
    header = {
        "requires": [TAGGER],
        TAGGER: {
            "features": features.kind,
            "n_columns": features.n_columns,
            "tags": model.tags,
            "scheme": model.scheme,
            "margin": model.margin,
            "layout": model.layout,
        },
        "n_steps": learner.n_steps,
        "n_updates": learner.n_updates,
        "stop_reason": model.outcome.stop_reason,
        "params": model.params,
        "origin": {"version": rosenblatt.__version__} | model.origin,
        "figures": model.figures,
    }
    return header, arrays


def assemble_tagger(header: Header, arrays: Mapping[str, Array]) -> SequenceModel:
    check_known(header["requires"], [TAGGER])
    model = _empty_model(part := header[TAGGER])
    if isinstance(model, SegmenterModel):
        model.user_words = WordList(unpack_words("user_words", arrays))
    model.features.restore(arrays)
    model.features.table.restore(arrays)
    learner, n_features, k = model.learner, model.features.table.n_features, len(model.tags)
    learner.n_steps, learner.n_updates = header["n_steps"], header["n_updates"]
    if not (is_count(learner.n_steps) and is_count(learner.n_updates)):
        raise ValueError("its counts are not counts")
    learner.generator = checked(arrays, "generator", np.uint64, 1)
    pair = _bounded(checked(arrays, "transitions", float, 2, k + 1, k + 1))
    learner.transitions, learner.transition_lags = pair
    learner.restore(_entries(arrays, n_features, k))
    learner.prepared(n_features)
    model.margin = _bounded(np.array(float(part["margin"]))).item()
    model.layout = part["layout"] and Layout.checked(*part["layout"])
    check_description(header)
    model.outcome = Outcome(str(header["stop_reason"]))
    for mistakes, loss in checked(arrays, "history", float, None, 2).tolist():
        model.outcome.history.append({"mistakes": int(mistakes), "loss": loss})
    model.params, model.origin = dict(header["params"]), dict(header["origin"])
    model.figures = dict(header["figures"])
    return model


def _empty_model(part: Header) -> SequenceModel:
    kind, tags, scheme = part["features"], part["tags"], part["scheme"]
    check_known([kind], ["words", "given", "characters"])
    if kind == "characters":
        return SegmenterModel()
    check_known([scheme] if scheme else [], schemes.SCHEMES)
    is_valid = set(map(type, tags)) in ({str}, {int}) and tags == sorted(set(tags))
    if not is_valid or len(tags) > MAX_TAGS or (scheme and not schemes.fits(scheme, tags)):
        raise ValueError("its tags are not valid")
    model = TaggerModel(GivenFeatures() if kind == "given" else WordFeatures(part["n_columns"]))
    model.set_tags(tags, scheme)
    return model


def _entries(arrays: Mapping[str, Array], n_features: int, n_tags: int) -> Entries:
    counts, tags = (_numbers(arrays, name) for name in ("entry_counts", "entry_tags"))
    weights, lags = (_bounded(_numbers(arrays, name)) for name in ("entry_weights", "entry_lags"))
    if not (
        counts.dtype in WHOLE_TYPES
        and tags.dtype in WHOLE_TYPES
        and len(counts) <= n_features
        and not counts[:FIRST_FEATURE].any()
        and counts.sum() == len(tags) == len(weights) == len(lags)
        and 0 <= tags.min(initial=0) <= tags.max(initial=0) < n_tags
    ):
        raise ValueError("its weights do not fit its features and tags")
    return Entries(np.arange(len(counts)).repeat(counts), tags, weights, lags)


def _numbers(arrays: Mapping[str, Array], name: str) -> Array:
    array = arrays[name]
    dtype: Any = array.dtype if array.dtype in (*WHOLE_TYPES, np.float32) else np.float64
    return checked({name: array}, name, dtype, None)


def _bounded(array: Array) -> Array:
    if array.dtype.kind == "f" and not (np.abs(array) <= MAX_WEIGHT).all():
        raise ValueError("a weight is absurdly large")
    return array


def _narrowed(array: Array) -> Array:
    """Return the array in the smallest type that holds its values exactly."""
    low, high = array.min(initial=0), array.max(initial=0)
    for dtype in WHOLE_TYPES:
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            narrow = array.astype(dtype)
            return narrow if (narrow == array).all() else array
    return array
