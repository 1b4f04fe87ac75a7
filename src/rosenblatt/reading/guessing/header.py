"""Whether a line holds names or values. Each cell is compared with its column, and votes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from rosenblatt.reading.cells import fold, is_gap, is_number
from rosenblatt.reading.guessing.names import is_label_name
from rosenblatt.reading.sample import SIGNS, TINY
from rosenblatt.reading.schema import Schema

EDGE = 50  # A wide table is judged by this many columns at each end.


class Body:
    """What the columns hold, in the first rows that have the table's full width."""

    def __init__(self, rows: Sequence[list[str]], width: int, like: Schema | None) -> None:
        self.rows, self.like = rows, like
        judged = [c for c in range(width) if c < EDGE or c >= width - EDGE]
        self.counts = {c: Counter(row[c] for row in rows) for c in judged}
        lower = rows[len(rows) // 2 :][:20]  # These are surely below any title and header.
        kinds = {c: [is_number(row[c]) for row in lower if not is_gap(row[c])] for c in judged}
        self.numeric = {c for c in judged if 0 < len(kinds[c]) <= 2 * sum(kinds[c])}
        self.words = {c for c in judged if kinds[c]} - self.numeric
        self.known_names = set(map(fold, like.features)) if like and like.named else set()
        known = like.categories.values() if like else ()
        self.known_words = {word.casefold() for words in known for word in words}

    def names_known(self, cells: list[str]) -> bool:
        """Whether the cells name most of the model's features."""
        found = self.known_names.intersection(map(fold, cells)) if self.known_names else ()
        return len(found) * 2 > len(self.known_names)

    def judge(self, cells: list[str]) -> Literal["names", "values", "unclear"]:
        numbers = [cell for cell in cells if cell.isdecimal()]
        counted = ([str(n + first) for n in range(len(numbers))] for first in (0, 1))
        is_counting = len(numbers) > max(2, len(cells) - 3) and numbers in counted  # As in 0,1,2.
        votes = self.votes(cells, is_counting)
        for_values = votes["word"] + (0 if is_counting else votes["number"])
        for_names = votes["misfit"] + votes["label"]
        if for_names >= 2 * for_values and (for_names or votes["rare"]):
            return "names"
        if votes["word"]:
            return "values"
        if votes["label"] or self.names_known(cells):
            return "names"
        if self.like and (self.like.named or numbers[:1] == ["1"]):
            is_counting = False  # The model's training file had no such header.
        return "unclear" if for_names or (is_counting and len(self.rows) > 1) else "values"

    def has_values(self, cells: list[str]) -> bool:
        return bool(self.votes(cells).keys() & {"word", "number"})

    def votes(self, cells: list[str], is_counting: bool = False) -> Counter[str]:
        """Count votes: "word" and "number" for values; "label", "misfit" and "rare" for names."""
        # Joined files repeat their header, so copies of the whole line do not count as values.
        copies = max(self.rows.count(cells), 1)
        judged = (c for c in self.counts if c < len(cells))
        return Counter(self._vote(cells, c, copies, is_counting) for c in judged)

    def _vote(self, cells: list[str], column: int, copies: int, is_counting: bool) -> str:
        cell, counts = cells[column], self.counts[column]
        recurs, is_numeric = counts[cell] > copies, column in self.numeric
        if is_gap(cell):  # pandas writes no name above its index.
            return "rare" if is_counting and not (column or cell or recurs) else ""
        if is_label_name(cell) and not recurs and (len(cell) > 1 or is_numeric):
            return "label"
        if column in self.words and (recurs or cell.casefold() in self.known_words):
            return "word"
        if column in self.words and copies > 2 + len(self.rows) // 20:
            return "word"
        if is_numeric and (not is_number(cell) or recurs or not is_counting):
            return "number" if is_number(cell) else "misfit"
        others = {other: rows for other, rows in counts.items() if other != cell}
        if column in self.words and is_number(cell) and not any(map(is_number, others)):
            return "misfit"
        # A new value suggests a name only if the other rows clearly have a fixed set of values.
        rows, once = sum(others.values()), sum(n == 1 for n in others.values())
        is_clear = rows > TINY or set(others) in SIGNS or not any(map(is_number, cells))
        values_repeat = once * 3 <= rows or (self.like and not is_numeric)
        are_decimals = rows > 4 and all(re.search(r"\d[.,]\d", other) for other in others)
        if are_decimals or (is_clear and values_repeat and copies <= 1 + rows // 20):
            return "rare"
        return "number" if is_numeric else ""
