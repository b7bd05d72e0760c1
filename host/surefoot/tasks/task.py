"""What the task files of the three learning verbs have in common."""

from collections.abc import Iterable
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from surefoot.tasks.camera import CameraSection
from surefoot.tasks.robot import NxtSection, RobotSection
from surefoot.tasks.section import Section

Kind = Literal["navigate", "climb", "mission"]  # named for the verb that runs it
# The tables that give a file's kind away. A mission has all of navigation's too, so that is last.
TELLING_TABLES: dict[str, Kind] = {
    "obstacle": "climb",
    "obstacles": "mission",
    "climbing": "mission",
    "radio": "mission",
    "course": "navigate",
}


def telling_table(names: Iterable[str]) -> str | None:
    given = {name.lower() for name in names}
    return next((name for name in TELLING_TABLES if name in given), None)


def kind_of(tables: Iterable[str]) -> Kind:
    return TELLING_TABLES[telling_table(tables) or "course"]


class Task(Section):
    kind: ClassVar[Kind]
    robot: RobotSection = Field(default_factory=NxtSection)
    camera: CameraSection | None = None

    @model_validator(mode="after")
    def _check_camera(self) -> Self:
        if self.robot.simulated:
            return self
        if self.camera is None:
            raise ValueError("a real robot needs a [camera] section")
        if self.camera.recorded:
            raise ValueError(
                "camera.source is a recording, which cannot guide a real robot; give a live camera"
            )
        return self
