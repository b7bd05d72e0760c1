"""The [camera] section, for a real camera."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt, ValidationInfo, field_serializer, field_validator

from surefoot.errors import InputError
from surefoot.tasks.section import Section, TaskPath, beside_task, seconds


class CameraSection(Section):
    """`source` is a device's number or name, a stream's address, or the path of a recording."""

    source: int | str | Path = 0
    size: tuple[PositiveInt, PositiveInt] = (640, 480)
    latency: Annotated[float, Field(ge=0), seconds(1.5)] = 0.3
    calibration: TaskPath = Field(Path("calibration.toml"), validate_default=True)

    @field_validator("source")
    @classmethod
    def _find_recording(cls, source: int | str | Path, info: ValidationInfo) -> int | str | Path:
        if not isinstance(source, str):
            return source
        if source.isdecimal():
            return int(source)
        if "://" in source or source.startswith("/dev/"):
            return source
        return path if (path := beside_task(Path(source), info)).exists() else source

    @field_serializer("source")
    def _without_secrets(self, source: int | str | Path) -> int | str:
        """Run folders get shared, and any part of a stream's address may be a password."""
        if isinstance(source, int):
            return source
        return str(source) if re.fullmatch(r"/dev/[\w/.:-]+", str(source)) else "(not stored)"

    @property
    def recorded(self) -> bool:
        return isinstance(self.source, Path)


def required(camera: CameraSection | None) -> CameraSection:
    if camera is None:
        raise InputError("the task has no [camera] section; add one with its source")
    return camera
