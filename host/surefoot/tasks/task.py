"""What the task files of the three learning verbs have in common."""

from collections.abc import Iterable
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from surefoot.tasks.camera import CameraSection
from surefoot.tasks.robot import NxtSection, RobotSection
from surefoot.tasks.section import Section

TaskKind = Literal["navigate", "climb", "mission"]  # named for the verb that runs it
# The tables that give a file's kind away. One that has none is for navigation.
TELLING_TABLES: dict[str, TaskKind] = {
    "obstacle": "climb",
    "obstacles": "mission",
    "climbing": "mission",
    "radio": "mission",
}


def kind_of(tables: Iterable[str]) -> TaskKind:
    given = {table.lower() for table in tables}
    return next((kind for table, kind in TELLING_TABLES.items() if table in given), "navigate")


class Task(Section):
    kind: ClassVar[TaskKind]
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
