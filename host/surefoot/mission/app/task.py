"""The task file of `surefoot mission`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from surefoot.navigate.app.simulation_settings import SimulationSection
from surefoot.navigate.app.task import CourseSection, FloorTask, LearningSection
from surefoot.robots.settings import MarkerSection
from surefoot.robots.tracked.settings import MarkedTrackedSection, StairsSection, skid_travel
from surefoot.settings.section import LOWER_CASE, Position, Section, TaskPaths, metres
from surefoot.settings.shapes import Area, Shape
from surefoot_protocol.messages import MOST_RETRACED

TURN, NUDGE = 0.45, 0.15  # radians
STRIDE, MARKER_SIZE, MARKER_HEIGHT = 0.5, 0.5, 0.4  # wheelbases
PASSAGE_NAMES = ("climb ", "descend ", "drive off ", "cross dropout")


if TYPE_CHECKING:
    from surefoot.navigate.app.rig import FloorRig
    from surefoot.navigate.course import Course


class MissionCourseSection(CourseSection):
    most_cells = 2_000_000
    resolution: Annotated[float, Field(ge=0.0005), metres(0.2)] = 0.02


class MissionLearningSection(LearningSection):
    agent: Annotated[Literal["surefoot"], LOWER_CASE] = "surefoot"
    episodes: int = Field(8, ge=1, le=100_000)
    step_limit: int = Field(300, ge=1, le=100_000)
    strides: Literal[False] = False


class MissionRobotSection(MarkedTrackedSection):
    """The tracked robot, with default moves and a marker that suit a course ten times as long."""

    @model_validator(mode="after")
    def _fit_actions_to_body(self) -> Self:
        length = self.body.scaled()["wheelbase"]
        if not self.actions:
            stride = round(STRIDE * length, 3)
            turn, nudge = (round(skid_travel(self.body, angle), 3) for angle in (TURN, NUDGE))
            self.actions.update(forward=(stride, stride), left=(-turn, turn), right=(turn, -turn))
            self.actions.update({"nudge left": (-nudge, nudge), "nudge right": (nudge, -nudge)})
        if taken := [name for name in self.actions if name.startswith(PASSAGE_NAMES)]:
            raise ValueError(f"a mission has its own use for the name {taken[0]!r}; rename it")
        sizes = {"size": min(MARKER_SIZE * length, 1), "height": min(MARKER_HEIGHT * length, 1)}
        marker = MarkerSection(**sizes | self.marker.model_dump(exclude_unset=True))
        if not marker.height:
            raise ValueError("marker.height is 0; give its height above the ground under the robot")
        vars(self)["marker"] = marker  # the section is frozen, but still being made
        return self


class PlacedStairsSection(StairsSection):
    x: Position
    y: Position = 0.0


class ClimbingSection(Section):
    allowed: bool = True
    skills: TaskPaths = ()
    trials: int = Field(100, ge=0, le=2000)  # for each skill that it learns
    highest_drop: Annotated[float, Field(ge=0), metres(2)] | None = None


class RadioSection(Section):
    dropout: Area = Field([])
    retrace: int = Field(0, ge=0, le=MOST_RETRACED)  # moves


class MissionSimulationSection(SimulationSection):
    dropout: Area = Field([])  # where the link is cut though the task does not say so


class MissionTask(FloorTask):
    kind = "mission"
    also_reads = ("navigate",)
    course: MissionCourseSection
    obstacles: tuple[PlacedStairsSection, ...] = Field((), max_length=20)
    climbing: ClimbingSection = Field(default_factory=ClimbingSection)
    radio: RadioSection = Field(default_factory=RadioSection)
    learning: MissionLearningSection = Field(default_factory=MissionLearningSection)
    robot: MissionRobotSection = Field(default_factory=MissionRobotSection)
    simulation: MissionSimulationSection = Field(default_factory=MissionSimulationSection)

    def parts(self) -> dict[str, Any]:
        more = {"obstacles": self.obstacles, "dropout": self.radio.dropout}
        return super().parts() | {part: value for part, value in more.items() if value}

    def surroundings(self) -> dict[str, list[Shape]]:
        return super().surroundings() | {
            "obstacles": [Shape(circle=(each.x, each.y, each.rise)) for each in self.obstacles],
            "radio.dropout": self.radio.dropout,
            "simulation.dropout": self.simulation.dropout,
        }

    @classmethod
    def robot_section(cls, table: Any) -> Any:
        return MissionRobotSection.model_validate(table)

    def open_course(self) -> "Course":
        from surefoot.mission.app.course import layout_of, mission_course

        return mission_course(self, layout_of(self))

    def simulated_rig(self, seed: int, stream: int = 0) -> "FloorRig":
        from surefoot.mission.app.simulated import simulated_mission_rig

        return simulated_mission_rig(self, seed, stream)[0]

    def features(self) -> dict[str, Any]:
        """Return the obstacles and dropout zones. A riser joins an outline's ends."""
        from surefoot.mission.app.course import obstacles_of

        obstacles = [
            {"outline": o.outline(), "middle": o.place(o.length / 2), "height": o.profile.height}
            for o in obstacles_of(self)
        ]
        dropout = [{"polygon": shape.outline()} for shape in self.radio.dropout]
        return {"obstacles": obstacles, "dropout": dropout}
