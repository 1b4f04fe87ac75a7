"""A line drawing for a handout, and its SVG. Places are in millimetres from the bottom left."""

import html
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Place = tuple[float, float]
TEXT_HEIGHT = 3.2  # 9 points
# Dark enough to print in black and white.
BLACK, GREY, LIGHT_GREY, BLUE, ORANGE = "000000", "666666", "CCCCCC", "0072B2", "D55E00"


@dataclass(frozen=True)
class Stroke:
    start: Place
    end: Place
    colour: str = BLACK
    width: float = 0.2
    is_dashed: bool = False


@dataclass(frozen=True)
class Circle:
    centre: Place
    radius: float
    colour: str = BLACK
    width: float = 0.2


@dataclass(frozen=True)
class Label:
    place: Place  # of the text's start, middle or end, at half its height
    formula: str  # as in `document.Math`, so never the user's text
    anchor: Literal["start", "middle", "end"] = "middle"
    colour: str = BLACK


Shape = Stroke | Circle | Label


@dataclass
class Picture:
    width: float
    height: float
    description: str  # for a reader who cannot see it
    shapes: list[Shape] = field(default_factory=list)


def as_svg(picture: Picture, write_formula: Callable[[str], str]) -> str:
    def at(place: Place, suffix: str = "", prefix: str = "") -> str:
        x, y = place[0], picture.height - place[1]
        return f'{prefix}x{suffix}="{x:.2f}" {prefix}y{suffix}="{y:.2f}"'

    width, height = f"{picture.width:.1f}", f"{picture.height:.1f}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}mm" height="{height}mm" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="{TEXT_HEIGHT}">',
        f"<title>{html.escape(picture.description)}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',  # for an editor with a dark theme
    ]
    for shape in picture.shapes:
        if isinstance(shape, Label):
            parts.append(
                f'<text {at(shape.place)} dy="0.35em" text-anchor="{shape.anchor}" '
                f'fill="#{shape.colour}">{write_formula(shape.formula)}</text>'
            )
            continue
        pen = f'stroke="#{shape.colour}" stroke-width="{shape.width}"'
        if isinstance(shape, Circle):
            parts.append(
                f'<circle {at(shape.centre, prefix="c")} r="{shape.radius:.2f}" fill="none" {pen}/>'
            )
        else:
            dashes = ' stroke-dasharray="1.2"' * shape.is_dashed
            parts.append(f"<line {at(shape.start, '1')} {at(shape.end, '2')} {pen}{dashes}/>")
    return "".join([*parts, "</svg>"])
