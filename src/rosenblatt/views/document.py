"""A handout as headings, lines and tables, and its forms as plain text, Markdown and HTML."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rosenblatt.views.terminal import inert, table


class Math(str):
    """A formula, never users' text. `x_1` is row 1, and `x^1` is feature 1."""

    __slots__ = ()


Line = list[str]  # words and Math, side by side


@dataclass
class Heading:
    text: str


@dataclass
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""  # as for terminal.table
    is_matrix: bool = False  # all numbers, so it can be cut into blocks of columns


@dataclass
class Working:
    """A calculation: its title, then lines that each have a name."""

    title: Line
    lines: Sequence[tuple[str, Line]]


Block = Heading | Table | Working | Line
# Redirected output on Windows has a legacy encoding, without these signs.
_SPELLED = {"α": "alpha", "η": "eta", "≤": "<=", "←": "<-", "→": "->", "∇": "grad ", "Σ": "sum"}
_SPELLED_OUT = str.maketrans(_SPELLED | {"…": "..."})
SUBSCRIPT = re.compile(r"_(\d+|[a-z])")
FEATURE = re.compile(r"\^(\d+)")


def as_text(blocks: Sequence[Block]) -> str:
    text = ""
    for before, block in zip([None, *blocks], blocks, strict=False):
        text += "\n" if isinstance(before, list) and isinstance(block, list) else "\n\n"
        match block:
            case Heading():
                text += block.text
            case Table():
                rows = [list(map(_plain, row)) for row in [block.headings, *block.rows]]
                text += table(rows[0], rows[1:], block.align)
            case Working():
                rows = [["", name, plain_line(line)] for name, line in block.lines]
                body = table(["", "", ""], rows, "<<<").split("\n", 2)[2]
                text += f"{plain_line(block.title)}\n{body}"
            case _:
                text += plain_line(block)
    return text.lstrip("\n") + "\n"


def plain_line(line: Line) -> str:
    return inert("".join(map(_plain, line)))


def _plain(part: str) -> str:
    if not isinstance(part, Math):
        return part
    return _flat(part if part.isascii() else part.translate(_SPELLED_OUT))


def _flat(formula: str) -> str:
    return re.sub(r"[_^](?=\d)", "", formula) if "_" in formula or "^" in formula else formula


def as_markdown(blocks: Sequence[Block]) -> str:
    pieces = []
    for block in blocks:
        match block:
            case Heading():
                pieces.append(f"## {block.text}")
            case Table():
                rows = [list(map(_markdown, row)) for row in [block.headings, *block.rows]]
                sides = block.align.ljust(len(block.headings), ">")
                rows.insert(1, [":--" if side == "<" else "--:" for side in sides])
                pieces.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
            case Working():
                pieces.append(f"**{_markdown(*block.title)}**")
                pieces.append("\n".join(f"- {name}: {_markdown(*ln)}" for name, ln in block.lines))
            case _:
                pieces.append(_markdown(*block))
    return "\n\n".join(pieces) + "\n"


def _markdown(*parts: str) -> str:
    active = r"[\\`*_\[\]<>|&~$^@]|:(?=\S)|(?<=www)\."
    return "".join(
        _flat(part) if isinstance(part, Math) else re.sub(active, r"\\\g<0>", inert(part))
        for part in parts
    )


def as_html(blocks: Sequence[Block]) -> str:
    pieces = []
    for block in blocks:
        match block:
            case Heading():
                pieces.append(f"<h4>{html_line(block.text)}</h4>")
            case Table():
                head = html_cells(block.headings, "th")
                body = "".join(f"<tr>{html_cells(row)}</tr>" for row in block.rows)
                pieces.append(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
            case Working():
                body = "".join(
                    f"<dt>{name}</dt><dd>{html_line(*ln)}</dd>" for name, ln in block.lines
                )
                pieces.append(f"<h3>{html_line(*block.title)}</h3><dl>{body}</dl>")
            case _:
                pieces.append(f"<p>{html_line(*block)}</p>")
    return "\n".join(pieces)


def as_notebook(blocks: Sequence[Block]) -> str:
    # These classes keep a notebook from reading a label between dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{as_html(blocks)}</div>'


def html_cells(cells: Sequence[str], tag: str = "td") -> str:
    return "".join(f"<{tag}>{html_line(cell)}</{tag}>" for cell in cells)


def html_line(*parts: str) -> str:
    return "".join(
        FEATURE.sub(r"<sup>(\1)</sup>", SUBSCRIPT.sub(r"<sub>\1</sub>", part)).replace("-", "−")
        if isinstance(part, Math)
        else html.escape(inert(part))
        for part in parts
    )
