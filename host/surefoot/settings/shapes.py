"""Areas of floor, as task files give them."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from surefoot.settings.section import Point, Position, Section, one_or_many

CIRCLE_SIDES = 96
WIDEST = 200.0  # metres


class Shape(Section):
    box: tuple[Position, Position, Position, Position] | None = None
    circle: tuple[Position, Position, Position] | None = None
    polygon: list[Point] | None = Field(None, min_length=3, max_length=10_000)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError("give exactly one of box, circle and polygon")
        if self.box and (self.box[0] == self.box[2] or self.box[1] == self.box[3]):
            raise ValueError("the box is empty; give opposite corners as [x0, y0, x1, y1]")
        if self.circle and self.circle[2] <= 0:
            raise ValueError("the circle is empty; give [x, y, radius]")
        x0, y0, x1, y1 = extent_of([self])
        if (side := max(x1 - x0, y1 - y0)) > WIDEST:
            raise ValueError(f"{side:g} across is over {WIDEST:g}; give metres, not millimetres")
        return self

    def outline(self) -> list[tuple[float, float]]:
        if self.box:
            x0, y0, x1, y1 = self.box
            return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
        if self.circle:
            x, y, radius = self.circle
            angles = (math.tau * side / CIRCLE_SIDES for side in range(CIRCLE_SIDES))
            return [(x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles]
        assert self.polygon
        return self.polygon


Area = Annotated[list[Shape], one_or_many(dict), Field(max_length=1000)]


def extent_of(area: list[Shape]) -> tuple[float, float, float, float]:
    """Return the least x and y, then the greatest."""
    xs, ys = zip(*(point for shape in area for point in shape.outline()), strict=True)
    return min(xs), min(ys), max(xs), max(ys)
