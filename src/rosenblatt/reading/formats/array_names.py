"""Telling from their names which of a file's arrays are the features and which the labels."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rosenblatt.errors import InputError
from rosenblatt.language import tr, translatable
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.wording import listing, quoted, sentences

_SPLIT = re.compile(
    r"(?P<train>train(?:ing)?|trn|tr$)|(?P<test>test(?:ing)?|tst|te$)"
    r"|(?P<validation>val(?:id(?:ation)?)?|dev)"
)
# Where a file has names from two groups, such as data and images, the earlier group is read.
_FEATURES = ["x", "data|features?|fea|inputs?|meas", "images?|imgs?", "arr0"]
_LABELS = ["y", "labels?|targets?|gnd|species", "arr1"]


class Choice(NamedTuple):
    features: str
    labels: str | None
    notes: list[str]


class _Candidates(NamedTuple):
    features: list[str]
    labels: list[str]


def choose_arrays(names: Sequence[str], options: Options, remedy: str) -> Choice:
    """The arrays to read. `remedy` tells how to save X and y in this format."""
    if len(names) == 1:
        return Choice(names[0], None, [])
    splits = _splits(names)
    if not splits:
        if names:
            message = tr("It holds the arrays {names}, and no X and y.", names=listing(names))
        else:
            message = tr("It holds no arrays, and no X and y.")
        advice = tr(
            "If it is a model, give it before the data file. If it is data, save it with {code}.",
            code=remedy,
        )
        raise InputError(sentences(message, advice))
    features, labels = splits[_choose_split(splits, options)]
    for found, doubt in (
        (features, translatable("Either {first} or {second} may hold the features.")),
        (labels, translatable("Either {first} or {second} may hold the labels.")),
    ):
        if len(found) > 1:
            advice = tr("Save only the right arrays, with {code}.", code=remedy)
            raise InputError(sentences(tr(doubt, first=found[0], second=found[1]), advice))
    with_labels = {split: pair for split, pair in splits.items() if pair.labels}
    are_whole_tables = all(_split_and_role(name)[1] in ("", "data") for name in names)
    if options.for_training and not (labels or with_labels or are_whole_tables):
        raise InputError(
            tr(
                "It holds the arrays {names}, and none is named as the labels of {X}. Save the "
                "features and their labels with {code}.",
                names=listing(names),
                X=features[0],
                code=remedy,
            )
        )
    if options.labelled and not labels and with_labels:
        raise InputError(
            tr(
                "It has no labels for {X}. For arrays with labels, give --sheet {sheet}.",
                X=features[0],
                sheet=_sheets(with_labels)[0],
            )
        )
    used, notes = features + labels, []
    if others := [name for name in names if name not in used]:
        if labels:
            read = tr(
                "Read the arrays {X} and {y}, and not {others}",
                X=features[0],
                y=labels[0],
                others=listing(others),
            )
        else:
            read = tr("Read the array {X}, and not {others}", X=features[0], others=listing(others))
        if len(splits) > 1:
            notes.append(
                tr(
                    "{read}; --sheet picks from {sheets}.",
                    read=read,
                    sheets=listing(_sheets(splits)),
                )
            )
        else:
            notes.append(tr("{read}.", read=read))
    return Choice(features[0], labels[0] if labels else None, notes)


def _splits(names: Sequence[str]) -> dict[str, _Candidates]:
    """The splits that have features, and the arrays whose names fit in each."""
    roles: dict[str, dict[str, str]] = {}
    for name in names:
        split, role = _split_and_role(name)
        roles.setdefault(split, {})[name] = role
    # Beside an X, an array that is only called train or test holds the numbers of rows.
    features = _FEATURES if any(_find(own, _FEATURES) for own in roles.values()) else [""]
    found = {s: _Candidates(_find(own, features), _find(own, _LABELS)) for s, own in roles.items()}
    return {split: candidates for split, candidates in found.items() if candidates.features}


def _split_and_role(name: str) -> tuple[str, str]:
    """For X_train and for trainX, this gives ("train", "x"). A plain X has the split ""."""
    letters = re.sub(r"[\W_]|(?<!^)set", "", name.lower())
    found = _SPLIT.search(letters)
    return (found.lastgroup or "", letters.replace(found[0], "", 1)) if found else ("", letters)


def _find(roles: dict[str, str], groups: list[str]) -> list[str]:
    for group in groups:
        if names := [name for name, role in roles.items() if re.fullmatch(group, role)]:
            return names
    return []


def _sheets(splits: dict[str, _Candidates]) -> list[str]:
    return [split or candidates.features[0] for split, candidates in splits.items()]


def _choose_split(splits: dict[str, _Candidates], options: Options) -> str:
    if options.sheet is None or list(splits) == [""]:
        order = ["train", "", "validation", "test"]
        if not options.for_training:
            order.reverse()
        return next(split for split in order if split in splits)
    split, role = _split_and_role(str(options.sheet))
    if split == "train" and split not in splits and "" in splits:
        return ""
    if split not in splits or (not split and role != _split_and_role(splits[""].features[0])[1]):
        raise InputError(
            tr(
                "It has no arrays for {sheet}. Give --sheet one of {sheets}.",
                sheet=quoted(str(options.sheet)),
                sheets=listing(_sheets(splits)),
            )
        )
    return split
