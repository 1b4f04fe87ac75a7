"""From the words of a label column to classes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from rosenblatt.errors import InputError
from rosenblatt.labels import is_negation
from rosenblatt.language import tr
from rosenblatt.reading import limits
from rosenblatt.reading.cells import MISSING, finder, identity, in_ascii, is_gap
from rosenblatt.reading.dataset import Column, Options, split_list
from rosenblatt.reading.gathering import Array, Vocabulary
from rosenblatt.reading.problems import MAX_SKIPPED, Checks, bad_lines, problem
from rosenblatt.reading.sample import TINY, Profile
from rosenblatt.reading.schema import Schema
from rosenblatt.reading.wording import listing, quoted, sentences

_NEVER_A_CLASS = ("", "?", "？", "NaN", "nan", "#N/A", "<NA>")


@dataclass
class Labels:
    classes: list[str]
    values: Array
    codes: Array | None  # the class of each of the column's words
    against_rest: bool = False
    notes: list[str] = field(default_factory=list)


def spellings(counts: dict[str, int], mark: str, *, as_spelled: bool = False) -> list[list[str]]:
    """Return sorted groups of words that mean the same. Each begins with its commonest word."""
    groups: dict[Decimal | str, list[str]] = {}
    for word in sorted(counts, key=lambda word: (-counts[word], not word.isascii())):
        groups.setdefault(identity(word, mark), []).append(word)
    ordered = sorted(groups.values(), key=lambda group: in_ascii(group[0]))
    if not any(isinstance(key, str) for key in groups):
        ordered = [groups[key] for key in sorted(groups)]
    return [[word] for group in ordered for word in sorted(group)] if as_spelled else ordered


class LabelColumn(Vocabulary):
    """Collects labels. In messages, `title` names the column and `place` names a line."""

    def __init__(self, title: str, place: Callable[[int], str], mark: str = ".") -> None:
        super().__init__()
        self.title, self.place, self.mark = title, place, mark
        self.is_declared = False  # If the format lists the classes, spellings are not merged.
        self.guess: Column | None = None  # The column, if it was only guessed to be the label.

    def check_size(self) -> None:
        if len(self.places) > limits.CLASSES:
            raise too_many_classes(self.title)

    def read(self, options: Options, others: list[str]) -> Labels:
        """The classes. `others` are labels whose rows `options.classes` has left out."""
        counts, like = self.counts(), options.like
        self._check_chosen(options, others)
        if like and all(word in _NEVER_A_CLASS for word in counts):
            return no_labels(like)
        column = Profile(counts, self.mark)
        groups = spellings(counts, self.mark, as_spelled=self.is_declared)
        if not like and not (column.can_be_classes or self.is_declared):
            if column.is_text:
                message = tr(
                    "The label, {title}, looks like free text: it has {values:,} different values "
                    "in {rows:,} rows."
                )
            else:
                message = tr(
                    "The label, {title}, looks continuous: it has {values:,} different values in "
                    "{rows:,} rows."
                )
            message = message.format(title=self.title, values=column.distinct, rows=column.rows)
            advice = tr(
                "A perceptron predicts classes: name the column that holds them with --label."
            )
            raise InputError(sentences(message, advice))
        self._refuse_non_classes(column, groups, like)
        if like:
            return self._as_known(like, groups)
        notes = self._merged(groups)
        if len(groups) < 2:
            message = tr(
                "The label, {title}, has only one class, {label}.",
                title=self.title,
                label=quoted(groups[0][0]),
            )
            advice = tr("Add rows of another class, or name the right column with --label.")
            if others:
                advice = tr(
                    "Add another to --classes, such as {labels}.", labels=listing(others, 3)
                )
            raise InputError(sentences(message, advice))
        if not options.classes and not self.is_declared:
            notes += self._doubt(column, groups)
        if len(groups) == 2 and is_negation(groups[1][0], groups[0][0]):
            groups.reverse()
        if options.two_classes and len(groups) > 2 and options.positive is None:
            raise problem(
                tr(
                    "It has {n:,} classes, and this needs two. Pick two with --classes, or one "
                    "against the rest with --positive.",
                    n=len(groups),
                ),
                positive=groups[0][0],
            )
        classes = [group[0] for group in groups]
        against_rest = options.positive is not None and len(groups) > 2
        if options.positive is not None:
            positive = groups.pop(self._find_positive(classes, options.positive))
            # A class's name is stored and predicted, so it does not follow the language.
            classes = [f"not {positive[0]}" if against_rest else groups[0][0], positive[0]]
            groups = [[word for group in groups for word in group], positive]
        code_of = {word: code for code, group in enumerate(groups) for word in group}
        return Labels(classes, self._values(classes), self._coded(code_of), against_rest, notes)

    def _as_known(self, like: Schema, groups: list[list[str]]) -> Labels:
        find, classes = finder(like.classes, self.mark), list(like.classes)
        code_of = {}
        for group in groups:
            unseen = len(classes)
            for word in group:
                if (code := find(word)) is None:
                    code = 0 if like.against_rest else unseen
                code_of[word] = code
            if any(code_of[word] == unseen for word in group):
                classes.append(group[0])
        if classes == like.classes:
            return Labels(classes, like.class_values, self._coded(code_of))
        return Labels(classes, self._values(classes), self._coded(code_of))

    def _check_chosen(self, options: Options, others: list[str]) -> None:
        known = options.like.classes if options.like else []
        find = finder([*self.places, *known], self.mark)
        unknown = [item for item in options.classes if find(item) is None]
        unknown = [name for item in unknown for name in split_list(item) if find(name) is None]
        if unknown and not (options.like and options.like.against_rest):
            raise InputError(
                tr(
                    "No row has the label {label}. Give --classes some of {labels}.",
                    label=quoted(unknown[0]),
                    labels=listing([*self.places, *others], 12),
                )
            )

    def _refuse_non_classes(
        self, column: Profile, groups: list[list[str]], like: Schema | None
    ) -> None:
        """Refuse missing labels, and a word among numbers."""
        faults, counts = {}, column.counts
        n_words = column.word_rows
        are_words_rare = n_words * 10 < column.rows or (n_words == 1 and column.number_rows > 1)
        for word, rows in counts.items():
            if (like and word in like.classes) or (self.is_declared and word not in ("", "?")):
                continue
            # NA can be a class, such as North America, but then it is as common as a class.
            is_rare = rows * 5 * (column.distinct + 1) < column.rows
            is_rare |= rows == 1 and column.rows > column.distinct + 1
            is_among_numbers = is_gap(word) and column.numbers and not column.words
            is_stray_word = are_words_rare and word not in column.numbers and not is_gap(word)
            is_infinite = not math.isfinite(column.numbers.get(word, 0))
            if word in _NEVER_A_CLASS or (word in MISSING and is_rare) or is_among_numbers:
                faults[word] = (
                    tr("{place}: the label is missing ({label}). Fill it in, or remove the row.")
                    if word
                    else tr("{place}: the label is missing. Fill it in, or remove the row.")
                )
            elif not like and (is_stray_word or is_infinite or "\n" in word):
                faults[word] = tr(
                    "{place}: the label {label} is unlike the others. Correct it, or remove the "
                    "row."
                )
        sound = [group[0] for group in groups if group[0] not in faults]
        with Checks() as checks:
            for word, fault in list(faults.items())[:MAX_SKIPPED]:
                with checks.each():
                    message = fault.format(place=self.place(self.line_of(word)), label=quoted(word))
                    if counts[word] == 1:
                        raise bad_lines(message, [self.line_of(word)])
                    more = tr("In all, {n:,} rows are like it.", n=counts[word])
                    advice = tr("To go on without them, use --classes.")
                    remedy = {"classes": sound} if 1 < len(sound) <= 30 else {}
                    raise problem(sentences(message, more), advice, **remedy)

    def _doubt(self, column: Profile, groups: list[list[str]]) -> list[str]:
        """Ask about classes that make no sense, and give notes on those that are only unusual."""
        sizes = {group[0]: sum(map(column.counts.__getitem__, group)) for group in groups}
        single = sorted((word for word, rows in sizes.items() if rows == 1), key=self.line_of)
        usual = [rows for rows in sizes.values() if rows > 1]
        if column.is_doubtful and self.guess is not None:
            if len(usual) == 1 and len(single) * 2 < column.rows:
                message = tr(
                    "The values of {column} are almost all the same, so it may not be the label. "
                    "Name the label with --label."
                )
            else:
                message = tr(
                    "The values of {column} are almost all different, so it may not be the label. "
                    "Name the label with --label."
                )
            raise problem(message.format(column=self.title), label=self.guess)
        if not single or column.rows <= 2 * TINY or len(single) > len(usual) + 1:
            return []
        message = tr(
            "{place}: no other row has the label {label}.",
            place=self.place(self.line_of(single[0])),
            label=quoted(single[0]),
        )
        # Beside a few large classes it is likely a typing error. Among many, some are just rare.
        if 1 < len(usual) <= TINY and min(usual) >= TINY:
            advice = tr("Correct it, or confirm all the classes with --classes.")
            raise bad_lines(sentences(message, advice), map(self.line_of, single))
        return [message]

    def _merged(self, groups: list[list[str]]) -> list[str]:
        """Say which spellings were taken for one class. Case may matter in A and a, so ask."""
        notes = []
        for first, *others in groups:
            if others and isinstance(identity(first, self.mark), str):
                both = {"other": quoted(others[0]), "first": quoted(first)}
                if len(groups) == 1 or (len(first) == 1 and others[0] == first.swapcase()):
                    raise InputError(
                        tr(
                            "{place}: the labels {other} and {first} differ only in case or "
                            "punctuation. Spell them alike if they are one class, and rename one "
                            "if they are two.",
                            place=self.place(self.line_of(others[0])),
                            **both,
                        )
                    )
                notes.append(tr("Read the label {other} as {first}.", **both))
        return notes[:5]

    def _find_positive(self, classes: list[str], positive: str) -> int:
        if (place := finder(classes)(positive)) is None:
            raise InputError(
                tr(
                    "No row has the label {label}. Give --positive one of {labels}.",
                    label=quoted(positive),
                    labels=listing(classes, 12),
                )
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
        tr(
            "The label, {title}, has more than {limit:,} different values, which is the limit. It "
            "looks continuous, and a perceptron predicts classes.",
            title=title,
            limit=limits.CLASSES,
        )
    )
