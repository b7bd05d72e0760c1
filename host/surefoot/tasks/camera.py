"""The [camera] section, for a real camera."""

import re
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_serializer, model_validator

from surefoot.tasks.section import Point, Section, metres


class FloorPoint(Section):
    pixel: tuple[float, float]
    place: Point


class LensSection(Section):
    """As OpenCV's `calibrateCamera` gives them, in pixels."""

    focal: tuple[PositiveFloat, PositiveFloat]
    centre: tuple[float, float]
    distortion: tuple[float, float, float, float, float] = (0, 0, 0, 0, 0)


class CameraSection(Section):
    source: int | str = 0
    size: tuple[PositiveInt, PositiveInt] = (640, 480)
    latency: float = Field(0.3, ge=0, le=1.5)
    floor: list[FloorPoint] = Field(min_length=4, max_length=1000)
    height: Annotated[float, Field(ge=0.2), metres(30)] | None = None
    lens: LensSection | None = None

    @field_serializer("source")
    def _without_secrets(self, source: int | str) -> int | str:
        """Run folders get shared, and any part of a stream's address may be a password."""
        if isinstance(source, int) or re.fullmatch(r"/dev/[\w/.:-]+", source):
            return source
        return "(not stored)"

    @model_validator(mode="after")
    def _check_optics(self) -> Self:
        if (self.height is None) == (self.lens is None):
            raise ValueError("give either the camera's height above the floor, or its lens")
        return self
