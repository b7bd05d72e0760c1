"""`course.coordinates`: the calibration under which each part of a course was made."""

from collections.abc import Mapping
from typing import Any

from pydantic import model_validator

from surefoot.settings.section import Section


class CoordinatesSection(Section):
    """A calibration's `floor.coordinates` for each part. One name in its place stands for all."""

    bounds: str | None = None
    forbidden: str | None = None
    walls: str | None = None
    goal: str | None = None
    start: str | None = None
    edits: str | None = None
    labels: str | None = None
    obstacles: str | None = None
    dropout: str | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _spread_one_name(cls, given: Any, validate: Any) -> Any:
        return validate(dict.fromkeys(cls.model_fields, given) if isinstance(given, str) else given)


def as_setting(names: Mapping[str, str]) -> str | dict[str, str]:
    """Return the parts' coordinates as a task file gives them: as one name, if they agree."""
    first, *others = set(names.values())
    return dict(names) if others else first
