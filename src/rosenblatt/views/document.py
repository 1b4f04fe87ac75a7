"""A document of headings, lines, tables and pictures, to be written as text, Markdown or HTML."""

import base64
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rosenblatt.views.shapes import Picture, as_svg
from rosenblatt.views.terminal import escape_control_characters, table


class Math(str):
    """A formula. It never holds the user's text. `x_1` is row 1, and `x^1` is feature 1."""

    __slots__ = ()


Line = list[str]  # words and Math, side by side


@dataclass
class Heading:
    text: str
    is_title: bool = False  # of the whole document


@dataclass
class Tabular:
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str = ""  # as for terminal.table
    is_matrix: bool = False  # all numbers, so it can be split into groups of columns


@dataclass
class Working:
    """A calculation: its title, then lines that each have a name."""

    title: Line
    lines: Sequence[tuple[str, Line]]


@dataclass
class Illustration:
    """A picture, and a few lines beside it. Plain text has only the lines."""

    picture: Picture
    lines: Sequence[Line]


Element = Heading | Tabular | Working | Illustration | Line
# Redirected output on Windows has a legacy encoding, without these signs.
_SPELLED = {"α": "alpha", "η": "eta", "≤": "<=", "←": "<-", "→": "->", "∇": "grad ", "Σ": "sum"}
_SPELLED |= {"γ": "gamma", "ŵ": "w_hat", "\u0302": "_hat", "²": "^2", "‖": "|", "√": "sqrt"}
_SPELLED_OUT = str.maketrans(_SPELLED | {"…": "..."})
_LOW = str.maketrans("0123456789ij", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ")
_HIGH = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
SUBSCRIPT = re.compile(r"_(\d+|[a-z])")
FEATURE = re.compile(r"\^(\d+)")


def sentence(template: str, **values: object) -> Line:
    """Fill in a message whose formulas are between $. A $ in a value starts no formula."""
    parts = [part.format(**values) for part in template.split("$")]
    return [Math(part) if place % 2 else part for place, part in enumerate(parts)]


def as_text(elements: Sequence[Element]) -> str:
    text = ""
    for before, element in zip([None, *elements], elements, strict=False):
        text += "\n" if isinstance(before, list) and isinstance(element, list) else "\n\n"
        match element:
            case Heading():
                text += element.text
            case Tabular():
                rows = [list(map(_plain, row)) for row in [element.headings, *element.rows]]
                text += table(rows[0], rows[1:], element.align)
            case Working():
                rows = [["", name, plain_line(line)] for name, line in element.lines]
                body = table(["", "", ""], rows, "<<<").split("\n", 2)[2]
                text += f"{plain_line(element.title)}\n{body}"
            case Illustration():
                text += "\n".join(map(plain_line, element.lines))
            case _:
                text += plain_line(element)
    return text.lstrip("\n") + "\n"


def plain_line(line: Line) -> str:
    return escape_control_characters("".join(map(_plain, line)))


def _plain(part: str) -> str:
    if not isinstance(part, Math):
        return part
    # Row 1 is x1, and feature 1 is x(1).
    part = _flat(FEATURE.sub(r"(\1)", part) if "^" in part else part)
    return part if part.isascii() else part.translate(_SPELLED_OUT)


def _flat(formula: str) -> str:
    return re.sub(r"_(?=\d)", "", formula) if "_" in formula else formula


def unicode_line(line: Line) -> str:
    """Write a line for a picture, with x₃ and x⁽¹⁾."""
    return "".join(unicode_formula(part) if isinstance(part, Math) else part for part in line)


def unicode_formula(formula: str) -> str:
    return _raised(SUBSCRIPT.sub(lambda found: found[1].translate(_LOW), formula)).replace("-", "−")


def _raised(formula: str) -> str:
    return FEATURE.sub(lambda found: f"⁽{found[1].translate(_HIGH)}⁾", formula)


def as_markdown(elements: Sequence[Element]) -> str:
    pieces: list[str] = []
    images: list[str] = []  # at the end, so that the text above them stays readable
    for element in elements:
        match element:
            case Heading():
                pieces.append(f"{'#' if element.is_title else '##'} {element.text}")
            case Tabular():
                rows = [list(map(_markdown, row)) for row in [element.headings, *element.rows]]
                sides = element.align.ljust(len(element.headings), ">")
                rows.insert(1, [":--" if side == "<" else "--:" for side in sides])
                pieces.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
            case Working():
                pieces.append(f"**{_markdown(*element.title)}**")
                lines = (f"- {name}: {_markdown(*line)}" for name, line in element.lines)
                pieces.append("\n".join(lines))
            case Illustration():
                name = f"[picture-{len(images) + 1}]"
                image = base64.b64encode(as_svg(element.picture, unicode_formula).encode()).decode()
                images.append(f"{name}: data:image/svg+xml;base64,{image}")
                pieces += [_markdown(*line) for line in element.lines]
                pieces.append(f"![{_markdown(element.picture.description)}]{name}")
            case _:
                pieces.append(_markdown(*element))
    return "\n\n".join(pieces + images) + "\n"


def _markdown(*parts: str) -> str:
    active = r"[\\`*_\[\]<>|&~$^@]|:(?=\S)|(?<=www)\."
    return "".join(
        _flat(_raised(part))
        if isinstance(part, Math)
        else re.sub(active, r"\\\g<0>", escape_control_characters(part))
        for part in parts
    )


def as_html(elements: Sequence[Element]) -> str:
    pieces = []
    for element in elements:
        match element:
            case Heading():
                tag = "h1" if element.is_title else "h4"
                pieces.append(f"<{tag}>{html_line(element.text)}</{tag}>")
            case Tabular():
                head = html_cells(element.headings, "th")
                body = "".join(f"<tr>{html_cells(row)}</tr>" for row in element.rows)
                pieces.append(f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")
            case Working():
                body = "".join(f"<dt>{k}</dt><dd>{html_line(*v)}</dd>" for k, v in element.lines)
                pieces.append(f"<h3>{html_line(*element.title)}</h3><dl>{body}</dl>")
            case Illustration():
                pieces += [as_svg(element.picture, unicode_formula), as_html(element.lines)]
            case _:
                pieces.append(f"<p>{html_line(*element)}</p>")
    return "\n".join(pieces)


def as_notebook(elements: Sequence[Element]) -> str:
    # These classes keep a notebook from reading a label between dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{as_html(elements)}</div>'


def html_cells(cells: Sequence[str], tag: str = "td") -> str:
    return "".join(f"<{tag}>{html_line(cell)}</{tag}>" for cell in cells)


def html_line(*parts: str) -> str:
    return "".join(
        _html_formula(part)
        if isinstance(part, Math)
        else html.escape(escape_control_characters(part))
        for part in parts
    )


def _html_formula(formula: str) -> str:
    """A long sum may break after a term, so that it need not break inside a number."""
    if "_" in formula:
        formula = SUBSCRIPT.sub(lambda found: f"<sub>{found[1]}</sub>", formula)
    if "^" in formula:
        formula = FEATURE.sub(lambda found: f"<sup>({found[1]})</sup><wbr>", formula)
    return formula.replace("-", "−")
