"""What setting up needs of a task file of any kind, even before it has a course."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from surefoot.tasks.camera import CameraSection
from surefoot.tasks.loading import load
from surefoot.tasks.mission import MissionRobotSection
from surefoot.tasks.robot import MarkedTrackedSection, NxtSection, RobotSection
from surefoot.tasks.section import Section

Kind = Literal["navigate", "climb", "mission"]
MISSION_TABLES = {"climbing", "obstacles", "radio"}


class SetupTask(Section):
    """A file with an [obstacle] is a climb, whose camera looks from the side."""

    kind: Kind = "navigate"
    robot: RobotSection = Field(default_factory=NxtSection)
    camera: CameraSection | None = None

    @model_validator(mode="wrap")
    @classmethod
    def _skip_other_tables(cls, table: Any, validate: Any) -> Any:
        tables = {key.lower(): value for key, value in table.items()}
        wanted = {key: tables[key] for key in cls.model_fields if key in tables}
        if "obstacle" in tables:
            wanted["kind"] = "climb"
            robot = wanted.setdefault("robot", MarkedTrackedSection())
            if isinstance(robot, dict) and "kind" not in map(str.lower, robot):
                wanted["robot"] = robot | {"kind": "tracked"}
        elif MISSION_TABLES & set(tables):
            robot = MissionRobotSection.model_validate(wanted.get("robot", {}))
            wanted |= {"kind": "mission", "robot": robot}
        task = validate(wanted)
        if task.kind == "climb" and isinstance(task.robot, NxtSection):
            raise ValueError('an [obstacle] needs a robot with kind = "tracked"')
        return task


def kind_of(path: Path) -> Kind:
    return load(SetupTask, path).kind
