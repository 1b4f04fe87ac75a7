"""A handout as a LaTeX document that compiles and fits its pages."""

import re
from collections.abc import Sequence

from wcwidth import wcswidth

from rosenblatt.views.document import (
    FEATURE,
    SUBSCRIPT,
    Element,
    Heading,
    Illustration,
    Math,
    Tabular,
    Working,
)
from rosenblatt.views.shapes import Circle, Label, Picture, Place, Shape
from rosenblatt.views.terminal import escape_control_characters

_PAGE_WIDTH = 92  # in digits
_GAP = 3  # between columns
_NARROW = 22  # columns up to this wide never wrap
_MAX_ROW_WIDTH = 1200  # a wider row may not fit on a page, and TeX cannot break a row
_SIGNS = {"α": "alpha", "η": "eta", "≤": "le", "←": "gets", "→": "to", "∇": "nabla", "Σ": "sum"}
_SIGNS |= {"·": "cdot", "×": "times", "…": "dots"}
_MATH = str.maketrans({sign: f"\\{name} " for sign, name in _SIGNS.items()})
_NAMED = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater"}
_NAMED |= {"|": "bar", "`": "asciigrave"}
_TEXT = str.maketrans(
    {sign: f"\\text{name}{{}}" for sign, name in _NAMED.items()}
    | {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"-": r"\mbox{-}"}  # two would join into a dash
)
# Characters that TeX's usual and Chinese fonts lack: Greek, Cyrillic, Vietnamese, ₂ and ≥.
_OTHER_LETTERS = re.compile("[\u0180-\u052f\u1e00-\u1fff\u2070-\u22ff]+")
# TeX Live and MiKTeX supply the first font, and Windows and macOS the second.
_OTHER_FONT = (
    r"\IfFontExistsTF{DejaVuSerif.ttf}"
    r"{\newfontfamily\otherletters{DejaVuSerif.ttf}[Scale=MatchLowercase]}"
    r"{\IfFontExistsTF{Times New Roman}{\newfontfamily\otherletters{Times New Roman}}"
    r"{\let\otherletters\relax}}"
)


def as_latex(elements: Sequence[Element]) -> str:
    body = "\n\n".join(map(_element, elements))
    preamble = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=2cm]{geometry}",
        r"\usepackage{array,booktabs,longtable}",
        r"\setlength{\parindent}{0pt}\setlength{\parskip}{4pt}\raggedright",
    ]
    if any(isinstance(element, Illustration) for element in elements):
        preamble.append(r"\usepackage{tikz}")
    if not body.isascii():
        preamble.insert(0, "% !TeX program = xelatex")
        is_wide = any(wcswidth(sign) == 2 for sign in set(body))
        preamble.append(r"\usepackage[scheme=plain]{ctex}" if is_wide else r"\usepackage{fontspec}")
        if _OTHER_LETTERS.search(body):
            preamble.append(_OTHER_FONT)
    return "\n".join([*preamble, r"\begin{document}", "", body, "", r"\end{document}", ""])


def _element(element: Element) -> str:
    match element:
        case Heading():
            level = "section" if element.is_title else "subsection"
            return rf"\{level}*{{{_line(element.text)}}}"
        case Illustration():
            text = "\n\n".join(_line(*line) for line in element.lines)
            return (
                rf"\begin{{minipage}}[t]{{\dimexpr\linewidth-{element.picture.width + 4:.1f}mm}}"
                rf"\raggedright\setlength{{\parskip}}{{4pt}}{text}\end{{minipage}}\hfill"
                f"\n{_picture(element.picture)}"
            )
        case Tabular():
            return _matrix(element) if element.is_matrix else _table(element)
        case Working():
            lines = [
                rf"\hangindent=7em\makebox[7em][l]{{\quad {_line(name)}}}{_line(*line)}\par"
                for name, line in element.lines
            ]
            title = rf"\medskip\textbf{{{_line(*element.title)}}}\par\nopagebreak"
            return "\n".join([title, r"{\setlength{\parskip}{1pt}", *lines, "}"])
        case _:
            return _line(*element)


def _picture(picture: Picture) -> str:
    colours = sorted({shape.colour for shape in picture.shapes})
    lines = [
        rf"\begin{{tikzpicture}}[x=1mm,y=1mm,baseline={picture.height - 4:.1f}mm,"
        r"inner sep=0pt,font=\small]",
        "".join(rf"\definecolor{{c{colour}}}{{HTML}}{{{colour}}}" for colour in colours),
        rf"\useasboundingbox (0,0) rectangle {_at((picture.width, picture.height))};",
    ]
    return "\n".join([*lines, *map(_shape, picture.shapes), r"\end{tikzpicture}"])


def _shape(shape: Shape) -> str:
    if isinstance(shape, Label):
        anchor = {"start": "west", "middle": "center", "end": "east"}[shape.anchor]
        options = f"c{shape.colour},anchor={anchor}"
        return rf"\node[{options}] at {_at(shape.place)} {{{_formula(shape.formula)}}};"
    pen = f"c{shape.colour},line width={shape.width}mm"
    if isinstance(shape, Circle):
        return rf"\draw[{pen}] {_at(shape.centre)} circle ({shape.radius:.2f});"
    return rf"\draw[{pen}{',dashed' * shape.is_dashed}] {_at(shape.start)} -- {_at(shape.end)};"


def _at(place: Place) -> str:
    return "({:.2f},{:.2f})".format(*place)


def _table(table: Tabular) -> str:
    widths = _widths(table)
    if sum(widths) > _MAX_ROW_WIDTH:
        return "\n\n".join(_element(_row_as_lines(table.headings, row)) for row in table.rows)
    sides = ["l" if side == "<" else "r" for side in table.align.ljust(len(widths), ">")]
    wide = sum(width for width in widths if width > _NARROW)
    if sum(widths) + _GAP * len(widths) > _PAGE_WIDTH:
        room = max(_PAGE_WIDTH - _GAP * len(widths) - (sum(widths) - wide), _NARROW) / _PAGE_WIDTH
        for place, width in enumerate(widths):
            if width > _NARROW:
                share = room * width / wide
                sides[place] = rf">{{\raggedright\arraybackslash}}p{{{share:.3f}\linewidth}}"
    return _longtable("".join(sides), table.headings, table.rows)


def _matrix(table: Tabular) -> str:
    """Split the matrix into groups of columns that fit the page, each with the rows' names."""
    name_width, *widths = _widths(table)
    count = max(1, (_PAGE_WIDTH - name_width) // (max(widths) + _GAP))
    pieces = []
    for start in range(1, len(widths) + 1, count):
        rows = [[row[0], *row[start : start + count]] for row in [table.headings, *table.rows]]
        pieces.append(_longtable("r" * len(rows[0]), rows[0], rows[1:]))
    return "\n\n".join(pieces)


def _row_as_lines(headings: Sequence[str], row: Sequence[str]) -> Working:
    lines = [(heading, [cell]) for heading, cell in zip(headings, row, strict=True) if cell]
    return Working([headings[0], " ", row[0]], lines[1:])


def _widths(table: Tabular) -> list[int]:
    return [max(map(_width, column)) for column in zip(table.headings, *table.rows, strict=True)]


def _width(cell: str) -> int:
    if not isinstance(cell, Math):
        return wcswidth(cell)
    return len(cell) + 2 * cell.count("^") + cell.count("-")  # signs are wider than digits


def _longtable(sides: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widest = [max(column, key=_width) for column in zip(*rows, strict=True)]
    ruler, head, *body = (" & ".join(map(_line, row)) for row in [widest, headings, *rows])
    # \kill hides a row. This one aligns the headings in one run of TeX.
    top = [rf"\begin{{longtable}}[l]{{{sides}}}", rf"{ruler} \kill"]
    lines = [rf"\toprule {head} \\ \midrule\endhead", *(rf"{row} \\" for row in body)]
    return "\n".join([*top, *lines, r"\bottomrule", r"\end{longtable}"])


def _line(*parts: str) -> str:
    return "".join(_formula(part) if isinstance(part, Math) else _text(part) for part in parts)


def _text(text: str) -> str:
    return _OTHER_LETTERS.sub(
        r"{\\otherletters{}\g<0>}", escape_control_characters(text).translate(_TEXT)
    )


def _formula(formula: str) -> str:
    formula = FEATURE.sub(r"^{(\1)}", SUBSCRIPT.sub(r"_{\1}", formula)).translate(_MATH)
    if len(formula) > _NARROW:
        formula = formula.replace(", ", r",\allowbreak ")
    if len(formula) > 10_000:  # TeX limits the length of an input line
        formula = re.sub(r"[-+,]", "\\g<0>\n", formula)
    return f"${formula}$"
