"""From the words of a label column to classes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.reading import limits
from rosenblatt.reading.cells import MISSING, finder, identity, in_ascii, is_gap
from rosenblatt.reading.dataset import Options
from rosenblatt.reading.gathering import Array, Vocabulary
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.table import Profile
from rosenblatt.reading.wording import listing, quoted

_NEVER_A_CLASS = ("", "?", "？", "NaN", "nan", "#N/A", "<NA>")


@dataclass
class Labels:
    classes: list[str]
    values: Array
    codes: Array | None  # the class of each of the column's words
    against_rest: bool = False
    notes: list[str] = field(default_factory=list)


def can_be_classes(column: Profile) -> bool:
    """Whether the values could be classes, as opposed to measurements or names."""
    once = sum(column.counts[cell] == 1 for cell in (*column.numbers, *column.words))
    scattered = once * 3 > column.distinct and column.distinct * 20 > column.rows
    if column.distinct <= 2:
        return True
    if column.is_text:
        return column.distinct <= 100 or not scattered
    if not column.is_whole:
        return column.distinct <= 10 and column.distinct * 4 <= column.rows
    is_a_code = max(column.values) - min(column.values) < 2 * column.distinct <= 200
    return column.distinct < 6 or is_a_code or not scattered


def spellings(counts: dict[str, int], mark: str) -> list[list[str]]:
    """The words in groups that mean the same, in ascending order, each with its commonest first."""
    groups: dict[Decimal | str, list[str]] = {}
    for word in sorted(counts, key=lambda word: (-counts[word], not word.isascii())):
        groups.setdefault(identity(word, mark), []).append(word)
    if any(isinstance(key, str) for key in groups):
        return sorted(groups.values(), key=lambda group: in_ascii(group[0]))
    return [groups[key] for key in sorted(groups)]


class LabelColumn(Vocabulary):
    """Gathers labels. `title` names the column in messages, and `place` a line of it."""

    def __init__(self, title: str, place: Callable[[int], str], mark: str = ".") -> None:
        super().__init__()
        self.title, self.place, self.mark = title, place, mark

    def check_size(self) -> None:
        if len(self.places) > limits.CLASSES:
            raise too_many_classes(self.title)

    def read(self, options: Options) -> Labels:
        counts = self.counts()
        if options.like and all(word in _NEVER_A_CLASS for word in counts):
            return no_labels(options.like)
        column = Profile(counts, self.mark)
        self._refuse_gaps(column, options.like)
        if options.like:
            return self._as_known(options.like)
        self._refuse_strays(column)
        if not can_be_classes(column):
            kind = "free text" if column.is_text else "continuous"
            raise InputError(
                f"The label, {self.title}, looks {kind}: it has {column.distinct:,} different "
                f"values in {column.rows:,} rows. A perceptron predicts classes: name the column "
                "that holds them with --label."
            )
        groups = spellings(counts, self.mark)
        notes = self._merged(groups)
        if len(groups) < 2:
            raise InputError(
                f"The label, {self.title}, has only one class, {quoted(groups[0][0])}. Add rows "
                "of another class, or name the right column with --label."
            )
        classes = [group[0] for group in groups]
        against_rest = options.positive is not None and len(groups) > 2
        if options.positive is not None:
            positive = groups.pop(self._find_positive(classes, options.positive))
            classes = [f"not {positive[0]}" if against_rest else groups[0][0], positive[0]]
            groups = [[word for group in groups for word in group], positive]
        code_of = {word: code for code, group in enumerate(groups) for word in group}
        return Labels(classes, self._values(classes), self._coded(code_of), against_rest, notes)

    def _as_known(self, like: Schema) -> Labels:
        find, classes = finder(like.classes, self.mark), list(like.classes)
        code_of = {}
        for group in spellings(self.counts(), self.mark):
            unseen = len(classes)
            for word in group:
                code = find(word)
                code_of[word] = code if code is not None else 0 if like.against_rest else unseen
            if any(code_of[word] == unseen for word in group):
                classes.append(group[0])
        if classes == like.classes:
            return Labels(classes, like.class_values, self._coded(code_of))
        return Labels(classes, self._values(classes), self._coded(code_of))

    def _refuse_gaps(self, column: Profile, like: Schema | None) -> None:
        for word, rows in column.counts.items():
            if like and word in like.classes:
                continue
            # NA can be a class, such as North America, but then it is as common as a class.
            is_gap_here = word in MISSING and rows * 5 * (column.distinct + 1) < column.rows
            is_gap_here |= word in MISSING and rows == 1 and column.rows > column.distinct + 1
            if word in _NEVER_A_CLASS or is_gap_here or (is_gap(word) and _all_numbers(column)):
                shown = f" ({quoted(word)})" if word else ""
                raise InputError(
                    f"{self.place(self.line_of(word))}: the label is missing{shown}. Fill it in, "
                    "or remove the row if it is not an example, such as a row of totals."
                )

    def _refuse_strays(self, column: Profile) -> None:
        strays = [cell for cell, value in column.numbers.items() if not math.isfinite(value)]
        strays += [word for word in column.words if "\n" in word]
        if column.word_rows * 10 < column.rows or column.word_rows == 1 < column.number_rows:
            strays += column.words
        if strays:
            raise InputError(
                f"{self.place(self.line_of(strays[0]))}: the label {quoted(strays[0])} is unlike "
                "the others. Correct it, or remove the row."
            )

    def _merged(self, groups: list[list[str]]) -> list[str]:
        """Say which spellings were taken for one class. Case may matter in A and a, so ask."""
        notes = []
        for first, *others in groups:
            if others and isinstance(identity(first, self.mark), str):
                if len(groups) == 1 or (len(first) == 1 and others[0] == first.swapcase()):
                    raise InputError(
                        f"{self.place(self.line_of(others[0]))}: the labels {quoted(others[0])} "
                        f"and {quoted(first)} differ only in case or punctuation. Spell them "
                        "alike if they are one class, and rename one if they are two."
                    )
                notes.append(f"Read the label {quoted(others[0])} as {quoted(first)}.")
        return notes[:5]

    def _find_positive(self, classes: list[str], positive: str) -> int:
        if (place := finder(classes)(positive)) is None:
            raise InputError(
                f"No row has the label {quoted(positive)}. Give --positive one of "
                f"{listing(classes, 12)}."
            )
        return place

    def _values(self, classes: list[str]) -> Array:
        keys = [identity(word, self.mark) for word in classes]
        numbers = [key for key in keys if isinstance(key, Decimal) and key.is_finite()]
        if len(numbers) < len(keys):
            return np.array(classes)
        is_whole = all(abs(key) < 2**63 and key == int(key) for key in numbers)
        return np.array([int(key) if is_whole else float(key) for key in numbers])

    def _coded(self, code_of: dict[str, int]) -> Array:
        return np.array([code_of[word] for word in self.places], np.int32)


def no_labels(like: Schema) -> Labels:
    return Labels(list(like.classes), like.class_values, None)


def too_many_classes(title: str) -> InputError:
    return InputError(
        f"The label, {title}, has more than {limits.CLASSES:,} different values, which is the "
        "limit. It looks continuous, and a perceptron predicts classes."
    )


def _all_numbers(column: Profile) -> bool:
    return bool(column.numbers) and not column.words
