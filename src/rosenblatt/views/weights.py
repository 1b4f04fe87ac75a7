"""The weights of a linear model, as a reader can take them in: the strongest, or a picture."""

import math

import numpy as np
from wcwidth import clip, ljust, wcswidth

from rosenblatt.engine.rows import Array
from rosenblatt.exact import ALL_DIGITS, FEW_DIGITS, spell_float
from rosenblatt.language import tr, trc
from rosenblatt.model.model import Model
from rosenblatt.reading.wording import brief
from rosenblatt.views.terminal import escape_control_characters, table

MAX_WHOLE = 13  # So many features are all shown.
MAX_STRONGEST = 8
MAX_WEIGHT_COLUMNS = 4
MAX_CLASSES_WITH_WORDS, MAX_WORDS_WIDTH = 20, 80
MAX_CANCELLATION = 100  # of the terms of a score; past this, weights are shown with all digits
PICTURE_CELLS, PICTURES_IN_A_ROW = 8, 10
_SHADES = " .+#"


def effects(model: Model) -> Array:
    """How much each score moves for one standard deviation of a number, or for a category."""
    w, _, steps = _scaled(model)
    return w * steps


def strongest(model: Model, n_features: int) -> tuple[Array, Array, Array]:
    """The features with the largest effects, those effects, and the score that each is on."""
    every = effects(model)[:, : model.schema.first_term]
    vectors = np.abs(every).argmax(axis=0)
    largest = every[vectors, np.arange(every.shape[1])]
    sizes, schema = np.abs(largest), model.schema
    # Pooled columns have many rare categories with large weights. They must not fill the list.
    n_others = schema.first_term - sum(lexicon.n_codes for lexicon in schema.pooled.values())
    pooled = n_others + _largest(sizes[n_others:], max(n_features // 4, n_features - n_others))
    shown = np.append(_largest(sizes[:n_others], n_features - len(pooled)), pooled)
    order = shown[_largest(sizes[shown], n_features)]
    return order, largest[order], vectors[order]


def strongest_words(model: Model, n_words: int) -> dict[str, list[str]]:
    """For each class, the terms whose weights speak most for it."""
    schema, planes = model.schema, model.learner.hyperplanes()
    assert planes and schema.terms is not None
    w = planes[0][:, schema.first_term : schema.first_term + len(schema.terms)]
    by_class = zip(schema.classes, [-w[0], w[0]] if len(w) == 1 else w, strict=True)
    return {
        name: [schema.names[schema.first_term + j] for j in _largest(own, n_words) if own[j] > 0]
        for name, own in by_class
    }


def _largest(values: Array, count: int) -> Array:
    """The places of the largest values, in order. A tie goes to the first."""
    least = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    near = np.flatnonzero(values >= least)
    return near[np.argsort(-values[near], kind="stable")[:count]]


def as_pictures(model: Model) -> Array | None:
    """The effects in the shape (scores, side, side), if the features are a square of pixels."""
    schema, side = model.schema, math.isqrt(model.schema.width)
    if (
        side < 8
        or side * side != schema.width
        or schema.has_words
        or schema.dates
        or not schema.spreads
    ):
        return None
    if not model.learner.hyperplanes():
        return None
    # In pictures, a pixel's mean is nearer to that of the pixel below it than to one far aside.
    means = np.array([schema.spreads[name][0] for name in schema.features])
    below, between = (
        np.abs(means[step:] - means[:-step]).mean() for step in (side, side + side // 2)
    )
    return effects(model).reshape(-1, side, side) if below < 0.7 * between else None


def as_text(model: Model, n_shown: int = MAX_STRONGEST) -> str:
    """The model must be linear."""
    if (pictures := as_pictures(model)) is not None:
        return _shaded(pictures[:PICTURES_IN_A_ROW], model.schema.classes[-len(pictures) :])
    parts = [_features(model, n_shown)] if model.schema.first_term else []
    return "\n\n".join([*parts, _words(model, n_shown)] if model.schema.texts else parts)


def _words(model: Model, n_shown: int) -> str:
    found = list(strongest_words(model, n_shown).items())
    rows = [[brief(name), _fitted(words)] for name, words in found[:MAX_CLASSES_WITH_WORDS]]
    title = tr(
        "strongest of {n:,} words and bigrams", n=model.schema.width - model.schema.first_term
    )
    text = table([trc("heading", "class"), title], rows, "<<")
    if n_more := len(found) - len(rows):
        text += "\n" + tr("and {n:,} more classes", n=n_more)
    return text


def _fitted(words: list[str]) -> str:
    """As many as fit on a line."""
    while len(words) > 1 and wcswidth(" ".join(words)) > MAX_WORDS_WIDTH:
        words = words[:-1]
    return " ".join(map(brief, words))


def _features(model: Model, n_shown: int) -> str:
    planes, schema = model.hyperplanes(), model.schema
    assert planes
    w, b = planes
    is_whole, is_binary, digits = schema.first_term <= MAX_WHOLE, len(b) == 1, _digits(model)
    order, largest, vectors = strongest(model, MAX_WHOLE if is_whole else n_shown)
    headings, extra = [trc("heading", "weight")], [trc("heading", "effect")]
    if not is_binary:  # A last column names the class that the effect is on.
        headings, extra = schema.classes if len(b) <= MAX_WEIGHT_COLUMNS else [], [*extra, ""]
    rows = []
    for j, effect, vector in zip(order.tolist(), largest, vectors, strict=True):
        weights = [spell_float(x, digits) for x in w[: len(headings), j]]
        on = [] if is_binary else [tr("on {label}", label=schema.classes[vector])]
        rows.append([schema.names[j], *weights, f"{effect:+.3g}", *on])
    if is_whole and headings:
        rows.append([tr("(bias)"), *(spell_float(x, digits) for x in b), *[""] * len(extra)])
    title = tr("Features")
    if not is_whole:
        title = tr("The {n} strongest of {total:,} features", n=len(order), total=schema.first_term)
    if schema.categorical or schema.cycles:
        title = tr(
            "{title} (effect: the change in the score for one standard deviation,\n"
            "or for having the category)",
            title=title,
        )
    else:
        title = tr(
            "{title} (effect: the change in the score for one standard deviation)", title=title
        )
    alignment = "<" + ">" * (len(headings) + 1) + ("" if is_binary else "<")
    text = f"{title}\n" + table([trc("heading", "feature"), *headings, *extra], rows, alignment)
    if not np.isfinite(w).all():
        text += "\n" + tr(
            "A weight of inf is too large for a float, since its feature's values are tiny.\n"
            "The model holds it scaled, and predicts as reported."
        )
    return text


def _shaded(pictures: Array, names: list[str]) -> str:
    """Small pictures side by side, in characters."""
    side = pictures.shape[1]
    width = PICTURE_CELLS - (len(pictures) > 8)
    for axis, n_cells in ((1, PICTURE_CELLS), (2, width)):
        starts = np.arange(n_cells) * side // n_cells
        pictures = np.add.reduceat(pictures, starts, axis)
    top = np.maximum(pictures.max(axis=(1, 2), keepdims=True), 1e-300)
    shades = np.rint(np.maximum(pictures, 0) / top * (len(_SHADES) - 1)).astype(int)
    lines = [
        "|".join("".join(_SHADES[s] for s in p[row]) for p in shades)
        for row in range(PICTURE_CELLS)
    ]
    titles = (
        ljust(clip(escape_control_characters(name), 0, width), width)
        for name in names[: len(shades)]
    )
    return "\n".join(
        [tr("The pixels that speak for each class"), " ".join(titles).rstrip(), *lines]
    )


def _scaled(model: Model) -> tuple[Array, Array, Array]:
    """The learner's weights, and each feature's mean and standard step, divided by its scale."""
    planes, schema, scaling = model.learner.hyperplanes(), model.schema, model.features.full_scaling
    assert planes
    scale = scaling.scale if scaling else np.ones(schema.width)
    means, steps = np.zeros(schema.width), scale.copy()
    if schema.spreads:  # They hold the figures of an unscaled model too.
        columns = schema.number_columns
        means[columns], steps[columns] = np.reshape(
            [schema.spreads[n] for n in schema.numeric], (-1, 2)
        ).T
    return planes[0], means / scale, steps / scale


def _digits(model: Model) -> int:
    """A feature far from 0, such as Unix time, cancels with the bias, and the first digits go."""
    w, means, steps = map(np.abs, _scaled(model))
    with np.errstate(over="ignore"):
        return ALL_DIGITS if (w @ means > MAX_CANCELLATION * (w @ steps)).any() else FEW_DIGITS
